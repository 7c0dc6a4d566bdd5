/* The cases that an author would forget, derived from one that passed. */
#ifndef SOLDER_TESTING_DERIVE_H
#define SOLDER_TESTING_DERIVE_H

#include "runtime/graph/plan.h"
#include "runtime/testing/derived.h"
#include "runtime/testing/draft.h"

/* Adds to the session's cases those for the rule's first match in the graph, or says in
 * `fault` why it cannot. */
void solder_derive_cases(solder_session *session, const solder_graph *graph, const Answers *answers,
                         size_t rule, Text *fault);

/* ---- For the families of cases ---- */

typedef struct {
    const solder_parameter *parameter;
    solder_id tensor;
    uint32_t command;
} Bound;

/* The match that the cases vary. */
typedef struct {
    solder_session *session;
    Question question;
    const solder_rule_claims *claims;
    const solder_graph *graph;
    const solder_tensor *tensors;
    Outcome outcome;
    const solder_event *match;
    VECTOR(Bound) bound; /* the tensors that its kernels bind */
    Draft draft;
} Subject;

/* Makes a case of the draft, unless its edits make no graph, and resets it. */
void solder_offer_case(Subject *subject, Demand demand, const char *format, ...)
    SOLDER_PRINTF(3, 4);

/* The test's name for a tensor, or else the rule's. */
const char *solder_subject_name(const Subject *subject, solder_id tensor);

bool solder_subject_covers(const Subject *subject, solder_id node);

/* Outside readers, writes between steps, a cycle, and overlapping outputs. */
void solder_derive_hazards(Subject *subject);

/* Other types, layouts and attributes. */
void solder_derive_domain(Subject *subject);

#endif
