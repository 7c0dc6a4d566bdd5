/* The early exits of a matcher: another op than the pattern's, or a condition that is false. */
#include "gen/tools/explain/scene.h"

static const char *with_facts(const Scene *scene, const Term *term)
{
    const char *facts = facts_of(scene, term);
    return *facts ? SAY(scene, ": %s", facts) : "";
}

static const char *no_variant(const Scene *scene)
{
    Term all = {0};
    for (size_t i = 0; i < scene->rule->variants.count; i++) {
        const Variant *variant = scene->rule->variants.at[i];
        for (size_t k = 0; k < variant->conditions.count; k++)
            APPEND(scene->arena, &all.operands, variant->conditions.at[k]);
    }
    return SAY(scene, "no `when` applies%s", with_facts(scene, &all));
}

static Reason false_condition(const Scene *scene)
{
    const Site *site = scene->site;
    if (!site->term)
        return (Reason){.text = no_variant(scene), .advice = "add an `else`"};
    return (Reason){.text =
                        SAY(scene, "`%s` is false%s", site->claim, with_facts(scene, site->term))};
}

/* The node has the step's op, or one of its operands does, and something else is amiss. */
static Reason other_operands(const Scene *scene, solder_id id)
{
    const solder_tensor *node = tensor_at(scene->graph, id);
    const char *operands = "", *ops = "";
    for (uint32_t i = 0; i < node->src_count; i++) {
        if (node->src[i] == SOLDER_NONE)
            continue;
        operands = joined(scene->arena, operands, " and ", named(scene, node->src[i]));
        ops = joined(scene->arena, ops, " ", tensor_op(scene->graph, node->src[i]));
    }
    return (Reason){.text =
                        SAY(scene, "the rule needs that %s, but %s takes %s", scene->site->claim,
                            tensor_phrase(scene->arena, scene->graph, id), operands),
                    .kind = ops};
}

static bool is_one_to_one(const Op *op)
{
    return op->formula && !op->ne && !op->into;
}

static const char *advise_on_op(const Scene *scene, const Value *step, solder_id id)
{
    const solder_tensor *found = tensor_at(scene->graph, id);
    const char *op = tensor_op(scene->graph, id);
    const solder_dialect *dialect = scene->graph->dialect;
    if (found->op == SOLDER_OP_UNKNOWN && solder_dialect_find_op(dialect, op) >= SOLDER_OP_FIRST)
        return SAY(scene, "the op table has no such %s in %s %s", op, dialect->name,
                   release_text(scene->arena, scene->graph->release));
    if (found->op == SOLDER_OP_UNKNOWN)
        return SAY(scene, "the op table does not know %s; add it there", op);
    if (found->src_count == 0 || found->src[0] == SOLDER_NONE)
        return NULL;
    if (step_has_op(step, scene->graph, found->src[0]) ||
        step_has_op(step, scene->graph, found->origin))
        return SAY(scene, "a %s stands in between; allow it with `%s%s(...)` around this step", op,
                   op, found->origin == id ? "?" : "*");
    const Op *ours = step->ops.at[0], *theirs = table_find_op(scene->program->table, op);
    const bool is_alike = step->kind == VALUE_VIEW
                              ? step->window == WINDOW_ANY && found->origin != id
                              : step->kind == VALUE_NODE && is_one_to_one(ours) &&
                                    is_one_to_one(theirs) &&
                                    ours->operands.count == theirs->operands.count;
    return is_alike ? SAY(scene, "if the kernel can take either, write `%s|%s`",
                          value_op_names(scene->arena, step), op)
                    : NULL;
}

/* An operand that has the op which the pattern wants below `step`, but that no rule may cover. */
static solder_id barred_operand(const Scene *scene, const Value *step, const solder_tensor *node)
{
    for (uint32_t i = 0; i < node->src_count; i++) {
        const solder_id src = node->src[i];
        if (src == SOLDER_NONE || tensor_at(scene->graph, src)->match_op != SOLDER_OP_LEAF)
            continue;
        for (size_t k = 0; k < step->operands.count; k++)
            if (step->operands.at[k].value &&
                step_has_op(step->operands.at[k].value, scene->graph, src))
                return src;
    }
    return SOLDER_NONE;
}

static Reason unmatchable(const Scene *scene, solder_id id)
{
    return (Reason){.text = SAY(scene, "%s %s, so no rule covers it",
                                tensor_phrase(scene->arena, scene->graph, id),
                                why_unmatchable(scene->graph, id))};
}

static Reason other_structure(const Scene *scene)
{
    const Value *step = scene->site->value;
    const solder_id id = scene->event->node;
    if (id == SOLDER_NONE || !step)
        return (Reason){.text = SAY(scene, "the rule needs that %s", scene->site->claim)};
    const solder_tensor *node = tensor_at(scene->graph, id);
    const char *found = tensor_phrase(scene->arena, scene->graph, id);
    if (step->ops.count > 0 && !step_has_op(step, scene->graph, id))
        return (Reason){.text = SAY(scene, "the rule has %s here, but the graph has %s",
                                    value_op_names(scene->arena, step), found),
                        .advice = advise_on_op(scene, step, id),
                        .kind = tensor_op(scene->graph, id)};
    if (value_is_covered(step) && node->match_op != node->op)
        return unmatchable(scene, id);
    const solder_id barred = barred_operand(scene, step, node);
    return barred == SOLDER_NONE ? other_operands(scene, id) : unmatchable(scene, barred);
}

Reason miss_reason(const Scene *scene)
{
    if (!scene->site)
        return (Reason){.text = "the matcher was not generated from this text of the rule"};
    return scene->site->kind == SITE_CONDITION ? false_condition(scene) : other_structure(scene);
}
