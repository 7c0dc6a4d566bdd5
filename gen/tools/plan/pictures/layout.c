/* A layered drawing, after Sugiyama: rows, then the order within them, then places. */
#include "gen/tools/plan/pictures/diagram.h"
#include "gen/tools/plan/pictures/markup.h"

#include <math.h>
#include <stdlib.h>

enum { GAP = 12, ROW_GAP = 30, MARGIN = 4, SWEEPS = 8 };
static const double COLUMN_WIDTH = 6.7; /* of the 11px monospace text that page.css asks for */

typedef struct {
    Box *box;
    double wish; /* for its x */
} BoxPosition;
typedef LIST(BoxPosition) Row;
typedef LIST(const Box *) Neighbors;

typedef enum { ABOVE = 1, BELOW = 2, AROUND = ABOVE | BELOW } Side;

typedef struct {
    Arena *arena;
    Diagram *diagram;
    Row *rows;
    size_t row_count;
    Neighbors *neighbors; /* by box */
} Layout;

static void measure(Box *box)
{
    size_t lines = 0, columns = 0;
    for (; lines < BOX_LINES && box->lines[lines]; lines++)
        if (columns_of(box->lines[lines]) > columns)
            columns = columns_of(box->lines[lines]);
    box->width = ceil((double)columns * COLUMN_WIDTH) + 2 * BOX_PADDING;
    box->height = (double)(lines * LINE_HEIGHT) + 2 * BOX_PADDING;
}

/* Each box goes below all that lead to it, and then sinks to just above the first that it feeds.
 * Returns the number of rows. */
static size_t assign_rows(Arena *arena, Diagram *diagram)
{
    Box *boxes = diagram->boxes.at;
    size_t last = 0;
    for (size_t i = 0; i < diagram->links.count; i++) {
        const Link link = diagram->links.at[i];
        if (boxes[link.to].row <= boxes[link.from].row)
            boxes[link.to].row = boxes[link.from].row + 1;
        if (boxes[link.to].row > last)
            last = boxes[link.to].row;
    }
    bool *sunk = arena_alloc(arena, diagram->boxes.count, sizeof *sunk);
    for (size_t i = diagram->links.count; i-- > 0;) {
        const Link link = diagram->links.at[i];
        if (!sunk[link.from] || boxes[link.from].row >= boxes[link.to].row)
            boxes[link.from].row = boxes[link.to].row - 1;
        sunk[link.from] = true;
    }
    return last + 1;
}

/* The links of one box share their bends, so a value with many readers is one line. */
static void add_bends(Arena *arena, Diagram *diagram)
{
    typedef LIST(size_t) Trunk; /* a box, and then its bends */
    Trunk *trunks = arena_alloc(arena, diagram->boxes.count, sizeof *trunks);
    for (size_t i = 0, count = diagram->links.count; i < count; i++) {
        const Link link = diagram->links.at[i];
        const size_t top = diagram->boxes.at[link.from].row;
        const size_t span = diagram->boxes.at[link.to].row - top;
        Trunk *trunk = &trunks[link.from];
        if (trunk->count == 0)
            APPEND(arena, trunk, link.from);
        while (trunk->count < span) {
            const size_t bend = diagram->boxes.count;
            APPEND(arena, &diagram->boxes, (Box){.kind = BOX_BEND, .row = top + trunk->count});
            APPEND(arena, &diagram->links, (Link){trunk->at[trunk->count - 1], bend});
            APPEND(arena, trunk, bend);
        }
        diagram->links.at[i].from = trunk->at[span - 1];
    }
}

/* A box wishes to be at the mean of its neighbors on that side. */
static void make_wishes(const Layout *layout, Row *row, Side side)
{
    for (size_t i = 0; i < row->count; i++) {
        const Box *box = row->at[i].box;
        const Neighbors *neighbors = &layout->neighbors[box - layout->diagram->boxes.at];
        double sum = 0, count = 0;
        for (size_t j = 0; j < neighbors->count; j++) {
            if (side & (neighbors->at[j]->row < box->row ? ABOVE : BELOW)) {
                sum += neighbors->at[j]->x;
                count++;
            }
        }
        row->at[i].wish = count > 0 ? sum / count : box->x;
    }
}

