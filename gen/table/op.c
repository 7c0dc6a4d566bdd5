#include "gen/table/op.h"

#include "gen/table/formula.h"
#include "gen/table/settings.h"

#include <string.h>

enum { MAX_OPERANDS = 16, LAST_SLOT = 31 }; /* as in <solder/graph.h> */

static const char *const op_settings[] = {"commutes", "partial", "opaque",   "view",  "into",
                                          "ignore",   "ne",      "type",     "axes",  "needs",
                                          "formula",  "row",     "in_order", "split", NULL};

/* Operands, attributes and definitions share one space of names. */
static void check_new_name(Diagnostics *diagnostics, const Op *op, Name name)
{
    const Operand *operand = op_find_operand(op, name.text);
    const Attribute *attribute = op_find_attribute(op, name.text);
    if (operand || attribute)
        report_twice(diagnostics, name, operand ? operand->name : attribute->name);
}

static void add_operand(Diagnostics *diagnostics, Op *op, const Parameter *parameter)
{
    static const char *const roles[] = {"destination", "written", "broadcast", NULL};
    Operand operand = {.name = parameter->name, .optional = parameter->optional};
    check_new_name(diagnostics, op, operand.name);
    for (size_t i = 0; i < parameter->roles.count; i++) {
        const Name role = parameter->roles.at[i];
        operand.destination |= !strcmp(role.text, "destination");
        operand.written |= !strcmp(role.text, "written");
        operand.broadcast |= !strcmp(role.text, "broadcast");
        if (!is_one_of(role.text, roles))
            report_stranger(diagnostics, role, "a role of an operand", roles);
        else if (i > 0)
            report_error(diagnostics, role.span, "an operand has at most one role");
    }
    APPEND(diagnostics->arena, &op->operands, operand);
}

static void read_attribute_type(const OpScope *scope, Attribute *attribute, Name type)
{
    attribute->is_float = !strcmp(type.text, "f32");
    attribute->enumeration = table_find_enum(scope->table, type.text);
    if (attribute->is_float || attribute->enumeration || !strcmp(type.text, "i32"))
        return;
    const size_t enums = scope->table->enums.count;
    const char **types = arena_alloc(scope->diagnostics->arena, enums + 3, sizeof *types);
    types[0] = "f32";
    types[1] = "i32";
    for (size_t i = 0; i < enums; i++)
        types[2 + i] = scope->table->enums.at[i]->name.text;
    report_stranger(scope->diagnostics, type, "a type of attribute", types);
}

static double read_default(Diagnostics *diagnostics, const Attribute *attribute, const Expr *value)
{
    const Enum *enumeration = attribute->enumeration;
    if (attribute->is_float)
        return read_real(diagnostics, value);
    if (!enumeration)
        return (double)read_integer(diagnostics, value, INT32_MIN, INT32_MAX);
    const EnumConstant *constant =
        value->kind == EXPR_NAME ? enum_find_constant(enumeration, value->name.text) : NULL;
    if (constant)
        return constant->value;
    report_error(diagnostics, value->span, "expected a constant of enum %s",
                 enumeration->name.text);
    report_note(diagnostics, enumeration->name.span, "its constants are here");
    return 0;
}

/* Rules read attributes and traits as fields of a step. */
static void check_field_name(Diagnostics *diagnostics, const Op *op, Name name)
{
    static const char *const fields[] = {"ne",    "nb", "type", "offset", "bytes",
                                         "attrs", "op", "axes", NULL};
    check_new_name(diagnostics, op, name);
    if (is_one_of(name.text, fields)) {
        report_error(diagnostics, name.span, "'%s' already means something on every step",
                     name.text);
        report_note(diagnostics, NOWHERE, "give the attribute another name");
    }
}

static bool share_a_release(const Attribute *a, const Attribute *b)
{
    return (!a->until || b->since < a->until) && (!b->until || a->since < b->until);
}

static void check_attribute_place(Diagnostics *diagnostics, const Op *op, const Attribute *new)
{
    check_field_name(diagnostics, op, new->name);
    for (size_t i = 0; i < op->attributes.count; i++)
        if (op->attributes.at[i].slot == new->slot && share_a_release(&op->attributes.at[i], new)) {
            report_error(diagnostics, new->name.span, "slot %u is taken", new->slot);
            report_note(diagnostics, op->attributes.at[i].name.span, "this attribute has it");
            break;
        }
}

