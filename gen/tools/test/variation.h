/* A test's graph in another form, and with other data. */
#ifndef GEN_TOOLS_TEST_VARIATION_H
#define GEN_TOOLS_TEST_VARIATION_H

#include "gen/examples/graph.h"
#include "gen/tools/exec/plugin/exec.h"

enum { MOST_SIZES = 12, MOST_SETTINGS = 24 };

/* Leaves and steps are counted from 1, in the order of the test. */
#define EVERY SIZE_MAX

typedef enum {
    LAID_AS_WRITTEN,
    GAPS_BETWEEN_ROWS,
    GAPS_BETWEEN_ELEMENTS,
    GAPS_BETWEEN_PLANES,
    AXES_0_1_EXCHANGED,
    AXES_1_2_EXCHANGED,
    AXES_2_3_EXCHANGED,
    ONE_BLOCK_IN, /* so it is not aligned */
    AT_THE_END,   /* of its memory, so that reading on is a crash */
    LAYOUT_COUNT
} LeafLayout;

typedef struct {
    size_t step; /* or EVERY, for each step of `op` */
    const Op *op;
    size_t attribute;
    double value;
} AttributeChange;

/* All zeros is the test as it is written. The changes to leaves happen in this order. */
typedef struct {
    const char *name; /* "5 for 64, and gaps between the rows of x"; NULL for as written */

    int batch_axis;           /* every input that has 1 there, and more before it, gets 2 */
    int grown_rank;           /* every input of floats that has this many axes gets */
    int64_t grown[TEST_RANK]; /* these sizes, where they are not 0 */

    size_t leaf;               /* or EVERY; these five are for it alone */
    int64_t extent[TEST_RANK]; /* where it is not 0 */
    const TensorType *type;    /* or NULL */
    const TensorType *of_type; /* or else `type` is for every leaf of this type */
    LeafLayout layout;

    struct {
        int64_t from, to;
    } sizes[MOST_SIZES]; /* in every leaf, all at once */

    size_t step; /* or EVERY that computes */
    StepChange change;
    AttributeChange settings[MOST_SETTINGS];
    size_t setting_count;

    int32_t reuser, reused; /* tensors that have one address, unless they are the same */

    ExecDataKind data;
    double amount;
    size_t data_leaf; /* or 0 for all that it suits */
    bool threaded;
} Variation;
typedef LIST(Variation) VariationList;

/* A copy whose name also says this. */
Variation vary(Arena *arena, const Variation *base, const char *format, ...) PRINTF_LIKE(3, 4);

/* What a size of the leaves becomes, and a change of that. Past MOST_SIZES nothing changes. */
int64_t varied_size(const Variation *variation, int64_t from);
void set_varied_size(Variation *variation, int64_t from, int64_t to);

/* `written` is the test's own graph. Returns NULL if the steps do not fit together. */
const TestGraph *apply_variation(Arena *arena, const OpTable *table, const Item *test,
                                 const TestGraph *written, const Variation *variation);

/* Returns NULL if the runtime refuses the graph. `dialect` is the table's. */
solder_graph *test_graph_to_runtime(const TestGraph *graph, const OpTable *table,
                                    const solder_dialect *dialect);

#endif
