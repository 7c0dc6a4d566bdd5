/* The ways in which a generated CUDA kernel goes along a row. Its text is the same for each:
 *
 *     const auto x_in = walk.open(in.x);
 *     const auto y_out = walk.aim(in.y);
 *     for (bool more = walk.start(); more; more = walk.next())
 *         walk.store(walk.load(x_in) * 2, y_out);
 */
#ifndef SOLDER_CUDA_WALK_CUH
#define SOLDER_CUDA_WALK_CUH

#include <solder/cuda_team.cuh>
#include <type_traits>

/* Any ports and any length, one element at a time. What is kept goes to temporary memory. */
struct solder_scalar_walk : solder_team<SOLDER_TEAM_WINDS> {
    using vec = solder_lanes<1>;
    uint32_t column;

    SOLDER_DEVICE solder_scalar_walk(const solder_cuda_grid &grid) : solder_team(grid, 1)
    {
    }

    SOLDER_DEVICE bool start()
    {
        return (column = first) < end;
    }

    SOLDER_DEVICE bool next()
    {
        return (column += blockDim.x) < end;
    }

    template <class Port, class Pick = solder_no_pick>
    SOLDER_DEVICE solder_way<Port, Pick> open(const Port &port, const Pick &pick = {}) const
    {
        return {port, pick};
    }

    template <class Way> SOLDER_DEVICE vec load(const Way &in) const
    {
        return read_at(in.port, in.pick, column);
    }

    template <class Way> SOLDER_DEVICE void store(vec x, const Way &out) const
    {
        write_at(out.port, out.pick, column, x[0]);
    }

    SOLDER_DEVICE float *room(uint32_t number) const
    {
        const size_t rows = grid.size[1] * grid.size[2] * grid.size[3];
        return grid.room + (number * rows + row_number()) * grid.size[0];
    }

    SOLDER_DEVICE void keep(vec x, float *kept) const
    {
        kept[column] = x[0];
    }

    SOLDER_DEVICE vec recall(const float *kept) const
    {
        return kept[column];
    }

    SOLDER_DEVICE float add_to(float sum, vec x) const
    {
        return sum + x[0];
    }

    SOLDER_DEVICE float raise_to(float peak, vec x) const
    {
        return fmaxf(peak, x[0]);
    }
};

/* A row that the team holds in its registers. So each pass is one step, and every input is on its
 * way from the moment that it is opened. */
template <solder_team_kind Kind, int Lanes> struct solder_held_walk : solder_team<Kind> {
    using vec = solder_lanes<Lanes>;
    using solder_team<Kind>::first;
    using solder_team<Kind>::end;

    SOLDER_DEVICE solder_held_walk(const solder_cuda_grid &grid) : solder_team<Kind>(grid, 4)
    {
    }

    static SOLDER_DEVICE bool start()
    {
        return true;
    }

    static SOLDER_DEVICE bool next()
    {
        return false;
    }

    SOLDER_DEVICE uint32_t column(int vector) const
    {
        return first + 4 * vector * blockDim.x;
    }

    SOLDER_DEVICE bool is_live(int vector) const
    {
        return Kind == SOLDER_TEAM_PLAIN || column(vector) < end;
    }

    static SOLDER_DEVICE vec room(uint32_t)
    {
        return 0.0F;
    }

    static SOLDER_DEVICE void keep(vec x, vec &kept)
    {
        kept = x;
    }

    static SOLDER_DEVICE vec recall(vec kept)
    {
        return kept;
    }

    SOLDER_DEVICE float add_to(float sum, vec x) const
    {
#pragma unroll
        for (int i = 0; i < Lanes; i += 4)
            sum += is_live(i / 4) ? (x[i] + x[i + 1]) + (x[i + 2] + x[i + 3]) : 0;
        return sum;
    }

    SOLDER_DEVICE float raise_to(float peak, vec x) const
    {
#pragma unroll
        for (int i = 0; i < Lanes; i++)
            peak = is_live(i / 4) ? fmaxf(peak, x[i]) : peak;
        return peak;
    }
};

/* Linear ports of aligned vectors, in any float format, which may also repeat one element. */
struct solder_vector_walk : solder_held_walk<SOLDER_TEAM_LINEAR, 8> {
    using solder_held_walk::solder_held_walk;
    static constexpr int Vectors = 2;

    /* Bits as they came: converting them here would wait for one load before starting the next. */
    template <class Port> struct input {
        const Port &port;
        uint4 bits[Vectors];
    };

    template <class Port, class Pick = solder_no_pick>
    SOLDER_DEVICE input<Port> open(const Port &port, const Pick &pick = {}) const
    {
        input<Port> in = {port, {}};
        const bool wide = port.template holds<SOLDER_F32>(), repeats = port.stride[0] == 0;
#pragma unroll
        for (int i = 0; i < Vectors; i++) {
            int64_t offset;
            if (!seek(port, pick, column(i), offset))
                continue;
            const char *data = port.data + offset;
            if (repeats) {
                in.bits[i].x = wide ? *(const uint32_t *)data : *(const uint16_t *)data;
            } else if (wide) {
                in.bits[i] = *(const uint4 *)data;
            } else {
                const uint2 halves = *(const uint2 *)data;
                in.bits[i].x = halves.x;
                in.bits[i].y = halves.y;
            }
        }
        return in;
    }

