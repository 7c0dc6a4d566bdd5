/* What planning did, as a person would count it. A matcher offers each place in many forms, with
 * operands commuted and optional parts left out, and most of their refusals tell nothing. */
#ifndef GEN_TOOLS_PLAN_OUTCOMES_H
#define GEN_TOOLS_PLAN_OUTCOMES_H

#include "grammar/diagnostics.h"

#include <solder/planner.h>

typedef LIST(solder_event *) EventList;

typedef struct {
    size_t count;
    solder_id first;
} CutShort;

typedef struct {
    Arena *arena;
    const solder_rules *rules;
    const solder_graph *graph;
    EventList fired;
    /* One for each place where a rule did not get all that it matched: of its largest forms there,
     * the one that passed most guards. A smaller form counts too if only it lost to a rival. */
    EventList refused;
    const solder_event **owners; /* by tensor: the group that covers it, or NULL */
    EventList *refused_at;       /* by tensor */
    CutShort *cut_short;         /* by rule: searches that went over their budget */
} Outcomes;

Outcomes *outcomes_new(Arena *arena, const solder_rules *rules, const solder_graph *graph);

/* For solder_plan_options, with an Outcomes as the observer. It ignores misses. */
void outcomes_observe(void *outcomes, const solder_event *event);

/* Whether an event's rule has all its nodes anyway, or was refused a match that holds them all. */
bool outcomes_account_for(const Outcomes *outcomes, const solder_event *event);

/* Warns of each rule whose search was cut short. */
void outcomes_warn(const Outcomes *outcomes, Diagnostics *diagnostics, Span graph_file);

/* A copy that outlasts the observer's call. */
solder_event *event_copy(Arena *arena, const solder_event *event);

bool event_covers(const solder_event *event, solder_id node);

/* Whether `outer` covers every node that `inner` does. */
bool event_holds(const solder_event *outer, const solder_event *inner);

#endif