static void add_attribute(const OpScope *scope, Op *op, const AttributeSyntax *syntax)
{
    static const char *const known[] = {"slot",    "default",  "since", "until",
                                        "typical", "explicit", "tried", NULL};
    Diagnostics *diagnostics = scope->diagnostics;
    const SettingList *settings = &syntax->settings;
    const Expr *slot = required_setting(diagnostics, settings, "slot", syntax->name);
    const Expr *fallback = setting_value(diagnostics, settings, "default");
    const Expr *typical = setting_value(diagnostics, settings, "typical");
    const Releases releases = read_since_until(diagnostics, settings);
    Attribute attribute = {
        .name = syntax->name,
        .slot = (unsigned)read_integer(diagnostics, slot, 0, LAST_SLOT),
        .has_default = fallback != NULL,
        .is_explicit = read_truth(diagnostics, setting_value(diagnostics, settings, "explicit")),
        .since = releases.since,
        .until = releases.until,
    };
    check_setting_names(diagnostics, settings, known);
    read_attribute_type(scope, &attribute, syntax->type);
    const Sort sort = attribute.is_float ? SORT_DOUBLE : SORT_INT;
    attribute.typical = check_shape(scope, typical, sort);
    const ExprList tried =
        setting_elements(diagnostics, setting_value(diagnostics, settings, "tried"));
    for (size_t i = 0; i < tried.count; i++)
        APPEND(diagnostics->arena, &attribute.tried, check_shape(scope, tried.at[i], sort));
    if (fallback)
        attribute.default_value = read_default(diagnostics, &attribute, fallback);
    else if (releases_are_limited(releases)) {
        report_error(diagnostics, syntax->name.span, "'%s' has '%s' but no default",
                     syntax->name.text, releases.since ? "since" : "until");
        report_note(diagnostics, NOWHERE, "add default = ..., its value in other releases");
    }
    check_attribute_place(diagnostics, op, &attribute);
    APPEND(diagnostics->arena, &op->attributes, attribute);
}

static OpKind read_kind(Diagnostics *diagnostics, const Op *op)
{
    const SettingList *settings = &op->syntax->settings;
    const Expr *view = setting_value(diagnostics, settings, "view");
    const bool opaque = setting_flag(diagnostics, settings, "opaque");
    if (!view)
        return opaque ? OP_OPAQUE : OP_COMPUTES;

    const char *word = view->kind == EXPR_NAME ? view->name.text : "";
    if (strcmp(word, "fixed") != 0 && strcmp(word, "free") != 0)
        report_error(diagnostics, view->span, "expected 'fixed' or 'free'");
    const Operand *operand = op->operands.count == 1 ? op->operands.at : NULL;
    if (opaque || op->attributes.count > 0 || !operand || operand->optional ||
        operand->destination || operand->written)
        report_error(diagnostics, op->name.span,
                     "a view has one plain operand and no attributes, and is not opaque");
    return strcmp(word, "fixed") ? OP_FREE_VIEW : OP_FIXED_VIEW;
}

static uint32_t read_ignored_slots(Diagnostics *diagnostics, const Op *op)
{
    const Expr *list = setting_value(diagnostics, &op->syntax->settings, "ignore");
    const ExprList slots = setting_elements(diagnostics, list);
    uint32_t mask = op_is_view(op) ? UINT32_MAX : 0;
    for (size_t i = 0; i < slots.count; i++) {
        const unsigned slot = (unsigned)read_integer(diagnostics, slots.at[i], 0, LAST_SLOT);
        mask |= 1U << slot;
        for (size_t j = 0; j < op->attributes.count; j++)
            if (op->attributes.at[j].slot == slot)
                report_error(diagnostics, slots.at[i]->span,
                             "slot %u holds '%s', so it cannot be ignored", slot,
                             op->attributes.at[j].name.text);
    }
    return mask;
}

