/* A test's graph in another form, and with other data. */
#ifndef GEN_TOOLS_TEST_VARIATION_H
#define GEN_TOOLS_TEST_VARIATION_H

#include "gen/examples/graph.h"
#include "gen/tools/exec/plugin/exec.h"

/* Leaves, steps and slices are counted from 0, in the order of the test. */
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

typedef enum {
    SLICE_LATER,
    SLICE_LAST,
    SLICE_LONGER,
    SLICE_OF_ONE,
    SLICE_TO_THE_END,
    SLICE_WAY_COUNT
} SliceWay;

/* A leaf is edited in this order. */
typedef enum {
    EDIT_BATCH,     /* an input that has 1 along the axis `part`, and more before it, gets 2 */
    EDIT_AXES,      /* an input of floats that has `part` axes gets those of `ne` that are not 0 */
    EDIT_EXTENT,    /* the leaf `target` gets `amount` along the axis `part` */
    EDIT_SIZE,      /* every size of `target` in a written leaf becomes `amount` */
    EDIT_LENGTH,    /* the rows of the leaf `target` get `amount` times as long */
    EDIT_TYPE,      /* of the leaf `target`, or of EVERY leaf that has the type `of_type` */
    EDIT_LAYOUT,    /* of the leaf `target`, or of EVERY leaf */
    EDIT_STEP,      /* of the step `target`, or of EVERY step that computes */
    EDIT_STATED,    /* the sizes that steps state change as those of the leaves do */
    EDIT_ATTRIBUTE, /* the attribute `part` of the step `target`, or of EVERY step of `op` */
    EDIT_SLICE,     /* of the slice `target` */
    EDIT_ADDRESS,   /* the tensor `target` lies `amount` bytes after the tensor `part` */
    EDIT_DATA,      /* of the leaf `leaf`, or of EVERY leaf that it suits */
    EDIT_THREADS    /* blocks run on real threads */
} EditKind;

/* Two edits with the same kind, target and part are alternatives. */
typedef struct {
    EditKind kind;
    size_t target, part;
    union {
        int64_t amount;
        struct {
            int64_t ne[TEST_RANK];
            bool with_states; /* they are edited like inputs */
        } growth;
        struct {
            const TensorType *to, *of_type;
        } type;
        LeafLayout layout;
        StepChange step;
        struct {
            const Op *op;
            double value;
        } attribute;
        SliceWay slice;
        struct {
            ExecDataKind kind;
            double amount;
            size_t leaf;
        } data;
    };
    const char *words; /* "gaps between the rows of x"; NULL if it is not worth a mention */
} Edit;

/* With no edits it is the test as written. Variations share edits, and never change. */
typedef LIST(const Edit *) Variation;
typedef LIST(Variation) VariationList;

bool edits_are_alternatives(const Edit *a, const Edit *b);

/* A copy that ends with this edit, in place of any alternative. */
Variation with_edit(Arena *arena, const Variation *base, const Edit *edit);

/* The same for a new edit, which gets these words. */
Variation vary(Arena *arena, const Variation *base, Edit edit, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* The same for an EDIT_SIZE. The second has words only if the edit that it replaces has. */
Variation vary_size(Arena *arena, const Variation *base, int64_t from, int64_t to);
Variation adjust_size(Arena *arena, const Variation *base, int64_t from, int64_t to);

/* The same for an EDIT_STATED, which has no words. */
Variation with_stated_sizes_varied(Arena *arena, const Variation *base);

/* The last of its kind, or NULL. */
const Edit *find_edit(const Variation *variation, EditKind kind);

/* What a size of the leaves becomes. */
int64_t varied_size(const Variation *variation, int64_t from);

/* A leaf with the sizes that EDIT_SIZE sees. */
TestTensor grown_leaf(const Variation *variation, const TestGraph *written, size_t number);

/* "with 5 for 64, and gaps between the rows of x", or "as written". */
const char *describe_variation(Arena *arena, const Variation *variation);

/* `written` is the test's own graph. Returns NULL if the steps do not fit together. */
const TestGraph *apply_variation(Arena *arena, const OpTable *table, const Item *test,
                                 const TestGraph *written, const Variation *variation);

/* Returns NULL if the runtime refuses the graph. `dialect` is the table's. */
solder_graph *test_graph_to_runtime(const TestGraph *graph, const OpTable *table,
                                    const solder_dialect *dialect);

#endif
