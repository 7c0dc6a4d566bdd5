/* Watches traced matchers plan a graph, and gathers why rules did not fire. */
#ifndef GEN_TOOLS_EXPLAIN_INQUIRY_H
#define GEN_TOOLS_EXPLAIN_INQUIRY_H

#include "gen/tools/explain/reason.h"

#define ANY_RULE SIZE_MAX

typedef struct {
    size_t rule;          /* or ANY_RULE */
    solder_id node;       /* or SOLDER_NONE */
    const bool *disabled; /* by rule */
} Question;

typedef LIST(const Value *) SlotValues;

typedef struct {
    const Generated *generated;
    Question question;
    Outcomes *outcomes;
    /* The nearest of each search, whose `covers` are the nodes that had matched, in no order. */
    EventList misses;
    SlotValues *slots; /* by rule, once it has missed */
} Inquiry;

Inquiry *inquiry_new(const Generated *generated, Outcomes *outcomes, Question question);

/* For solder_plan_options, with an Inquiry as the observer. */
void inquiry_observe(void *observer, const solder_event *event);

/* Whether an event is about the question's rule and node. */
bool inquiry_concerns(const Inquiry *inquiry, const solder_event *event);

#endif
