#include "gen/tools/exec/plugin/tolerance.h"

#include "gen/tools/exec/plugin/values.h"

#include <float.h>
#include <math.h>

static double of_type(const struct ggml_tensor *tensor)
{
    const Element element = values_element(tensor);
    if (element == ELEMENT_BF16 || element == ELEMENT_ENCODED)
        return TOLERANCE_COARSE;
    return element == ELEMENT_F16 ? TOLERANCE_HALF : TOLERANCE_SINGLE;
}

static double of_node(const struct ggml_tensor *node)
{
    if (node_is_matmul(node))
        return of_type(node->src[0]); /* the other operand is rounded to match */
    if (node_is(node, "FLASH_ATTN_EXT"))
        return node->src[2]->type == GGML_TYPE_F32 ? TOLERANCE_HALF : TOLERANCE_COARSE;
    if (node_is(node, "SET_ROWS"))
        return TOLERANCE_SINGLE; /* its rounding reaches the cache, and no other result */
    const bool is_tabulated = node_is(node, "GELU GELU_QUICK GEGLU GEGLU_QUICK"); /* in f16 */
    return fmax(of_type(node), is_tabulated ? TOLERANCE_HALF : 0);
}

double tolerance_of(const Model *model, const solder_plan *plan, size_t group, solder_id written)
{
    size_t count;
    const solder_id *covers = solder_plan_group_covers(plan, group, &count);
    double tolerance = of_type(&model->tensors[written]);
    for (size_t i = 0; i < count; i++)
        tolerance = fmax(tolerance, of_node(&model->tensors[covers[i]]));
    return tolerance;
}

bool only_casts_round(const Model *model, const solder_plan *plan, size_t group, solder_id written)
{
    size_t count;
    const solder_id *covers = solder_plan_group_covers(plan, group, &count);
    const Element element = values_element(&model->tensors[written]);
    bool only = element == ELEMENT_F16 || element == ELEMENT_BF16 || element == ELEMENT_ENCODED;
    for (size_t i = 0; i < count; i++)
        only &= node_is(&model->tensors[covers[i]], "CPY") ||
                of_node(&model->tensors[covers[i]]) == TOLERANCE_SINGLE;
    return only;
}

/* Rounding to 8 bits errs evenly within a step of 1/127 of the peak, and bf16 errs less. An
 * activation passes on the absolute error, so inputs above 1 do not make it count for less. */
static double rounding_noise(const struct ggml_tensor *input)
{
    const Magnitude size = values_magnitude(input, input->data);
    return size.own > 0 ? size.peak / 127 / sqrt(12) / fmin(size.own, 1) : 0;
}

double tolerance_of_average(const Model *model, const solder_plan *plan, size_t group,
                            solder_id written, double count)
{
    /* A gate doubles the noise, and a kernel may add a rounding of its own. Few elements scatter.
     */
    const double margin = 4 * (1 + 4 / sqrt(fmax(count, 1)));
    size_t nodes;
    const solder_id *covers = solder_plan_group_covers(plan, group, &nodes);
    double tolerance = of_type(&model->tensors[written]), noise = 0;
    for (size_t i = 0; i < nodes; i++) {
        const struct ggml_tensor *node = &model->tensors[covers[i]];
        if (node_is_matmul(node) && of_node(node) >= TOLERANCE_COARSE)
            noise = fmax(noise, rounding_noise(node->src[1]));
        else
            tolerance = fmax(tolerance, of_node(node));
    }
    return fmax(tolerance, margin * noise);
}

static bool is_discontinuous(const struct ggml_tensor *node)
{
    return values_are_integers(node) ||
           values_element(node_is_matmul(node) ? node->src[0] : node) == ELEMENT_ENCODED;
}

double tolerance_of_drift(const Model *model)
{
    for (solder_id id = 0; id < model->count; id++)
        if (model_computes(model, id) && is_discontinuous(&model->tensors[id]))
            return FLT_MAX;
    return TOLERANCE_COARSE;
}

static bool is_tie(const float *keys, int64_t count, int32_t a, int32_t b)
{
    return a >= 0 && a < count && b >= 0 && b < count &&
           fabsf(keys[a] - keys[b]) <= 1e-5F * fabsf(keys[b]);
}

bool differ_by_ties(const Model *model, solder_id written, const char *got, const char *expected)
{
    const struct ggml_tensor *ids = &model->tensors[written];
    const struct ggml_tensor *sort = &model->tensors[model->facts[written].origin];
    if (!node_is(sort, "ARGSORT TOP_K") || ggml_nrows(ids) != ggml_nrows(sort) ||
        !ggml_is_contiguous_rows(ids))
        return false;

    const struct ggml_tensor *keys = sort->src[0];
    for (int64_t row = 0; row < ggml_nrows(ids); row++) {
        const float *key = (const float *)((const char *)keys->data + values_row_offset(keys, row));
        const int32_t *ours = (const int32_t *)(got + values_row_offset(ids, row));
        const int32_t *theirs = (const int32_t *)(expected + values_row_offset(ids, row));
        for (int64_t i = 0; i < ids->ne[0]; i++)
            if (ours[i] != theirs[i] && !is_tie(key, keys->ne[0], ours[i], theirs[i]))
                return false;
    }
    return true;
}
