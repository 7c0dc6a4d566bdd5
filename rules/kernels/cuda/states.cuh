/* Recurrent states that go from a table to a cache, though the two may overlap in any way.
 *
 * A block has the same part of every sequence's state, a sequence for each threadIdx.z. It reads
 * all of them before it writes any, so sequences may trade or share their states with no copy. */
#ifndef RULES_KERNELS_CUDA_STATES_CUH
#define RULES_KERNELS_CUDA_STATES_CUH

#include "rules/kernels/cuda/command.cuh"

namespace solder_library
{

inline void require_few_sequences(Command &command, int64_t sequences)
{
    command.require(sequences <= MOST_THREADS / WARP, "it takes at most 16 sequences");
}

struct States {
    const float *table;
    float *cache;
    const int32_t *ids; /* each sequence's state in the table; NULL for one each, in order */
    int32_t *fault;
    int32_t command;
    int32_t sequences, known, floats; /* states in the cache and in the table; the size of one */
    bool are_gathered;                /* `table` has a copy of each sequence's, in order */

    /* NULL if its index is out of range. */
    ON_DEVICE const float *old(int32_t sequence) const
    {
        const int32_t id = ids ? ids[sequence] : sequence;
        return id < 0 || id >= known ? nullptr : table + (are_gathered ? sequence : id) * floats;
    }

    /* A state usually stays in its place, so a kernel reads from here without waiting for its
     * index, and reads again if old() then differs. */
    ON_DEVICE float *next(int32_t sequence) const
    {
        return cache + sequence * floats;
    }

