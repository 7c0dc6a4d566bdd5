/* The gated delta rule, alone or as a whole layer. The rows of a state are independent, so they are
 * spread over the whole GPU. A layer's last norm joins a head's rows, and is a second kernel. */
#include "rules/kernels/cuda/states.cuh"

namespace solder_library
{
namespace
{

enum { ROWS = 2 };

struct Gates {
    Operand g, beta;           /* `g` has a stride between columns only if they decay differently */
    Operand alpha_bias, decay; /* if there is a `decay`, `g` is the layer's alpha */
    bool beta_is_raw;

    ON_DEVICE float log_decay(float given, float bias, float factor) const
    {
        return decay.data ? softplus(given + bias) * factor : given;
    }
};

enum Norm { NO_NORM, L2_NORM, SCALED_RMS_NORM };

/* Of q and k. */
struct InputNorm {
    Norm kind;
    float eps, factor;

    ON_DEVICE float scale(float mean, int32_t size) const
    {
        return kind == NO_NORM   ? 1
               : kind == L2_NORM ? 1 / fmaxf(sqrtf(mean * (float)size), eps)
                                 : factor * rsqrtf(mean + eps);
    }
};

struct DeltaNet {
    Tiling tiling;
    States states;
    Operand q, k, v;
    Gates gates;
    InputNorm norm;
    float *y;
    int32_t tokens;
};

struct Cursors {
    Cursor q, k, v, g, beta, alpha_bias, decay;
};

template <int COLUMNS> struct Token {
    float q[COLUMNS], k[COLUMNS], g[COLUMNS], v[ROWS], beta, alpha_bias, decay;

    ON_DEVICE void load(const Cursors &in, const Tile<ROWS, COLUMNS> &tile, int32_t token)
    {
        tile.read_across(in.q, token, q);
        tile.read_across(in.k, token, k);
        tile.read_down(in.v, token, v);
        if (in.g.column_stride != 0)
            tile.read_across(in.g, token, g);
        else
            g[0] = in.g(0, token);
        beta = in.beta(0, token);
        alpha_bias = in.alpha_bias(0, token);
        decay = in.decay(0, token);
    }
};

/* Returns the result of row threadIdx.x. The new row's product with q follows from the old one's,
 * so no sum over the warp waits for another. */
template <int COLUMNS>
ON_DEVICE float step(const DeltaNet &net, const Token<COLUMNS> &in, Tile<ROWS, COLUMNS> &tile)
{
    float decay = expf(net.gates.log_decay(in.g[0], in.alpha_bias, in.decay));
    if (net.gates.g.column_stride != 0) {
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
#pragma unroll
            for (int row = 0; row < ROWS; row++)
                tile.cells[row][i] *= expf(in.g[i]);
        decay = 1;
    }
    const float q_mean = mean_square(in.q, tile.columns), k_mean = mean_square(in.k, tile.columns);
    const float k_dot_q = dot(in.k, in.q);
    float recalled[ROWS], read[ROWS], result = 0;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        recalled[row] = dot(tile.cells[row], in.k);
        read[row] = dot(tile.cells[row], in.q);
    }
    const float k_scale = net.norm.scale(k_mean, tile.columns);
    const float beta = net.gates.beta_is_raw ? sigmoid(in.beta) : in.beta;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const float delta = (in.v[row] - decay * k_scale * recalled[row]) * beta * k_scale;
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
            tile.cells[row][i] = decay * tile.cells[row][i] + delta * in.k[i];
        result = row == (int)threadIdx.x ? decay * read[row] + delta * k_dot_q : result;
    }
    return result * net.norm.scale(q_mean, tile.columns) * rsqrtf((float)tile.columns);
}

template <int COLUMNS>
__global__ void __launch_bounds__(MOST_THREADS) delta_rule(DeltaNet const __grid_constant__ net)
{
    solder_let_consumers_start();
    Tile<ROWS, COLUMNS> tile(net.tiling, net.states);
    const Gates &gates = net.gates;
    const Cursors inputs = {tile.across(net.q),    tile.across(net.k),
                            tile.down(net.v),      tile.across(gates.g),
                            tile.down(gates.beta), tile.down(gates.alpha_bias),
                            tile.down(gates.decay)};
    float *y = net.y + tile.first_result(net.tiling, net.tokens);
    solder_wait_for_producers();
    run_tokens<Token<COLUMNS>>(net, tile, inputs, y,
                               [&](const Token<COLUMNS> &now) { return step(net, now, tile); });
}

