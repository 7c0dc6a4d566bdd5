/* The elements of a tensor, whatever its type and strides. In each call `layout` gives those, and
 * the pointers are to the first byte of such a tensor. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_VALUES_H
#define GEN_TOOLS_EXEC_PLUGIN_VALUES_H

#include <ggml.h>

/* How a type holds its numbers. Unlike ggml's own enum, this is the same with every release. */
typedef enum {
    ELEMENT_F32,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_F64,
    ELEMENT_I8,
    ELEMENT_I16,
    ELEMENT_I32,
    ELEMENT_I64,
    ELEMENT_ENCODED /* quantized, or a float of 8 bits */
} Element;

Element values_element(const struct ggml_tensor *layout);

/* Both measures are relative to the size of the expected elements. Stretches that are the same to
 * the bit do not count, so a large cache does not hide one wrong row. Where NaN is expected the
 * graph leaves the element undefined, and anything will do. */
typedef struct {
    double largest; /* |got - expected| / (|expected| + their root mean square) */
    double average; /* the root mean square of the differences, over that of the expected */
    int64_t element;
    double got, expected; /* where it is largest */
    double count;         /* of the elements that the average is over */
} Difference;

/* Integers are infinitely far apart unless they are equal. */
Difference values_compare(const struct ggml_tensor *layout, const char *got, const char *expected);

/* Root mean squares over the finite elements. */
typedef struct {
    double own;  /* of each one */
    double peak; /* of the largest in each one's stretch, which sets a quantizer's step */
} Magnitude;

Magnitude values_magnitude(const struct ggml_tensor *layout, const char *data);

bool values_any_finite(const struct ggml_tensor *layout, const char *data);
bool values_are_integers(const struct ggml_tensor *layout);

/* Whether it is f32, f16 or bf16. */
bool values_are_floats(const struct ggml_tensor *layout);

/* To the bit. */
bool values_are_equal(const struct ggml_tensor *layout, const char *one, const char *other);

/* `numbers` has all the elements in order. Only floats can be written. */
void values_read(const struct ggml_tensor *layout, const char *data, double *numbers);
void values_write(const struct ggml_tensor *layout, char *data, const double *numbers);

/* Whether some row of indices below `bound` has one twice; true too if memory runs out. */
bool values_repeat_in_a_row(const struct ggml_tensor *indices, int64_t bound);

/* Sets every byte of the elements to 1. */
void values_mark(const struct ggml_tensor *layout, char *data);

/* Leaves the bytes between the elements alone. */
void values_copy(const struct ggml_tensor *layout, char *to, const char *from);

/* Copies the tensor's elements to `data` in order, and makes it a contiguous tensor there. */
void values_pack(struct ggml_tensor *tensor, char *data);

/* The bytes from the tensor's start to a row, counting rows across all the outer axes. */
size_t values_row_offset(const struct ggml_tensor *layout, int64_t row);

#endif
