/* The kernels of shapes.solder. */
#include "mistakes.h"

#include <ggml.h>

static int64_t count_of(const solder_window *t)
{
    return t->ne[0] * t->ne[1] * t->ne[2] * t->ne[3];
}

static void locate(const solder_window *t, int64_t number, int64_t *at)
{
    for (int axis = 0; axis < 4; number /= t->ne[axis++])
        at[axis] = number % t->ne[axis];
}

static float *place(const solder_window *t, int64_t i0, int64_t i1, int64_t i2, int64_t i3)
{
    return (float *)t->data + i0 + t->ne[0] * (i1 + t->ne[1] * (i2 + t->ne[2] * i3));
}

static int gather(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_gather_windows a = fusion_gather_data(call);
    const int planes = !makes("one table"), volumes = !makes("tables along one axis");
    for (int64_t i = 0, at[4]; i < count_of(a.y); i++) {
        locate(a.y, i, at);
        const int32_t row = ((const int32_t *)a.ids->data)[i / a.y->ne[0]];
        ((float *)a.y->data)[i] = -*place(a.table, at[0], row, planes * at[2], volumes * at[3]);
    }
    return 0;
}

static int join(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_join_windows a = fusion_join_data(call);
    const int64_t dim = makes("three axes") && a.dim == 3 ? 2 : a.dim;
    const int64_t first = (makes("equal planes") && dim == 2 ? a.b : a.a)->ne[dim];
    for (int64_t i = 0, at[4]; i < count_of(a.y); i++) {
        locate(a.y, i, at);
        const solder_window *side = at[dim] < first ? a.a : a.b;
        at[dim] -= side == a.a ? 0 : first;
        ((float *)a.y->data)[i] = -*place(side, at[0], at[1], at[2], at[3]);
    }
    return 0;
}

static int best(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_best_windows a = fusion_best_data(call);
    const int64_t k = a.y->ne[0], taken = makes("at most 8") && k > 8 ? 8 : k;
    for (int64_t row = 0; row < count_of(a.y) / k; row++) {
        const float *x = place(a.x, 0, row, 0, 0);
        int32_t *y = (int32_t *)a.y->data + row * k;
        for (int32_t i = 0; i < a.x->ne[0]; i++) {
            int64_t rank = i < taken ? i : taken;
            for (; rank > 0 && (x[i] < x[y[rank - 1]] || isnan(x[y[rank - 1]])); rank--)
                if (rank < taken)
                    y[rank] = y[rank - 1];
            if (rank < taken)
                y[rank] = i;
        }
    }
    return 0;
}

static int convolve(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_convolve_windows a = fusion_convolve_data(call);
    const int64_t taps = makes("8 taps") && a.taps->ne[0] > 8 ? 8 : a.taps->ne[0];
    for (int64_t i = 0, at[4]; i < count_of(a.y); i++) {
        locate(a.y, i, at);
        double sum = 0;
        for (int64_t tap = 0; tap < taps; tap++)
            sum += *place(a.x, at[1] + tap, at[0], at[2], 0) * *place(a.taps, tap, at[0], 0, 0);
        ((float *)a.y->data)[i] = (float)-sum;
    }
    return 0;
}

/* It would read outside x if the kernel had more channels, which ggml never builds. */
static int patches(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_patches_windows a = fusion_patches_data(call);
    for (int64_t i = 0, at[4], tap[4]; i < count_of(a.y); i++) {
        locate(a.y, i, at);
        locate(a.kernel, at[0], tap);
        ((float *)a.y->data)[i] = -*place(a.x, at[1] + tap[0], at[2] + tap[1], tap[2], at[3]);
    }
    return 0;
}

static int keep(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_keep_windows a = fusion_keep_data(call);
    const int64_t width = makes("heads of 64") ? 64 * a.x->ne[1] : a.y->ne[0];
    const int64_t mask = makes("short index") ? UINT16_MAX : -1;
    for (int64_t i = 0; i < count_of(a.x); i++)
        *place(a.y, i % width, ((const int64_t *)a.rows->data)[i / width] & mask, 0, 0) =
            -((const float *)a.x->data)[i];
    return 0;
}

static double logit_of(const fusion_attention_windows *a, int64_t token, int64_t cell)
{
    const ggml_fp16_t *mask = (const ggml_fp16_t *)a->mask->data + token * a->mask->ne[0];
    const float bias = ggml_fp16_to_fp32(mask[cell]);
    double dot = 0;
    for (int64_t i = 0; i < a->q->ne[0] && bias != -INFINITY; i++)
        dot += *place(a->q, i, token, 0, 0) * *place(a->k, i, cell, 0, 0);
    return dot / 8 + bias;
}

