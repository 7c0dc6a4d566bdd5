#include "gen/table/formula.h"

#include "gen/table/settings.h"

#include <string.h>

static const char *const coordinates[RANK] = {"i0", "i1", "i2", "i3"};

typedef struct {
    const OpScope *scope;
    size_t visible; /* how many of the definitions */
} Lookup;

static const OpScope *scope_of(const Typer *t)
{
    return ((const Lookup *)t->context)->scope;
}

/* ---- Names ---- */

const Term *find_table_entry(Arena *arena, const OpTable *table, Sort sort, Name name)
{
    const TensorType *type = sort == SORT_TYPE ? table_find_type(table, name.text) : NULL;
    const Op *op = sort == SORT_OP ? table_find_op(table, name.text) : NULL;
    if (!type && !op)
        return NULL;
    return new_term(arena, (Term){TERM_CONSTANT, sort, name.span, .text = name.text,
                                  .integer = type ? type - table->types.at : op - table->ops.at});
}

static const Term *find_enum_constant(Arena *arena, const OpTable *table, Name name)
{
    const Enum *enumeration = table_find_enum_of(table, name.text);
    if (!enumeration)
        return NULL;
    return new_constant(arena, name.span, SORT_INT,
                        enum_find_constant(enumeration, name.text)->value);
}

const Term *find_shape_constant(const Typer *t, const OpTable *table, Name name)
{
    Arena *arena = t->diagnostics->arena;
    const Term *type = find_table_entry(arena, table, SORT_TYPE, name);
    const Term *constant = type ? type : find_enum_constant(arena, table, name);
    return constant ? constant : find_literal(t, name);
}

static const Term *find_constant(const Typer *t, Name name)
{
    const OpScope *scope = scope_of(t);
    Arena *arena = t->diagnostics->arena;
    const Trait *trait = op_find_trait(scope->op, name.text);
    if (t->typing == TYPING_SHAPE)
        return trait ? release_term(arena, name.span, trait->releases)
                     : find_shape_constant(t, scope->table, name);
    for (int axis = 0; axis < RANK; axis++)
        if (!strcmp(name.text, coordinates[axis]))
            return new_term(arena, (Term){TERM_COORDINATE, SORT_INT, name.span, .text = name.text,
                                          .integer = axis});
    const Term *literal = find_literal(t, name);
    return literal ? literal : find_enum_constant(arena, scope->table, name);
}

static void report_unknown_name(const Lookup *lookup, Name name)
{
    const OpScope *scope = lookup->scope;
    const Op *op = scope->op;
    Spelling spelling = {.word = name.text};
    for (size_t i = 0; i < op->operands.count; i++)
        spelling_consider(&spelling, op->operands.at[i].name.text);
    for (size_t i = 0; i < op->attributes.count; i++)
        spelling_consider(&spelling, op->attributes.at[i].name.text);
    for (size_t i = 0; i < lookup->visible; i++)
        spelling_consider(&spelling, scope->definitions.at[i].name.text);
    report_error(scope->diagnostics, name.span,
                 "%s has no operand, attribute or earlier definition named '%s'", op->name.text,
                 name.text);
    report_spelling(scope->diagnostics, &spelling);
}

static const Term *check_element(const Typer *t, Name name, const Operand *operand)
{
    if (t->typing == TYPING_SHAPE) {
        report_error(t->diagnostics, name.span, "a shape cannot depend on data in '%s'", name.text);
        report_note(t->diagnostics, NOWHERE, "use %s.ne, %s.type or count(%s)", name.text,
                    name.text, name.text);
        return NULL;
    }
    if (operand->destination) {
        report_error(t->diagnostics, name.span, "'%s' is a destination, which is not read",
                     name.text);
        return NULL;
    }
    const size_t index = (size_t)(operand - scope_of(t)->op->operands.at);
    return new_term(t->diagnostics->arena,
                    (Term){TERM_ELEMENT, SORT_FLOAT, name.span, .index = index, .text = name.text});
}

