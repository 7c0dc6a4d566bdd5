#include "gen/tools/suggest/proof.h"

#include "gen/tools/compile/module.h"

#include <string.h>

typedef struct {
    Diagnostics *diagnostics;
    const solder_rules *rules;
    solder_planner *planner;
    solder_error error;
} ProofRun;

/* The compiled rules have their own copy of the op table, with the same numbers. */
static solder_status copy_graph(ProofRun *b, const Sample *sample, bool reserves,
                                solder_graph *copy)
{
    solder_status status = SOLDER_OK;
    for (solder_id id = 0; (size_t)id < solder_graph_count(sample->graph) && status == SOLDER_OK;
         id++) {
        solder_tensor_info info = {.size = sizeof info};
        solder_graph_get(sample->graph, id, &info);
        info.flags |= reserves && sample->nodes[id].fused ? SOLDER_RESERVED : 0;
        status = solder_graph_add(copy, &info, &b->error);
    }
    return status;
}

static void count_fires(const ProofRun *b, const Sample *sample, const solder_plan *plan,
                        Yield *yields)
{
    for (size_t rule = 0; rule < solder_rules_count(b->rules); rule++) {
        const size_t before = yields[rule].fires;
        for (size_t group = 0; group < solder_plan_group_count(plan); group++) {
            const char *name = solder_plan_group_rule(plan, group);
            if (!name || strcmp(name, solder_rules_name(b->rules, rule)) != 0)
                continue;
            NodeSet nodes;
            nodes.at = solder_plan_group_covers(plan, group, &nodes.count);
            yields[rule].fires++;
            yields[rule].commands += nodes.count - 1;
            yields[rule].bytes += (double)bytes_saved(sample, nodes);
        }
        yields[rule].graphs += yields[rule].fires > before;
    }
}

static bool plan_sample(ProofRun *b, const Sample *sample, bool reserves, Yield *yields)
{
    solder_graph *copy = solder_graph_create(solder_rules_dialect(b->rules), "",
                                             solder_graph_release(sample->graph), NULL);
    const solder_plan_options options = {.size = sizeof options, .placed = sample->placed};
    solder_plan *plan = NULL;
    if (copy && copy_graph(b, sample, reserves, copy) == SOLDER_OK)
        solder_planner_plan(b->planner, copy, &options, &plan, &b->error);
    const bool planned = plan != NULL;
    if (planned)
        count_fires(b, sample, plan, yields);
    else
        report_error(b->diagnostics, NOWHERE, "%s", copy ? b->error.message : "out of memory");
    solder_plan_destroy(plan);
    solder_graph_destroy(copy);
    return planned;
}

static Yield *plan_samples(ProofRun *b, const SampleList *samples, bool reserves)
{
    Yield *yields =
        arena_alloc(b->diagnostics->arena, solder_rules_count(b->rules), sizeof *yields);
    for (size_t i = 0; i < samples->count; i++)
        if (!plan_sample(b, samples->at[i], reserves, yields))
            return NULL;
    return yields;
}

bool yields_more(const Yield *a, const Yield *b)
{
    return a->commands != b->commands ? a->commands > b->commands : a->bytes > b->bytes;
}

static size_t count_better(const ProofRun *b, const Yield *yields, size_t rule)
{
    size_t better = 0;
    for (size_t other = 0; other < solder_rules_count(b->rules); other++)
        better += other < rule ? !yields_more(&yields[rule], &yields[other])
                               : yields_more(&yields[other], &yields[rule]);
    return better;
}

/* Leaving out a rule that fired changes what the others get, so this goes round again. */
static const Yield *settle(ProofRun *b, const SampleList *samples, size_t most)
{
    for (;;) {
        const Yield *beside = plan_samples(b, samples, true);
        const Yield *alone = beside ? plan_samples(b, samples, false) : NULL;
        if (!alone)
            return NULL;
        bool is_settled = true;
        for (size_t rule = 0; rule < solder_rules_count(b->rules); rule++) {
            if (beside[rule].fires && alone[rule].fires && count_better(b, beside, rule) < most)
                continue;
            solder_planner_enable(b->planner, solder_rules_name(b->rules, rule), false);
            is_settled &= beside[rule].fires + alone[rule].fires == 0;
        }
        if (is_settled)
            return beside;
    }
}

const Yield *try_rules(Diagnostics *diagnostics, const Generated *generated,
                       const SampleList *samples, size_t most)
{
    CompileJob job = {0};
    APPEND(diagnostics->arena, &job.flags, "-O0");
    job_add_rules(diagnostics->arena, &job, generated);
    RuleModule module;
    if (!rule_module_load(diagnostics, &job, generated, &module))
        return NULL;
    ProofRun proof = {diagnostics, .rules = module.rules};
    const Yield *yields = NULL;
    if (solder_planner_create(module.rules, NULL, &proof.planner, &proof.error) == SOLDER_OK)
        yields = settle(&proof, samples, most);
    else
        report_error(diagnostics, NOWHERE, "%s", proof.error.message);
    solder_planner_destroy(proof.planner);
    rule_module_unload(&module);
    return yields;
}
