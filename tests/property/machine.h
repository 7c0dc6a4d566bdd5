/* Runs little graphs and their plans. A node's result is a hash of all that it reads, so one wrong
 * byte anywhere shows in all that follows from it. */
#ifndef TESTS_PROPERTY_MACHINE_H
#define TESTS_PROPERTY_MACHINE_H

#include "tests/property/graph.h"

#include <solder/plan.h>

/* A window as the graph's own run found it. */
typedef struct {
    Cells defined; /* not those that nothing has written, as in a skipped node */
    uint8_t writers[MAX_CELLS];
} Provenance;

/* What happens when the nodes run one at a time. */
typedef struct {
    const Graph *graph;
    uint64_t results[MAX_TENSORS];
    Provenance operands[MAX_TENSORS][MAX_OPERANDS];
    Provenance storages[MAX_TENSORS]; /* after the run */
} Reference;

void run_graph(Reference *reference, const Graph *graph);

/* Where a fused kernel finds an operand. Either way it sees memory only through its bindings,
 * spoils what it writes before it reads wherever its rule gave no leave to overlap, and stores
 * nothing else. */
typedef enum {
    AS_THE_RULE_SAYS, /* in the step that it names, and in every binding that names it */
    WHEREVER_IT_CAN   /* for a plan that no rule made: in any step or binding that has it */
} Kernels;

/* Runs the commands in a random order that their deps allow, at the plan's addresses. Returns an
 * output or a leaf that ends up different from the graph's own, or NONE. */
solder_id run_plan(const Reference *reference, const solder_plan *plan, Kernels kernels,
                   Random *random);

/* Makes one random change to a plan and says what it was, or returns NULL having made none. */
const char *mutate_plan(solder_plan *plan, Random *random);

#endif
