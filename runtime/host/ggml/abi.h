/* What differs between the ggml that Solder was compiled against and the one that it runs with.
 * ggml promises nothing about its enum numbers or struct layouts, so numbers are found by name and
 * layouts are checked. Only ggml-base is called, and only its public functions. */
#ifndef SOLDER_HOST_GGML_ABI_H
#define SOLDER_HOST_GGML_ABI_H

#include <ggml.h>
#include <solder/graph.h>

#define OLDEST_GGML SOLDER_RELEASE(0, 9, 0)

typedef struct {
    uint32_t release; /* 0 if this ggml was built without its version */
    int32_t input_flag, output_flag;
    int32_t compute_flag; /* 0 before 0.9.6, where every node runs */
    bool has_use_counts;  /* its private struct ggml_cgraph is laid out as abi.c expects */
    bool has_slices;      /* and that to its end, where it has a uid */
} GgmlAbi;

/* Fails with SOLDER_MISMATCH, naming the release, if that is too old or has another struct
 * ggml_tensor. After success a tensor's fields may be used, and so may GGML_OP_NONE and
 * GGML_TYPE_F32. */
solder_status solder_abi_probe(GgmlAbi *abi, solder_error *error);

static inline bool solder_abi_runs(const GgmlAbi *abi, const struct ggml_tensor *node)
{
    return (node->flags & abi->compute_flag) == abi->compute_flag;
}

enum { USES_UNKNOWN = -1 };

/* How often ggml saw a tensor as an operand while it built the graph, or the one of which this is
 * a view. USES_UNKNOWN for a node that was added by hand. */
int32_t solder_abi_use_count(const GgmlAbi *abi, const struct ggml_cgraph *graph,
                             const struct ggml_tensor *tensor);

/* Room for a struct ggml_cgraph. */
typedef struct {
    uint64_t words[12];
} GgmlSlice;

/* These two need `has_slices`. A scheduler gives each split a new uid whenever it allocates a
 * graph; 0 is none. A slice has other nodes than `graph`, the same use counts, and no uid. */
uint64_t solder_abi_uid(const struct ggml_cgraph *graph);
struct ggml_cgraph *solder_abi_slice(GgmlSlice *slice, const struct ggml_cgraph *graph,
                                     struct ggml_tensor **nodes, int count);

/* The driver's own event in one that ggml made for that device; NULL if the layout is unknown. */
void *solder_abi_event_handle(const void *event, const void *device);

/* Both ignore case, and return false if this ggml has no such name. The second gives the tensor
 * the op that ggml_op_desc() calls so, which for an activation also sets its first param. */
bool solder_abi_find_type(const GgmlAbi *abi, const char *name, enum ggml_type *type);
bool solder_abi_set_op(const GgmlAbi *abi, const char *name, struct ggml_tensor *tensor);

#endif
