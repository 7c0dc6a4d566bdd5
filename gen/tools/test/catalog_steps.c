#include "gen/tools/test/catalog.h"

#include "gen/examples/evaluate.h"
#include "gen/examples/print.h"

#include <math.h>

enum { MOST_STEPS = 64 };

static size_t count_steps(const TestGraph *graph)
{
    return graph->steps.count < MOST_STEPS ? graph->steps.count : MOST_STEPS;
}

/* NULL if it is dropped. */
static const TestTensor *step_at(const TestGraph *graph, size_t number)
{
    const int32_t id = graph->steps.at[number - 1];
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
    Arena *arena;
    const Variation *base;
    VariationList list;
} StepVariations;

static void add_change(StepVariations *v, size_t number, StepChange change, const char *words)
{
    Variation one = vary(v->arena, v->base, "%s", words);
    one.step = number;
    one.change = change;
    APPEND(v->arena, &v->list, one);
}

static void vary_step(StepVariations *v, const Rule *rule, const TestTensor *node, size_t number)
{
    Arena *arena = v->arena;
    const char *name = name_of(arena, node);
    OpList others = {0}, optional = {0};
    for (size_t i = 0; i < rule->values.count; i++) {
        const Value *value = rule->values.at[i];
        if (value->kind == VALUE_NODE && has_op(&value->ops, node->op))
            add_ops(arena, &others, &value->ops);
        if (value_is_covered(value) && (value_may_be_absent(value) || value->kind == VALUE_CHAIN))
            add_ops(arena, &optional, &value->ops);
    }
    for (size_t i = 0; i < others.count; i++)
        if (others.at[i] != node->op)
            add_change(v, number, (StepChange){.op = others.at[i]},
                       arena_format(arena, "%s for %s", others.at[i]->name.text, name));
    if (has_op(&optional, node->op))
        add_change(v, number, (StepChange){.dropped = true}, arena_format(arena, "no %s", name));
    for (size_t i = 0; i < node->src.count; i++)
        if (node->op->operands.at[i].optional && node->src.at[i] != NO_TENSOR)
            add_change(
                v, number, (StepChange){.left_out = i + 1},
                arena_format(arena, "no %s in %s", node->op->operands.at[i].name.text, name));
    for (size_t i = 0; i < optional.count; i++) {
        const Op *op = optional.at[i];
        if (op->operands.count == 1 || (op->operands.count == 2 && op->operands.at[1].broadcast))
            add_change(v, number, (StepChange){.followed_by = op},
                       arena_format(arena, "%s after %s", op->name.text, name));
    }
}

VariationList vary_steps(const Subject *subject, const Variation *base)
{
    const TestGraph *graph = subject->example->graph;
    StepVariations v = {subject->arena, .base = base};
    for (size_t number = 1; number <= count_steps(graph); number++)
        vary_step(&v, subject->checked, step_at(graph, number), number);
    return v.list;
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

static void add_setting(StepVariations *v, AttributeChange setting, const char *where)
{
    const Attribute *attribute = &setting.op->attributes.at[setting.attribute];
    Variation one = vary(v->arena, v->base, "%s = %s in %s", attribute->name.text,
                         print_attribute_value(v->arena, attribute, setting.value), where);
    one.settings[one.setting_count++] = setting;
    APPEND(v->arena, &v->list, one);
}

/* A rule may ask that two steps agree, so the steps of one op also change together. */
static bool is_first_of_several(const TestGraph *graph, size_t number)
{
    bool has_others = false;
    for (size_t i = 1; i <= count_steps(graph); i++)
        if (i != number && step_at(graph, i) &&
            step_at(graph, i)->op == step_at(graph, number)->op) {
            if (i < number)
                return false;
            has_others = true;
        }
    return has_others;
}

VariationList vary_attributes(const Subject *subject, const Variation *base)
{
    Arena *arena = subject->arena;
    const TestGraph *graph = subject_graph(subject, arena, base);
    StepVariations v = {arena, .base = base};
    for (size_t number = 1; number <= count_steps(graph); number++) {
        const TestTensor *node = step_at(graph, number);
        for (size_t i = 0; node && i < node->op->attributes.count; i++) {
            if (!releases_include(attribute_releases(&node->op->attributes.at[i]), graph->release))
                continue;
            const RealList values = other_values(subject, graph, node, i);
            for (size_t k = 0; k < values.count; k++) {
                if (values.at[k] == node->attributes[i])
                    continue;
                add_setting(&v, (AttributeChange){number, node->op, i, values.at[k]},
                            name_of(arena, node));
                if (is_first_of_several(graph, number))
                    add_setting(&v, (AttributeChange){EVERY, node->op, i, values.at[k]},
                                arena_format(arena, "every %s", node->op->name.text));
            }
        }
    }
    return v.list;
}