    /* The whole block calls it, between reading and writing. False names the command as faulty. */
    ON_DEVICE bool may_write(const float *old_state) const
    {
        if (!__syncthreads_or(!old_state))
            return true;
        *fault = command;
        return false;
    }
};

/* Where the table and the cache overlap and are not a whole number of states apart, any parts may
 * collide. Then this starts a kernel that copies the old states aside. */
States open_states(Command &command, const solder_window *table, const solder_window *ids,
                   const solder_window *cache, int64_t sequences, int64_t floats);

/* How many warps a block gives each sequence, if it wants about `total`. */
inline int64_t warps_for_each(int64_t sequences, int64_t total)
{
    return sequences < total ? total / sequences : 1;
}

/* ---- States that are a matrix for each head ---- */

enum { NARROW = 4, WIDE = 8 }; /* the columns that a thread has of a row */

/* A warp takes a few rows of one head. */
struct Tiling {
    int32_t columns, rows, heads;
    int32_t tiles; /* of a head */
};

/* A thread's share of its warp's rows, in registers. What lies outside the matrix is 0. */
template <int ROWS, int COLUMNS> struct Tile {
    int32_t head, first_row, rows, columns, offset;
    float *home; /* of its first cell, in the cache */
    float cells[ROWS][COLUMNS];

    /* A warp that is left over has no rows, and the last head. */
    ON_DEVICE Tile(const Tiling &tiling, const States &states) : columns(tiling.columns)
    {
        const uint32_t number = blockIdx.x * blockDim.y + threadIdx.y;
        const int32_t wanted = number / (uint32_t)tiling.tiles;
        head = wanted < tiling.heads ? wanted : tiling.heads - 1;
        first_row = (number - wanted * tiling.tiles) * ROWS;
        rows = wanted < tiling.heads ? tiling.rows - first_row : 0;
        offset = (head * tiling.rows + first_row) * columns + threadIdx.x;
        home = states.next(threadIdx.z) + offset;
        prefetch(states.ids);
#pragma unroll
        for (int row = 0; row < ROWS; row++)
#pragma unroll
            for (int i = 0; i < COLUMNS; i++)
                prefetch(has(row, i) ? home + row * columns + i * WARP : nullptr);
    }

    ON_DEVICE bool has_column(int i) const
    {
        return i * WARP + (int32_t)threadIdx.x < columns;
    }

    ON_DEVICE bool has(int row, int i) const
    {
        return row < rows && has_column(i);
    }

    /* Whether this thread writes a row's result, which is then that of row threadIdx.x. */
    ON_DEVICE bool has_result() const
    {
        return threadIdx.x < ROWS && (int32_t)threadIdx.x < rows;
    }

    /* Its place at the first token, where results are by row, head, token and sequence. */
    ON_DEVICE int32_t first_result(const Tiling &tiling, int32_t tokens) const
    {
        return (threadIdx.z * tokens * tiling.heads + head) * tiling.rows + first_row + threadIdx.x;
    }

    ON_DEVICE void read(const float *first)
    {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
#pragma unroll
            for (int i = 0; i < COLUMNS; i++)
                cells[row][i] = has(row, i) ? first[row * columns + i * WARP] : 0;
    }

    /* Returns States::may_write(). */
    ON_DEVICE bool load(const States &states)
    {
        read(home);
        const float *old = states.old(threadIdx.z);
        if (old && old + offset != home)
            read(old + offset);
        return states.may_write(old);
    }

    ON_DEVICE void store() const
    {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
#pragma unroll
            for (int i = 0; i < COLUMNS; i++)
                if (has(row, i))
                    home[row * columns + i * WARP] = cells[row][i];
    }

    /* Cursors in the head's vectors: at the thread's first column, at the tile's first row, and at
     * the row of the thread's result. */
    ON_DEVICE Cursor across(const Operand &vectors) const
    {
        return vectors.from(has_column(0) ? threadIdx.x : 0, head, threadIdx.z);
    }

    ON_DEVICE Cursor down(const Operand &vectors) const
    {
        return vectors.from(first_row, head, threadIdx.z);
    }

    ON_DEVICE Cursor at_result(const Operand &vectors) const
    {
        return vectors.from(first_row + (has_result() ? threadIdx.x : 0), head, threadIdx.z);
    }

    ON_DEVICE void read_across(const Cursor &cursor, int32_t token, float *values) const
    {
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
            values[i] = has_column(i) ? cursor(i * WARP, token) : 0;
    }

    ON_DEVICE void read_down(const Cursor &cursor, int32_t token, float *values) const
    {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            values[row] = row < rows ? cursor(row, token) : 0;
    }
};

/* The whole warp's. */
template <int COLUMNS> ON_DEVICE float dot(const float (&a)[COLUMNS], const float (&b)[COLUMNS])
{
    float sum = 0;
#pragma unroll
    for (int i = 0; i < COLUMNS; i++)
        sum += a[i] * b[i];
    return warp_sum(sum);
}

/* Over a row of `size`. It overflows only if a square does. */
template <int COLUMNS> ON_DEVICE float mean_square(const float (&x)[COLUMNS], int32_t size)
{
    const float share = 1 / (float)size;
    float sum = 0;
#pragma unroll
    for (int i = 0; i < COLUMNS; i++)
        sum += x[i] * x[i] * share;
    return warp_sum(sum);
}

/* Takes a tile through all tokens. A `Token` holds one token's inputs as they lie in memory, so
 * that they load while the token before is computed. `step` returns the result of row threadIdx.x.
 */
template <class Token, class Work, class Tile, class Cursors, class Step>
ON_DEVICE void run_tokens(const Work &work, Tile &tile, const Cursors &inputs, float *y, Step step)
{
    Token next = {};
    next.load(inputs, tile, 0);
    if (!tile.load(work.states))
        return;
    for (int32_t token = 0; token < work.tokens; token++) {
        const Token now = next;
        if (token + 1 < work.tokens)
            next.load(inputs, tile, token + 1);
        const float result = step(now);
        if (tile.has_result())
            y[token * work.tiling.heads * work.tiling.rows] = result;
    }
    tile.store();
}

/* Starts the kernel for NARROW tiles or that for WIDE ones. `work` has `tiling` and `states`. */
template <class Kernel, class Work>
void start_tiles(Command &command, Kernel *narrow, Kernel *wide, const Work &work)
{
    const Tiling &tiling = work.tiling;
    const int64_t sequences = work.states.sequences, warps = warps_for_each(sequences, 8);
    command.require(tiling.columns <= WIDE * WARP, "a state's rows have at most 256 elements");
    command.start(tiling.columns <= NARROW * WARP ? narrow : wide,
                  divide_up((int64_t)tiling.heads * tiling.tiles, warps), warps, sequences, work);
}

} // namespace solder_library

#endif
