/* Plans a graph, written as the steps of a test block, with one rule of language.solder. */
#ifndef TESTS_GEN_MATCH_LANGUAGE_FIXTURE_H
#define TESTS_GEN_MATCH_LANGUAGE_FIXTURE_H

#include "tests/gen/match/language/language.h"
#include "tests/support/test.h"

/* The host's tensor. */
struct ggml_tensor {
    const char *name;
    int64_t width;
};

/* The plan has passed the verifier, and no form was offered twice. It lasts until the next call. */
const solder_plan *plan_with(const char *rule, const char *steps);

/* The fused commands, as "kernel(x=input y=output eps=1e-06)". If there are none, the first
 * refusal, as "outside-reader" or "domain: w is f32"; failing that the nearest miss, as "miss: n is
 * neg". */
const char *outcome_of(const char *rule, const char *steps);

#define assert_outcome(rule, steps, expected) ck_assert_str_eq(outcome_of(rule, steps), expected)

#endif
