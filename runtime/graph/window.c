#include "runtime/graph/window.h"

#include <string.h>

/* A window's bytes with the order of its elements forgotten: a run of bytes, repeated along axes
 * of ascending stride. A permutation or a reshape leaves it as it was. */
typedef struct {
    int64_t run;
    int64_t stride[SOLDER_MAX_RANK];
    int64_t count[SOLDER_MAX_RANK];
    int64_t axes;
} Footprint;

static bool multiply(int64_t a, int64_t b, int64_t *product)
{
    if (b != 0 && a > SOLDER_MAX_BYTES / b)
        return false;
    *product = a * b;
    return true;
}

static int64_t blocks_along(const solder_tensor *tensor, const solder_type_info *type, int axis)
{
    return axis == 0 ? tensor->ne[0] / type->block_elements : tensor->ne[axis];
}

static void add_axis(Footprint *print, int64_t stride, int64_t count)
{
    const int64_t last = print->axes - 1;
    if (last < 0 && stride <= print->run) {
        print->run += (count - 1) * stride;
    } else if (last >= 0 && stride % print->stride[last] == 0 &&
               stride / print->stride[last] <= print->count[last]) {
        print->count[last] += (count - 1) * (stride / print->stride[last]);
    } else {
        print->stride[print->axes] = stride;
        print->count[print->axes++] = count;
    }
}

static Footprint footprint_of(const solder_tensor *tensor, const solder_type_info *type)
{
    int by_stride[SOLDER_MAX_RANK];
    for (int axis = 0; axis < SOLDER_MAX_RANK; axis++) {
        int place = axis;
        for (; place > 0 && tensor->nb[by_stride[place - 1]] > tensor->nb[axis]; place--)
            by_stride[place] = by_stride[place - 1];
        by_stride[place] = axis;
    }
    Footprint print = {.run = type->block_bytes};
    for (int i = 0; i < SOLDER_MAX_RANK; i++)
        if (blocks_along(tensor, type, by_stride[i]) > 1)
            add_axis(&print, tensor->nb[by_stride[i]], blocks_along(tensor, type, by_stride[i]));
    return print;
}

static const char *copy_shape(solder_tensor *tensor, const solder_type_info *type,
                              const int64_t *ne, const int64_t *nb, size_t rank)
{
    int64_t packed = type->block_bytes;
    tensor->flags |= SOLDER_CONTIGUOUS | SOLDER_ROWS;
    for (int axis = 0; axis < SOLDER_MAX_RANK; axis++) {
        const bool given = (size_t)axis < rank;
        tensor->ne[axis] = given ? ne[axis] : 1;
        tensor->nb[axis] = given && nb ? nb[axis] : packed;
        if (tensor->ne[axis] < 0 || tensor->nb[axis] < 0)
            return "has a negative size or stride";
        if (tensor->ne[0] % type->block_elements != 0)
            return "has rows that are not a whole number of its type's blocks";
        const int64_t blocks = blocks_along(tensor, type, axis);
        if (blocks > 1 && tensor->nb[axis] != packed)
            tensor->flags &= ~(uint32_t)(SOLDER_CONTIGUOUS | (axis == 0 ? SOLDER_ROWS : 0));
        if (tensor->ne[axis] > SOLDER_MAX_BYTES || tensor->nb[axis] > SOLDER_MAX_BYTES ||
            !multiply(packed, blocks, &packed))
            return "has a size or stride past the limit of 2^56 bytes";
    }
    return NULL;
}

const char *solder_window_measure(solder_tensor *tensor, const solder_type_info *type,
                                  const int64_t *ne, const int64_t *nb, size_t rank)
{
    const char *fault = copy_shape(tensor, type, ne, nb, rank);
    if (fault)
        return fault;

    tensor->bytes = 0;
    if (!tensor->ne[0] || !tensor->ne[1] || !tensor->ne[2] || !tensor->ne[3])
        return NULL;
    tensor->bytes = type->block_bytes;
    for (int axis = 0; axis < SOLDER_MAX_RANK; axis++) {
        int64_t reach;
        if (!multiply(blocks_along(tensor, type, axis) - 1, tensor->nb[axis], &reach) ||
            tensor->bytes + reach > SOLDER_MAX_BYTES)
            return "spans more than the limit of 2^56 bytes";
        tensor->bytes += reach;
    }
    if (tensor->flags & SOLDER_CONTIGUOUS || footprint_of(tensor, type).axes == 0)
        tensor->flags |= SOLDER_DENSE;
    return NULL;
}

solder_type_info solder_window_infer_type(const char *name, const int64_t *ne, const int64_t *nb,
                                          size_t rank)
{
    solder_type_info type = {.name = name, .block_elements = 1};
    int64_t row_bytes = 0;
    for (size_t axis = 0; nb && axis < rank; axis++) {
        if (nb[axis] > 0 && (!type.block_bytes || nb[axis] < type.block_bytes))
            type.block_bytes = nb[axis];
        if (axis > 0 && nb[axis] > 0 && (!row_bytes || nb[axis] < row_bytes))
            row_bytes = nb[axis];
    }
    if (!type.block_bytes || type.block_bytes != nb[0] || row_bytes % type.block_bytes != 0)
        return type;
    const int64_t blocks = row_bytes / type.block_bytes;
    if (blocks > 0 && ne[0] > 0 && ne[0] % blocks == 0)
        type.block_elements = ne[0] / blocks;
    return type;
}

bool solder_window_contains(const solder_dialect *dialect, const solder_tensor *outer,
                            const solder_tensor *inner)
{
    if (outer->base != inner->base || inner->offset < outer->offset ||
        solder_window_end(inner) > solder_window_end(outer))
        return false;
    if (outer->flags & SOLDER_DENSE || outer == inner)
        return true;
    if (outer->type == SOLDER_TYPE_UNKNOWN || inner->type == SOLDER_TYPE_UNKNOWN)
        return false;
    const Footprint a = footprint_of(outer, &dialect->types[outer->type]);
    const Footprint b = footprint_of(inner, &dialect->types[inner->type]);
    return outer->offset == inner->offset && memcmp(&a, &b, sizeof a) == 0;
}

bool solder_windows_congruent(const solder_tensor *a, const solder_tensor *b)
{
    if (a->type != b->type || a->bytes != b->bytes)
        return false;
    if (a->flags & b->flags & SOLDER_CONTIGUOUS)
        return true;
    for (int axis = 0; axis < SOLDER_MAX_RANK; axis++)
        if (a->ne[axis] != b->ne[axis] || (a->ne[axis] > 1 && a->nb[axis] != b->nb[axis]))
            return false;
    return true;
}
