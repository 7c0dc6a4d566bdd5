#include "gen/tools/check/forms.h"

#include "gen/table/formula.h"

enum { MOST_SETTLEMENTS = 2048 };

bool form_has(const Form *form, const Value *value)
{
    return form->meaning[value->index] == value;
}

const Value *form_operand(const Form *form, const Value *step, size_t index)
{
    const Value *operand = index < step->operands.count ? step->operands.at[index].value : NULL;
    return operand ? form->meaning[operand->index] : NULL;
}

const Binding *form_binding(const Form *form, const Value *value, bool out)
{
    for (size_t c = 0; c < form->variant->commands.count; c++) {
        const Command *command = form->variant->commands.at[c];
        for (size_t b = 0; b < command->bindings.count; b++) {
            const Binding *binding = &command->bindings.at[b];
            if (binding->out == out && binding->value &&
                form->meaning[binding->value->index] == value)
                return binding;
        }
    }
    return NULL;
}

bool form_mentions(const Form *form, const Value *value, const char *field)
{
    return value->context || variant_mentions(form->variant, value, field);
}

bool step_keeps_shape(const Value *step)
{
    for (size_t i = 0; i < step->ops.count; i++) {
        const Op *op = step->ops.at[i];
        if (op->ne || op->into || op->split || op->in_order || op->commutes)
            return false;
    }
    return step->kind == VALUE_NODE && step->operands.count > 0;
}

/* ---- What a form implies ---- */

typedef struct {
    Arena *arena;
    Form *form;
    Span span;
} ClaimCollector;

static const Term *compared(const ClaimCollector *im, Term fact, Operator op, const Term *constant)
{
    return new_operation(im->arena, im->span, op, new_term(im->arena, fact), constant);
}

/* `any`, or else that the fact has this name. */
static const Term *or_named(const ClaimCollector *im, const Term *any, Term fact, Name name)
{
    const Term *is = compared(im, fact, OPERATOR_EQUAL,
                              find_table_entry(im->arena, im->form->table, fact.sort, name));
    return any ? new_operation(im->arena, im->span, OPERATOR_OR, any, is) : is;
}

static void imply(const ClaimCollector *im, const Term *term)
{
    if (term)
        APPEND(im->arena, &im->form->claims,
               (Claim){term, .meaning = im->form->meaning, .implied = true});
}

static bool is_shown(const Form *form, const Value *value)
{
    for (size_t i = 0; i < form->rule->values.count; i++) {
        const Value *view = form->rule->values.at[i];
        if (!form_has(form, view) ||
            !(form_binding(form, view, true) || form_binding(form, view, false)))
            continue;
        while (view != value && value_passes_through(view))
            view = form_operand(form, view, 0);
        if (view == value)
            return true;
    }
    return false;
}

static void imply_type(ClaimCollector *im, const Value *value)
{
    const Term type = {.kind = TERM_TYPE, .sort = SORT_TYPE, .value = value};
    if (value_is_covered(value) && !form_mentions(im->form, value, "type") &&
        !is_shown(im->form, value))
        imply(im, or_named(im, NULL, type, value_default_type(im->form->table, value)->name));
    for (int out = 0; out < 2; out++) {
        const Binding *binding = form_binding(im->form, value, out);
        const Term *any = NULL;
        im->span = binding ? binding->span : value->span;
        for (size_t i = 0; binding && !binding->if_needed && i < binding->types.count; i++)
            any = or_named(im, any, type, binding->types.at[i]->name);
        imply(im, any);
    }
}

static void imply_defaults(const ClaimCollector *im, const Value *step, const Op *op)
{
    for (size_t i = 0; i < op->attributes.count; i++) {
        const Attribute *attribute = &op->attributes.at[i];
        const Term fact = {.kind = TERM_ATTRIBUTE,
                           .sort = attribute->is_float ? SORT_FLOAT : SORT_INT,
                           .value = step,
                           .text = attribute->name.text};
        const double value = attribute->default_value;
        const Term *usual = attribute->is_float
                                ? new_real(im->arena, im->span, SORT_FLOAT, value)
                                : new_constant(im->arena, im->span, SORT_INT, (int64_t)value);
        if (!form_mentions(im->form, step, fact.text))
            imply(im, compared(im, fact, OPERATOR_EQUAL, usual));
    }
}

static void imply_all(ClaimCollector im, const Value *value)
{
    const Term *any = NULL;
    for (size_t i = 0; i < value->ops.count && value->kind != VALUE_VIEWS; i++) {
        any = or_named(&im, any, (Term){.kind = TERM_OP, .sort = SORT_OP, .value = value},
                       value->ops.at[i]->name);
        imply_defaults(&im, value, value->ops.at[i]);
    }
    imply(&im, any);
    if (value->kind == VALUE_CHAIN) {
        const Term length = {.kind = TERM_LEN, .sort = SORT_INT, .value = value};
        imply(&im, compared(&im, length, OPERATOR_AT_LEAST,
                            new_constant(im.arena, im.span, SORT_INT, value->fewest)));
        imply(&im, compared(&im, length, OPERATOR_AT_MOST,
                            new_constant(im.arena, im.span, SORT_INT, value->most)));
    }
    imply_type(&im, value);
}

