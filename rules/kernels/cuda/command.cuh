/* The host's side of a kernel. One function says both whether a command is accepted and how it is
 * started, so the two cannot disagree. */
#ifndef RULES_KERNELS_CUDA_COMMAND_CUH
#define RULES_KERNELS_CUDA_COMMAND_CUH

#include "rules/fusion.h"
#include "rules/kernels/cuda/device.cuh"
#include "rules/kernels/list.h"
#include "rules/kernels/window.h"

#include <solder/cuda.h>

namespace solder_library
{

struct Command {
    const solder_call *call;
    const solder_cuda_launch *launch; /* NULL while it is only asked about, and has no addresses */
    const char *objection;            /* the first reason to decline it */
    solder_status status;

    /* Returns whether all that was required so far holds. */
    bool require(bool holds, const char *why_not);

    /* For a longer prompt the host's own nodes are as good. */
    bool require_few_tokens(int64_t tokens);

    /* The elements of `window`, repeated to fill the shape `filled` and then counted in order, as
     * columns, heads, tokens and sequences of `shape`. A NULL window gives an absent operand. */
    Operand operand(const solder_window *window, const int64_t *filled, const int64_t *shape);

    /* The same with no repeating. */
    Operand operand(const solder_window *window, const int64_t *shape)
    {
        return operand(window, window ? window->ne : shape, shape);
    }

    /* An axis of `length` steps in runs of `run`, with the strides of a step and of a run. */
    Axis axis(int64_t length, int64_t run, int64_t stride, int64_t run_stride);

    /* Memory for so many floats, until the command ends. Ask once, while it is starting. */
    float *temporary(size_t floats);

    bool is_starting() const
    {
        return launch && !objection && status == SOLDER_OK;
    }

    /* A block is WARP threads along x, `warps` along y and `layers` along z. */
    template <class Kernel, class Arguments>
    void start(Kernel *kernel, int64_t blocks, int64_t warps, int64_t layers, Arguments arguments)
    {
        const uint32_t grid[3] = {(uint32_t)blocks, 1, 1};
        const uint32_t threads[3] = {WARP, (uint32_t)warps, (uint32_t)layers};
        void *address = &arguments;
        if (is_starting())
            status = solder_cuda_start(launch, (const void *)kernel, grid, threads, &address);
    }
};

inline int64_t divide_up(int64_t total, int64_t part)
{
    return (total + part - 1) / part;
}

#define DECLARE_START(name) void start_##name(Command &command);
EACH_KERNEL(DECLARE_START)

} // namespace solder_library

#endif
