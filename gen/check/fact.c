/* What an expression can ask about a value: its fields, and the calls. */
#include "gen/check/checker.h"
#include "grammar/text.h"

typedef LIST(const Value *) StepList;

static const char *const plain_fields[] = {"ne", "nb", "type", "bytes", "offset", "op", "attrs"};

Term *new_fact(Checker *c, TermKind kind, Sort sort, Span span, const Value *value)
{
    return new_term(c->arena, (Term){kind, sort, span, .value = value});
}

const Term *new_size(Checker *c, Span span, const Value *value, int axis)
{
    Term *size = new_fact(c, TERM_NE, SORT_INT, span, value);
    size->integer = axis;
    return size;
}

void mention(Checker *c, const Value *value, const char *field)
{
    APPEND(c->arena, c->mentioned, (Mention){value, field});
}

/* The steps that a name speaks for: those written inside its `?` or `or`, or else its own. */
static void find_steps(Checker *c, const Value *value, StepList *steps)
{
    if (value->kind == VALUE_NODE || value->kind == VALUE_VIEW)
        APPEND(c->arena, steps, value);
    for (size_t i = 0; i < value->operands.count && value->kind == VALUE_EITHER; i++) {
        const Value *alternative = value->operands.at[i].value;
        if (!alternative->named && alternative->uses.count == 1)
            find_steps(c, alternative, steps);
    }
}

static StepList steps_of(Checker *c, const Value *value)
{
    StepList steps = {0};
    find_steps(c, value, &steps);
    return steps;
}

static const Term *new_has(Checker *c, Span span, const Value *value)
{
    return new_fact(c, TERM_HAS, SORT_BOOL, span, value);
}

static const Term *step_field(Checker *c, Span span, const Value *step, const char *field)
{
    const Attribute *attribute = value_find_attribute(step, field);
    Term *term = NULL;
    if (attribute) {
        term = new_fact(c, TERM_ATTRIBUTE, attribute->is_float ? SORT_FLOAT : SORT_INT, span, step);
        term->text = field;
        term->enumeration = attribute->enumeration ? attribute->enumeration->name.text : NULL;
    } else if (same_text(field, "op")) {
        term = new_fact(c, TERM_OP, SORT_OP, span, step);
    } else if (same_text(field, "offset") && step->kind == VALUE_VIEW) {
        term = new_fact(c, TERM_OFFSET, SORT_INT, span, step);
    }
    if (term)
        mention(c, step, field);
    return term;
}

/* The field of whichever step is there, or NULL if none has it. */
static const Term *steps_field(Checker *c, Span span, const StepList *steps, const char *field)
{
    const Term *rest = NULL;
    for (size_t i = steps->count; i-- > 0;) {
        const Term *term = step_field(c, span, steps->at[i], field);
        if (term && rest && term->sort != rest->sort) {
            term = new_conversion(c->arena, term, SORT_FLOAT);
            rest = new_conversion(c->arena, rest, SORT_FLOAT);
        }
        if (term)
            rest = rest ? new_choice(c->arena, new_has(c, span, steps->at[i]), term, rest) : term;
    }
    return rest;
}

/* A product's sums meet any `prec`, but another attribute may stand for another computation. */
static bool is_chosen(const Op *op, const Attribute *attribute, AttributeChoice choice)
{
    if (choice == ATTRIBUTES_GENERATED && op_is_product(op))
        return strcmp(attribute->name.text, "prec") == 0;
    return choice == ATTRIBUTES_ALL || !attribute->is_explicit ||
           (choice == ATTRIBUTES_GENERATED && attribute->in_formula);
}

static TextList attribute_names(Checker *c, const StepList *steps, AttributeChoice choice)
{
    TextList names = {0};
    Names seen = {.arena = c->arena};
    for (size_t s = 0; s < steps->count; s++)
        for (size_t i = 0; i < steps->at[s]->ops.count; i++) {
            const Op *op = steps->at[s]->ops.at[i];
            for (size_t k = 0; k < op->attributes.count; k++)
                if (is_chosen(op, &op->attributes.at[k], choice) &&
                    !names_contain(&seen, op->attributes.at[k].name.text))
                    APPEND(c->arena, &names, names_claim(&seen, op->attributes.at[k].name.text));
        }
    return names;
}

void append_attributes(Checker *c, Span span, const Value *value, AttributeChoice choice,
                       TermList *terms)
{
    const StepList steps = steps_of(c, value);
    const TextList names = attribute_names(c, &steps, choice);
    for (size_t i = 0; i < names.count; i++)
        APPEND(c->arena, terms, steps_field(c, span, &steps, names.at[i]));
}

static bool has_unknown_op(const StepList *steps)
{
    for (size_t i = 0; i < steps->count; i++)
        if (steps->at[i]->ops.count == 0)
            return true;
    return false;
}

