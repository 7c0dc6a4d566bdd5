#include "gen/kernel/schedule/encode.h"

#include "gen/kernel/schedule/blocks.h"

#include <math.h>

typedef struct {
    BlockReader reader;
    const TensorType *type;
    LoopExpr block, stores;
    LoopExpr floats; /* on a CPU; or NULL */
    LoopExpr first;  /* the number of this thread's first element, and how many it has */
    int count;

    LoopExpr x, start; /* the current vector of elements, and the number of its first */
    LoopExpr facts[BLOCK_FACTS];
} Encoder;

static LoopExpr read_fact(void *context, const Term *term)
{
    const Encoder *e = context;
    return term->kind == TERM_ELEMENT ? e->x : e->facts[term->index];
}

/* ---- Facts about the whole block. Those that a type does not read are pruned. ---- */

static LoopExpr current_floats(const Encoder *e)
{
    return loop_load(SOLDER_F32, true, e->floats, e->start, NULL);
}

/* Starts to visit the thread's elements, and returns an accumulator. */
static LoopExpr open_sweep(Encoder *e, float neutral)
{
    LoopFunction *f = e->block->function;
    const LoopExpr partial =
        loop_variable(f, "partial", VECTOR_OF(LOOP_F32), 0, loop_real(f, neutral));
    if (e->floats) {
        e->start =
            loop_for("i", e->first, like(e->first, e->count), loop_builtin(f, BUILTIN_LANES), 0);
        e->x = loop_let("x", current_floats(e));
    }
    return partial;
}

static LoopExpr close_sweep(Encoder *e, const char *name, Operator op, LoopExpr partial,
                            LoopExpr value)
{
    loop_assign(partial, loop_apply(op, partial, value));
    if (e->floats)
        loop_end(partial->function);
    return loop_subgroup(name, op, loop_across_lanes(op, partial),
                         like(e->first, ENCODED_BLOCK / e->count));
}

static LoopExpr negative(LoopExpr x)
{
    return loop_apply(OPERATOR_NEGATE, x, NULL);
}

static LoopExpr magnitude(LoopExpr x)
{
    return loop_apply(OPERATOR_ABS, x, NULL);
}

/* Earlier elements get higher ranks, and a positive one gets a half more. */
static LoopExpr find_extreme(Encoder *e, LoopExpr peak)
{
    LoopFunction *f = peak->function;
    const LoopExpr partial = open_sweep(e, 0), zero = like(peak, 0);
    const LoopExpr number =
        f->lanes == 1 ? e->start : plus(e->start, loop_builtin(f, BUILTIN_LANE_NUMBERS));
    const LoopExpr rank = plus(minus(like(peak, ENCODED_BLOCK), number),
                               loop_select(below(zero, e->x), loop_real(f, 0.5F), zero));
    const LoopExpr best = close_sweep(e, "rank", OPERATOR_MAX, partial,
                                      loop_select(equal(magnitude(e->x), peak), rank, zero));
    return loop_let("extreme", loop_select(equal(best, loop_apply(OPERATOR_TRUNC, best, NULL)),
                                           minus(zero, peak), peak));
}

static void find_facts(Encoder *e)
{
    LoopExpr *facts = e->facts, partial = open_sweep(e, 0);
    facts[FACT_PEAK] = close_sweep(e, "peak", OPERATOR_MAX, partial, magnitude(e->x));
    facts[FACT_EXTREME] = find_extreme(e, facts[FACT_PEAK]);
    partial = open_sweep(e, -INFINITY);
    facts[FACT_LEAST] = negative(close_sweep(e, "depth", OPERATOR_MAX, partial, negative(e->x)));
    partial = open_sweep(e, -INFINITY);
    facts[FACT_GREATEST] = close_sweep(e, "greatest", OPERATOR_MAX, partial, e->x);

    const LoopExpr step = facts[FACT_STEP] =
        loop_let("step", lower_block_term(&e->reader, e->type->encoding->step));
    facts[FACT_INVERSE] = loop_let("inverse", loop_select(equal(step, like(step, 0)), like(step, 0),
                                                          over(like(step, 1), step)));
}

