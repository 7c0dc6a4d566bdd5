/* The norms that `generate` cannot write: over several rows, in two commands, or encoded. */
#include "rules/kernels/list.h"
#include "rules/kernels/piece.h"

#include <math.h>

/* ---- A norm over a group of planes ---- */

static double sum_of_powers(const float *x, int64_t count, float centre, bool squares)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += squares ? (x[i] - centre) * (x[i] - centre) : x[i];
    return sum;
}

static void normalize_group(const fusion_group_norm_scale_windows *args, int64_t first,
                            int64_t count)
{
    const float *x = (const float *)args->x->data + first;
    const float mean = (float)(sum_of_powers(x, count, 0, false) / (double)count);
    const float variance = (float)(sum_of_powers(x, count, mean, true) / (double)count);
    const Piece y = {(float *)args->y->data + first, args->y->ne, first, count};
    loops()->affine(y.values, x, 1, -mean, count);
    loops()->affine(y.values, y.values, 1 / sqrtf(variance + args->eps), 0, count);
    piece_multiply(y, args->w);
    piece_add(y, args->b);
}

size_t group_norm_scale_split(const solder_call *call, size_t workers)
{
    const fusion_group_norm_scale_windows args = fusion_group_norm_scale_data(call);
    return blocks_for(args.groups * args.x->ne[3], 8 * window_count(args.x), workers);
}

/* Groups are as large as they must be, so the last ones may be smaller, or empty. */
int group_norm_scale_run(const solder_call *call, size_t block, size_t blocks)
{
    const fusion_group_norm_scale_windows args = fusion_group_norm_scale_data(call);
    const int64_t *shape = args.x->ne, plane = shape[0] * shape[1];
    const Span groups = share_of(args.groups * shape[3], 1, block, blocks);
    for (int64_t group = groups.first; group < groups.end; group++) {
        const int64_t planes = (shape[2] + args.groups - 1) / args.groups;
        const int64_t first = group % args.groups * planes;
        if (first < shape[2])
            normalize_group(&args, (group / args.groups * shape[2] + first) * plane,
                            lesser(planes, shape[2] - first) * plane);
    }
    return 0;
}

/* ---- One wide row, in parts that each have a sum in the scratch ---- */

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
    const float mean =
        (float)(sum_of_powers(args.sums->data, args.sums->ne[0], 0, false) / (double)width);
    const Span span = share_of(width, 16, block, blocks);
    loops()->affine((float *)args.y->data + span.first, (const float *)args.s->data + span.first,
                    1 / sqrtf(mean + args.eps), 0, span.end - span.first);
    return 0;
}

/* ---- A gated norm that may also be written as q8_1 ---- */

/* So many rows hold whole blocks of the encoding, whatever their width. */
static int64_t rows_together(const solder_window *x)
{
    return x->ne[0] % ENCODED_BLOCK == 0 ? 1 : ENCODED_BLOCK;
}

size_t gated_norm_encoded_split(const solder_call *call, size_t workers)
{
    const solder_window *x = fusion_gated_norm_encoded_data(call).x;
    return blocks_for(window_rows(x) / rows_together(x), 8 * window_count(x), workers);
}

int gated_norm_encoded_run(const solder_call *call, size_t block, size_t blocks)
{
    const fusion_gated_norm_encoded_windows args = fusion_gated_norm_encoded_data(call);
    const int64_t width = args.x->ne[0];
    const Span rows = share_of(window_rows(args.x), rows_together(args.x), block, blocks);
    float *y = args.y->data;
    for (int64_t row = rows.first; row < rows.end; row++) {
        const Piece piece = {y + row * width, args.y->ne, row * width, width};
        piece_normalize(piece, window_row(args.x, row), args.eps, args.w);
        piece_gate(piece, args.z, args.act);
    }
    const int64_t first = rows.first * width;
    piece_store((Piece){y + first, args.y->ne, first, rows.end * width - first}, args.y_q8_1);
    return 0;
}