/* ---- Settling the choices ---- */

typedef struct {
    Arena *arena;
    const OpTable *table;
    Forms forms;
    bool *open;   /* by region: it is there */
    bool *there;  /* by value */
    bool *second; /* by alternative */
    size_t settlements;
} FormEnumerator;

static bool is_open(const FormEnumerator *s, const Region *region)
{
    return !region || s->open[region->index];
}

static void add_form(FormEnumerator *s, Meaning meaning, size_t variant)
{
    const Rule *rule = s->forms.rule;
    Form form = {s->table, rule, rule->variants.at[variant], .meaning = meaning};
    for (size_t i = 0; i < rule->values.count; i++) {
        const Value *value = rule->values.at[i];
        if (!form_has(&form, value))
            continue;
        form.steps += value_is_covered(value);
        imply_all((ClaimCollector){s->arena, &form, value->span}, value);
    }
    for (size_t i = 0; i < rule->conditions.count; i++)
        if (is_open(s, rule->conditions.at[i].region))
            APPEND(s->arena, &form.claims,
                   (Claim){rule->conditions.at[i].term, .meaning = meaning});
    for (size_t i = 0; i < form.variant->conditions.count; i++)
        APPEND(s->arena, &form.claims, (Claim){form.variant->conditions.at[i], .meaning = meaning});
    for (size_t i = 0; i < variant; i++)
        APPEND(s->arena, &form.claims,
               (Claim){.declined = rule->variants.at[i], .meaning = meaning});
    APPEND(s->arena, &s->forms.all, form);
}

static void add_forms(FormEnumerator *s)
{
    const Rule *rule = s->forms.rule;
    Meaning meaning = arena_alloc(s->arena, rule->values.count, sizeof *meaning);
    for (size_t i = 0; i < rule->values.count; i++) {
        const Value *value = rule->values.at[i];
        if (s->there[i])
            meaning[i] = value->kind == VALUE_EITHER
                             ? meaning[value->operands.at[s->second[i]].value->index]
                             : value;
    }
    for (size_t i = 0; i < rule->variants.count; i++)
        if (rule->variants.at[i]->commands.count > 0)
            add_form(s, meaning, i);
}

static bool is_wanted(const FormEnumerator *s, const Value *value, bool even_if_optional)
{
    for (size_t i = 0; i < value->uses.count; i++) {
        const Use use = value->uses.at[i];
        const size_t user = use.user->index;
        if (s->there[user] && (use.user->kind != VALUE_EITHER || s->second[user] == use.operand) &&
            (even_if_optional || !use.user->operands.at[use.operand].optional))
            return true;
    }
    return value->root && is_open(s, value->region);
}

/* Users come first, since they decide whether an operand is there. */
static void settle_values(FormEnumerator *s, size_t left)
{
    if (s->settlements > MOST_SETTLEMENTS)
        return;
    if (left == 0) {
        s->settlements++;
        add_forms(s);
        return;
    }
    const Value *value = s->forms.rule->values.at[left - 1];
    const bool there = is_wanted(s, value, true), open = is_open(s, value->region);
    if (value->region && (there ? !open : open && value_ends_region(value))) {
        s->settlements++;
        return;
    }
    const bool may_be_left_out = there && !is_wanted(s, value, false);
    const bool has_choice = may_be_left_out || (there && value->kind == VALUE_EITHER);
    for (int choice = 0; choice <= has_choice; choice++) {
        s->there[value->index] = there && !(choice && may_be_left_out);
        s->second[value->index] = choice;
        settle_values(s, left - 1);
    }
}

static void settle_regions(FormEnumerator *s, size_t done)
{
    const Rule *rule = s->forms.rule;
    if (done == rule->regions.count || s->settlements > MOST_SETTLEMENTS) {
        settle_values(s, rule->values.count);
        return;
    }
    for (int open = is_open(s, rule->regions.at[done]->parent); open >= 0; open--) {
        s->open[done] = open;
        settle_regions(s, done + 1);
    }
}

Forms list_forms(Arena *arena, const OpTable *table, const Rule *rule)
{
    FormEnumerator s = {.arena = arena,
                        .table = table,
                        .forms.rule = rule,
                        .open = arena_alloc(arena, rule->regions.count, sizeof(bool)),
                        .there = arena_alloc(arena, rule->values.count, sizeof(bool)),
                        .second = arena_alloc(arena, rule->values.count, sizeof(bool))};
    settle_regions(&s, 0);
    s.forms.complete = s.settlements <= MOST_SETTLEMENTS;
    return s.forms;
}