/* `TRAIT ? x : _` or the reverse: returns the `x`, and notes in which releases it holds. */
static const Expr *read_into_choice(Op *op, const Expr *into)
{
    if (!into || into->kind != EXPR_CHOICE || into->operands.at[0]->kind != EXPR_NAME)
        return into;
    const Trait *trait = op_find_trait(op, into->operands.at[0]->name.text);
    const bool reversed = into->operands.at[1]->kind == EXPR_WILDCARD;
    if (!trait || into->operands.at[reversed ? 1 : 2]->kind != EXPR_WILDCARD)
        return into;
    op->into_releases =
        reversed ? (Releases){trait->releases.until, trait->releases.since} : trait->releases;
    return into->operands.at[reversed ? 2 : 1];
}

static void read_storage(Diagnostics *diagnostics, Op *op)
{
    const SettingList *settings = &op->syntax->settings;
    const Expr *into = read_into_choice(op, setting_value(diagnostics, settings, "into"));
    op->partial = setting_flag(diagnostics, settings, "partial");
    op->into = into && into->kind == EXPR_NAME ? op_find_operand(op, into->name.text) : NULL;
    if (into && (!op->into || op->into->optional))
        report_error(diagnostics, into->span, "expected an operand of %s that is not optional",
                     op->name.text);
    const bool always = into && !releases_are_limited(op->into_releases);
    if (!always && (op->partial || find_setting(settings, "row")))
        report_error(diagnostics, op->name.span,
                     "%s writes only some rows, so it must say where: add into = OPERAND",
                     op->name.text);
    for (size_t i = 0; i < op->operands.count; i++) {
        const Operand *operand = &op->operands.at[i];
        if (operand->destination && (operand != op->into || !always))
            report_error(diagnostics, operand->name.span,
                         "a destination receives the result: add into = %s", operand->name.text);
    }
}

static void read_commutation(Diagnostics *diagnostics, Op *op)
{
    op->commutes = setting_flag(diagnostics, &op->syntax->settings, "commutes");
    if (op->commutes && (op->operands.count < 2 || op->operands.at[0].optional ||
                         op->operands.at[1].optional || op->into))
        report_error(diagnostics, op->name.span,
                     "to commute, %s needs two operands that are not optional, and no 'into'",
                     op->name.text);
}

static bool reads_attribute(const Term *term, size_t index)
{
    bool reads = term && term->kind == TERM_ATTRIBUTE && term->index == index;
    for (size_t i = 0; term && i < term->operands.count && !reads; i++)
        reads = reads_attribute(term->operands.at[i], index);
    return reads;
}

static void read_shapes(const OpScope *scope, Op *op)
{
    Diagnostics *diagnostics = scope->diagnostics;
    const SettingList *settings = &op->syntax->settings;
    const Expr *ne = setting_value(diagnostics, settings, "ne");
    const ExprList needs =
        setting_elements(diagnostics, setting_value(diagnostics, settings, "needs"));
    op->ne = ne && ne->kind == EXPR_WILDCARD
                 ? new_term(diagnostics->arena, (Term){TERM_UNKNOWN, SORT_LIST, .span = ne->span})
                 : check_shape(scope, ne, SORT_LIST);
    op->type = check_shape(scope, setting_value(diagnostics, settings, "type"), SORT_TYPE);
    op->axes = check_shape(scope, setting_value(diagnostics, settings, "axes"), SORT_LIST);
    for (size_t i = 0; i < needs.count; i++) {
        const Term *need = check_shape(scope, needs.at[i], SORT_BOOL);
        TermList *list = need && term_contains(need, TERM_SINCE) ? &op->release_needs : &op->needs;
        APPEND(diagnostics->arena, list, need);
    }
}

/* A definition in a table of version 0.1 may have that name. */
static bool is_asserts_setting(const Setting *setting)
{
    return !strcmp(setting->name.text, "asserts") && setting->value &&
           setting->value->kind == EXPR_LIST;
}

static void read_asserts(OpScope scope, Op *op)
{
    const Setting *setting = find_setting(&op->syntax->settings, "asserts");
    if (!setting || !is_asserts_setting(setting))
        return;
    scope.has_result = true;
    for (size_t i = 0; i < setting->value->operands.count; i++)
        APPEND(scope.diagnostics->arena, &op->asserts,
               check_shape(&scope, setting->value->operands.at[i], SORT_BOOL));
}

