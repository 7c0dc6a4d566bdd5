/* Checked `test` blocks: a graph, and what its plan should show. */
#ifndef GEN_EXAMPLES_EXAMPLE_H
#define GEN_EXAMPLES_EXAMPLE_H

#include "gen/check/load.h"
#include "gen/examples/graph.h"

typedef enum { EXPECT_FIRES, EXPECT_COUNT, EXPECT_REFUSED, EXPECT_ABSENT } ExpectationKind;

typedef struct {
    ExpectationKind kind;
    Span span;
    const char *rule;
    int64_t count;     /* with EXPECT_COUNT */
    const char *guard; /* with EXPECT_REFUSED: "outside-reader" */
} Expectation;

typedef struct {
    const char *name;
    int64_t value;
} ExternValue;

typedef struct {
    const Item *syntax;
    const TestGraph *graph; /* or NULL, and then */
    const char *captured;   /* the path of a graph file, as seen from where the rule file was */
    LIST(ExternValue) externs;
    LIST(Expectation) expectations;
} Example;
typedef LIST(Example) ExampleList;

/* Returns the tests of all the library's files, or NULL after reporting every fault. */
const ExampleList *check_examples(Diagnostics *diagnostics, const Library *library);

#endif
