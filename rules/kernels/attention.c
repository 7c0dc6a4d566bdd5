/* The kernels between the products and attention: heads are normed, turned, and maybe cached. */
#include "rules/kernels/list.h"
#include "rules/kernels/piece.h"
#include "rules/kernels/rope.h"
#include "rules/kernels/types.h"

#include <errno.h>
#include <string.h>

/* A result, or with `rows` a cache, in which each token's heads lie side by side in one row. */
typedef struct {
    const solder_window *window, *rows;
} Target;

typedef enum { NO_NORM, NORM_BEFORE_ROPE, NORM_AFTER_ROPE } NormPlace;

/* What becomes of one tensor of heads. */
typedef struct {
    const solder_window *x;
    const int64_t *shape;       /* heads, tokens and sequences from index 1; `x` has as many rows */
    const solder_window *scale; /* of the norm; may be NULL */
    NormPlace norm;
    bool unturned;
    float factor;
    Target target;
    int64_t column, pitch; /* a head goes to this column of a head of that width */
} Heads;

typedef struct {
    Rope rope;
    float eps;
    Heads heads[2];              /* `x` is NULL in one that is not used */
    const solder_window *values; /* rows that go to `value_cache` as they are; or NULL */
    Target value_cache;
} Attention;

/* NULL if the index is not one of the cache's rows. */
static void *cache_row(Target cache, int64_t i1, int64_t i2, int64_t i3)
{
    const int64_t row = index_at(cache.rows, i1, i2, i3);
    return row >= 0 && row < cache.window->ne[1] ? window_at(cache.window, row, i2, i3) : NULL;
}

static bool finish_token(const Attention *work, const Heads *heads, int64_t token, int64_t sequence,
                         const Turn *turns, float *values)
{
    const Target target = heads->target;
    const int64_t width = heads->x->ne[0];
    void *cached = target.rows ? cache_row(target, token, sequence, 0) : NULL;
    if (target.rows && !cached)
        return false;

    for (int64_t head = 0; head < heads->shape[1]; head++) {
        const int64_t row = (sequence * heads->shape[2] + token) * heads->shape[1] + head;
        const float *x = window_row(heads->x, row);
        const Piece piece = {values, heads->x->ne, row * width, width};
        if (heads->norm == NORM_BEFORE_ROPE)
            piece_normalize(piece, x, work->eps, heads->scale);
        else
            memcpy(values, x, (size_t)width * sizeof *x);
        if (!heads->unturned)
            rope_apply(&work->rope, turns, values);
        if (heads->norm == NORM_AFTER_ROPE)
            piece_normalize(piece, values, work->eps, heads->scale);
        if (heads->factor != 1)
            loops()->affine(values, values, heads->factor, 0, width);
        store_floats(target.window,
                     cached ? cached : window_at(target.window, head, token, sequence),
                     (cached ? head * heads->pitch : 0) + heads->column, values, width);
    }
    return true;
}

/* Without flash attention the cache of v is transposed, so each element is a row of its own. */
static bool scatter_halves(const Attention *work, Span rows)
{
    enum { RUN = 256 };
    ggml_fp16_t halves[RUN];
    for (int64_t first = rows.first; first < rows.end; first += RUN) {
        const int64_t count = rows.end - first < RUN ? rows.end - first : RUN;
        store_floats(work->value_cache.window, halves, 0, window_at(work->values, first, 0, 0),
                     count);
        for (int64_t i = 0; i < count; i++) {
            ggml_fp16_t *cached = cache_row(work->value_cache, first + i, 0, 0);
            if (!cached)
                return false;
            *cached = halves[i];
        }
    }
    return true;
}

static bool store_values(const Attention *work, Span rows)
{
    const solder_window *values = work->values;
    if (work->value_cache.window->type == FUSION_TYPE_F16 &&
        window_count(values) == values->ne[1] && values->nb[1] == sizeof(float))
        return scatter_halves(work, rows);
    for (int64_t row = rows.first; row < rows.end; row++) {
        const int64_t plane = row / values->ne[1];
        const int64_t i1 = row % values->ne[1], i2 = plane % values->ne[2],
                      i3 = plane / values->ne[2];
        void *cached = cache_row(work->value_cache, i1, i2, i3);
        if (!cached)
            return false;
        store_floats(work->value_cache.window, cached, 0, window_at(values, i1, i2, i3),
                     values->ne[0]);
    }
    return true;
}

static size_t count_heads(const Attention *work)
{
    return work->heads[1].x ? 2 : 1;
}

static int64_t widest_head(const Attention *work)
{
    const int64_t first = work->heads[0].x->ne[0];
    return work->heads[1].x && work->heads[1].x->ne[0] > first ? work->heads[1].x->ne[0] : first;
}

static bool fits_heads(const Attention *work)
{
    for (size_t i = 0; i < count_heads(work); i++)
        if (!work->heads[i].unturned && !rope_fits(&work->rope, work->heads[i].x->ne[0]))
            return false;
    return true;
}

static size_t attention_blocks(const Attention *work, size_t workers)
{
    if (!fits_heads(work))
        return 0;
    return blocks_for(work->heads[0].shape[2], 8 * window_count(work->heads[0].x), workers);
}

