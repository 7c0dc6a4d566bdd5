#include "gen/match/lower/anchor.h"

static void add_op(Arena *arena, OpList *ops, const Op *op)
{
    for (size_t i = 0; i < ops->count; i++)
        if (ops->at[i] == op)
            return;
    APPEND(arena, ops, op);
}

static void collect_ops(Arena *arena, const Value *value, OpList *ops, bool *seen)
{
    if (seen[value->index])
        return;
    seen[value->index] = true;
    for (size_t i = 0; i < value->ops.count; i++)
        add_op(arena, ops, value->ops.at[i]);
    for (size_t i = 0; i < value->operands.count && value->kind == VALUE_EITHER; i++)
        collect_ops(arena, value->operands.at[i].value, ops, seen);
}

static bool falls_back_to_operand(const Value *either)
{
    const Value *step = either->operands.at[0].value;
    return step->kind == VALUE_NODE && step->operands.count > 0 && step->operands.at[0].value &&
           step->operands.at[0].value->index == either->operands.at[1].value->index;
}

/* What is left of `add?(mul?(n, w), b)` without its optional steps, if that is a node; else the
 * whole. Starting there tries the rule at one op and not at every op that could end it. */
static const Value *find_core(const Value *top)
{
    const Value *value = top;
    while (value->kind == VALUE_VIEWS ||
           (value->kind == VALUE_EITHER && falls_back_to_operand(value)))
        value = value->operands.at[value->operands.count - 1].value;
    return value_is_covered(value) ? value : top;
}

/* The last that will do, since looking down at operands is cheaper than looking up at users. A
 * chain cannot be found from its operands at all, so a value above one comes first. */
const Value *choose_anchor(Arena *arena, const Rule *rule, OpList *ops)
{
    const size_t count = rule->values.count;
    bool *computes = arena_alloc(arena, count, sizeof *computes);
    bool *above_chain = arena_alloc(arena, count, sizeof *above_chain);
    const Value *best = NULL;
    for (size_t i = 0; i < count; i++) {
        const Value *value = rule->values.at[i];
        const Edge *operands = value->operands.at;
        computes[i] = value->kind == VALUE_EITHER
                          ? computes[operands[0].value->index] && computes[operands[1].value->index]
                          : value_is_covered(value);
        above_chain[i] = value->kind == VALUE_CHAIN;
        for (size_t k = 0; k < value->operands.count; k++)
            above_chain[i] |= operands[k].value && above_chain[operands[k].value->index];
        if (computes[i] && value->present == ALWAYS &&
            (!best || above_chain[i] || !above_chain[best->index]))
            best = value;
    }
    if (!best)
        return NULL;
    best = find_core(best);
    collect_ops(arena, best, ops, arena_alloc(arena, count, sizeof(bool)));
    return best;
}
