/* Does one command wait for another, through any number of deps? Answers come from linear space:
 * two spanning forests and the direct deps settle nearly all, and a search from both ends the rest.
 */
#ifndef SOLDER_VERIFY_REACH_H
#define SOLDER_VERIFY_REACH_H

#include "runtime/graph/plan.h"

/* The deps as seen in one direction. */
typedef struct {
    uint32_t *first; /* command c's neighbours are next[first[c]] up to next[first[c + 1]] */
    uint32_t *next;
    /* A forest in which each command hangs from the neighbour with the longest path onward. A
     * command's subtree has the labels from its own up to its own plus its size. */
    uint32_t *label, *size;
    uint64_t *seen; /* the last search that came by */
    uint32_t *queue;
} Direction;

typedef struct {
    Direction back, ahead;
    uint64_t searches;
} Reach;

/* Leaves out deps that are not on an earlier command. False if memory runs out. */
bool solder_reach_build(Reach *reach, Pool *pool, const solder_plan *plan);

/* True if `later` is `earlier` or waits for it. Gives up, and says no, after `effort` steps. */
bool solder_reach_waits(Reach *reach, uint32_t earlier, uint32_t later, size_t effort);

#endif
