/* A GPU as a device. The judge sees a run of one command at a time; the recorded plan must then
 * give the very values that such a run gives, so a missing edge cannot hide within a tolerance. */
#include "gen/tools/exec/plugin/executor.h"
#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/gpu/driver.h"
#include "gen/tools/exec/plugin/gpu/mirror.h"
#include "gen/tools/exec/plugin/values.h"
#include "runtime/base/error.h"
#include "runtime/graph/plan.h"

#include <ggml-cpu.h>

typedef struct {
    Job job;
    CpuMemory memory;
    Mirror mirror;
    GpuHost host;
    void *program;          /* the driver's */
    solder_window *windows; /* a command's, in the host's memory */
    char **stepwise;        /* by tensor: what the world sees of it after a run in steps */
    const Judge *judge;
    bool downloaded; /* since the last run */

    /* For a test whose other nodes the device cannot run: see borrow_from_ggml(). */
    ExecRequest request;
    solder_provider lender;
    bool *borrowed; /* by command */
} Gpu;

static void *locate(void *context, solder_id storage)
{
    const Gpu *gpu = context;
    return mirror_on_device(&gpu->mirror, cpu_memory_locate(&gpu->memory, storage));
}

static solder_status copy_results(const Gpu *gpu, const solder_command *command, bool to_device,
                                  solder_error *error)
{
    solder_status status = SOLDER_OK;
    for (size_t i = 0; i < command->bindings.count && status == SOLDER_OK; i++) {
        const solder_binding *binding = solder_command_binding(command, i);
        if (binding->tensor == SOLDER_NONE || binding->parameter->access != SOLDER_WRITE)
            continue;
        gpu->windows[i].data =
            mirror_on_host(&gpu->mirror, GPU_DRIVER.data(gpu->program, binding->tensor));
        status = mirror_copy_part(&gpu->mirror, gpu->windows[i].data,
                                  gpu->job.model->facts[binding->tensor].bytes, to_device, error);
    }
    return status;
}

/* ---- Borrowed nodes. Some rules match only before flash attention, which has no kernel here. So
 * that their tests are still compared, it gets ggml's result, and all runs go in steps. ---- */

static bool lends(const solder_provider *self, const solder_call *call, const char **why)
{
    (void)why;
    const Gpu *gpu = self->context;
    const solder_id id = solder_command_node_id(call->command);
    return call->command->kernel == SOLDER_KERNEL_NODE &&
           node_is(&gpu->job.model->tensors[id], "FLASH_ATTN_EXT") &&
           !(gpu->job.model->facts[id].flags & SOLDER_REWRITTEN) &&
           !solder_provider_find(self->next, call, NULL);
}

static int start_nothing(const solder_provider *self, const solder_dispatch *dispatch)
{
    (void)self, (void)dispatch;
    return SOLDER_OK;
}

static solder_status note_borrowed(const solder_provider *self, const solder_call *call,
                                   solder_prepared *prepared, solder_error *error)
{
    (void)prepared, (void)error;
    const Gpu *gpu = self->context;
    gpu->borrowed[call->command - gpu->request.plan->commands.at] = true;
    return SOLDER_OK;
}

static solder_status borrow_from_ggml(Gpu *gpu)
{
    gpu->lender =
        (solder_provider){sizeof gpu->lender,      gpu, gpu->request.provider, lends, note_borrowed,
                          .enqueue = start_nothing};
    gpu->request.provider = &gpu->lender;
    gpu->job.report->error = (solder_error){0};
    return GPU_DRIVER.check(&gpu->request, &gpu->job.report->error);
}

static solder_status fill_borrowed(const Gpu *gpu, solder_id node, solder_error *error)
{
    const Model *model = gpu->job.model;
    const size_t bytes = (size_t)model->facts[node].bytes;
    return bytes > 0 ? GPU_DRIVER.copy(model->tensors[node].data,
                                       GPU_DRIVER.data(gpu->program, node), bytes, true, error)
                     : SOLDER_OK;
}

/* ---- Runs ---- */

static solder_status stepped(void *context, size_t number, solder_error *error)
{
    const Gpu *gpu = context;
    const solder_command *command = solder_plan_at(gpu->job.request->plan, number);
    solder_status status = gpu->borrowed[number]
                               ? fill_borrowed(gpu, solder_command_node_id(command), error)
                               : SOLDER_OK;
    if (status != SOLDER_OK || !gpu->judge)
        return status;
    status = copy_results(gpu, command, false, error);
    if (status != SOLDER_OK)
        return status;
    judge_command(gpu->judge, number, gpu->windows);
    gpu->job.report->done++;
    return copy_results(gpu, command, true, error);
}

static bool is_seen(const Model *model, solder_id id)
{
    const uint32_t flags = model->facts[id].flags;
    return flags & SOLDER_OUTPUT || (flags & SOLDER_REWRITTEN && model_is_leaf(model, id));
}

/* Which of two writes to one row lasts is chance on a GPU, so there would be nothing to compare. */
static solder_status refuse_repeated_rows(const Model *model, solder_error *error)
{
    for (solder_id id = 0; id < model->count; id++) {
        const struct ggml_tensor *node = &model->tensors[id];
        if (node_is(node, "SET_ROWS") && node->src[0]->ne[1] > node->ne[1])
            return model_refuse(model, id, "it stores more rows than its cache has", error);
    }
    return SOLDER_OK;
}

