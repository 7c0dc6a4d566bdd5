/* Cuts a kernel into stages: at its products, between results that have no step in common, and
 * into the parts of a concat or a group norm. */
#include "gen/kernel/compose.h"

#include "gen/kernel/composer.h"

#include <string.h>

/* ---- Products ---- */

static const Binding *product_operand(Composer *c, const Value *step, size_t operand,
                                      const char *what)
{
    const Value *value = step_operand(step, operand);
    const Binding *binding =
        value && command_reads(c->command, value) ? find_input(c, value) : NULL;
    if (!binding || binding->encoding)
        cannot_compose(c, step, "its %s must be bound with 'in', as the step takes them", what);
    return binding;
}

static const char *why_not_sibling(const ComposedKernel *whole, const Value *step)
{
    const Value *first = whole->products.count > 0 ? whole->products.at[0].step : step;
    if (step->kind != VALUE_NODE || step->ops.count > 1)
        return "a product cannot be a chain, or one of a set of ops";
    if (!step_operand(step, 1))
        return "its input needs a name";
    if (whole->products.count == MAX_PRODUCTS)
        return "a kernel has at most four products";
    if (step_operand(step, 1) != step_operand(first, 1) ||
        step_operand(step, 2) != step_operand(first, 2))
        return "the products of one kernel must have the same input, and the same indices or none";
    return NULL;
}

static void add_product(Composer *c, ComposedKernel *whole, const Value *step)
{
    const Op *op = step->ops.at[0];
    const char *obstacle = why_not_sibling(whole, step);
    if (obstacle) {
        cannot_compose(c, step, "%s", obstacle);
        return;
    }
    const KernelProduct product = {step, product_operand(c, step, 0, "weights"),
                                   op->operands.count > 2 ? product_operand(c, step, 2, "indices")
                                                          : NULL,
                                   op_find_trait(op, "skips_experts") != NULL};
    if (product.weights && product.weights->layout == LAYOUT_STRIDED)
        cannot_compose(c, step, "each row of its weights must be contiguous; bind them as 'rows'");
    if (product.ids)
        check_index_types(c, product.ids);
    APPEND(c->arena, &whole->products, product);
}

static void add_temporary(Composer *c, ComposedKernel *whole, const Value *value, bool out)
{
    Binding *binding = &c->temporaries[whole->shapes.count];
    *binding = (Binding){value->name, value->span, out, .value = value};
    APPEND(c->arena, &binding->types, table_default_type(c->table));
    APPEND(c->arena, &whole->shapes, pass_shape(c, value));
}

static void find_products(Composer *c, ComposedKernel *whole)
{
    for (size_t i = 0; i < c->command->steps.count && !c->failed; i++)
        if (op_is_product(c->command->steps.at[i]->ops.at[0]))
            add_product(c, whole, c->command->steps.at[i]);
    if (c->failed || whole->products.count == 0)
        return;
    add_temporary(c, whole, step_operand(whole->products.at[0].step, 1), true);
    for (size_t i = 0; i < whole->products.count; i++)
        add_temporary(c, whole, whole->products.at[i].step, false);
}

/* ---- Which outs share a stage ---- */

typedef struct {
    const Binding *out;
    bool *needs;         /* by value: from the out down to the inputs and the products */
    const Value *parted; /* the last of those steps that has parts, or NULL */
    size_t stage;        /* the number of the first out that is in it */
} Result;
typedef LIST(Result) ResultList;

static void mark_needs(const Composer *c, const Value *value, bool *needs)
{
    if (!value || needs[value->index])
        return;
    needs[value->index] = true;
    for (size_t i = 0; i < value->operands.count && !find_input(c, value); i++)
        mark_needs(c, step_operand(value, i), needs);
}

static const Value *find_parted(const Composer *c, const Value *value)
{
    bool *needs = new_marks(c);
    mark_needs(c, value, needs);
    for (size_t i = c->rule->values.count; i-- > 0;)
        if (needs[i] && step_has_parts(c->rule->values.at[i]) &&
            !find_input(c, c->rule->values.at[i]))
            return c->rule->values.at[i];
    return NULL;
}

