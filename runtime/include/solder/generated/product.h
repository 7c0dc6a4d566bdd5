/* Binds the stages and the products of a generated kernel to one command. */
#ifndef SOLDER_GENERATED_PRODUCT_H
#define SOLDER_GENERATED_PRODUCT_H

#include <solder/generated/binding.h>

enum { SOLDER_MOST_PRODUCTS = 4, SOLDER_MOST_TOKENS = 8 };

static inline int solder_temporary_count(const solder_staged_info *info)
{
    return info->product_count > 0 ? 1 + info->product_count : 0;
}

/* Temporaries are contiguous floats. One that belongs to an absent product has none. */
static inline solder_array solder_temporary_shape(const solder_staged_info *info,
                                                  const solder_command *command, int slot)
{
    solder_call call;
    call.command = command;
    return solder_passed_shape(&call, (size_t)info->shapes[slot]);
}

static inline size_t solder_temporary_bytes(const solder_staged_info *info,
                                            const solder_command *command, int slot)
{
    const solder_array shape = solder_temporary_shape(info, command, slot);
    return ((size_t)solder_array_count(&shape) * sizeof(float) + 255) & ~(size_t)255;
}

/* Returns whether the command has the parameter. */
static inline bool solder_describe_parameter(const solder_command *command, int parameter,
                                             solder_tensor_info *tensor)
{
    size_t count = 0;
    const size_t index =
        parameter < 0 ? 0 : solder_command_find(command, (size_t)parameter, &count);
    memset(tensor, 0, sizeof *tensor);
    tensor->size = sizeof *tensor;
    if (count > 0)
        solder_graph_get(solder_plan_graph(solder_command_plan(command)),
                         solder_binding_tensor(solder_command_binding(command, index)), tensor);
    return count > 0;
}

static inline bool solder_pairs_matrices(const int64_t *weights, const int64_t *input,
                                         const int64_t *result)
{
    return result[1] == input[1] && result[2] == input[2] && result[3] == input[3] &&
           weights[2] > 0 && weights[3] > 0 && result[2] % weights[2] == 0 &&
           result[3] % weights[3] == 0;
}

static inline bool solder_picks_matrices(const solder_tensor_info *ids, const int64_t *input,
                                         const int64_t *result)
{
    return result[1] == ids->ne[0] && result[2] == ids->ne[1] && result[2] == input[2] &&
           input[1] > 0 && result[3] == 1 && input[3] == 1 && (ids->nb[0] | ids->nb[1]) % 4 == 0 &&
           (ids->nb[0] | ids->nb[1]) <= INT32_MAX;
}

/* Fills in all but the addresses. An absent product has no rows. Returns NULL, or why no generated
 * kernel takes the product. */
SOLDER_SHARED const char *solder_bind_product(const solder_staged_info *info,
                                              const solder_command *command, int number,
                                              solder_product *product)
{
    const solder_product_info *from = &info->products[number];
    const solder_array x = solder_temporary_shape(info, command, 0);
    const solder_array y = solder_temporary_shape(info, command, 1 + number);
    solder_tensor_info w, ids;
    memset(product, 0, sizeof *product);
    if (solder_array_count(&y) == 0 || !solder_describe_parameter(command, from->weights, &w))
        return NULL;
    const bool routed = solder_describe_parameter(command, from->ids, &ids);
    if (x.ne[0] == 0 || w.ne[0] != x.ne[0] || w.ne[1] != y.ne[0] ||
        !(routed ? solder_picks_matrices(&ids, x.ne, y.ne)
                 : solder_pairs_matrices(w.ne, x.ne, y.ne)))
        return "the shapes of its product do not fit together";
    if (routed && ids.type != info->stages[0]->formats[SOLDER_I32])
        return "the indices of its product are not i32";
    if (solder_array_count(&x) > INT32_MAX || solder_array_count(&y) > INT32_MAX ||
        w.ne[2] > INT32_MAX)
        return "its product is past the limit of 2^31 elements";

    product->type = w.type;
    product->columns = (int32_t)w.ne[0];
    product->rows = (int32_t)w.ne[1];
    product->input_rows = (int32_t)x.ne[1];
    product->matrices = routed ? (int32_t)w.ne[2] : 0;
    product->skips = from->skips;
    for (int i = 0; i < 3; i++) {
        product->size[i] = (int32_t)y.ne[i + 1];
        product->stride[i] = w.nb[i + 1];
    }
    for (int i = 0; i < 2; i++) {
        product->repeats[i] = routed ? 1 : (int32_t)(y.ne[i + 2] / w.ne[i + 2]);
        product->id_stride[i] = routed ? (int32_t)(ids.nb[i] / 4) : 0;
    }
    const int64_t tokens = routed ? y.ne[2] : y.ne[1] * product->repeats[0] * product->repeats[1];
    if (tokens <= SOLDER_MOST_TOKENS)
        return NULL;
    return routed || y.ne[1] > SOLDER_MOST_TOKENS
               ? "it takes at most 8 tokens"
               : "it takes at most 8 tokens, and each head that shares a matrix counts as one";
}

static inline int32_t solder_product_result_rows(const solder_product *product)
{
    return product->size[0] * product->size[1] * product->size[2];
}

/* Fills in the addresses. */
static inline void solder_locate_product(const solder_staged_info *info, const solder_call *call,
                                         int number, char *const *temporaries,
                                         solder_product *product)
{
    const solder_product_info *from = &info->products[number];
    const solder_type *formats = info->stages[0]->formats;
    product->weights = solder_bound_array(call, formats, (size_t)from->weights, 0).data;
    product->ids =
        from->ids < 0 ? NULL : solder_bound_array(call, formats, (size_t)from->ids, 0).data;
    product->input = temporaries[0];
    product->result = temporaries[1 + number];
}

#endif
