#include "gen/tools/run/plugin/gpu/takeover.h"

#include "gen/tools/run/plugin/gpu/policy.h"

enum {
    MOST_CHANGES = 16,   /* after so many plans that served once, a graph must first repeat */
    RETRY_INTERVAL = 64, /* but one in so many is still tried, since it may be an old one rebuilt */
    RUNS_TO_PASS_ON = 16, /* a recording with fewer may be one of several that take turns */
    MOST_LABELS = 1 << 30
};

/* Microseconds. */
typedef struct {
    int64_t begun, planned, prepared, recorded;
} Times;

/* ---- Which graphs ---- */

static GraphOutcome judge(GpuBackend *backend, struct ggml_cgraph *graph)
{
    const LoadedRules *loaded = backend->loaded;
    const uint64_t uid = loaded->abi.has_slices ? solder_abi_uid(graph) : 0;
    JudgedGraph *judged = &backend->judged[uid % REMEMBERED_UIDS];
    if (uid != 0 && judged->uid == uid)
        return judged->outcome;
    *judged = (JudgedGraph){uid, solder_judge_graph(loaded, backend->ggml.backend, graph)};
    if (judged->outcome == GRAPH_TAKEN && backend->changes >= MOST_CHANGES &&
        ++backend->changes % RETRY_INTERVAL != 0)
        return GRAPH_KEEPS_CHANGING;
    return judged->outcome;
}

static void note_change(GpuBackend *backend, const Split *split)
{
    if (backend->changes == 0)
        backend->changing_kind = split->kind;
    backend->changes += split->kind == backend->changing_kind;
}

static GraphOutcome give_up(GpuBackend *backend, Split *split, const solder_error *why)
{
    solder_backend_warn(backend, "a graph", why);
    if (!split)
        return GRAPH_FAILED;
    if (split->recording)
        backend->driver->discard(split->recording);
    split->recording = NULL;
    solder_split_release_kernels(split);
    return split->outcome = GRAPH_FAILED;
}

/* ---- A new graph ---- */

static solder_status bind(GpuBackend *backend, Split *split, solder_error *error)
{
    const solder_plan *plan = split->script.plan;
    if (!solder_passes_verifier(backend->loaded, plan))
        return solder_fail(error, SOLDER_INVALID, "the verifier rejected its plan");
    split->script.first_label = backend->next_label;
    backend->next_label = (backend->next_label + (int32_t)plan->commands.count) % MOST_LABELS;
    char *arena = solder_backend_arena(backend, plan->arena_bytes, error);
    return arena ? solder_split_bind(split, arena, backend->loaded, backend->number, error)
                 : SOLDER_NO_MEMORY;
}

/* Returns NULL after a warning. */
static Split *find_split(GpuBackend *backend, struct ggml_cgraph *graph)
{
    const solder_plan *plan = solder_ggml_plan(backend->fusion, graph);
    if (solder_ggml_error(backend->fusion)->status != SOLDER_OK) {
        give_up(backend, NULL, solder_ggml_error(backend->fusion));
        return NULL;
    }
    void **attachment = solder_ggml_attachment(backend->fusion);
    if (*attachment) {
        backend->changes = 0;
        return *attachment;
    }
    solder_error error;
    Split *split =
        solder_split_create((solder_plan *)plan, backend->loaded->shared, &backend->ggml);
    if (!split) {
        solder_fail_memory(&error);
        give_up(backend, NULL, &error);
        return NULL;
    }
    split->next = backend->splits;
    *attachment = backend->splits = split;
    note_change(backend, split);
    if (split->outcome == GRAPH_TAKEN && bind(backend, split, &error) != SOLDER_OK)
        give_up(backend, split, &error);
    return split;
}

/* ---- Recording ---- */

/* Updating a recording is faster than building one, and takes no more of the GPU's memory. */
static Recording *take_older_recording(GpuBackend *backend, const Split *split)
{
    Split *oldest = NULL;
    for (Split *other = backend->splits; other; other = other->next)
        if (other->recording && other->kind == split->kind && other->runs >= RUNS_TO_PASS_ON &&
            (!oldest || other->last_run < oldest->last_run))
            oldest = other;
    if (!oldest)
        return NULL;
    Recording *recording = oldest->recording;
    oldest->recording = NULL;
    solder_split_release_kernels(oldest);
    return recording;
}

static solder_status prepare(GpuBackend *backend, Split *split, solder_error *error)
{
    solder_status status = backend->driver->select(backend->gpu, error);
    if (status == SOLDER_OK)
        status = solder_split_prepare(split, backend->providers, error);
    for (uint32_t i = 0; i < split->script.plan->commands.count && status == SOLDER_OK; i++)
        if (split->script.commands[i].call.command)
            status = backend->driver->finish_kernel(&split->script.commands[i].kernel, error);
    return status;
}

static void show(const GpuBackend *backend, const Split *split, const RecordingFacts *facts,
                 const Times *times)
{
    const solder_plan *plan = split->script.plan;
    bool is_new_kind = true;
    for (const Split *other = backend->splits; other; other = other->next)
        is_new_kind &= other == split || other->kind != split->kind;
    if (is_new_kind)
        solder_split_print(split, facts, stderr);
    fprintf(stderr,
            "solder: %s a graph on %s: %u commands in %zu launches, %zu early and %zu full edges; "
            "%jd KiB of arena, %u outputs copied; %jd us to plan, %jd to prepare, %jd to record\n",
            facts->was_updated ? "updated" : "recorded",
            backend->loaded->shared->gpus[backend->number].name, plan->commands.count, facts->nodes,
            facts->early_edges, facts->full_edges, (intmax_t)(plan->arena_bytes >> 10),
            split->script.copies.count, (intmax_t)(times->planned - times->begun),
            (intmax_t)(times->prepared - times->planned),
            (intmax_t)(times->recorded - times->prepared));
}

