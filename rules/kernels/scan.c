/* A state-space scan, alone or with the skip connection and the gate of its layer. */
#include "rules/kernels/list.h"
#include "rules/kernels/piece.h"
#include "rules/kernels/states.h"

#include <math.h>

/* So many floats of state stay in the nearest cache from one token to the next. */
enum { STATE_AT_ONCE = 1 << 13 };

typedef struct {
    const solder_window *states, *x, *dt, *a, *b, *c, *ids, *y, *cache;
    const solder_window *dt_bias, *skip, *d, *z; /* a layer's; or NULL */
    float *temporary;
} Scan;

static int64_t head_floats(const Scan *scan)
{
    return scan->states->ne[0] * scan->x->ne[0];
}

static int64_t heads_at_once(const Scan *scan)
{
    return lesser(scan->x->ne[1], STATE_AT_ONCE / head_floats(scan) + 1);
}

/* Mamba-2 has one rate of decay for a head, and Mamba one for each column of its state. */
static void step_head(const Scan *scan, ScanStep step, int64_t head, const float *old, float *next,
                      float *out)
{
    const float *rates = window_at(scan->a, head, 0, 0);
    if (scan->a->ne[0] == 1) {
        step.decay = expf(step.dt * rates[0]);
        loops()->scan(&step, old, next, out);
        return;
    }
    float *decay = scan->temporary;
    loops()->affine(decay, rates, step.dt, 0, step.size);
    loops()->activate(ACTIVATION_EXP, decay, step.size);
    for (int64_t row = 0; row < step.rows; row++)
        loops()->multiply(next + row * step.size, old + row * step.size, decay, step.size);
    step.decay = 1;
    loops()->scan(&step, next, next, out);
}

static void skip_and_gate(const Scan *scan, Piece out)
{
    const Piece skipped = {scan->temporary, out.shape, out.first, out.count};
    piece_load(skipped, scan->skip);
    piece_multiply(skipped, scan->d);
    loops()->add(out.values, out.values, skipped.values, out.count);
    piece_gate(out, scan->z, FUSION_OP_SILU);
}

static void step_heads(const Scan *scan, Span heads, int64_t token, int64_t sequence,
                       const float *old, float *next)
{
    const int64_t *shape = scan->x->ne, size = scan->states->ne[0], count = heads.end - heads.first;
    const int64_t first = (sequence * shape[2] + token) * shape[1] + heads.first;
    const Piece dt = {scan->temporary + size, scan->dt->ne, first, count};
    piece_load(dt, scan->dt);
    piece_add(dt, scan->dt_bias);

    const Piece out = {(float *)scan->y->data + first * shape[0], scan->y->ne, first * shape[0],
                       count * shape[0]};
    for (int64_t i = 0; i < count; i++) {
        const int64_t head = heads.first + i, group = head / (shape[1] / scan->b->ne[1]);
        const ScanStep step = {size,
                               shape[0],
                               window_at(scan->b, group, token, sequence),
                               window_at(scan->c, group, token, sequence),
                               window_at(scan->x, head, token, sequence),
                               .dt = softplus(dt.values[i])};
        step_head(scan, step, head, old + i * head_floats(scan), next + i * head_floats(scan),
                  out.values + i * shape[0]);
    }
    if (scan->z)
        skip_and_gate(scan, out);
}

static void advance(const void *context, Span heads, int64_t sequence, const float *old,
                    float *next)
{
    const Scan *scan = context;
    for (int64_t first = heads.first; first < heads.end; first += heads_at_once(scan)) {
        const Span some = {first, lesser(first + heads_at_once(scan), heads.end)};
        const int64_t at = (first - heads.first) * head_floats(scan);
        for (int64_t token = 0; token < scan->x->ne[2]; token++)
            step_heads(scan, some, token, sequence, token == 0 ? old + at : next + at, next + at);
    }
}

static size_t scanning_blocks(const Scan *scan, size_t workers)
{
    return blocks_for(scan->x->ne[1], 3 * scan->states->ne[0] * window_count(scan->x), workers);
}

/* A row of decays, and then a value for each element of some heads. */
static size_t scanning_room(const Scan *scan)
{
    return (size_t)(scan->states->ne[0] + heads_at_once(scan) * scan->x->ne[0]) * sizeof(float);
}

static int scanning_compute(const Scan *work, void *temporary, size_t block, size_t blocks)
{
    Scan scan = *work;
    scan.temporary = temporary;
    const States states = {scan.states,        scan.ids, scan.cache, scan.x->ne[3], scan.x->ne[1],
                           head_floats(&scan), 1,        advance,    &scan};
    return states_run(&states, block, blocks);
}

static Scan describe_scan(const fusion_scan_windows *args)
{
    return (Scan){args->states, args->x,    args->dt,           args->a, args->b, args->c,
                  args->ids,    args->head, .cache = args->kept};
}

static Scan describe_scan_layer(const fusion_scan_layer_windows *args)
{
    return (Scan){args->states, args->x,   args->dt,    args->a,    args->b,
                  args->c,      args->ids, args->y,     args->kept, args->dt_bias,
                  args->skip,   args->d,   .z = args->z};
}

DEFINE_KERNEL(scan, Scan, scanning)
DEFINE_KERNEL(scan_layer, Scan, scanning)
