/* The module behind `solder exec`: runs a plan and its graph on the same data, and compares them.
 * This header needs no ggml. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_EXEC_H
#define GEN_TOOLS_EXEC_PLUGIN_EXEC_H

#include <solder/provider.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    const solder_plan *plan;         /* verified, and with its memory assigned */
    const solder_provider *provider; /* for its fused commands, and on a GPU for the others too */
    size_t threads;                  /* 0 for one on each core */
    uint64_t seed;
    bool timed;
    FILE *trace; /* optional: for the last timed run; not on a GPU */
} ExecRequest;

typedef enum {
    STAGE_FILLING,
    STAGE_REFERENCE, /* ggml runs the graph, and its values are kept */
    STAGE_CHECKING,  /* the plan runs, and each command's results are compared with those */
    STAGE_RUNNING,   /* the plan runs on its own results */
    STAGE_TIMING     /* ggml runs the graph again, against the clock */
} ExecStage;

typedef enum {
    VERDICT_CRASHED, /* the run has not come to its end */
    VERDICT_AGREES,
    VERDICT_DIFFERS,
    VERDICT_REFUSED, /* nothing could be compared */
    VERDICT_FAILED   /* a kernel or the system reported an error */
} ExecVerdict;

/* How far the plan's value of a tensor is from ggml's. */
typedef struct {
    solder_id tensor; /* SOLDER_NONE if nothing was compared */
    int32_t command;  /* that wrote it; SOLDER_NONE for an output or a cache after the run */
    double error, tolerance;
    int64_t element; /* the worst one */
    double got, expected;
} ExecFinding;

/* Zero it. It is kept up to date throughout, and holds no pointer, so another process may watch. */
typedef struct {
    _Atomic(ExecStage) stage;
    atomic_size_t done, total; /* of the stage */
    solder_id culprit;         /* after a crash: the node that was being computed, or SOLDER_NONE */

    ExecVerdict verdict;
    solder_error error;  /* why it was refused or failed, or ggml's last words */
    ExecFinding finding; /* the first past its tolerance, or else the nearest to it */
    ExecFinding drift;   /* the worst output or cache when errors are left to add up */
    size_t plan_threads, ggml_threads;
    double plan_seconds, ggml_seconds;
} ExecReport;

typedef struct {
    /* Call it once, first. It fails if the ggml in the process is not one to work with. */
    solder_status (*initialize)(solder_error *error);
    uint32_t (*release)(void); /* of that ggml */
    bool (*has_type)(const char *name);

    /* ggml aborts on what it cannot compute, and a kernel may crash, so give this a process of its
     * own. It installs signal handlers there. */
    void (*run)(const ExecRequest *request, ExecReport *report);

    /* The built-in rules' kernels: those of rules/kernels, and those that `generate` wrote. Each
     * table ends in a NULL name. */
    const solder_cpu_kernel *library_kernels, *generated_kernels;

    /* Optional: takes the place of `run`, needs no request, and refuses if the device is missing.
     */
    void (*probe)(const ExecRequest *request, ExecReport *report);
} ExecModule;

extern const ExecModule solder_exec_module;

#endif
