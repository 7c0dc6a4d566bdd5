/* Runs the matchers, and keeps the forms that they offer until their turn comes. */
#ifndef SOLDER_PLAN_SEARCH_H
#define SOLDER_PLAN_SEARCH_H

#include "runtime/plan/flow.h"
#include "runtime/plan/planner.h"

typedef struct Candidate {
    struct Candidate *next;
    const RankedRule *rule;
    uint32_t size;
    solder_id anchor;
    solder_id covers[]; /* ascending, once it has been taken; the form follows */
} Candidate;

static inline const solder_id *candidate_form(const Candidate *candidate)
{
    return candidate->covers + candidate->size;
}

typedef struct {
    solder_match match; /* first, so that a matcher's pointer leads back here */
    Pool pool;
    const solder_planner *planner;
    const solder_plan_options *options;
    bool explains; /* it keeps what the guards will refuse, so that they can say why */
    solder_op *op, *inner_op;
    solder_id *first_of_op; /* by op; these lists are in graph order, and end in SOLDER_NONE */
    solder_id *next_of_op;  /* by tensor */
    uint64_t *relevant;     /* a bit for each ranked rule that has an anchor in the graph */
    uint32_t next_rule;
    const RankedRule *rule; /* the one that is being matched */
    solder_id anchor;
    Candidate *waiting[SOLDER_MAX_COVERS + 1]; /* by size, newest first */
    uint32_t largest;                          /* no list beyond this holds any */
    char *spare;                               /* room for candidates */
    size_t spare_size;
    bool out_of_memory;
} CandidateSearch;

/* Returns false if memory runs out. Either way the caller releases `search->pool`. */
bool solder_search_open(CandidateSearch *search, const solder_planner *planner,
                        const solder_scene *scene, const Flow *flow,
                        const solder_plan_options *options, bool explains);

/* Hides a group's nodes from the matchers that have yet to run. */
void solder_search_retire(CandidateSearch *search, const Candidate *accepted);

/* The next enabled rule in rank that has an anchor in the graph, or NULL. */
const RankedRule *solder_search_next_rule(CandidateSearch *search);

/* Tries a rule at each of its anchors. Returns false if memory runs out. */
bool solder_search_match(CandidateSearch *search, const RankedRule *rule);

/* Removes the largest waiting candidates, if they cover more than `size` nodes, and returns them
 * best first: by node ids, then by rule name, then as they were offered. Else returns NULL. */
const Candidate *solder_search_take(CandidateSearch *search, uint32_t size);

#endif
