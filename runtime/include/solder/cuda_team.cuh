/* The threads of a generated CUDA kernel that share a row: where it lies, and its reductions. */
#ifndef SOLDER_CUDA_TEAM_CUH
#define SOLDER_CUDA_TEAM_CUH

#include <solder/cuda_lanes.cuh>

/* A kernel's argument. It can have only the formats that are named, so no others cost code. */
template <solder_format... Formats> struct solder_tensor_port : solder_cuda_port {
    template <solder_format Format> SOLDER_DEVICE bool holds() const
    {
        return ((Formats == Format) || ...) && (sizeof...(Formats) == 1 || format == Format);
    }
};

/* Shared memory for a reduction. Each has its own, which saves a second barrier. */
struct alignas(16) solder_by_warp {
    float at[SOLDER_CUDA_MOST_THREADS / SOLDER_CUDA_WARP];
};

/* Stands where a port has no solder_cuda_pick. */
struct solder_no_pick {
};

/* A port that is yet to be followed. */
template <class Port, class Pick> struct solder_way {
    const Port &port;
    Pick pick;
};

/* An offset below 0 means a bad index. */
SOLDER_DEVICE int64_t solder_picked(int64_t offset, int64_t id, int64_t count, int64_t stride)
{
    return id >= 0 && id < count ? offset + id * stride : -1;
}

SOLDER_DEVICE int64_t solder_index_at(const char *data, int format)
{
    return format == SOLDER_I32 ? *(const int32_t *)data : *(const int64_t *)data;
}

/* solder_seek() for the device. A port's depth is that of its rule, so the stack stays small. */
static __device__ __noinline__ int64_t solder_wind(const solder_port *port, uint32_t position)
{
    const int64_t from = port->outer ? solder_wind(port->outer, position) : position;
    if (from < 0)
        return from;
    int64_t offset = port->start, rest = from;
    for (int i = 0; i < port->rank; rest /= port->size[i++])
        offset += rest % port->size[i] * port->stride[i];
    if (!port->ids)
        return offset;
    const int64_t at = solder_wind(port->ids, position);
    const int64_t id = at < 0 ? -1 : solder_index_at(port->ids->data + at, port->ids->format);
    return solder_picked(offset, id, port->id_count, port->id_stride);
}

/* What a team may take for granted: nothing; that ports are linear; and also that the rows lie
 * along one axis and that it is a whole block. */
enum solder_team_kind { SOLDER_TEAM_WINDS, SOLDER_TEAM_LINEAR, SOLDER_TEAM_PLAIN };

