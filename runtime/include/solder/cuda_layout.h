/* What the launcher of a generated CUDA kernel calls. Like <solder/port.h>, it is not for hosts.
 *
 * The launcher opens the same ports as the CPU kernel does. Here their positions are cut into
 * columns and three axes of rows, such that the ports are linear in those four coordinates. So the
 * device finds an element with no division. */
#ifndef SOLDER_CUDA_LAYOUT_H
#define SOLDER_CUDA_LAYOUT_H

#include <solder/cuda.h>
#include <solder/walk.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It is small because a short kernel spends much of its time fetching its arguments. */
typedef struct solder_cuda_port {
    union {
        char *data;
        const solder_port *winding; /* on the device */
    };
    int32_t stride[4];
    int32_t start;  /* of SOLDER_POSITION; for the other formats it is part of `data` */
    uint8_t format; /* a solder_format */
    bool per_row;   /* its positions count rows */
    bool winds;     /* it is one of the rare ports that are not linear, and has a `winding` */
} solder_cuda_port;

/* What a port needs if an index picks its row. */
typedef struct solder_cuda_pick {
    solder_cuda_port ids;
    int64_t count, stride;
} solder_cuda_pick;

typedef enum solder_cuda_rate {
    SOLDER_EACH_ELEMENT,
    SOLDER_ROW_START, /* only each row's first element is used */
    SOLDER_EACH_ROW   /* there is one element for each row */
} solder_cuda_rate;

/* `count` ports, one for each turn of a chain, and the kernel's arguments that stand for them. */
typedef struct solder_cuda_use {
    const solder_port *from;
    solder_cuda_port *to;
    solder_cuda_pick *pick; /* or NULL */
    int64_t count;
    solder_cuda_rate rate;
} solder_cuda_use;

/* A kernel's first argument. A row, or a chunk of it if nothing is reduced, belongs to the
 * blockDim.x threads of a team. */
typedef struct solder_cuda_grid {
    uint32_t size[4];
    uint32_t span;                             /* the columns of a chunk */
    uint32_t chunks, chunk_magic, chunk_shift; /* in a row, and how to divide by that */
    float *room;                               /* for kept values that registers cannot hold */
    int32_t *fault;                            /* a bad index puts `command` there */
    int32_t command;
} solder_cuda_grid;

/* In all but the first, a team holds its row in registers. The plain ones are for matrices of f32
 * with contiguous rows, and are named for the elements that a thread has. */
typedef enum solder_cuda_walk {
    SOLDER_WALK_SCALARS, /* any ports, one element at a time */
    SOLDER_WALK_VECTORS, /* linear ports, and two vectors of four elements for each thread */
    SOLDER_WALK_PLAIN_1, /* only in a kernel that has no reduction */
    SOLDER_WALK_PLAIN_4,
    SOLDER_WALK_PLAIN_8, /* only in one that has, as is the next */
    SOLDER_WALK_PLAIN_16,
    SOLDER_WALK_COUNT
} solder_cuda_walk;

enum { SOLDER_CUDA_MOST_THREADS = 1024, SOLDER_CUDA_WARP = 32 };

typedef struct solder_cuda_work {
    const void *const *kernels; /* by solder_cuda_walk */
    solder_extent extent;
    const solder_cuda_use *uses;
    size_t use_count;
    size_t kept; /* values that pass from one sweep along a row to another */
} solder_cuda_work;

/* Fills in the uses' arguments, which lie in `arguments`, and starts the kernel that suits them. */
solder_status solder_cuda_start_walk(const solder_cuda_launch *launch, solder_cuda_work work,
                                     void *arguments);

/* solder_cuda_start(), with so much dynamic shared memory. */
solder_status solder_cuda_start_sharing(const solder_cuda_launch *launch, const void *kernel,
                                        const uint32_t blocks[3], const uint32_t threads[3],
                                        size_t shared_bytes, void **arguments);

/* Where a kernel reports an index that is out of range, by storing `*command` there. */
int32_t *solder_cuda_fault(const solder_cuda_launch *launch, int32_t *command);

/* The op table's type for each format up to SOLDER_I64. */
void solder_cuda_formats(const solder_command *command, solder_type *formats);

/* ---- For the kernels of single ops ---- */

/* Whether the params outside `slots` are zero, the operands in `indices` are integers, and the
 * others and the result are floats. Both are masks. */
bool solder_cuda_node_fits(const solder_command *command, uint32_t slots, uint32_t indices);

/* A param of the command's node, or `otherwise` in a graph from before the release `since`. */
double solder_cuda_node_param(const solder_command *command, uint32_t slot, bool is_float,
                              uint32_t since, double otherwise);

bool solder_cuda_node_has(const solder_command *command, size_t operand);

#ifdef __cplusplus
}
#endif

#endif
