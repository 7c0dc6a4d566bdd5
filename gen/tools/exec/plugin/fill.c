#include "gen/tools/exec/plugin/fill.h"

#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/needs.h"
#include "gen/tools/exec/plugin/random.h"
#include "gen/tools/exec/plugin/telling.h"
#include "gen/tools/exec/plugin/values.h"
#include "runtime/base/error.h"

#include <math.h>

/* Quantizing is slow, so a large leaf is made of stretches of one small sample. Both counts are
 * whole blocks of every type. */
enum { SAMPLE = 1 << 14, STRETCH = 1 << 8 };

/* Beyond the first, the rounding of a rope's angles passes for a fault, except in a trial. */
enum { POSITIONS = 128, FAR_POSITIONS = 1 << 17 };

#define FIRST_TO_SKIP_EXPERTS SOLDER_RELEASE(1, 0, 0)

typedef struct {
    uint64_t random;
    const ExecData *data;
    ExecLeaf leaf; /* the current one */
    bool tells;    /* it gets data of that kind */
    float values[SAMPLE];
    double encoded[SAMPLE]; /* as wide as the widest type */
} Filler;

static float random_value(Filler *filler, Need need)
{
    const float unit = sqrtf(3); /* gives a mean square of 1 */
    if (filler->leaf.low < filler->leaf.high)
        return random_between(&filler->random, (float)filler->leaf.low, (float)filler->leaf.high);
    switch (need.kind) {
    case NEED_SMALL:
        return random_between(&filler->random, -unit, unit) / sqrtf(fmaxf((float)need.size, 1));
    case NEED_POSITIVE:
        return random_between(&filler->random, 0.5F, 1.5F);
    case NEED_FRACTION:
        return random_between(&filler->random, 0.1F, 0.9F);
    case NEED_NEGATIVE:
        return random_between(&filler->random, -1, -0.05F);
    default:
        return random_between(&filler->random, -unit, unit);
    }
}

static void store_number(const struct ggml_tensor *leaf, Element element, int64_t index,
                         double value)
{
    switch (element) {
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

/* A step that shares no factor with the count visits every index before it repeats one. */
static void fill_indices(Filler *filler, const struct ggml_tensor *leaf, int64_t count,
                         int64_t bound)
{
    const ExecLeaf *range = &filler->leaf;
    const bool has_range = range->low < range->high;
    const int64_t least =
        has_range ? (int64_t)fmin(fmax(ceil(range->low), 0), (double)bound - 1) : 0;
    const int64_t choices =
        has_range ? (int64_t)fmax(fmin(floor(range->high) + 1, (double)bound) - (double)least, 1)
                  : bound;
    int64_t step = 1 + random_below(&filler->random, choices);
    int64_t index = random_below(&filler->random, choices);
    if (filler->data->kind == DATA_LAST_INDICES) {
        step = 1;
        index = choices - 1;
    }
    while (common_divisor(step, choices) != 1)
        step++;
    const Element element = values_element(leaf);
    for (int64_t i = 0; i < count; i++, index = (index + step) % choices)
        store_number(leaf, element, i, (double)(least + index));
}

/* The first is kept, so that something is computed. Of the rest, one in four is skipped, and the
 * second always, since a graph may use only the first few of each row. */
static void skip_experts(Filler *filler, const struct ggml_tensor *leaf, int64_t count)
{
    for (int64_t i = 1; i < count; i++)
        if (i == 1 || random_below(&filler->random, 4) == 0)
            store_number(leaf, values_element(leaf), i, -1);
}

/* As in a causal model: each row sees the first half, and one column more than the row before. What
 * it sees is not zero in a trial, so that a slope shows. */
static void fill_mask(Filler *filler, const struct ggml_tensor *leaf, int64_t count)
{
    const int64_t columns = filler->leaf.columns;
    const Element element = values_element(leaf);
    for (int64_t i = 0; i < count; i++) {
        const double seen = filler->data->leaves ? random_between(&filler->random, -4, 0) : 0;
        store_number(leaf, element, i, i % columns <= columns / 2 + i / columns ? seen : -INFINITY);
    }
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
                block[i] = (unsigned char)random_bits(&filler->random);
            decode(block, filler->values, elements);
            found = mean_square(filler->values, elements);
        }
    }
}

