/* A short causal convolution of each channel, over its old state and then its new columns. */
#include "rules/kernels/piece.h"
#include "rules/kernels/states.h"

enum { TILE = 64 /* channels */, USUAL_TAPS = 4 };

typedef struct {
    const solder_window *x; /* columns, channels, sequences: the new ones, or all without a state */
    const solder_window *kernel, *bias;
    float *y;
    const int64_t *shape; /* channels, tokens, sequences; `y` may have been reshaped */
    bool activates;
    const solder_window *table, *ids, *cache; /* NULL without a state */
    float *temporary;
} Convolution;

static Piece result_at(const Convolution *conv, Span channels, int64_t token, int64_t sequence)
{
    const int64_t first = (sequence * conv->shape[1] + token) * conv->shape[0] + channels.first;
    return (Piece){conv->y + first, conv->shape, first, channels.end - channels.first};
}

static void finish(const Convolution *conv, Piece piece)
{
    piece_apply(piece, PIECE_ADD, conv->bias);
    if (conv->activates)
        loops()->activate(ACTIVATION_SILU, piece.values, piece.count);
}

/* Decoding with the usual kernel. Each channel is touched once, so turning them would not pay. */
static void step_once(const Convolution *conv, Span channels, int64_t sequence, const float *old,
                      float *next)
{
    const float *taps = window_at(conv->kernel, channels.first, 0, 0);
    const float *x = window_at(conv->x, channels.first, sequence, 0);
    const int64_t stride = conv->x->nb[1] / (int64_t)sizeof *x;
    const Piece y = result_at(conv, channels, 0, sequence);
    for (int64_t i = 0; i < y.count; i++) {
        const float *weights = taps + i * USUAL_TAPS;
        const float a = old[3 * i], b = old[3 * i + 1], c = old[3 * i + 2], d = x[i * stride];
        y.values[i] = a * weights[0] + b * weights[1] + c * weights[2] + d * weights[3];
        next[3 * i] = b;
        next[3 * i + 1] = c;
        next[3 * i + 2] = d;
    }
    finish(conv, y);
}

/* Copies `columns` floats of each of `count` channels so that the channels lie side by side. */
static void turn(float *to, const void *from, int64_t column_stride, int64_t channel_stride,
                 int64_t columns, int64_t count)
{
    for (int64_t column = 0; column < columns; column++)
        for (int64_t i = 0; i < count; i++)
            to[column * TILE + i] =
                *(const float *)((const char *)from + column * column_stride + i * channel_stride);
}

/* `old` and `next` are NULL without a state. */
static void convolve_tile(const Convolution *conv, Span channels, int64_t sequence,
                          const float *old, float *next)
{
    const solder_window *x = conv->x;
    const int64_t taps = conv->kernel->ne[0], kept = old ? taps - 1 : 0, tokens = conv->shape[1];
    const int64_t count = channels.end - channels.first, size = sizeof(float);
    float *weights = conv->temporary, *columns = weights + taps * TILE;
    turn(weights, window_at(conv->kernel, channels.first, 0, 0), size, taps * size, taps, count);
    turn(columns, old, size, kept * size, kept, count);
    turn(columns + kept * TILE, window_at(x, channels.first, sequence, 0), x->nb[0], x->nb[1],
         x->ne[0], count);

    const Loops *wide = loops();
    for (int64_t token = 0; token < tokens; token++) {
        const Piece y = result_at(conv, channels, token, sequence);
        wide->multiply(y.values, columns + token * TILE, weights, count);
        for (int64_t tap = 1; tap < taps; tap++)
            wide->multiply_add(y.values, columns + (token + tap) * TILE, weights + tap * TILE,
                               count);
        finish(conv, y);
    }
    for (int64_t i = 0; i < count; i++)
        for (int64_t column = 0; column < kept; column++)
            next[i * kept + column] = columns[(tokens + column) * TILE + i];
}

static void advance(const void *context, Span channels, int64_t sequence, const float *old,
                    float *next)
{
    const Convolution *conv = context;
    if (old && conv->kernel->ne[0] == USUAL_TAPS && conv->x->ne[0] == 1) {
        step_once(conv, channels, sequence, old, next);
        return;
    }
    for (int64_t first = channels.first; first < channels.end; first += TILE) {
        const int64_t skipped = (first - channels.first) * (conv->kernel->ne[0] - 1);
        convolve_tile(conv, (Span){first, solder_least(first + TILE, channels.end)}, sequence,
                      old ? old + skipped : NULL, old ? next + skipped : NULL);
    }
}

static int convolve(Task *task, Convolution conv)
{
    const int64_t channels = conv.shape[0], tokens = conv.shape[1], sequences = conv.shape[2];
    const int64_t taps = conv.kernel->ne[0];
    const Span share = task_begin(task, channels, TILE, 2 * taps * channels * tokens * sequences,
                                  (2 * taps + tokens) * TILE);
    conv.temporary = task->call->temporary;
    if (conv.table)
        return states_run(&(States){conv.table, conv.ids, conv.cache, sequences, channels, taps - 1,
                                    advance, &conv},
                          share);
    for (int64_t sequence = 0; sequence < sequences; sequence++)
        advance(&conv, share, sequence, NULL, NULL);
    return 0;
}

int conv_silu_kernel(Task *task)
{
    const fusion_conv_silu_windows args = fusion_conv_silu_data(task->call);
    return convolve(task, (Convolution){args.x, args.kernel, args.b, args.y->data, args.y->ne,
                                        .activates = true});
}

int conv_step_kernel(Task *task)
{
    const fusion_conv_step_windows args = fusion_conv_step_data(task->call);
    const int64_t shape[] = {args.x->ne[1], args.x->ne[0], args.x->ne[2], 1};
    return convolve(task, (Convolution){args.x, args.kernel, args.b, args.y->data, shape,
                                        args.activates, args.table, args.ids, .cache = args.c});
}
