/* The CPU as a device. Every kernel is wrapped, so that the judge sees each command's results in
 * the middle of the real parallel run. */
#include "runtime/base/error.h"
#include "runtime/ggml/exec/cpu_memory.h"
#include "runtime/ggml/exec/crash.h"
#include "runtime/ggml/exec/device.h"
#include "runtime/ggml/exec/unfused.h"
#include "runtime/graph/plan.h"

#include <errno.h>

enum { TRACED_EVENTS = 1 << 18 };

typedef struct {
    const solder_cpu_kernel *kernel; /* NULL for an unfused node */
    atomic_size_t blocks_done;
} Step;

typedef struct {
    Job job;
    CpuMemory memory;
    solder_sched *sched;
    solder_program *program;
    solder_cpu_kernel *wrappers; /* one for each of the request's kernels */
    Step *steps;                 /* by command */
    Engine *engines;             /* by worker */
    const Judge *judge;
} Cpu;

static size_t number_of(const solder_call *call)
{
    return (size_t)(call->command - call->command->plan->commands.at);
}

static size_t split(const solder_call *call, size_t workers)
{
    const Cpu *cpu = call->context;
    const solder_cpu_kernel *kernel = cpu->steps[number_of(call)].kernel;
    const solder_id node = solder_command_node_id(call->command);
    crash_blame(node);
    if (!kernel)
        return unfused_split(&cpu->job.model->tensors[node], workers);
    return kernel->split ? kernel->split(call, workers) : 1;
}

static size_t temporary_bytes(const solder_call *call, size_t blocks)
{
    const Cpu *cpu = call->context;
    const solder_cpu_kernel *kernel = cpu->steps[number_of(call)].kernel;
    return kernel && kernel->temporary_bytes ? kernel->temporary_bytes(call, blocks) : 0;
}

static int run_block(const solder_call *call, size_t block, size_t blocks)
{
    const Cpu *cpu = call->context;
    Step *step = &cpu->steps[number_of(call)];
    const solder_id node = solder_command_node_id(call->command);
    crash_blame(node);
    int code = 0;
    if (step->kernel)
        code = step->kernel->run(call, block, blocks);
    else if (!unfused_run(&cpu->engines[call->worker], cpu->job.model, cpu->program, node, block,
                          blocks))
        code = ENOMEM;
    crash_blame(SOLDER_NONE);

    if (cpu->judge && code == 0 && atomic_fetch_add(&step->blocks_done, 1) + 1 == blocks) {
        judge_command(cpu->judge, number_of(call), call->windows);
        cpu->job.report->done++;
    }
    return code;
}

static const solder_cpu_kernel WRAPPER = {"unfused", split, run_block, temporary_bytes};

static void *locate(void *context, solder_id storage)
{
    return cpu_memory_locate(&((const Cpu *)context)->memory, storage);
}

static solder_status wrap_kernels(Cpu *cpu)
{
    const ExecRequest *request = cpu->job.request;
    for (size_t i = 0; i < request->kernel_count; i++) {
        cpu->wrappers[i] = WRAPPER;
        cpu->wrappers[i].name = request->kernels[i].name;
    }
    for (size_t i = 0; i < solder_plan_count(request->plan); i++) {
        const solder_command *command = solder_plan_at(request->plan, i);
        if (command->kernel == SOLDER_KERNEL_NODE)
            continue;
        for (size_t k = 0; k < request->kernel_count && !cpu->steps[i].kernel; k++)
            if (request->kernels[k].run &&
                strcmp(request->kernels[k].name, command->kernel_name) == 0)
                cpu->steps[i].kernel = &request->kernels[k];
        if (!cpu->steps[i].kernel)
            return solder_fail(&cpu->job.report->error, SOLDER_INVALID, "there is no kernel %s",
                               command->kernel_name);
    }
    return SOLDER_OK;
}

static solder_status start_workers(Cpu *cpu)
{
    ExecReport *report = cpu->job.report;
    const solder_sched_options options = {
        .size = sizeof options,
        .threads = cpu->job.request->threads,
        .trace_events = cpu->job.request->trace ? TRACED_EVENTS : 0,
    };
    const solder_status status = solder_sched_create(&options, &cpu->sched, &report->error);
    if (status != SOLDER_OK)
        return status;

    report->plan_threads = solder_sched_threads(cpu->sched);
    cpu->engines = solder_pool_zeroed(cpu->job.memory->pool, report->plan_threads, sizeof(Engine));
    for (size_t i = 0; i < report->plan_threads; i++)
        if (!cpu->engines || !engine_open(&cpu->engines[i], 1))
            return solder_fail_memory(&report->error);
    return SOLDER_OK;
}

static solder_status open_cpu(const Job *job, void **self)
{
    Pool *pool = job->memory->pool;
    const solder_plan *plan = job->request->plan;
    Cpu *cpu = *self = solder_pool_zeroed(pool, 1, sizeof *cpu);
    if (!cpu)
        return solder_fail_memory(&job->report->error);
    cpu->job = *job;
    cpu->steps = solder_pool_zeroed(pool, solder_plan_count(plan), sizeof *cpu->steps);
    cpu->wrappers = solder_pool_alloc(pool, job->request->kernel_count, sizeof *cpu->wrappers);
    if (!cpu->steps || !cpu->wrappers ||
        !cpu_memory_reserve(&cpu->memory, job->model, plan, job->memory))
        return solder_fail_memory(&job->report->error);
    const solder_status status = wrap_kernels(cpu);
    return status == SOLDER_OK ? start_workers(cpu) : status;
}

static solder_status load(void *self)
{
    Cpu *cpu = self;
    cpu_memory_load(&cpu->memory);
    if (cpu->program)
        return SOLDER_OK;
    const solder_host host = {.size = sizeof host,
                              .kernels = cpu->wrappers,
                              .kernel_count = cpu->job.request->kernel_count,
                              .fallback = &WRAPPER,
                              .locate = locate,
                              .context = cpu,
                              .arena = cpu->memory.arena};
    return solder_program_prepare(cpu->sched, cpu->job.request->plan, &host, &cpu->program,
                                  &cpu->job.report->error);
}

static solder_status run(void *self, const Judge *judge)
{
    Cpu *cpu = self;
    cpu->judge = judge;
    return solder_program_run(cpu->program, &cpu->job.report->error);
}

static const char *fetch(void *self, solder_id tensor)
{
    const Cpu *cpu = self;
    const solder_tensor *facts = &cpu->job.model->facts[tensor];
    if (cpu_memory_is_shared(&cpu->memory, facts->base) && !(facts->flags & SOLDER_OUTPUT))
        return NULL;
    return solder_program_data(cpu->program, tensor);
}

static solder_status write_trace(void *self, FILE *file)
{
    const Cpu *cpu = self;
    return solder_sched_write_trace(cpu->sched, file, &cpu->job.report->error);
}

static void close_cpu(void *self)
{
    Cpu *cpu = self;
    for (size_t i = 0; cpu->engines && i < solder_sched_threads(cpu->sched); i++)
        engine_close(&cpu->engines[i]);
    solder_program_destroy(cpu->program);
    solder_sched_destroy(cpu->sched);
}

const Device CPU_DEVICE = {open_cpu, load, run, fetch, write_trace, close_cpu};
