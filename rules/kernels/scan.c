/* A state-space scan, alone or with the skip connection and the gate of its layer. */
#include "rules/kernels/piece.h"
#include "rules/kernels/states.h"

/* So many floats of state stay in the nearest cache from one token to the next. */
enum { STATE_AT_ONCE = 1 << 13 };

typedef struct {
    const solder_window *states, *x, *dt, *a, *b, *c, *ids, *y, *cache;
    const solder_window *dt_bias, *skip, *d, *z; /* a layer's; or NULL */
    int64_t head_floats, heads_at_once;
    float *temporary;
} Scan;

/* Mamba-2 has one rate of decay for a head, and Mamba one for each column of its state. */
static void set_decay(const Scan *scan, int64_t head, Step *step)
{
    const float *rates = window_at(scan->a, head, 0, 0);
    step->decay = scan->a->ne[0] == 1 ? expf(step->rate * rates[0]) : 1;
    if (scan->a->ne[0] > 1) {
        loops()->affine(scan->temporary, rates, step->rate, 0, step->size);
        loops()->activate(ACTIVATION_EXP, scan->temporary, step->size);
        step->decays = scan->temporary;
    }
}

static void skip_and_gate(const Scan *scan, Piece out)
{
    const Piece skipped = {scan->temporary, out.shape, out.first, out.count};
    piece_apply(skipped, PIECE_LOAD, scan->skip);
    piece_apply(skipped, PIECE_MULTIPLY, scan->d);
    loops()->add(out.values, out.values, skipped.values, out.count);
    piece_gate(out, scan->z, ACTIVATION_SILU, scan->temporary);
}

static void step_heads(const Scan *scan, Span heads, int64_t token, int64_t sequence,
                       const float *old, float *next)
{
    const int64_t *shape = scan->x->ne, size = scan->states->ne[0], count = heads.end - heads.first;
    const int64_t first = (sequence * shape[2] + token) * shape[1] + heads.first;
    const Piece dt = {scan->temporary + size, scan->dt->ne, first, count};
    piece_apply(dt, PIECE_LOAD, scan->dt);
    piece_apply(dt, PIECE_ADD, scan->dt_bias);

    const Piece out = {(float *)scan->y->data + first * shape[0], scan->y->ne, first * shape[0],
                       count * shape[0]};
    for (int64_t i = 0; i < count; i++) {
        const int64_t head = heads.first + i, group = head / (shape[1] / scan->b->ne[1]);
        Step step = {size,
                     shape[0],
                     window_at(scan->b, group, token, sequence),
                     window_at(scan->c, group, token, sequence),
                     window_at(scan->x, head, token, sequence),
                     .rate = softplus(dt.values[i])};
        set_decay(scan, head, &step);
        loops()->advance(&step, old + i * scan->head_floats, next + i * scan->head_floats,
                         out.values + i * shape[0]);
    }
    if (scan->z)
        skip_and_gate(scan, out);
}

static void advance(const void *context, Span heads, int64_t sequence, const float *old,
                    float *next)
{
    const Scan *scan = context;
    for (int64_t first = heads.first; first < heads.end; first += scan->heads_at_once) {
        const Span some = {first, solder_least(first + scan->heads_at_once, heads.end)};
        const int64_t at = (first - heads.first) * scan->head_floats;
        for (int64_t token = 0; token < scan->x->ne[2]; token++)
            step_heads(scan, some, token, sequence, token == 0 ? old + at : next + at, next + at);
    }
}

/* The temporary holds a row of decays, and then a value for each element of some heads. */
static int run_scan(Task *task, Scan scan)
{
    const int64_t *shape = scan.x->ne, size = scan.states->ne[0];
    scan.head_floats = size * shape[0];
    scan.heads_at_once = solder_least(shape[1], STATE_AT_ONCE / scan.head_floats + 1);
    const Span heads = task_begin(task, shape[1], 1, 3 * size * window_count(scan.x),
                                  size + scan.heads_at_once * shape[0]);
    scan.temporary = task->call->temporary;
    return states_run(&(States){scan.states, scan.ids, scan.cache, shape[3], shape[1],
                                scan.head_floats, advance, &scan},
                      heads);
}

int scan_kernel(Task *task)
{
    const fusion_scan_windows args = fusion_scan_data(task->call);
    return run_scan(task, (Scan){args.states, args.x, args.dt, args.a, args.b, args.c, args.ids,
                                 args.head, .cache = args.kept});
}

int scan_layer_kernel(Task *task)
{
    const fusion_scan_layer_windows args = fusion_scan_layer_data(task->call);
    return run_scan(task, (Scan){args.states, args.x, args.dt, args.a, args.b, args.c, args.ids,
                                 args.y, args.kept, args.dt_bias, args.skip, args.d, .z = args.z});
}
