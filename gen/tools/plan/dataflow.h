/* Which node feeds which, and what a plan does with each. Pictures and `suggest` read it. */
#ifndef GEN_TOOLS_PLAN_DATAFLOW_H
#define GEN_TOOLS_PLAN_DATAFLOW_H

#include "grammar/arena.h"

#include <solder/plan.h>

/* `reader` takes `tensor`, whose bytes `source`, a compute node or a leaf, gave their value. */
typedef struct {
    solder_id source, tensor, reader;
} Read;
typedef LIST(Read) ReadList;

typedef struct {
    ReadList inputs;  /* what it reads */
    ReadList readers; /* what reads its value, in graph order */
    size_t group;     /* of a compute node */
    bool fused;       /* that group is a rule's */
    bool stored;      /* some command writes its value, or a part */
    bool output;      /* it, or a view of it */
} NodeFlow;

/* One for each tensor of the plan's graph. They outlast the plan. */
const NodeFlow *trace_dataflow(Arena *arena, const solder_plan *plan);

#endif
