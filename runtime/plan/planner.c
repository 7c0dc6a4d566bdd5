/* A set of rules, ranked and indexed by op. */
#include "runtime/plan/planner.h"

#include "runtime/base/error.h"

#include <stdlib.h>

const solder_dialect *solder_rules_dialect(const solder_rules *rules)
{
    return rules->dialect;
}

size_t solder_rules_count(const solder_rules *rules)
{
    return rules->count;
}

const char *solder_rules_name(const solder_rules *rules, size_t rule)
{
    return rules->rules[rule]->name;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const RankedRule *)a)->rule->name, ((const RankedRule *)b)->rule->name);
}

static int by_rank(const void *a, const void *b)
{
    const solder_rule *first = ((const RankedRule *)a)->rule;
    const solder_rule *second = ((const RankedRule *)b)->rule;
    if (first->priority != second->priority)
        return first->priority > second->priority ? -1 : 1;
    if (first->step_count != second->step_count)
        return first->step_count > second->step_count ? -1 : 1;
    return by_name(a, b);
}

static void rank_rules(RankedRule *ranked, const solder_rules *rules)
{
    for (uint32_t i = 0; i < rules->count; i++)
        ranked[i] = (RankedRule){.rule = rules->rules[i], .index = i, .enabled = true};
    qsort(ranked, rules->count, sizeof *ranked, by_name);
    for (uint32_t i = 0; i < rules->count; i++)
        ranked[i].name_rank = i;
    qsort(ranked, rules->count, sizeof *ranked, by_rank);
}

static bool index_rules(solder_planner *planner)
{
    Range *by_op = planner->by_op;
    uint32_t total = 0;
    for (uint32_t i = 0; i < planner->rules->count; i++)
        for (const solder_op *op = planner->ranked[i].rule->anchors; *op != SOLDER_OP_LEAF; op++)
            by_op[*op].count++;
    for (uint32_t op = 0; op < planner->op_count; op++)
        by_op[op].first = total += by_op[op].count;
    planner->anchored = solder_pool_alloc(&planner->pool, total, sizeof *planner->anchored);
    for (uint32_t i = 0; planner->anchored && i < planner->rules->count; i++)
        for (const solder_op *op = planner->ranked[i].rule->anchors; *op != SOLDER_OP_LEAF; op++)
            planner->anchored[--by_op[*op].first] = i;
    return planner->anchored != NULL;
}

static bool build(solder_planner *planner)
{
    planner->op_count = (uint32_t)planner->rules->dialect->op_count + SOLDER_OP_FIRST;
    planner->by_op = solder_pool_zeroed(&planner->pool, planner->op_count, sizeof(Range));
    planner->ranked = solder_pool_alloc(&planner->pool, planner->rules->count, sizeof(RankedRule));
    if (!planner->by_op || !planner->ranked)
        return false;
    rank_rules(planner->ranked, planner->rules);
    return index_rules(planner);
}

solder_status solder_planner_create(const solder_rules *rules, const solder_allocator *allocator,
                                    solder_planner **planner, solder_error *error)
{
    *planner = NULL;
    if ((rules->abi & ~SOLDER_MATCHES_STRUCTURE) != SOLDER_ABI)
        return solder_fail(error, SOLDER_MISMATCH,
                           "the rules were generated for interface %u, and this runtime has %d: "
                           "run `solder gen` again",
                           rules->abi & ~SOLDER_MATCHES_STRUCTURE, SOLDER_ABI);
    Pool pool = solder_pool(allocator);
    solder_planner *created = solder_pool_alloc(&pool, 1, sizeof *created);
    if (!created)
        return solder_fail_memory(error);
    *created = (solder_planner){.pool = pool, .rules = rules};
    if (!build(created)) {
        solder_planner_destroy(created);
        return solder_fail_memory(error);
    }
    *planner = created;
    return SOLDER_OK;
}

void solder_planner_destroy(solder_planner *planner)
{
    if (planner)
        solder_pool_release(&planner->pool);
}

bool solder_planner_enable(solder_planner *planner, const char *rule, bool enabled)
{
    bool found = !rule;
    for (size_t i = 0; i < planner->rules->count; i++) {
        if (rule && strcmp(planner->ranked[i].rule->name, rule) != 0)
            continue;
        planner->ranked[i].enabled = enabled;
        found = true;
    }
    return found;
}