/* A head, and then the turns, which take no more room. */
static size_t attention_room(const Attention *work)
{
    return 2 * (size_t)widest_head(work) * sizeof(float);
}

static int attention_compute(const Attention *work, void *temporary, size_t block, size_t blocks)
{
    if (!fits_heads(work))
        return EINVAL;

    float *values = temporary;
    Turn *turns = (Turn *)(values + widest_head(work));
    const Span tokens = share_of(work->heads[0].shape[2], 1, block, blocks);
    for (int64_t token = tokens.first; token < tokens.end; token++) {
        if (work->rope.positions)
            rope_find_turns(&work->rope, token, turns);
        for (size_t i = 0; i < count_heads(work); i++)
            for (int64_t sequence = 0; sequence < work->heads[i].shape[3]; sequence++)
                if (!finish_token(work, &work->heads[i], token, sequence, turns, values))
                    return ERANGE;
    }
    if (work->values && !store_values(work, share_of(window_rows(work->values), 1, block, blocks)))
        return ERANGE;
    return 0;
}

/* clang-format off */
#define ROPE_OF(args)                                                                        \
    {(args)->pos, (args)->freq, (int)(args)->rope_n_dims, (int)(args)->rope_n_offs,          \
     (int)(args)->rope_mode, (int)(args)->rope_n_ctx_orig, (args)->rope_freq_base,           \
     (args)->rope_freq_scale, (args)->rope_ext_factor, (args)->rope_attn_factor,             \
     (args)->rope_beta_fast, (args)->rope_beta_slow,                                         \
     {(int)(args)->rope_section0, (int)(args)->rope_section1, (int)(args)->rope_section2,    \
      (int)(args)->rope_section3}, .no_truncation = false}
/* clang-format on */

static Heads turned(const solder_window *x, const solder_window *scale, float factor, Target target)
{
    return (Heads){x,
                   x->ne,
                   scale,
                   scale ? NORM_BEFORE_ROPE : NO_NORM,
                   .factor = factor,
                   .target = target,
                   .pitch = x->ne[0]};
}

static Attention describe_rope_tail(const fusion_rope_tail_windows *args)
{
    const Target y = {args->y, NULL};
    return (Attention){ROPE_OF(args), args->eps,
                       .heads = {turned(args->x, args->w, args->scales ? args->factor : 1, y)}};
}

static Attention describe_rope_store(const fusion_rope_store_windows *args)
{
    return (Attention){ROPE_OF(args), args->eps,
                       .heads = {turned(args->x, args->w, 1, (Target){args->c, args->rows})}};
}

static Attention describe_attention_inputs(const fusion_attention_inputs_windows *args)
{
    return (Attention){
        ROPE_OF(args),
        args->eps,
        {turned(args->xq, args->wq, args->scales ? args->factor : 1, (Target){args->q, NULL}),
         turned(args->xk, args->wk, 1, (Target){args->ck, args->k_rows})},
        args->v,
        {args->cv, args->v_rows},
    };
}

static Attention describe_prepare_heads(const fusion_prepare_heads_windows *args)
{
    Attention work = {
        ROPE_OF(args),
        args->eps,
        {turned(args->xq, args->wq, 1, (Target){args->q, NULL}),
         turned(args->xk, args->wk, 1, (Target){args->ck, args->k_rows})},
        args->v,
        {args->cv, args->v_rows},
    };
    work.rope.no_truncation = args->no_truncation;
    const NormPlace place = args->norms_last ? NORM_AFTER_ROPE : NORM_BEFORE_ROPE;
    work.heads[0].norm = work.heads[1].norm = args->norms ? place : NO_NORM;
    work.heads[0].unturned = work.heads[1].unturned = !args->pos;
    return work;
}

/* Each head of `y` is a head of `latent`, maybe normed, and then one of `x`, maybe turned. */
static Attention joined(const solder_window *latent, const solder_window *scale, float eps,
                        const solder_window *x, Rope rope, Target y)
{
    Heads first = turned(latent, scale, 1, y), rest = turned(x, NULL, 1, y);
    first.shape = rest.shape;
    first.unturned = true;
    rest.unturned = !rope.positions;
    rest.column = latent->ne[0];
    rest.pitch = first.pitch = latent->ne[0] + x->ne[0];
    return (Attention){rope, eps, .heads = {first, rest}};
}

static Attention describe_join_rope(const fusion_join_rope_windows *args)
{
    return joined(args->latent, args->w, args->eps, args->x, (Rope)ROPE_OF(args),
                  (Target){args->y, args->rows});
}

static Attention describe_join_store(const fusion_join_store_windows *args)
{
    return joined(args->latent, args->w, args->eps, args->x, (Rope){0},
                  (Target){args->y, args->rows});
}

DEFINE_KERNEL(rope_tail, Attention, attention)
DEFINE_KERNEL(rope_store, Attention, attention)
DEFINE_KERNEL(attention_inputs, Attention, attention)
DEFINE_KERNEL(join_rope, Attention, attention)
DEFINE_KERNEL(prepare_heads, Attention, attention)
DEFINE_KERNEL(join_store, Attention, attention)
