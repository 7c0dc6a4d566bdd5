/* What the inner loops of a generated CPU kernel call. Include it once at each width. */
#include <solder/vector_math.h>
#include <solder/walk.h>

#ifndef SOLDER_TILE_H
#define SOLDER_TILE_H

#define solder_widen SOLDER_WIDE(solder_widen)
#define solder_narrow SOLDER_WIDE(solder_narrow)
#define solder_these_vectors SOLDER_WIDE(solder_these_vectors)
#define solder_fill_with SOLDER_WIDE(solder_fill_with)
#define solder_spread SOLDER_WIDE(solder_spread)
#define solder_put SOLDER_WIDE(solder_put)
#define solder_round_to SOLDER_WIDE(solder_round_to)
#define solder_partial SOLDER_WIDE(solder_partial)
#define solder_partial_start SOLDER_WIDE(solder_partial_start)
#define solder_partial_sum SOLDER_WIDE(solder_partial_sum)
#define solder_partial_max SOLDER_WIDE(solder_partial_max)
#define solder_add_to SOLDER_WIDE(solder_add_to)
#define solder_raise_to SOLDER_WIDE(solder_raise_to)

#endif

#ifdef SOLDER_LANES

SOLDER_TARGET static void solder_fill_with(float *to, float value, int64_t count)
{
    for (int64_t i = 0; i < count; i += SOLDER_LANES)
        solder_store(to + i, solder_splat(value));
}

SOLDER_TARGET static void solder_spread(char *to, int64_t to_stride, const char *from,
                                        int64_t stride, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        float value;
        memcpy(&value, from + i * stride, sizeof value);
        solder_store((float *)(void *)(to + i * to_stride), solder_splat(value));
    }
}

SOLDER_TARGET static void solder_widen(float *to, const void *from, solder_format format,
                                       int64_t count)
{
    for (int64_t i = 0; i < count; i += SOLDER_LANES) {
        solder_halves half;
        memcpy(&half, (const char *)from + 2 * i, sizeof half);
        solder_store(to + i, format == SOLDER_F16 ? solder_from_f16(half) : solder_from_bf16(half));
    }
}

SOLDER_TARGET static void solder_narrow(void *to, const float *from, solder_format format,
                                        int64_t count)
{
    for (int64_t i = 0; i < count; i += SOLDER_LANES) {
        const solder_vec x = solder_load(from + i);
        const solder_halves half = format == SOLDER_F16 ? solder_to_f16(x) : solder_to_bf16(x);
        memcpy((char *)to + 2 * i, &half, sizeof half);
    }
}

__attribute__((unused)) static const solder_vectors solder_these_vectors = {
    SOLDER_LANES, solder_fill_with, solder_widen, solder_narrow, NULL, solder_spread};

/* A store, past the caches if solder_streams() has said so. */
SOLDER_INLINE void solder_put(float *to, solder_vec x, bool streams)
{
#if SOLDER_LANES > 4
    if (__builtin_expect(streams, 0)) {
        __asm__("vmovntps %1, %0" : "=m"(*(solder_vec *)(void *)to) : "v"(x));
        return;
    }
#endif
    (void)streams;
    solder_store(to, x);
}

/* The value that a tensor of this format would hold. */
SOLDER_INLINE solder_vec solder_round_to(solder_vec x, solder_format format)
{
    if (format == SOLDER_F16)
        return solder_from_f16(solder_to_f16(x));
    return format == SOLDER_BF16 ? solder_from_bf16(solder_to_bf16(x)) : x;
}

/* A reduction over one tile. Two vectors take turns, so that no step waits for the one before. */
typedef struct {
    solder_vec older, newer;
    solder_mask live; /* the lanes that hold elements */
} solder_partial;

SOLDER_INLINE solder_partial solder_partial_start(const solder_walk *walk, float nothing)
{
    const solder_partial partial = {solder_splat(nothing), solder_splat(nothing),
                                    solder_first_lanes((int32_t)walk->count)};
    return partial;
}

SOLDER_INLINE solder_partial solder_add_to(solder_partial partial, solder_vec x)
{
    const solder_partial next = {partial.newer, partial.older + x, partial.live};
    return next;
}

SOLDER_INLINE solder_partial solder_raise_to(solder_partial partial, solder_vec x)
{
    const solder_partial next = {partial.newer, solder_above(partial.older, x), partial.live};
    return next;
}

/* Only a tile of one vector has dead lanes, so they can wait until now. */
SOLDER_INLINE float solder_partial_sum(solder_partial partial)
{
    const solder_vec sums = partial.older + partial.newer;
    return solder_sum_lanes(solder_select(partial.live, sums, solder_splat(0)));
}

SOLDER_INLINE float solder_partial_max(solder_partial partial, float peak)
{
    const solder_vec peaks = solder_above(partial.older, partial.newer);
    return solder_max_lanes(peak, solder_select(partial.live, peaks, solder_splat(-INFINITY)));
}

#endif
