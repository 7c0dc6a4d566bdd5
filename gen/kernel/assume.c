/* What a kernel takes for granted. The domain guard refuses a match for which it is not so. */
#include "gen/kernel/composer.h"
#include "gen/table/encoding.h"
#include "gen/table/formula.h"

#include <string.h>

const Term *fact_term(Composer *c, TermKind kind, Sort sort, const Value *value, int axis)
{
    return new_term(c->arena, (Term){kind, sort, value->span, .value = value, .integer = axis});
}

static const Term *binary(Composer *c, const Term *left, Operator op, const Term *right)
{
    return new_operation(c->arena, left->span, op, left, right);
}

static const Term *size_of(Composer *c, const Value *value, int axis)
{
    return fact_term(c, TERM_NE, SORT_INT, value, axis);
}

const Term *count_term(Composer *c, const Value *value, int axes)
{
    const Term *count =
        axes > 0 ? size_of(c, value, 0) : new_constant(c->arena, value->span, SORT_INT, 1);
    for (int axis = 1; axis < axes; axis++)
        count = binary(c, count, OPERATOR_MULTIPLY, size_of(c, value, axis));
    return count;
}

const Term *multiple_term(Composer *c, const Term *whole, const Term *part)
{
    return binary(c, binary(c, whole, OPERATOR_REMAINDER, part), OPERATOR_EQUAL,
                  new_constant(c->arena, whole->span, SORT_INT, 0));
}

void assume(Composer *c, const Term *term, const Value *value, const char *field, const char *text)
{
    for (size_t i = 0; i < c->command->assumptions.count; i++)
        if (strcmp(c->command->assumptions.at[i].text, text) == 0)
            return;
    APPEND(c->arena, &c->command->assumptions, (Assumption){term, value, field, text});
}

static void assume_equal(Composer *c, const Value *value, const Value *other, bool rows)
{
    const int axes = rows ? 1 : RANK;
    if (c->origins[other->index] != c->origins[value->index])
        assume(c, binary(c, count_term(c, value, axes), OPERATOR_EQUAL, count_term(c, other, axes)),
               value, "ne",
               arena_format(c->arena, "%s and %s have %s", value->name, other->name,
                            rows ? "rows of one length" : "as many elements"));
}

void assume_equal_counts(Composer *c, const Value *value, const Value *other)
{
    assume_equal(c, value, other, false);
}

/* Any of the others may be absent, so agreeing with the first is not enough. */
static void assume_agreement(Composer *c, ConstValueList *group, const Value *value, bool rows)
{
    for (size_t i = 0; i < group->count; i++) {
        assume_equal(c, value, group->at[i], rows);
        if (!value_may_be_absent(group->at[i]))
            return;
    }
    APPEND(c->arena, group, value);
}

void assume_same_count(Composer *c, const Value *value)
{
    assume_agreement(c, &c->same_count, value, false);
}

void assume_same_rows(Composer *c, const Value *value)
{
    assume_agreement(c, &c->same_rows, value, true);
}

void assume_one_per_row(Composer *c, const Value *value, const Value *step)
{
    const Term *one = new_constant(c->arena, value->span, SORT_INT, 1);
    const Term *all = binary(c, size_of(c, value, 0), OPERATOR_EQUAL, one);
    for (int axis = 1; axis < RANK; axis++)
        all = binary(c, all, OPERATOR_AND,
                     binary(c, size_of(c, value, axis), OPERATOR_EQUAL, size_of(c, step, axis)));
    assume(
        c, all, value, "ne",
        arena_format(c->arena, "%s has one element for each row of %s", value->name, step->name));
}

static const Term *has_type(Composer *c, const Value *value, Operator op, const TensorType *type)
{
    return binary(c, fact_term(c, TERM_TYPE, SORT_TYPE, value, 0), op,
                  find_table_entry(c->arena, c->table, SORT_TYPE, type->name));
}

void assume_float(Composer *c, const Value *value)
{
    const Term *any = NULL;
    for (size_t i = 0; i < c->table->types.count; i++) {
        const TensorType *type = &c->table->types.at[i];
        if (!type_is_float(type))
            continue;
        const Term *is = has_type(c, value, OPERATOR_EQUAL, type);
        any = any ? binary(c, any, OPERATOR_OR, is) : is;
    }
    if (any)
        assume(c, any, value, "type",
               arena_format(c->arena, "%s is f32, f16 or bf16", value->name));
}

