/* A test's graph with other leaves, as a graph that can be planned and run. */
#ifndef GEN_TOOLS_TEST_VARIATION_H
#define GEN_TOOLS_TEST_VARIATION_H

#include "gen/examples/graph.h"

#include <solder/graph.h>

typedef enum { GAPS_AS_WRITTEN, GAPS_BETWEEN_ROWS, GAPS_BETWEEN_ELEMENTS } Gaps;

/* All zeros but for `name` is the test as it is written. */
typedef struct {
    const char *name; /* "with 5 for 64" */

    int64_t size, new_size; /* in every leaf */
    int batch_axis;         /* every input that has 1 there gets more */

    size_t leaf;               /* counted from 1; what follows is for that leaf alone */
    const TensorType *type;    /* or NULL */
    const TensorType *of_type; /* or else `type` is for every leaf of this type */
    Gaps gaps;
    unsigned flattened; /* a mask of the axes that shrink to 1 */
} Variation;
typedef LIST(Variation) VariationList;

/* Awkward sizes: 1, odd, and just past a multiple of any vector. */
VariationList vary_sizes(Arena *arena, const TestGraph *graph);

/* Each leaf in each type of the table, each layout, and repeated along each axis. */
VariationList vary_leaves(Arena *arena, const OpTable *table, const TestGraph *graph);

/* Returns NULL if the steps do not fit such leaves. */
const TestGraph *apply_variation(Arena *arena, const OpTable *table, const Item *test,
                                 const Variation *variation);

/* Returns NULL if the runtime refuses the graph. `dialect` is the table's. */
solder_graph *test_graph_to_runtime(const TestGraph *graph, const OpTable *table,
                                    const solder_dialect *dialect);

#endif
