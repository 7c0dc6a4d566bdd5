#include "runtime/ggml/exec/tolerance.h"

#include "runtime/ggml/exec/values.h"

#include <float.h>
#include <math.h>

static double of_type(enum ggml_type type)
{
    if (type == GGML_TYPE_BF16 || ggml_is_quantized(type))
        return TOLERANCE_COARSE;
    return type == GGML_TYPE_F16 ? TOLERANCE_HALF : TOLERANCE_SINGLE;
}

/* ggml looks these up in a table of f16. */
static bool is_tabulated(const struct ggml_tensor *node)
{
    if (node->op == GGML_OP_UNARY)
        return ggml_get_unary_op(node) == GGML_UNARY_OP_GELU ||
               ggml_get_unary_op(node) == GGML_UNARY_OP_GELU_QUICK;
    return node->op == GGML_OP_GLU && (ggml_get_glu_op(node) == GGML_GLU_OP_GEGLU ||
                                       ggml_get_glu_op(node) == GGML_GLU_OP_GEGLU_QUICK);
}

static double of_node(const struct ggml_tensor *node)
{
    switch (node->op) {
    case GGML_OP_MUL_MAT:
    case GGML_OP_MUL_MAT_ID:
        return of_type(node->src[0]->type); /* the other operand is rounded to match */
    case GGML_OP_FLASH_ATTN_EXT:
        return node->src[2]->type == GGML_TYPE_F32 ? TOLERANCE_HALF : TOLERANCE_COARSE;
    case GGML_OP_SET_ROWS:
        return TOLERANCE_SINGLE; /* its rounding reaches the cache, and no other result */
    default:
        return fmax(of_type(node->type), is_tabulated(node) ? TOLERANCE_HALF : 0);
    }
}

double tolerance_of(const Model *model, const solder_plan *plan, size_t group, solder_id written)
{
    size_t count;
    const solder_id *covers = solder_plan_group_covers(plan, group, &count);
    double tolerance = of_type(model->tensors[written].type);
    for (size_t i = 0; i < count; i++)
        tolerance = fmax(tolerance, of_node(&model->tensors[covers[i]]));
    return tolerance;
}

static bool is_product(const struct ggml_tensor *node)
{
    return node->op == GGML_OP_MUL_MAT || node->op == GGML_OP_MUL_MAT_ID;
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
    double tolerance = of_type(model->tensors[written].type), noise = 0;
    for (size_t i = 0; i < nodes; i++) {
        const struct ggml_tensor *node = &model->tensors[covers[i]];
        if (is_product(node) && of_node(node) >= TOLERANCE_COARSE)
            noise = fmax(noise, rounding_noise(node->src[1]));
        else
            tolerance = fmax(tolerance, of_node(node));
    }
    return fmax(tolerance, margin * noise);
}

static bool is_discontinuous(const struct ggml_tensor *node)
{
    return values_are_integers(node) ||
           ggml_is_quantized(is_product(node) ? node->src[0]->type : node->type);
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
    if ((sort->op != GGML_OP_ARGSORT && sort->op != GGML_OP_TOP_K) ||
        ggml_nrows(ids) != ggml_nrows(sort) || !ggml_is_contiguous_rows(ids))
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
