/* Plans in a few words, and what the verifier says of them. */
#ifndef TESTS_RUNTIME_VERIFY_FIXTURE_H
#define TESTS_RUNTIME_VERIFY_FIXTURE_H

#include "tests/support/test.h"
#include "tests/support/toy_plan.h"

#include <solder/verify.h>

/* The graph under test. Starting another frees it, and its last plan. */
extern solder_graph *graph;
void start_graph(solder_graph *fresh);

/* Starts the graph `0: input, 1: neg(0), 2: sqr(1)`, in f32[4, 4], with 2 an output. */
void start_chain(void);

/* Replaces the last plan. Punctuation is only for the reader; the words are:
 *
 *     placed                    the plan is placed
 *     fused 1 2, unfused 3      a group and its nodes
 *     run                       a command of that group, called "k"; or `copy`, called so
 *     after 0                   a dep
 *     in 0, out 2               bindings, called "in" and "out"; or `source 0`, a read called so
 *     reuses, overlaps          the last binding may so share bytes with those called "in"
 *     scratch, encoding 2       declares the next scratch, of 64 bytes
 *     get 0, put 0              bindings that read and write scratch
 */
solder_plan *plan_of(const char *words);

typedef struct {
    solder_status status;
    size_t count;
    solder_fault faults[SOLDER_MAX_FAULTS]; /* without their messages */
    char text[1 << 16];                     /* a line "kind: message" for each */
} Verdict;

/* The result lasts until the next call. */
const Verdict *judge(const solder_plan *plan);

#define assert_sound(plan) ck_assert_str_eq(judge(plan)->text, "")

/* The plan has exactly one fault, whose line holds `part`. */
#define assert_fault(plan, part)                                                      \
    do {                                                                              \
        const Verdict *verdict_ = judge(plan);                                        \
        assert_contains(verdict_->text, part);                                        \
        ck_assert_msg(verdict_->count == 1, "more faults:\n%.1500s", verdict_->text); \
    } while (0)

#endif
