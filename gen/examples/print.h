/* Writes a graph back as a `test` block. */
#ifndef GEN_EXAMPLES_PRINT_H
#define GEN_EXAMPLES_PRINT_H

#include "gen/examples/graph.h"

typedef struct {
    const char *name;            /* with no quote, backslash or line break */
    const char *rule;            /* which it expects to fire */
    const char *const *comments; /* by tensor; each may be NULL */
} TestText;

const char *print_test(Arena *arena, const OpTable *table, const TestGraph *graph,
                       const TestText *text);

/* As a test would state it. */
const char *print_attribute_value(Arena *arena, const Attribute *attribute, double value);

#endif
