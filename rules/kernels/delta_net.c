/* The gated delta rule, alone or as a whole layer. A block takes its heads through every token. */
#include "rules/kernels/piece.h"
#include "rules/kernels/states.h"
#include "rules/kernels/types.h"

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
    Activation activation;

    float *temporary; /* a row each for q, k and the decay */
} DeltaNet;

static float log_decay_at(const RawGates *raw, int64_t index)
{
    float value = ((const float *)raw->alpha->data)[index];
    const Piece piece = {&value, raw->alpha->ne, index, 1};
    piece_apply(piece, PIECE_ADD, raw->alpha_bias);
    value = softplus(value);
    piece_apply(piece, PIECE_MULTIPLY, raw->decay);
    return value;
}

static float beta_at(const RawGates *raw, int64_t index)
{
    float value;
    piece_apply((Piece){&value, raw->beta->ne, index, 1}, PIECE_LOAD, raw->beta);
    return 1 / (1 + expf(-value));
}

/* Several heads, and several sequences, may share one of q's or k's. */
static const float *shared_head(const DeltaNet *net, const solder_window *x, int64_t head,
                                int64_t token, int64_t sequence, float *normed)
{
    const float *row = window_at(x, head % x->ne[1], token, sequence / (net->v->ne[3] / x->ne[3]));
    if (!net->scale)
        return row;
    const float squares = loops()->squares(row, net->by_rms ? 1 / (float)x->ne[0] : 1, x->ne[0]);
    const float factor = net->by_rms ? net->factor / sqrtf(squares + net->l2_eps)
                                     : 1 / fmaxf(sqrtf(squares), net->l2_eps);
    loops()->affine(normed, row, factor, 0, x->ne[0]);
    return normed;
}

static void set_decay(const DeltaNet *net, int64_t index, Step *step)
{
    if (!net->g) {
        step->decay = expf(log_decay_at(&net->raw, index));
    } else if (window_count(net->g) == window_rows(net->v)) {
        step->decay = expf(((const float *)net->g->data)[index]);
    } else {
        float *decays = net->temporary + 2 * step->size;
        loops()->affine(decays, window_row(net->g, index), 1, 0, step->size);
        loops()->activate(ACTIVATION_EXP, decays, step->size);
        step->decays = decays;
    }
}

static void encode(const DeltaNet *net, int64_t first, int64_t count)
{
    const enum ggml_type type = (enum ggml_type)type_in_ggml(&fusion_dialect, FUSION_TYPE_Q8_1);
    ggml_get_type_traits_cpu(type)->from_float(
        (const float *)net->y->data + first,
        (char *)net->encoded->data + ggml_row_size(type, first), count);
}

static void step_head(const DeltaNet *net, int64_t head, int64_t token, int64_t sequence,
                      const float *old, float *next)
{
    const int64_t *shape = net->v->ne, size = shape[0];
    const int64_t index = (sequence * shape[2] + token) * shape[1] + head;
    Step step = {
        .size = size,
        .rows = size,
        .query = shared_head(net, net->q, head, token, sequence, net->temporary),
        .key = shared_head(net, net->k, head, token, sequence, net->temporary + size),
        .values = window_at(net->v, head, token, sequence),
        .rate = net->beta ? ((const float *)net->beta->data)[index] : beta_at(&net->raw, index),
        .decay = 1,
        .is_delta_rule = true,
    };
    set_decay(net, index, &step);

    const Piece out = {(float *)net->y->data + index * size, shape, index * size, size};
    loops()->advance(&step, old, next, out.values);
    loops()->affine(out.values, out.values, 1 / sqrtf((float)size), 0, size);
    if (net->scale) {
        const float mean = loops()->squares(out.values, 1 / (float)size, size);
        loops()->affine(out.values, out.values, 1 / sqrtf(mean + net->eps), 0, size);
        piece_apply(out, PIECE_MULTIPLY, net->scale);
        piece_gate(out, net->z, net->activation, net->temporary);
    }
    if (net->encoded)
        encode(net, out.first, size);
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

/* The planner binds a second encoding only where each head is whole blocks. */
static int run_delta_net(Task *task, DeltaNet net)
{
    const int64_t *shape = net.v->ne, size = shape[0];
    const Span heads = task_begin(task, shape[1], 1, 4 * size * window_count(net.v), 3 * size);
    net.temporary = task->call->temporary;
    return states_run(
        &(States){net.table, net.ids, net.cache, shape[3], shape[1], size * size, advance, &net},
        heads);
}

int delta_net_kernel(Task *task)
{
    const fusion_delta_net_windows args = fusion_delta_net_data(task->call);
    return run_delta_net(task, (DeltaNet){args.q, args.k, args.v, args.table, args.ids, args.c,
                                          args.head, args.g, .beta = args.beta});
}

/* The layers' kernels have most of their arguments in common, by name. The rest follow `name`. */
#define DEFINE_LAYER(name, ...)                                                                    \
    int name##_kernel(Task *task)                                                                  \
    {                                                                                              \
        const fusion_##name##_windows args = fusion_##name##_data(task->call);                     \
        const Activation gate = args.act == FUSION_OP_SILU ? ACTIVATION_SILU : ACTIVATION_SIGMOID; \
        return run_delta_net(task, (DeltaNet){args.xq, args.xk, args.v, args.table, args.ids,      \
                                              args.c, args.y, .scale = args.w, .z = args.z,        \
                                              .eps = args.eps, .activation = gate, __VA_ARGS__});  \
    }

#define RAW_GATES ((RawGates){args.alpha, args.alpha_bias, args.decay, args.beta})
#define BY_RMS .l2_eps = args.rms_eps, .by_rms = true, .factor = args.factor

DEFINE_LAYER(delta_net_decode, .l2_eps = args.l2_eps, .raw = RAW_GATES, .encoded = args.y_q8_1)
DEFINE_LAYER(delta_net_batch, .l2_eps = args.l2_eps, .raw = RAW_GATES)
DEFINE_LAYER(delta_net_prefill, .l2_eps = args.l2_eps, .g = args.g, .beta = args.b)
DEFINE_LAYER(delta_net_rms, BY_RMS, .raw = RAW_GATES, .encoded = args.y_q8_1)
DEFINE_LAYER(delta_net_given_decay, BY_RMS, .g = args.g, .raw = {.beta = args.beta})

int delta_net_gates_kernel(Task *task)
{
    const fusion_delta_net_gates_windows args = fusion_delta_net_gates_data(task->call);
    const Span share = task_begin(task, window_count(args.g), 1, 100 * window_count(args.g), 0);
    for (int64_t i = share.first; i < share.end; i++) {
        ((float *)args.g->data)[i] = log_decay_at(&RAW_GATES, i);
        ((float *)args.b->data)[i] = beta_at(&RAW_GATES, i);
    }
    return 0;
}