static bool is_joined(const Result *result)
{
    return result->parted && op_joins(result->parted->ops.at[0]);
}

static bool needs_product(const Composer *c, const Result *result)
{
    for (size_t i = 0; i < c->whole->products.count; i++)
        if (result->needs[c->whole->products.at[i].step->index])
            return true;
    return false;
}

static bool reuses(const Binding *out, const Binding *input)
{
    for (size_t i = 0; input && i < out->reuses.count; i++)
        if (strcmp(out->reuses.at[i], input->name) == 0)
            return true;
    return false;
}

/* Whether another result needs a step at or beneath a value. A step that each reaches through a
 * view of its own does not count: each computes its part of it anyway. */
static bool shares_step(const Composer *c, const Value *value, const Result *other, bool *seen)
{
    if (!value || seen[value->index] || find_input(c, value))
        return false;
    seen[value->index] = true;
    const bool is_shared = other->needs[value->index];
    if (is_shared && value_is_covered(value))
        return true;
    if (!is_shared && view_rearranges(value))
        return false;
    for (size_t i = 0; i < value->operands.count; i++)
        if (shares_step(c, step_operand(value, i), other, seen))
            return true;
    return false;
}

/* A step is computed once, and an input is not overwritten by one stage while another reads it. */
static bool belong_together(const Composer *c, const Result *a, const Result *b)
{
    if (needs_product(c, a) != needs_product(c, b) ||
        ((is_joined(a) || is_joined(b)) && a->parted != b->parted))
        return false;
    if (shares_step(c, a->out->value, b, new_marks(c)) ||
        shares_step(c, b->out->value, a, new_marks(c)))
        return true;
    for (size_t i = 0; i < c->rule->values.count; i++) {
        const Binding *input = find_input(c, c->rule->values.at[i]);
        if ((a->needs[i] && reuses(b->out, input)) || (b->needs[i] && reuses(a->out, input)))
            return true;
    }
    return false;
}

static void add_result(const Composer *c, ResultList *results, const Binding *out)
{
    Result result = {out, new_marks(c), find_parted(c, out->value), results->count};
    mark_needs(c, out->value, result.needs);
    APPEND(c->arena, results, result);
    const Result *last = &results->at[results->count - 1];
    for (const Result *other = results->at; other < last; other++) {
        if (!belong_together(c, other, last))
            continue;
        const size_t a = other->stage, b = last->stage;
        for (size_t i = 0; i < results->count; i++)
            if (results->at[i].stage == a || results->at[i].stage == b)
                results->at[i].stage = a < b ? a : b;
    }
}

static ResultList find_results(const Composer *c)
{
    ResultList results = {0};
    if (c->whole->products.count > 0)
        add_result(c, &results, &c->temporaries[INPUT_SLOT]);
    for (size_t i = 0; i < c->command->bindings.count; i++)
        if (c->command->bindings.at[i].out)
            add_result(c, &results, &c->command->bindings.at[i]);
    return results;
}

/* ---- Stages ---- */

/* Every workgroup of a product reads all of its input, for as long as any of them runs. */
static bool is_read_throughout(const Composer *c, const ResultList *results, const Binding *input)
{
    bool read = false;
    for (size_t i = 0; i < c->whole->products.count; i++)
        read |= input == c->whole->products.at[i].weights || input == c->whole->products.at[i].ids;
    for (size_t i = 0; i < results->count && c->whole->products.count > 0; i++)
        read |= results->at[i].stage == 0 && results->at[i].needs[input->value->index];
    return read;
}

static void check_reuses(Composer *c, const ResultList *results, const Result *result)
{
    for (size_t i = 0; i < c->command->bindings.count; i++) {
        const Binding *input = &c->command->bindings.at[i];
        if (input->out || !reuses(result->out, input))
            continue;
        bool unsafe = is_read_throughout(c, results, input);
        for (size_t k = 0; k < results->count; k++)
            unsafe |=
                results->at[k].stage != result->stage && results->at[k].needs[input->value->index];
        if (unsafe)
            refuse_reuse(c, result->out, input->name);
    }
}

