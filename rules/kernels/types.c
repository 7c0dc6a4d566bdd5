#include "rules/kernels/types.h"

#include "rules/fusion.h"
#include "rules/kernels/window.h"

#define SAME(name)           \
    case FUSION_TYPE_##name: \
        return GGML_TYPE_##name

enum ggml_type type_in_ggml(solder_type type)
{
    switch (type) {
        SAME(F32);
        SAME(F16);
        SAME(BF16);
        SAME(Q1_0);
        SAME(Q4_0);
        SAME(Q4_1);
        SAME(Q5_0);
        SAME(Q5_1);
        SAME(Q8_0);
        SAME(Q8_1);
        SAME(Q2_K);
        SAME(Q3_K);
        SAME(Q4_K);
        SAME(Q5_K);
        SAME(Q6_K);
        SAME(Q8_K);
        SAME(IQ1_S);
        SAME(IQ1_M);
        SAME(IQ2_XXS);
        SAME(IQ2_XS);
        SAME(IQ2_S);
        SAME(IQ3_XXS);
        SAME(IQ3_S);
        SAME(IQ4_NL);
        SAME(IQ4_XS);
        SAME(TQ1_0);
        SAME(TQ2_0);
        SAME(MXFP4);
        SAME(NVFP4);
    default:
        return GGML_TYPE_COUNT;
    }
}

void store_floats(const solder_window *window, void *row, int64_t first, const float *values,
                  int64_t count)
{
    const enum ggml_type type = type_in_ggml(window->type);
    char *to = (char *)row + (first > 0 ? ggml_row_size(type, first) : 0);
    ggml_get_type_traits_cpu(type)->from_float(values, to, count);
}

int64_t index_at(const solder_window *indices, int64_t i0, int64_t i1, int64_t i2)
{
    const char *row = window_at(indices, i1 < indices->ne[1] ? i1 : i1 % indices->ne[1],
                                i2 < indices->ne[2] ? i2 : i2 % indices->ne[2], 0);
    const void *element = row + i0 * indices->nb[0];
    return indices->type == FUSION_TYPE_I64 ? *(const int64_t *)element : *(const int32_t *)element;
}