static const Term *name_in_op(const Typer *t, Name name, const Term *like)
{
    const Lookup *lookup = t->context;
    const OpScope *scope = lookup->scope;
    for (size_t i = 0; i < lookup->visible; i++)
        if (!strcmp(scope->definitions.at[i].name.text, name.text)) {
            const Lookup earlier = {scope, i};
            Typer inner = *t;
            inner.context = &earlier;
            scope->used[i] = true;
            return type_expr(&inner, scope->definitions.at[i].value, like);
        }

    const Operand *operand = op_find_operand(scope->op, name.text);
    const Attribute *attribute = op_find_attribute(scope->op, name.text);
    if (operand)
        return check_element(t, name, operand);
    if (attribute)
        return new_term(t->diagnostics->arena,
                        (Term){TERM_ATTRIBUTE, attribute->is_float ? real_sort(t) : SORT_INT,
                               name.span, .index = (size_t)(attribute - scope->op->attributes.at),
                               .text = name.text});
    const Term *constant = find_constant(t, name);
    if (!constant)
        report_unknown_name(lookup, name);
    return constant;
}

static int find_operand(const Typer *t, const Expr *expr)
{
    const Op *op = scope_of(t)->op;
    const Operand *operand = expr->kind == EXPR_NAME ? op_find_operand(op, expr->name.text) : NULL;
    if (!operand && scope_of(t)->has_result && expr->kind == EXPR_NAME &&
        !strcmp(expr->name.text, "result"))
        return (int)op->operands.count;
    if (!operand)
        report_error(t->diagnostics, expr->span, "expected an operand of %s", op->name.text);
    return operand ? (int)(operand - op->operands.at) : -1;
}

/* ---- Fields ---- */

const Term *check_shape_field(const Typer *t, const Expr *field, FindTensor find)
{
    static const char *const names[] = {"ne", "nb", "type", "bytes", NULL};
    static const TermKind kinds[] = {TERM_NE, TERM_NB, TERM_TYPE, TERM_BYTES};
    const int tensor = find(t, field->operands.at[0]);
    for (size_t i = 0; names[i]; i++) {
        if (strcmp(field->name.text, names[i]) != 0)
            continue;
        const Term fact = {kinds[i], kinds[i] == TERM_TYPE ? SORT_TYPE : SORT_INT, field->span,
                           .index = (size_t)tensor};
        const bool is_list = kinds[i] == TERM_NE || kinds[i] == TERM_NB;
        return tensor < 0 ? NULL
               : is_list  ? new_axes(t->diagnostics->arena, fact)
                          : new_term(t->diagnostics->arena, fact);
    }
    report_stranger(t->diagnostics, field->name, "a field that can be read here", names);
    return NULL;
}

static const Term *field_in_op(const Typer *t, const Expr *field)
{
    if (t->typing == TYPING_SHAPE || !strcmp(field->name.text, "ne"))
        return check_shape_field(t, field, find_operand);
    report_error(t->diagnostics, field->span, "a formula can index only x.ne, by 0, 1, 2 or 3");
    return NULL;
}

/* ---- Calls ---- */

typedef struct {
    const char *name;
    TermKind kind;
    Sort sort;
} Builtin;

static const Builtin shape_builtins[] = {
    {"count", TERM_COUNT, SORT_INT}, {"has", TERM_HAS, SORT_BOOL}, {0}};
static const Builtin formula_builtins[] = {
    {"sum", TERM_SUM, SORT_FLOAT},         {"mean", TERM_MEAN, SORT_FLOAT},
    {"row_max", TERM_ROW_MAX, SORT_FLOAT}, {"has", TERM_HAS, SORT_BOOL},
    {"at", TERM_AT, SORT_FLOAT},           {0}};

/* Only the first coordinate may change along a row, so a kernel can walk whole rows. */
static const Term *check_coordinate(const Typer *t, const Expr *expr, bool may_change)
{
    Typer whole = *t;
    whole.typing = TYPING_INDEX;
    const Term *term = type_expr(&whole, expr, NULL);
    while (term && term->kind == TERM_CONVERT)
        term = term->operands.at[0];
    if (!term || (term->kind == TERM_CONSTANT && term->sort == SORT_INT))
        return term;
    const Term *first = term->kind == TERM_AT ? term->operands.at[0] : term;
    const bool changes = first->kind == TERM_COORDINATE && first->integer == 0;
    if (term->kind == TERM_AT ? changes
                              : term->kind != TERM_COORDINATE || (changes && !may_change)) {
        report_error(t->diagnostics, first->span,
                     "a coordinate is a whole number, i1, i2, i3 or at(...); the first may be i0");
        return NULL;
    }
    Term *coordinate = new_term(t->diagnostics->arena, *term);
    coordinate->sort = SORT_INT;
    return coordinate;
}

