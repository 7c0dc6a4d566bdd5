/* `solder run --check`: runs a plan one group at a time, and each fused group twice, first as
 * ggml's own nodes. The program goes on with the kernels' results. */
#ifndef GEN_TOOLS_RUN_PLUGIN_CHECK_H
#define GEN_TOOLS_RUN_PLUGIN_CHECK_H

#include "gen/tools/preload/plugin/interceptor.h"

#include <solder/plan.h>

/* Zero it, and set the first two. */
typedef struct {
    SharedState *shared;
    ggml_backend_t backend;       /* NULL for the CPU */
    ggml_backend_buffer_t buffer; /* for ggml's results */
} Checker;

/* The host's tensors must have the addresses that the plan gives them. Each function queues its
 * work behind the backend's, and returns false if it failed. */
typedef struct {
    const solder_plan *plan;
    void *context;
    bool (*run_node)(void *context, struct ggml_tensor *node);
    bool (*run_command)(void *context, size_t command);
} CheckedRun;

/* True until a group has differed, or as many batches as were asked for have been checked. */
static inline bool solder_is_checking(const SharedState *shared)
{
    return shared->batches_to_check > 0 && shared->check.batches <= shared->batches_to_check &&
           !shared->check.differed;
}

/* Reports the first group that differs. Returns whether the whole plan ran. */
bool solder_check_plan(Checker *checker, const CheckedRun *run);

/* Within the backend's memory, after a plan was checked. Returns false if memory runs out. */
bool solder_checker_copy(const Checker *checker, void *to, const void *from, size_t bytes);

void solder_checker_release(Checker *checker);

#endif