static solder_status open_gpu(const Job *job, void **self)
{
    Pool *pool = job->memory->pool;
    const Model *model = job->model;
    const solder_plan *plan = job->request->plan;
    Gpu *gpu = *self = solder_pool_zeroed(pool, 1, sizeof *gpu);
    if (!gpu)
        return solder_fail_memory(&job->report->error);
    gpu->job = *job;
    gpu->request = *job->request;
    gpu->host = (GpuHost){&gpu->request, NULL, locate, stepped, gpu};
    gpu->borrowed = solder_pool_zeroed(pool, plan->commands.count, sizeof *gpu->borrowed);
    gpu->windows = solder_pool_zeroed(pool, plan->bindings.count, sizeof *gpu->windows);
    gpu->stepwise = solder_pool_zeroed(pool, (size_t)model->count, sizeof *gpu->stepwise);
    if (!gpu->borrowed || !gpu->windows || !gpu->stepwise ||
        !cpu_memory_reserve(&gpu->memory, model, plan, job->memory))
        return solder_fail_memory(&job->report->error);
    for (solder_id id = 0; id < model->count; id++)
        if (is_seen(model, id))
            memory_reserve(job->memory, &gpu->stepwise[id], model->facts[id].bytes);
    solder_status status = GPU_DRIVER.check(job->request, &job->report->error);
    if (status != SOLDER_OK && !job->request->timed)
        status = borrow_from_ggml(gpu);
    return status == SOLDER_OK ? refuse_repeated_rows(model, &job->report->error) : status;
}

static solder_status reset(Gpu *gpu)
{
    cpu_memory_load(&gpu->memory);
    return mirror_copy(&gpu->mirror, true, &gpu->job.report->error);
}

static solder_status run_program(Gpu *gpu, bool in_steps)
{
    gpu->downloaded = false;
    return GPU_DRIVER.run(gpu->program, in_steps || gpu->lender.size > 0, &gpu->job.report->error);
}

static solder_status download(Gpu *gpu)
{
    const solder_status status =
        gpu->downloaded ? SOLDER_OK : mirror_copy(&gpu->mirror, false, &gpu->job.report->error);
    gpu->downloaded = status == SOLDER_OK;
    return status;
}

/* If the copy fails, the host's bytes are the poison that the run began with, so they differ. */
static const char *fetch(void *self, solder_id tensor)
{
    Gpu *gpu = self;
    const solder_tensor *facts = &gpu->job.model->facts[tensor];
    if (cpu_memory_is_shared(&gpu->memory, facts->base) && !(facts->flags & SOLDER_OUTPUT))
        return NULL;
    download(gpu);
    return mirror_on_host(&gpu->mirror, GPU_DRIVER.data(gpu->program, tensor));
}

static solder_status run_afresh(Gpu *gpu, bool in_steps)
{
    solder_status status = reset(gpu);
    if (status == SOLDER_OK)
        status = run_program(gpu, in_steps);
    return status == SOLDER_OK ? download(gpu) : status;
}

static solder_status compare_graph_with_steps(Gpu *gpu)
{
    const Model *model = gpu->job.model;
    char complaint[128];
    snprintf(complaint, sizeof complaint,
             "%s leaves other values in it than its commands do one at a time", GPU_DRIVER.replay);
    solder_status status = run_afresh(gpu, true);
    for (solder_id id = 0; id < model->count && status == SOLDER_OK; id++)
        if (gpu->stepwise[id] && fetch(gpu, id))
            memcpy(gpu->stepwise[id], fetch(gpu, id), (size_t)model->facts[id].bytes);
    if (status == SOLDER_OK)
        status = run_afresh(gpu, false);
    for (solder_id id = 0; id < model->count && status == SOLDER_OK; id++)
        if (gpu->stepwise[id] && fetch(gpu, id) &&
            values_compare(&model->tensors[id], fetch(gpu, id), gpu->stepwise[id]).largest > 0)
            status = model_refuse(model, id, complaint, &gpu->job.report->error);
    return status;
}

static solder_status load(void *self)
{
    Gpu *gpu = self;
    if (gpu->program)
        return reset(gpu);
    solder_status status =
        mirror_open(&gpu->mirror, &gpu->memory, gpu->job.memory->pool, &gpu->job.report->error);
    gpu->host.arena = mirror_on_device(&gpu->mirror, gpu->memory.arena);
    if (status == SOLDER_OK)
        status = GPU_DRIVER.prepare(&gpu->host, &gpu->program, &gpu->job.report->error);
    if (status == SOLDER_OK)
        status = compare_graph_with_steps(gpu);
    return status == SOLDER_OK ? reset(gpu) : status;
}

static solder_status run(void *self, const Judge *judge)
{
    Gpu *gpu = self;
    gpu->judge = judge;
    return run_program(gpu, judge != NULL);
}

static void close_gpu(void *self)
{
    Gpu *gpu = self;
    if (gpu->program)
        GPU_DRIVER.destroy(gpu->program);
    mirror_close(&gpu->mirror);
}

void exec_on_gpu(const ExecRequest *request, ExecReport *report)
{
    static const Executor gpu = {open_gpu, load, run, fetch, .close = close_gpu};
    exec_on_device(&gpu, request, report);
}