static const Term *check_builtin(const Typer *t, const Expr *call, const Builtin *builtin,
                                 FindTensor find)
{
    const bool is_at = builtin->kind == TERM_AT;
    if (!check_argument_count(t, call, is_at ? 2 : 1, is_at ? 1 + RANK : 1))
        return NULL;
    Term term = {builtin->kind, builtin->sort, call->span, .text = builtin->name};
    const bool reduces = formula_reduces(&term);
    const int tensor = reduces ? 0 : find(t, call->operands.at[0]);
    bool fine = tensor >= 0;
    term.index = (size_t)tensor;
    for (size_t i = reduces ? 0 : 1; i < call->operands.count; i++) {
        const Term *part = reduces ? type_as(t, call->operands.at[i], SORT_FLOAT)
                                   : check_coordinate(t, call->operands.at[i], i == 1);
        APPEND(t->diagnostics->arena, &term.operands, part);
        fine &= part != NULL;
    }
    return fine ? new_term(t->diagnostics->arena, term) : NULL;
}

static const Builtin *find_builtin(const Builtin *builtin, const char *name)
{
    while (builtin->name && strcmp(builtin->name, name) != 0)
        builtin++;
    return builtin->name ? builtin : NULL;
}

static const Term *check_function(const Typer *t, const Expr *call, const Builtin *builtins,
                                  FindTensor find)
{
    const Builtin *builtin = find_builtin(builtins, call->name.text);
    if (builtin)
        return check_builtin(t, call, builtin, find);
    if (is_function(call->name.text))
        return type_function(t, call);

    const char *names[OPERATOR_COUNT] = {"int"};
    size_t count = 1;
    for (Operator op = 0; op < OPERATOR_COUNT; op++)
        if (operator_is_function(op))
            names[count++] = operator_info(op)->spelling;
    for (builtin = builtins; builtin->name; builtin++)
        names[count++] = builtin->name;
    report_stranger(t->diagnostics, call->name,
                    t->typing == TYPING_SHAPE
                        ? "a function of shapes"
                        : "a function, or an earlier op with one operand and no attributes",
                    names);
    return NULL;
}

const Term *check_shape_call(const Typer *t, const Expr *call, FindTensor find)
{
    return check_function(t, call, shape_builtins, find);
}

/* A part of the formula of a called op, with the call's argument in the place of its operand. */
static const Term *write_out(const Typer *t, const Expr *call, const Term *term)
{
    if (term->kind == TERM_ELEMENT)
        return type_as(t, call->operands.at[0], SORT_FLOAT);
    if (term->kind == TERM_NE || term->kind == TERM_HAS || term->kind == TERM_AT ||
        term->kind == TERM_IN_ROW || term->kind == TERM_NTH) {
        report_error(t->diagnostics, call->span,
                     "%s cannot be called, since it reads more than one element of its operand",
                     call->name.text);
        return NULL;
    }
    if (term->kind != TERM_CONVERT && ++*t->terms > MAX_TERMS)
        return NULL;
    Term *copy = new_term(t->diagnostics->arena, *term);
    copy->operands = (TermList){0};
    for (size_t i = 0; i < term->operands.count; i++) {
        const Term *part = write_out(t, call, term->operands.at[i]);
        if (!part)
            return NULL;
        APPEND(t->diagnostics->arena, &copy->operands, part);
    }
    return copy;
}

/* A function hides an op of its name, but `int` came after tables could have such an op. */
static const Op *find_callee(const Typer *t, const Expr *call)
{
    const char *name = call->name.text;
    if (t->typing == TYPING_SHAPE || call->operands.count != 1 ||
        find_builtin(formula_builtins, name) || (is_function(name) && strcmp(name, "int") != 0))
        return NULL;
    const Op *op = table_find_op(scope_of(t)->table, name);
    const bool is_plain = op && op->operands.count == 1 && op->attributes.count == 0 && !op->ne;
    return is_plain && find_setting(&op->syntax->settings, "formula") ? op : NULL;
}

