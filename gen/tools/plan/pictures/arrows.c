#include "gen/tools/plan/pictures/arrows.h"

#include <stdlib.h>

/* How many groups before an arrow's head are searched for a path, so that the cost stays linear. */
enum { LOOK_BACK = 1024 };

typedef struct {
    const Atlas *atlas;
    const Outline *outline;
    ArrowList *into; /* by head */
    size_t *reaches; /* by group: 1 + the latest head that it is known to lead to */
} Quiver;

static void add_arrow(const Quiver *quiver, size_t from, size_t to, ArrowKind kind)
{
    Arrow arrow = {quiver->outline->shown_as[from], quiver->outline->shown_as[to], kind};
    const bool leads_back = arrow.from >= arrow.to;
    if (from == to || (leads_back && kind == ARROW_ORDER))
        return;
    if (leads_back)
        arrow.kind = ARROW_NEXT_TURN;
    APPEND(quiver->atlas->arena, &quiver->into[arrow.to], arrow);
}

static void add_values(const Quiver *quiver)
{
    const Atlas *atlas = quiver->atlas;
    for (size_t id = 0; id < solder_graph_count(atlas->graph); id++) {
        const NodeFacts *node = &atlas->nodes[id];
        for (size_t i = 0; i < node->inputs.count; i++) {
            const solder_id source = node->inputs.at[i].source;
            if (atlas->tensors[source].flags & SOLDER_COMPUTES)
                add_arrow(quiver, atlas->nodes[source].group, node->group, ARROW_VALUE);
        }
    }
}

static void add_deps(const Quiver *quiver)
{
    const solder_plan *plan = quiver->atlas->plan;
    for (size_t i = 0, count; i < solder_plan_count(plan); i++) {
        const solder_command *command = solder_plan_at(plan, i);
        const uint32_t *deps = solder_command_deps(command, &count);
        for (size_t j = 0; j < count; j++)
            add_arrow(quiver, solder_command_group(solder_plan_at(plan, deps[j])),
                      solder_command_group(command), ARROW_ORDER);
    }
}

static int by_kind_then_nearest(const void *left, const void *right)
{
    const Arrow *a = left, *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->from < b->from) - (a->from > b->from);
}

/* If a group leads to `head`, so does all that leads to it. */
static void spread_reach(const Quiver *quiver, size_t group, size_t head)
{
    if (quiver->reaches[group] != head + 1)
        return;
    const ArrowList *arrows = &quiver->into[group];
    for (size_t i = 0; i < arrows->count; i++)
        if (arrows->at[i].kind != ARROW_NEXT_TURN)
            quiver->reaches[arrows->at[i].from] = head + 1;
}

/* The arrows into earlier groups have been thinned already. */
static void thin(const Quiver *quiver, size_t head)
{
    ArrowList *arrows = &quiver->into[head];
    if (arrows->count == 0)
        return;
    qsort(arrows->at, arrows->count, sizeof *arrows->at, by_kind_then_nearest);
    size_t kept = 0, searched = head;
    for (size_t i = 0; i < arrows->count; i++) {
        const Arrow arrow = arrows->at[i];
        while (arrow.kind == ARROW_ORDER && searched > arrow.from + 1 &&
               head - searched < LOOK_BACK)
            spread_reach(quiver, --searched, head);
        if (quiver->reaches[arrow.from] != head + 1)
            arrows->at[kept++] = arrow;
        quiver->reaches[arrow.from] = head + 1;
    }
    arrows->count = kept;
}

ArrowList arrows_of(const Atlas *atlas, const Outline *outline)
{
    const size_t groups = solder_plan_group_count(atlas->plan);
    const Quiver quiver = {atlas, outline, arena_alloc(atlas->arena, groups, sizeof(ArrowList)),
                           arena_alloc(atlas->arena, groups, sizeof(size_t))};
    add_values(&quiver);
    add_deps(&quiver);
    ArrowList arrows = {0};
    for (size_t head = 0; head < groups; head++) {
        thin(&quiver, head);
        for (size_t i = 0; i < quiver.into[head].count; i++)
            APPEND(atlas->arena, &arrows, quiver.into[head].at[i]);
    }
    return arrows;
}
