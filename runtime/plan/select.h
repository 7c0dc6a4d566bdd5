/* Accepts the best candidates that pass their guards. Nothing is put in order until this ends, so
 * a loser leaves nothing behind. */
#ifndef SOLDER_PLAN_SELECT_H
#define SOLDER_PLAN_SELECT_H

#include "runtime/plan/search.h"
#include "runtime/plan/trial.h"

typedef struct {
    const char *rule;
    Range commands; /* in the trial's */
    bool has_encodings;
} Accepted;

typedef enum {
    TO_PLAN,    /* an observer is told of what fires */
    TO_EXPLAIN, /* it is told of the refusals and misses */
    TO_OUTLINE  /* groups need only be free and have no cycle, and get no commands */
} Aim;

/* Whether better groups had left a candidate all its nodes. */
enum { WAS_FREE = -1, WAS_TAKEN = -2 };

typedef struct {
    Trial trial;
    CandidateSearch search;
    const solder_plan_options *options;
    Aim aim;
    VECTOR(Accepted) accepted;
    IdVector tried; /* TO_OUTLINE: the nodes of each candidate, and then one of the two above */
#ifndef SOLDER_WITHOUT_PROVIDERS
    VECTOR(solder_window)
    windows; /* room for those of the command that providers are asked about */
#endif
} Selection;

/* Leaves the groups contracted in `units`, and their bindings in `plan`. */
solder_status solder_select(Selection *selection, Units *units, solder_plan *plan,
                            const solder_planner *planner, const solder_plan_options *options,
                            Aim aim, solder_error *error);

/* Whether the options' providers accept the trial's commands. If not, the trial is refused, or out
 * of memory. */
bool solder_ask_providers(Selection *selection, const char *rule);

/* Tells the observer how the trial of a candidate has just ended. */
void solder_report_trial(const Selection *selection, const Candidate *candidate, bool fired);

/* Writes the plan's groups and commands, in dependency order. False if memory runs out. */
bool solder_write_commands(const Selection *selection);

#endif
