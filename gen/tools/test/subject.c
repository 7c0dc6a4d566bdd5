#include "gen/tools/test/subject.h"

#include "gen/examples/extent.h"
#include "runtime/graph/plan.h"

#include <solder/memory.h>
#include <string.h>

/* Not a divisor of the usual sizes, so blocks come out uneven. */
enum { THREADS = 3 };

/* A variation may be this much larger than its test. */
enum { SMALL_ADDED_BYTES = 1 << 17, USUAL_ADDED_BYTES = 1 << 22, THOROUGH_ADDED_BYTES = 1 << 25 };

enum { USUAL_WORK = 1 << 23, THOROUGH_WORK = 1 << 26 };

/* These only end a kernel that hangs. Any other device may compile while it runs. */
enum { CPU_SECONDS = 3, OTHER_SECONDS = 60, BYTES_A_SECOND = 1 << 14 };

bool bench_stays_small(const Bench *bench)
{
    return bench->device->is_slow && bench->effort != EFFORT_THOROUGH;
}

Subject subject_open(Arena *arena, Bench *bench, const Example *example, const char *rule)
{
    Subject subject = {arena, bench, example, .rule = rule};
    if (solder_planner_create(bench->rules, NULL, &subject.planner, NULL) != SOLDER_OK)
        arena->exhausted();
    for (size_t i = 0; i < bench->program->rules.count; i++) {
        const Item *syntax = bench->program->rules.at[i]->syntax;
        if (strcmp(syntax->name.text, rule) == 0)
            subject.checked = bench->program->rules.at[i];
        if (syntax->span.source != example->syntax->span.source)
            solder_planner_enable(subject.planner, syntax->name.text, false);
    }
    return subject;
}

void subject_close(const Subject *subject)
{
    solder_planner_destroy(subject->planner);
}

const TestGraph *subject_graph(const Subject *subject, Arena *arena, const Variation *variation)
{
    return apply_variation(arena, subject->bench->program->table, subject->example->syntax,
                           subject->example->graph, variation);
}

SizeList sizes_of_leaves(const Subject *subject, const Variation *variation)
{
    Variation before = *variation;
    memset(before.sizes, 0, sizeof before.sizes);
    before.type = NULL;
    before.reuser = before.reused;
    const TestGraph *graph = subject_graph(subject, subject->arena, &before);
    graph = graph ? graph : subject->example->graph;
    SizeList sizes = {0};
    for (int axis = TEST_RANK - 1; axis >= 0; axis--)
        for (size_t i = 0; i < graph->leaves.count && sizes.count < MOST_SIZES; i++) {
            const int64_t size = graph->tensors.at[graph->leaves.at[i]]->ne[axis];
            bool is_new = size > 1;
            for (size_t k = 0; k < sizes.count; k++)
                is_new &= sizes.at[k] != size;
            if (is_new)
                APPEND(subject->arena, &sizes, size);
        }
    return sizes;
}

/* ---- Plans ---- */

void destroy_trial(const Trial *trial)
{
    if (!trial->graph)
        return;
    solder_plan_destroy(trial->plan);
    solder_graph_destroy(trial->graph);
}

void destroy_trials(TrialList *trials)
{
    for (size_t i = 0; i < trials->count; i++)
        destroy_trial(&trials->at[i]);
    *trials = (TrialList){0};
}

const solder_command *first_command(const Subject *subject, const solder_plan *plan)
{
    for (size_t i = 0; plan && i < plan->commands.count; i++) {
        const char *rule = solder_command_rule(&plan->commands.at[i]);
        if (rule && strcmp(rule, subject->rule) == 0)
            return &plan->commands.at[i];
    }
    return NULL;
}

static int64_t total_bytes(const TestGraph *graph)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < graph->tensors.count; i++)
        bytes += (size_t)graph->tensors.at[i]->base == i ? byte_span(graph->tensors.at[i]) : 0;
    return bytes;
}

