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
    LIST(int32_t) src;  /* one for each of the op's operands; NO_TENSOR if it is absent */
    double *attributes; /* one for each of the op's attributes */
    int32_t base;       /* owns the storage; its own id unless it is a view */
    int64_t offset;     /* in that storage */
    int64_t address;    /* of a storage's owner in a placed graph */
    bool output;
} TestTensor;

typedef struct {
    LIST(TestTensor *) tensors;
    uint32_t release; /* as test_release() chooses it */
    bool states_release;
    bool placed;
} TestGraph;

/* Lets a caller try a test with other leaves: `adjust` may change a leaf's type, `ne` and `nb`
 * before anything is shaped from it. If it leaves `nb` at zero the leaf is contiguous. */
typedef struct {
    void (*adjust)(void *context, TestTensor *leaf);
    void *context;
} LeafChanges;

/* Evaluates the steps, `output` and `place` of a test. `changes` may be NULL. Returns NULL after
 * reporting every fault, such as shapes that do not fit. */
const TestGraph *build_test_graph(Diagnostics *diagnostics, const OpTable *table, const Item *test,
                                  const LeafChanges *changes);

#endif
