/* An NVIDIA GPU as a device. */
#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/gpu/driver.h"
#include "runtime/base/error.h"
#include "runtime/device/cuda/program.h"

#include <stdlib.h>

typedef struct {
    const GpuHost *host;
    solder_cuda_program *steps, *graph;
} Programs;

static solder_status check(const ExecRequest *request, solder_error *error)
{
    const solder_cuda_host host = {sizeof host, .provider = request->provider};
    return solder_cuda_check(request->plan, &host, error);
}

static solder_status allocate(size_t bytes, char **address, solder_error *error)
{
    return solder_cuda_status(cudaMalloc((void **)address, bytes), "fit the graph on the GPU",
                              error);
}

static void release(char *address)
{
    cudaFree(address);
}

static solder_status copy(char *host, char *device, size_t bytes, bool to_device,
                          solder_error *error)
{
    cudaError_t code =
        cudaMemcpy(to_device ? device : host, to_device ? host : device, bytes, cudaMemcpyDefault);
    if (code == cudaSuccess)
        code = cudaDeviceSynchronize();
    return solder_cuda_status(code, to_device ? "copy to the GPU" : "copy from the GPU", error);
}

static void *locate(void *context, solder_id storage)
{
    const GpuHost *host = ((const Programs *)context)->host;
    return host->locate(host->context, storage);
}

static solder_status stepped(const solder_call *call, size_t command, solder_error *error)
{
    const GpuHost *host = ((const Programs *)call->context)->host;
    return host->stepped(host->context, command, error);
}

static solder_status prepare(const GpuHost *from, void **program, solder_error *error)
{
    Programs *programs = *program = calloc(1, sizeof *programs);
    if (!programs)
        return solder_fail_memory(error);
    programs->host = from;
    const solder_plan *plan = from->request->plan;
    solder_cuda_host host = {
        sizeof host, .locate = locate,       programs, from->arena, SOLDER_CUDA_STEPS,
        stepped,     from->request->provider};
    const solder_status status = solder_cuda_prepare(plan, &host, &programs->steps, error);
    host.order = SOLDER_CUDA_EARLY;
    return status == SOLDER_OK ? solder_cuda_prepare(plan, &host, &programs->graph, error) : status;
}

static solder_status run(void *program, bool in_steps, solder_error *error)
{
    const Programs *programs = program;
    solder_cuda_program *chosen = in_steps ? programs->steps : programs->graph;
    const solder_status status = solder_cuda_submit(chosen, NULL, error);
    return status == SOLDER_OK ? solder_cuda_wait(chosen, NULL, error) : status;
}

static char *data(const void *program, solder_id tensor)
{
    return solder_cuda_data(((const Programs *)program)->graph, tensor);
}

static void destroy(void *program)
{
    Programs *programs = program;
    solder_cuda_destroy(programs->steps);
    solder_cuda_destroy(programs->graph);
    free(programs);
}

const GpuDriver GPU_DRIVER = {"the CUDA graph", check, allocate, release, copy,
                              prepare,          run,   data,     destroy};

static void probe(const ExecRequest *request, ExecReport *report)
{
    (void)request;
    report->verdict =
        solder_cuda_probe(&report->error) == SOLDER_OK ? VERDICT_AGREES : VERDICT_REFUSED;
}

__attribute__((visibility("default"))) const ExecModule solder_exec_module = {
    engine_initialize, engine_release, engine_has_type, exec_on_gpu, .probe = probe};