static void find_integers(Encoder *e, LoopExpr *integers)
{
    const LoopExpr partial = open_sweep(e, 0);
    const LoopExpr reals =
        loop_let("integers", loop_convert(lower_block_term(&e->reader, e->type->encoding->integer),
                                          VECTOR_OF(LOOP_F32)));
    if (e->floats)
        loop_store(current_floats(e), reals, NULL);
    e->facts[FACT_TOTAL] = close_sweep(e, "total", OPERATOR_ADD, partial, reals);
    for (int i = 0; i < e->count; i++) {
        const LoopExpr real = e->floats
                                  ? loop_load(SOLDER_F32, false, e->floats, like(e->first, i), NULL)
                              : e->count > 1 ? loop_lane(reals, i)
                                             : reals;
        /* Converting a NaN or an infinity is undefined. */
        const LoopExpr fits = below(loop_apply(OPERATOR_ABS, real, NULL), like(real, 256));
        integers[i] = loop_let(
            "quant", loop_convert(loop_select(fits, real, like(real, 0)), SCALAR_OF(LOOP_I32)));
    }
}

/* ---- Bytes, in pairs ---- */

/* The field's byte or its shift, for one of the thread's elements. */
static LoopExpr place_of(Encoder *e, const Term *field, size_t which, int element)
{
    e->reader.element = plus(e->first, like(e->first, element));
    return lower_block_term(&e->reader, field->operands.at[which]);
}

static void write_field(Encoder *e, const Term *field, const LoopExpr *integers, int64_t lowest)
{
    const int within = (int)bits_within_pair(field);
    const LoopExpr two = like(e->first, 2);
    LoopExpr pairs[ENCODED_BLOCK] = {NULL};
    for (int i = 0; i < e->count; i++) {
        const LoopExpr bits = masked(shifted_down(integers[i], like(two, lowest)),
                                     like(two, (1 << field->integer) - 1));
        const LoopExpr shift = plus(place_of(e, field, 1, i),
                                    times(modulo(place_of(e, field, 0, i), two), like(two, 8)));
        LoopExpr *pair = &pairs[i & ~within];
        *pair = *pair ? joined(*pair, shifted_up(bits, shift)) : shifted_up(bits, shift);
    }
    for (int bit = e->count; bit < ENCODED_BLOCK; bit *= 2)
        for (int i = 0; i < e->count && within & bit; i++)
            pairs[i] =
                pairs[i] ? loop_join_pair("pair", pairs[i], like(two, bit / e->count)) : NULL;

    loop_if(both(e->stores, equal(masked(e->first, like(two, within)), like(two, 0))));
    for (int i = 0; i < e->count; i++)
        if (pairs[i])
            loop_store(
                loop_load(SOLDER_U16, false, e->block, over(place_of(e, field, 0, i), two), NULL),
                pairs[i], NULL);
    loop_end(two->function);
}

static void encode(Encoder *e)
{
    const TermList *fields = &e->type->layout->fields, *halves = &e->type->encoding->halves;
    LoopExpr integers[ENCODED_BLOCK] = {NULL};
    e->reader = (BlockReader){read_fact, e, e->first};
    find_facts(e);
    find_integers(e, integers);
    int64_t lowest = 0;
    for (size_t i = 0; i < fields->count; lowest += fields->at[i++]->integer)
        write_field(e, fields->at[i], integers, lowest);

    loop_if(both(e->stores, equal(e->first, like(e->first, 0))));
    for (size_t i = 0; i < halves->count; i++)
        loop_store(loop_load(SOLDER_F16, false, e->block, like(e->first, (int64_t)i), NULL),
                   lower_block_term(&e->reader, halves->at[i]), NULL);
    loop_end(e->block->function);
}

void encode_buffer(const TensorType *type, LoopExpr block, LoopExpr floats)
{
    LoopFunction *f = block->function;
    encode(&(Encoder){.type = type,
                      .block = block,
                      .stores = loop_truth(f, true),
                      .floats = floats,
                      .first = loop_integer(f, LOOP_I32, 0),
                      .count = ENCODED_BLOCK});
}

void encode_across_threads(const TensorType *type, LoopExpr block, LoopExpr first, LoopExpr value,
                           LoopExpr stores)
{
    encode(&(Encoder){.type = type,
                      .block = block,
                      .stores = stores,
                      .first = first,
                      .count = block->function->lanes,
                      .x = value,
                      .start = first});
}
