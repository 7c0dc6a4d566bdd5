#include "rules/kernels/cuda/command.cuh"

namespace solder_library
{
namespace
{

const char TOO_LARGE[] = "an input is too large for 32-bit offsets";
const char UNEVEN[] = "an input is repeated or strided too unevenly";

/* A way through a window's elements, innermost first: `length` steps of `stride` floats each. */
struct Runs {
    struct {
        int64_t length, stride;
    } at[2 * 4];
    int first, end;

    void append(int64_t length, int64_t stride)
    {
        if (end > 0 && stride == at[end - 1].length * at[end - 1].stride)
            at[end - 1].length *= length;
        else if (length > 1)
            at[end++] = {length, stride};
    }

    /* Takes `length` steps from the innermost run, if they divide it. */
    bool take(int64_t length, int64_t *stride)
    {
        if (first == end || at[first].length % length != 0)
            return false;
        *stride = at[first].stride;
        at[first] = {at[first].length / length, *stride * length};
        first += at[first].length == 1;
        return true;
    }
};

/* An axis is a part of one run, or the rest of one and a part of the next. */
Axis take_axis(Command &command, Runs &runs, int64_t length)
{
    int64_t stride = 0, run_stride = 0;
    if (length == 1 || runs.take(length, &stride))
        return command.axis(length, length, stride, 0);
    const int64_t run = runs.first < runs.end ? runs.at[runs.first].length : length;
    command.require(length % run == 0 && runs.take(run, &stride) &&
                        runs.take(length / run, &run_stride),
                    UNEVEN);
    return command.axis(length, run, stride, run_stride);
}

} // namespace

bool Command::require(bool holds, const char *why_not)
{
    if (!holds && !objection)
        objection = why_not;
    return !objection;
}

bool Command::require_few_tokens(int64_t tokens)
{
    return require(tokens <= 32, "it takes at most 32 tokens");
}

float *Command::temporary(size_t floats)
{
    void *memory = solder_cuda_temporary(launch, floats * sizeof(float));
    if (!memory)
        status = launch->error->status;
    return (float *)memory;
}

/* The reciprocal gives the exact quotient while a step's number times `run` fits in 32 bits. */
Axis Command::axis(int64_t length, int64_t run, int64_t stride, int64_t run_stride)
{
    if (run >= length)
        return {(int32_t)stride, 0, 0};
    if (run == 1)
        return {(int32_t)run_stride, 0, 0};
    require(length * run <= UINT32_MAX, TOO_LARGE);
    return {(int32_t)stride, (int32_t)(run_stride - run * stride),
            (uint32_t)(UINT32_MAX / run + 1)};
}

Operand Command::operand(const solder_window *window, const int64_t *filled, const int64_t *shape)
{
    if (!window)
        return {};
    Runs runs = {};
    int64_t reach = 0;
    for (int i = 0; i < 4; i++) {
        const int64_t size = sizeof(float), length = window->ne[i];
        require(filled[i] % length == 0 && (length == 1 || window->nb[i] % size == 0), UNEVEN);
        runs.append(length, window->nb[i] / size);
        runs.append(filled[i] / length, 0);
        reach += (length - 1) * (window->nb[i] / size);
    }
    require(reach <= INT32_MAX, TOO_LARGE);
    Axis axes[4] = {};
    for (int i = 0; i < 4 && !objection; i++)
        axes[i] = take_axis(*this, runs, shape[i]);
    require(runs.first == runs.end && !axes[0].reciprocal && !axes[2].reciprocal, UNEVEN);
    return {(const float *)window->data, axes[0].stride, axes[2].stride, axes[1], axes[3]};
}

} // namespace solder_library
