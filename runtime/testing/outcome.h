/* A verified plan, and what became of every match on the way to it. */
#ifndef SOLDER_TESTING_OUTCOME_H
#define SOLDER_TESTING_OUTCOME_H

#include "runtime/testing/session.h"
#include "runtime/testing/text.h"

typedef struct {
    const char *name;
    int64_t answer;
} Answer;
typedef VECTOR(Answer) Answers;

/* The rules of `file` take part, or else only `rule`. */
typedef struct {
    const solder_suite *suite;
    const char *file;
    size_t rule;
    bool placed;
    const Answers *answers; /* the externs' */
} Question;

/* Zero it. */
typedef struct {
    Pool pool;
    const solder_suite *suite;
    solder_plan *plan;
    VECTOR(solder_event) events; /* of the misses, only the first at each site */
    bool exhausted;
} Outcome;

/* Returns false after saying in `fault` why there is no sound plan. Release it either way. */
bool solder_outcome_plan(Outcome *outcome, const solder_graph *graph, const Question *question,
                         Text *fault);
void solder_outcome_release(Outcome *outcome);

size_t solder_outcome_count(const Outcome *outcome, size_t rule, solder_outcome kind);

/* The plan's group for an event that fired. */
size_t solder_outcome_group(const Outcome *outcome, const solder_event *fired);

/* What a rule's name matched, or SOLDER_NONE. */
solder_id solder_event_value(const solder_event *event, const char *name);

/* What became of a rule: its fires and refusals a line each, or else its nearest miss. */
void solder_say_rule(Text *text, const Outcome *outcome, size_t rule);

#endif