/* ---- Quantized types ---- */

void assume_whole_blocks_apart(Composer *c, const Binding *binding)
{
    const Value *value = binding->value;
    const Term *bytes = new_constant(c->arena, value->span, SORT_INT, 1), *all = NULL;
    for (size_t i = 0; i < binding->types.count; i++) {
        const TensorType *type = binding->types.at[i];
        if (type->layout)
            bytes =
                new_choice(c->arena, has_type(c, value, OPERATOR_EQUAL, type),
                           new_constant(c->arena, value->span, SORT_INT, type->block_bytes), bytes);
    }
    for (int axis = 1; axis < RANK; axis++) {
        const Term *whole = multiple_term(c, fact_term(c, TERM_NB, SORT_INT, value, axis), bytes);
        all = all ? binary(c, all, OPERATOR_AND, whole) : whole;
    }
    assume(c, all, value, "nb",
           arena_format(c->arena, "the rows of %s are whole blocks apart", value->name));
}

static void assume_if_quantized(Composer *c, const Binding *out, const Term *term, const char *name)
{
    const Term *plain = NULL;
    for (size_t i = 0; i < out->types.count && !out->encoding; i++) {
        if (!out->types.at[i]->layout)
            continue;
        const Term *other = has_type(c, out->value, OPERATOR_UNEQUAL, out->types.at[i]);
        plain = plain ? binary(c, plain, OPERATOR_AND, other) : other;
    }
    assume(c, plain ? binary(c, plain, OPERATOR_OR, term) : term, out->value, "type",
           arena_format(c->arena, "if %s is quantized, the rows of %s are whole blocks of it",
                        out->name, name));
}

void assume_whole_blocks_stored(Composer *c, const Port *target)
{
    const Binding *out = target->array->binding;
    const Term *length = new_constant(c->arena, out->span, SORT_INT, ENCODED_BLOCK);
    for (size_t i = 0; i < c->same_rows.count; i++)
        assume_if_quantized(c, out, multiple_term(c, size_of(c, c->same_rows.at[i], 0), length),
                            c->same_rows.at[i]->name);
    if (c->part)
        assume_if_quantized(c, out, keeps_runs(c, c->part, length), c->part->frame->name);
}

/* ---- The size of a stage ---- */

static bool is_settled(const Composer *c, const Node *present, bool gives_rows, bool counts)
{
    for (size_t i = 0; i < c->ir->extents.count; i++) {
        const Extent *old = &c->ir->extents.at[i];
        if (old->gives_rows >= gives_rows && old->counts >= counts &&
            (!old->present || old->present == present))
            return true;
    }
    return false;
}

void add_extent(Composer *c, Extent extent)
{
    if (!is_settled(c, extent.present, extent.gives_rows, extent.counts))
        APPEND(c->arena, &c->ir->extents, extent);
}

static void add_count(Composer *c, const Value *shape, const Value *step, bool gives_rows)
{
    if (!is_settled(c, NULL, gives_rows, true))
        add_extent(c, (Extent){shape_array(c, shape), presence_node(c, step), gives_rows, true});
}

void note_extent(Composer *c, const Value *shape, const Value *step)
{
    add_count(c, shape, step, false);
}

/* A reduction to one element for each row is always assumed to agree with the stage. */
void note_row_extent(Composer *c, const Value *shape, const Value *step, Context context)
{
    if (c->need.user && context.domain == DOMAIN_ELEMENTS)
        c->need.user->rows = shape;
    if (context.map || (c->idle_rows[step->index] && context.domain == DOMAIN_ELEMENTS))
        add_extent(c, (Extent){shape_array(c, shape), presence_node(c, step), .gives_rows = true});
    else
        add_count(c, shape, step, true);
}

static void assume_whole_rows(Composer *c, const Value *all, const Value *rows)
{
    assume(
        c, multiple_term(c, count_term(c, all, RANK), size_of(c, rows, 0)), all, "ne",
        arena_format(c->arena, "%s can be cut into rows like those of %s", all->name, rows->name));
}

void assume_whole_idle_rows(Composer *c)
{
    for (size_t i = 0; i < c->rule->values.count; i++) {
        if (c->idle_rows[i] && c->part)
            assume_whole_rows(c, c->part->frame->value, c->idle_rows[i]);
        for (size_t k = 0; c->idle_rows[i] && k < c->same_count.count; k++)
            assume_whole_rows(c, c->same_count.at[k], c->idle_rows[i]);
    }
}
