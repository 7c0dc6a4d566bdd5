#include "gen/tools/run/plugin/gpu/split.h"

#include "gen/text/digest.h"
#include "gen/tools/run/plugin/gpu/policy.h"
#include "gen/tools/run/plugin/gpu/relocate.h"
#include "runtime/sched/windows.h"

/* ---- ggml's part ---- */

/* ggml begins a capture of its own once it has twice seen the same nodes behind the same first one,
 * and aborts if ours is under way. So the first one does nothing, and is never the same. */
enum ggml_status solder_hand_over(HandOver *ggml, struct ggml_tensor **nodes, int count)
{
    GgmlSlice slice;
    ggml->marker.ne[0]++;
    nodes[0] = &ggml->marker;
    return ggml->compute(ggml->backend, solder_abi_slice(&slice, ggml->graph, nodes, count + 1));
}

/* The views go along, since ggml's own patterns name them. */
static enum ggml_status hand_over_step(Script *script, const Step *step)
{
    Split *split = (Split *)script;
    const solder_graph *graph = script->plan->graph;
    const solder_command *first = &script->plan->commands.at[step->commands.first];
    const solder_id end =
        solder_next_compute_node(graph, solder_command_node_id(first + step->commands.count - 1));
    int count = 0;
    for (solder_id id = solder_command_node_id(first); id < end; id++)
        if (graph->tensors.at[id].op != SOLDER_OP_LEAF)
            split->nodes[++count] = solder_graph_host(graph, id);
    solder_moves_apply(&split->moves);
    const enum ggml_status status = solder_hand_over(split->ggml, split->nodes, count);
    solder_moves_undo(&split->moves);
    return status;
}

/* ---- Making one ---- */

static GraphOutcome judge_plan(const solder_plan *plan)
{
    GraphOutcome outcome = GRAPH_HAS_NO_GAIN;
    for (uint32_t i = 0; i < plan->commands.count; i++) {
        const solder_command *command = &plan->commands.at[i];
        if (command->kernel != SOLDER_KERNEL_NODE)
            outcome = GRAPH_TAKEN;
        else if (solder_may_need_the_host(solder_command_node(command)))
            return GRAPH_NEEDS_THE_HOST;
    }
    return outcome;
}

/* The last node's name tells apart the splits of a model's layers. */
static uint64_t find_kind(const solder_plan *plan)
{
    const solder_graph *graph = plan->graph;
    Digest digest = EMPTY_DIGEST;
    for (uint32_t i = 0; i < plan->commands.count; i++) {
        const solder_command *command = &plan->commands.at[i];
        digest_add_text(&digest, command->kernel_name);
        if (command->kernel != SOLDER_KERNEL_NODE)
            digest_add(&digest, graph->tensors.at[solder_command_node_id(command)].ne,
                       sizeof graph->tensors.at->ne);
    }
    digest_add_text(&digest, graph->details.at[graph->details.count - 1].name);
    return digest.hash;
}

Split *solder_split_create(solder_plan *plan, const SharedState *shared, HandOver *ggml)
{
    Pool pool = solder_pool(NULL);
    Split *split = solder_pool_alloc(&pool, 1, sizeof *split);
    if (!split)
        return NULL;
    *split = (Split){
        {plan, .hand_over = hand_over_step}, pool, .outcome = judge_plan(plan), .ggml = ggml};
    if (split->outcome != GRAPH_TAKEN)
        return split;
    split->kind = find_kind(plan);
    if (solder_list_steps(plan, &split->pool, &split->script.steps) &&
        (plan->placed || (solder_chain_plan(plan, !shared->no_early) &&
                          solder_relocate(plan, &split->script.steps))))
        return split;
    solder_split_destroy(split);
    return NULL;
}

void solder_split_destroy(Split *split)
{
    solder_split_release_kernels(split);
    solder_pool_release(&split->pool);
}

/* ---- Addresses ---- */

static void *locate(void *graph, solder_id storage)
{
    return ((struct ggml_tensor *)solder_graph_host(graph, storage))->data;
}

static bool list_moves(Split *split, char *arena)
{
    const solder_plan *plan = split->script.plan;
    for (solder_id id = 0; (uint32_t)id < plan->graph->tensors.count; id++) {
        const solder_tensor *tensor = &plan->graph->tensors.at[id];
        struct ggml_tensor *host = solder_graph_host(plan->graph, id);
        if (plan->arena_offsets[tensor->base] == NO_OFFSET)
            continue;
        char *place = arena + plan->arena_offsets[tensor->base] + tensor->offset;
        const Copy home = {host->data, place, (size_t)tensor->bytes};
        if (!PUSH(&split->pool, &split->moves, (Move){host, .to = place}) ||
            (tensor->flags & SOLDER_OUTPUT && tensor->bytes > 0 &&
             !PUSH(&split->pool, &split->script.copies, home)))
            return false;
    }
    return true;
}

