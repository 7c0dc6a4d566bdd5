/* Starts a generated kernel. */
#include "runtime/base/error.h"
#include "runtime/device/cuda/layout.h"
#include "runtime/device/cuda/program.h"

#include <inttypes.h>

/* The device follows a port to those that it names by recursion, on a stack of 1 KiB. */
enum { MOST_NESTED_PORTS = 6 };

/* Replaces a port, unless it is NULL, by a copy on the device, and so too those that it names. */
static solder_status upload(const solder_cuda_launch *launch, const solder_port **port, int depth)
{
    if (!*port)
        return SOLDER_OK;
    if (depth > MOST_NESTED_PORTS)
        return solder_fail(launch->error, SOLDER_TOO_LARGE,
                           "it rearranges an operand more than %d times over", MOST_NESTED_PORTS);
    solder_cuda_program *program = launch->program;
    solder_port copy = **port;
    if (upload(launch, &copy.outer, depth + 1) != SOLDER_OK ||
        upload(launch, &copy.ids, depth + 1) != SOLDER_OK)
        return launch->error->status;
    void *there = solder_cuda_allocate(program, &program->constants, sizeof copy, launch->error);
    if (!there)
        return launch->error->status;
    *port = there;
    cudaError_t code =
        cudaMemcpyAsync(there, &copy, sizeof copy, cudaMemcpyHostToDevice, cudaStreamPerThread);
    if (code == cudaSuccess)
        code = cudaStreamSynchronize(cudaStreamPerThread);
    return solder_cuda_status(code, "copy its strides to the device", launch->error);
}

static solder_status upload_windings(const solder_cuda_launch *launch, const solder_cuda_work *work)
{
    solder_status status = SOLDER_OK;
    for (size_t i = 0; i < work->use_count; i++)
        for (int64_t turn = 0; turn < work->uses[i].count && status == SOLDER_OK; turn++)
            if (work->uses[i].to[turn].winds)
                status = upload(launch, &work->uses[i].to[turn].winding, 1);
    return status;
}

int32_t *solder_cuda_fault(const solder_cuda_launch *launch, int32_t *command)
{
    *command = (int32_t)launch->program->current;
    return launch->program->fault;
}

solder_status solder_cuda_start_walk(const solder_cuda_launch *launch, solder_cuda_work work,
                                     void *arguments)
{
    if (work.extent.count == 0)
        return SOLDER_OK;
    if (work.extent.count > MOST_CUDA_ELEMENTS)
        return solder_fail(launch->error, SOLDER_TOO_LARGE,
                           "its %" PRId64 " elements are past the limit of %d", work.extent.count,
                           MOST_CUDA_ELEMENTS);
    Layout layout = solder_cuda_lay_out(&work);
    layout.grid.fault = solder_cuda_fault(launch, &layout.grid.command);
    if (layout.walk == SOLDER_WALK_SCALARS && work.kept > 0) {
        layout.grid.room =
            solder_cuda_temporary(launch, work.kept * (size_t)work.extent.count * sizeof(float));
        if (!layout.grid.room)
            return launch->error->status;
    }
    const solder_status status = upload_windings(launch, &work);
    if (status != SOLDER_OK)
        return status;
    return solder_cuda_start(launch, work.kernels[layout.walk], layout.blocks, layout.threads,
                             (void *[]){&layout.grid, arguments});
}
