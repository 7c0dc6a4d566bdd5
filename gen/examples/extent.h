/* Sizes and strides of a test's tensors. */
#ifndef GEN_EXAMPLES_EXTENT_H
#define GEN_EXAMPLES_EXTENT_H

#include "gen/examples/graph.h"

/* Far below the runtime's limit, so that no sum of a graph's sizes can reach that. */
#define MAX_TEST_BYTES ((int64_t)1 << 40)

/* Sets the strides from axis `first` on so that each axis follows the one before it closely. */
void pack_strides(TestTensor *tensor, size_t first);

/* Returns why no graph can hold the tensor, or NULL. The functions below need it to be NULL. */
const char *extent_fault(const TestTensor *tensor);

int64_t element_count(const TestTensor *tensor);
int64_t byte_span(const TestTensor *tensor); /* from its first byte to the end of its last */
bool is_contiguous(const TestTensor *tensor);
size_t tensor_rank(const TestTensor *tensor);  /* without the last axes of size 1; at least 1 */
bool holds_integers(const TestTensor *tensor); /* by the name of its type, such as i32 */

/* "f32[64, 4]" */
const char *describe_shape(Arena *arena, const TestTensor *tensor);

#endif