static int by_wish(const void *left, const void *right)
{
    const BoxPosition *a = left, *b = right;
    if (a->wish != b->wish)
        return a->wish < b->wish ? -1 : 1;
    return (a->box > b->box) - (a->box < b->box);
}

/* Puts a row's boxes as near to their wishes as their order and widths allow: boxes that would
 * collide form a run, which moves as one by the mean of their wishes. */
static void grant_wishes(Arena *arena, const Row *row)
{
    typedef struct {
        size_t count;
        double shift; /* from where its boxes lie when the row is packed from 0 */
    } Run;
    Run *runs = arena_alloc(arena, row->count, sizeof *runs);
    size_t run_count = 0;
    double left = 0;
    for (size_t i = 0; i < row->count; i++) {
        Box *box = row->at[i].box;
        box->x = left + box->width / 2;
        left += box->width + GAP;
        Run run = {1, row->at[i].wish - box->x};
        while (run_count > 0 && runs[run_count - 1].shift > run.shift) {
            const Run before = runs[--run_count];
            run.count += before.count;
            run.shift += (before.shift - run.shift) * (double)before.count / (double)run.count;
        }
        runs[run_count++] = run;
    }
    for (size_t r = 0, i = 0; r < run_count; r++)
        for (size_t k = 0; k < runs[r].count; k++)
            row->at[i++].box->x += runs[r].shift;
}

/* Rows follow the side that has been placed already; only then may their boxes change order. */
static void sweep(const Layout *layout, Side side)
{
    for (size_t i = 0; i < layout->row_count; i++) {
        Row *row = &layout->rows[side == ABOVE ? i : layout->row_count - 1 - i];
        make_wishes(layout, row, side);
        if (side != AROUND && row->count > 1)
            qsort(row->at, row->count, sizeof *row->at, by_wish);
        grant_wishes(layout->arena, row);
    }
}

static void stack_rows(const Layout *layout)
{
    double top = MARGIN;
    for (size_t r = 0; r < layout->row_count; r++) {
        const Row *row = &layout->rows[r];
        double height = 0;
        for (size_t i = 0; i < row->count; i++)
            height = fmax(height, row->at[i].box->height);
        for (size_t i = 0; i < row->count; i++) {
            Box *box = row->at[i].box;
            box->y = top + height / 2;
            if (box->kind == BOX_BEND)
                box->height = height;
        }
        top += height + ROW_GAP;
    }
    layout->diagram->height = top - ROW_GAP + MARGIN;
}

static void fit_width(Diagram *diagram)
{
    double left = INFINITY;
    for (size_t i = 0; i < diagram->boxes.count; i++)
        left = fmin(left, diagram->boxes.at[i].x - diagram->boxes.at[i].width / 2);
    for (size_t i = 0; i < diagram->boxes.count; i++) {
        Box *box = &diagram->boxes.at[i];
        box->x += MARGIN - left;
        diagram->width = fmax(diagram->width, box->x + box->width / 2 + MARGIN);
    }
}

void diagram_lay_out(Arena *arena, Diagram *diagram)
{
    for (size_t i = 0; i < diagram->boxes.count; i++)
        measure(&diagram->boxes.at[i]);
    const size_t row_count = assign_rows(arena, diagram);
    add_bends(arena, diagram);

    Box *boxes = diagram->boxes.at;
    const Layout layout = {arena, diagram, arena_alloc(arena, row_count, sizeof(Row)), row_count,
                           arena_alloc(arena, diagram->boxes.count, sizeof(Neighbors))};
    for (size_t i = 0; i < diagram->boxes.count; i++)
        APPEND(arena, &layout.rows[boxes[i].row], (BoxPosition){.box = &boxes[i]});
    for (size_t i = 0; i < diagram->links.count; i++) {
        const Link link = diagram->links.at[i];
        APPEND(arena, &layout.neighbors[link.from], &boxes[link.to]);
        APPEND(arena, &layout.neighbors[link.to], &boxes[link.from]);
    }

    for (int i = 0; i < SWEEPS; i++)
        sweep(&layout, i % 2 ? BELOW : ABOVE);
    for (int i = 0; i < SWEEPS; i++)
        sweep(&layout, AROUND);
    stack_rows(&layout);
    fit_width(diagram);
}
