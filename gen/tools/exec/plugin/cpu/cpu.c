/* The CPU as a device. Every kernel is wrapped, so that the judge sees each command's results in
 * the middle of the real parallel run. */
#include "gen/tools/exec/plugin/cpu/audit.h"
#include "gen/tools/exec/plugin/cpu/unfused.h"
#include "gen/tools/exec/plugin/cpu_memory.h"
#include "gen/tools/exec/plugin/crash.h"
#include "gen/tools/exec/plugin/executor.h"
#include "runtime/base/error.h"
#include "runtime/graph/provider.h"

#include <errno.h>

enum { TRACED_EVENTS = 1 << 18 };

typedef struct {
    ReadyKernel kernel; /* none for an unfused node */
    atomic_size_t blocks_done;
} Step;

typedef struct {
    Job job;
    CpuMemory memory;
    solder_sched *sched;
    solder_program *program;
    solder_provider provider; /* wraps the request's */
    Step *steps;              /* by command */
    Engine *engines;          /* by worker */
    const Judge *judge;
    solder_error breach; /* what an audit found */
} Cpu;

static size_t number_of(const solder_call *call)
{
    return (size_t)(call->command - call->command->plan->commands.at);
}

static bool audits(const Cpu *cpu)
{
    return cpu->job.request->is_trial && !cpu->job.request->threaded;
}

/* An audit has one thread, and a kernel splits its work as if there were all that were asked for.
 */
static solder_call call_for_kernel(const Cpu *cpu, const solder_call *call)
{
    solder_call shown = *call;
    shown.workers = audits(cpu) ? cpu->job.request->threads : call->workers;
    return shown;
}

static bool accept_all(const solder_provider *self, const solder_call *call, const char **why)
{
    (void)self, (void)call, (void)why;
    return true;
}

static solder_status prepare_fused(const Cpu *cpu, const solder_call *call,
                                   solder_prepared *prepared, solder_error *error)
{
    ReadyKernel *kernel = &cpu->steps[number_of(call)].kernel;
    const solder_provider *provider = solder_provider_find(cpu->job.request->provider, call, NULL);
    if (!provider)
        return solder_fail(error, SOLDER_INVALID, "no kernel accepts it");
    const solder_call shown = call_for_kernel(cpu, call);
    const solder_status status = solder_kernel_prepare(kernel, provider, &shown, error);
    prepared->blocks = audits(cpu) ? 1 : kernel->prepared.blocks;
    prepared->temporary_bytes = audits(cpu) ? 0 : kernel->prepared.temporary_bytes;
    return status;
}

static solder_status prepare_step(const solder_provider *self, const solder_call *call,
                                  solder_prepared *prepared, solder_error *error)
{
    const Cpu *cpu = self->context;
    const solder_id node = solder_command_node_id(call->command);
    crash_blame(node);
    prepared->state = &cpu->steps[number_of(call)];
    if (call->command->kernel != SOLDER_KERNEL_NODE)
        return prepare_fused(cpu, call, prepared, error);
    prepared->blocks = unfused_split(&cpu->job.model->tensors[node], call->workers);
    return SOLDER_OK;
}

static void release_step(const solder_provider *self, void *step)
{
    (void)self;
    solder_kernel_release(&((Step *)step)->kernel);
}

static int run_block(const solder_provider *self, const solder_dispatch *dispatch)
{
    Cpu *cpu = self->context;
    const solder_call *call = dispatch->call, shown = call_for_kernel(cpu, call);
    const size_t block = dispatch->block, blocks = dispatch->blocks;
    Step *step = dispatch->state;
    const solder_id node = solder_command_node_id(call->command);
    crash_blame(node);
    int code = 0;
    if (step->kernel.provider && audits(cpu))
        code = (int)audit_kernel(&step->kernel, &shown, &cpu->memory, cpu->job.request->own_memory,
                                 &cpu->breach);
    else if (step->kernel.provider)
        code = solder_kernel_enqueue(&step->kernel, call, block, blocks, NULL);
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

static void *locate(void *context, solder_id storage)
{
    return cpu_memory_locate(&((const Cpu *)context)->memory, storage);
}

static solder_status start_workers(Cpu *cpu)
{
    ExecReport *report = cpu->job.report;
    const solder_sched_options options = {
        .size = sizeof options,
        .threads = audits(cpu) ? 1 : cpu->job.request->threads,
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
    cpu->provider = (solder_provider){.size = sizeof cpu->provider,
                                      .context = cpu,
                                      .accepts = accept_all,
                                      .prepare = prepare_step,
                                      .enqueue = run_block,
                                      .release = release_step};
    if (!cpu->steps || !cpu_memory_reserve(&cpu->memory, job->model, plan, job->memory))
        return solder_fail_memory(&job->report->error);
    return start_workers(cpu);
}

static solder_status load(void *self)
{
    Cpu *cpu = self;
    cpu_memory_load(&cpu->memory);
    if (cpu->program)
        return SOLDER_OK;
    const solder_host host = {.size = sizeof host,
                              .provider = &cpu->provider,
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
    const solder_status status = solder_program_run(cpu->program, &cpu->job.report->error);
    if (cpu->breach.status != SOLDER_OK)
        cpu->job.report->error = cpu->breach;
    return status;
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

const Executor CPU_EXECUTOR = {open_cpu, load, run, fetch, write_trace, close_cpu};
