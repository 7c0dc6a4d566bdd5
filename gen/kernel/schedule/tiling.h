/* How the matrix-vector schedule cuts up one call. README.md describes the kernel. */
#ifndef GEN_KERNEL_SCHEDULE_TILING_H
#define GEN_KERNEL_SCHEDULE_TILING_H

#include "gen/kernel/schedule/schedule.h"

/* A thread has registers for its slice of so many rows of the input. */
enum { LARGEST_BATCH = 4 };

typedef struct {
    int multiprocessors;
    int shared_bytes; /* the most that a workgroup can have */
    bool has_bulk_copy;
} GpuDevice;

/* A thread takes a slice of each row: a few runs of elements, whose inputs it keeps in registers.
 */
typedef struct {
    int runs;
    int run_stride; /* in elements */
    int count;      /* slices in a row */
} SliceShape;

typedef struct {
    solder_product product;
    const TensorType *type;
    int slot;       /* of its result */
    bool is_stored; /* in that temporary, for a stage that runs later */

    SliceShape slice;
    int team, teams; /* the threads of a row, and the rows that a workgroup takes at once */
    int width;       /* so many threads add up their slices to one part of the row's sum */
    int most_rows;   /* of a workgroup */
    int chunk_rows, first_chunk, chunks;
    int parts_offset; /* in shared memory, as are the offsets below */
} MatrixTiling;

typedef struct {
    MatrixTiling matrices[MAX_PRODUCTS];
    int count;
    bool is_early; /* the weights may be fetched before the wait */

    /* A workgroup reads its weights once for `batch` adjacent rows of the result. The last batch
     * may overlap the one before. */
    int batch, batches;

    StageCall input;
    int input_team,
        input_rows;   /* the threads of a row of that stage, and its rows in one of the input */
    int loaded_turns; /* the teams take those rows in turns, so many of which fit their registers */
    StageCallList results; /* the stages that are fused */
    int result_team;       /* the threads of a row of those */

    int threads, groups; /* the latter for each batch */
    int resident_groups; /* so many should fit a multiprocessor */
    int granule;         /* a workgroup's first row is a multiple of this, and so is aligned */
    bool copies;         /* weights pass through a ring of slots in shared memory */
    int chunks, slots, slot_bytes;
    int prefetched_bytes; /* of those past the ring, while the input is computed */
    int release_chunk;    /* later kernels may start when it is reached; 0 for after the wait */
    int bytes_offset, scales_offset; /* of the quantized input; 0 if there is none */
    int floats_offset;               /* likewise of the input as it is */
    int ring_offset, shared_bytes;
} Tiling;

/* Then all rows of the result read the same weights. */
bool has_one_matrix(const solder_product *p);

/* The caller fills in `count`, `is_early`, `input`, and each matrix up to `slot`. Those of `stages`
 * that can be fused move to `results`. Returns false, and moves none, if the schedule does not
 * suit. */
bool tile_matvec(Arena *arena, const GpuDevice *device, Tiling *tiling, StageCallList *stages);

/* The matrix whose rows are the columns of a fused stage. */
const MatrixTiling *matrix_of_stage(const Tiling *tiling, const StageCall *call);

/* It takes the arguments of `input` and of `results`, as schedule_specialized_stages() would. Then
 * come the address of each matrix, that of each one's result, and that of the indices. */
LoopFunction *schedule_matvec(Arena *arena, const Tiling *tiling);

#endif
