/* A plan's groups in order, with what repeats back to back folded into one copy and a count. */
#ifndef GEN_TOOLS_PLAN_PICTURES_OUTLINE_H
#define GEN_TOOLS_PLAN_PICTURES_OUTLINE_H

#include "gen/tools/plan/pictures/plan_index.h"

typedef struct Passage Passage;
typedef LIST(Passage) PassageList;

/* One group, or with `times` above 1 a body that repeats. */
struct Passage {
    size_t first; /* the place of its first group */
    size_t times;
    PassageList body; /* the first of its turns */
};

typedef struct {
    PassageList passages;
    size_t *shown_as; /* for each group, the one among the passages that stands for it */
} Outline;

/* Groups are alike if their `hashes` are equal. */
Outline outline_fold(Arena *arena, const uint64_t *hashes, size_t count);

Outline outline_of(const PlanIndex *index);

#endif
