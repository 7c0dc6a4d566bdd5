/* The norm of one wide row, in parts that each have a sum in the scratch. A block takes a part. */
#include "rules/kernels/cuda/command.cuh"

namespace solder_library
{
namespace
{

/* The rule makes a sum for each PART elements. */
enum { WARPS = MOST_THREADS / WARP, EACH = 8, PART = EACH * MOST_THREADS };

struct WideRow {
    const float *a, *b; /* the second command has only `a` */
    float *result, *sums;
    int32_t width;
    float eps;
    float share; /* 1 / width, by which each square is scaled, so that no sum overflows */
};

ON_DEVICE int32_t element(int i)
{
    return blockIdx.x * PART + i * MOST_THREADS + threadIdx.y * WARP + threadIdx.x;
}

__global__ void add_parts(WideRow const __grid_constant__ row)
{
    __shared__ float sums[WARPS];
    solder_let_consumers_start();
    solder_wait_for_producers();
    float values[EACH], sum = 0;
#pragma unroll
    for (int i = 0; i < EACH; i++)
        values[i] = element(i) < row.width ? row.a[element(i)] + row.b[element(i)] : 0;
#pragma unroll
    for (int i = 0; i < EACH; i++) {
        if (element(i) < row.width)
            row.result[element(i)] = values[i];
        sum += values[i] * values[i] * row.share;
    }
    sum = warp_sum(sum);
    if (threadIdx.x == 0)
        sums[threadIdx.y] = sum;
    __syncthreads();
    sum = warp_sum(threadIdx.x < WARPS ? sums[threadIdx.x] : 0);
    if (threadIdx.x == 0 && threadIdx.y == 0)
        row.sums[blockIdx.x] = sum;
}

__global__ void scale_parts(WideRow const __grid_constant__ row)
{
    solder_let_consumers_start();
    solder_wait_for_producers();
    float values[EACH], sum = 0;
#pragma unroll
    for (int i = 0; i < EACH; i++)
        values[i] = element(i) < row.width ? row.a[element(i)] : 0;
    for (uint32_t part = threadIdx.x; part < gridDim.x; part += WARP)
        sum += row.sums[part];
    const float scale = rsqrtf(warp_sum(sum) + row.eps);
#pragma unroll
    for (int i = 0; i < EACH; i++)
        if (element(i) < row.width)
            row.result[element(i)] = values[i] * scale;
}

} // namespace

void start_add_and_sum_squares(Command &command)
{
    const auto args = fusion_add_and_sum_squares_data(command.call);
    command.start(add_parts, args.sums->ne[0], WARPS, 1,
                  WideRow{(const float *)args.a->data, (const float *)args.b->data,
                          (float *)args.s->data, (float *)args.sums->data, (int32_t)args.s->ne[0],
                          0, 1 / (float)args.s->ne[0]});
}

void start_finish_rms_norm(Command &command)
{
    const auto args = fusion_finish_rms_norm_data(command.call);
    command.start(scale_parts, args.sums->ne[0], WARPS, 1,
                  WideRow{(const float *)args.s->data, nullptr, (float *)args.y->data,
                          (float *)args.sums->data, (int32_t)args.s->ne[0], args.eps, 0});
}

} // namespace solder_library
