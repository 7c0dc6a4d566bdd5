/* The norm of one wide row, in parts that each have a sum in the scratch. */
#include "rules/kernels/list.h"
#include "rules/kernels/piece.h"

#include <math.h>

static Span part_of_row(const solder_window *row, const solder_window *sums, int64_t part)
{
    return share_of(row->ne[0], 16, (size_t)part, (size_t)sums->ne[0]);
}

size_t add_and_sum_squares_split(const solder_call *call, size_t workers)
{
    const fusion_add_and_sum_squares_windows args = fusion_add_and_sum_squares_data(call);
    return blocks_for(args.sums->ne[0], 2 * args.s->ne[0], workers);
}

int add_and_sum_squares_run(const solder_call *call, size_t block, size_t blocks)
{
    const fusion_add_and_sum_squares_windows args = fusion_add_and_sum_squares_data(call);
    const Span parts = share_of(args.sums->ne[0], 1, block, blocks);
    for (int64_t part = parts.first; part < parts.end; part++) {
        const Span span = part_of_row(args.s, args.sums, part);
        float *s = (float *)args.s->data + span.first;
        loops()->add(s, (const float *)args.a->data + span.first,
                     (const float *)args.b->data + span.first, span.end - span.first);
        ((float *)args.sums->data)[part] = loops()->dot(s, s, span.end - span.first);
    }
    return 0;
}

size_t finish_rms_norm_split(const solder_call *call, size_t workers)
{
    const fusion_finish_rms_norm_windows args = fusion_finish_rms_norm_data(call);
    return blocks_for(args.sums->ne[0], args.s->ne[0], workers);
}

int finish_rms_norm_run(const solder_call *call, size_t block, size_t blocks)
{
    const fusion_finish_rms_norm_windows args = fusion_finish_rms_norm_data(call);
    const int64_t width = args.s->ne[0];
    double sum = 0;
    for (int64_t part = 0; part < args.sums->ne[0]; part++)
        sum += ((const float *)args.sums->data)[part];
    const float mean = (float)(sum / (double)width);
    const Span span = share_of(width, 16, block, blocks);
    loops()->affine((float *)args.y->data + span.first, (const float *)args.s->data + span.first,
                    1 / sqrtf(mean + args.eps), 0, span.end - span.first);
    return 0;
}
