/* The graph that a `test` block describes, as plain data. */
#ifndef GEN_EXAMPLES_GRAPH_H
#define GEN_EXAMPLES_GRAPH_H

#include "gen/table/table.h"

enum { TEST_RANK = 4, NO_TENSOR = -1, MAX_TEST_TENSORS = 4096 };

typedef enum { ROLE_NODE, ROLE_INPUT, ROLE_WEIGHT, ROLE_STATE } Role;

/* A tensor's id is its place in the graph. */
typedef struct {
    const char *name; /* the author's, or NULL for a nested step */
    Span span;
    Role role;
    const Op *op; /* NULL for a leaf */
    const TensorType *type;
    int64_t ne[TEST_RANK], nb[TEST_RANK];
    LIST(int32_t) src;        /* one for each of the op's operands; NO_TENSOR if it is absent */
    const double *attributes; /* one for each of the op's attributes */
    int32_t base;             /* owns the storage; its own id unless it is a view */
    int64_t offset;           /* in that storage */
    int64_t address;          /* of a storage's owner in a placed graph */
    bool output;
    double low, high; /* the range of a leaf's data; equal unless the test states one */
} TestTensor;

typedef struct {
    LIST(TestTensor *) tensors;
    LIST(int32_t) leaves; /* as the test writes them, and then any that a change adds */
    LIST(int32_t) steps;  /* as the test writes them; NO_TENSOR for one that is dropped */
    size_t slice_count;
    size_t misfits; /* what the op table says of its steps, and a test may ignore, that is not so */
    uint32_t release; /* as test_release() chooses it */
    bool states_release;
    bool placed;
} TestGraph;

/* A leaf that a change adds to a step takes these sizes from the step's first operand. */
typedef enum { NEW_NONE, NEW_ROW, NEW_MATRIX, NEW_WHOLE, NEW_PER_PLANE, NEW_SHAPE_COUNT } NewShape;

enum { MOST_ADDED_OPERANDS = 8 };

/* The number of every such leaf. */
#define ADDED_LEAF (SIZE_MAX / 2)

/* All zeros leaves a step as it is written. */
typedef struct {
    const Op *op;                         /* takes its place, with those settings that it knows */
    bool dropped;                         /* its first operand takes its place */
    size_t left_out;                      /* an operand, counted from 1 */
    NewShape put_in[MOST_ADDED_OPERANDS]; /* by operand */
    bool in_place;                        /* on its first operand */
    const TensorType *type;               /* of its result */
    const double *attributes;             /* by attribute; NaN for as written */
    int64_t ne[TEST_RANK]; /* of its result, in place of those that the test states; or 0 */
    struct {
        const Op *op;
        int count;
        NewShape operand; /* their second */
    } followers;          /* more steps, each on the result of the one before */
} StepChange;

/* In blocks, along the axis of a slice. */
typedef struct {
    int64_t from, count, whole;
} SliceWindow;

/* Lets a caller try a test in another form. `leaf` may change a leaf's type, `ne`, `nb` and
 * `offset` before anything is shaped from it. If it sets `nb`, the leaf becomes a view of a longer
 * one. Each is given a number among the graph's leaves, steps or slices, and may be NULL. */
typedef struct {
    void (*leaf)(const void *context, size_t number, TestTensor *leaf);
    StepChange (*step)(const void *context, size_t number);
    void (*slice)(const void *context, size_t number, SliceWindow *window);
    const void *context;
} GraphChanges;

/* Evaluates the steps, `output` and `place` of a test. `changes` may be NULL. Returns NULL after
 * reporting every fault, such as shapes that do not fit. */
const TestGraph *build_test_graph(Diagnostics *diagnostics, const OpTable *table, const Item *test,
                                  const GraphChanges *changes);

#endif
