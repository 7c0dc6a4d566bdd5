#include "gen/tools/run/plugin/launch.h"

#include "gen/tools/run/plugin/check.h"
#include "runtime/base/error.h"
#include "runtime/graph/provider.h"

#include <solder/memory.h>

typedef struct {
    Launch *launch;
    ReadyKernel kernel;
    solder_call call;
} Step;

struct Launch {
    Pool pool;
    const LoadedRules *loaded;
    const solder_plan *plan;
    VECTOR(SharedRule *) fires; /* one for each fused group */
    Step *steps;                /* by command */
    bool knows_readers;
    size_t threads;
    struct ggml_context *context;
    struct ggml_cgraph *graph;  /* has a node for each command */
    struct ggml_cgraph *single; /* has room for one, to check with */
    char *scratch;
    char *temporaries;
    size_t temporary_bytes; /* for each thread */
    _Atomic(const Step *) failed;
    int error_code;
};

/* Each of ggml's threads calls this, and waits for the others after it. */
static void run_step(struct ggml_tensor *node, int thread, int threads, void *context)
{
    (void)node;
    const Step *step = context;
    Launch *launch = step->launch;
    solder_call call = step->call;
    call.worker = (size_t)thread;
    call.temporary = launch->temporaries + call.worker * launch->temporary_bytes;
    const size_t blocks = step->kernel.prepared.blocks;
    const size_t end = blocks * (call.worker + 1) / (size_t)threads;
    for (size_t block = blocks * call.worker / (size_t)threads; block < end; block++) {
        const int code = solder_kernel_enqueue(&step->kernel, &call, block, blocks, NULL);
        const Step *none = NULL;
        if (code != 0 && atomic_compare_exchange_strong(&launch->failed, &none, step))
            launch->error_code = code;
    }
}

static size_t align_up(size_t bytes)
{
    return (bytes + SOLDER_ARENA_ALIGNMENT - 1) & ~(size_t)(SOLDER_ARENA_ALIGNMENT - 1);
}

static char *allocate_aligned(Launch *launch, size_t bytes)
{
    char *block = solder_pool_alloc(&launch->pool, 1, bytes + SOLDER_ARENA_ALIGNMENT);
    return block ? block + (align_up((uintptr_t)block) - (uintptr_t)block) : NULL;
}

static solder_window window_of(const Launch *launch, const solder_binding *binding)
{
    const solder_plan *plan = launch->plan;
    solder_window window = solder_binding_window(plan, binding);
    if (binding->tensor == SOLDER_NONE)
        window.data = launch->scratch + plan->scratch.at[binding->scratch].offset;
    else
        window.data = ((struct ggml_tensor *)solder_graph_host(plan->graph, binding->tensor))->data;
    return window;
}

static solder_status prepare_step(Launch *launch, const solder_command *command, Step *step,
                                  solder_window *windows, solder_error *error)
{
    for (size_t i = 0; i < solder_command_binding_count(command); i++)
        windows[i] = window_of(launch, solder_command_binding(command, i));
    *step =
        (Step){launch, .call = {sizeof step->call, command, windows, .workers = launch->threads}};
    const solder_provider *provider =
        solder_provider_find(&launch->loaded->users, &step->call, NULL);
    if (!provider)
        return solder_fail(error, SOLDER_INVALID,
                           "the kernel %s declined a match that it had accepted",
                           command->kernel_name);
    const solder_status status = solder_kernel_prepare(&step->kernel, provider, &step->call, error);
    const size_t bytes = align_up(step->kernel.prepared.temporary_bytes);
    if (bytes > launch->temporary_bytes)
        launch->temporary_bytes = bytes;
    return status;
}

static struct ggml_tensor *make_custom_node(Launch *launch, Step *step)
{
    const solder_command *command = step->call.command;
    struct ggml_tensor *node = ggml_custom_4d(launch->context, GGML_TYPE_F32, 1, 1, 1, 1, NULL, 0,
                                              run_step, GGML_N_TASKS_MAX, step);
    if (command == launch->plan->commands.at || command[-1].group != command->group)
        launch->fires.at[launch->fires.count++] =
            solder_shared_rule(launch->loaded, solder_command_rule(command));
    node->flags |= launch->loaded->abi.compute_flag;
    return ggml_set_name(node, solder_command_kernel_name(command));
}

