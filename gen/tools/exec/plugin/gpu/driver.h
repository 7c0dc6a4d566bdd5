/* What the executor for GPUs needs of an API. An address on the device is never followed. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_GPU_DRIVER_H
#define GEN_TOOLS_EXEC_PLUGIN_GPU_DRIVER_H

#include "gen/tools/exec/plugin/exec.h"

/* A plan's memory, and who watches a run in steps. */
typedef struct {
    const ExecRequest *request;
    void *arena;
    void *(*locate)(void *context, solder_id storage);
    solder_status (*stepped)(void *context, size_t command, solder_error *error);
    void *context;
} GpuHost;

typedef struct {
    const char *replay; /* "the CUDA graph" */

    /* Refuses a plan that has a command with no kernel. */
    solder_status (*check)(const ExecRequest *request, solder_error *error);

    solder_status (*allocate)(size_t bytes, char **address, solder_error *error);
    void (*free)(char *address);
    /* It waits for the copy. */
    solder_status (*copy)(char *host, char *device, size_t bytes, bool to_device,
                          solder_error *error);

    /* `*program` is destroyed whatever the result, unless it is NULL. The host outlasts it. */
    solder_status (*prepare)(const GpuHost *host, void **program, solder_error *error);
    /* It waits for the run. */
    solder_status (*run)(void *program, bool in_steps, solder_error *error);
    char *(*data)(const void *program, solder_id tensor);
    void (*destroy)(void *program);
} GpuDriver;

/* Each plug-in defines its own. */
extern const GpuDriver GPU_DRIVER;

/* The `run` of its ExecModule. */
void exec_on_gpu(const ExecRequest *request, ExecReport *report);

#endif
