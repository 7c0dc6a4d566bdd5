/* Every form in which an enabled rule matches, best first. */
#ifndef SOLDER_PLAN_CANDIDATES_H
#define SOLDER_PLAN_CANDIDATES_H

#include "runtime/plan/planner.h"

typedef struct {
    uint64_t key; /* the rank of its priority, then fewer nodes covered, then its first node */
    const RankedRule *rule;
    const solder_id *form; /* followed by the nodes that it covers, ascending */
} Candidate;

typedef VECTOR(Candidate) Candidates;

enum { KEY_SIZE_SHIFT = 24, KEY_RANK_SHIFT = 32 };

static inline size_t candidate_size(const Candidate *candidate)
{
    return SOLDER_MAX_COVERS - (size_t)(candidate->key >> KEY_SIZE_SHIFT & 0xff);
}

static inline const solder_id *candidate_covers(const Candidate *candidate)
{
    return candidate->form + candidate->rule->rule->slot_count;
}

/* Runs the matchers. The result is sorted by key, and else as offered. False if memory runs out. */
bool solder_find_candidates(Candidates *found, Pool *pool, const solder_planner *planner,
                            const solder_scene *scene, const solder_plan_options *options);

/* Orders candidates of one key: by node ids, then by rule name, then as they were offered. Returns
 * false if memory runs out. */
bool solder_break_ties(Pool *pool, Candidate *tied, size_t count);

/* Sorts by key, keeping the order of equals. Returns false if memory runs out. */
bool solder_rank_candidates(Pool *pool, Candidates *candidates);

#endif
