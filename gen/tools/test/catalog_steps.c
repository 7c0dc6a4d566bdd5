#include "gen/tools/test/catalog.h"

#include "gen/examples/evaluate.h"
#include "gen/examples/extent.h"
#include "gen/examples/print.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_STEPS = 64, MOST_SLICES = 16 };

static size_t count_steps(const TestGraph *graph)
{
    return graph->steps.count < MOST_STEPS ? graph->steps.count : MOST_STEPS;
}

/* NULL if it is dropped. */
static const TestTensor *step_at(const TestGraph *graph, size_t number)
{
    const int32_t id = graph->steps.at[number];
    return id == NO_TENSOR ? NULL : graph->tensors.at[id];
}

static const char *name_of(Arena *arena, const TestTensor *node)
{
    return node->name ? arena_format(arena, "%s (%s)", node->name, node->op->name.text)
                      : node->op->name.text;
}

/* ---- Ops and optional parts ---- */

static bool has_op(const OpList *ops, const Op *op)
{
    for (size_t i = 0; i < ops->count; i++)
        if (ops->at[i] == op)
            return true;
    return false;
}

static void add_ops(Arena *arena, OpList *ops, const OpList *more)
{
    for (size_t i = 0; i < more->count; i++)
        if (!has_op(ops, more->at[i]))
            APPEND(arena, ops, more->at[i]);
}

typedef struct {
    const Subject *subject;
    Arena *arena;
    const Variation *base;
    VariationList list;

    /* The current step. */
    size_t number;
    const TestTensor *node;
    const char *name;
} StepVariations;

/* The parts of an EDIT_STEP. Each operand is one too, and so is each axis of a size. */
enum { PART_OP = MOST_ADDED_OPERANDS, PART_TYPE, PART_FOLLOWERS, PART_SIZE };

static void add_change(StepVariations *v, size_t part, StepChange change, const char *words)
{
    APPEND(
        v->arena, &v->list,
        vary(v->arena, v->base, (Edit){EDIT_STEP, v->number, part, .step = change}, "%s", words));
}

static bool reads_size_of(const Term *term, size_t operand)
{
    bool reads = term->kind == TERM_NE && term->index == operand;
    for (size_t i = 0; i < term->operands.count; i++)
        reads |= reads_size_of(term->operands.at[i], operand);
    return reads;
}

/* Only then does a wrong guess at its shape make no graph. */
static bool table_checks_shape(const Op *op, size_t operand)
{
    bool checks = op->split && operand == 1;
    for (size_t i = 0; i < op->needs.count; i++)
        checks |= reads_size_of(op->needs.at[i], operand);
    return checks;
}

static void vary_operands(StepVariations *v)
{
    const Op *op = v->node->op;
    for (size_t i = 0; i < v->node->src.count && i < MOST_ADDED_OPERANDS; i++) {
        const char *words =
            arena_format(v->arena, "%s in %s", op->operands.at[i].name.text, v->name);
        if (op->operands.at[i].optional && v->node->src.at[i] != NO_TENSOR)
            add_change(v, i, (StepChange){.left_out = i + 1},
                       arena_format(v->arena, "no %s", words));
        if (v->node->src.at[i] != NO_TENSOR || !table_checks_shape(op, i))
            continue;
        StepChange change = {0};
        for (change.put_in[i] = NEW_ROW; change.put_in[i] < NEW_SHAPE_COUNT; change.put_in[i]++)
            add_change(v, i, change, words);
    }
}

static void add_followers(StepVariations *v, const Op *op, int count)
{
    const char *words = count == 1 ? arena_format(v->arena, "%s after %s", op->name.text, v->name)
                                   : arena_format(v->arena, "%d more of %s after %s", count,
                                                  op->name.text, v->name);
    if (op->operands.count == 1)
        add_change(v, PART_FOLLOWERS, (StepChange){.followers = {op, count, NEW_NONE}}, words);
    if (op->operands.count != 2 || !op->operands.at[1].broadcast)
        return;
    add_change(v, PART_FOLLOWERS, (StepChange){.followers = {op, count, NEW_ROW}}, words);
    add_change(v, PART_FOLLOWERS, (StepChange){.followers = {op, count, NEW_WHOLE}}, words);
}

static int count_nodes(const TestGraph *graph, size_t end, const Op *op)
{
    int count = 0;
    for (size_t i = 0; i < end; i++)
        count += step_at(graph, i) && step_at(graph, i)->op == op;
    return count;
}

