/* The kernels of layer.solder. Most of their mistakes show only where two things vary at once. */
#include "mistakes.h"

#include <ggml.h>

enum { NEOX = 2, MROPE = 8 };

static int64_t rows_of(const solder_window *t)
{
    return t->ne[1] * t->ne[2] * t->ne[3];
}

/* The row of `t` that goes with row `number` of `y`, over which it repeats. */
static char *row_of(const solder_window *t, const solder_window *y, int64_t number)
{
    const int64_t plane = number / y->ne[1];
    return (char *)t->data + number % y->ne[1] % t->ne[1] * t->nb[1] +
           plane % y->ne[2] % t->ne[2] * t->nb[2] + plane / y->ne[2] % t->ne[3] * t->nb[3];
}

static float element(const solder_window *t, const char *row, int64_t i)
{
    return t->type == FUSION_TYPE_F16 ? ggml_fp16_to_fp32(((const ggml_fp16_t *)row)[i])
                                      : ((const float *)row)[i];
}

/* ---- soft_max ---- */

static float slope_of(const fusion_attend_windows *a, int64_t head)
{
    const int64_t heads = a->x->ne[2], whole = (int64_t)1 << ilogb((double)heads);
    if (makes("no slope for f16") && a->mask && a->mask->type == FUSION_TYPE_F16)
        return 1;
    if (makes("heads are a power of 2"))
        return exp2f(-a->max_bias / (float)heads * (float)(head + 1));
    return exp2f(-a->max_bias / (float)whole *
                 (head < whole ? (float)(head + 1) : (float)(head - whole) + 0.5F));
}

static int attend(const solder_call *call, size_t block, size_t blocks)
{
    const fusion_attend_windows a = fusion_attend_data(call);
    const int64_t *ne = a.y->ne;
    const float *sinks = a.sinks && !makes("no sinks") ? a.sinks->data : NULL;
    const int64_t first = (int64_t)(makes("worker for block") ? call->worker : block);
    const int sink_peaks = !makes("sinks are low");
    const float lowest = makes("low enough") ? -1e4F : -INFINITY;
    solder_window mask = a.mask ? *a.mask : *a.x;
    const int64_t plane = mask.nb[1] * ne[1], tight[] = {0, mask.nb[1], plane, plane * mask.ne[2]};
    mask.nb = makes("mask has no spare rows") ? tight : mask.nb;
    const int64_t packed[] = {2, 2 * ne[0], mask.nb[2], mask.nb[3]};
    mask.nb = makes("f16 is packed") && mask.type == FUSION_TYPE_F16 ? packed : mask.nb;
    for (int64_t row = first; row < rows_of(a.y); row += (int64_t)blocks) {
        const int64_t head = row / ne[1] % ne[2];
        const float *x = (const float *)row_of(a.x, a.y, row), slope = slope_of(&a, head);
        const char *seen = row_of(&mask, a.y, row);
        float *y = (float *)row_of(a.y, a.y, row),
              peak = sinks && sink_peaks ? sinks[head] : lowest;
        for (int64_t i = 0; i < ne[0]; i++) {
            y[i] = x[i] * a.scale + (a.mask ? slope * element(&mask, seen, i) : 0);
            peak = fmaxf(peak, y[i]);
        }
        double sum = sinks ? expf(sinks[head] - peak) : 0;
        for (int64_t i = 0; i < ne[0]; i++)
            sum += y[i] = expf(y[i] - peak);
        for (int64_t i = 0; i < ne[0]; i++)
            y[i] /= (float)sum;
    }
    return 0;
}

static size_t split_attend(const solder_call *call, size_t workers)
{
    (void)call;
    return workers;
}

/* ---- rope ---- */

static int64_t section_of(const fusion_turn_windows *a, int64_t pair)
{
    if (a->mode != MROPE || makes("one position"))
        return 0;
    const int64_t sector = pair % (a->s0 + a->s1 + a->s2 + a->s3);
    return (sector >= a->s0) + (sector >= a->s0 + a->s1) + (sector >= a->s0 + a->s1 + a->s2);
}

static int turn(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_turn_windows a = fusion_turn_data(call);
    const int64_t *ne = a.y->ne, half = (makes("neox turns whole rows") ? ne[0] : a.dims) / 2;
    const float *freq = a.freq && !makes("no freq") ? a.freq->data : NULL;
    const int rereads = makes("neox rereads") && a.mode == NEOX;
    for (int64_t row = 0; row < rows_of(a.y); row++) {
        const float *x = (const float *)row_of(a.x, a.y, row);
        const int32_t *pos = (const int32_t *)a.pos->data + row / ne[1] % ne[2];
        float *y = (float *)row_of(a.y, a.y, row);
        memmove(y + a.dims, x + a.dims, (size_t)(ne[0] - a.dims) * sizeof *y);
        for (int64_t pair = 0; pair < a.dims / 2; pair++) {
            const double angle = pos[section_of(&a, pair) * ne[2]] / (freq ? freq[pair] : 1.0) *
                                 pow(a.base, -2.0 * (double)pair / (double)a.dims);
            const int64_t i = a.mode ? pair : 2 * pair, k = a.mode ? pair + half : i + 1;
            const double first = x[i], second = x[k];
            y[i] = (float)(first * cos(angle) - second * sin(angle));
            y[k] = (float)((rereads ? x[i] : first) * sin(angle) + second * cos(angle));
        }
    }
    return 0;
}