static void read_formula(const OpScope *scope, Op *op)
{
    Diagnostics *diagnostics = scope->diagnostics;
    const SettingList *settings = &op->syntax->settings;
    const Expr *formula = setting_value(diagnostics, settings, "formula");
    const Expr *split = setting_value(diagnostics, settings, "split");
    op->formula = check_formula(scope, formula);
    /* To a kernel, any `ne` beside a reduction means one element for each row. */
    if (op->formula && formula_reduces(op->formula) && op_keeps_sizes(op, 0))
        op->ne = NULL;
    op->row = check_formula(scope, setting_value(diagnostics, settings, "row"));
    op->in_order = setting_flag(diagnostics, settings, "in_order");
    op->split = split && split->kind == EXPR_NAME ? op_find_attribute(op, split->name.text) : NULL;
    if (split && (!op->split || op->operands.count != 2 || !op->operands.at[1].optional))
        report_error(
            diagnostics, split->span,
            "'split' names an attribute of an op whose second and last operand is optional");
    if (formula && op->kind != OP_COMPUTES)
        report_error(diagnostics, formula->span, "a view or an opaque op has no formula");
    for (size_t i = 0; i < op->attributes.count; i++) {
        Attribute *attribute = &op->attributes.at[i];
        attribute->in_formula = (op->split && attribute == op->split) ||
                                reads_attribute(op->formula, i) || reads_attribute(op->row, i);
    }
}

/* A list of strings, which no definition of that name can be. */
static bool is_changed_setting(const Setting *setting)
{
    const Expr *list = setting->value;
    return !strcmp(setting->name.text, "changed") && list && list->kind == EXPR_LIST &&
           list->operands.count > 0 && list->operands.at[0]->kind == EXPR_STRING;
}

static bool is_about_releases(const Setting *setting)
{
    return is_since_or_until(setting) || is_changed_setting(setting) ||
           is_release_test(setting->value);
}

static bool is_definition(const Setting *setting)
{
    return !is_one_of(setting->name.text, op_settings) && !is_asserts_setting(setting) &&
           !is_about_releases(setting);
}

/* `NAME = since("…")` dates the operand of that name, or else defines a trait. */
static void add_release_test(Diagnostics *diagnostics, Op *op, const Setting *setting)
{
    const Releases releases = read_release_test(diagnostics, setting->value);
    const Operand *operand = op_find_operand(op, setting->name.text);
    if (operand && operand->optional) {
        op->operands.at[operand - op->operands.at].releases = releases;
    } else if (operand) {
        report_error(diagnostics, setting->name.span,
                     "an operand that some releases lack must be optional: write %s?",
                     operand->name.text);
    } else {
        check_field_name(diagnostics, op, setting->name);
        APPEND(diagnostics->arena, &op->traits, (Trait){setting->name, releases});
    }
}

static void read_history(Diagnostics *diagnostics, Op *op)
{
    const SettingList *settings = &op->syntax->settings;
    const SettingList dates = since_until_settings(diagnostics->arena, settings);
    op->releases = read_since_until(diagnostics, &dates);
    for (size_t i = 0; i < settings->count; i++) {
        const Setting *setting = &settings->at[i];
        if (is_release_test(setting->value) && !is_one_of(setting->name.text, op_settings))
            add_release_test(diagnostics, op, setting);
        for (size_t k = 0; is_changed_setting(setting) && k < setting->value->operands.count; k++) {
            const uint32_t release = read_release(diagnostics, setting->value->operands.at[k]);
            APPEND(diagnostics->arena, &op->changed, release);
        }
    }
}

/* Any other setting is a definition. One that nothing uses is most likely a mistyped setting. */
static void collect_definitions(OpScope *scope)
{
    const SettingList *settings = &scope->op->syntax->settings;
    Diagnostics *diagnostics = scope->diagnostics;
    check_setting_names(diagnostics, settings, NULL);
    for (size_t i = 0; i < settings->count; i++) {
        const Setting setting = settings->at[i];
        if (!is_definition(&setting))
            continue;
        check_new_name(diagnostics, scope->op, setting.name);
        if (setting.value)
            APPEND(diagnostics->arena, &scope->definitions, setting);
        else
            report_stranger(diagnostics, setting.name, "a setting of an op", op_settings);
    }
    scope->used = arena_alloc(diagnostics->arena, scope->definitions.count, sizeof *scope->used);
}

