/* A tensor graph, as a host describes it: tensors in execution order. */
#ifndef SOLDER_GRAPH_H
#define SOLDER_GRAPH_H

#include <solder/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t solder_id; /* a tensor's place in its graph */
typedef uint16_t solder_op;
typedef uint16_t solder_type;

enum {
    SOLDER_NONE = -1, /* no tensor */
    SOLDER_OP_LEAF = 0,
    SOLDER_OP_UNKNOWN = 1,       /* never fused, and ordered as if it wrote all its operands */
    SOLDER_OP_FIRST = 2,         /* the op table's own ops start here */
    SOLDER_TYPE_UNKNOWN = 0xffff /* no node that reads or yields one is fused */
};

enum {
    SOLDER_MAX_TENSORS = 1 << 22,
    SOLDER_MAX_RANK = 4,
    SOLDER_MAX_OPERANDS = 16,
    SOLDER_MAX_PARAMS = 32,
    SOLDER_MAX_BUFFERS = 1 << 16
};
#define SOLDER_MAX_BYTES ((int64_t)1 << 56) /* bounds any count, stride, size or address */

/* An op table, as `solder gen` wrote it. */
typedef struct solder_dialect solder_dialect;

const char *solder_dialect_name(const solder_dialect *dialect);

/* Both ignore ASCII case, and return SOLDER_OP_UNKNOWN or SOLDER_TYPE_UNKNOWN for a stranger. */
solder_op solder_dialect_find_op(const solder_dialect *dialect, const char *name);
solder_type solder_dialect_find_type(const solder_dialect *dialect, const char *name);

const char *solder_dialect_op_name(const solder_dialect *dialect, solder_op op);
const char *solder_dialect_type_name(const solder_dialect *dialect, solder_type type);

/* Ops and params change between releases of a host, so a graph says which release built it. */
#define SOLDER_RELEASE(major, minor, patch) ((uint32_t)((major) << 20 | (minor) << 10 | (patch)))

typedef enum solder_release_standing {
    SOLDER_RELEASE_KNOWN,
    SOLDER_RELEASE_NEWER,  /* read as the newest that the table knows; warn the user once */
    SOLDER_RELEASE_TOO_OLD /* the planner refuses its graphs */
} solder_release_standing;

/* Whether the op table covers a release. If not, `why` (which may be NULL) gets a message. */
solder_release_standing solder_dialect_check_release(const solder_dialect *dialect,
                                                     uint32_t release, solder_error *why);

/* Whether the host had a way to say that a node does not run. A build between two releases may
 * have it early, so where this is false, honor the flag only if it lets some node run. */
bool solder_dialect_has_skip_flag(const solder_dialect *dialect, uint32_t release);

enum {
    SOLDER_INPUT = 1 << 0,   /* the host fills it before the run */
    SOLDER_OUTPUT = 1 << 1,  /* read after the run, or by another slice of the host's graph */
    SOLDER_SKIP = 1 << 2,    /* a node that does not run */
    SOLDER_VIEW = 1 << 3,    /* a window on another tensor's storage: see `base` and `offset` */
    SOLDER_PLACED = 1 << 4,  /* the host has allocated it: see `buffer` and `address` */
    SOLDER_RESERVED = 1 << 5 /* a node that no rule may cover */
};

/* One tensor. Zero it, set `size`, and fill in what applies. */
typedef struct solder_tensor_info {
    size_t size; /* sizeof(solder_tensor_info) */
    solder_op op;
    solder_type type;
    uint32_t flags;
    size_t rank;
    const int64_t *ne; /* elements, innermost first */
    const int64_t *nb; /* byte strides; NULL means contiguous */
    const solder_id
        *src; /* earlier tensors or SOLDER_NONE; a destination may be the tensor itself */
    size_t src_count;
    const int32_t *params; /* raw slots, which the op table names */
    size_t param_count;
    solder_id base; /* with SOLDER_VIEW: the tensor that owns the storage */
    int32_t buffer; /* with SOLDER_PLACED: any number that tells the host's buffers apart */
    int64_t offset;
    int64_t address;
    int64_t padded_bytes; /* with SOLDER_PLACED: the allocation's size, if more than the tensor's */
    const char *name;     /* optional; copied */
    const char *op_name;  /* with SOLDER_OP_UNKNOWN: optional; copied */
    void *host;           /* optional: the host's own tensor, handed back in commands */

    /* With SOLDER_TYPE_UNKNOWN, the name is required and copied. If either size is 0, both are
     * taken from the tensor's base, or else worked out from its strides. */
    const char *type_name;
    int64_t block_elements;
    int64_t block_bytes;
} solder_tensor_info;

typedef struct solder_graph solder_graph;

/* Returns an empty graph, or NULL if memory runs out. `release` is a SOLDER_RELEASE(), or 0 for
 * the one that the op table names. Plans of the graph take their memory from `allocator` too. */
solder_graph *solder_graph_create(const solder_dialect *dialect, const char *name, uint32_t release,
                                  const solder_allocator *allocator);
void solder_graph_destroy(solder_graph *graph);

/* Appends a copy of a tensor, whose id is the count before the call. If the tensor has a fault,
 * the message names it and the graph stays as it was. An op that the graph's release lacks becomes
 * SOLDER_OP_UNKNOWN. */
solder_status solder_graph_add(solder_graph *graph, const solder_tensor_info *info,
                               solder_error *error);

/* Sets SOLDER_OUTPUT on a tensor that is already in the graph. */
void solder_graph_mark_output(solder_graph *graph, solder_id tensor);

const solder_dialect *solder_graph_dialect(const solder_graph *graph);
const char *solder_graph_name(const solder_graph *graph);
uint32_t solder_graph_release(const solder_graph *graph);
size_t solder_graph_count(const solder_graph *graph);

/* How many tensors compute something: not leaves, views, empty or skipped nodes. */
size_t solder_graph_compute_count(const solder_graph *graph);

/* The releases from `since` up to, but not including, `until`, which is 0 if there is no end. */
typedef struct solder_release_range {
    uint32_t since, until;
    solder_id tensor; /* the first that the release in question reads otherwise, or SOLDER_NONE */
} solder_release_range;

/* Whether the host at `release`, given these same tensors and raw params, computes what the graph's
 * own release does, rounding aside. Returns SOLDER_OK, as it always does for the graph's own
 * release, or SOLDER_MISMATCH with a message that names the tensor and the releases that would do.
 * Either way `range`, which may be NULL, gets those releases. */
solder_status solder_graph_check_release(const solder_graph *graph, uint32_t release,
                                         solder_release_range *range, solder_error *error);

/* Describes a tensor. Set `info->size` first; the pointers last until the graph changes. */
void solder_graph_get(const solder_graph *graph, solder_id tensor, solder_tensor_info *info);

/* The distance from a tensor's first byte to the end of its last. */
int64_t solder_graph_bytes(const solder_graph *graph, solder_id tensor);

#ifdef __cplusplus
}
#endif

#endif
