/* The memory that `solder capture` and `solder run` share with every process of the program: the
 * settings going in and the counts coming out, which so survive a crash. */
#ifndef GEN_TOOLS_PRELOAD_SHARED_STATE_H
#define GEN_TOOLS_PRELOAD_SHARED_STATE_H

#include <limits.h>
#include <solder/base.h>
#include <stdatomic.h>

#define SHARED_STATE_VARIABLE "SOLDER_SHARED_STATE" /* names the file to map */
#define SHARED_STATE_MARK "solder shared state 3"

typedef struct {
    bool disabled;
    bool is_the_librarys; /* so the library's kernels suit it */
    atomic_bool lacks_kernel;
    atomic_bool declined; /* its kernel, some match */
    atomic_ullong fired;  /* its groups, counted each time that they run */
} SharedRule;

typedef struct {
    char mark[sizeof SHARED_STATE_MARK];
    char module[PATH_MAX];                  /* defines `solder_interceptor` */
    atomic_bool reached;                    /* some process called ggml */
    atomic_ullong faults;                   /* each has been printed */
    atomic_bool stood_down, met_newer_ggml; /* so that each is said once */

    /* capture */
    char folder[PATH_MAX];
    atomic_ullong saved, saved_before;

    /* run */
    char rules_file[PATH_MAX];   /* compiled; empty for the built-in rules */
    char written_file[PATH_MAX]; /* their generated kernels, or empty */
    char kernels_file[PATH_MAX]; /* the user's, or empty */
    bool verify, force, limited;
    size_t limit;
    atomic_ullong graphs;    /* computed on the CPU, each slice counting as one */
    atomic_ullong watched;   /* of those, left alone for an eval callback */
    atomic_ullong uncounted; /* of those, with nodes whose readers are not known */
    atomic_ullong unplanned; /* of those, left alone since planning failed */
    solder_error first_failure;
    atomic_ullong nodes, commands;
    atomic_ullong verified;
    SharedRule rules[]; /* one for each of the module's */
} SharedState;

#endif
