/* Little graphs. No storage has more than 64 cells of two bytes, so a set of its bytes is a word.
 */
#ifndef TESTS_PROPERTY_GRAPH_H
#define TESTS_PROPERTY_GRAPH_H

#include "tests/support/random.h"

#include <solder/graph.h>
#include <stdio.h>

enum { MAX_TENSORS = 240, MAX_OPERANDS = 3, RANK = 4, CELL = 2, MAX_CELLS = 64, NONE = -1 };

typedef uint64_t Cells;

#define FOR_EACH_CELL(cell, cells)                                                    \
    for (Cells rest_ = (cells), (cell); rest_ && ((cell) = lowest_cell(rest_), true); \
         rest_ &= rest_ - 1)

static inline Cells lowest_cell(Cells cells)
{
    return (Cells)__builtin_ctzll(cells);
}

typedef enum {
    LEAF,
    VIEW,
    PERMUTE,
    RESHAPE,
    TRANSPOSE,
    NEG,
    SCALE,
    NORM,
    ADD,
    MUL,
    SUB,
    ROPE,
    CPY,
    SET_ROWS,
    STEP,
    CUSTOM,
    STRANGER, /* not in the op table */
    OP_COUNT
} Op;

enum {
    FREE_VIEW_OPS = BIT(VIEW) | BIT(PERMUTE),
    VIEW_OPS = FREE_VIEW_OPS | BIT(RESHAPE) | BIT(TRANSPOSE),
    UNARY_OPS = BIT(NEG) | BIT(SCALE) | BIT(NORM),
    ATTRIBUTE_OPS = BIT(SCALE) | BIT(NORM),
    COMMUTING_OPS = BIT(ADD) | BIT(MUL),
    BINARY_OPS = COMMUTING_OPS | BIT(SUB)
};

typedef struct {
    const char *name;
    int operands;
    int destination; /* an operand, or NONE */
    unsigned written;
} OpFacts;

extern const OpFacts OPS[OP_COUNT];

typedef struct {
    int64_t ne[RANK], nb[RANK];
    int64_t offset;
    int size; /* of an element: 4 for f32, 2 for f16 */
} Window;

typedef struct {
    Op op;
    Window window;
    solder_id base; /* its own id unless it is a view */
    solder_id src[MAX_OPERANDS];
    int32_t params[2];
    uint32_t flags; /* SOLDER_INPUT, SOLDER_OUTPUT, SOLDER_SKIP and SOLDER_RESERVED */

    /* What graph_append() works out. */
    solder_id origin; /* the node or leaf beneath any view ops */
    Cells cells, span;
    bool computes;
    bool rewritten;         /* owns a storage that another node writes */
    unsigned reads, writes; /* a bit for each operand */

    /* What graph_place() chooses for the owner of a storage. */
    int buffer;
    int64_t address, padded_bytes;
} Tensor;

typedef struct {
    int count;
    Tensor at[MAX_TENSORS];
} Graph;

Window packed_window(int size, int64_t ne0, int64_t ne1, int64_t ne2);
int64_t window_bytes(const Window *window);
bool is_contiguous(const Window *window);
bool same_shape(const Window *a, const Window *b);

/* The same window, or one inside a dense one. */
bool tensor_contains(const Tensor *outer, const Tensor *inner);

/* The same type, and the same element at the same distance from the start. */
bool same_layout(const Window *a, const Window *b);

/* A `base` of NONE gives the tensor a storage of its own. Returns its id. */
solder_id graph_append(Graph *graph, Tensor tensor);

/* Gives every storage an address as ggml's allocator would, reusing those of dead ones. */
void graph_place(Graph *graph, Random random);

solder_graph *graph_export(const Graph *graph, const solder_dialect *dialect);
void graph_print(const Graph *graph, FILE *out);

#endif
