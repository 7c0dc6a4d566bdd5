/* One random graph with a few rules, and all that must hold of it. */
#ifndef TESTS_PROPERTY_EXAMPLE_H
#define TESTS_PROPERTY_EXAMPLE_H

#include "tests/property/naive.h"
#include "tests/property/rule_set.h"

typedef struct {
    RuleSet *set;
    Rules active;
    Graph graph;
    uint64_t seed; /* of its addresses, orders and mutations */
} Example;

/* How much was really tried, so that no property holds for want of a case. */
typedef struct {
    long graphs, tensors;
    long crowded, too_many_forms; /* and so not compared with the naive guards, or matcher */
    long verdicts[FIRES + 1];     /* on which the naive planner agreed */
    long fired_with[PLANES + 1];
    long commuted, encodes, shared_encodings, two_commands, far_apart;
    long runs;
    long mutants, accepted_mutants, wrong_mutants; /* the wrong ones were run, and rejected */
} Tally;

typedef struct {
    const char *property; /* NULL if all hold */
    char detail[1024];
} Finding;

/* Sets the finding, and returns false. */
__attribute__((format(printf, 3, 4))) bool violated(Finding *finding, const char *property,
                                                    const char *format, ...);

void random_example(Example *example, RuleSet *set, uint64_t seed);

/* Returns whether every property holds. */
bool check_example(Example *example, Tally *tally, Finding *finding);

/* Takes away rules, tensors and flags for as long as the same property fails. */
void shrink_example(Example *example, Finding *finding);

/* ---- Agreement with the naive planner ---- */

/* What the real planner told its observer. */
typedef struct {
    int count;
    bool incomplete; /* over its budget, or past what fits here */
    struct {
        uint64_t fingerprint;
        int verdict;
        int rule;
        solder_id last;
    } at[4 * MAX_FORMS];
} Events;

void record_event(void *events, const solder_event *event);

bool agrees_with_naive(const Graph *graph, const Forms *forms, const Events *events,
                       const solder_plan *plan, Tally *tally, Finding *finding);

#endif
