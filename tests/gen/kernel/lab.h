/* Builds a graph with data, one for each test, and compares its generated kernel with a plain
 * evaluation of its nodes. */
#ifndef TESTS_GEN_KERNEL_LAB_H
#define TESTS_GEN_KERNEL_LAB_H

#include "tests/gen/kernel/interpreted.h"

#include <solder/planner.h>

typedef struct {
    int64_t ne[4];
} Shape;
#define SHAPE(a, b, c, d) ((Shape){{a, b, c, d}})

typedef struct Tensor {
    solder_id id;
    bool is_output;
    const char *op, *type;
    Shape shape;
    int64_t nb[4];
    struct Tensor *src[3];
    float params[5];
    int32_t swapped; /* the one attribute here that is an integer */
    struct Tensor *base;
    int64_t offset;
    struct Tensor *in_place_of; /* the kernel is given that tensor's memory for this one */
} Tensor;

/* Forgets the graph so far. */
void new_graph(void);

/* A leaf with values from -3 to 3, and one with all different whole numbers below `limit`, as far
 * as there are enough. */
Tensor *input(const char *type, Shape shape);
Tensor *indices(const char *type, Shape shape, int64_t limit);

/* A node. Left at zero, its type and shape are those of its first operand. With a `base` it writes
 * there. */
Tensor *node(Tensor wish);
#define NODE(name, ...) node((Tensor){.op = name, __VA_ARGS__})
#define OP(name, ...) NODE(name, .src = {__VA_ARGS__})

Tensor *reshaped(Tensor *x, Shape shape);
Tensor *view(Tensor *x, Shape shape, const int64_t *nb, int64_t offset);

/* A leaf of this shape whose rows have gaps between them, and one whose elements have. */
Tensor *padded_input(const char *type, Shape shape);
Tensor *transposed_input(const char *type, Shape shape);

Tensor *output(Tensor *tensor);
void set_element(Tensor *leaf, int64_t index, double value);

/* The rule must cover all of the graph, and its kernel must give the right bytes in every output
 * and leaf: at each vector width, whole and in blocks, and with its GPU schedule in the
 * interpreter, both general and specialized. */
void expect_agreement(const char *rule);

/* For a last tensor too large to evaluate plainly: it must repeat its first elements, none of them
 * zero, at the widest width. */
void expect_repeats_of_first(const char *rule, int64_t count);

/* On every target the kernel ends with this status, and leaves these bytes in the storage of the
 * last tensor. */
void expect_bytes(const char *rule, solder_status status, const char *hex);

/* The status with which the rule's kernel ends, on every target alike. */
solder_status run_status(const char *rule);

/* What the interpreter finds wrong with the rule's GPU kernel after a mutation, or "". */
const char *fault_of_mutant(const char *rule, bool specialized, Mutation mutation);

/* Into how many blocks the kernel splits for so many workers. */
size_t blocks_for(const char *rule, size_t workers);

/* The first guard that refuses the rule, or "". */
const char *refusal_of(const char *rule);

#endif