static void report_no_field(Checker *c, const Value *value, const StepList *steps, Name field)
{
    report_error(c->diagnostics, field.span, "'%s' has no field or attribute '%s'", value->name,
                 field.text);
    if (same_text(field.text, "offset")) {
        report_note(c->diagnostics, NOWHERE, "only a view step has an offset");
        return;
    }
    if (same_text(field.text, "op")) {
        report_note(c->diagnostics, NOWHERE, "only a single step has an op");
        return;
    }
    Spelling spelling = {.word = field.text};
    const TextList names = attribute_names(c, steps, ATTRIBUTES_ALL);
    for (size_t i = 0; i < names.count; i++)
        spelling_consider(&spelling, names.at[i]);
    for (size_t i = 0; i < sizeof plain_fields / sizeof *plain_fields; i++)
        spelling_consider(&spelling, plain_fields[i]);
    for (size_t i = 0; i < steps->count; i++)
        if (steps->at[i]->ops.at[0]->commutes)
            spelling_consider(&spelling, "commutes");
    report_spelling(c->diagnostics, &spelling);
    const char *known = NULL;
    for (size_t i = 0; i < names.count; i++) {
        known = known ? arena_format(c->arena, "%s, %s", known, names.at[i]) : names.at[i];
        for (size_t k = 0; k < steps->count; k++)
            if (!spelling.best || same_text(spelling.best, names.at[i]))
                mention(c, steps->at[k], names.at[i]); /* one slip, one error */
    }
    report_note(c->diagnostics, NOWHERE, "it has %s%s, and the fields ne, nb, type and bytes",
                !known             ? "no attributes"
                : names.count == 1 ? "the attribute "
                                   : "the attributes ",
                known ? known : "");
}

static bool names_whole_field(const char *name)
{
    return same_text(name, "ne") || same_text(name, "nb") || same_text(name, "attrs");
}

/* A field of `z = view?(y)` says something of the view, which is z when it is there. */
static void mention_with_steps(Checker *c, const Value *value, const char *field)
{
    const StepList steps = steps_of(c, value);
    mention(c, value, field);
    for (size_t i = 0; i < steps.count && value->kind == VALUE_EITHER; i++)
        mention(c, steps.at[i], field);
}

static const Trait *find_trait(const StepList *steps, const char *name)
{
    const Trait *trait = NULL;
    for (size_t s = 0; s < steps->count; s++)
        for (size_t i = 0; i < steps->at[s]->ops.count && !trait; i++)
            trait = op_find_trait(steps->at[s]->ops.at[i], name);
    return trait;
}

const Term *check_field(Checker *c, Span span, const Value *value, Name field)
{
    if (!value)
        return NULL;
    const StepList steps = steps_of(c, value);
    const Term *term = steps_field(c, span, &steps, field.text);
    if (term)
        return term;
    const Trait *trait = find_trait(&steps, field.text);
    if (trait)
        return release_term(c->arena, span, trait->releases);
    if (same_text(field.text, "type")) {
        mention_with_steps(c, value, "type");
        return new_fact(c, TERM_TYPE, SORT_TYPE, span, value);
    }
    if (same_text(field.text, "bytes"))
        return new_fact(c, TERM_BYTES, SORT_INT, span, value);
    if (names_whole_field(field.text))
        report_error(c->diagnostics, span,
                     "'.%s' is several values: compare it with another in 'where'", field.text);
    else if (!has_unknown_op(&steps))
        report_no_field(c, value, &steps, field);
    return NULL;
}

static const Term *list_attributes(Checker *c, Span span, const Value *value)
{
    const StepList steps = steps_of(c, value);
    Term list = {TERM_LIST, SORT_LIST, span, .text = "attrs"};
    append_attributes(c, span, value, ATTRIBUTES_AT_ONCE, &list.operands);
    if (list.operands.count == 0 && !has_unknown_op(&steps))
        report_error(c->diagnostics, span, "'%s' has no attributes", value->name);
    return list.operands.count > 0 ? new_term(c->arena, list) : NULL;
}

const Term *check_any_field(Checker *c, const Scope *scope, const Expr *field)
{
    const Expr *owner = field->operands.at[0];
    if (owner->kind != EXPR_NAME) {
        report_error(c->diagnostics, owner->span,
                     "only the name of a step or an operand has fields");
        return NULL;
    }
    const Value *value = scope_value(c, scope, owner->name);
    if (!value || !names_whole_field(field->name.text))
        return check_field(c, field->span, value, field->name);
    if (same_text(field->name.text, "attrs"))
        return list_attributes(c, field->span, value);
    const bool strides = same_text(field->name.text, "nb");
    if (strides)
        mention_with_steps(c, value, "nb");
    return new_axes(c->arena,
                    (Term){strides ? TERM_NB : TERM_NE, SORT_INT, field->span, .value = value});
}

/* The kernel can then read the step's op and params for itself. An attribute that has a default
 * must still be at it, since an existing kernel may have been written before there was one. */
static const Term *hand_over(Checker *c, Span span, const Value *step)
{
    mention(c, step, "op");
    for (size_t i = 0; i < step->ops.count; i++)
        for (size_t k = 0; k < step->ops.at[i]->attributes.count; k++)
            if (!step->ops.at[i]->attributes.at[k].has_default)
                mention(c, step, step->ops.at[i]->attributes.at[k].name.text);
    return new_fact(c, TERM_TENSOR, SORT_TENSOR, span, step);
}

