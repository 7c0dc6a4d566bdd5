/* A state-space scan, alone or with the skip connection and the gate of its layer. */
#include "rules/kernels/cuda/states.cuh"

namespace solder_library
{
namespace
{

enum { ROWS = 4 };

/* Each operand is by column or row, head, token and sequence. */
struct Scan {
    Tiling tiling;
    States states;
    Operand x, dt, rates, b, c;
    Operand dt_bias, skip, d, z; /* a layer's */
    float *y;
    int32_t tokens;
};

/* A token's inputs as they lie in memory, so that they load while the token before is computed. */
template <int COLUMNS> struct Token {
    float b[COLUMNS], c[COLUMNS], x[ROWS], dt, dt_bias;
    float skip, d, z; /* of row threadIdx.x */

    ON_DEVICE void load(const Scan &scan, const Tile<ROWS, COLUMNS> &tile, int32_t token)
    {
        tile.read_across(scan.b, token, b);
        tile.read_across(scan.c, token, c);
        tile.read_down(scan.x, token, x);
        dt = *scan.dt.at(0, tile.head, token, threadIdx.z);
        dt_bias = scan.dt_bias(0, tile.head, token, threadIdx.z);
        if (scan.z.data && tile.has_result()) {
            const int32_t row = tile.first_row + threadIdx.x;
            skip = *scan.skip.at(row, tile.head, token, threadIdx.z);
            d = *scan.d.at(row, tile.head, token, threadIdx.z);
            z = *scan.z.at(row, tile.head, token, threadIdx.z);
        }
    }
};

/* Returns the result of row threadIdx.x. */
template <int COLUMNS>
ON_DEVICE float step(const Token<COLUMNS> &in, const float *rates, Tile<ROWS, COLUMNS> &tile)
{
    const float dt = softplus(in.dt + in.dt_bias);
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
        const float decay = expf(dt * rates[i]);
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            tile.cells[row][i] = tile.cells[row][i] * decay + in.b[i] * (in.x[row] * dt);
    }
    float result = 0;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const float sum = dot(tile.cells[row], in.c);
        result = row == (int)threadIdx.x ? sum : result;
    }
    return result;
}

template <int COLUMNS>
__global__ void __launch_bounds__(MOST_THREADS) scan_states(Scan const __grid_constant__ scan)
{
    solder_let_consumers_start();
    Tile<ROWS, COLUMNS> tile(scan.tiling);
    tile.prefetch(scan.states);
    prefetch(scan.rates, 0, tile.head);
    prefetch(scan.dt_bias, 0, tile.head);
    prefetch(scan.d, 0, tile.head);
    solder_wait_for_producers();

    float rates[COLUMNS];
    Token<COLUMNS> next = {};
    tile.read_across(scan.rates, 0, rates);
    next.load(scan, tile, 0);
    if (!tile.load(scan.states))
        return;
    for (int32_t token = 0; token < scan.tokens; token++) {
        const Token<COLUMNS> now = next;
        if (token + 1 < scan.tokens)
            next.load(scan, tile, token + 1);
        const float result = step(now, rates, tile);
        const int32_t head = (threadIdx.z * scan.tokens + token) * scan.tiling.heads + tile.head;
        if (tile.has_result())
            scan.y[head * scan.tiling.rows + tile.first_row + threadIdx.x] =
                scan.z.data ? (result + now.skip * now.d) * silu(now.z) : result;
    }
    tile.store(scan.states);
}

/* Neighboring heads share a group's b and c. */
Operand by_group(Command &command, const solder_window *vectors, int64_t heads)
{
    Operand operand = command.operand(vectors, vectors->ne);
    if (command.require(heads % vectors->ne[1] == 0, "its heads form uneven groups"))
        operand.axes[1] = command.axis(heads, heads / vectors->ne[1], 0, operand.axes[1].stride);
    return operand;
}

/* Mamba-2 has one rate of decay for a head, and Mamba one for each column of its state. An axis of
 * length 1 has no stride, so the kernel reads both alike. */
template <class Windows>
Scan describe(Command &command, const Windows &args, const solder_window *y)
{
    const int64_t *shape = args.x->ne, size = args.states->ne[0];
    const int64_t steps[] = {1, shape[1], shape[2], shape[3]};
    const int64_t rates[] = {args.a->ne[0], shape[1], 1, 1};
    command.require_few_tokens(shape[2]);
    Scan scan = {};
    scan.tiling = {(int32_t)size, (int32_t)shape[0], (int32_t)shape[1],
                   (int32_t)divide_up(shape[0], ROWS)};
    scan.states = open_states(command, args.states, args.ids, args.kept, shape[3],
                              size * shape[0] * shape[1]);
    scan.x = command.operand(args.x, shape);
    scan.dt = command.operand(args.dt, steps);
    scan.rates = command.operand(args.a, rates);
    scan.b = by_group(command, args.b, shape[1]);
    scan.c = by_group(command, args.c, shape[1]);
    scan.y = (float *)y->data;
    scan.tokens = (int32_t)shape[2];
    return scan;
}

} // namespace

void start_scan(Command &command)
{
    const auto args = fusion_scan_data(command.call);
    start_tiles(command, scan_states<NARROW>, scan_states<WIDE>,
                describe(command, args, args.head));
}

void start_scan_layer(Command &command)
{
    const auto args = fusion_scan_layer_data(command.call);
    const int64_t *shape = args.x->ne, steps[] = {1, shape[1], shape[2], shape[3]};
    Scan scan = describe(command, args, args.y);
    scan.dt_bias = command.operand(args.dt_bias, args.dt->ne, steps);
    scan.skip = command.operand(args.skip, shape);
    scan.d = command.operand(args.d, args.y->ne, shape);
    scan.z = command.operand(args.z, shape);
    start_tiles(command, scan_states<NARROW>, scan_states<WIDE>, scan);
}

} // namespace solder_library
