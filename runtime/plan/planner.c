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

static int by_falling_priority(const void *a, const void *b)
{
    const int32_t first = ((const RankedRule *)a)->rule->priority;
    const int32_t second = ((const RankedRule *)b)->rule->priority;
    return (first < second) - (first > second);
}

static int by_index(const void *a, const void *b)
{
    return (int)((const RankedRule *)a)->index - (int)((const RankedRule *)b)->index;
}

static void rank_rules(RankedRule *ranked, const solder_rules *rules)
{
    for (uint32_t i = 0; i < rules->count; i++)
        ranked[i] = (RankedRule){.rule = rules->rules[i], .index = i, .enabled = true};
    qsort(ranked, rules->count, sizeof *ranked, by_name);
    for (size_t i = 0; i < rules->count; i++)
        ranked[i].name_rank = (uint16_t)i;
    qsort(ranked, rules->count, sizeof *ranked, by_falling_priority);
    for (size_t i = 1; i < rules->count; i++)
        ranked[i].priority_rank =
            (uint16_t)(ranked[i - 1].priority_rank +
                       (ranked[i].rule->priority != ranked[i - 1].rule->priority));
    qsort(ranked, rules->count, sizeof *ranked, by_index);
}

/* Gives each op room for all its rules, so that switching one never allocates. */
static void make_room(solder_planner *planner)
{
    for (size_t i = 0; i < planner->rules->count; i++)
        for (const solder_op *op = planner->rules->rules[i]->anchors; *op != SOLDER_OP_LEAF; op++)
            planner->by_op[*op].count++;
    for (uint32_t op = 0; op < planner->op_count; op++) {
        planner->by_op[op].first = planner->anchor_count;
        planner->anchor_count += planner->by_op[op].count;
    }
}

static void index_rules(solder_planner *planner)
{
    for (uint32_t op = 0; op < planner->op_count; op++)
        planner->by_op[op].count = 0;
    for (size_t i = 0; i < planner->rules->count; i++) {
        const RankedRule *ranked = &planner->ranked[i];
        for (const solder_op *op = ranked->rule->anchors; ranked->enabled && *op; op++)
            planner->anchored[planner->by_op[*op].first + planner->by_op[*op].count++] = ranked;
    }
}

static bool build(solder_planner *planner)
{
    planner->op_count = (uint32_t)planner->rules->dialect->op_count + SOLDER_OP_FIRST;
    planner->by_op = solder_pool_zeroed(&planner->pool, planner->op_count, sizeof(Range));
    planner->ranked = solder_pool_alloc(&planner->pool, planner->rules->count, sizeof(RankedRule));
    if (!planner->by_op || !planner->ranked)
        return false;
    make_room(planner);
    planner->anchored =
        solder_pool_alloc(&planner->pool, planner->anchor_count, sizeof *planner->anchored);
    if (!planner->anchored)
        return false;
    rank_rules(planner->ranked, planner->rules);
    index_rules(planner);
    return true;
}

solder_status solder_planner_create(const solder_rules *rules, const solder_allocator *allocator,
                                    solder_planner **planner, solder_error *error)
{
    *planner = NULL;
    if (rules->abi != SOLDER_ABI)
        return solder_fail(error, SOLDER_MISMATCH,
                           "the rules were generated for interface %u, and this runtime has %d: "
                           "run `solder gen` again",
                           rules->abi, SOLDER_ABI);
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
    for (size_t i = 0; i < planner->rules->count; i++) {
        if (strcmp(planner->ranked[i].rule->name, rule) != 0)
            continue;
        planner->ranked[i].enabled = enabled;
        index_rules(planner);
        return true;
    }
    return false;
}
