/* The part of `solder test` that runs kernels: each rule that a test expects to fire is compared
 * with ggml. */
#ifndef GEN_TOOLS_TEST_EXAMPLES_H
#define GEN_TOOLS_TEST_EXAMPLES_H

#include "gen/examples/example.h"
#include "gen/generate.h"
#include "gen/tools/exec/device.h"
#include "gen/tools/test/subject.h"

typedef struct {
    const Generated *generated;
    const ExampleList *examples;
    const char *filter;      /* or NULL */
    const char *kernel_file; /* or NULL */
    const char *ggml;        /* the prefix of the only one to use, or NULL */
    const Device *device;
    bool specialized;
    Effort effort;
    uint64_t seed;
    FILE *terminal;         /* for progress; or NULL */
    bool color;             /* of diagnostics */
    bool requires_coverage; /* so a kernel that ggml cannot judge is a failure */
} ExampleRun;

/* Adds the results to `words`, as the test program's --compared, so that they are
 * reported with its own. Returns false after reporting a fault that is no test's. */
bool compare_examples(Diagnostics *diagnostics, const ExampleRun *run, WordList *words);

#endif