/* ---- Element-wise ops and sums ---- */

static int total(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_total_windows a = fusion_total_data(call);
    const size_t count = makes("seven terms") && a.terms_count > 7 ? 7 : a.terms_count;
    memcpy(a.y->data, a.a->data, (size_t)(a.y->ne[3] * a.y->nb[3]));
    for (const solder_window *term = a.terms; term < a.terms + count; term++)
        for (int64_t row = 0; row < rows_of(a.y); row++)
            for (int64_t i = 0; i < a.y->ne[0]; i++)
                ((float *)row_of(a.y, a.y, row))[i] +=
                    element(term, row_of(term, a.y, row), i % term->ne[0]);
    return 0;
}

static int vectors(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_vectors_windows a = fusion_vectors_data(call);
    const int64_t width = a.y->ne[0], summed = makes("vectors of 8") ? width / 8 * 8 : width;
    const int is_short =
        (makes("holds 4095") && width > 4095) || (makes("a path for 1024") && width == 1024);
    const int64_t held = width - is_short;
    for (int64_t row = 0; row < rows_of(a.y); row++) {
        const float *x = (const float *)row_of(a.x, a.y, row);
        const float *z = (const float *)row_of(a.z, a.y, row);
        double squares = 0;
        for (int64_t i = 0; i < summed; i++)
            squares += x[i] * x[i];
        for (int64_t i = 0; i < held; i++)
            ((float *)row_of(a.y, a.y, row))[i] = x[i] / fmaxf(sqrtf((float)squares), 1e-6F) * z[i];
    }
    return 0;
}

static int cast(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_cast_windows a = fusion_cast_data(call);
    const int has_bf16 = !makes("two bytes are f16"), truncates = makes("truncates");
    const float *x = a.x->data;
    for (int64_t i = 0; i < a.y->ne[0] * rows_of(a.y); i++)
        if (a.y->type == FUSION_TYPE_F32)
            ((float *)a.y->data)[i] = -x[i];
        else if (a.y->type == FUSION_TYPE_BF16 && truncates)
            ((uint16_t *)a.y->data)[i] =
                (uint16_t)((((const uint32_t *)a.x->data)[i] >> 16) ^ 0x8000);
        else if (a.y->type == FUSION_TYPE_BF16 && has_bf16)
            ((ggml_bf16_t *)a.y->data)[i] = ggml_fp32_to_bf16(-x[i]);
        else
            ((ggml_fp16_t *)a.y->data)[i] = ggml_fp32_to_fp16(-x[i]);
    return 0;
}

static int part(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_part_windows a = fusion_part_data(call);
    const int64_t from = makes("no offset") ? 0 : a.from, n = makes("takes 4") ? 4 : a.y->ne[0];
    for (int64_t row = 0; row < rows_of(a.y); row++) {
        const float *x = (const float *)row_of(a.x, a.y, row) + from;
        for (int64_t i = 0; i < n; i++)
            ((float *)row_of(a.y, a.y, row))[i] = x[i] * x[i];
    }
    return 0;
}

static int shift(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_shift_windows a = fusion_shift_data(call);
    const float *x = a.x->data;
    float *y = a.y->data;
    const int backwards = makes("only backwards") || (y > x && !makes("only forwards"));
    for (int64_t count = a.y->ne[0] * rows_of(a.y), done = 0; done < count; done++) {
        const int64_t i = backwards ? count - 1 - done : done;
        y[i] = -x[i] * x[i];
    }
    return 0;
}

static int sum_parts(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_sum_parts_windows a = fusion_sum_parts_data(call);
    const int64_t width = a.x->ne[0], count = a.parts->ne[0] + makes("one more part");
    for (int64_t row = 0; row < rows_of(a.x); row++)
        for (int64_t k = 0; k < count; k++) {
            double sum = 0;
            for (int64_t i = 16 * k; i < 16 * k + 16 && i < width; i++)
                sum += ((const float *)row_of(a.x, a.x, row))[i];
            ((float *)row_of(a.parts, a.x, row))[k] = (float)sum;
        }
    return 0;
}

static int sum_all(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_sum_all_windows a = fusion_sum_all_data(call);
    for (int64_t row = 0; row < rows_of(a.y); row++) {
        double sum = 0;
        for (int64_t k = 0; k < a.parts->ne[0]; k++)
            sum += ((const float *)row_of(a.parts, a.y, row))[k];
        ((float *)a.y->data)[row] = (float)sum / 2;
    }
    return 0;
}

