/* A short causal convolution. A thread takes one channel of one sequence through every token. */
#include "rules/kernels/cuda/states.cuh"

namespace solder_library
{
namespace
{

enum { USUAL_TAPS = 4, MOST_TAPS = 16, TOKENS_AT_ONCE = 4 };

struct Convolution {
    States states; /* without a `cache`, the first columns of `x` stand for the old state */
    Operand x;     /* a channel is a head, with its columns */
    Operand bias;  /* a channel is a head */
    const float *weights;
    float *y;
    int32_t taps, channels, tokens;
    bool activates;
};

/* The last `taps` places are in use, and the newest column is the last. */
template <int TAPS> struct Channel {
    int32_t unused;
    float weights[TAPS], columns[TAPS];

    ON_DEVICE void load_weights(const float *from)
    {
#pragma unroll
        for (int i = 0; i < TAPS; i++)
            weights[i] = i >= unused ? from[i - unused] : 0;
    }

    /* Fills all but the oldest place, which the first token's shift drops. */
    ON_DEVICE void load(const float *from, int32_t stride)
    {
#pragma unroll
        for (int i = 0; i < TAPS; i++)
            columns[i] = i > unused ? from[(i - unused - 1) * stride] : 0;
    }

    ON_DEVICE float step(float column)
    {
        float sum = 0;
#pragma unroll
        for (int i = 0; i < TAPS; i++) {
            columns[i] = i + 1 < TAPS ? columns[(i + 1) % TAPS] : column;
            sum += i >= unused ? columns[i] * weights[i] : 0;
        }
        return sum;
    }

    ON_DEVICE void store(float *to) const
    {
#pragma unroll
        for (int i = 0; i < TAPS; i++)
            if (i > unused)
                to[i - unused - 1] = columns[i];
    }
};

/* A few tokens' inputs, whose loads overlap in time. */
struct Inputs {
    Cursor x, bias;
    int32_t skipped, tokens; /* the columns of `x`: old and new */
    float columns[TOKENS_AT_ONCE], biases[TOKENS_AT_ONCE];

    ON_DEVICE void load(int32_t first)
    {
#pragma unroll
        for (int i = 0; i < TOKENS_AT_ONCE && first + i < tokens; i++) {
            columns[i] = x(skipped + first + i, 0);
            biases[i] = bias(0, first + i);
        }
    }
};

template <int TAPS>
__global__ void __launch_bounds__(MOST_THREADS) convolve(Convolution const __grid_constant__ conv)
{
    solder_let_consumers_start();
    const int32_t wanted = (blockIdx.x * blockDim.y + threadIdx.y) * WARP + threadIdx.x;
    const int32_t number = wanted < conv.channels ? wanted : conv.channels - 1;
    const int32_t sequence = threadIdx.z, kept = conv.taps - 1;
    float *home = conv.states.cache ? conv.states.next(sequence) + number * kept : nullptr;
    float *y = conv.y + sequence * conv.tokens * conv.channels + number;
    Inputs inputs = {conv.x.from(0, number, sequence),
                     conv.bias.from(0, number, sequence),
                     home ? 0 : kept,
                     conv.tokens,
                     {},
                     {}};
    Channel<TAPS> channel = {TAPS - conv.taps, {}, {}};
    prefetch(conv.weights + number * conv.taps);
    prefetch(conv.states.ids);
    prefetch(home);
    solder_wait_for_producers();

    inputs.load(0);
    channel.load_weights(conv.weights + number * conv.taps);
    channel.load(home ? home : inputs.x.first, home ? 1 : inputs.x.column_stride);
    if (home) {
        const float *old = conv.states.old(sequence);
        if (old && old + number * kept != home)
            channel.load(old + number * kept, 1);
        if (!conv.states.may_write(old))
            return;
    }
    if (wanted >= conv.channels)
        return;
    for (int32_t first = 0; first < conv.tokens; first += TOKENS_AT_ONCE) {
#pragma unroll
        for (int i = 0; i < TOKENS_AT_ONCE && first + i < conv.tokens; i++) {
            const float sum = channel.step(inputs.columns[i]) + inputs.biases[i];
            y[(first + i) * conv.channels] = conv.activates ? silu(sum) : sum;
        }
        inputs.load(first + TOKENS_AT_ONCE);
    }
    if (home)
        channel.store(home);
}

/* `shape` is that of the result before any reshape: channels, tokens, sequences, 1. */
template <class Windows>
void start_convolution(Command &command, const Windows &args, const int64_t *shape, States states,
                       bool activates)
{
    const int64_t taps = args.kernel->ne[0], warps = warps_for_each(shape[2], 4);
    const int64_t columns[] = {args.x->ne[0], shape[0], 1, shape[2]};
    const int64_t biases[] = {1, shape[0], shape[1], shape[2]};
    const Convolution conv = {states,
                              command.operand(args.x, columns),
                              command.operand(args.b, shape, biases),
                              (const float *)args.kernel->data,
                              (float *)args.y->data,
                              (int32_t)taps,
                              (int32_t)shape[0],
                              (int32_t)shape[1],
                              activates};
    command.require_few_tokens(shape[1]);
    command.require(taps <= MOST_TAPS, "a convolution has at most 16 taps");
    command.start(taps <= USUAL_TAPS ? convolve<USUAL_TAPS> : convolve<MOST_TAPS>,
                  divide_up(shape[0], warps * WARP), warps, shape[2], conv);
}

} // namespace

void start_conv_silu(Command &command)
{
    const auto args = fusion_conv_silu_data(command.call);
    require_few_sequences(command, args.y->ne[2]);
    start_convolution(command, args, args.y->ne, States{}, true);
}

void start_conv_step(Command &command)
{
    const auto args = fusion_conv_step_data(command.call);
    const int64_t *ne = args.x->ne, shape[] = {ne[1], ne[0], ne[2], 1};
    const States states =
        open_states(command, args.table, args.ids, args.c, ne[2], ne[1] * (args.kernel->ne[0] - 1));
    start_convolution(command, args, shape, states, args.activates);
}

} // namespace solder_library
