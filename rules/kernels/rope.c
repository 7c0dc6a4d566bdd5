#include "rules/kernels/rope.h"

#include <math.h>

/* As the op table's `rope_mode` has them. */
enum { ROPE_NORMAL = 0, ROPE_MROPE = 8, ROPE_VISION = 24, ROPE_IMROPE = 40 };

/* With sections, a token has four positions, and each pair follows one of them. */
static bool has_sections(const Rope *rope)
{
    return (rope->mode & ROPE_MROPE) != 0;
}

static int64_t section_period(const Rope *rope)
{
    return (int64_t)rope->sections[0] + rope->sections[1] + rope->sections[2] + rope->sections[3];
}

/* How many pairs of a head's elements are turned. */
static int64_t rope_pairs(const Rope *rope)
{
    return rope->mode == ROPE_VISION ? rope->n_dims : rope->n_dims / 2;
}

bool rope_fits(const Rope *rope, int64_t width)
{
    return rope->n_dims >= 0 && rope->n_offs >= 0 && rope->n_offs + 2 * rope_pairs(rope) <= width &&
           (!has_sections(rope) || section_period(rope) > 0);
}

/* Which position a pair follows, and whether it is the first of its section. */
static int find_section(const Rope *rope, int64_t pair, bool *starts)
{
    int64_t place = pair % section_period(rope);
    if (rope->mode == ROPE_IMROPE)
        return place / 3 < rope->sections[place % 3] ? (int)(place % 3) : ROPE_SECTIONS - 1;
    int section = 0;
    while (section < ROPE_SECTIONS - 1 && place >= rope->sections[section])
        place -= rope->sections[section++];
    *starts = place == 0;
    return section;
}

/* The pair, with a fraction, that turns so many times over the original context. */
static float pair_that_turns(const Rope *rope, float times)
{
    const float full_turn = 6.28318530717958647692F;
    return (float)rope->n_dims * logf((float)rope->n_ctx_orig / (times * full_turn)) /
           (2 * logf(rope->freq_base));
}

/* Where YaRN's blend starts and ends. */
static void find_blended_pairs(const Rope *rope, float blended[2])
{
    const float first = pair_that_turns(rope, rope->beta_fast);
    const float last = pair_that_turns(rope, rope->beta_slow);
    blended[0] = fmaxf(0, rope->no_truncation ? first : floorf(first));
    blended[1] = fminf((float)(rope->n_dims - 1), rope->no_truncation ? last : ceilf(last));
}

/* YaRN keeps the fast pairs' angles, scales the slow pairs', and blends those between. */
static float scale_angle(const Rope *rope, const float blended[2], int64_t pair, float angle)
{
    const float scaled = rope->freq_scale * angle;
    if (rope->ext_factor == 0)
        return scaled;
    const float slowness = ((float)pair - blended[0]) / fmaxf(0.001F, blended[1] - blended[0]);
    const float kept = (1 - fminf(1, fmaxf(0, slowness))) * rope->ext_factor;
    return scaled * (1 - kept) + angle * kept;
}

/* Each angle is the last one times a ratio, as in ggml: at a far position, any other way to the
 * same number would round to a visibly different turn. */
void rope_find_turns(const Rope *rope, int64_t token, Turn *turns)
{
    const int sections = has_sections(rope) ? ROPE_SECTIONS : 1;
    const int32_t *positions = rope->positions->data;
    const float *divisors = rope->divisors ? rope->divisors->data : NULL;
    const float ratio = powf(rope->freq_base, -2.0F / (float)rope->n_dims);
    float size = rope->attn_factor, blended[2] = {0}, first[ROPE_SECTIONS], angles[ROPE_SECTIONS];
    if (rope->ext_factor != 0) {
        size *= 1 + 0.1F * logf(1 / rope->freq_scale);
        find_blended_pairs(rope, blended);
    }
    const int64_t tokens = rope->positions->ne[0] / sections;
    for (int i = 0; i < sections; i++)
        angles[i] = first[i] = (float)positions[i * tokens + token];

    for (int64_t pair = 0; pair < rope_pairs(rope); pair++) {
        bool starts = false;
        const int section = sections > 1 ? find_section(rope, pair, &starts) : 0;
        if (starts && rope->mode == ROPE_VISION)
            angles[section] = first[section];
        const float angle =
            scale_angle(rope, blended, pair, angles[section] / (divisors ? divisors[pair] : 1));
        turns[pair] = (Turn){cosf(angle) * size, sinf(angle) * size};
        for (int i = 0; i < sections; i++)
            angles[i] *= ratio;
    }
}

void rope_apply(const Rope *rope, const Turn *turns, float *head)
{
    const int64_t pairs = rope_pairs(rope);
    const bool adjacent = rope->mode == ROPE_NORMAL;
    const int64_t step = adjacent ? 2 : 1, apart = adjacent ? 1 : pairs;
    head += rope->n_offs;
    for (int64_t pair = 0; pair < pairs; pair++, head += step) {
        const float a = head[0], b = head[apart];
        head[0] = a * turns[pair].cos - b * turns[pair].sin;
        head[apart] = a * turns[pair].sin + b * turns[pair].cos;
    }
}
