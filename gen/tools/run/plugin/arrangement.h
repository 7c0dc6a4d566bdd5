/* The graph that a scheduler is given in place of the program's: the same nodes in the same order,
 * with pins between them that keep each group's tensors alive. Its slices point into it. */
#ifndef GEN_TOOLS_RUN_PLUGIN_ARRANGEMENT_H
#define GEN_TOOLS_RUN_PLUGIN_ARRANGEMENT_H

#include "runtime/base/pool.h"
#include "runtime/host/ggml/abi.h"

#include <ggml-backend.h>
#include <solder/ggml.h>

/* All zeros is none. */
typedef struct {
    struct ggml_context *context;
    struct ggml_cgraph *graph;
    uint64_t layout; /* a digest of where its pins are; 0 if it has none */
    bool has_spare_pin;
    bool counts_hold; /* no node has more readers than ggml counted when the graph was built */
    bool is_by_hand;  /* the program has placed every result itself */
    Pool pool;

    /* The program's nodes as they were, and the array that held them, which may be gone. */
    struct ggml_tensor **nodes;
    int node_count;
    uintptr_t source;
} Arrangement;

typedef struct {
    const GgmlAbi *abi;
    solder_ggml *fusion;            /* with SOLDER_GGML_UNCHANGED; or NULL for a plain copy */
    ggml_backend_sched_t scheduler; /* NULL if there is only the CPU */
    size_t capacity;                /* the tensors that a graph may have, and twice its pins */
} Arranger;

/* Whether a node's result lies in a buffer that is not an allocator's. */
bool solder_is_placed_by_hand(const struct ggml_tensor *node);

/* Replaces the arrangement with one of `graph`, which must not be a slice. */
void solder_arrangement_renew(Arrangement *arrangement, const Arranger *arranger,
                              struct ggml_cgraph *graph);
void solder_arrangement_drop(Arrangement *arrangement);

/* A scheduler reads the program's list of nodes on each run. If `graph` is the arranged one and
 * that list has been edited, the arrangement gets the same edits. */
void solder_arrangement_follow(Arrangement *arrangement, struct ggml_cgraph *graph);

#endif
