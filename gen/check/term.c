/* What the names in a rule's expressions mean. */
#include "gen/check/checker.h"
#include "gen/table/formula.h"
#include "gen/table/settings.h"

typedef struct {
    Checker *c;
    const Scope *scope;
} Lookup;

static const Term *find_constant_like(Checker *c, Name name, const Term *like)
{
    if (!like->enumeration)
        return find_table_entry(c->arena, c->table, like->sort, name);
    const Enum *enumeration = table_find_enum(c->table, like->enumeration);
    const EnumConstant *constant = enum_find_constant(enumeration, name.text);
    if (!constant)
        return NULL;
    return new_term(c->arena, (Term){TERM_CONSTANT, SORT_INT, name.span, .text = name.text,
                                     .integer = constant->value, .enumeration = like->enumeration});
}

static const Term *find_constant(Checker *c, Name name)
{
    const Enum *enumeration = table_find_enum_of(c->table, name.text);
    if (enumeration)
        return find_constant_like(c, name, &(Term){.enumeration = enumeration->name.text});
    const Term *type = find_table_entry(c->arena, c->table, SORT_TYPE, name);
    return type ? type : find_table_entry(c->arena, c->table, SORT_OP, name);
}

static void report_unknown_name(Checker *c, const Scope *scope, Name name, const Term *like)
{
    report_error(c->diagnostics, name.span, "unknown name '%s'", name.text);
    Spelling spelling = {.word = name.text};
    const Enum *enumeration =
        like && like->enumeration ? table_find_enum(c->table, like->enumeration) : NULL;
    if (enumeration)
        for (size_t i = 0; i < enumeration->constants.count; i++)
            spelling_consider(&spelling, enumeration->constants.at[i].name.text);
    else if (like && like->sort == SORT_TYPE)
        table_suggest_types(c->table, &spelling);
    else if (like && like->sort == SORT_OP)
        table_suggest_ops(c->table, &spelling);
    else if (!scope_find(scope, name.text))
        scope_suggest(scope, &spelling);
    report_spelling(c->diagnostics, &spelling);
}

static void report_stray_constant(Checker *c, Name name, const Enum *enumeration)
{
    const char **names = arena_alloc(c->arena, enumeration->constants.count + 1, sizeof *names);
    for (size_t i = 0; i < enumeration->constants.count; i++)
        names[i] = enumeration->constants.at[i].name.text;
    report_stranger(c->diagnostics, name,
                    arena_format(c->arena, "a constant of the enum %s", enumeration->name.text),
                    names);
}

static const Term *name_in_rule(const Typer *t, Name name, const Term *like)
{
    const Lookup *lookup = t->context;
    Checker *c = lookup->c;
    const Term *term = like ? find_constant_like(c, name, like) : NULL;
    if (term)
        return term;
    const Symbol *symbol = scope_find(lookup->scope, name.text);
    if (symbol && symbol->value) {
        const Value *value = resolve(symbol->value);
        return new_term(c->arena, (Term){TERM_TENSOR, SORT_TENSOR, name.span, .value = value,
                                         .text = value->name});
    }
    if (symbol && symbol->size) {
        Term *size = new_term(c->arena, *symbol->size);
        size->span = name.span;
        return size;
    }
    term = find_literal(t, name);
    term = term ? term : find_constant(c, name);
    if (term && like && like->enumeration && (term->sort == SORT_TYPE || term->sort == SORT_OP)) {
        report_stray_constant(c, name, table_find_enum(c->table, like->enumeration));
        return NULL;
    }
    if (!term)
        report_unknown_name(c, lookup->scope, name, like);
    return term;
}

static const Term *field_in_rule(const Typer *t, const Expr *field)
{
    const Lookup *lookup = t->context;
    return check_any_field(lookup->c, lookup->scope, field);
}

static const Term *call_in_rule(const Typer *t, const Expr *call)
{
    const Lookup *lookup = t->context;
    return check_call(lookup->c, t, call);
}

static Typer rule_typer(const Lookup *lookup)
{
    return (Typer){lookup->c->diagnostics, TYPING_RULE,  name_in_rule,
                   field_in_rule,          call_in_rule, .context = lookup};
}

const Term *check_term(Checker *c, const Scope *scope, const Expr *expr, const Term *like)
{
    const Lookup lookup = {c, scope};
    const Typer t = rule_typer(&lookup);
    return type_expr(&t, expr, like);
}

const Term *check_sorted(Checker *c, const Scope *scope, const Expr *expr, Sort sort)
{
    const Lookup lookup = {c, scope};
    const Typer t = rule_typer(&lookup);
    return type_as(&t, expr, sort);
}

const Term *check_equal(Checker *c, Span span, const Term *left, const Term *right)
{
    const Typer t = {c->diagnostics, .typing = TYPING_RULE};
    return type_operation(&t, span, OPERATOR_EQUAL, left, right);
}

static void find_list(Checker *c, const Term *term, const Value **list)
{
    if (term->value && term->value->kind == VALUE_LIST && term->kind != TERM_HAS) {
        if (*list && *list != term->value)
            report_error(c->diagnostics, term->span, "one condition cannot read two lists");
        *list = term->value;
    }
    for (size_t i = 0; i < term->operands.count; i++)
        find_list(c, term->operands.at[i], list);
}

const Value *term_list(Checker *c, const Term *term)
{
    const Value *list = NULL;
    find_list(c, term, &list);
    return list;
}

const Term *without_list(Checker *c, const Term *term)
{
    const Value *list = term ? term_list(c, term) : NULL;
    if (!list)
        return term;
    report_error(c->diagnostics, term->span,
                 "'%s' is a list, and only 'where' can speak of its elements", list->name);
    return NULL;
}
