#include "gen/tools/plan/pictures/diagram.h"
#include "gen/tools/plan/pictures/markup.h"

#include <math.h>

enum { ARROW_LENGTH = 6, ASCENT = 11, HALF_REACH_AT = 180 };

/* A link meets a box off center, towards its other end, so that arrows do not pile up. */
static double port(const Box *box, const Box *other)
{
    const double reach = fmax(0, box->width / 2 - BOX_PADDING), away = other->x - box->x;
    return box->x + reach * away / (fabs(away) + HALF_REACH_AT);
}

static void write_link(Writer *writer, const Box *from, const Box *to)
{
    const bool goes_on = to->kind == BOX_BEND;
    const double x1 = port(from, to), y1 = from->y + from->height / 2;
    const double x2 = port(to, from), y2 = to->y - to->height / 2 - (goes_on ? 0 : ARROW_LENGTH);
    const double middle = (y1 + y2) / 2;
    write_markup(writer, "<path class=\"link\" d=\"M%.0f %.0fC%.0f %.0f %.0f %.0f %.0f %.0f", x1,
                 y1, x1, middle, x2, middle, x2, y2);
    if (goes_on)
        write_markup(writer, "v%.0f\"/>\n", to->height);
    else
        write_markup(writer, "\"/><path class=\"tip\" d=\"M%.0f %.0fh3l-3 %dl-3 -%dz\"/>\n", x2, y2,
                     ARROW_LENGTH, ARROW_LENGTH);
}

static void write_box(Writer *writer, const Box *box)
{
    static const char *const CLASSES[] = {
        [BOX_STORED] = "stored",   [BOX_FUSED] = "fused", [BOX_VIEW] = "view",
        [BOX_OUTSIDE] = "outside", [BOX_LEAF] = "leaf",
    };
    const double top = box->y - box->height / 2;
    write_markup(writer,
                 "<g class=\"%s\"><rect x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\" "
                 "rx=\"6\"/>",
                 CLASSES[box->kind], box->x - box->width / 2, top, box->width, box->height);
    for (int i = 0; i < BOX_LINES && box->lines[i]; i++)
        write_markup(writer, "<text x=\"%.0f\" y=\"%.0f\">%s</text>", box->x,
                     top + BOX_PADDING + ASCENT + i * LINE_HEIGHT,
                     escaped(writer->arena, box->lines[i]));
    write_raw(writer, "</g>\n");
}

void write_svg(Writer *writer, const Diagram *diagram, const char *description)
{
    const double least_scale = 0.75; /* in a narrower window it scrolls, and stays legible */
    write_markup(writer,
                 "<svg viewBox=\"0 0 %.0f %.0f\" width=\"%.0f\" style=\"min-width:%.0fpx\" "
                 "role=\"img\" aria-label=\"%s\">\n",
                 diagram->width, diagram->height, diagram->width, diagram->width * least_scale,
                 escaped(writer->arena, description));
    const Box *boxes = diagram->boxes.at;
    for (size_t i = 0; i < diagram->links.count; i++)
        write_link(writer, &boxes[diagram->links.at[i].from], &boxes[diagram->links.at[i].to]);
    for (size_t i = 0; i < diagram->boxes.count; i++)
        if (boxes[i].kind != BOX_BEND)
            write_box(writer, &boxes[i]);
    write_raw(writer, "</svg>\n");
}
