#include "gen/tools/test/subject.h"

#include "gen/examples/extent.h"
#include "runtime/graph/plan.h"

#include <solder/memory.h>
#include <string.h>

/* Not a divisor of the usual sizes, so blocks come out uneven. */
enum { THREADS = 3 };

enum { MOST_SIZES = 12 }; /* that vary */

/* A variation may be this much larger than its test. */
enum { SMALL_ADDED_BYTES = 1 << 17, USUAL_ADDED_BYTES = 1 << 22, THOROUGH_ADDED_BYTES = 1 << 25 };

enum { USUAL_WORK = 1 << 23, THOROUGH_WORK = 1 << 26 };

/* These only end a kernel that hangs. Any other device may compile while it runs. */
enum { CPU_SECONDS = 3, OTHER_SECONDS = 60, BYTES_A_SECOND = 1 << 14 };

bool bench_stays_small(const Bench *bench)
{
    return bench->device->is_slow && bench->effort != EFFORT_THOROUGH;
}

static bool is_hand_written(const Rule *rule)
{
    for (size_t i = 0; i < rule->variants.count; i++)
        for (size_t k = 0; k < rule->variants.at[i]->commands.count; k++)
            if (!rule->variants.at[i]->commands.at[k]->generated)
                return true;
    return false;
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
    subject.is_hand_written = subject.checked && is_hand_written(subject.checked);
    subject.is_scrutinized =
        bench->effort == EFFORT_THOROUGH ||
        (bench->effort == EFFORT_USUAL && subject.is_hand_written && bench->has_user_kernels);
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

bool steps_fit(const Subject *subject, const Variation *variation)
{
    Arena passing = {.exhausted = subject->arena->exhausted};
    const bool fit = subject_graph(subject, &passing, variation) != NULL;
    arena_release(&passing);
    return fit;
}

SizeList sizes_of_leaves(const Subject *subject, const Variation *variation)
{
    const TestGraph *graph = subject->example->graph;
    SizeList sizes = {0};
    for (int axis = TEST_RANK - 1; axis >= 0; axis--)
        for (size_t i = 0; i < graph->leaves.count && sizes.count < MOST_SIZES; i++) {
            const int64_t size = grown_leaf(variation, graph, i).ne[axis];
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

static bool binds(const solder_command *command, size_t tensor)
{
    for (size_t i = 0; i < command->bindings.count; i++)
        if ((size_t)solder_command_binding(command, i)->tensor == tensor)
            return true;
    return false;
}

/* Tensors may overlap only for the kernel that allows it, and not for a smaller match's leftovers.
 */
static bool fires(const Subject *subject, const Trial *trial)
{
    const solder_command *command = first_command(subject, trial->plan);
    const Edit *address = find_edit(&trial->variation, EDIT_ADDRESS);
    return command &&
           (!address || (binds(command, address->target) && binds(command, address->part)));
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
        .placed = graph->placed || find_edit(&trial->variation, EDIT_ADDRESS),
        .provider = kernel_set_provider_for(bench->kernels, trial->graph)};
    solder_planner_plan(subject->planner, trial->graph, &options, &trial->plan, NULL);
    return fires(subject, trial) && ggml_shares_meaning(bench->ggml, trial->graph) &&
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

int64_t bytes_if_fires(const Subject *subject, const Variation *variation)
{
    const Trial trial = plan_trial(subject, variation);
    destroy_trial(&trial);
    return trial.plan ? trial.bytes + 1 : 0;
}

/* ---- Runs ---- */

static ExecData data_of(const Trial *trial)
{
    const Edit *edit = find_edit(&trial->variation, EDIT_DATA);
    if (!edit)
        return (ExecData){DATA_ORDINARY, 0, SOLDER_NONE, trial->leaves};
    const solder_id only =
        edit->data.leaf == EVERY ? SOLDER_NONE : trial->leaf_ids[edit->data.leaf];
    return (ExecData){edit->data.kind, edit->data.amount, only, trial->leaves};
}

const ExecReport *run_trials(const Subject *subject, const Trial *trials, size_t count)
{
    const KernelSet *kernels = subject->bench->kernels;
    ExecRequest *requests = arena_alloc(subject->arena, count, sizeof *requests);
    ExecReport *reports = arena_alloc(subject->arena, count, sizeof *reports);
    for (size_t i = 0; i < count; i++) {
        const Variation *variation = &trials[i].variation;
        requests[i] = (ExecRequest){
            .plan = trials[i].plan,
            .provider = kernels->provider,
            .threads = THREADS,
            .seed = subject->bench->seed,
            .is_trial = true,
            .threaded = find_edit(variation, EDIT_THREADS) != NULL,
            .data = data_of(&trials[i]),
            .own_memory = kernels->own_memory,
            .most_work = variation->count == 0                       ? 0
                         : subject->bench->effort == EFFORT_THOROUGH ? THOROUGH_WORK
                                                                     : USUAL_WORK,
            .most_seconds = (subject->bench->device == CPU_DEVICE ? CPU_SECONDS : OTHER_SECONDS) +
                            trials[i].bytes / BYTES_A_SECOND,
        };
    }
    exec_launch(kernels->module, requests, reports, count, NULL);
    return reports;
}
