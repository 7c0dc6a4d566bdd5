/* Resolves a plan's kernels, addresses and blocks, so that a run has nothing left to look up. */
#include "runtime/base/error.h"
#include "runtime/base/sized.h"
#include "runtime/sched/program.h"

#include <string.h>

/* A task's context. */
typedef struct {
    solder_call call;
    int (*run)(const solder_call *call, size_t block, size_t blocks);
    const solder_program *program;
} Launch;

typedef struct {
    solder_program *program;
    const solder_plan *plan;
    const solder_host *host;
    solder_error *error;
    char *arena;
    Launch *launches; /* one for each command */
} Preparation;

static int run_launch(void *context, size_t block, size_t blocks, size_t worker)
{
    const Launch *launch = context;
    solder_call call = launch->call;
    call.worker = worker;
    call.temporary = launch->program->temporaries + worker * launch->program->temporary_bytes;
    return launch->run(&call, block, blocks);
}

static const solder_cpu_kernel *find_kernel(const solder_host *host, const solder_command *command)
{
    for (size_t i = 0; i < host->kernel_count; i++)
        if (strcmp(host->kernels[i].name, command->kernel_name) == 0)
            return &host->kernels[i];
    return command->kernel == SOLDER_KERNEL_NODE ? host->fallback : NULL;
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

static uint32_t count_blocks(const solder_cpu_kernel *kernel, const solder_call *call)
{
    const size_t blocks = kernel->split ? kernel->split(call, call->workers) : 1;
    return blocks < 1 ? 1 : blocks > SOLDER_MAX_BLOCKS ? SOLDER_MAX_BLOCKS : (uint32_t)blocks;
}

static void add_task(const Preparation *p, size_t index, const solder_cpu_kernel *kernel)
{
    solder_program *program = p->program;
    const solder_command *command = &p->plan->commands.at[index];
    Launch *launch = &p->launches[index];
    *launch = (Launch){.call = {.size = sizeof launch->call,
                                .command = command,
                                .windows = &program->windows.at[command->bindings.first],
                                .context = p->host->context,
                                .workers = program->sched->threads},
                       .run = kernel->run,
                       .program = program};
    const Work work = {.run = run_launch,
                       .context = launch,
                       .name = command->kernel_name,
                       .number = index,
                       .blocks = count_blocks(kernel, &launch->call)};
    const size_t temporary =
        kernel->temporary_bytes ? kernel->temporary_bytes(&launch->call, work.blocks) : 0;
    if (temporary > program->temporary_bytes)
        program->temporary_bytes = temporary;

    size_t count;
    const uint32_t *deps = solder_command_deps(command, &count);
    solder_replay_add(&program->replay, &work, deps, count);
}

static solder_status add_command(const Preparation *p, size_t index)
{
    const solder_command *command = &p->plan->commands.at[index];
    const solder_cpu_kernel *kernel = find_kernel(p->host, command);
    if (!kernel || !kernel->run)
        return solder_fail(p->error, SOLDER_INVALID, "command %zu: the host has no kernel for %s",
                           index, command->kernel_name);
    if (!note_footprint(p, command))
        return solder_fail_memory(p->error);
    add_task(p, index, kernel);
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
    p->launches = solder_pool_alloc(pool, plan->commands.count, sizeof *p->launches);
    return p->arena && p->launches &&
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
