/* The gated delta rule, alone or as a whole layer. A block takes its heads through every token. */
#include "rules/kernels/list.h"
#include "rules/kernels/piece.h"
#include "rules/kernels/states.h"

#include <math.h>

/* A layer's gates before their activations. */
typedef struct {
    const solder_window *alpha, *alpha_bias, *decay, *beta;
} RawGates;

typedef struct {
    const solder_window *q, *k, *v, *table, *ids, *cache, *y;
    const solder_window *g, *beta; /* for one that is NULL: */
    RawGates raw;

    /* A layer also norms q and k, and norms and gates its output. */
    const solder_window *scale, *z, *encoded;
    float l2_eps, eps;
    bool by_rms; /* q and k are normed by their RMS, with `l2_eps`, and then times `factor` */
    float factor;
    solder_op activation;

    float *temporary; /* a row each for q, k and the decay */
} DeltaNet;

static float log_decay_at(const RawGates *raw, int64_t index)
{
    float value = ((const float *)raw->alpha->data)[index];
    const Piece piece = {&value, raw->alpha->ne, index, 1};
    piece_add(piece, raw->alpha_bias);
    value = softplus(value);
    piece_multiply(piece, raw->decay);
    return value;
}

static float beta_at(const RawGates *raw, int64_t index)
{
    float value;
    piece_load((Piece){&value, raw->beta->ne, index, 1}, raw->beta);
    return sigmoid(value);
}

/* Several heads, and several sequences, may share one of q's or k's. */
static const float *shared_head(const DeltaNet *net, const solder_window *x, int64_t head,
                                int64_t token, int64_t sequence, float *normed)
{
    const float *row = window_at(x, head % x->ne[1], token, sequence / (net->v->ne[3] / x->ne[3]));
    if (!net->scale)
        return row;
    const float squares = loops()->dot(row, row, x->ne[0]);
    const float factor = net->by_rms ? net->factor / sqrtf(squares / (float)x->ne[0] + net->l2_eps)
                                     : 1 / fmaxf(sqrtf(squares), net->l2_eps);
    loops()->affine(normed, row, factor, 0, x->ne[0]);
    return normed;
}

/* Where each column of the state has a decay of its own, that is applied first. */
static void decay_columns(const DeltaNet *net, int64_t index, const float *old, float *next)
{
    const int64_t size = net->v->ne[0];
    const Piece decay = {net->temporary + 2 * size, net->g->ne, index * size, size};
    piece_load(decay, net->g);
    loops()->activate(ACTIVATION_EXP, decay.values, size);
    for (int64_t row = 0; row < size; row++)
        loops()->multiply(next + row * size, old + row * size, decay.values, size);
}

static void step_head(const DeltaNet *net, int64_t head, int64_t token, int64_t sequence,
                      const float *old, float *next)
{
    const int64_t *shape = net->v->ne, size = shape[0];
    const int64_t index = (sequence * shape[2] + token) * shape[1] + head;
    DeltaStep step = {
        .size = size,
        .q = shared_head(net, net->q, head, token, sequence, net->temporary),
        .k = shared_head(net, net->k, head, token, sequence, net->temporary + size),
        .v = window_at(net->v, head, token, sequence),
        .decay = 1,
        .beta = net->beta ? ((const float *)net->beta->data)[index] : beta_at(&net->raw, index),
    };
    if (!net->g) {
        step.decay = expf(log_decay_at(&net->raw, index));
    } else if (window_count(net->g) == window_rows(net->v)) {
        step.decay = expf(((const float *)net->g->data)[index]);
    } else {
        decay_columns(net, index, old, next);
        old = next;
    }

    const Piece out = {(float *)net->y->data + index * size, shape, index * size, size};
    loops()->delta(&step, old, next, out.values);
    loops()->affine(out.values, out.values, 1 / sqrtf((float)size), 0, size);
    if (net->scale) {
        piece_normalize(out, out.values, net->eps, net->scale);
        piece_gate(out, net->z, net->activation);
    }
}

static void advance(const void *context, Span heads, int64_t sequence, const float *old,
                    float *next)
{
    const DeltaNet *net = context;
    const int64_t size = net->v->ne[0];
    for (int64_t head = heads.first; head < heads.end; head++) {
        const int64_t at = (head - heads.first) * size * size;
        for (int64_t token = 0; token < net->v->ne[2]; token++)
            step_head(net, head, token, sequence, token == 0 ? old + at : next + at, next + at);
    }
}

/* The blocks of a second encoding may span heads, and then one worker must have them all. */
static size_t delta_blocks(const DeltaNet *net, size_t workers)
{
    const int64_t size = net->v->ne[0];
    const bool divisible = !net->encoded || size % ENCODED_BLOCK == 0;
    return blocks_for(divisible ? net->v->ne[1] : 1, 4 * size * window_count(net->v), workers);
}

