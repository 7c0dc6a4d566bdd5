/* Turns `where`, shapes, slices and fixed attributes into conditions. */
#include "gen/check/checker.h"

typedef struct {
    const Expr *expr; /* NULL for an axis that a shape leaves out */
    const Term *size;
} Extent;
typedef LIST(Extent) ExtentList;

static void add_condition(Checker *c, const Pending *pending, const Term *term)
{
    if (term)
        APPEND(c->arena, &c->rule->conditions,
               (Condition){term, pending->region, term_list(c, term)});
}

static ExtentList shape_extents(Checker *c, const Pending *pending)
{
    const Statement *shape = pending->statement;
    const Value *value = scope_value(c, pending->scope, shape->name);
    ExtentList extents = {0};
    if (shape->values.count > RANK)
        report_error(c->diagnostics, shape->span, "a shape has at most %d axes", RANK);
    for (int axis = 0; value && axis < RANK; axis++) {
        const Expr *expr = (size_t)axis < shape->values.count ? shape->values.at[axis] : NULL;
        APPEND(c->arena, &extents,
               (Extent){expr, new_size(c, expr ? expr->span : shape->span, value, axis)});
    }
    return extents;
}

/* The sizes that a shape or a slice speaks of, with what it says of each. */
static ExtentList find_extents(Checker *c, const Pending *pending)
{
    if (pending->statement && pending->statement->kind == STATEMENT_SHAPE)
        return shape_extents(c, pending);
    ExtentList extents = {0};
    if (pending->pattern && pending->pattern->kind == PATTERN_SLICE) {
        const Value *slice = pending->value;
        const Expr *from = pending->pattern->values.at[1];
        const Expr *count = pending->pattern->values.at[2];
        APPEND(c->arena, &extents,
               (Extent){from, new_fact(c, TERM_START, SORT_INT, from->span, slice)});
        APPEND(c->arena, &extents, (Extent){count, new_size(c, count->span, slice, slice->axis)});
    }
    return extents;
}

/* A name takes its size from something that is always there if it can, since a condition that
 * reads an absent value holds. */
static void name_size(Checker *c, Scope *scope, Extent extent)
{
    if (!extent.expr || extent.expr->kind != EXPR_NAME)
        return;
    Symbol *symbol = scope_symbol(c, scope, extent.expr->name);
    if (symbol->value)
        return;
    const Value *old = symbol->size ? symbol->size->value : NULL;
    const Value *fresh = extent.size->value;
    if (!old || ((value_may_be_absent(old) || old->kind == VALUE_LIST) &&
                 !value_may_be_absent(fresh) && fresh->kind != VALUE_LIST))
        symbol->size = extent.size;
}

static void check_extent(Checker *c, const Pending *pending, Extent extent)
{
    const Term *size = extent.size;
    if (extent.expr && extent.expr->kind == EXPR_WILDCARD)
        return;
    const Term *wanted = extent.expr ? check_sorted(c, pending->scope, extent.expr, SORT_INT)
                                     : new_constant(c->arena, size->span, SORT_INT, 1);
    if (wanted && same_terms(wanted, size))
        return;
    const Span span = pending->statement ? pending->statement->span : pending->pattern->span;
    add_condition(c, pending, check_equal(c, span, size, wanted));
}

static void check_setting(Checker *c, const Pending *pending, const Setting *setting)
{
    const Span span = span_join(setting->name.span, setting->value->span);
    const bool waived = setting->value->kind == EXPR_WILDCARD;
    if (waived && same_text(setting->name.text, "nb")) {
        mention(c, pending->value, "nb");
        return;
    }
    const Term *field = check_field(c, span, pending->value, setting->name);
    if (!field || waived)
        return;
    const Term *wanted = check_term(c, pending->scope, setting->value, field);
    if (wanted && wanted->kind == TERM_CONSTANT && wanted->sort == SORT_BOOL &&
        field->sort == SORT_INT)
        wanted = new_constant(c->arena, wanted->span, SORT_INT, wanted->integer);
    if (wanted && wanted->sort == SORT_FLOAT && field->sort == SORT_INT)
        report_error(c->diagnostics, wanted->span, "expected an integer, but this is a float");
    add_condition(c, pending, check_equal(c, span, field, wanted));
}

static void check_settings(Checker *c, const Pending *pending)
{
    const SettingList *settings = &pending->pattern->settings;
    Names seen = {.arena = c->arena};
    for (size_t i = 0; i < settings->count; i++) {
        const Name name = settings->at[i].name;
        if (names_claim(&seen, name.text) != name.text)
            report_error(c->diagnostics, name.span, "'%s' is given twice", name.text);
        if (!is_order_setting(&settings->at[i]))
            check_setting(c, pending, &settings->at[i]);
    }
}

/* `a.op != relu` narrows a set, but only an equation can spare the kernel being told the op. */
static void check_where(Checker *c, const Pending *pending, const Expr *expr)
{
    MentionList said = {0};
    c->mentioned = &said;
    const Term *term = check_sorted(c, pending->scope, expr, SORT_BOOL);
    c->mentioned = &c->mentions;
    const bool equation = !term || term_applies(term, OPERATOR_EQUAL);
    for (size_t i = 0; i < said.count; i++)
        if (equation || !same_text(said.at[i].field, "op"))
            mention(c, said.at[i].value, said.at[i].field);
    add_condition(c, pending, term);
}

void check_conditions(Checker *c)
{
    ExtentList *extents = arena_alloc(c->arena, c->pending.count, sizeof *extents);
    for (size_t i = 0; i < c->pending.count; i++) {
        extents[i] = find_extents(c, &c->pending.at[i]);
        for (size_t k = 0; k < extents[i].count; k++)
            name_size(c, c->pending.at[i].scope, extents[i].at[k]);
    }
    for (size_t i = 0; i < c->pending.count; i++) {
        const Pending *pending = &c->pending.at[i];
        for (size_t k = 0; k < extents[i].count; k++)
            check_extent(c, pending, extents[i].at[k]);
        if (pending->pattern)
            check_settings(c, pending);
        else if (pending->statement->kind == STATEMENT_WHERE)
            for (size_t k = 0; k < pending->statement->values.count; k++)
                check_where(c, pending, pending->statement->values.at[k]);
    }
}
