#include "gen/tools/plan/pictures/neighborhood.h"

#include "gen/tools/explain/scene.h"
#include "gen/tools/plan/pictures/markup.h"

enum { MOST_READERS = 3, ROLE_WIDTH = 20, RULE_WIDTH = 26 };

typedef struct {
    const PlanIndex *index;
    const Rule *rule;
    const solder_event *fire;
    size_t group;
    Diagram diagram;
    LIST(solder_id) shown; /* the tensor of each box that has one so far */
} Sketch;

/* "n = rms_norm", if the rule's author has a name for the tensor. */
static const char *titled(const Sketch *sketch, solder_id tensor, const char *title)
{
    Arena *arena = sketch->index->arena;
    const solder_event *fire = sketch->fire;
    for (size_t i = 0; i < fire->value_count; i++) {
        const Value *value =
            fire->values[i] == tensor ? slot_value(sketch->rule, fire->names[i]) : NULL;
        if (value && value->named)
            return arena_format(arena, "%s = %s", clipped(arena, fire->names[i], ROLE_WIDTH),
                                title);
    }
    return title;
}

static size_t add_box(Sketch *sketch, solder_id tensor, Box box, const size_t *from, size_t count)
{
    Arena *arena = sketch->index->arena;
    const size_t to = sketch->diagram.boxes.count;
    APPEND(arena, &sketch->diagram.boxes, box);
    APPEND(arena, &sketch->shown, tensor);
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (from[first] != from[i])
            first++;
        if (first == i)
            APPEND(arena, &sketch->diagram.links, (Link){from[i], to});
    }
    return to;
}

/* Returns the number of boxes if none shows it. */
static size_t find_box(const Sketch *sketch, solder_id tensor)
{
    size_t box = 0;
    while (box < sketch->shown.count && sketch->shown.at[box] != tensor)
        box++;
    return box;
}

/* The shape is the one that the group reads; the op and the name are its producer's. */
static Box input_box(const Sketch *sketch, Read read)
{
    const PlanIndex *index = sketch->index;
    const bool is_view = index->tensors[read.tensor].origin != read.tensor;
    const char *title = arena_format(index->arena, "%s%s", is_view ? "view of " : "",
                                     plan_index_op(index, read.source));
    return (Box){.kind = index->tensors[read.source].op == SOLDER_OP_LEAF ? BOX_LEAF : BOX_OUTSIDE,
                 .lines = {titled(sketch, read.tensor, title), plan_index_shape(index, read.tensor),
                           plan_index_name(index, read.source)}};
}

static size_t box_of_operand(Sketch *sketch, Read read)
{
    const PlanIndex *index = sketch->index;
    const size_t found = find_box(sketch, read.tensor);
    if (found < sketch->shown.count)
        return found;
    if (!plan_index_covers(index, sketch->group, read.source))
        return add_box(sketch, read.tensor, input_box(sketch, read), NULL, 0);

    const size_t source = find_box(sketch, read.source);
    const Box view = {.kind = BOX_VIEW,
                      .lines = {titled(sketch, read.tensor, plan_index_op(index, read.tensor)),
                                plan_index_shape(index, read.tensor)}};
    return add_box(sketch, read.tensor, view, &source, 1);
}

static void add_covered(Sketch *sketch, solder_id node)
{
    const PlanIndex *index = sketch->index;
    const NodeFlow *facts = &index->nodes[node];
    size_t operands[SOLDER_MAX_OPERANDS];
    for (size_t i = 0; i < facts->inputs.count; i++)
        operands[i] = box_of_operand(sketch, facts->inputs.at[i]);
    const Box box = {.kind = facts->stored ? BOX_STORED : BOX_FUSED,
                     .lines = {titled(sketch, node, plan_index_op(index, node)),
                               plan_index_shape(index, node), plan_index_name(index, node)}};
    add_box(sketch, node, box, operands, facts->inputs.count);
}

static Box reader_box(const PlanIndex *index, solder_id reader)
{
    const char *rule = solder_plan_group_rule(index->plan, index->nodes[reader].group);
    const char *home =
        rule ? arena_format(index->arena, "in %s", clipped(index->arena, rule, RULE_WIDTH))
             : "unfused";
    return (Box){.kind = BOX_OUTSIDE,
                 .lines = {plan_index_op(index, reader), home, plan_index_name(index, reader)}};
}

static void add_readers(Sketch *sketch, solder_id node, size_t box)
{
    const PlanIndex *index = sketch->index;
    const ReadList *reads = &index->nodes[node].readers;
    LIST(solder_id) readers = {0};
    for (size_t i = 0; i < reads->count; i++) {
        const solder_id reader = reads->at[i].reader;
        const bool again = i > 0 && reads->at[i - 1].reader == reader;
        if (!again && !plan_index_covers(index, sketch->group, reader))
            APPEND(index->arena, &readers, reader);
    }

    const size_t shown = readers.count > MOST_READERS ? MOST_READERS - 1 : readers.count;
    for (size_t i = 0; i < shown; i++)
        add_box(sketch, SOLDER_NONE, reader_box(index, readers.at[i]), &box, 1);
    if (shown < readers.count) {
        const char *rest = arena_format(index->arena, "%zu more readers", readers.count - shown);
        add_box(sketch, SOLDER_NONE, (Box){.kind = BOX_OUTSIDE, .lines = {rest}}, &box, 1);
    }
}

/* What is seen after the run: a write to a cache, or an output. */
static void add_effects(Sketch *sketch, solder_id node, size_t box)
{
    const PlanIndex *index = sketch->index;
    const solder_id base = index->tensors[node].base;
    if (index->tensors[base].op == SOLDER_OP_LEAF) {
        const Box leaf = {
            .kind = BOX_LEAF,
            .lines = {"written to", plan_index_shape(index, base), plan_index_name(index, base)}};
        add_box(sketch, SOLDER_NONE, leaf, &box, 1);
    }
    if (index->nodes[node].output)
        add_box(sketch, SOLDER_NONE, (Box){.kind = BOX_LEAF, .lines = {"output"}}, &box, 1);
}

Diagram neighborhood_of(const PlanIndex *index, const Rule *rule, const solder_event *fire)
{
    Sketch sketch = {index, rule, fire, .group = index->nodes[fire->covers[0]].group};
    for (size_t i = 0; i < fire->cover_count; i++)
        add_covered(&sketch, fire->covers[i]);
    for (size_t i = 0; i < fire->cover_count; i++) {
        const size_t box = find_box(&sketch, fire->covers[i]);
        add_readers(&sketch, fire->covers[i], box);
        add_effects(&sketch, fire->covers[i], box);
    }
    return sketch.diagram;
}
