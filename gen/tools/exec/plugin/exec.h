/* The module behind `solder exec`: runs a plan and its graph on the same data, and compares them.
 * This header needs no ggml. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_EXEC_H
#define GEN_TOOLS_EXEC_PLUGIN_EXEC_H

#include <solder/provider.h>
#include <stdatomic.h>
#include <stdio.h>

/* What becomes of ordinary data, which is spread evenly with a mean square of 1. */
typedef enum {
    DATA_ORDINARY,
    DATA_SCALED,      /* times `amount` */
    DATA_OUTLIERS,    /* a few elements of each row times `amount` */
    DATA_SHIFTED,     /* plus `amount` */
    DATA_TIES,        /* rounded to halves */
    DATA_ZERO_ROWS,   /* every other row is zeros */
    DATA_MASKED,      /* minus infinity for part of each row */
    DATA_MASKED_ROWS, /* minus infinity for every other row of an attention's mask */
    DATA_SPRINKLED,   /* `amount` for one element in every other row */
    DATA_LAST_INDICES /* indices start with the last and the first, and positions go far */
} ExecDataKind;

/* A leaf that has a range keeps to it, whatever the kind. */
typedef struct {
    double low, high; /* equal for none */
    int64_t columns;  /* of the rows in which the graph reads it */
} ExecLeaf;

typedef struct {
    ExecDataKind kind;
    double amount;
    solder_id only;         /* the leaf that gets it; or SOLDER_NONE for all that it suits */
    const ExecLeaf *leaves; /* by tensor; NULL except in a trial */
} ExecData;

typedef struct {
    char *data;
    size_t bytes;
} ExecBytes;

/* Returns the size of the variables of a user's kernels and of the allocations that those lead to,
 * and copies them if there is room. No kernel may be running. */
typedef size_t ExecOwnMemory(char *copy, size_t room);

typedef struct {
    const solder_plan *plan;         /* verified, and with its memory assigned */
    const solder_provider *provider; /* for its fused commands, and on a GPU for the others too */
    size_t threads;                  /* 0 for one on each core */
    uint64_t seed;
    bool timed;
    FILE *trace; /* optional: for the last timed run; not on a GPU */

    /* A trial of `solder test` runs once, on `data`, and is judged as trial.h says. On a CPU its
     * fused commands are run as cpu/audit.h says, unless it is `threaded`. */
    bool is_trial, threaded;
    ExecData data;
    ExecOwnMemory *own_memory; /* optional */
    double most_work;          /* multiplications in one node, past which it is refused; or 0 */
    long most_seconds;         /* of CPU time, past which exec_launch() ends it; or 0 */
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

typedef enum {
    FAULT_DISTANCE, /* from ggml, by `error`. The rest are a trial's */
    FAULT_VALUE,    /* more than `allowed` from `precise` */
    FAULT_AVERAGE,  /* no element is, but they are too far off on average */
    FAULT_ROUNDING, /* or they are rounded towards zero, or away from it */
    FAULT_INDEX,    /* a rank is out of range, or repeats another */
    FAULT_RANK      /* a rank passes over a better key */
} ExecFault;

/* How far the plan's value of a tensor is from ggml's. */
typedef struct {
    solder_id tensor; /* SOLDER_NONE if nothing was compared */
    int32_t command;  /* that wrote it; SOLDER_NONE for an output or a cache after the run */
    double error, tolerance;
    int64_t element; /* the worst one; in a trial, the first that is wrong */
    double got, expected;
    ExecFault fault;
    double precise, allowed;
    int64_t wrong; /* elements */
} ExecFinding;

enum { MOST_SAMPLES = 6, SAMPLED_ELEMENTS = 8 };

/* The first elements of a leaf. */
typedef struct {
    solder_id leaf;
    int count; /* 0 for no sample */
    float values[SAMPLED_ELEMENTS];
} ExecSample;

/* Zero it. It is kept up to date throughout, and holds no pointer, so another process may watch. */
typedef struct {
    _Atomic(ExecStage) stage;
    atomic_size_t done, total; /* of the stage */
    solder_id culprit;         /* after a crash: the node that was being computed, or SOLDER_NONE */

    ExecVerdict verdict;
    bool timed_out;
    solder_error error;               /* why it was refused or failed, or ggml's last words */
    ExecFinding finding;              /* the first past its tolerance, or else the nearest to it */
    ExecFinding drift;                /* the worst output or cache when errors are left to add up */
    ExecSample samples[MOST_SAMPLES]; /* in a trial: of the first leaves */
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
