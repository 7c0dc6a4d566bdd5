#ifndef TESTS_GEN_CLI_FIXTURE_H
#define TESTS_GEN_CLI_FIXTURE_H

#include "tests/support/command.h"

#define CASE_RULES "tests/cases/cases.solder"
#define PLAIN "tests/cases/plain.json" /* rms_norm, then mul */

/* With `more` between the pattern and the kernel. */
#define RMS_MUL(more)                                                           \
    "use ggml\n\nrule rms_mul {\n    n = rms_norm(x)\n    y = mul(n, w)\n" more \
    "    emit rms_mul(in x, in w: broadcast, out y, eps = n.eps)\n}\n"

typedef LIST(const char *) Paths;

/* The files that match a pattern, of which there must be some. */
Paths matching(const char *pattern);

/* The text with the first `old` in it replaced. */
const char *replaced(const char *text, const char *old, const char *new);

#endif
