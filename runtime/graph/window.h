/* The geometry of a tensor's window on its storage. */
#ifndef SOLDER_GRAPH_WINDOW_H
#define SOLDER_GRAPH_WINDOW_H

#include <solder/tables.h>
#include <string.h>

/* Fills in a tensor's shape, strides, bytes and layout flags. `nb` may be NULL for contiguous.
 * Returns NULL, or what is wrong with the shape. */
const char *solder_window_measure(solder_tensor *tensor, const solder_type_info *type,
                                  const int64_t *ne, const int64_t *nb, size_t rank);

/* An axis of one element may have any stride within the limit. */
static inline bool solder_axis_is_packed(int64_t size, int64_t stride, uint64_t packed)
{
    return (uint64_t)stride == packed || (size == 1 && stride >= 0 && stride <= SOLDER_MAX_BYTES);
}

/* solder_window_measure() with less work, for the usual tensor: one of four axes that is packed,
 * not empty and far from the limits. Returns false for any other. */
static inline bool solder_window_measure_packed(solder_tensor *tensor, const solder_type_info *type,
                                                const int64_t *ne, const int64_t *nb)
{
    enum { SMALL_BITS = 28 }; /* the product of two such numbers is within the limit */
    const uint64_t blocks = (uint64_t)(ne[0] / type->block_elements);
    const uint64_t element = (uint64_t)type->block_bytes, row = element * blocks;
    const uint64_t plane = row * (uint64_t)ne[1], volume = plane * (uint64_t)ne[2];
    const uint64_t factors =
        (uint64_t)(ne[0] | ne[1] | ne[2] | ne[3]) | element | row | plane | volume;
    if (factors >> SMALL_BITS || volume == 0 || ne[3] == 0 || ne[0] % type->block_elements != 0 ||
        (uint64_t)nb[0] != element || !solder_axis_is_packed(ne[1], nb[1], row) ||
        !solder_axis_is_packed(ne[2], nb[2], plane) || !solder_axis_is_packed(ne[3], nb[3], volume))
        return false;
    memcpy(tensor->ne, ne, sizeof tensor->ne);
    memcpy(tensor->nb, nb, sizeof tensor->nb);
    tensor->bytes = (int64_t)volume * ne[3];
    tensor->flags |= SOLDER_CONTIGUOUS | SOLDER_ROWS | SOLDER_DENSE;
    return true;
}

static inline void solder_window_forget_size(solder_tensor *tensor)
{
    for (int axis = 0; axis < SOLDER_MAX_RANK; axis++) {
        tensor->ne[axis] = 1;
        tensor->nb[axis] = 0;
    }
    tensor->bytes = 1;
    tensor->flags |= SOLDER_SIZELESS | SOLDER_CONTIGUOUS | SOLDER_ROWS | SOLDER_DENSE;
}

static inline int64_t solder_window_end(const solder_tensor *tensor)
{
    return tensor->offset + tensor->bytes;
}

/* Judged from first byte to last, so it may say yes where strides interleave. */
static inline bool solder_windows_overlap(const solder_tensor *a, const solder_tensor *b)
{
    return a->base == b->base && a->offset < solder_window_end(b) &&
           b->offset < solder_window_end(a) && a->bytes > 0 && b->bytes > 0;
}

/* The blocks of a type that the op table lacks, supposing that the tensor's rows are packed. If the
 * strides do not show that, each element counts as a block. `block_bytes` is 0 without strides. */
solder_type_info solder_window_infer_type(const char *name, const int64_t *ne, const int64_t *nb,
                                          size_t rank);

/* Whether every byte of `inner` is certainly one of `outer`'s. */
bool solder_window_contains(const solder_dialect *dialect, const solder_tensor *outer,
                            const solder_tensor *inner);

/* Whether each element lies at the same distance from the first byte in both. */
bool solder_windows_congruent(const solder_tensor *a, const solder_tensor *b);

#endif
