/* Small models with random weights, and how far their logits may differ. */
#ifndef TESTS_GEN_TOOLS_PRELOAD_LLAMA_MODELS_H
#define TESTS_GEN_TOOLS_PRELOAD_LLAMA_MODELS_H

#include "tests/gen/tools/preload/programs.h"

/* In units of difference(). Unrelated logits are about 5 apart. An f16 cache rounds, and a fused
 * kernel's last bit can tip it the other way. With 8 bits, in the cache or in the input of a
 * product, each such step is larger. */
#define F16_NOISE 1e-2
#define Q8_NOISE 0.25

/* Writes a small model in the scratch folder, with an adapter, and returns its path. */
static inline const char *random_model(const char *name, const char *type)
{
    const Setup setup = {.program = BUILD_DIR "/tests/llama/random_model"};
    output_of(SOLDER_WITH(setup, name, type, scratch_path("model.gguf")));
    output_of(SOLDER_WITH(setup, name, "lora", scratch_path("model.gguf.lora")));
    return scratch_path("model.gguf");
}

#endif
