/* The memory that `solder capture` and `solder run` share with every process of the program: the
 * settings going in and the counts coming out, which so survive a crash. */
#ifndef GEN_TOOLS_PRELOAD_SHARED_STATE_H
#define GEN_TOOLS_PRELOAD_SHARED_STATE_H

#include <limits.h>
#include <solder/base.h>
#include <stdatomic.h>

#define SHARED_STATE_VARIABLE "SOLDER_SHARED_STATE" /* names the file to map */
#define SHARED_STATE_MARK "solder shared state 4"

enum { MOST_GPUS = 16, MOST_OPS = 256, LONGEST_NAME = 32, LONGEST_REASON = 128 };

/* What became of a graph that reached a GPU. */
typedef enum {
    GRAPH_TAKEN,
    GRAPH_IS_LARGE,
    GRAPH_HAS_NO_GAIN,
    GRAPH_IS_WATCHED,
    GRAPH_HAS_UNKNOWN_READERS,
    GRAPH_HAS_FOREIGN_MEMORY,
    GRAPH_NEEDS_THE_HOST,
    GRAPH_KEEPS_CHANGING,
    GRAPH_FAILED,
    GRAPH_OUTCOMES
} GraphOutcome;

/* Each counts every run. */
typedef struct {
    char name[LONGEST_NAME];
    atomic_ullong graphs[GRAPH_OUTCOMES];
    atomic_ullong nodes, commands, early; /* of those that were taken */
    atomic_ullong recordings;
} SharedGpu;

/* The nodes of one op that ggml ran within the graphs that were taken. */
typedef struct {
    char name[LONGEST_NAME];
    atomic_ullong nodes;
} SharedOp;

/* What `--check` has found. */
typedef struct {
    atomic_ullong batches; /* that the program has begun */
    atomic_ullong groups;  /* that were compared */
    atomic_bool differed;
    _Atomic double nearest; /* the largest error, as a share of its tolerance */
} SharedCheck;

typedef struct {
    bool disabled;
    bool is_the_librarys; /* so the library's kernels suit it */
    bool is_linked;       /* and so do the generated ones that were built with Solder */
    atomic_bool lacks_kernel;
    atomic_bool declined; /* its kernel, some match */
    atomic_ullong fired;  /* its groups, counted each time that they run */
    atomic_ullong fired_on_gpu[MOST_GPUS];
    atomic_bool lacks_gpu_kernel;
    atomic_bool declined_on_gpu;
    char gpu_reason[LONGEST_REASON]; /* the first that was given */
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
    atomic_ullong fleeting;  /* of those, left alone as small and never seen before */
    solder_error first_failure;
    atomic_ullong nodes, commands;
    atomic_ullong verified;

    /* run, on a GPU */
    char gpu_module[PATH_MAX]; /* defines `solder_gpu_driver`; empty if it was not built */
    char home[PATH_MAX];       /* these three are for gen/tools/run/rule_paths.h */
    char rule_paths[4 * PATH_MAX];
    uint64_t rules_digest;
    size_t largest_batch; /* in tokens */
    bool no_early, show;
    atomic_bool warned_of_gpu;
    SharedGpu gpus[MOST_GPUS];
    SharedOp unfused[MOST_OPS]; /* by ggml's number */

    /* run --check */
    size_t batches_to_check;
    SharedCheck check;

    SharedRule rules[]; /* one for each of the module's */
} SharedState;

#endif