/* A chain gets as long as it may be, after the first step of its op. */
static void vary_form(StepVariations *v)
{
    const Rule *rule = v->subject->checked;
    const TestGraph *graph = v->subject->example->graph;
    const Op *op = v->node->op;
    OpList others = {0}, optional = {0};
    for (size_t i = 0; i < rule->values.count; i++) {
        const Value *value = rule->values.at[i];
        if (value->kind == VALUE_NODE && has_op(&value->ops, op))
            add_ops(v->arena, &others, &value->ops);
        if (value_is_covered(value) && (value_may_be_absent(value) || value->kind == VALUE_CHAIN))
            add_ops(v->arena, &optional, &value->ops);
        const int room = value->most - count_nodes(graph, count_steps(graph), op);
        if (value->kind == VALUE_CHAIN && has_op(&value->ops, op) && room > 1 &&
            count_nodes(graph, v->number, op) == 0)
            add_followers(v, op, room);
    }
    for (size_t i = 0; i < others.count; i++)
        if (others.at[i] != op)
            add_change(v, PART_OP, (StepChange){.op = others.at[i]},
                       arena_format(v->arena, "%s for %s", others.at[i]->name.text, v->name));
    if (has_op(&optional, op))
        add_change(v, PART_OP, (StepChange){.dropped = true},
                   arena_format(v->arena, "no %s", v->name));
    for (size_t i = 0; i < optional.count; i++)
        add_followers(v, optional.at[i], 1);
}

/* A cast is its own destination. */
static void vary_cast(StepVariations *v)
{
    const OpTable *table = v->subject->bench->program->table;
    const int32_t id = v->subject->example->graph->steps.at[v->number];
    bool is_cast = false;
    for (size_t i = 0; i < v->node->src.count; i++)
        is_cast |= v->node->src.at[i] == id;
    for (size_t i = 0; is_cast && i < table->types.count; i++)
        if (&table->types.at[i] != v->node->type)
            add_change(v, PART_TYPE, (StepChange){.type = &table->types.at[i]},
                       arena_format(v->arena, "%s to %s", v->name, table->types.at[i].name.text));
}

/* A size that only the test gives, such as the k of a top k. The op's `asserts` say which fit. */
static void vary_stated_size(StepVariations *v, size_t axis)
{
    const Op *op = v->node->op;
    const TestTensor *first = test_operand(v->subject->example->graph, v->node, 0);
    if (!first || !op->ne || op->ne->kind != TERM_UNKNOWN || op->asserts.count == 0)
        return;
    const int64_t own = v->node->ne[axis], others[] = {1, 4 * own, own + 1, first->ne[axis]};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        StepChange change = {0};
        change.ne[axis] = others[i];
        if (others[i] != own)
            add_change(v, PART_SIZE + axis, change,
                       arena_format(v->arena, "%s of size %" PRId64 " along axis %zu", v->name,
                                    others[i], axis));
    }
}

/* Returns false if it is dropped. */
static bool turn_to_step(StepVariations *v, const TestGraph *graph, size_t number)
{
    v->number = number;
    v->node = step_at(graph, number);
    v->name = v->node ? name_of(v->arena, v->node) : NULL;
    return v->node != NULL;
}

VariationList vary_steps(const Subject *subject, const Variation *base)
{
    const TestGraph *graph = subject->example->graph;
    StepVariations v = {subject, subject->arena, .base = base};
    for (size_t number = 0; number < count_steps(graph) && turn_to_step(&v, graph, number);
         number++) {
        vary_form(&v);
        vary_operands(&v);
        vary_cast(&v);
    }
    return v.list;
}

VariationList vary_stated_sizes(const Subject *subject, const Variation *base)
{
    const TestGraph *graph = subject->example->graph;
    StepVariations v = {subject, subject->arena, .base = base};
    for (size_t number = 0; number < count_steps(graph) && turn_to_step(&v, graph, number);
         number++)
        for (size_t axis = 0; axis < TEST_RANK; axis++)
            vary_stated_size(&v, axis);
    return v.list;
}

VariationList vary_slices(const Subject *subject, const Variation *base)
{
    static const char *const WORDS[SLICE_WAY_COUNT] = {"one later", "at the end", "one longer",
                                                       "of one", "as long as it can be"};
    VariationList list = {0};
    for (size_t i = 0; i < subject->example->graph->slice_count && i < MOST_SLICES; i++)
        for (SliceWay way = 0; way < SLICE_WAY_COUNT; way++)
            APPEND(subject->arena, &list,
                   vary(subject->arena, base, (Edit){EDIT_SLICE, i, .slice = way}, "slice %zu %s",
                        i + 1, WORDS[way]));
    return list;
}

