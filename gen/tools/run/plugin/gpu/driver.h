/* All that taking over a backend's graphs needs of a GPU. ../cuda/ is the one for CUDA, in a module
 * of its own, and the tests have one that runs on the CPU. */
#ifndef GEN_TOOLS_RUN_PLUGIN_GPU_DRIVER_H
#define GEN_TOOLS_RUN_PLUGIN_GPU_DRIVER_H

#include "gen/tools/run/plugin/gpu/chain.h"
#include "gen/tools/run/plugin/loaded_rules.h"
#include "runtime/graph/provider.h"

typedef struct Gpu Gpu; /* serves one backend, and so one thread at a time */
typedef struct Recording Recording;

/* A command of Solder's, ready to launch. */
typedef struct {
    solder_call call;
    ReadyKernel kernel;
} ReadyCommand;

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
} Copy;

/* What to record: the steps one after another, and then the copies. */
typedef struct Script Script;
struct Script {
    const solder_plan *plan;
    Steps steps;
    ReadyCommand *commands; /* by number; all zeros for an unfused one */
    VECTOR(Copy) copies;
    int32_t first_label; /* a kernel that meets a bad index gives this plus its command's number */

    /* Has ggml put the nodes of an unfused step on the backend's own stream. */
    enum ggml_status (*hand_over)(Script *script, const Step *step);
};

/* What was recorded. */
typedef struct {
    size_t nodes, early_edges, full_edges;
    bool *enters_early; /* by step; the caller zeroes it */
    bool was_updated;   /* and not built anew */
} RecordingFacts;

/* Whatever runs is ordered with the backend's own work, as if ggml had queued it. */
typedef struct {
    /* Called once. Returns a chain of providers that ends in `last`, or NULL with the error. */
    const solder_provider *(*open_kernels)(const LoadedRules *loaded, const solder_provider *last,
                                           solder_error *error);

    /* `memory` lies on the backend's device. Close the result whatever the status. */
    solder_status (*open)(ggml_backend_t backend, const void *memory, Gpu **gpu,
                          solder_error *error);
    void (*close)(Gpu *gpu);

    /* Makes it the device for which this thread prepares and records kernels. */
    solder_status (*select)(Gpu *gpu, solder_error *error);

    /* Waits until a kernel that was prepared is compiled and loaded. */
    solder_status (*finish_kernel)(const ReadyKernel *kernel, solder_error *error);

    /* Runs nothing. `*recording` is NULL, or an older one to reuse. Discard it either way. */
    solder_status (*record)(Gpu *gpu, Script *script, Recording **recording, RecordingFacts *facts,
                            solder_error *error);
    void (*discard)(Recording *recording);

    /* `*started` tells whether anything may have run, even after a failure. */
    solder_status (*replay)(Gpu *gpu, Recording *recording, bool *started, solder_error *error);

    /* Runs one fused command, with no recording. */
    solder_status (*run_command)(Gpu *gpu, const Script *script, size_t command,
                                 solder_error *error);

    /* The label of a command that met a bad index since the last call, or SOLDER_NONE. */
    int32_t (*take_fault)(Gpu *gpu);
} GpuDriver;

extern const GpuDriver solder_gpu_driver;

#endif