    template <class Port> static SOLDER_DEVICE vec load(const input<Port> &in)
    {
        const bool wide = in.port.template holds<SOLDER_F32>(), repeats = in.port.stride[0] == 0;
        const bool is_f16 = in.port.template holds<SOLDER_F16>();
        vec x;
#pragma unroll
        for (int i = 0; i < 4 * Vectors; i++) {
            const uint4 bits = in.bits[i / 4];
            const uint32_t words[4] = {bits.x, bits.y, bits.z, bits.w};
            x.at[i] = wide ? __uint_as_float(words[i % 4])
                           : solder_from_half(words[i % 4 / 2] >> i % 2 * 16, is_f16);
            x.at[i] = repeats ? x.at[i / 4 * 4] : x.at[i];
        }
        return x;
    }

    template <class Way> SOLDER_DEVICE void store(vec x, const Way &out) const
    {
        const auto &[port, pick] = out;
        const bool is_f16 = port.template holds<SOLDER_F16>();
#pragma unroll
        for (int i = 0; i < Vectors; i++) {
            const float4 four = {x[4 * i], x[4 * i + 1], x[4 * i + 2], x[4 * i + 3]};
            int64_t offset;
            if (!seek(port, pick, column(i), offset))
                continue;
            if (port.template holds<SOLDER_F32>())
                *(float4 *)(port.data + offset) = four;
            else
                *(uint2 *)(port.data + offset) = {
                    solder_to_half(four.x, is_f16) | solder_to_half(four.y, is_f16) << 16,
                    solder_to_half(four.z, is_f16) | solder_to_half(four.w, is_f16) << 16};
        }
    }
};

/* Matrices of f32 whose contiguous rows the teams cover exactly. On a single row every instruction
 * shows in the time, so here a tensor costs one address, and nothing is masked. */
template <int Lanes> struct solder_plain_walk : solder_held_walk<SOLDER_TEAM_PLAIN, Lanes> {
    using solder_held_walk<SOLDER_TEAM_PLAIN, Lanes>::solder_held_walk;
    using vec = solder_lanes<Lanes>;
    using piece = std::conditional_t<Lanes == 1, float, float4>; /* what one instruction moves */
    static constexpr int width = sizeof(piece) / sizeof(float), pieces = Lanes / width;
    static constexpr int most_threads = SOLDER_CUDA_MOST_THREADS / (Lanes > 8 ? 2 : 1);

    /* This thread's first piece, and whether the row is there. An absent port has no strides. */
    template <class Pick>
    SOLDER_DEVICE bool find(const solder_cuda_port &port, const Pick &pick, piece *&place) const
    {
        const uint32_t lane = threadIdx.x % SOLDER_CUDA_WARP;
        const uint32_t column =
            blockIdx.x * this->grid.span + (threadIdx.x - lane) * Lanes + lane * width;
        int64_t offset = (uint32_t)port.stride[1] * this->row + column * (uint32_t)sizeof(float);
        const bool found = port.stride[0] != 0 && this->follow(pick, 0, offset);
        place = (piece *)(port.data + offset);
        return found;
    }

    template <class Pick = solder_no_pick>
    SOLDER_DEVICE vec open(const solder_cuda_port &port, const Pick &pick = {}) const
    {
        piece *place;
        vec x = 0.0F;
        if (find(port, pick, place))
#pragma unroll
            for (int i = 0; i < pieces; i++) {
                const piece loaded = place[i * SOLDER_CUDA_WARP];
                memcpy(&x.at[i * width], &loaded, sizeof loaded);
            }
        return x;
    }

    static SOLDER_DEVICE vec load(vec in)
    {
        return in;
    }

    /* Left to itself, the compiler would fetch the port only once the result is waiting for it. */
    template <class Pick = solder_no_pick>
    SOLDER_DEVICE piece *aim(const solder_cuda_port &port, const Pick &pick = {}) const
    {
        piece *place;
        if (!find(port, pick, place))
            place = nullptr;
        asm volatile("" : "+l"(place));
        return place;
    }

    static SOLDER_DEVICE void store(vec x, piece *place)
    {
        if (!place)
            return;
        __builtin_assume(__isGlobal(place));
#pragma unroll
        for (int i = 0; i < pieces; i++) {
            piece stored;
            memcpy(&stored, &x.at[i * width], sizeof stored);
            place[i * SOLDER_CUDA_WARP] = stored;
        }
    }
};

#define SOLDER_FOR_ANY_WALK                                      \
    template <class Walk, class solder_vec = typename Walk::vec, \
              class solder_mask = typename solder_vec::mask>

#define SOLDER_KERNEL __global__ __launch_bounds__(Walk::most_threads)

/* A kernel's instances, by solder_cuda_walk: without reductions, and with. */
/* clang-format off */
#define SOLDER_ELEMENT_WALKS(kernel)                                                         \
    {(const void *)kernel<solder_scalar_walk>, (const void *)kernel<solder_vector_walk>,     \
     (const void *)kernel<solder_plain_walk<1>>, (const void *)kernel<solder_plain_walk<4>>, \
     NULL, NULL}

#define SOLDER_ROW_WALKS(kernel)                                                             \
    {(const void *)kernel<solder_scalar_walk>, (const void *)kernel<solder_vector_walk>,     \
     NULL, (const void *)kernel<solder_plain_walk<4>>,                                       \
     (const void *)kernel<solder_plain_walk<8>>, (const void *)kernel<solder_plain_walk<16>>}
/* clang-format on */

#endif
