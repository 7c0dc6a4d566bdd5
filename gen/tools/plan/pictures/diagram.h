/* Boxes and the links between them, drawn from top to bottom. */
#ifndef GEN_TOOLS_PLAN_PICTURES_DIAGRAM_H
#define GEN_TOOLS_PLAN_PICTURES_DIAGRAM_H

#include "gen/text/writer.h"

typedef enum {
    BOX_STORED,  /* a covered node whose value the group stores */
    BOX_FUSED,   /* a covered node whose value never reaches memory */
    BOX_VIEW,    /* between covered nodes */
    BOX_OUTSIDE, /* a node of another group */
    BOX_LEAF,    /* a weight, an input, a cache, or the world that reads an output */
    BOX_BEND     /* not drawn: where a long link passes a row */
} BoxKind;

enum { BOX_LINES = 3, LINE_HEIGHT = 14, BOX_PADDING = 6 }; /* the last two in pixels */

typedef struct {
    BoxKind kind;
    const char *lines[BOX_LINES]; /* not escaped; the last ones may be NULL */

    /* Set by diagram_lay_out(). */
    size_t row;
    double x, y; /* its center */
    double width, height;
} Box;

typedef struct {
    size_t from, to;
} Link;

typedef struct {
    LIST(Box) boxes;
    LIST(Link) links; /* each leads to a later box; in order of that box, and with no twins */
    double width, height;
} Diagram;

/* Places the boxes in rows, none on another, and adds bends so that each link joins two rows that
 * are next to each other. The links then keep no order. */
void diagram_lay_out(Arena *arena, Diagram *diagram);

/* An inline <svg> of a diagram that has been laid out. page.css gives it its looks. */
void write_svg(Writer *writer, const Diagram *diagram, const char *description);

#endif