static solder_status record(GpuBackend *backend, Split *split, int64_t begun, solder_error *error)
{
    Times times = {begun, .planned = ggml_time_us()};
    split->recording = take_older_recording(backend, split);
    split->runs = 0;
    solder_status status = prepare(backend, split, error);
    if (status != SOLDER_OK)
        return status;
    times.prepared = ggml_time_us();
    RecordingFacts facts = {
        .enters_early = solder_pool_zeroed(&split->pool, split->script.steps.count, sizeof(bool))};
    if (!facts.enters_early)
        return solder_fail_memory(error);
    status = solder_backend_record(backend, split, &facts, error);
    times.recorded = ggml_time_us();
    backend->loaded->shared->gpus[backend->number].recordings += status == SOLDER_OK;
    if (status == SOLDER_OK && backend->loaded->shared->show)
        show(backend, split, &facts, &times);
    solder_pool_free(&split->pool, facts.enters_early);
    return status;
}

/* ---- Checking ---- */

typedef struct {
    GpuBackend *backend;
    Split *split;
} CheckedSplit;

/* It waits first, since ggml would let the node overlap one that is not its usual neighbor. */
static bool run_node(void *context, struct ggml_tensor *node)
{
    const CheckedSplit *run = context;
    struct ggml_tensor *nodes[] = {NULL, node};
    ggml_backend_synchronize(run->backend->ggml.backend);
    return solder_hand_over(&run->backend->ggml, nodes, 1) == GGML_STATUS_SUCCESS;
}

static bool run_command(void *context, size_t command)
{
    const CheckedSplit *run = context;
    const GpuBackend *backend = run->backend;
    solder_error error;
    if (backend->driver->run_command(backend->gpu, &run->split->script, command, &error) ==
        SOLDER_OK)
        return true;
    print_fault(backend->loaded->shared, "%s", error.message);
    return false;
}

static enum ggml_status check(GpuBackend *backend, Split *split)
{
    const CheckedRun run = {split->script.plan, &(CheckedSplit){backend, split}, run_node,
                            run_command};
    solder_moves_apply(&split->moves);
    const bool ran = solder_check_plan(&backend->checker, &run);
    solder_moves_undo(&split->moves);
    bool copied = ran;
    for (uint32_t i = 0; copied && i < split->script.copies.count; i++) {
        const Copy *copy = &split->script.copies.at[i];
        copied = solder_checker_copy(&backend->checker, copy->to, copy->from, copy->bytes);
    }
    return copied ? GGML_STATUS_SUCCESS : GGML_STATUS_FAILED;
}

/* ---- Running ---- */

/* Unless the result is GRAPH_TAKEN, nothing has run. */
static GraphOutcome run_split(GpuBackend *backend, Split *split, int64_t begun,
                              enum ggml_status *status)
{
    solder_error error;
    if (solder_is_checking(backend->loaded->shared)) {
        if (prepare(backend, split, &error) != SOLDER_OK)
            return give_up(backend, split, &error);
        *status = check(backend, split);
        return GRAPH_TAKEN;
    }
    if (!split->recording && record(backend, split, begun, &error) != SOLDER_OK)
        return give_up(backend, split, &error);
    bool started = false;
    if (backend->driver->replay(backend->gpu, split->recording, &started, &error) == SOLDER_OK)
        return GRAPH_TAKEN;
    if (!started)
        return give_up(backend, split, &error);
    print_fault(backend->loaded->shared, "%s", error.message);
    *status = GGML_STATUS_FAILED;
    return GRAPH_TAKEN;
}

static GraphOutcome try_graph(GpuBackend *backend, struct ggml_cgraph *graph,
                              enum ggml_status *status)
{
    const int64_t begun = backend->loaded->shared->show ? ggml_time_us() : 0;
    if (!solder_backend_start(backend))
        return GRAPH_FAILED;
    solder_backend_report_fault(backend);
    Split *split = find_split(backend, graph);
    if (!split || split->outcome != GRAPH_TAKEN)
        return split ? split->outcome : GRAPH_FAILED;
    const GraphOutcome outcome = run_split(backend, split, begun, status);
    split->runs++;
    split->last_run = ++backend->runs;
    for (uint32_t i = 0; outcome == GRAPH_TAKEN && i < split->tallies.count; i++)
        *split->tallies.at[i].counter += split->tallies.at[i].amount;
    return outcome;
}

enum ggml_status solder_take_over(GpuBackend *backend, struct ggml_cgraph *graph,
                                  BackendCompute *compute)
{
    enum ggml_status status = GGML_STATUS_SUCCESS;
    backend->ggml.compute = compute;
    backend->ggml.graph = graph;
    GraphOutcome outcome = judge(backend, graph);
    if (outcome == GRAPH_TAKEN)
        outcome = try_graph(backend, graph, &status);
    backend->loaded->shared->gpus[backend->number].graphs[outcome]++;
    return outcome == GRAPH_TAKEN ? status : compute(backend->ggml.backend, graph);
}