/* ---- Attributes ---- */

typedef LIST(double) RealList;

/* A small value, such as an epsilon, must grow a lot before it changes a result. */
static RealList derived_values(Arena *arena, const Attribute *attribute, double value)
{
    RealList values = {0};
    const Enum *enumeration = attribute->enumeration;
    const bool is_extreme = fabs(value) < 0.05 || isinf(value);
    for (size_t i = 0; enumeration && i < enumeration->constants.count; i++)
        APPEND(arena, &values, enumeration->constants.at[i].value);
    if (attribute->is_float) {
        APPEND(arena, &values, is_extreme ? copysign(0.3, value) : value * 0.6);
        APPEND(arena, &values, is_extreme ? copysign(2.5, value) : value * 1.7);
    } else if (!enumeration) {
        APPEND(arena, &values, value == 0 ? 1 : trunc(value / 2));
        APPEND(arena, &values, value == 0 ? 2 : value + 1);
    }
    return values;
}

static RealList other_values(const Subject *subject, const TestGraph *graph, const TestTensor *node,
                             size_t index)
{
    const Attribute *attribute = &node->op->attributes.at[index];
    RealList values = derived_values(subject->arena, attribute, node->attributes[index]);
    Diagnostics unheard = {.arena = subject->arena};
    const Scope scope = {&unheard, subject->bench->program->table, .graph = graph};
    for (size_t i = 0; i < attribute->tried.count; i++) {
        const Datum value = evaluate_for_step(&scope, node, attribute->tried.at[i]);
        if (value.known)
            APPEND(subject->arena, &values, value.real);
    }
    return values;
}

static Variation with_longer_leaf(const Subject *subject, const Variation *base)
{
    enum { MOST_TIMES = 4 };
    const TestGraph *graph = subject->example->graph;
    Arena *arena = subject->arena;
    for (size_t i = 0; i < graph->leaves.count; i++)
        for (int times = 2;
             times <= MOST_TIMES && holds_integers(graph->tensors.at[graph->leaves.at[i]]);
             times++) {
            Edit *edit = NEW(arena, Edit);
            *edit = (Edit){EDIT_LENGTH, i, .amount = times};
            const Variation longer = with_edit(arena, base, edit);
            if (steps_fit(subject, &longer))
                return longer;
        }
    return *base;
}

static void add_setting(StepVariations *v, size_t step, size_t index, double value)
{
    const Op *op = v->node->op;
    const Attribute *attribute = &op->attributes.at[index];
    Variation one = vary(
        v->arena, v->base, (Edit){EDIT_ATTRIBUTE, step, index, .attribute = {op, value}},
        "%s = %s in %s%s", attribute->name.text, print_attribute_value(v->arena, attribute, value),
        step == EVERY ? "every " : "", step == EVERY ? op->name.text : v->name);
    if (attribute->enumeration && !steps_fit(v->subject, &one))
        one = with_longer_leaf(v->subject, &one);
    APPEND(v->arena, &v->list, one);
}

/* A rule may ask that two steps agree, so the steps of one op also change together. */
static void vary_attribute(StepVariations *v, const TestGraph *graph, size_t index)
{
    const Op *op = v->node->op;
    const bool is_first_of_several =
        count_nodes(graph, v->number, op) == 0 && count_nodes(graph, count_steps(graph), op) > 1;
    const RealList values = other_values(v->subject, graph, v->node, index);
    for (size_t k = 0; k < values.count; k++) {
        if (values.at[k] == v->node->attributes[index])
            continue;
        add_setting(v, v->number, index, values.at[k]);
        if (is_first_of_several)
            add_setting(v, EVERY, index, values.at[k]);
    }
}

VariationList vary_attributes(const Subject *subject, const Variation *base)
{
    const TestGraph *graph = subject_graph(subject, subject->arena, base);
    StepVariations v = {subject, subject->arena, .base = base};
    for (size_t number = 0; number < count_steps(graph); number++) {
        if (!turn_to_step(&v, graph, number))
            continue;
        for (size_t i = 0; i < v.node->op->attributes.count; i++)
            if (releases_include(attribute_releases(&v.node->op->attributes.at[i]), graph->release))
                vary_attribute(&v, graph, i);
    }
    return v.list;
}
