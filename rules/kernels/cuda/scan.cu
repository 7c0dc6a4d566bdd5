/* A state-space scan, alone or with the skip connection and the gate of its layer. */
#include "rules/kernels/cuda/states.cuh"

namespace solder_library
{
namespace
{

enum { ROWS = 4 };

struct Scan {
    Tiling tiling;
    States states;
    Operand x, dt, rates, b, c;
    Operand dt_bias, skip, d, z; /* a layer's */
    float *y;
    int32_t tokens;
};

struct Cursors {
    Cursor b, c, x, dt, dt_bias, skip, d, z;
};

template <int COLUMNS> struct Token {
    float b[COLUMNS], c[COLUMNS], x[ROWS], dt, dt_bias;
    float skip, d, z; /* of row threadIdx.x */

    ON_DEVICE void load(const Cursors &in, const Tile<ROWS, COLUMNS> &tile, int32_t token)
    {
        tile.read_across(in.b, token, b);
        tile.read_across(in.c, token, c);
        tile.read_down(in.x, token, x);
        dt = in.dt(0, token);
        dt_bias = in.dt_bias(0, token);
        skip = in.skip(0, token);
        d = in.d(0, token);
        z = in.z(0, token);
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
    Tile<ROWS, COLUMNS> tile(scan.tiling, scan.states);
    const Cursors inputs = {tile.across(scan.b),     tile.across(scan.c),
                            tile.down(scan.x),       tile.down(scan.dt),
                            tile.down(scan.dt_bias), tile.at_result(scan.skip),
                            tile.at_result(scan.d),  tile.at_result(scan.z)};
    const Cursor head_rates = tile.across(scan.rates);
    float *y = scan.y + tile.first_result(scan.tiling, scan.tokens);
    solder_wait_for_producers();

    float rates[COLUMNS];
    tile.read_across(head_rates, 0, rates);
    run_tokens<Token<COLUMNS>>(scan, tile, inputs, y, [&](const Token<COLUMNS> &now) {
        const float result = step(now, rates, tile);
        return scan.z.data ? (result + now.skip * now.d) * silu(now.z) : result;
    });
}

/* Neighboring heads share a group's b and c. */
Operand by_group(Command &command, const solder_window *vectors, int64_t heads)
{
    Operand operand = command.operand(vectors, vectors->ne);
    if (command.require(heads % vectors->ne[1] == 0, "its heads form uneven groups"))
        operand.head = command.axis(heads, heads / vectors->ne[1], 0, operand.head.stride);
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
