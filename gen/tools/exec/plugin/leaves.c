#include "gen/tools/exec/plugin/leaves.h"

#include "gen/tools/exec/plugin/values.h"

#include <string.h>

/* The slack counts too, so that an overrun into it shows. */
static uint64_t digest_of(const Model *model, solder_id id)
{
    if (!model_is_leaf(model, id) || model->initial[id])
        return 0;
    const ExecBytes all = memory_with_slack(model->storages[id], model->facts[id].bytes);
    uint64_t digest = 0, word;
    for (size_t at = 0; at < all.bytes; at += sizeof word) {
        memcpy(&word, all.data + at, sizeof word);
        digest = ((digest << 5 | digest >> 59) ^ word) * 0x9e3779b97f4a7c15;
    }
    return digest;
}

const uint64_t *digest_leaves(const Model *model, Pool *pool)
{
    uint64_t *digests = solder_pool_alloc(pool, (size_t)model->count, sizeof *digests);
    for (solder_id id = 0; digests && id < model->count; id++)
        digests[id] = digest_of(model, id);
    return digests;
}

solder_id find_changed_leaf(const Model *model, const uint64_t *digests)
{
    for (solder_id id = 0; id < model->count; id++)
        if (digest_of(model, id) != digests[id])
            return id;
    return SOLDER_NONE;
}

void sample_leaves(const Model *model, ExecSample *samples)
{
    ExecSample *sample = samples;
    for (solder_id id = 0; id < model->count && sample < samples + MOST_SAMPLES; id++) {
        struct ggml_tensor start = model->tensors[id];
        if (!model_is_leaf(model, id) || values_element(&start) == ELEMENT_ENCODED)
            continue;
        const int64_t count = ggml_nelements(&start);
        double numbers[SAMPLED_ELEMENTS];
        *sample =
            (ExecSample){id, .count = count < SAMPLED_ELEMENTS ? (int)count : SAMPLED_ELEMENTS};
        start.ne[0] = sample->count;
        start.ne[1] = start.ne[2] = start.ne[3] = 1;
        values_read(&start, model_leaf_data(model, id), numbers);
        for (int i = 0; i < sample->count; i++)
            sample->values[i] = (float)numbers[i];
        sample += sample->count > 0;
    }
}
