/* What the preloaded library tells a module of a program's calls to ggml. */
#ifndef GEN_TOOLS_PRELOAD_PLUGIN_INTERCEPTOR_H
#define GEN_TOOLS_PRELOAD_PLUGIN_INTERCEPTOR_H

#include "gen/tools/preload/shared_state.h"
#include "runtime/base/error.h"

#include <ggml-backend.h>
#include <ggml-cpu.h>
#include <stdarg.h>
#include <stdio.h>

typedef enum ggml_status CpuCompute(struct ggml_cgraph *graph, struct ggml_cplan *cplan);
typedef enum ggml_status BackendCompute(ggml_backend_t backend, struct ggml_cgraph *graph);
typedef void BackendFree(ggml_backend_t backend);

/* Any thread may call these, and any but the first may be NULL. */
typedef struct {
    /* Called once, before any other thread gets past a hook. Its own calls to ggml reach the rest.
     * After false, the program runs untouched. */
    bool (*start)(SharedState *shared);

    /* How many tensors a new scheduler should have room for, given what the program asks. */
    size_t (*size_scheduler)(size_t asked);
    void (*scheduler_made)(ggml_backend_sched_t scheduler, size_t asked);
    void (*scheduler_freed)(ggml_backend_sched_t scheduler);
    void (*scheduler_reserves)(ggml_backend_sched_t scheduler); /* told before `arrange` */
    void (*scheduler_watched)(ggml_backend_sched_t scheduler, bool has_callback);

    /* Returns the graph for the scheduler to allocate, and so to compute, in place of this one. */
    struct ggml_cgraph *(*arrange)(ggml_backend_sched_t scheduler, struct ggml_cgraph *graph);

    /* Told before a scheduler computes a graph, which it may not have allocated yet. */
    void (*scheduler_starts)(ggml_backend_sched_t scheduler, struct ggml_cgraph *graph);

    /* Stands in for the CPU backend's `compute`. */
    enum ggml_status (*compute_on_cpu)(struct ggml_cgraph *graph, struct ggml_cplan *cplan,
                                       CpuCompute *compute);

    /* Stand in for ggml_backend_graph_compute_async() and ggml_backend_free(), on any backend. */
    enum ggml_status (*compute_on_backend)(ggml_backend_t backend, struct ggml_cgraph *graph,
                                           BackendCompute *compute);
    void (*free_backend)(ggml_backend_t backend, BackendFree *release);

    /* Told of a graph or a slice that was computed, perhaps more than once for one run. */
    void (*computed)(struct ggml_cgraph *graph);
} Interceptor;

extern const Interceptor solder_interceptor;

/* Prints an error, and counts it. These libraries are part of the command, so they may print. */
SOLDER_PRINTF(2, 3) static inline void print_fault(SharedState *shared, const char *format, ...)
{
    enum { MOST_PRINTED = 20 };
    char message[PATH_MAX + sizeof(solder_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (shared->faults++ < MOST_PRINTED)
        fprintf(stderr, "solder: error: %s\n", message);
}

#endif
