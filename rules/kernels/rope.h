/* Rotary positions, in every mode of ggml's. */
#ifndef RULES_KERNELS_ROPE_H
#define RULES_KERNELS_ROPE_H

#include "rules/kernels/window.h"

enum { ROPE_SECTIONS = 4 };

typedef struct {
    const solder_window *positions;
    const solder_window *divisors; /* of the frequencies; may be NULL */
    int n_dims, n_offs, mode, n_ctx_orig;
    float freq_base, freq_scale, ext_factor, attn_factor, beta_fast, beta_slow;
    int sections[ROPE_SECTIONS];
    bool no_truncation; /* YaRN's blend may start and end between pairs */
} Rope;

typedef struct {
    float cos, sin;
} Turn;

/* Whether heads of that width can be turned so. */
bool rope_fits(const Rope *rope, int64_t width);

/* Finds each pair's turn for a token. All its heads share them. */
void rope_find_turns(const Rope *rope, int64_t token, Turn *turns);

void rope_apply(const Rope *rope, const Turn *turns, float *head);

#endif
