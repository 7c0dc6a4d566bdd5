/* A short causal convolution. A thread takes one channel of one sequence through every token. */
#include "rules/kernels/cuda/states.cuh"

namespace solder_library
{
namespace
{

enum { USUAL_TAPS = 4, MOST_TAPS = 16, TOKENS_AT_ONCE = 4 };

struct Convolution {
    States states; /* without a `cache`, the first columns of `x` stand for the old state */
    Operand x;     /* columns, channels, sequences */
    Operand bias;  /* channels, tokens, sequences */
    const float *weights;
    float *y;
    int32_t taps, channels, tokens;
    bool activates;
};

/* The last `taps` places are in use, and the newest column is the last. */
template <int TAPS> struct Channel {
    int32_t number, unused;
    float weights[TAPS], columns[TAPS];

    /* Fills all but the oldest place, which the first token's shift drops. */
    ON_DEVICE void load(const Convolution &conv, const float *old)
    {
#pragma unroll
        for (int i = 0; i < TAPS; i++) {
            const int32_t tap = i - unused;
            weights[i] = tap >= 0 ? conv.weights[number * conv.taps + tap] : 0;
            columns[i] = tap <= 0            ? 0
                         : old               ? old[number * (conv.taps - 1) + tap - 1]
                         : conv.states.cache ? 0
                                             : *conv.x.at(tap - 1, number, threadIdx.z, 0);
        }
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

    ON_DEVICE void store(const Convolution &conv, float *next) const
    {
#pragma unroll
        for (int i = 1; i < TAPS; i++)
            if (i > unused)
                next[number * (conv.taps - 1) + i - unused - 1] = columns[i];
    }
};

/* A few tokens' inputs, whose loads overlap in time. */
struct Inputs {
    float columns[TOKENS_AT_ONCE], biases[TOKENS_AT_ONCE];

    ON_DEVICE void load(const Convolution &conv, int32_t channel, int32_t first)
    {
        const int32_t skipped = conv.states.cache ? 0 : conv.taps - 1;
#pragma unroll
        for (int i = 0; i < TOKENS_AT_ONCE; i++)
            if (first + i < conv.tokens) {
                columns[i] = *conv.x.at(skipped + first + i, channel, threadIdx.z, 0);
                biases[i] = conv.bias(channel, first + i, threadIdx.z, 0);
            }
    }
};

template <int TAPS>
__global__ void __launch_bounds__(MOST_THREADS) convolve(Convolution const __grid_constant__ conv)
{
    solder_let_consumers_start();
    const int32_t wanted = (blockIdx.x * blockDim.y + threadIdx.y) * WARP + threadIdx.x;
    const int32_t sequence = threadIdx.z;
    Channel<TAPS> channel;
    channel.number = wanted < conv.channels ? wanted : conv.channels - 1;
    channel.unused = TAPS - conv.taps;
    prefetch(conv.weights + channel.number * conv.taps);
    prefetch(conv.bias, channel.number, 0);
    if (conv.states.cache)
        conv.states.prefetch_part(sequence, channel.number * (conv.taps - 1));
    solder_wait_for_producers();

    Inputs inputs = {};
    inputs.load(conv, channel.number, 0);
    const float *old = conv.states.cache ? conv.states.old(sequence) : nullptr;
    channel.load(conv, old);
    if ((conv.states.cache && !conv.states.may_write(old)) || wanted >= conv.channels)
        return;
    float *y = conv.y + sequence * conv.tokens * conv.channels + wanted;
    for (int32_t first = 0; first < conv.tokens; first += TOKENS_AT_ONCE) {
#pragma unroll
        for (int i = 0; i < TOKENS_AT_ONCE; i++)
            if (first + i < conv.tokens) {
                const float sum = channel.step(inputs.columns[i]) + inputs.biases[i];
                y[(first + i) * conv.channels] = conv.activates ? silu(sum) : sum;
            }
        inputs.load(conv, wanted, first + TOKENS_AT_ONCE);
    }
    if (conv.states.cache)
        channel.store(conv, conv.states.next(sequence));
}

/* `shape` is that of the result before any reshape: channels, tokens, sequences, 1. */
template <class Windows>
void start_convolution(Command &command, const Windows &args, const int64_t *shape, States states,
                       bool activates)
{
    const int64_t taps = args.kernel->ne[0], warps = warps_for_each(shape[2], 4);
    const Convolution conv = {states,
                              command.operand(args.x, args.x->ne),
                              command.operand(args.b, shape, shape),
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
