/* Resolves a plan's kernels, addresses and blocks, so that a run has nothing left to look up. */
#include "runtime/base/error.h"
#include "runtime/base/sized.h"
#include "runtime/device/cpu/table.h"
#include "runtime/sched/program.h"

typedef struct {
    solder_program *program;
    const solder_plan *plan;
    const solder_host *host;
    solder_error *error;
    char *arena;
    const solder_provider *table; /* of the host's rows */
} Preparation;

static int run_launch(void *context, size_t block, size_t blocks, size_t worker)
{
    const Launch *launch = context;
    solder_call call = launch->call;
    call.worker = worker;
    call.temporary = launch->program->temporaries + worker * launch->program->temporary_bytes;
    return solder_kernel_enqueue(&launch->kernel, &call, block, blocks, NULL);
}

/* An opaque op may write operands that the plan binds as reads. */
static bool may_write(const solder_command *command, const solder_binding *binding)
{
    if (binding->parameter->access == SOLDER_WRITE)
        return true;
    if (command->kernel != SOLDER_KERNEL_NODE)
        return false;
    const solder_tensor *node = &command->plan->graph->tensors.at[solder_command_node_id(command)];
    for (uint32_t i = 0; i < node->src_count; i++)
        if ((node->writes >> i & 1) && node->src[i] == binding->tensor)
            return true;
    return false;
}

static bool note_footprint(const Preparation *p, const solder_command *command)
{
    solder_program *program = p->program;
    for (size_t i = 0; i < command->bindings.count; i++) {
        const solder_binding *binding = solder_command_binding(command, i);
        const int64_t bytes = binding->tensor == SOLDER_NONE
                                  ? p->plan->scratch.at[binding->scratch].bytes
                                  : p->plan->graph->tensors.at[binding->tensor].bytes;
        if (!solder_footprint_add(&program->footprint, &program->pool,
                                  program->windows.at[command->bindings.first + i].data,
                                  (size_t)bytes, may_write(command, binding)))
            return false;
    }
    return true;
}

static void add_task(solder_program *program, size_t index)
{
    Launch *launch = &program->launches[index];
    const solder_prepared *prepared = &launch->kernel.prepared;
    const Work work = {.run = run_launch,
                       .context = launch,
                       .name = launch->call.command->kernel_name,
                       .number = index,
                       .blocks = (uint32_t)prepared->blocks};
    if (prepared->temporary_bytes > program->temporary_bytes)
        program->temporary_bytes = prepared->temporary_bytes;

    size_t count;
    const uint32_t *deps = solder_command_deps(launch->call.command, &count);
    solder_replay_add(&program->replay, &work, deps, count);
}

static solder_status prepare_kernel(const Preparation *p, size_t index, Launch *launch)
{
    const char *name = launch->call.command->kernel_name, *why;
    const solder_provider *provider = solder_provider_find(p->host->provider, &launch->call, &why);
    provider = provider ? provider : solder_provider_find(p->table, &launch->call, NULL);
    if (!provider && why)
        return solder_fail(p->error, SOLDER_INVALID, "command %zu: the kernel %s declines it: %s",
                           index, name, why);
    if (!provider)
        return solder_fail(p->error, SOLDER_INVALID, "command %zu: the host has no kernel for %s",
                           index, name);
    solder_error cause;
    if (solder_kernel_prepare(&launch->kernel, provider, &launch->call, &cause) != SOLDER_OK)
        return solder_fail(p->error, cause.status, "command %zu (%s): %s", index, name,
                           cause.message);
    if (launch->kernel.prepared.blocks > SOLDER_MAX_BLOCKS)
        return solder_fail(p->error, SOLDER_TOO_LARGE, "command %zu (%s) has more than %d blocks",
                           index, name, SOLDER_MAX_BLOCKS);
    return SOLDER_OK;
}

static solder_status add_command(const Preparation *p, size_t index)
{
    solder_program *program = p->program;
    const solder_command *command = &p->plan->commands.at[index];
    Launch *launch = &program->launches[program->launch_count++];
    *launch = (Launch){.call = {.size = sizeof launch->call,
                                .command = command,
                                .windows = &program->windows.at[command->bindings.first],
                                .context = p->host->context,
                                .workers = program->sched->threads},
                       .program = program};
    const solder_status status = prepare_kernel(p, index, launch);
    if (status != SOLDER_OK)
        return status;
    if (!note_footprint(p, command))
        return solder_fail_memory(p->error);
    add_task(program, index);
    return SOLDER_OK;
}

static bool allocate(Preparation *p)
{
    solder_program *program = p->program;
    const solder_plan *plan = p->plan;
    Pool *pool = &program->pool;
    p->arena = p->host->arena;
    if (!p->arena && (uint64_t)plan->arena_bytes <= SIZE_MAX)
        p->arena = solder_system_lines(pool, 1, (size_t)plan->arena_bytes);
    p->table = solder_provide_host_table(p->host, pool);
    program->launches = solder_pool_alloc(pool, plan->commands.count, sizeof *program->launches);
    return p->arena && p->table && program->launches &&
           solder_replay_init(&program->replay, program->sched, pool, plan->commands.count,
                              plan->deps.count);
}

static bool allocate_temporaries(solder_program *program)
{
    if (program->temporary_bytes > SIZE_MAX - CACHE_LINE)
        return false;
    program->temporary_bytes =
        (program->temporary_bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    program->temporaries =
        solder_system_lines(&program->pool, program->sched->threads, program->temporary_bytes);
    return program->temporaries;
}

static solder_status fill(Preparation *p)
{
    if (!allocate(p))
        return solder_fail_memory(p->error);
    const Storages storages = {p->arena, p->host->locate, p->host->context};
    solder_status status =
        solder_windows_find(&p->program->windows, p->plan, &storages, &p->program->pool, p->error);
    for (size_t i = 0; i < p->plan->commands.count && status == SOLDER_OK; i++)
        status = add_command(p, i);
    if (status != SOLDER_OK)
        return status;
    solder_footprint_finish(&p->program->footprint);
    if (!solder_replay_finish(&p->program->replay) || !allocate_temporaries(p->program))
        return solder_fail_memory(p->error);
    return SOLDER_OK;
}

solder_status solder_program_prepare(solder_sched *sched, const solder_plan *plan,
                                     const solder_host *host, solder_program **program,
                                     solder_error *error)
{
    *program = NULL;
    solder_host widened;
    host = SOLDER_WIDEN(solder_host, host, arena, &widened);
    if (!host)
        return solder_fail(error, SOLDER_INVALID, "solder_host.size is not set");
    if (solder_provider_check(host->provider, error) != SOLDER_OK)
        return SOLDER_INVALID;
    Pool pool = solder_pool(&sched->pool.allocator);
    solder_program *prepared = solder_pool_alloc(&pool, 1, sizeof *prepared);
    if (!prepared)
        return solder_fail_memory(error);
    *prepared = (solder_program){.pool = pool, .sched = sched, .plan = plan};

    Preparation preparation = {.program = prepared, .plan = plan, .host = host, .error = error};
    const solder_status status = fill(&preparation);
    if (status == SOLDER_OK)
        *program = prepared;
    else
        solder_program_destroy(prepared);
    return status;
}
