/* Where a plan runs. The data, the reference and the comparison are the same for every device. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_EXECUTOR_H
#define GEN_TOOLS_EXEC_PLUGIN_EXECUTOR_H

#include "gen/tools/exec/plugin/judge.h"

/* What a device works from. It reports faults in `report->error`. */
typedef struct {
    const ExecRequest *request;
    ExecReport *report;
    const Model *model;
    Memory *memory;
} Job;

typedef struct {
    /* Called before the model has data, to reserve host memory and to refuse what cannot run. */
    solder_status (*open)(const Job *job, void **self);

    /* Gives the leaves their first values: see model_leaf_data(). It comes before each run. */
    solder_status (*load)(void *self);

    /* Runs the plan to its end. With a judge, calls judge_command() after each command. */
    solder_status (*run)(void *self, const Judge *judge);

    /* After a run: a tensor's first byte in host memory, or NULL if nothing has kept it. */
    const char *(*fetch)(void *self, solder_id tensor);

    /* Writes the events since the last call in Chrome's trace format, and forgets them. */
    solder_status (*write_trace)(void *self, FILE *file);

    /* Called even if `open` failed, unless it left `self` NULL. */
    void (*close)(void *self);
} Executor;

/* Solder's scheduler, with ggml for the unfused nodes. */
extern const Executor CPU_EXECUTOR;

/* Runs a request on a device; see ExecModule. */
void exec_on_device(const Executor *device, const ExecRequest *request, ExecReport *report);

#endif
