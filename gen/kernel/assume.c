/* What a kernel takes for granted. The domain guard refuses a match for which it is not so. */
#include "gen/kernel/composer.h"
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

static const Term *count_of(Composer *c, const Value *value)
{
    const Term *count = size_of(c, value, 0);
    for (int axis = 1; axis < RANK; axis++)
        count = binary(c, count, OPERATOR_MULTIPLY, size_of(c, value, axis));
    return count;
}

static void assume(Composer *c, const Term *term, const Value *value, const char *field,
                   const char *text)
{
    for (size_t i = 0; i < c->command->assumptions.count; i++)
        if (strcmp(c->command->assumptions.at[i].text, text) == 0)
            return;
    APPEND(c->arena, &c->command->assumptions, (Assumption){term, value, field, text});
}

/* Any of the others may be absent, so agreeing with the first is not enough. */
static void assume_agreement(Composer *c, ConstValueList *group, const Value *value, bool rows)
{
    for (size_t i = 0; i < group->count; i++) {
        const Value *other = group->at[i];
        if (c->origins[other->index] != c->origins[value->index])
            assume(c,
                   rows ? binary(c, size_of(c, value, 0), OPERATOR_EQUAL, size_of(c, other, 0))
                        : binary(c, count_of(c, value), OPERATOR_EQUAL, count_of(c, other)),
                   value, "ne",
                   arena_format(c->arena, "%s and %s have %s", value->name, other->name,
                                rows ? "rows of one length" : "as many elements"));
        if (!value_may_be_absent(other))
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

void assume_float(Composer *c, const Value *value)
{
    const Term *any = NULL;
    for (size_t i = 0; i < c->table->types.count; i++) {
        const TensorType *type = &c->table->types.at[i];
        if (!type_is_float(type))
            continue;
        const Term *constant = find_table_entry(c->arena, c->table, SORT_TYPE, type->name);
        const Term *is =
            binary(c, fact_term(c, TERM_TYPE, SORT_TYPE, value, 0), OPERATOR_EQUAL, constant);
        any = any ? binary(c, any, OPERATOR_OR, is) : is;
    }
    if (any)
        assume(c, any, value, "type",
               arena_format(c->arena, "%s is f32, f16 or bf16", value->name));
}