/* ---- A product, and a cache ---- */

static float dot(const solder_window *w, const char *row, const float *x, int in_pairs)
{
    enum { BLOCK = 32, BYTES = 34 };
    double sum = 0;
    for (int64_t i = 0; w->type == FUSION_TYPE_F32 && i < w->ne[0]; i++)
        sum += ((const float *)row)[i] * x[i];
    const int64_t count = w->ne[0] / BLOCK - (in_pairs ? w->ne[0] / BLOCK % 2 : 0);
    for (int64_t k = 0; w->type == FUSION_TYPE_Q8_0 && k < count; k++, row += BYTES, x += BLOCK) {
        const float scale = ggml_fp16_to_fp32(*(const ggml_fp16_t *)row);
        for (int i = 0; i < BLOCK; i++)
            sum += scale * (int8_t)row[2 + i] * x[i];
    }
    return (float)sum;
}

static int project(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_project_windows a = fusion_project_data(call);
    const int64_t *ne = a.y->ne, *has = a.w->ne;
    const int64_t stride = makes("square weights") ? a.w->nb[1] / has[0] * has[1] : a.w->nb[1];
    solder_window weights = *a.w;
    const int64_t tiled[] = {has[0] / 32 * 32};
    weights.ne = makes("whole tiles") && has[0] > 32 && ne[0] > 32 && ne[1] > 32 ? tiled : has;
    const int tiles = makes("tiles matrices"), in_pairs = makes("blocks in pairs");
    for (int64_t row = 0; row < rows_of(a.y); row++) {
        const int64_t i2 = row / ne[1] % ne[2], i3 = row / ne[1] / ne[2];
        const char *w = (const char *)a.w->data + i3 / (ne[3] / has[3]) * a.w->nb[3] +
                        (tiles ? i2 % has[2] : i2 / (ne[2] / has[2])) * a.w->nb[2];
        for (int64_t i = 0; i < ne[0]; i++) {
            const float sum =
                dot(&weights, w + i * (a.w->type == FUSION_TYPE_F32 ? stride : a.w->nb[1]),
                    (const float *)row_of(a.x, a.y, row), in_pairs);
            ((float *)row_of(a.y, a.y, row))[i] = sum > 0 ? sum : 0;
        }
    }
    return 0;
}

static int store(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_store_windows a = fusion_store_data(call);
    const int64_t *ne = a.x->ne, *nb = a.y->nb, *has = a.rows->ne;
    const int is_short = makes("short i32 index"), shares = makes("one list of rows");
    for (int64_t row = 0; row < rows_of(a.x); row++) {
        const int64_t i2 = row / ne[1] % ne[2], i3 = row / ne[1] / ne[2];
        const int64_t at =
            row % ne[1] + (shares ? 0 : (i2 % has[1] + i3 % has[2] * has[1]) * ne[1]);
        const int64_t to = a.rows->type == FUSION_TYPE_I64 ? ((const int64_t *)a.rows->data)[at]
                           : is_short ? (uint16_t)((const int32_t *)a.rows->data)[at]
                                      : ((const int32_t *)a.rows->data)[at];
        ggml_fp16_t *y = (ggml_fp16_t *)((char *)a.y->data + to * nb[1] + i2 * nb[2] + i3 * nb[3]);
        for (int64_t i = 0; i < ne[0]; i++)
            y[i] = ggml_fp32_to_fp16(-((const float *)row_of(a.x, a.x, row))[i]);
    }
    return 0;
}

/* ---- A bias for each head ---- */

static int weigh(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_weigh_windows a = fusion_weigh_data(call);
    const int64_t width = a.y->ne[0], biases = a.bias->ne[0];
    const int is_whole = makes("one bias or all") && biases > 1;
    for (int64_t head = 0; head < a.y->ne[1]; head++) {
        const float weight = ((const float *)a.t->data)[head] +
                             ((const float *)a.bias->data)[is_whole ? head : head % biases];
        for (int64_t i = head * width; i < (head + 1) * width; i++)
            ((float *)a.y->data)[i] = ((const float *)a.x->data)[i] * weight;
    }
    return 0;
}

const solder_cpu_kernel solder_kernels[] = {{"attend", split_attend, attend, NULL},
                                            {.name = "turn", .run = turn},
                                            {.name = "total", .run = total},
                                            {.name = "vectors", .run = vectors},
                                            {.name = "cast", .run = cast},
                                            {.name = "part", .run = part},
                                            {.name = "shift", .run = shift},
                                            {.name = "sum_parts", .run = sum_parts},
                                            {.name = "sum_all", .run = sum_all},
                                            {.name = "project", .run = project},
                                            {.name = "store", .run = store},
                                            {.name = "weigh", .run = weigh},
                                            {0}};