const Term *check_node_field(Checker *c, const Expr *field)
{
    const Value *value = scope_value(c, c->scope, field->operands.at[0]->name);
    const StepList steps = value ? steps_of(c, value) : (StepList){0};
    if (value && steps.count == 0) {
        report_error(c->diagnostics, field->span, "'%s' is not a single step, so it has no node",
                     value->name);
        report_note(c->diagnostics, NOWHERE, "bind an operand with 'in', and a chain with 'out'");
    }
    const Term *rest = NULL;
    for (size_t i = steps.count; i-- > 0;) {
        const Term *node = hand_over(c, field->span, steps.at[i]);
        rest = rest ? new_choice(c->arena, new_has(c, field->span, steps.at[i]), node, rest) : node;
    }
    return rest;
}

static const Term *check_has(Checker *c, Span span, const Value *value)
{
    const StepList steps = steps_of(c, value);
    if (steps.count == 0)
        return new_has(c, span, value);
    const Term *any = new_has(c, span, steps.at[0]);
    for (size_t i = 1; i < steps.count; i++)
        any = new_operation(c->arena, span, OPERATOR_OR, any, new_has(c, span, steps.at[i]));
    return any;
}

static const Term *check_len(Checker *c, Span span, const Value *value)
{
    if (value->kind == VALUE_LIST)
        value = value->uses.at[0].user;
    if (value->kind == VALUE_CHAIN)
        return new_fact(c, TERM_LEN, SORT_INT, span, value);
    report_error(c->diagnostics, span, "'%s' is not a list or a chain", value->name);
    return NULL;
}

static const Extern *find_extern(const Checker *c, const char *name)
{
    bool visible = false;
    for (size_t i = 0; i < c->unit->visible.count; i++) {
        const Item *item = c->unit->visible.at[i];
        visible |= item->kind == ITEM_EXTERN && same_text(item->name.text, name);
    }
    for (size_t i = 0; visible && i < c->program->externs.count; i++)
        if (same_text(c->program->externs.at[i]->name.text, name))
            return c->program->externs.at[i];
    return NULL;
}

static const struct {
    const char *name;
    TermKind kind;
    size_t tensors;
} builtins[] = {{"has", TERM_HAS, 1},
                {"len", TERM_LEN, 1},
                {"is_weight", TERM_IS_WEIGHT, 1},
                {"precedes", TERM_PRECEDES, 2},
                {"same_storage", TERM_SAME_STORAGE, 2}};
enum { BUILTIN_COUNT = sizeof builtins / sizeof *builtins };

static void report_unknown_call(Checker *c, Name name)
{
    report_error(c->diagnostics, name.span, "unknown function '%s'", name.text);
    Spelling spelling = {.word = name.text};
    for (size_t i = 0; i < BUILTIN_COUNT; i++)
        spelling_consider(&spelling, builtins[i].name);
    for (size_t i = 0; i < c->unit->visible.count; i++)
        if (c->unit->visible.at[i]->kind == ITEM_EXTERN)
            spelling_consider(&spelling, c->unit->visible.at[i]->name.text);
    report_spelling(c->diagnostics, &spelling);
    if (!spelling.best)
        report_note(c->diagnostics, NOWHERE,
                    "declare a function of the host's as: extern %s(tensor) -> bool", name.text);
}

static bool check_arguments(Checker *c, const Typer *t, const Expr *call, size_t count, Term *term)
{
    if (call->operands.count != count) {
        report_error(c->diagnostics, call->span, "%s takes %zu argument%s, not %zu",
                     call->name.text, count, plural(count), call->operands.count);
        return false;
    }
    bool fine = true;
    for (size_t i = 0; i < count; i++) {
        const Sort sort = term->callee ? term->callee->parameters.at[i] : SORT_TENSOR;
        const Term *argument = type_as(t, call->operands.at[i], sort);
        APPEND(c->arena, &term->operands, argument);
        fine &= argument != NULL;
    }
    return fine;
}

const Term *check_call(Checker *c, const Typer *t, const Expr *call)
{
    if (is_release_test(call))
        return release_term(c->arena, call->span, read_release_test(c->diagnostics, call));
    for (size_t i = 0; i < BUILTIN_COUNT; i++) {
        if (!same_text(builtins[i].name, call->name.text))
            continue;
        Term *term = new_fact(c, builtins[i].kind, SORT_BOOL, call->span, NULL);
        if (!check_arguments(c, t, call, builtins[i].tensors, term))
            return NULL;
        if (term->kind == TERM_HAS)
            return check_has(c, call->span, term->operands.at[0]->value);
        return term->kind == TERM_LEN ? check_len(c, call->span, term->operands.at[0]->value)
                                      : term;
    }
    const Extern *callee = find_extern(c, call->name.text);
    if (!callee) {
        report_unknown_call(c, call->name);
        return NULL;
    }
    Term *term = new_fact(c, TERM_EXTERN, callee->result, call->span, NULL);
    term->callee = callee;
    return check_arguments(c, t, call, callee->parameters.count, term) ? term : NULL;
}
