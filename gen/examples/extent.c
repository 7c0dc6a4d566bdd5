#include "gen/examples/extent.h"

#include <inttypes.h>

/* Any result past the limit stands for all of them. */
static int64_t capped_product(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) || product > MAX_TEST_BYTES || product < 0
               ? MAX_TEST_BYTES + 1
               : product;
}

static int64_t blocks_along(const TestTensor *tensor, size_t axis)
{
    return axis == 0 ? tensor->ne[0] / tensor->type->block_elements : tensor->ne[axis];
}

void pack_strides(TestTensor *tensor, size_t first)
{
    for (size_t axis = first; axis < TEST_RANK; axis++)
        tensor->nb[axis] =
            axis == 0 ? tensor->type->block_bytes
                      : capped_product(tensor->nb[axis - 1], blocks_along(tensor, axis - 1));
}

int64_t element_count(const TestTensor *tensor)
{
    int64_t count = 1;
    for (size_t axis = 0; axis < TEST_RANK; axis++)
        count = capped_product(count, tensor->ne[axis]);
    return count;
}

int64_t byte_span(const TestTensor *tensor)
{
    if (element_count(tensor) == 0)
        return 0;
    int64_t bytes = tensor->type->block_bytes;
    for (size_t axis = 0; axis < TEST_RANK; axis++)
        bytes += capped_product(blocks_along(tensor, axis) - 1, tensor->nb[axis]);
    return bytes;
}

const char *extent_fault(const TestTensor *tensor)
{
    static const char too_large[] = "is past a test's limit of 2^40 bytes or elements";
    for (size_t axis = 0; axis < TEST_RANK; axis++) {
        if (tensor->ne[axis] < 0 || tensor->nb[axis] < 0)
            return "has a negative size or stride";
        if (tensor->ne[axis] > MAX_TEST_BYTES || tensor->nb[axis] > MAX_TEST_BYTES)
            return too_large;
    }
    if (tensor->ne[0] % tensor->type->block_elements != 0)
        return "has rows that are not a whole number of its type's blocks";
    const bool fits =
        element_count(tensor) <= MAX_TEST_BYTES && byte_span(tensor) <= MAX_TEST_BYTES;
    return fits ? NULL : too_large;
}

bool is_contiguous(const TestTensor *tensor)
{
    TestTensor packed = *tensor;
    pack_strides(&packed, 0);
    for (size_t axis = 0; axis < TEST_RANK; axis++)
        if (blocks_along(tensor, axis) > 1 && tensor->nb[axis] != packed.nb[axis])
            return false;
    return true;
}

size_t tensor_rank(const TestTensor *tensor)
{
    size_t rank = TEST_RANK;
    while (rank > 1 && tensor->ne[rank - 1] == 1)
        rank--;
    return rank;
}

bool holds_integers(const TestTensor *tensor)
{
    return tensor->type->block_elements == 1 && tensor->type->name.text[0] == 'i';
}

const char *describe_shape(Arena *arena, const TestTensor *tensor)
{
    const size_t rank = tensor_rank(tensor);
    const char *text = arena_format(arena, "%s[%" PRId64, tensor->type->name.text, tensor->ne[0]);
    for (size_t axis = 1; axis < rank; axis++)
        text = arena_format(arena, "%s, %" PRId64, text, tensor->ne[axis]);
    return arena_format(arena, "%s]", text);
}
