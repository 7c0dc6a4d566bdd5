/* The norm of one wide row. Each part puts its share of the mean square in the scratch. */
#include "rules/kernels/loops.h"
#include "rules/kernels/task.h"

int add_and_sum_squares_kernel(Task *task)
{
    const fusion_add_and_sum_squares_windows args = fusion_add_and_sum_squares_data(task->call);
    const Span parts = task_begin(task, args.sums->ne[0], 1, 2 * args.s->ne[0], 0);
    for (int64_t part = parts.first; part < parts.end; part++) {
        const Span span = share_of(args.s->ne[0], 16, (size_t)part, (size_t)args.sums->ne[0]);
        float *s = (float *)args.s->data + span.first;
        loops()->add(s, (const float *)args.a->data + span.first,
                     (const float *)args.b->data + span.first, span.end - span.first);
        ((float *)args.sums->data)[part] =
            loops()->squares(s, 1 / (float)args.s->ne[0], span.end - span.first);
    }
    return 0;
}

int finish_rms_norm_kernel(Task *task)
{
    const fusion_finish_rms_norm_windows args = fusion_finish_rms_norm_data(task->call);
    const Span span = task_begin(task, args.s->ne[0], 16, args.s->ne[0], 0);
    if (span.first < span.end)
        loops()->affine((float *)args.y->data + span.first, (float *)args.s->data + span.first,
                        1 / sqrtf(sum_of(args.sums->data, args.sums->ne[0]) + args.eps), 0,
                        span.end - span.first);
    return 0;
}
