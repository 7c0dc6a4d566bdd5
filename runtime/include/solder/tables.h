/* The data that `solder gen` writes and the runtime reads. Hosts have no need of this header: it
 * may change with SOLDER_ABI, which generated code and runtime check against each other. */
#ifndef SOLDER_TABLES_H
#define SOLDER_TABLES_H

#include <solder/planner.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SOLDER_ABI 1

/* Beside it in `solder_rules.abi`: the matchers know what to do with a graph that has no sizes. */
#define SOLDER_MATCHES_STRUCTURE 0x10000U

/* A parameter of a kernel, or an operand of an op. */
typedef struct solder_parameter {
    const char *name;
    uint32_t index; /* its place among the kernel's tensor parameters */
    solder_access access;
    const char *const *reuses; /* names of parameters, ending in NULL; or NULL for none */
    const char *const *overlaps;
} solder_parameter;

enum {
    SOLDER_OP_IS_VIEW = 1 << 0,    /* computes nothing: a window on operand 0's storage */
    SOLDER_OP_IS_PARTIAL = 1 << 1, /* writes only some of its result's bytes */
    SOLDER_OP_IS_OPAQUE = 1 << 2,  /* takes any operands, and may write them all */

    /* On the last op: one more row follows, whose `name` points to a solder_history. A dialect has
     * no field for it, since those that were generated without one must still link and compile. */
    SOLDER_OP_PRECEDES_HISTORY = 1 << 3
};

/* Each mask has one bit for each operand. */
typedef struct solder_op_info {
    const char *name;
    uint32_t flags;
    uint32_t operand_count;
    const char *const *operands; /* their names */
    uint32_t optional;
    uint32_t destination; /* not read */
    uint32_t written;     /* read and written, beside the result */
} solder_op_info;

typedef struct solder_type_info {
    const char *name;
    int64_t block_elements;
    int64_t block_bytes;
} solder_type_info;

/* The releases from `since` up to, but not including, `until`. Zero leaves that end open. */
typedef struct solder_releases {
    uint32_t since, until;
} solder_releases;

typedef enum solder_change_kind {
    SOLDER_CHANGE_MEANING,   /* the op reads the same node differently from `releases.since` on */
    SOLDER_CHANGE_OPERAND,   /* only inside `releases` is there an operand number `slot` */
    SOLDER_CHANGE_ATTRIBUTE, /* outside `releases`, the slot counts as if it held `bits` */
    SOLDER_CHANGE_VALUE      /* only inside `releases` are `bits` in the slot an enum's constant */
} solder_change_kind;

typedef struct solder_change {
    solder_change_kind kind;
    const char *name;
    solder_releases releases;
    uint32_t slot;
    int32_t bits;
} solder_change;

typedef struct solder_op_history {
    solder_releases releases;
    uint32_t slots; /* a mask of those that the table names or ignores in some release */
    uint32_t first_change, change_count;
} solder_op_history;

typedef struct solder_history {
    size_t size;
    uint32_t oldest, newest; /* the releases that the table covers; zero leaves that end open */
    uint32_t skip_since;     /* the first that can mark a node as not running */
    const solder_op_history *ops; /* as the dialect orders them */
    const solder_releases *types;
    const solder_change *changes;
} solder_history;

struct solder_dialect {
    const char *name;
    uint32_t release;          /* assumed for a graph that states none */
    const solder_op_info *ops; /* ops[0] describes op SOLDER_OP_FIRST */
    size_t op_count;
    const solder_type_info *types;
    size_t type_count;
};

typedef struct solder_match solder_match;
typedef struct solder_group solder_group;

enum { SOLDER_MAX_COVERS = 128, SOLDER_MAX_PRIORITY = 1000000 };

/* A form is one way in which a rule matches: a struct of `slot_count` solder_ids, of which the
 * first `step_count` are the compute nodes that it covers. An absent part is SOLDER_NONE. */
typedef struct solder_rule {
    const char *name;
    int32_t priority;
    const solder_op *anchors; /* the ops at which `match` is tried, ending in SOLDER_OP_LEAF */
    const char *const *slot_names;
    uint32_t slot_count;
    uint32_t step_count;
    /* Offers every form that is anchored at a node. */
    void (*match)(solder_match *match, solder_id anchor);
    /* Lists a form's commands and runs the guards on them. Returns whether all passed. */
    bool (*plan)(solder_group *group, const void *form);
} solder_rule;

struct solder_rules {
    uint32_t abi; /* stays first in every version */
    const solder_dialect *dialect;
    const solder_rule *const *rules;
    size_t count;
};

/* The rest of a tensor's flags, which the graph works out. */
enum {
    SOLDER_COMPUTES = 1 << 8,
    SOLDER_CONTIGUOUS = 1 << 9, /* dimensions of size 1 aside */
    SOLDER_ROWS = 1 << 10,      /* each row is contiguous */
    SOLDER_DENSE = 1 << 11,     /* every byte from first to last is its own, in some order */
    SOLDER_REWRITTEN = 1 << 12, /* owns a storage that some other node writes */
    SOLDER_SIZELESS = 1 << 13   /* stands for any size: it has one byte, and no strides */
};

/* A tensor as matchers and the planner read it. */
typedef struct solder_tensor {
    int64_t ne[SOLDER_MAX_RANK];
    int64_t nb[SOLDER_MAX_RANK];
    int64_t offset;        /* of its first byte in its storage */
    int64_t bytes;         /* first byte to last; 0 if it has no elements */
    const solder_id *src;  /* filled with SOLDER_NONE up to the op's operand count */
    const int32_t *params; /* valid up to the highest bit of `param_mask` */
    solder_id base;        /* owns the storage; its own id unless it is a view */
    solder_id origin;      /* the node or leaf whose value it names, through any view ops */
    uint32_t param_mask;   /* the slots that are not zero */
    uint32_t flags;
    uint32_t
        reads; /* the operands that it reads when it runs: present, not empty, no destination */
    uint32_t writes; /* the operands that it may write, beside its result */
    solder_op op;
    solder_op match_op; /* `op`, or SOLDER_OP_LEAF if no step of a pattern may land on it */
    solder_type type;
    uint16_t src_count;
} solder_tensor;

typedef enum solder_passed_kind {
    SOLDER_PASSED_INT,
    SOLDER_PASSED_FLOAT,
    SOLDER_PASSED_OP
} solder_passed_kind;

/* One scalar of a command. */
typedef struct solder_passed {
    const char *name;
    solder_passed_kind kind;
    union {
        int64_t integer;
        double real;
    } value;
} solder_passed;

#ifdef __cplusplus
}
#endif

#endif
