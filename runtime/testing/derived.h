/* A derived case: an example's graph with one change, and what that must do to one match. */
#ifndef SOLDER_TESTING_DERIVED_H
#define SOLDER_TESTING_DERIVED_H

#include "runtime/testing/outcome.h"

#define GUARD_BIT(guard) (1U << SOLDER_GUARD_##guard)

/* The match must fire if `guards` is 0, and else be refused by one of them. */
typedef struct {
    uint32_t guards;
    bool may_miss; /* the change is one that a rule's own conditions can see */

    /* It may fire after all if it now stores `value`, or passes other scalars. */
    bool unless_stored, unless_passed;
    solder_id value;
} Demand;

struct DerivedCase {
    const char *name;
    solder_graph *graph;
    Question question;
    const solder_id *values; /* the match, as solder_event has it */
    uint64_t scalars;        /* a digest of those that it passed in the example */
    Demand demand;
};

/* How many bytes of a node's value the group of a fired event stores. */
int64_t solder_stored_bytes(const Outcome *outcome, const solder_event *fired, solder_id node);

uint64_t solder_digest_scalars(const Outcome *outcome, const solder_event *fired);

#endif
