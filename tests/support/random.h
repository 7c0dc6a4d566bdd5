/* Seeded choices and exact hashes, the same on every machine. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t mix(uint64_t a, uint64_t b)
{
    uint64_t x = (a ^ a >> 29) * 0x9e3779b97f4a7c15U + b + 1;
    x = (x ^ x >> 31) * 0xbf58476d1ce4e5b9U;
    return x ^ x >> 32;
}

/* From 0 to `count` - 1. */
static inline int below(Random *random, int count)
{
    random->state = mix(random->state, 0);
    return (int)((random->state >> 32) * (uint64_t)count >> 32);
}

static inline uint32_t unsigned_below(Random *random, uint32_t count)
{
    return (uint32_t)below(random, (int)count);
}

static inline bool chance(Random *random, int percent)
{
    return below(random, 100) < percent;
}

/* One of the bits that are set. */
static inline int any_bit(Random *random, unsigned mask)
{
    for (int skip = below(random, __builtin_popcount(mask)); skip > 0; skip--)
        mask &= mask - 1;
    return __builtin_ctz(mask);
}

#define BIT(n) (1U << (n))

#endif