/* Only the definitions inside `fresh` must be used, since an extension may replace the rest's use.
 */
static Op check_op(Diagnostics *diagnostics, const OpTable *table, const Item *item, Span fresh)
{
    Op op = {.name = item->name, .syntax = item};
    OpScope scope = {.diagnostics = diagnostics, .table = table, .op = &op};
    if (item->parameters.count > MAX_OPERANDS || item->attributes.count > LAST_SLOT + 1) {
        report_error(diagnostics, op.name.span, "an op has at most %d operands and %d attributes",
                     MAX_OPERANDS, LAST_SLOT + 1);
        return op;
    }
    for (size_t i = 0; i < item->parameters.count; i++)
        add_operand(diagnostics, &op, &item->parameters.at[i]);
    for (size_t i = 0; i < item->attributes.count; i++)
        add_attribute(&scope, &op, &item->attributes.at[i]);
    read_history(diagnostics, &op);
    collect_definitions(&scope);

    op.kind = read_kind(diagnostics, &op);
    op.ignored_slots = read_ignored_slots(diagnostics, &op);
    read_storage(diagnostics, &op);
    read_commutation(diagnostics, &op);
    read_shapes(&scope, &op);
    read_asserts(scope, &op);
    read_formula(&scope, &op);
    warn_of_expressions(diagnostics, &op);

    for (size_t i = 0; i < scope.definitions.count; i++) {
        const Name name = scope.definitions.at[i].name;
        if (!scope.used[i] && name.span.source == fresh.source && name.span.start >= fresh.start &&
            name.span.end <= fresh.end)
            report_stranger(diagnostics, name,
                            "a setting of an op, and nothing uses it as a definition", op_settings);
    }
    return op;
}

Op check_table_op(Diagnostics *diagnostics, const OpTable *table, const Item *item)
{
    return check_op(diagnostics, table, item, item->span);
}

/* The op's settings, less those that the extension states anew, and then the extension's. */
static SettingList merged_settings(Arena *arena, const SettingList *old, const SettingList *new)
{
    SettingList merged = {0};
    for (size_t i = 0; i < old->count; i++) {
        const Setting *setting = &old->at[i];
        if (is_definition(setting) || !find_setting(new, setting->name.text))
            APPEND(arena, &merged, *setting);
    }
    for (size_t i = 0; i < new->count; i++)
        APPEND(arena, &merged, new->at[i]);
    return merged;
}

Op extend_table_op(Diagnostics *diagnostics, const OpTable *table, const Op *op,
                   const Item *extension)
{
    Arena *arena = diagnostics->arena;
    Item *item = NEW(arena, Item);
    *item = *op->syntax;
    item->settings = merged_settings(arena, &op->syntax->settings, &extension->settings);
    item->attributes = (AttributeSyntaxList){0};
    for (size_t i = 0; i < op->syntax->attributes.count; i++)
        APPEND(arena, &item->attributes, op->syntax->attributes.at[i]);
    for (size_t i = 0; i < extension->attributes.count; i++)
        APPEND(arena, &item->attributes, extension->attributes.at[i]);

    /* The rules and kernels that were written without an attribute go on refusing other values. */
    Op extended = check_op(diagnostics, table, item, extension->span);
    for (size_t i = 0; i < extended.attributes.count; i++) {
        Attribute *attribute = &extended.attributes.at[i];
        attribute->is_explicit = i >= op->attributes.count || op->attributes.at[i].is_explicit;
        if (i >= op->attributes.count && !attribute->has_default) {
            report_error(diagnostics, attribute->name.span,
                         "'%s' is added to %s, but has no default", attribute->name.text,
                         op->name.text);
            report_note(diagnostics, NOWHERE, "add default = ..., at which the op is as it was");
        }
    }
    return extended;
}
