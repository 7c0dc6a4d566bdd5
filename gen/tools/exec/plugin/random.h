/* SplitMix64, whose state is any number. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_RANDOM_H
#define GEN_TOOLS_EXEC_PLUGIN_RANDOM_H

#include <stdint.h>

static inline uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline int64_t random_below(uint64_t *state, int64_t bound)
{
    return (int64_t)(random_bits(state) % (uint64_t)bound);
}

static inline float random_between(uint64_t *state, float low, float high)
{
    return low + (high - low) * (float)(random_bits(state) >> 40) * 0x1p-24F;
}

#endif