/* Even data gives all groups of a block nearly one scale, so a wrong one would not show. */
static void vary_scales(Filler *filler, int64_t count)
{
    enum { GROUP = 32 };
    float scale = 1;
    for (int64_t i = 0; i < count; i++) {
        scale = i % GROUP == 0 ? random_between(&filler->random, 0.1F, 1.6F) : scale;
        filler->values[i] *= scale;
    }
}

static void make_sample(Filler *filler, enum ggml_type type, Need need, int64_t count)
{
    const struct ggml_tensor sample = {.type = type, .data = filler->encoded};
    const ggml_from_float_t quantize = ggml_get_type_traits_cpu(type)->from_float;
    for (int64_t i = 0; i < count; i++)
        filler->values[i] = random_value(filler, need);
    if (filler->tells)
        make_telling(filler->data, filler->values, count, filler->leaf.columns, &filler->random);
    if (filler->data->leaves && ggml_blck_size(type) > 1 && filler->leaf.low == filler->leaf.high)
        vary_scales(filler, count);

    const Element element = values_element(&sample);
    if (element != ELEMENT_ENCODED)
        for (int64_t i = 0; i < count; i++)
            store_number(&sample, element, i, filler->values[i]);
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
        const size_t from =
            (size_t)random_below(&filler->random, (SAMPLE - STRETCH) / block) * block_bytes;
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
    const bool has_range = filler->leaf.low < filler->leaf.high;
    if (is_plain && need.kind >= NEED_EXPERT)
        fill_indices(filler, leaf, count, need.size > 0 ? need.size : 1);
    else if (values_are_integers(leaf))
        fill_indices(filler, leaf, count, SMALL_INTEGERS);
    else if (is_plain && need.kind == NEED_MASK && !filler->tells && !has_range)
        fill_mask(filler, leaf, count);
    else
        fill_values(filler, leaf, count, need);
    if (is_plain && need.kind == NEED_EXPERT && !has_range &&
        engine_release() >= FIRST_TO_SKIP_EXPERTS)
        skip_experts(filler, leaf, count);
}

static void turn_to_leaf(Filler *filler, const Model *model, solder_id id, Need need)
{
    const ExecData *data = filler->data;
    const struct ggml_tensor *leaf = &model->tensors[id];
    filler->leaf = data->leaves ? data->leaves[id] : (ExecLeaf){.columns = leaf->ne[0]};
    filler->tells = (data->only == SOLDER_NONE || data->only == id) &&
                    filler->leaf.low == filler->leaf.high && values_are_floats(leaf) &&
                    telling_suits(data->kind, need.kind);
}

solder_status fill_model(Model *model, uint64_t seed, const ExecData *data, Pool *pool,
                         ExecReport *report)
{
    Need *needs = solder_pool_zeroed(pool, (size_t)model->count, sizeof *needs);
    Filler *filler = solder_pool_alloc(pool, 1, sizeof *filler);
    if (!needs || !filler)
        return solder_fail_memory(&report->error);
    find_needs(model, data->kind == DATA_LAST_INDICES ? FAR_POSITIONS : POSITIONS, needs);
    filler->random = seed;
    filler->data = data;

    for (solder_id id = 0; id < model->count; id++, report->done++) {
        const int64_t bytes = model->facts[id].bytes;
        if (!model->storages[id])
            continue;
        turn_to_leaf(filler, model, id, needs[id]);
        if (model_is_leaf(model, id))
            fill_leaf(filler, &model->tensors[id], bytes, needs[id]);
        else
            memory_poison(model->storages[id], bytes);
        if (model->initial[id])
            memcpy(model->initial[id], model->storages[id], (size_t)bytes);
    }
    return SOLDER_OK;
}