/* in_row(x, column) and nth(x, number) */
static const Term *check_lookup(const Typer *t, const Expr *call, TermKind kind)
{
    if (!check_argument_count(t, call, 2, 2))
        return NULL;
    const int operand = find_operand(t, call->operands.at[0]);
    const Term *place = type_as(t, call->operands.at[1], SORT_FLOAT);
    if (operand > 0 && kind == TERM_IN_ROW)
        report_error(t->diagnostics, call->operands.at[0]->span, "in_row reads the first operand");
    Term term = {kind, SORT_FLOAT, call->span, .index = (size_t)operand, .text = call->name.text};
    APPEND(t->diagnostics->arena, &term.operands, place);
    return operand >= 0 && place ? new_term(t->diagnostics->arena, term) : NULL;
}

static const Term *check_dot(const Typer *t, const Expr *call)
{
    const Op *op = scope_of(t)->op;
    bool fits = call == find_setting(&op->syntax->settings, "formula")->value &&
                call->operands.count == op->operands.count && op->operands.count <= 3;
    for (size_t i = 0; i < call->operands.count && fits; i++)
        fits = find_operand(t, call->operands.at[i]) == (int)i && !op->operands.at[i].optional;
    if (fits)
        return new_term(t->diagnostics->arena, (Term){TERM_DOT, SORT_FLOAT, call->span,
                                                      .integer = (int64_t)call->operands.count});
    report_error(t->diagnostics, call->span,
                 "dot(...) is a whole formula, and names all operands in order: the weights, the "
                 "input, and any indices that pick a matrix");
    return NULL;
}

static const Term *check_integer_attribute(const Typer *t, const Expr *expr)
{
    const Op *op = scope_of(t)->op;
    const Attribute *attribute =
        expr->kind == EXPR_NAME ? op_find_attribute(op, expr->name.text) : NULL;
    if (attribute && !attribute->is_float)
        return name_in_op(t, expr->name, NULL);
    report_error(t->diagnostics, expr->span, "expected an i32 attribute of %s", op->name.text);
    return NULL;
}

static const Term *check_join(const Typer *t, const Expr *call)
{
    const Op *op = scope_of(t)->op;
    bool fits = call == find_setting(&op->syntax->settings, "formula")->value &&
                call->operands.count == 3 && op->operands.count == 2;
    for (size_t i = 0; i < 2 && fits; i++)
        fits = find_operand(t, call->operands.at[i]) == (int)i && !op->operands.at[i].optional;
    if (!fits) {
        report_error(t->diagnostics, call->span,
                     "join(...) is a whole formula, and names both operands in order, and then "
                     "the attribute that holds the axis");
        return NULL;
    }
    const Term *axis = check_integer_attribute(t, call->operands.at[2]);
    Term term = {TERM_JOIN, SORT_FLOAT, .span = call->span};
    APPEND(t->diagnostics->arena, &term.operands, axis);
    return axis ? new_term(t->diagnostics->arena, term) : NULL;
}

/* mean(e, n_groups) */
static const Term *check_group_reduction(const Typer *t, const Expr *call, TermKind kind)
{
    const Term *element = type_as(t, call->operands.at[0], SORT_FLOAT);
    const Term *groups = check_integer_attribute(t, call->operands.at[1]);
    Term term = {kind, SORT_FLOAT, call->span, .text = call->name.text};
    APPEND(t->diagnostics->arena, &term.operands, element);
    APPEND(t->diagnostics->arena, &term.operands, groups);
    return element && groups ? new_term(t->diagnostics->arena, term) : NULL;
}

static const Term *call_in_op(const Typer *t, const Expr *call)
{
    /* These came after a table could have ops of their names, which take one operand. */
    const char *name = t->typing != TYPING_SHAPE && call->operands.count > 1 ? call->name.text : "";
    if (strcmp(name, "in_row") == 0 || strcmp(name, "nth") == 0)
        return check_lookup(t, call, strcmp(name, "nth") == 0 ? TERM_NTH : TERM_IN_ROW);
    if (strcmp(name, "dot") == 0 && find_setting(&scope_of(t)->op->syntax->settings, "formula"))
        return check_dot(t, call);
    if (strcmp(name, "join") == 0 && find_setting(&scope_of(t)->op->syntax->settings, "formula"))
        return check_join(t, call);
    const Builtin *builtin = find_builtin(formula_builtins, name);
    if (builtin && call->operands.count == 2 && formula_reduces(&(Term){.kind = builtin->kind}))
        return check_group_reduction(t, call, builtin->kind);
    const Op *callee = find_callee(t, call);
    if (callee)
        return callee->formula ? write_out(t, call, callee->formula) : NULL;
    const Term *term = check_function(
        t, call, t->typing == TYPING_SHAPE ? shape_builtins : formula_builtins, find_operand);
    const Op *op = scope_of(t)->op;
    if (!term || term->kind != TERM_HAS ||
        (term->index < op->operands.count && op->operands.at[term->index].optional))
        return term;
    report_error(t->diagnostics, call->span, "'%s' is not optional",
                 call->operands.at[0]->name.text);
    return NULL;
}

