#include "gen/tools/plan/pictures/arrows.h"

#include <stdlib.h>

/* How many groups before an arrow's head are searched for a path, so that the cost stays linear. */
enum { LOOK_BACK = 1024 };

typedef struct {
    const PlanIndex *index;
    const Outline *outline;
    ArrowList *into; /* by head */
    size_t *reaches; /* by group: 1 + the latest head that it is known to lead to */
} ArrowBuilder;

static void add_arrow(const ArrowBuilder *builder, size_t from, size_t to, ArrowKind kind)
{
    Arrow arrow = {builder->outline->shown_as[from], builder->outline->shown_as[to], kind};
    const bool leads_back = arrow.from >= arrow.to;
    if (from == to || (leads_back && kind == ARROW_ORDER))
        return;
    if (leads_back)
        arrow.kind = ARROW_NEXT_ITERATION;
    APPEND(builder->index->arena, &builder->into[arrow.to], arrow);
}

static void add_values(const ArrowBuilder *builder)
{
    const PlanIndex *index = builder->index;
    for (size_t id = 0; id < solder_graph_count(index->graph); id++) {
        const NodeFlow *node = &index->nodes[id];
        for (size_t i = 0; i < node->inputs.count; i++) {
            const solder_id source = node->inputs.at[i].source;
            if (index->tensors[source].flags & SOLDER_COMPUTES)
                add_arrow(builder, index->nodes[source].group, node->group, ARROW_VALUE);
        }
    }
}

static void add_deps(const ArrowBuilder *builder)
{
    const solder_plan *plan = builder->index->plan;
    for (size_t i = 0, count; i < solder_plan_count(plan); i++) {
        const solder_command *command = solder_plan_at(plan, i);
        const uint32_t *deps = solder_command_deps(command, &count);
        for (size_t j = 0; j < count; j++)
            add_arrow(builder, solder_command_group(solder_plan_at(plan, deps[j])),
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
static void spread_reach(const ArrowBuilder *builder, size_t group, size_t head)
{
    if (builder->reaches[group] != head + 1)
        return;
    const ArrowList *arrows = &builder->into[group];
    for (size_t i = 0; i < arrows->count; i++)
        if (arrows->at[i].kind != ARROW_NEXT_ITERATION)
            builder->reaches[arrows->at[i].from] = head + 1;
}

/* The arrows into earlier groups have been thinned already. */
static void thin(const ArrowBuilder *builder, size_t head)
{
    ArrowList *arrows = &builder->into[head];
    if (arrows->count == 0)
        return;
    qsort(arrows->at, arrows->count, sizeof *arrows->at, by_kind_then_nearest);
    size_t kept = 0, searched = head;
    for (size_t i = 0; i < arrows->count; i++) {
        const Arrow arrow = arrows->at[i];
        while (arrow.kind == ARROW_ORDER && searched > arrow.from + 1 &&
               head - searched < LOOK_BACK)
            spread_reach(builder, --searched, head);
        if (builder->reaches[arrow.from] != head + 1)
            arrows->at[kept++] = arrow;
        builder->reaches[arrow.from] = head + 1;
    }
    arrows->count = kept;
}

ArrowList arrows_of(const PlanIndex *index, const Outline *outline)
{
    const size_t groups = solder_plan_group_count(index->plan);
    const ArrowBuilder builder = {index, outline,
                                  arena_alloc(index->arena, groups, sizeof(ArrowList)),
                                  arena_alloc(index->arena, groups, sizeof(size_t))};
    add_values(&builder);
    add_deps(&builder);
    ArrowList arrows = {0};
    for (size_t head = 0; head < groups; head++) {
        thin(&builder, head);
        for (size_t i = 0; i < builder.into[head].count; i++)
            APPEND(index->arena, &arrows, builder.into[head].at[i]);
    }
    return arrows;
}
