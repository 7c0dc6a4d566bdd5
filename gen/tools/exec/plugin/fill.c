#include "gen/tools/exec/plugin/fill.h"

#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/needs.h"
#include "gen/tools/exec/plugin/values.h"
#include "runtime/base/error.h"

#include <math.h>

/* Quantizing is slow, so a large leaf is made of stretches of one small sample. Both counts are
 * whole blocks of every type. */
enum { SAMPLE = 1 << 14, STRETCH = 1 << 8 };

#define FIRST_TO_SKIP_EXPERTS SOLDER_RELEASE(1, 0, 0)

typedef struct {
    uint64_t random;
    float values[SAMPLE];
    double encoded[SAMPLE]; /* as wide as the widest type */
} Filler;

/* SplitMix64. */
static uint64_t next_random(Filler *filler)
{
    uint64_t bits = filler->random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static int64_t random_below(Filler *filler, int64_t bound)
{
    return (int64_t)(next_random(filler) % (uint64_t)bound);
}

static float random_between(Filler *filler, float low, float high)
{
    return low + (high - low) * (float)(next_random(filler) >> 40) * 0x1p-24F;
}

static float random_value(Filler *filler, Need need)
{
    const float unit = sqrtf(3); /* gives a mean square of 1 */
    switch (need.kind) {
    case NEED_SMALL:
        return random_between(filler, -unit, unit) / sqrtf(fmaxf((float)need.size, 1));
    case NEED_POSITIVE:
        return random_between(filler, 0.5F, 1.5F);
    case NEED_FRACTION:
        return random_between(filler, 0.1F, 0.9F);
    case NEED_NEGATIVE:
        return random_between(filler, -1, -0.05F);
    default:
        return random_between(filler, -unit, unit);
    }
}

static void store_number(const struct ggml_tensor *leaf, int64_t index, double value)
{
    switch (values_element(leaf)) {
    case ELEMENT_I8:
        ((int8_t *)leaf->data)[index] = (int8_t)value;
        break;
    case ELEMENT_I16:
        ((int16_t *)leaf->data)[index] = (int16_t)value;
        break;
    case ELEMENT_I32:
        ((int32_t *)leaf->data)[index] = (int32_t)value;
        break;
    case ELEMENT_I64:
        ((int64_t *)leaf->data)[index] = (int64_t)value;
        break;
    case ELEMENT_F64:
        ((double *)leaf->data)[index] = value;
        break;
    case ELEMENT_F16:
        ((ggml_fp16_t *)leaf->data)[index] = ggml_fp32_to_fp16((float)value);
        break;
    case ELEMENT_BF16:
        ((ggml_bf16_t *)leaf->data)[index] = ggml_fp32_to_bf16((float)value);
        break;
    default:
        ((float *)leaf->data)[index] = (float)value;
    }
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* A step that shares no factor with the bound visits every index before it repeats one. */
static void fill_indices(Filler *filler, const struct ggml_tensor *leaf, int64_t count,
                         int64_t bound)
{
    int64_t step = 1 + random_below(filler, bound), index = random_below(filler, bound);
    while (common_divisor(step, bound) != 1)
        step++;
    for (int64_t i = 0; i < count; i++, index = (index + step) % bound)
        store_number(leaf, i, (double)index);
}

/* The first is kept, so that something is computed. Of the rest, one in four is skipped, and the
 * second always, since a graph may use only the first few of each row. */
static void skip_experts(Filler *filler, const struct ggml_tensor *leaf, int64_t count)
{
    for (int64_t i = 1; i < count; i++)
        if (i == 1 || random_below(filler, 4) == 0)
            store_number(leaf, i, -1);
}

/* As in a causal model: each row sees the first half, and one column more than the row before. */
static void fill_mask(const struct ggml_tensor *leaf, int64_t count)
{
    const int64_t columns = leaf->ne[0];
    for (int64_t i = 0; i < count; i++)
        store_number(leaf, i, i % columns <= columns / 2 + i / columns ? 0 : -INFINITY);
}

static float mean_square(const float *values, int64_t count)
{
    float sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum / (float)count;
}

/* The quantizers of the codebook types take seconds to start. Any bits are a valid block of such a
 * type, so blocks are drawn until one decodes to values of about the size wanted. */
static void draw_blocks(Filler *filler, enum ggml_type type, int64_t count)
{
    enum { MOST_DRAWS = 1000 };
    const ggml_to_float_t decode = ggml_get_type_traits(type)->to_float;
    const int64_t elements = ggml_blck_size(type);
    const size_t bytes = ggml_type_size(type);
    const float wanted = mean_square(filler->values, count);
    unsigned char *block = (unsigned char *)filler->encoded;
    for (int64_t done = 0; done < count; done += elements, block += bytes) {
        float found = 0;
        for (int draws = 0; draws < MOST_DRAWS && !(found > wanted / 4 && found < wanted * 2);
             draws++) {
            for (size_t i = 0; i < bytes; i++)
                block[i] = (unsigned char)next_random(filler);
            decode(block, filler->values, elements);
            found = mean_square(filler->values, elements);
        }
    }
}

static void make_sample(Filler *filler, enum ggml_type type, Need need, int64_t count)
{
    const struct ggml_tensor sample = {.type = type, .data = filler->encoded};
    const ggml_from_float_t quantize = ggml_get_type_traits_cpu(type)->from_float;
    for (int64_t i = 0; i < count; i++)
        filler->values[i] = random_value(filler, need);

    if (values_element(&sample) != ELEMENT_ENCODED)
        for (int64_t i = 0; i < count; i++)
            store_number(&sample, i, filler->values[i]);
    else if (quantize)
        quantize(filler->values, filler->encoded, count);
    else
        draw_blocks(filler, type, count);
}

static void fill_values(Filler *filler, const struct ggml_tensor *leaf, int64_t count, Need need)
{
    const int64_t block = ggml_blck_size(leaf->type);
    const size_t block_bytes = ggml_type_size(leaf->type);
    const size_t bytes = ggml_row_size(leaf->type, count);
    make_sample(filler, leaf->type, need, count < SAMPLE ? count : SAMPLE);
    if (count <= SAMPLE) {
        memcpy(leaf->data, filler->encoded, bytes);
        return;
    }
    const size_t stretch = ggml_row_size(leaf->type, STRETCH);
    for (size_t at = 0; at < bytes; at += stretch) {
        const size_t from = (size_t)random_below(filler, (SAMPLE - STRETCH) / block) * block_bytes;
        memcpy((char *)leaf->data + at, (const char *)filler->encoded + from,
               bytes - at < stretch ? bytes - at : stretch);
    }
}

/* Any gaps between a leaf's rows are filled too. */
static void fill_leaf(Filler *filler, const struct ggml_tensor *leaf, int64_t bytes, Need need)
{
    enum { SMALL_INTEGERS = 100 };
    const int64_t count = bytes / (int64_t)ggml_type_size(leaf->type) * ggml_blck_size(leaf->type);
    const bool is_plain = values_element(leaf) != ELEMENT_ENCODED;
    if (is_plain && need.kind >= NEED_EXPERT)
        fill_indices(filler, leaf, count, need.size > 0 ? need.size : 1);
    else if (values_are_integers(leaf))
        fill_indices(filler, leaf, count, SMALL_INTEGERS);
    else if (is_plain && need.kind == NEED_MASK)
        fill_mask(leaf, count);
    else
        fill_values(filler, leaf, count, need);
    if (is_plain && need.kind == NEED_EXPERT && engine_release() >= FIRST_TO_SKIP_EXPERTS)
        skip_experts(filler, leaf, count);
}

solder_status fill_model(Model *model, uint64_t seed, Pool *pool, ExecReport *report)
{
    Need *needs = solder_pool_zeroed(pool, (size_t)model->count, sizeof *needs);
    Filler *filler = solder_pool_alloc(pool, 1, sizeof *filler);
    if (!needs || !filler)
        return solder_fail_memory(&report->error);
    find_needs(model, needs);
    filler->random = seed;

    for (solder_id id = 0; id < model->count; id++, report->done++) {
        const int64_t bytes = model->facts[id].bytes;
        if (!model->storages[id])
            continue;
        if (model_is_leaf(model, id))
            fill_leaf(filler, &model->tensors[id], bytes, needs[id]);
        else
            memory_poison(model->storages[id], bytes);
        if (model->initial[id])
            memcpy(model->initial[id], model->storages[id], (size_t)bytes);
    }
    return SOLDER_OK;
}
