/* What a generated kernel needs from a command, as data. It is the same for every target. */
#ifndef SOLDER_GENERATED_KERNEL_INFO_H
#define SOLDER_GENERATED_KERNEL_INFO_H

#include <solder/generated/arguments.h>
#include <solder/graph.h>

typedef enum solder_array_kind {
    SOLDER_PARAMETER,
    SOLDER_SHAPE,    /* that four of the command's scalars give */
    SOLDER_TEMPORARY /* floats of such a shape, which pass between stages */
} solder_array_kind;

typedef struct solder_array_info {
    solder_array_kind kind;
    int number; /* of the parameter, or of the first scalar */
    int slot;   /* of a temporary */
} solder_array_info;

typedef enum solder_source {
    SOLDER_INT_SCALAR, /* `number` is that of one of the command's scalars */
    SOLDER_FLOAT_SCALAR,
    SOLDER_TYPE_SCALAR, /* it arrives as a solder_format */
    SOLDER_ARRAY_SIZE,  /* `number` is an array's; it arrives as a float */
    SOLDER_INT_PARAM,   /* an unfused command has no scalars, so `number` is a slot of its node */
    SOLDER_FLOAT_PARAM,
    SOLDER_HAS_OPERAND /* `number` is an operand of that node */
} solder_source;

typedef struct solder_scalar_info {
    solder_source source;
    int number;
    int axis;              /* of a size */
    uint32_t since, until; /* of a param: in a graph of any other release it is */
    float otherwise;       /* this */
} solder_scalar_info;

typedef enum solder_port_kind {
    SOLDER_DENSE_PORT,      /* a contiguous array's elements, in order */
    SOLDER_AXES_PORT,       /* as solder_open() */
    SOLDER_GATE_PORT,       /* the first half of each row, unless `scalar` is set */
    SOLDER_UP_PORT,         /* the other half */
    SOLDER_SLICE_PORT,      /* the slice along `axis` that a chain's term selects */
    SOLDER_COORDINATE_PORT, /* the frame's coordinates along `axis` */
    SOLDER_WINDOW_PORT /* the command's scalars from number `scalar` on: four strides and a start */
} solder_port_kind;

enum {
    SOLDER_SWEPT = 1 << 0,   /* each element of a row is used */
    SOLDER_SAMPLED = 1 << 1, /* one element for each row is used */
    SOLDER_BY_ROW = 1 << 2,  /* its positions count rows */
    SOLDER_WRITTEN = 1 << 3,
    SOLDER_MAPS = 1 << 4,      /* it gives positions in the array's shape, in place of data */
    SOLDER_MASKED = 1 << 5,    /* one element may stand for a whole row, at no great cost */
    SOLDER_LISTED = 1 << 6,    /* its array is a list, with an element for each term */
    SOLDER_OPTIONAL = 1 << 7,  /* it may be SOLDER_ABSENT */
    SOLDER_SKIPS = 1 << 8,     /* an index of -1 reads zeros, and is no fault */
    SOLDER_LOOKED_UP = 1 << 9, /* the kernel computes which of its elements it wants */
    SOLDER_UNLESS = 1 << 10,   /* `only_if` means the opposite */
    SOLDER_QUANTIZED = 1 << 11 /* it may be SOLDER_BLOCKS */
};

/* Arrays, ports and scalars are named by their place in the kernel's lists, or -1. A port in a
 * chain has an instance for each term; any other has one. */
typedef struct solder_port_info {
    solder_port_kind kind;
    unsigned flags;
    int array, frame;
    char axes[5];
    int axis;       /* of a slice or a coordinate, or the one along which `ids` picks */
    int outer, ids; /* earlier ports */
    int scalar;
    int terms, more_terms; /* a chain has as many as this scalar says, and so many more */
    int first;             /* the number of its first instance */
    int only_if;           /* a scalar without which it is absent */
} solder_port_info;

/* An array that tells the size of a stage. */
typedef struct solder_extent_info {
    int array;
    int present;     /* a scalar, or -1 for always */
    bool gives_rows; /* its rows are those that are reduced */
    bool counts;     /* it has as many elements as the stage computes */
} solder_extent_info;

/* One stage. */
typedef struct solder_kernel_info {
    const solder_type *formats; /* the op table's type for each format up to SOLDER_I64 */
    const solder_array_info *arrays;
    const solder_scalar_info *scalars;
    const solder_port_info *ports;
    const solder_extent_info *extents;
    int scalar_count, port_count, extent_count;
    /* Instances that are swept or sampled come first, then other ones that have data. */
    int used_instances, data_instances, instances;
    int kept;     /* values that pass from one sweep along a row to another */
    int cost;     /* roughly how many vector operations an element takes */
    bool gathers; /* it computes the places of some elements, so a GPU takes them one at a time */
} solder_kernel_info;

typedef struct solder_product_info {
    int weights, ids; /* parameters; `ids` may be -1 */
    bool skips;
} solder_product_info;

/* A whole kernel. If it has products, the first stage writes their input to the temporary in slot
 * 0, product n writes slot n + 1, and the other stages may read those. Apart from that, no stage
 * depends on another. */
typedef struct solder_staged_info {
    const solder_kernel_info *const *stages;
    const solder_product_info *products;
    int stage_count, product_count;
    int shapes[5]; /* by slot: the first of the four scalars that give its shape */
} solder_staged_info;

#endif
