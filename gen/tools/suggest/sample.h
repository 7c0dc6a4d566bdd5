/* A graph to learn from, and how a plan groups its nodes. */
#ifndef GEN_TOOLS_SUGGEST_SAMPLE_H
#define GEN_TOOLS_SUGGEST_SAMPLE_H

#include "gen/table/table.h"
#include "gen/tools/plan/dataflow.h"
#include "gen/tools/plan/phrases.h"

/* Compute nodes. */
typedef struct {
    const solder_id *at;
    size_t count;
} NodeSet;

typedef struct {
    NodeSet nodes;
    const char *rule; /* NULL for an unfused node */
    size_t commands;
} Group;

typedef struct {
    const solder_graph *graph;
    const OpTable *table;
    bool placed;
    const NodeFlow *nodes; /* by tensor, in the plan of the rules in force */
    const Group *groups;   /* of that plan */
    size_t commands;       /* likewise */
    uint32_t *visited;     /* by tensor: the latest search to reach it */
    uint32_t searches;
} Sample;
typedef LIST(Sample *) SampleList;

/* The sample outlasts the plan, but not its graph. */
Sample *sample_new(Arena *arena, const OpTable *table, const solder_plan *plan);

/* One for each of a plan's groups. They outlast it, but not its rules. */
const Group *list_groups(Arena *arena, const solder_plan *plan);

/* NULL for a leaf or an unknown op. */
const Op *sample_op(const Sample *sample, solder_id tensor);

/* The place of a node in a set, or -1. */
int find_node(NodeSet nodes, solder_id node);

/* Whether one kernel for these nodes would have to store this one's value. */
bool must_be_stored(const Sample *sample, NodeSet nodes, solder_id node);

/* The reads and writes of memory that such a kernel would not make. */
int64_t bytes_saved(const Sample *sample, NodeSet nodes);

/* Whether values lead from the nodes out and back in. A long search answers yes. */
bool would_wait_for_itself(Sample *sample, NodeSet nodes);

#endif
