/* What the data of each storage must be like for the graph to compute something sensible. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_NEEDS_H
#define GEN_TOOLS_EXEC_PLUGIN_NEEDS_H

#include "gen/tools/exec/plugin/model.h"

/* Where two readers disagree, the later kind wins. */
typedef enum {
    NEED_ANYTHING,
    NEED_SMALL, /* so that a sum of `size` products with it stays near 1 */
    NEED_POSITIVE,
    NEED_FRACTION, /* between 0 and 1 */
    NEED_NEGATIVE,
    NEED_MASK,   /* 0 or minus infinity, and never the latter for a whole row */
    NEED_EXPERT, /* an index, or -1 where ggml takes that to skip an expert */
    NEED_INDEX   /* below `size`, and distinct */
} NeedKind;

typedef struct {
    NeedKind kind;
    int64_t size;
} Need;

/* `needs` starts as zeros, with an element for each tensor. Positions stay below `positions`. */
void find_needs(const Model *model, int64_t positions, Need *needs);

#endif
