/* Checks an `emit` or a `generate`. */
#include "gen/check/checker.h"

typedef struct {
    Command *command;
    Names names; /* of its bindings and scalars */
} Call;

static void claim(Checker *c, Call *call, Span span, const char *name)
{
    if (names_claim(&call->names, name) != name)
        report_error(c->diagnostics, span, "this kernel has two parameters named '%s'", name);
}

static void add_scalar(Checker *c, Call *call, Span span, const char *name, const Term *term)
{
    claim(c, call, span, name);
    if (without_list(c, term))
        APPEND(c->arena, &call->command->scalars, (Scalar){name, term});
}

static bool is_node_field(const Expr *expr)
{
    return expr->kind == EXPR_FIELD && same_text(expr->name.text, "node") &&
           expr->operands.at[0]->kind == EXPR_NAME;
}

static void check_scalar(Checker *c, Call *call, const Argument *argument)
{
    const Name name = argument->name;
    const Expr *expr = argument->value;
    if (is_node_field(expr)) {
        if (call->command->generated)
            report_error(c->diagnostics, expr->span, "a generated kernel has no use for a node");
        add_scalar(c, call, name.span, name.text, check_node_field(c, expr));
        return;
    }
    const Term *term = check_term(c, c->scope, expr, NULL);
    c->misbound |= !term || term->sort == SORT_TENSOR;
    if (!term || term->kind != TERM_LIST)
        add_scalar(c, call, name.span, name.text, term);
    for (size_t i = 0; term && term->kind == TERM_LIST && i < term->operands.count; i++) {
        const char *attribute = term_attribute(term->operands.at[i]);
        const char *part = attribute ? attribute : arena_format(c->arena, "%zu", i);
        add_scalar(c, call, name.span, arena_format(c->arena, "%s_%s", name.text, part),
                   term->operands.at[i]);
    }
    if (term && term->sort == SORT_TENSOR) {
        report_error(c->diagnostics, expr->span, "a scalar cannot be a tensor");
        if (value_is_covered(term->value))
            report_note(c->diagnostics, NOWHERE,
                        "to pass the step's params and shape, write %s.node", term->value->name);
        else
            report_note(c->diagnostics, NOWHERE, "bind it: in %s", term->value->name);
    }
}

static void check_shared_name(Checker *c, const Command *command, Name name)
{
    Spelling spelling = {.word = name.text};
    for (size_t i = 0; i < command->bindings.count; i++) {
        const Binding *binding = &command->bindings.at[i];
        if (binding->out)
            continue;
        if (same_text(binding->name, name.text))
            return;
        spelling_consider(&spelling, binding->name);
    }
    report_error(c->diagnostics, name.span, "'%s' is not an 'in' binding of this kernel",
                 name.text);
    report_spelling(c->diagnostics, &spelling);
}

static void check_sharing(Checker *c, const Command *command, const Argument *argument)
{
    for (size_t i = 0; i < argument->qualifiers.count; i++)
        for (size_t k = 0; k < argument->qualifiers.at[i].arguments.count; k++)
            check_shared_name(c, command, argument->qualifiers.at[i].arguments.at[k]);
}

/* Marks what a generated kernel computes: all from a value down to the command's `in` bindings. */
static void mark_computed(const Command *command, const Value *value, bool *computed)
{
    if (!value || computed[value->index] || value->context || command_reads(command, value))
        return;
    computed[value->index] = true;
    for (size_t i = 0; i < value->operands.count; i++)
        mark_computed(command, value->operands.at[i].value, computed);
}

static void pass_fact(Checker *c, Call *call, const char *first, const char *second,
                      const Term *term)
{
    const char *name = names_claim(&call->names, arena_format(c->arena, "%s_%s", first, second));
    APPEND(c->arena, &call->command->scalars, (Scalar){name, term});
}

static void pass_step(Checker *c, Call *call, Value *step)
{
    const Span span = call->command->span;
    APPEND(c->arena, &call->command->steps, step);
    for (size_t i = 0; i < step->ops.count; i++)
        if (!step->ops.at[i]->formula) {
            report_error(c->diagnostics, step->span,
                         "%s has no formula, so Solder cannot write a kernel for it",
                         step->ops.at[i]->name.text);
            report_note(c->diagnostics, span, "write the kernel yourself, and name it with 'emit'");
        }
    TermList attributes = {0};
    append_attributes(c, span, step, ATTRIBUTES_GENERATED, &attributes);
    for (size_t i = 0; i < attributes.count; i++)
        pass_fact(c, call, step->name, attributes.at[i]->text, attributes.at[i]);
    if (step->ops.count > 1) {
        mention(c, step, "op");
        pass_fact(c, call, step->name, "op", new_fact(c, TERM_OP, SORT_OP, span, step));
    }
}

