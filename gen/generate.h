/* The rule compiler: check, lower, verify, emit. */
#ifndef GEN_GENERATE_H
#define GEN_GENERATE_H

#include "gen/kernel/staged.h"
#include "gen/match/lower/site.h"
#include "gen/text/writer.h"

#define DEFAULT_PREFIX "fusion"

typedef struct {
    const char *prefix;   /* a C identifier; NULL for DEFAULT_PREFIX */
    bool line_directives; /* point each check at its place in the rule with #line */
    bool traced;          /* each early exit tells the observer all that had matched by then */
    /* The files include PREFIX_runtime.h, have nothing for tests or CPU kernels, and the op table
     * is one of its own. The externs' names start with PREFIX_extern_. */
    bool for_backend;
} GenerateOptions;

typedef struct {
    const char *name; /* without a folder */
    const char *text;
} GeneratedFile;
typedef LIST(GeneratedFile) GeneratedFileList;

typedef struct {
    const char *prefix;
    GeneratedFile header; /* PREFIX.h */
    GeneratedFile source; /* PREFIX.c, which defines `const solder_rules PREFIX_rules` */
    /* PREFIX_kernels.c, which defines `const solder_cpu_kernel PREFIX_cpu_kernels[]`: a row for
     * each `generate`, and then one whose name is NULL. It includes itself, so it must keep its
     * name. */
    GeneratedFile kernels;
    GeneratedFile table; /* PREFIX_table.c, with `for_backend` */
    const Library *library;
    const Program *program;
    KernelList kernel_irs;    /* the same kernels, for other targets */
    const SiteList *sites;    /* one list for each of the program's rules, which keep their order */
    const Stretch *rule_code; /* for each rule, its part of `source` */
    const Stretch *kernel_code; /* for each of `kernel_irs`, its computation in `kernels` */
} Generated;

/* Returns NULL after reporting every fault. The host defines the program's externs:
 *
 *     bool c_name(void *host, const HOST_TYPE *tensor, int64_t integer, float real);
 *
 * where the result may be int64_t instead. */
const Generated *generate(Diagnostics *diagnostics, const Library *library,
                          const GenerateOptions *options);

/* Reports what generate() would, and writes no C. The result holds the rules that were checked. */
const Program *find_faults(Diagnostics *diagnostics, const Library *library);

/* Only the `kernel_irs`, which is much quicker. Faults are reported, and their kernels left out. */
KernelList compose_kernels(Diagnostics *diagnostics, const Program *program, const char *prefix);

#endif