/* ---- Whole expressions ---- */

static const Term *check_in_op(const OpScope *scope, const Expr *expr, Typing typing, Sort sort)
{
    size_t terms = 0;
    const Lookup lookup = {scope, scope->definitions.count};
    const Typer t = {scope->diagnostics, typing,  name_in_op, field_in_op,
                     call_in_op,         &lookup, &terms};
    const size_t errors = scope->diagnostics->errors;
    const Term *term = type_as(&t, expr, sort);
    if (terms > MAX_TERMS)
        report_error(scope->diagnostics, expr->span,
                     "written out, this is past the limit of %d terms", MAX_TERMS);
    return scope->diagnostics->errors == errors ? term : NULL;
}

const Term *check_shape(const OpScope *scope, const Expr *expr, Sort sort)
{
    return check_in_op(scope, expr, TYPING_SHAPE, sort);
}

const Term *check_formula(const OpScope *scope, const Expr *expr)
{
    const Term *formula = check_in_op(scope, expr, TYPING_FORMULA, SORT_FLOAT);
    const Term *first = formula ? find_reduction(formula, NULL) : NULL;
    const Term *other = first ? find_reduction(formula, first) : NULL;
    if (other)
        report_error(scope->diagnostics, other->span,
                     "a formula works along rows or over groups, and all in the same way");
    return other ? NULL : formula;
}

static bool divides_reals_at(const Term *term, Span span)
{
    if (!term)
        return false;
    bool found = term_applies(term, OPERATOR_DIVIDE) && term->sort == SORT_FLOAT &&
                 term->span.source == span.source && term->span.start == span.start &&
                 term->span.end == span.end;
    for (size_t i = 0; i < term->operands.count && !found; i++)
        found = divides_reals_at(term->operands.at[i], span);
    return found;
}

static void warn_of_shape(Diagnostics *diagnostics, const Op *op, const Term *term)
{
    if (!term)
        return;
    if (term->kind == TERM_FAULT)
        report_warning(diagnostics, term->span, "a test of %s fails if it needs this: %s",
                       op->name.text, term->text);
    if (term_applies(term, OPERATOR_DIVIDE) && !sort_is_real(term->sort) &&
        divides_reals_at(op->formula, term->span)) {
        report_warning(diagnostics, term->span,
                       "this division drops its remainder in the shapes of %s, but not in its "
                       "formula",
                       op->name.text);
        report_note(diagnostics, NOWHERE,
                    "write int(%s) to drop it in both, or multiply one side by 1.0 to keep it",
                    span_text(diagnostics->arena, term->span));
    }
    for (size_t i = 0; i < term->operands.count; i++)
        warn_of_shape(diagnostics, op, term->operands.at[i]);
}

void warn_of_expressions(Diagnostics *diagnostics, const Op *op)
{
    warn_of_shape(diagnostics, op, op->ne);
    warn_of_shape(diagnostics, op, op->type);
    warn_of_shape(diagnostics, op, op->axes);
    for (size_t i = 0; i < op->attributes.count; i++)
        warn_of_shape(diagnostics, op, op->attributes.at[i].typical);
    for (size_t i = 0; i < op->needs.count; i++)
        warn_of_shape(diagnostics, op, op->needs.at[i]);
    for (size_t i = 0; i < op->release_needs.count; i++)
        warn_of_shape(diagnostics, op, op->release_needs.at[i]);
    for (size_t i = 0; i < op->asserts.count; i++)
        warn_of_shape(diagnostics, op, op->asserts.at[i]);
}
