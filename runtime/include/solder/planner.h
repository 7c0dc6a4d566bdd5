/* From a graph and a set of generated rules to a plan. */
#ifndef SOLDER_PLANNER_H
#define SOLDER_PLANNER_H

#include <solder/provider.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A set of rules, as `solder gen` wrote it. */
typedef struct solder_rules solder_rules;

const solder_dialect *solder_rules_dialect(const solder_rules *rules);
size_t solder_rules_count(const solder_rules *rules);
const char *solder_rules_name(const solder_rules *rules, size_t rule);

/* When several guards refuse a match, the first in this order is reported. */
typedef enum solder_guard {
    SOLDER_GUARD_OUTSIDE_READER,
    SOLDER_GUARD_LOST_WRITE,
    SOLDER_GUARD_WIRING,
    SOLDER_GUARD_COVERAGE,
    SOLDER_GUARD_ORDERING,
    SOLDER_GUARD_OVERLAP,
    SOLDER_GUARD_DOMAIN,
    SOLDER_GUARD_COUNT
} solder_guard;

/* As the manual spells it: "outside-reader". */
const char *solder_guard_name(solder_guard guard);

typedef enum solder_outcome {
    SOLDER_FIRED,
    SOLDER_REFUSED,
    SOLDER_MISSED,     /* an early exit; only with SOLDER_TRACE or, with `values`, `gen --trace` */
    SOLDER_OVER_BUDGET /* the search from `node` was cut short, so matches may be missing */
} solder_outcome;

/* What became of one match. The library fills it in, and may add fields at the end.
 *
 *   guard           node                      witness
 *   outside-reader  the value's node          the reader, or SOLDER_NONE for the world
 *   lost-write      the writer                the leaf that it writes
 *   wiring          the reader                the operand that holds the wrong bytes
 *   coverage        the contested node        the last node of the group that has it
 *   ordering        where the cycle returns   the outside node that it waits for
 *   overlap         the `out` tensor          the other binding's tensor
 *   domain          the tensor at fault       SOLDER_NONE
 *
 * A match that no provider accepts is refused by the domain guard, at its last node.
 * A miss that has `values` has as its witness the node at which the search began.
 */
typedef struct solder_event {
    size_t size;
    solder_outcome outcome;
    solder_guard guard; /* with SOLDER_REFUSED */
    size_t rule;        /* its place in the set of rules */
    int32_t site;       /* the generated code's number for the exit, or SOLDER_NONE */
    int32_t slot;       /* where `node` is in `values`, or SOLDER_NONE */
    solder_id node;
    solder_id witness;
    int64_t first_byte; /* outside-reader, lost-write, overlap: bytes of `node`'s storage */
    int64_t end_byte;
    const solder_id *covers; /* the nodes of the match, ascending */
    size_t cover_count;
    const solder_id *values; /* what each of the rule's names matched, or SOLDER_NONE */
    const char *const *names;
    size_t value_count;
    const solder_id *cycle; /* ordering: outside nodes on the way from the group back to it */
    size_t cycle_length;
    const char *kernel; /* domain: the one that no provider accepts; otherwise NULL */
    const char *why;    /* and the reason that one gave, or NULL if none has the kernel */
} solder_event;

/* Zero it, set `size`, and fill in what applies. */
typedef struct solder_plan_options {
    size_t size;  /* sizeof(solder_plan_options) */
    bool placed;  /* honor the addresses that the host gave */
    bool limited; /* stop after accepting `limit` groups */
    size_t limit;
    void *host; /* handed to the rules' extern conditions */
#ifndef SOLDER_WITHOUT_OBSERVERS
    /* Told of every group that fires, and then of every refusal, which a second and slower search
     * finds. The event lasts for the call. Observing never changes the plan. */
    void (*observe)(void *observer, const solder_event *event);
#endif
    void *observer;
#ifndef SOLDER_WITHOUT_PROVIDERS
    /* Optional. A match that passes the guards fires only if this chain accepts each of its
     * commands, and `encode` for each second encoding that they read. */
    const solder_provider *provider;
#endif
} solder_plan_options;

/* A set of rules indexed by op, with a switch for each. */
typedef struct solder_planner solder_planner;

solder_status solder_planner_create(const solder_rules *rules, const solder_allocator *allocator,
                                    solder_planner **planner, solder_error *error);
void solder_planner_destroy(solder_planner *planner);

/* Returns false if no rule has that name. NULL stands for all rules, which start enabled. */
bool solder_planner_enable(solder_planner *planner, const char *rule, bool enabled);

/* Plans a graph, changing neither it nor the planner, so threads may share both.
 * `options` may be NULL. */
solder_status solder_planner_plan(const solder_planner *planner, const solder_graph *graph,
                                  const solder_plan_options *options, solder_plan **plan,
                                  solder_error *error);

#ifdef __cplusplus
}
#endif

#endif