static void start_stage(Composer *c, const Kernel *kernel)
{
    KernelIr *ir = c->ir = NEW(c->arena, KernelIr);
    *ir = (KernelIr){kernel, kernel->command, c->table, .rows = NEW(c->arena, Axis),
                     .columns = NEW(c->arena, Axis)};
    *ir->rows = (Axis){.name = "row", .role = AXIS_ROWS};
    *ir->columns = (Axis){.name = "column", .role = AXIS_COLUMNS, .outer = ir->rows};
    c->builder = (Builder){.arena = c->arena, .ir = ir};
    c->composed.count = c->same_count.count = c->same_rows.count = 0;
}

static void check_parted(Composer *c, const BindingList *outs, const PartList *parts,
                         const Value *step)
{
    enum { MOST_STAGES = 32 };
    bool is_there = true;
    for (size_t i = 0; i < outs->count; i++) {
        const Value *user =
            parts->count > 0 ? parts->at[parts->count - 1].step : outs->at[i]->value;
        is_there &= logic_implies(c->rule->logic, user->present, step->present);
        if (find_temporary(c, outs->at[i]) >= 0)
            cannot_compose(c, step, "it cannot come before a product");
    }
    if (!is_there || step->ops.count > 1 || step->kind != VALUE_NODE)
        cannot_compose(c, step, "it cannot be optional, a chain, or one of a set of ops");
    if (c->whole->stages.count >= MOST_STAGES)
        cannot_compose(c, step, "the kernel is past the limit of %d stages", MOST_STAGES);
}

/* `parted` is the next step to take apart, beneath those in `parts`; or NULL. */
static void compose_parts(Composer *c, ComposedKernel *whole, const BindingList *outs,
                          PartList *parts, const Value *parted)
{
    if (!parted) {
        c->idle_rows = arena_alloc(c->arena, c->rule->values.count, sizeof *c->idle_rows);
        start_stage(c, c->ir->kernel);
        compose_stage(c, outs, parts);
        if (!c->failed && mark_idle_rows(c)) { /* which only the whole stage shows */
            start_stage(c, c->ir->kernel);
            compose_stage(c, outs, parts);
        }
        APPEND(c->arena, &whole->stages, c->ir);
        return;
    }
    check_parted(c, outs, parts, parted);
    for (int number = 0; number < 2 && !c->failed; number++) {
        APPEND(c->arena, parts, (Part){parted, number});
        compose_parts(c, whole, outs, parts,
                      op_joins(parted->ops.at[0])
                          ? find_parted(c, step_operand(parted, (size_t)number))
                          : NULL);
        parts->count--;
    }
}

static void compose_stages(Composer *c, ComposedKernel *whole)
{
    const ResultList results = find_results(c);
    for (size_t stage = 0; stage < results.count && !c->failed; stage++) {
        BindingList outs = {0};
        const Value *parted = NULL;
        for (const Result *result = results.at; result < results.at + results.count; result++) {
            if (result->stage != stage)
                continue;
            APPEND(c->arena, &outs, result->out);
            parted = parted ? parted : result->parted;
        }
        check_reuses(c, &results, &results.at[stage]);
        if (outs.count > 0)
            compose_parts(c, whole, &outs, &(PartList){0}, parted);
    }
}

const ComposedKernel *compose_kernel(Diagnostics *diagnostics, const OpTable *table,
                                     const Kernel *kernel)
{
    Arena *arena = diagnostics->arena;
    ComposedKernel *whole = NEW(arena, ComposedKernel);
    Composer c = {diagnostics,
                  arena,
                  table,
                  kernel->rule,
                  kernel->command,
                  .whole = whole,
                  .temporaries = arena_alloc(arena, 1 + MAX_PRODUCTS, sizeof(Binding))};
    start_stage(&c, kernel);
    check_binding_types(&c);
    find_products(&c, whole);
    if (c.failed)
        return NULL;
    study_shapes(&c);
    compose_stages(&c, whole);
    return c.failed ? NULL : whole;
}