static size_t delta_room(const DeltaNet *net)
{
    return 3 * (size_t)net->v->ne[0] * sizeof(float);
}

static void encode_heads(const DeltaNet *net, Span heads)
{
    const int64_t *shape = net->v->ne;
    const bool all = heads.end - heads.first == shape[1];
    const int64_t runs = all ? 1 : shape[2] * shape[3];
    const int64_t count = all ? window_count(net->v) : (heads.end - heads.first) * shape[0];
    for (int64_t run = 0; run < runs; run++) {
        const int64_t first = (run * shape[1] + heads.first) * shape[0];
        piece_store((Piece){(float *)net->y->data + first, shape, first, count}, net->encoded);
    }
}

static int delta_compute(const DeltaNet *work, void *temporary, size_t block, size_t blocks)
{
    DeltaNet net = *work;
    net.temporary = temporary;
    const int64_t *shape = net.v->ne;
    const States states = {net.table,           net.ids, net.cache, shape[3], shape[1],
                           shape[0] * shape[0], 1,       advance,   &net};
    const int code = states_run(&states, block, blocks);
    if (code == 0 && net.encoded)
        encode_heads(&net, states_share(&states, block, blocks));
    return code;
}

static DeltaNet describe_delta_net(const fusion_delta_net_windows *args)
{
    return (DeltaNet){args->q, args->k,    args->v, args->table,       args->ids,
                      args->c, args->head, args->g, .beta = args->beta};
}

#define LAYER_OF(args)                                                                            \
    .q = (args)->xq, .k = (args)->xk, .v = (args)->v, .table = (args)->table, .ids = (args)->ids, \
    .cache = (args)->c, .y = (args)->y, .scale = (args)->w, .z = (args)->z, .eps = (args)->eps,   \
    .activation = (args)->act

#define RAW_GATES_OF(args) \
    ((RawGates){(args)->alpha, (args)->alpha_bias, (args)->decay, (args)->beta})

static DeltaNet describe_delta_net_decode(const fusion_delta_net_decode_windows *args)
{
    return (DeltaNet){LAYER_OF(args), .l2_eps = args->l2_eps, .raw = RAW_GATES_OF(args),
                      .encoded = args->y_q8_1};
}

static DeltaNet describe_delta_net_batch(const fusion_delta_net_batch_windows *args)
{
    return (DeltaNet){LAYER_OF(args), .l2_eps = args->l2_eps, .raw = RAW_GATES_OF(args)};
}

static DeltaNet describe_delta_net_prefill(const fusion_delta_net_prefill_windows *args)
{
    return (DeltaNet){LAYER_OF(args), .l2_eps = args->l2_eps, .g = args->g, .beta = args->b};
}

#define RMS_LAYER_OF(args) \
    LAYER_OF(args), .l2_eps = (args)->rms_eps, .by_rms = true, .factor = (args)->factor

static DeltaNet describe_delta_net_rms(const fusion_delta_net_rms_windows *args)
{
    return (DeltaNet){RMS_LAYER_OF(args), .raw = RAW_GATES_OF(args), .encoded = args->y_q8_1};
}

static DeltaNet describe_delta_net_given_decay(const fusion_delta_net_given_decay_windows *args)
{
    return (DeltaNet){RMS_LAYER_OF(args), .g = args->g, .raw = {.beta = args->beta}};
}

DEFINE_KERNEL(delta_net, DeltaNet, delta)
DEFINE_KERNEL(delta_net_decode, DeltaNet, delta)
DEFINE_KERNEL(delta_net_batch, DeltaNet, delta)
DEFINE_KERNEL(delta_net_prefill, DeltaNet, delta)
DEFINE_KERNEL(delta_net_rms, DeltaNet, delta)
DEFINE_KERNEL(delta_net_given_decay, DeltaNet, delta)

size_t delta_net_gates_split(const solder_call *call, size_t workers)
{
    const int64_t count = window_count(fusion_delta_net_gates_data(call).g);
    return blocks_for(count, 100 * count, workers);
}

int delta_net_gates_run(const solder_call *call, size_t block, size_t blocks)
{
    const fusion_delta_net_gates_windows args = fusion_delta_net_gates_data(call);
    const RawGates raw = RAW_GATES_OF(&args);
    const Span share = share_of(window_count(args.g), 1, block, blocks);
    for (int64_t i = share.first; i < share.end; i++) {
        ((float *)args.g->data)[i] = log_decay_at(&raw, i);
        ((float *)args.b->data)[i] = beta_at(&raw, i);
    }
    return 0;
}
