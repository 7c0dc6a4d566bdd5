/* Other addresses for some of the program's tensors, for as long as ggml is queuing their nodes. */
#ifndef GEN_TOOLS_RUN_PLUGIN_MOVES_H
#define GEN_TOOLS_RUN_PLUGIN_MOVES_H

#include "runtime/base/pool.h"

#include <ggml.h>

typedef struct {
    struct ggml_tensor *tensor;
    void *to, *from;
} Move;

typedef VECTOR(Move) Moves;

static inline void solder_moves_apply(const Moves *moves)
{
    for (uint32_t i = 0; i < moves->count; i++) {
        moves->at[i].from = moves->at[i].tensor->data;
        moves->at[i].tensor->data = moves->at[i].to;
    }
}

static inline void solder_moves_undo(const Moves *moves)
{
    for (uint32_t i = 0; i < moves->count; i++)
        moves->at[i].tensor->data = moves->at[i].from;
}

#endif
