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

    ON_DEVICE float *next(int32_t sequence) const
    {
        return cache + sequence * floats;
    }

    /* A state usually stays in its place, so this guess needs no index. */
    ON_DEVICE void prefetch_part(int32_t sequence, int32_t offset) const
    {
        prefetch(ids);
        prefetch(next(sequence) + offset);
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
    float cells[ROWS][COLUMNS];

    /* A warp that is left over has no rows, and the last head. */
    ON_DEVICE explicit Tile(const Tiling &tiling) : columns(tiling.columns)
    {
        const uint32_t number = blockIdx.x * blockDim.y + threadIdx.y;
        const int32_t wanted = number / (uint32_t)tiling.tiles;
        head = wanted < tiling.heads ? wanted : tiling.heads - 1;
        first_row = (number - wanted * tiling.tiles) * ROWS;
        rows = wanted < tiling.heads ? tiling.rows - first_row : 0;
        offset = (head * tiling.rows + first_row) * columns;
    }

    ON_DEVICE static int32_t column(int i)
    {
        return i * WARP + threadIdx.x;
    }

    ON_DEVICE bool has(int row, int i) const
    {
        return row < rows && column(i) < columns;
    }

    /* Whether this thread writes a row's result, which is then that of row threadIdx.x. */
    ON_DEVICE bool has_result() const
    {
        return threadIdx.x < ROWS && (int32_t)threadIdx.x < rows;
    }

    /* A thread for each 32 bytes, which is what memory hands over at a time. */
    ON_DEVICE void prefetch(const States &states) const
    {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            if (row < rows && 8 * (int32_t)threadIdx.x < columns)
                states.prefetch_part(threadIdx.z, offset + row * columns + 8 * threadIdx.x);
    }

    /* Returns States::may_write(). */
    ON_DEVICE bool load(const States &states)
    {
        const float *old = states.old(threadIdx.z);
#pragma unroll
        for (int row = 0; row < ROWS; row++)
#pragma unroll
            for (int i = 0; i < COLUMNS; i++)
                cells[row][i] = old && has(row, i) ? old[offset + row * columns + column(i)] : 0;
        return states.may_write(old);
    }

    ON_DEVICE void store(const States &states) const
    {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
#pragma unroll
            for (int i = 0; i < COLUMNS; i++)
                if (has(row, i))
                    states.next(threadIdx.z)[offset + row * columns + column(i)] = cells[row][i];
    }

    /* The thread's columns of the head's vector for a token. */
    ON_DEVICE void read_across(const Operand &vectors, int32_t token, float *values) const
    {
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
            values[i] = column(i) < columns ? *vectors.at(column(i), head, token, threadIdx.z) : 0;
    }

    /* The tile's rows of such a vector. */
    ON_DEVICE void read_down(const Operand &vectors, int32_t token, float *values) const
    {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            values[row] = row < rows ? *vectors.at(first_row + row, head, token, threadIdx.z) : 0;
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