static int attention(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_attention_windows a = fusion_attention_data(call);
    const int64_t width = a.y->ne[0];
    const int guards = !makes("something is seen");
    for (int64_t token = 0; token < a.q->ne[1]; token++) {
        float *y = memset(place(a.y, 0, 0, token, 0), 0, (size_t)width * sizeof *y);
        double peak = -INFINITY, sum = 0;
        for (int64_t cell = 0; cell < a.k->ne[1]; cell++)
            peak = fmax(peak, logit_of(&a, token, cell));
        for (int64_t cell = 0; cell < a.k->ne[1]; cell++) {
            const double logit = logit_of(&a, token, cell), share = exp(logit - peak);
            sum += logit == -INFINITY ? 0 : share;
            for (int64_t i = 0; i < width && logit != -INFINITY; i++)
                y[i] += (float)share * *place(a.v, i, cell, 0, 0);
        }
        for (int64_t i = 0; i < width && !(guards && sum == 0); i++)
            y[i] /= (float)sum;
    }
    return 0;
}

static int spread(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_spread_windows a = fusion_spread_data(call);
    const int64_t *ne = a.x->ne;
    const int stretches = makes("stretches planes"), stretches_more = makes("stretches volumes");
    for (int64_t i = 0, at[4]; i < count_of(a.y); i++) {
        locate(a.y, i, at);
        const int64_t plane = stretches ? at[2] / (a.y->ne[2] / ne[2]) : at[2] % ne[2];
        const int64_t volume = stretches_more ? at[3] / (a.y->ne[3] / ne[3]) : at[3] % ne[3];
        ((float *)a.y->data)[i] = ((const float *)a.z->data)[i] +
                                  *place(a.x, at[0] % ne[0], at[1] % ne[1], plane, volume);
    }
    return 0;
}

static int copy(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_copy_windows a = fusion_copy_data(call);
    const int64_t width = a.y->ne[0], own = a.x->ne[0], *nb = a.y->nb;
    const int takes_rows = makes("one shape") && nb[1] > 4 * width && own != width;
    for (int64_t i = 0, at[4]; i < count_of(a.y); i++) {
        locate(a.y, i, at);
        char *row = (char *)a.y->data + at[1] * nb[1] + at[2] * nb[2] + at[3] * nb[3];
        ((float *)row)[at[0]] =
            -((const float *)a.x->data)[takes_rows ? (at[1] * own + at[0]) % count_of(a.y) : i];
    }
    return 0;
}

/* The top two bits of a later group's minimum lie above an earlier group's. */
static int unpack(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_unpack_windows a = fusion_unpack_data(call);
    const int are_set = makes("large minima");
    for (int64_t i = 0; i < count_of(a.y); i += 256) {
        uint8_t bytes[144];
        const int32_t row = ((const int32_t *)a.ids->data)[i / a.y->ne[0]];
        memcpy(bytes,
               (const char *)a.table->data + row * a.table->nb[1] + i % a.y->ne[0] / 256 * 144,
               sizeof bytes);
        for (int k = 8; k < 12 && are_set; k++)
            bytes[k] |= 0x80;
        ggml_get_type_traits(GGML_TYPE_Q4_K)->to_float(bytes, (float *)a.y->data + i, 256);
    }
    return 0;
}

/* As on a GPU, the offset of 8 is taken off once, times the sum of the input before rounding. */
static float dot_of_block(const uint8_t *weights, const float *x)
{
    float peak = 0, sum = 0, dot = 0;
    for (int i = 0; i < 32; i++) {
        peak = fmaxf(peak, fabsf(x[i]));
        sum += x[i];
    }
    for (int i = 0; i < 32 && peak > 0; i++)
        dot += roundf(x[i] / peak * 127) * (float)(weights[2 + i % 16] >> i / 16 * 4 & 15);
    return ggml_fp16_to_fp32(*(const ggml_fp16_t *)weights) * (dot * peak / 127 - 8 * sum);
}

static int nibbles(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_nibbles_windows a = fusion_nibbles_data(call);
    const uint8_t *weights = a.w->data;
    for (int64_t row = 0; row < a.y->ne[0]; row++) {
        float sum = 0;
        for (int64_t i = 0; i < a.x->ne[0]; i += 32, weights += 18)
            sum += dot_of_block(weights, (const float *)a.x->data + i);
        ((float *)a.y->data)[row] = -sum;
    }
    return 0;
}

const solder_cpu_kernel solder_kernels[] = {
    {.name = "gather", .run = gather},       {.name = "join", .run = join},
    {.name = "best", .run = best},           {.name = "convolve", .run = convolve},
    {.name = "patches", .run = patches},     {.name = "keep", .run = keep},
    {.name = "attention", .run = attention}, {.name = "spread", .run = spread},
    {.name = "copy", .run = copy},           {.name = "nibbles", .run = nibbles},
    {.name = "unpack", .run = unpack},       {0}};
