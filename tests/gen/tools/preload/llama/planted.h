/* Wrong kernels, which show that a comparison of logits can fail. */
#ifndef TESTS_GEN_TOOLS_PRELOAD_LLAMA_PLANTED_H
#define TESTS_GEN_TOOLS_PRELOAD_LLAMA_PLANTED_H

typedef enum {
    ROPE_BACKWARDS,
    ROPE_WITHOUT_YARN, /* right for a model that has none */
    EXPERTS_NOT_NORMALIZED,
    SOFTPLUS_AS_RELU,
    SILU_AS_RELU
} Mistake;

/* Both write a file in the scratch folder, for --rules and for --kernels, and return its path. The
 * one rule is called `planted`. */
const char *planted_rules(Mistake mistake);
const char *planted_kernels(Mistake mistake);

#endif