static bool tally(Split *split, atomic_ullong *counter, uint32_t amount)
{
    for (uint32_t i = 0; i < split->tallies.count; i++) {
        if (split->tallies.at[i].counter == counter) {
            split->tallies.at[i].amount += amount;
            return true;
        }
    }
    return PUSH(&split->pool, &split->tallies, (Tally){counter, amount});
}

static atomic_ullong *counter_of_group(const solder_plan *plan, const PlanGroup *group,
                                       const LoadedRules *loaded, size_t gpu)
{
    if (group->rule)
        return &solder_shared_rule(loaded, group->rule)->fired_on_gpu[gpu];
    const struct ggml_tensor *node =
        solder_graph_host(plan->graph, plan->covers.at[group->covers.first]);
    SharedOp *op = &loaded->shared->unfused[node->op % MOST_OPS];
    if (!op->name[0])
        snprintf(op->name, sizeof op->name, "%s", ggml_op_name(node->op));
    return &op->nodes;
}

static bool list_tallies(Split *split, const LoadedRules *loaded, size_t gpu)
{
    const solder_plan *plan = split->script.plan;
    SharedGpu *counts = &loaded->shared->gpus[gpu];
    uint32_t early = 0;
    for (uint32_t i = 0; i < plan->commands.count; i++)
        early += plan->commands.at[i].early;
    for (uint32_t i = 0; i < plan->groups.count; i++)
        if (!tally(split, counter_of_group(plan, &plan->groups.at[i], loaded, gpu), 1))
            return false;
    return tally(split, &counts->nodes, plan->covers.count) &&
           tally(split, &counts->commands, plan->commands.count) &&
           tally(split, &counts->early, early);
}

solder_status solder_split_bind(Split *split, char *arena, const LoadedRules *loaded, size_t gpu,
                                solder_error *error)
{
    Script *script = &split->script;
    const solder_plan *plan = script->plan;
    const Storages storages = {arena, locate, (void *)plan->graph};
    Windows windows;
    const solder_status status =
        solder_windows_find(&windows, plan, &storages, &split->pool, error);
    if (status != SOLDER_OK)
        return status;
    script->commands =
        solder_pool_zeroed(&split->pool, plan->commands.count, sizeof *script->commands);
    split->nodes =
        solder_pool_alloc(&split->pool, plan->graph->tensors.count + 1, sizeof *split->nodes);
    if (!script->commands || !split->nodes || !list_moves(split, arena) ||
        !list_tallies(split, loaded, gpu))
        return solder_fail_memory(error);
    for (uint32_t i = 0; i < plan->commands.count; i++) {
        const solder_command *command = &plan->commands.at[i];
        if (command->kernel != SOLDER_KERNEL_NODE)
            script->commands[i].call = (solder_call){
                sizeof(solder_call), command, &windows.at[command->bindings.first], .workers = 1};
    }
    return SOLDER_OK;
}

/* ---- Kernels ---- */

solder_status solder_split_prepare(Split *split, const solder_provider *providers,
                                   solder_error *error)
{
    for (uint32_t i = 0; !split->is_prepared && i < split->script.plan->commands.count; i++) {
        ReadyCommand *ready = &split->script.commands[i];
        if (!ready->call.command)
            continue;
        const solder_provider *provider = solder_provider_find(providers, &ready->call, NULL);
        solder_error cause = {SOLDER_INVALID, "it declined a match that it had accepted"};
        if (!provider ||
            solder_kernel_prepare(&ready->kernel, provider, &ready->call, &cause) != SOLDER_OK)
            return solder_fail(error, SOLDER_FAILED, "kernel %s: %s",
                               ready->call.command->kernel_name, cause.message);
    }
    split->is_prepared = true;
    return SOLDER_OK;
}

void solder_split_release_kernels(Split *split)
{
    for (uint32_t i = 0; split->script.commands && i < split->script.plan->commands.count; i++) {
        solder_kernel_release(&split->script.commands[i].kernel);
        split->script.commands[i].kernel = (ReadyKernel){0};
    }
    split->is_prepared = false;
}

void solder_split_print(const Split *split, const RecordingFacts *facts, FILE *stream)
{
    const solder_plan *plan = split->script.plan;
    for (uint32_t s = 0; s < split->script.steps.count; s++) {
        const Step *step = &split->script.steps.at[s];
        const solder_command *command = &plan->commands.at[step->commands.first];
        fprintf(stream, "solder: %5u %-5s %s", step->commands.first,
                s == 0                   ? "first"
                : facts->enters_early[s] ? "early"
                                         : "after",
                step->is_fused ? "" : "ggml: ");
        for (uint32_t i = 0; i < step->commands.count; i++)
            fprintf(stream, "%s ", command[i].kernel_name);
        const struct ggml_tensor *last = solder_command_node(command + step->commands.count - 1);
        fprintf(stream, "-> %s\n", last->name);
    }
}
