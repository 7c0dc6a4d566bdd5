/* The records of which a generated kernel's arguments are made. Like all of this folder it is for
 * generated code, and not for hosts. NVRTC, which has no C library, can compile it. */
#ifndef SOLDER_GENERATED_ARGUMENTS_H
#define SOLDER_GENERATED_ARGUMENTS_H

#ifdef __CUDACC_RTC__
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#else
#include <stdint.h>
#endif

typedef enum solder_format {
    SOLDER_F32,
    SOLDER_F16,
    SOLDER_BF16,
    SOLDER_I32,
    SOLDER_I64,
    SOLDER_POSITION, /* not in memory: each element is its own number */
    SOLDER_ABSENT,   /* reads as zeros, and forgets what is written */
    SOLDER_U8,       /* these three only inside the blocks of a quantized type */
    SOLDER_I8,
    SOLDER_U16,
    SOLDER_BLOCKS /* of such a type. Offsets count its elements, as if each were a byte */
} solder_format;

enum { SOLDER_GPU_PREFETCHED_BYTES = 8192 }; /* by one solder_prefetch() */

typedef union solder_scalar {
    int32_t integer;
    float real;
} solder_scalar;

/* Row (i1, i2, i3) of the result is a matrix of weights times a row of the input. The matrix is the
 * one that ids[i1, i2] picks, or without `matrices` the one at (i2, i3) / repeats. */
typedef struct solder_product {
    char *weights, *ids, *input, *result;
    int64_t stride[3]; /* of the weights, in bytes: between rows, and along two axes of matrices */
    int32_t type;      /* of the weights */
    int32_t columns, rows; /* of a matrix */
    int32_t size[3];       /* the result's rows */
    int32_t input_rows;    /* along the first of those axes, which they repeat along */
    int32_t repeats[2];
    int32_t matrices, id_stride[2];
    int32_t skips, unused; /* an index of -1 gives zeros, and is no fault */
} solder_product;

/* ---- On a CPU: a slab, an operand for each port that the kernel uses, and then its scalars ----
 */

typedef void (*solder_cpu_compute)(const void *arguments);

/* Some rows of the call, or a part of one. */
typedef struct solder_cpu_slab {
    int64_t rows, columns;
    float *scratch; /* for the values that one pass keeps for another */
    int64_t scratch_stride;
} solder_cpu_slab;

/* Column c of row r is data[r * row_stride + (c & mask)]. */
typedef struct solder_cpu_operand {
    float *data;
    int64_t row_stride;
    int64_t mask;          /* 0 where one vector stands for the whole row, and else -1 */
    int64_t ahead;         /* how far on the data lies that is worth prefetching */
    int64_t streams;       /* whether to write it past the caches */
    int64_t count, format; /* of one that is looked up, whose `data` is the tensor's own */
} solder_cpu_operand;

/* ---- On a GPU: an address for each port that has data, the launch, the scalars, the grid, and a
 * layout for each port. A specialized kernel takes only the first three. ---- */

typedef struct solder_gpu_call {
    float *scratch; /* for kept values that registers cannot hold */
    int32_t *fault; /* a bad index puts `command` there */
    int32_t command, unused;
} solder_gpu_call;

/* The arguments of a general product. */
typedef struct solder_gpu_product {
    solder_gpu_call call;
    solder_product product;
} solder_gpu_product;

/* A row, or a chunk of it if nothing is reduced, belongs to a team of threads. A team is a power of
 * two within a subgroup, or else a whole workgroup. */
typedef struct solder_gpu_grid {
    int32_t size[4]; /* the columns, and three axes of rows */
    int32_t team, teams;
    int32_t span, chunks; /* the columns of a chunk, and the chunks of a row */
} solder_gpu_grid;

/* In elements. A linear kernel multiplies the first four strides by the grid's coordinates. Any
 * other finds the coordinates itself, as the `rank` digits of a position. */
typedef struct solder_gpu_layout {
    int32_t format; /* SOLDER_BLOCKS has the number of its type added */
    int32_t start;  /* of SOLDER_POSITION and SOLDER_BLOCKS; otherwise it is part of the address */
    int32_t id_count, id_stride;
    int32_t stride[8], size[8], rank;
} solder_gpu_layout;

#endif