/* ---- The norm and gate of a layer's result, in place. A warp takes a head of one token. ---- */

struct GatedNorm {
    States states; /* for their indices */
    Operand w, z;
    float *y;
    EncodedBlock *encoded; /* or NULL */
    int32_t size, heads, tokens;
    float eps;
    bool by_silu;
};

template <int COLUMNS> __global__ void norm_heads(GatedNorm const __grid_constant__ norm)
{
    solder_let_consumers_start();
    const int32_t lane = threadIdx.x, first = blockIdx.x * norm.size;
    const int32_t head = blockIdx.x % norm.heads, place = blockIdx.x / norm.heads;
    const int32_t token = place % norm.tokens, sequence = place / norm.tokens;
    const Cursor scales = norm.w.from(lane < norm.size ? lane : 0, head, sequence);
    const Cursor gates = norm.z.from(lane < norm.size ? lane : 0, head, sequence);
#pragma unroll
    for (int i = 1; i < COLUMNS; i++)
        prefetch(i * WARP + lane < norm.size ? scales.first + i * WARP * scales.column_stride
                                             : nullptr);
    solder_wait_for_producers();

    const float *old = norm.states.old(lane < norm.states.sequences ? lane : 0);
    float x[COLUMNS] = {}, w[COLUMNS] = {}, z[COLUMNS] = {};
#pragma unroll
    for (int i = 0; i < COLUMNS; i++)
        if (const int32_t column = i * WARP + lane; column < norm.size) {
            x[i] = norm.y[first + column];
            w[i] = scales(i * WARP, token);
            z[i] = gates(i * WARP, token);
        }
    if (!norm.states.may_write(old))
        return;
    const float scale = rsqrtf(mean_square(x, norm.size) + norm.eps);
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
        const float y = x[i] * scale * w[i] * sigmoid(z[i]) * (norm.by_silu ? z[i] : 1);
        if (i * WARP + lane < norm.size)
            norm.y[first + i * WARP + lane] = y;
        if (norm.encoded && i * WARP < norm.size)
            encode_block(norm.encoded + first / WARP + i, y);
    }
}

/* ---- A layer's gates alone. A block takes a token. ---- */

struct GatesAlone {
    Gates gates;
    float *g, *beta;
    int32_t heads, tokens;
};

__global__ void activate_gates(GatesAlone const __grid_constant__ work)
{
    solder_let_consumers_start();
    solder_wait_for_producers();
    const Gates &gates = work.gates;
    const int32_t token = blockIdx.x % work.tokens, sequence = blockIdx.x / work.tokens;
    for (int32_t head = threadIdx.x; head < work.heads; head += WARP) {
        const int32_t i = blockIdx.x * work.heads + head;
        work.g[i] = gates.log_decay(gates.g.from(0, head, sequence)(0, token),
                                    gates.alpha_bias.from(0, head, sequence)(0, token),
                                    gates.decay.from(0, head, sequence)(0, token));
        work.beta[i] = sigmoid(gates.beta.from(0, head, sequence)(0, token));
    }
}

/* ---- On the host ---- */

/* `ne` is heads, tokens and sequences. */
template <class Windows> Gates raw_gates(Command &command, const Windows &args, const int64_t *ne)
{
    const int64_t shape[] = {1, ne[0], ne[1], ne[2]};
    return {command.operand(args.alpha, shape), command.operand(args.beta, shape),
            command.operand(args.alpha_bias, args.alpha->ne, shape),
            command.operand(args.decay, args.alpha->ne, shape), true};
}

Gates given_gates(Command &command, const solder_window *v, const solder_window *g,
                  const solder_window *beta, bool beta_is_raw)
{
    const int64_t shape[] = {1, v->ne[1], v->ne[2], v->ne[3]};
    const bool by_column = window_count(g) != window_rows(v);
    return {command.operand(g, by_column ? v->ne : shape),
            command.operand(beta, shape),
            {},
            {},
            beta_is_raw};
}