static bool allows_halves(const Binding *binding)
{
    bool found = binding->types.count == 0;
    for (size_t i = 0; i < binding->types.count; i++)
        found |= binding->types.at[i] && binding->types.at[i]->block_bytes == 2;
    return found;
}

static bool keeps_type(const Value *step)
{
    bool keeps = step->kind == VALUE_NODE && step->operands.count > 0 && step->operands.at[0].value;
    for (size_t i = 0; i < step->ops.count; i++)
        keeps &= !step->ops.at[i]->type &&
                 !(step->ops.at[i]->into && step->ops.at[i]->into->destination);
    return keeps;
}

static bool is_cast(const Value *step)
{
    bool casts = step->kind == VALUE_NODE && step->ops.count > 0;
    for (size_t i = 0; i < step->ops.count; i++)
        casts &= step->ops.at[i]->in_order && step->ops.at[i]->into &&
                 step->ops.at[i]->into->destination;
    return casts;
}

/* A step has the type of its first operand, so it may have 16 bits wherever that may. A cast may
 * have them if any binding may. */
static void pass_on_types(Checker *c, const Command *command, const bool *computed)
{
    const ValueList *values = &c->rule->values;
    bool *narrow = arena_alloc(c->arena, values->count, sizeof *narrow);
    bool *bound = arena_alloc(c->arena, values->count, sizeof *bound);
    bool has_halves = false;
    for (size_t i = 0; i < command->bindings.count; i++) {
        const Binding *binding = &command->bindings.at[i];
        if (binding->value && !binding->encoding) {
            narrow[binding->value->index] |= allows_halves(binding);
            bound[binding->value->index] = true;
            has_halves |= allows_halves(binding);
        }
    }
    for (size_t i = 0; i < values->count; i++) {
        const Value *value = values->at[i];
        if (!computed[i] || bound[i])
            continue;
        for (size_t k = 0; k < value->operands.count && value_passes_through(value); k++)
            narrow[i] |= value->operands.at[k].value && narrow[value->operands.at[k].value->index];
        if (keeps_type(value) ? narrow[value->operands.at[0].value->index]
                              : has_halves && is_cast(value)) {
            narrow[i] = true;
            mention(c, value, "type");
        }
    }
}

static void pass_formula_inputs(Checker *c, Call *call)
{
    const Command *command = call->command;
    const ValueList *values = &c->rule->values;
    bool *computed = arena_alloc(c->arena, values->count, sizeof *computed);
    for (size_t i = 0; i < command->bindings.count; i++) {
        const Binding *binding = &command->bindings.at[i];
        if (binding->scratch)
            report_error(c->diagnostics, binding->span,
                         "a generated kernel has no use for scratch");
        else if (binding->out)
            mark_computed(command, binding->value, computed);
    }
    for (size_t i = 0; i < values->count; i++) {
        Value *value = values->at[i];
        if (!computed[i] || value->kind == VALUE_FREE)
            continue;
        if (value_is_covered(value))
            pass_step(c, call, value);
        if (value->kind == VALUE_VIEW) {
            mention(c, value, "offset");
            mention(c, value, "nb");
        }
        if (value_may_be_absent(value))
            pass_fact(c, call, "has", value->name,
                      new_fact(c, TERM_HAS, SORT_BOOL, command->span, value));
    }
    pass_on_types(c, command, computed);
}

Command *check_command(Checker *c, const Variant *variant, const Statement *statement)
{
    const bool generated = statement->kind == STATEMENT_GENERATE;
    Command *command = NEW(c->arena, Command);
    *command = (Command){.name = generated ? c->rule->syntax->name : statement->name,
                         .span = statement->span,
                         .generated = generated};
    Call call = {.command = command, .names = {.arena = c->arena}};
    for (size_t i = 0; i < statement->arguments.count; i++) {
        const Argument *argument = &statement->arguments.at[i];
        Binding binding;
        if (argument->kind == ARGUMENT_SCALAR) {
            check_scalar(c, &call, argument);
        } else if (check_binding(c, variant, argument, &binding)) {
            claim(c, &call, argument->name.span, binding.name);
            APPEND(c->arena, &command->bindings, binding);
        } else {
            c->misbound = true;
        }
    }
    for (size_t i = 0; i < statement->arguments.count && !c->misbound; i++)
        check_sharing(c, command, &statement->arguments.at[i]);
    if (generated)
        pass_formula_inputs(c, &call);
    return command;
}