static void describe_leaves(Arena *arena, const TestGraph *graph, Trial *trial)
{
    ExecLeaf *leaves = arena_alloc(arena, graph->tensors.count, sizeof *leaves);
    int32_t *ids = arena_alloc(arena, graph->leaves.count, sizeof *ids);
    for (size_t id = 0; id < graph->tensors.count; id++) {
        const TestTensor *tensor = graph->tensors.at[id];
        leaves[id] = (ExecLeaf){tensor->low, tensor->high, tensor->ne[0]};
    }
    for (size_t i = 0; i < graph->leaves.count; i++) {
        const TestTensor *shown = graph->tensors.at[graph->leaves.at[i]];
        ids[i] = shown->base;
        leaves[shown->base].columns = shown->ne[0];
    }
    trial->leaves = leaves;
    trial->leaf_ids = ids;
}

static bool plan_graph(const Subject *subject, const TestGraph *graph, Trial *trial)
{
    const Bench *bench = subject->bench;
    trial->graph =
        test_graph_to_runtime(graph, bench->program->table, solder_rules_dialect(bench->rules));
    if (!trial->graph)
        return false;
    const solder_plan_options options = {
        .size = sizeof options,
        .placed = graph->placed || trial->variation.reuser != trial->variation.reused,
        .provider = kernel_set_provider_for(bench->kernels, trial->graph)};
    solder_planner_plan(subject->planner, trial->graph, &options, &trial->plan, NULL);
    return first_command(subject, trial->plan) && ggml_shares_meaning(bench->ggml, trial->graph) &&
           solder_plan_assign_memory(trial->plan, NULL) == SOLDER_OK;
}

/* Most variations come to nothing, so each is built in memory of its own. */
Trial plan_trial(const Subject *subject, const Variation *variation)
{
    const Bench *bench = subject->bench;
    const int64_t most = total_bytes(subject->example->graph) +
                         (bench_stays_small(bench)           ? SMALL_ADDED_BYTES
                          : bench->effort == EFFORT_THOROUGH ? THOROUGH_ADDED_BYTES
                                                             : USUAL_ADDED_BYTES);
    Arena passing = {.exhausted = subject->arena->exhausted};
    const TestGraph *graph = subject_graph(subject, &passing, variation);
    Trial trial = {*variation, .bytes = graph ? total_bytes(graph) : 0};
    if (graph && trial.bytes <= most && plan_graph(subject, graph, &trial)) {
        describe_leaves(subject->arena, graph, &trial);
    } else {
        destroy_trial(&trial);
        trial.graph = NULL;
        trial.plan = NULL;
    }
    arena_release(&passing);
    return trial;
}

/* ---- Runs ---- */

const ExecReport *run_trials(const Subject *subject, const Trial *trials, size_t count)
{
    const KernelSet *kernels = subject->bench->kernels;
    ExecRequest *requests = arena_alloc(subject->arena, count, sizeof *requests);
    ExecReport *reports = arena_alloc(subject->arena, count, sizeof *reports);
    for (size_t i = 0; i < count; i++) {
        const Variation *variation = &trials[i].variation;
        const solder_id only =
            variation->data_leaf ? trials[i].leaf_ids[variation->data_leaf - 1] : SOLDER_NONE;
        requests[i] = (ExecRequest){
            .plan = trials[i].plan,
            .provider = kernels->provider,
            .threads = THREADS,
            .seed = subject->bench->seed,
            .is_trial = true,
            .threaded = variation->threaded,
            .data = {variation->data, variation->amount, only, trials[i].leaves},
            .statics = kernels->statics,
            .most_work = !variation->name                            ? 0
                         : subject->bench->effort == EFFORT_THOROUGH ? THOROUGH_WORK
                                                                     : USUAL_WORK,
            .most_seconds = (subject->bench->device == CPU_DEVICE ? CPU_SECONDS : OTHER_SECONDS) +
                            trials[i].bytes / BYTES_A_SECOND,
        };
    }
    exec_launch(kernels->module, requests, reports, count, NULL);
    return reports;
}
