/* The rule compiler: check, lower, verify, emit. */
#ifndef GEN_GENERATE_H
#define GEN_GENERATE_H

#include "gen/lower/site.h"

#define DEFAULT_PREFIX "fusion"

typedef struct {
    const char *prefix;   /* a C identifier; NULL for DEFAULT_PREFIX */
    bool line_directives; /* point each check at its place in the rule with #line */
} GenerateOptions;

typedef struct {
    const char *name; /* without a folder */
    const char *text;
} GeneratedFile;

typedef struct {
    const char *prefix;
    GeneratedFile header; /* PREFIX.h */
    GeneratedFile source; /* PREFIX.c, which defines `const solder_rules PREFIX_rules` */
    const Program *program;
    const SiteList *sites; /* one list for each of the program's rules, which keep their order */
} Generated;

/* Returns NULL after reporting every fault. The host defines the program's externs:
 *
 *     bool c_name(void *host, const HOST_TYPE *tensor, int64_t integer, float real);
 *
 * where the result may be int64_t instead. */
const Generated *generate(Diagnostics *diagnostics, const Library *library,
                          const GenerateOptions *options);

#endif
