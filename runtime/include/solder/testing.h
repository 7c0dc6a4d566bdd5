/* What the tests from `solder gen --tests` call. `pkg-config solder-testing` gives the flags. Like
 * <solder/tables.h>, it may change with SOLDER_ABI. */
#ifndef SOLDER_TESTING_H
#define SOLDER_TESTING_H

#include <check.h>
#include <solder/tables.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct solder_session solder_session; /* one run of a suite */

/* ---- One test. Its faults are collected, and solder_test_end() hands them to Check. ---- */

typedef struct solder_test solder_test;

solder_test *solder_test_begin(solder_session *session, uint32_t release);
void solder_test_end(solder_test *test);

/* As solder_graph_add() does, but it fills in `size`. Ids come in order, from 0. */
void solder_test_add(solder_test *test, solder_id id, solder_tensor_info tensor);

/* In place of tensors: a graph file. */
void solder_test_load(solder_test *test, const char *path);

/* What an extern answers: 1, unless the test has said otherwise. `host` is the extern's. */
void solder_test_set_extern(solder_test *test, const char *name, int64_t answer);
int64_t solder_test_extern(void *host, const char *name);

/* Plans with the rules of the test's own file, and verifies the plan. */
void solder_test_plan(solder_test *test, bool placed);

/* `line` is the expectation's, in the rule file. */
void solder_expect_fires(solder_test *test, int line, const char *rule);
void solder_expect_count(solder_test *test, int line, const char *rule, size_t count);
void solder_expect_refused(solder_test *test, int line, const char *rule, solder_guard guard);
void solder_expect_absent(solder_test *test, int line, const char *rule);

/* A float attribute as its slot holds it. */
int32_t solder_test_float(float value);

/* ---- What a rule says of itself. Each list ends in an element of zeros. ---- */

typedef enum solder_claimed_layout {
    SOLDER_CLAIMS_CONTIGUOUS,
    SOLDER_CLAIMS_ROWS,
    SOLDER_CLAIMS_STRIDED
} solder_claimed_layout;

/* The most that any variant takes as a binding, or as a step that it does not bind. */
typedef struct solder_tensor_claim {
    const char *name;
    const solder_type *types; /* ends in SOLDER_TYPE_UNKNOWN; NULL for any */
    solder_claimed_layout layout;
    bool firm; /* every variant takes as much */
} solder_tensor_claim;

/* A param that cannot change unnoticed. */
typedef struct solder_param_claim {
    const char *step;
    const char *name; /* NULL for a slot that the op table does not name */
    uint32_t slot;
    solder_op op;
    bool is_float;
    bool passed; /* the kernel gets it; otherwise it must keep its value */
} solder_param_claim;

typedef enum solder_goal_kind {
    SOLDER_GOAL_RULE,     /* the rule fires */
    SOLDER_GOAL_WITH,     /* ... with the value `name` */
    SOLDER_GOAL_WITHOUT,  /* ... without it */
    SOLDER_GOAL_OP,       /* ... with op `number` as the value `name` */
    SOLDER_GOAL_KERNEL,   /* ... and emits the kernel `name` */
    SOLDER_GOAL_CONDITION /* a match ends at a site whose `condition` is `number` */
} solder_goal_kind;

/* Something that a test should reach. */
typedef struct solder_goal {
    const char *unreached; /* the complaint if none does */
    int line;
    solder_goal_kind kind;
    const char *name;
    int32_t number;
} solder_goal;

/* An exit of the generated code. */
typedef struct solder_test_site {
    const char *text;
    int line;
    int32_t condition; /* or SOLDER_NONE */
} solder_test_site;

typedef struct solder_rule_claims {
    const char *file;
    const solder_tensor_claim *bindings, *steps;
    const solder_param_claim *params;
    const solder_goal *goals;
    const solder_test_site *sites; /* by number */
} solder_rule_claims;

/* ---- The suite ---- */

typedef struct solder_example {
    const char *name;
    const char *file;
    int line;
    const TTest *const *test;
} solder_example;

typedef struct solder_suite {
    const solder_rules *rules;
    const solder_rule_claims *const *claims; /* one for each rule */
    const solder_example *examples;          /* ends in an element of zeros */
    const TTest *const *derived;             /* calls solder_test_derived() */
    solder_session **session;                /* where the tests find theirs */
} solder_suite;

/* Runs one of the cases that were derived from the examples that passed. */
void solder_test_derived(solder_session *session, int index);

/* Runs the suite as `solder test` does, with the options of runtime/testing/README.md, and returns
 * its exit status. Results go to `out`, and other faults to `errors`. */
int solder_test_main(const solder_suite *suite, int argc, char **argv, FILE *out, FILE *errors);

#ifdef __cplusplus
}
#endif

#endif
