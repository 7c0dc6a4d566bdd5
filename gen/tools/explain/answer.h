/* The answer to an inquiry, with the same trouble in many layers told once. */
#ifndef GEN_TOOLS_EXPLAIN_ANSWER_H
#define GEN_TOOLS_EXPLAIN_ANSWER_H

#include "gen/tools/explain/inquiry.h"

typedef struct {
    Reason reason;      /* of the first event */
    EventList events;   /* all refusals, or all misses */
    bool is_superseded; /* it lost to a better rule, or others have fused all its nodes anyway */
} Entry;
typedef LIST(Entry) EntryList;

typedef struct {
    const Rule *rule;
    size_t fired, refused;
    const char *remark; /* why it was never tried, or NULL */
    EntryList entries;  /* refusals, and then the nearest misses */
} Verdict;

typedef struct {
    const Outcomes *outcomes;
    Question question;
    LIST(Verdict) verdicts;
} Answer;

Answer answer_inquiry(const Inquiry *inquiry);

/* The node by which an event's place in the graph is known: the last that it covers. */
solder_id event_place(const solder_event *event);

void print_answer(FILE *stream, const Answer *answer, bool color);
void print_answer_as_json(FILE *stream, const Answer *answer);

#endif
