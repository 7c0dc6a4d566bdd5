/* What ggml's ops mean, one element at a time and in double. It shares nothing with the op table.
 */
#ifndef TESTS_GEN_KERNEL_REFERENCE_H
#define TESTS_GEN_KERNEL_REFERENCE_H

#include "tests/gen/kernel/lab.h"

enum { MAX_TENSORS = 64 };

/* The storage of each tensor that owns one, by id. */
typedef struct {
    char *at[MAX_TENSORS];
} Memory;

int64_t type_bytes(const char *type);
int64_t element_count(const Tensor *tensor);

/* By the element's number in order. Writing rounds to the tensor's type. */
double read_element(const Memory *memory, const Tensor *tensor, int64_t index);
void write_element(const Memory *memory, const Tensor *tensor, int64_t index, double value);

/* 16-bit floats with so many bits of fraction: 10 for f16, and 7 for bf16. */
double decode_half(uint16_t bits, int fraction_bits);
uint16_t encode_half(double value, int fraction_bits);

void compute_reference(const Memory *memory, const Tensor *node);

#endif
