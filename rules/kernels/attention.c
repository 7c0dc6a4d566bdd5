/* Attention over a cache of f16. It is written to be plain, and ggml's own is faster. */
#include "rules/kernels/loops.h"
#include "rules/kernels/task.h"

#include <float.h>
#include <ggml-cpu.h>
#include <string.h>

/* The temporary holds a weight for each key and for the sink, and then a row of the cache. */
static void attend_row(const fusion_attend_windows *a, int64_t row, float *weights)
{
    const int64_t *ne = a->q->ne, keys = a->k->ne[1], head = row % ne[2];
    const int64_t token = row / ne[2] % ne[1], sequence = row / ne[2] / ne[1];
    const int64_t i2 = head / (ne[2] / a->k->ne[2]), i3 = sequence / (ne[3] / a->k->ne[3]);
    const ggml_fp16_t *mask = a->mask ? window_at(a->mask, token, 0, sequence % a->mask->ne[3]) : 0;
    float *wide = weights + keys + 1, *y = window_row(a->y, row);
    for (int64_t key = 0; key < keys; key++) {
        const float bias = mask ? ggml_fp16_to_fp32(mask[key]) : 0;
        ggml_cpu_fp16_to_fp32(window_at(a->k, key, i2, i3), wide, ne[0]);
        loops()->multiply(wide, wide, window_at(a->q, token, head, sequence), ne[0]);
        const float score = bias == -INFINITY ? 0 : sum_of(wide, ne[0]) * a->scale;
        weights[key] = bias + (a->cap != 0 ? a->cap * tanhf(score / a->cap) : score);
    }
    weights[keys] = a->sinks ? ((const float *)a->sinks->data)[head] : -FLT_MAX;
    soft_max(weights, keys + 1);
    memset(y, 0, (size_t)ne[0] * sizeof *y);
    for (int64_t key = 0; key < keys; key++) {
        ggml_cpu_fp16_to_fp32(window_at(a->v, key, i2, i3), wide, ne[0]);
        for (int64_t i = 0; weights[key] != 0 && i < ne[0]; i++)
            y[i] += weights[key] * wide[i];
    }
}

int attend_kernel(Task *task)
{
    const fusion_attend_windows args = fusion_attend_data(task->call);
    const int64_t keys = args.k->ne[1];
    const Span rows = task_begin(task, window_rows(args.y), 1, 4 * keys * window_count(args.y),
                                 keys + 1 + args.q->ne[0]);
    for (int64_t row = rows.first; row < rows.end; row++)
        attend_row(&args, row, task->call->temporary);
    return 0;
}
