#include "gen/examples/goals.h"

#include "gen/match/emit/dialect.h"

/* A place in a pattern from another file is shown as the rule's own. */
static unsigned line_in(const Rule *rule, Span span)
{
    const Span own = rule->syntax->name.span;
    return span_position(span.source == own.source ? span : own).line;
}

/* `fields` follow the kind. */
static void emit_goal(Writer *writer, const Rule *rule, Span span, const char *unreached,
                      const char *kind, const char *fields)
{
    const char *text = arena_format(writer->arena, "%s %s", rule->syntax->name.text, unreached);
    write_line(writer, "{%s, %u, SOLDER_GOAL_%s, %s},", c_string(writer->arena, text),
               line_in(rule, span), kind, fields);
}

static const Value *first_step_of(const Rule *rule, const Region *region)
{
    for (size_t i = 0; i < rule->values.count; i++) {
        const Value *value = rule->values.at[i];
        if (value->region == region && value->kind == VALUE_NODE)
            return value;
    }
    return NULL;
}

/* Whether a value's presence is a choice of its own, and does not just follow from another. */
static bool is_option(const Rule *rule, const Value *value)
{
    if (!value_may_be_absent(value) ||
        (value->kind != VALUE_NODE && value->kind != VALUE_VIEW && value->kind != VALUE_FREE))
        return false;
    for (size_t i = 0; i < value->uses.count; i++)
        if (value->uses.at[i].user->kind == VALUE_EITHER && value->uses.at[i].operand == 0)
            return true;
    return value->nullable || (value->region && first_step_of(rule, value->region) == value);
}

static void emit_value_goals(Writer *writer, const char *prefix, const Rule *rule,
                             const Value *value)
{
    Arena *arena = writer->arena;
    const char *text = value->name;
    if (is_option(rule, value)) {
        const char *fields = arena_format(arena, "\"%s\", 0", value->name);
        emit_goal(writer, rule, value->span, arena_format(arena, "never fires with %s", text),
                  "WITH", fields);
        emit_goal(writer, rule, value->span, arena_format(arena, "never fires without %s", text),
                  "WITHOUT", fields);
    }
    for (size_t i = 0; value->kind == VALUE_NODE && value->ops.count > 1 && i < value->ops.count;
         i++) {
        const Op *op = value->ops.at[i];
        emit_goal(writer, rule, value->span,
                  arena_format(arena, "never fires with %s as %s", op->name.text, text), "OP",
                  arena_format(arena, "\"%s\", %s", value->name, op_constant(arena, prefix, op)));
    }
}

static void emit_kernel_goals(Writer *writer, const Rule *rule)
{
    for (size_t i = 0; rule->variants.count > 1 && i < rule->variants.count; i++)
        for (size_t k = 0; k < rule->variants.at[i]->commands.count; k++) {
            const Command *command = rule->variants.at[i]->commands.at[k];
            const char *name = command->kernel->name;
            emit_goal(writer, rule, command->span,
                      arena_format(writer->arena, "never emits %s", name), "KERNEL",
                      arena_format(writer->arena, "\"%s\", 0", name));
        }
}

/* One condition may be checked at several sites, and goes by the number of the first. */
static size_t condition_of(const SiteList *sites, const Site *site)
{
    size_t first = 0;
    while (sites->at[first].kind != SITE_CONDITION ||
           sites->at[first].span.source != site->span.source ||
           sites->at[first].span.start != site->span.start)
        first++;
    return first;
}

void emit_goals(Writer *writer, const Generated *generated, size_t rule)
{
    const Rule *checked = generated->program->rules.at[rule];
    const SiteList *sites = &generated->sites[rule];
    emit_goal(writer, checked, checked->syntax->name.span, "never fires", "RULE", "NULL, 0");
    for (size_t i = 0; i < checked->values.count; i++)
        emit_value_goals(writer, generated->prefix, checked, checked->values.at[i]);
    emit_kernel_goals(writer, checked);
    for (size_t i = 0; i < sites->count; i++) {
        const Site *site = &sites->at[i];
        if (site->kind == SITE_CONDITION && condition_of(sites, site) == i)
            emit_goal(writer, checked, site->span,
                      arena_format(writer->arena, "is never stopped by: %s", site->claim),
                      "CONDITION", arena_format(writer->arena, "NULL, %zu", i));
    }
}

void emit_test_sites(Writer *writer, const Generated *generated, size_t rule)
{
    const SiteList *sites = &generated->sites[rule];
    for (size_t i = 0; i < sites->count; i++) {
        const Site *site = &sites->at[i];
        const char *condition = site->kind == SITE_CONDITION
                                    ? arena_format(writer->arena, "%zu", condition_of(sites, site))
                                    : "SOLDER_NONE";
        const char *text = site->kind == SITE_DOMAIN && site->advice
                               ? arena_format(writer->arena, "%s; %s", site->claim, site->advice)
                               : site->claim;
        write_line(writer, "{%s, %u, %s},", c_string(writer->arena, text),
                   line_in(generated->program->rules.at[rule], site->span), condition);
    }
}
