#include "gen/tools/plan/pictures/diagram.h"
#include "tests/gen/tools/plan/fixture.h"
#include "tests/support/random.h"

#include <math.h>

static Diagram random_diagram(Random random)
{
    Diagram diagram = {0};
    for (size_t to = 0, count = 1 + unsigned_below(&random, 40); to < count; to++) {
        const char *line = repeated("w", 1 + unsigned_below(&random, 30));
        APPEND(test_arena(), &diagram.boxes, (Box){.lines = {line, to % 2 ? "second" : NULL}});
        for (size_t from = 0; from < to; from++)
            if (below(&random, (int)to + 1) < 2)
                APPEND(test_arena(), &diagram.links, (Link){from, to});
    }
    return diagram;
}

static bool collide(const Box *a, const Box *b)
{
    return 2 * fabs(a->x - b->x) < a->width + b->width &&
           2 * fabs(a->y - b->y) < a->height + b->height;
}

TEST_EACH(boxes_lie_apart_and_inside_the_drawing, 20)
{
    Diagram diagram = random_diagram((Random){(uint64_t)_i});
    diagram_lay_out(test_arena(), &diagram);
    for (size_t i = 0; i < diagram.boxes.count; i++) {
        const Box *box = &diagram.boxes.at[i];
        ck_assert(box->x > box->width / 2 && box->x + box->width / 2 < diagram.width);
        ck_assert(box->y > box->height / 2 && box->y + box->height / 2 < diagram.height);
        for (size_t j = 0; j < i; j++)
            if (collide(box, &diagram.boxes.at[j]))
                ck_abort_msg("boxes %zu and %zu collide", j, i);
    }
}
END_TEST

/* The box that a link comes from, through any bends. */
static size_t source_of(const Diagram *diagram, Link link)
{
    ck_assert_uint_eq(diagram->boxes.at[link.from].row + 1, diagram->boxes.at[link.to].row);
    if (diagram->boxes.at[link.from].kind != BOX_BEND)
        return link.from;
    const Link *above = diagram->links.at;
    while (above->to != link.from)
        above++;
    return source_of(diagram, *above);
}

TEST_EACH(each_link_goes_down_row_by_row_between_the_same_boxes, 20)
{
    const Diagram before = random_diagram((Random){(uint64_t)_i});
    Diagram after = random_diagram((Random){(uint64_t)_i});
    diagram_lay_out(test_arena(), &after);
    for (size_t i = 0; i < before.links.count; i++) {
        ck_assert_uint_eq(after.links.at[i].to, before.links.at[i].to);
        ck_assert_uint_eq(source_of(&after, after.links.at[i]), before.links.at[i].from);
    }
}
END_TEST