static solder_status prepare(Launch *launch, solder_error *error)
{
    const solder_plan *plan = launch->plan;
    const size_t count = plan->commands.count;
    const size_t bytes = ggml_graph_overhead_custom(count, false) +
                         ggml_graph_overhead_custom(1, false) + count * ggml_tensor_overhead();
    char *memory = allocate_aligned(launch, bytes);
    Step *steps = launch->steps = solder_pool_zeroed(&launch->pool, count, sizeof *steps);
    solder_window *windows =
        solder_pool_alloc(&launch->pool, plan->bindings.count, sizeof *windows);
    launch->scratch = allocate_aligned(launch, (size_t)solder_plan_arena_bytes(plan));
    if (!memory || !steps || !windows || !launch->scratch ||
        !RESERVE(&launch->pool, &launch->fires, plan->groups.count))
        return solder_fail_memory(error);

    launch->context = ggml_init((struct ggml_init_params){bytes, memory, .no_alloc = true});
    launch->graph = ggml_new_graph_custom(launch->context, count, false);
    launch->single = ggml_new_graph_custom(launch->context, 1, false);
    for (size_t i = 0; i < count; i++) {
        const solder_command *command = &plan->commands.at[i];
        if (command->kernel == SOLDER_KERNEL_NODE) {
            ggml_graph_add_node(launch->graph, solder_command_node(command));
            continue;
        }
        const solder_status status =
            prepare_step(launch, command, &steps[i], &windows[command->bindings.first], error);
        if (status != SOLDER_OK)
            return status;
        ggml_graph_add_node(launch->graph, make_custom_node(launch, &steps[i]));
    }
    launch->temporaries = allocate_aligned(launch, launch->threads * launch->temporary_bytes);
    return launch->temporaries ? SOLDER_OK : solder_fail_memory(error);
}

Launch *solder_launch_create(const LoadedRules *loaded, const solder_plan *plan, size_t threads,
                             bool knows_readers, solder_error *error)
{
    Pool pool = solder_pool(NULL);
    Launch *launch = solder_pool_alloc(&pool, 1, sizeof *launch);
    if (!launch) {
        solder_fail_memory(error);
        return NULL;
    }
    *launch = (Launch){.pool = pool,
                       .loaded = loaded,
                       .plan = plan,
                       .knows_readers = knows_readers,
                       .threads = threads};
    if (prepare(launch, error) == SOLDER_OK)
        return launch;
    solder_launch_destroy(launch);
    return NULL;
}

void solder_launch_destroy(Launch *launch)
{
    if (!launch)
        return;
    for (size_t i = 0; launch->steps && i < launch->plan->commands.count; i++)
        solder_kernel_release(&launch->steps[i].kernel);
    ggml_free(launch->context);
    solder_pool_release(&launch->pool);
}

size_t solder_launch_threads(const Launch *launch)
{
    return launch->threads;
}

/* ---- Checking ---- */

typedef struct {
    Launch *launch;
    struct ggml_cplan *cplan;
    CpuCompute *compute;
    enum ggml_status status;
} CheckedLaunch;

static bool run_node(void *context, struct ggml_tensor *node)
{
    CheckedLaunch *run = context;
    ggml_graph_clear(run->launch->single);
    ggml_graph_add_node(run->launch->single, node);
    run->status = run->compute(run->launch->single, run->cplan);
    return run->status == GGML_STATUS_SUCCESS;
}

static bool run_command(void *context, size_t command)
{
    const CheckedLaunch *run = context;
    return run_node(context, ggml_graph_node(run->launch->graph, (int)command)) &&
           !run->launch->failed;
}

static enum ggml_status check(Launch *launch, struct ggml_cplan *cplan, CpuCompute *compute)
{
    Checker checker = {.shared = launch->loaded->shared};
    CheckedLaunch checked = {launch, cplan, compute, GGML_STATUS_SUCCESS};
    const bool ran =
        solder_check_plan(&checker, &(CheckedRun){launch->plan, &checked, run_node, run_command});
    solder_checker_release(&checker);
    return ran || checked.status != GGML_STATUS_SUCCESS ? checked.status : GGML_STATUS_FAILED;
}

/* ---- Running ---- */

enum ggml_status solder_launch_run(Launch *launch, struct ggml_cgraph *graph,
                                   struct ggml_cplan *cplan, CpuCompute *compute)
{
    SharedState *shared = launch->loaded->shared;
    shared->uncounted += !launch->knows_readers;
    shared->nodes += launch->plan->covers.count;
    shared->commands += launch->plan->commands.count;
    for (uint32_t i = 0; i < launch->fires.count; i++)
        launch->fires.at[i]->fired++;

    /* ggml has fusions of its own, which it finds only in the program's graph. */
    const enum ggml_status status = launch->fires.count == 0     ? compute(graph, cplan)
                                    : solder_is_checking(shared) ? check(launch, cplan, compute)
                                                                 : compute(launch->graph, cplan);
    const Step *failed = atomic_exchange(&launch->failed, NULL);
    if (!failed)
        return status;
    const struct ggml_tensor *node = solder_command_node(failed->call.command);
    print_fault(shared, "kernel %s failed with code %d at node '%s'",
                failed->call.command->kernel_name, launch->error_code, node->name);
    return GGML_STATUS_FAILED;
}
