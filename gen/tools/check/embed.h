/* Lays one form's pattern over another's. */
#ifndef GEN_TOOLS_CHECK_EMBED_H
#define GEN_TOOLS_CHECK_EMBED_H

#include "gen/tools/check/forms.h"

/* Wherever the pattern of `large` matches, that of `small` does, given a choice of ops and chain
 * lengths that suits both. */
typedef struct {
    const Form *small, *large;
    Meaning image;  /* by value of `small`: the value of `large` that it lands on */
    bool *commuted; /* by value of `small` */
} Embedding;

typedef bool (*EmbeddingTest)(Arena *arena, const Embedding *embedding);

/* Whether some embedding passes the test. It gives up after a fixed amount of work. */
bool find_embedding(Arena *arena, const Form *small, const Form *large, EmbeddingTest test);

#endif