/* Heads take turns at those of q or k, and neighboring sequences share one. */
Operand shared_heads(Command &command, const solder_window *x, const int64_t *shape)
{
    Operand operand = command.operand(x, x->ne);
    if (command.require(shape[3] % x->ne[3] == 0, "its sequences share q or k unevenly")) {
        operand.head = command.axis(shape[1], x->ne[1], operand.head.stride, 0);
        operand.sequence = command.axis(shape[3], shape[3] / x->ne[3], 0, operand.sequence.stride);
    }
    return operand;
}

template <class Windows>
States start_rule(Command &command, const Windows &args, const solder_window *q,
                  const solder_window *k, const solder_window *y, Gates gates, InputNorm norm)
{
    const int64_t *shape = args.v->ne;
    const int32_t size = (int32_t)shape[0];
    command.require_few_tokens(shape[2]);
    const DeltaNet net = {
        {size, size, (int32_t)shape[1], (int32_t)divide_up(size, ROWS)},
        open_states(command, args.table, args.ids, args.c, shape[3], shape[1] * size * size),
        shared_heads(command, q, shape),
        shared_heads(command, k, shape),
        command.operand(args.v, shape),
        gates,
        norm,
        (float *)y->data,
        (int32_t)shape[2]};
    start_tiles(command, delta_rule<NARROW>, delta_rule<WIDE>, net);
    return net.states;
}

template <class Windows>
void start_layer(Command &command, const Windows &args, Gates gates, InputNorm input_norm,
                 const solder_window *encoded = nullptr)
{
    const int64_t *shape = args.v->ne;
    command.require(!encoded || shape[0] % WARP == 0, "a block of q8_1 would span two heads");
    const GatedNorm norm = {start_rule(command, args, args.xq, args.xk, args.y, gates, input_norm),
                            command.operand(args.w, shape, shape),
                            command.operand(args.z, shape),
                            (float *)args.y->data,
                            encoded ? (EncodedBlock *)encoded->data : nullptr,
                            (int32_t)shape[0],
                            (int32_t)shape[1],
                            (int32_t)shape[2],
                            args.eps,
                            args.act == FUSION_OP_SILU};
    command.start(shape[0] <= NARROW * WARP ? norm_heads<NARROW> : norm_heads<WIDE>,
                  window_rows(args.v), 1, 1, norm);
}

} // namespace

void start_delta_net(Command &command)
{
    const auto args = fusion_delta_net_data(command.call);
    start_rule(command, args, args.q, args.k, args.head,
               given_gates(command, args.v, args.g, args.beta, false), {NO_NORM, 0, 0});
}

void start_delta_net_decode(Command &command)
{
    const auto args = fusion_delta_net_decode_data(command.call);
    start_layer(command, args, raw_gates(command, args, args.v->ne + 1), {L2_NORM, args.l2_eps, 0},
                args.y_q8_1);
}

void start_delta_net_batch(Command &command)
{
    const auto args = fusion_delta_net_batch_data(command.call);
    start_layer(command, args, raw_gates(command, args, args.v->ne + 1), {L2_NORM, args.l2_eps, 0});
}

void start_delta_net_gates(Command &command)
{
    const auto args = fusion_delta_net_gates_data(command.call);
    const int64_t *ne = args.g->ne;
    command.start(activate_gates, ne[1] * ne[2], 1, 1,
                  GatesAlone{raw_gates(command, args, ne), (float *)args.g->data,
                             (float *)args.b->data, (int32_t)ne[0], (int32_t)ne[1]});
}

void start_delta_net_prefill(Command &command)
{
    const auto args = fusion_delta_net_prefill_data(command.call);
    start_layer(command, args, given_gates(command, args.v, args.g, args.b, false),
                {L2_NORM, args.l2_eps, 0});
}

void start_delta_net_rms(Command &command)
{
    const auto args = fusion_delta_net_rms_data(command.call);
    start_layer(command, args, raw_gates(command, args, args.v->ne + 1),
                {SCALED_RMS_NORM, args.rms_eps, args.factor}, args.y_q8_1);
}

void start_delta_net_given_decay(Command &command)
{
    const auto args = fusion_delta_net_given_decay_data(command.call);
    start_layer(command, args, given_gates(command, args.v, args.g, args.beta, true),
                {SCALED_RMS_NORM, args.rms_eps, args.factor});
}

} // namespace solder_library