template <solder_team_kind Kind> struct solder_team {
    static constexpr bool is_plain = Kind == SOLDER_TEAM_PLAIN;
    static constexpr int most_threads = SOLDER_CUDA_MOST_THREADS;
    static constexpr uint32_t FEW_WARPS = 8;

    const solder_cuda_grid &grid;
    uint32_t row, first, end; /* along axis 1; this thread's first column, and the chunk's end */

    /* Lets the kernels that follow be launched, and waits for those before. */
    SOLDER_DEVICE solder_team(const solder_cuda_grid &grid, uint32_t width) : grid(grid)
    {
        const uint32_t rows =
            is_plain ? 0
                     : (__umulhi(blockIdx.x, grid.chunk_magic) + blockIdx.x) >> grid.chunk_shift;
        const uint32_t start = (blockIdx.x - rows * grid.chunks) * grid.span;
        row = is_plain ? blockIdx.y : rows * blockDim.y + threadIdx.y;
        first = start + threadIdx.x * width;
        end = is_plain             ? grid.size[0]
              : row < grid.size[1] ? min(start + grid.span, grid.size[0])
                                   : 0;
#if __CUDA_ARCH__ >= 900
        cudaTriggerProgrammaticLaunchCompletion();
        cudaGridDependencySynchronize();
#endif
    }

    SOLDER_DEVICE uint32_t row_number() const
    {
        return (blockIdx.z * grid.size[2] + blockIdx.y) * grid.size[1] + row;
    }

    SOLDER_DEVICE int64_t linear(const solder_cuda_port &port, uint32_t column) const
    {
        const auto along = [&](int axis, uint32_t coordinate) {
            return (int64_t)((uint64_t)(uint32_t)port.stride[axis] * coordinate);
        };
        const int64_t outer = is_plain ? 0 : along(2, blockIdx.y) + along(3, blockIdx.z);
        return outer + along(1, row) + along(0, column);
    }

    static SOLDER_DEVICE bool winds(const solder_cuda_port &port)
    {
        return Kind == SOLDER_TEAM_WINDS && port.winds;
    }

    static SOLDER_DEVICE char *data_of(const solder_cuda_port &port)
    {
        return winds(port) ? port.winding->data : port.data;
    }

    SOLDER_DEVICE bool checked(int64_t offset) const
    {
        if (offset < 0)
            *grid.fault = grid.command;
        return offset >= 0;
    }

    SOLDER_DEVICE bool follow(solder_no_pick, uint32_t, int64_t &) const
    {
        return true;
    }

    SOLDER_DEVICE bool follow(const solder_cuda_pick &pick, uint32_t column, int64_t &offset) const
    {
        const int64_t id =
            solder_index_at(pick.ids.data + linear(pick.ids, column), pick.ids.format);
        return checked(offset = solder_picked(offset, id, pick.count, pick.stride));
    }

    /* Finds an element's offset, and returns whether there is such an element. */
    template <class Pick>
    SOLDER_DEVICE bool seek(const solder_cuda_port &port, const Pick &pick, uint32_t column,
                            int64_t &offset) const
    {
        offset = linear(port, column);
        if (port.format == SOLDER_ABSENT || column >= end)
            return false;
        if (!winds(port))
            return follow(pick, column, offset);
        const uint32_t position =
            port.per_row ? row_number() : row_number() * grid.size[0] + column;
        return checked(offset = solder_wind(port.winding, position));
    }

    template <class Port, class Pick>
    SOLDER_DEVICE float read_at(const Port &port, const Pick &pick, uint32_t column) const
    {
        int64_t offset;
        if (!seek(port, pick, column, offset))
            return 0;
        if (port.template holds<SOLDER_F32>())
            return *(const float *)(data_of(port) + offset);
        if (port.template holds<SOLDER_POSITION>())
            return (float)(offset + (winds(port) ? 0 : port.start));
        if (port.template holds<SOLDER_I32>() || port.template holds<SOLDER_I64>())
            return (float)solder_index_at(data_of(port) + offset, port.format);
        return solder_from_half(*(const uint16_t *)(data_of(port) + offset),
                                port.template holds<SOLDER_F16>());
    }

    template <class Port, class Pick>
    SOLDER_DEVICE void write_at(const Port &port, const Pick &pick, uint32_t column, float x) const
    {
        int64_t offset;
        if (!seek(port, pick, column, offset))
            return;
        if (port.template holds<SOLDER_F32>())
            *(float *)(data_of(port) + offset) = x;
        else
            *(uint16_t *)(data_of(port) + offset) =
                (uint16_t)solder_to_half(x, port.template holds<SOLDER_F16>());
    }

    /* Readies a port for stores. */
    template <class Port, class Pick = solder_no_pick>
    static SOLDER_DEVICE solder_way<Port, Pick> aim(const Port &port, const Pick &pick = {})
    {
        return {port, pick};
    }

    /* The one element that a port has for this row. */
    template <class Port, class Pick = solder_no_pick>
    SOLDER_DEVICE float read_one(const Port &port, const Pick &pick = {}) const
    {
        return read_at(port, pick, 0);
    }

    /* It may replace what others of the team have yet to read. */
    template <class Port> SOLDER_DEVICE void write_one(float x, const Port &port) const
    {
        __syncthreads();
        if (first == 0)
            write_at(port, solder_no_pick{}, 0, x);
    }

    /* A team is a power of two within a warp, or else a whole block of whole warps. */
    template <class Combine>
    static SOLDER_DEVICE float reduce(float x, float nothing, solder_by_warp &by_warp,
                                      Combine combine)
    {
        if (!is_plain && blockDim.x < SOLDER_CUDA_WARP) {
            for (uint32_t step = blockDim.x / 2; step > 0; step /= 2)
                x = combine(x, __shfl_xor_sync(~0U, x, step));
            return x;
        }
        x = across_warp(x, combine);
        if (!is_plain && blockDim.x == SOLDER_CUDA_WARP)
            return x;
        const uint32_t lane = threadIdx.x % SOLDER_CUDA_WARP;
        if (lane == 0)
            by_warp.at[threadIdx.x / SOLDER_CUDA_WARP] = x;
        __syncthreads();
        const uint32_t warps = blockDim.x / SOLDER_CUDA_WARP;
        if (warps <= FEW_WARPS)
            return across_few(by_warp, warps, nothing, combine);
        return across_warp(lane < warps ? by_warp.at[lane] : nothing, combine);
    }

    /* Two loads take less time than five shuffles. */
    template <class Combine>
    static SOLDER_DEVICE float across_few(const solder_by_warp &by_warp, uint32_t warps,
                                          float nothing, Combine combine)
    {
        const float4 low = ((const float4 *)by_warp.at)[0], high = ((const float4 *)by_warp.at)[1];
        float x[FEW_WARPS] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
        for (uint32_t i = 1; i < FEW_WARPS; i++)
            x[i] = i < warps ? x[i] : nothing;
        return combine(combine(combine(x[0], x[1]), combine(x[2], x[3])),
                       combine(combine(x[4], x[5]), combine(x[6], x[7])));
    }

    template <class Combine> static SOLDER_DEVICE float across_warp(float x, Combine combine)
    {
#pragma unroll
        for (int step = SOLDER_CUDA_WARP / 2; step > 0; step /= 2)
            x = combine(x, __shfl_xor_sync(~0U, x, step));
        return x;
    }

    static SOLDER_DEVICE float row_sum(float x, solder_by_warp &by_warp)
    {
        return reduce(x, 0, by_warp, [](float a, float b) { return a + b; });
    }

    static SOLDER_DEVICE float row_peak(float x, solder_by_warp &by_warp)
    {
        return reduce(x, -INFINITY, by_warp, [](float a, float b) { return fmaxf(a, b); });
    }
};

#endif
