/* One candidate before the guards. Its rule lists its commands and calls each guard; then the
 * trial is either accepted or withdrawn whole. */
#ifndef SOLDER_PLAN_TRIAL_H
#define SOLDER_PLAN_TRIAL_H

#include "runtime/graph/plan.h"
#include "runtime/plan/units.h"

/* A tensor binding, as the guards see it. */
typedef struct {
    const solder_tensor *tensor;
    const solder_parameter *parameter;
    solder_id id;
    uint32_t command;
    bool encoded;  /* read in a second encoding, which is made before its command starts */
    bool internal; /* an `in` that an earlier command of the group stored */
} Bound;

typedef VECTOR(Bound) Bounds;

typedef enum { COVERED, BOUND_IN, BOUND_AND_READ, ROLE_COUNT } Role;

typedef struct {
    solder_guard guard;
    int32_t site;
    solder_id node, witness;
    bool over_budget;         /* the ordering guard gave up, and found no cycle */
    const char *kernel, *why; /* as in solder_event */
} Refusal;

/* What the ordering guard found: the units that must step aside for the group to be one. */
typedef struct {
    IdVector stack;
    IdVector moved; /* each after all those among them that lie further from the group */
    IdVector cycle;
    IdVector fused_away; /* storages */
    Side side;
    int64_t bound; /* the group's label, negated if the side is AFTER */
    int64_t floor; /* likewise, the nearest label that stays where it is */
    int64_t budget;
} Move;

typedef struct {
    solder_group group; /* first, so that a rule's pointer leads back here */
    Units *units;
    solder_plan *plan;               /* takes the bindings, scalars and scratch as they come */
    VECTOR(solder_command) commands; /* of all accepted groups, then of this one */
    uint32_t first_command;          /* of this one */
    uint32_t *marks;                 /* by tensor: `serial` plus its Role, if it has one */
    uint32_t serial;
    const solder_id *covers; /* ascending */
    size_t size;
    Bounds ins, outs;
    uint32_t passed; /* a bit for each guard */
    bool impossible; /* an unbound operand, or a scratch or encoding of no valid shape */
    bool has_encodings;
    bool out_of_memory;
    Refusal refusal;
    Move move;
} Trial;

static inline Trial *trial_of(solder_group *group)
{
    return (Trial *)group;
}

static inline bool trial_covers(const Trial *trial, solder_id node)
{
    return trial->marks[node] == trial->serial + COVERED;
}

/* A guard returns one of these two. */
static inline bool trial_pass(Trial *trial, solder_guard guard)
{
    trial->passed |= 1U << guard;
    return true;
}

static inline bool trial_refuse(Trial *trial, solder_guard guard, solder_id node, solder_id witness)
{
    trial->refusal =
        (Refusal){.guard = guard, .site = SOLDER_NONE, .node = node, .witness = witness};
    return false;
}

/* Until the commands are in order, a binding to an encoding holds its tensor, and its type in
 * place of a scratch. */
static inline bool binds_encoding(const solder_binding *binding)
{
    return binding->tensor != SOLDER_NONE && binding->scratch != SOLDER_NONE;
}

/* Describes contiguous scratch. Returns false if the shape is impossible in that type. */
bool solder_shape_scratch(PlanScratch *scratch, const solder_dialect *dialect, solder_type type,
                          const int64_t *ne, size_t rank);

/* After the ordering guard has passed: makes the trial a unit. False if memory runs out. */
bool solder_ordering_commit(Trial *trial, int32_t group);

/* Takes back what the ordering guard assumed, whether or not it ran. */
void solder_ordering_withdraw(Trial *trial);

#endif
