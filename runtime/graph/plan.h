/* A plan as plain data about a graph. The planner and the JSON reader write it; the verifier and
 * the scheduler read it. Only the ranges are always valid: in a plan from a file, any id or index
 * may be out of bounds until the verifier has accepted it. */
#ifndef SOLDER_GRAPH_PLAN_H
#define SOLDER_GRAPH_PLAN_H

#include "runtime/graph/graph.h"

typedef struct {
    const char *rule; /* NULL for an unfused node */
    Range covers;     /* the planner lists them ascending */
} PlanGroup;

struct solder_binding {
    const solder_parameter *parameter;
    solder_id tensor; /* SOLDER_NONE if it binds scratch */
    int32_t scratch;  /* SOLDER_NONE if it binds a tensor */
};

struct solder_command {
    const solder_plan *plan;
    const char *kernel_name;
    uint32_t kernel;
    uint32_t group;
    Range bindings, scalars, deps;
    bool early; /* it may start before its deps have ended, and waits for them itself */
};

enum { NO_OFFSET = -1 };

typedef struct {
    solder_type type;  /* SOLDER_TYPE_UNKNOWN if a file did not say */
    solder_id encodes; /* the tensor of which it is a second encoding, or SOLDER_NONE */
    int64_t ne[SOLDER_MAX_RANK];
    int64_t nb[SOLDER_MAX_RANK];
    int64_t bytes;
    int64_t offset; /* in the arena, or NO_OFFSET */
} PlanScratch;

struct solder_plan {
    Pool pool;
    const solder_graph *graph;
    bool placed;
    VECTOR(PlanGroup) groups;
    IdVector covers;
    VECTOR(solder_command) commands;
    VECTOR(solder_binding) bindings;
    VECTOR(solder_passed) scalars;
    VECTOR(uint32_t) deps;
    VECTOR(PlanScratch) scratch;

    /* NULL until memory is assigned. Then, for each tensor, where the storage that it owns lies
     * in the arena; NO_OFFSET for views, leaves, and storages that no command binds. */
    int64_t *arena_offsets;
    int64_t arena_bytes;
};

/* For a parameter's `reuses` or `overlaps`, which end in NULL or are NULL. */
static inline bool names_include(const char *const *names, const char *name)
{
    for (; names && *names; names++)
        if (strcmp(*names, name) == 0)
            return true;
    return false;
}

/* Returns a plan with no commands, or NULL if memory runs out. */
solder_plan *solder_plan_create(const solder_graph *graph, bool placed);

#endif
