/* Neighboring groups of a plan that one rule could replace, gathered by their wiring. */
#ifndef GEN_TOOLS_SUGGEST_UNIONS_H
#define GEN_TOOLS_SUGGEST_UNIONS_H

#include "gen/tools/suggest/place.h"

enum { MOST_PARTS = 3 };

/* An unfused node is a group too. Two are neighbors if one reads the other, or if both multiply
 * the same input. */
typedef struct {
    size_t sample; /* its place in the list */
    const Group *parts[MOST_PARTS];
    size_t part_count;
    NodeSet nodes;   /* in the graph's order */
    uint64_t wiring; /* a digest */
    size_t serial;
} Union;
typedef LIST(Union) UnionList;

/* Two or more unions with one wiring, in the order of the graphs. */
typedef struct {
    const Union *at;
    size_t count;
    size_t commands; /* that they would save */
    double bytes;    /* likewise */
} Recurrence;
typedef LIST(Recurrence) RecurrenceList;

/* Adds those of a plan of samples->at[sample]. */
void find_unions(Arena *arena, const SampleList *samples, size_t sample, const solder_plan *plan,
                 UnionList *unions);

/* The most promising come first. Reorders `unions`. */
RecurrenceList find_recurrences(Arena *arena, const SampleList *samples, UnionList *unions);

/* All the nodes of some groups, in the graph's order. */
NodeSet merge_groups(Arena *arena, const Group *const *groups, size_t count);

#endif
