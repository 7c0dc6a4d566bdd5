#include "runtime/verify/verifier.h"

static void (*const passes[])(Verifier *) = {
    solder_verify_indices, solder_verify_coverage,  solder_verify_first_writes,
    solder_verify_scratch, solder_verify_history,   solder_verify_writes,
    solder_verify_reads,   solder_verify_hidden,    solder_verify_order,
    solder_verify_races,   solder_verify_addresses, solder_verify_overlaps,
};

solder_status solder_verify(const solder_plan *plan, solder_fault_handler *handler, void *context,
                            solder_error *error)
{
    Verifier v = {.pool = solder_pool(&plan->graph->pool.allocator),
                  .plan = plan,
                  .graph = plan->graph,
                  .tensors = plan->graph->tensors.at,
                  .handler = handler,
                  .context = context,
                  .error = error};
    for (size_t i = 0; i < sizeof passes / sizeof *passes && !v.halted; i++)
        passes[i](&v);
    solder_pool_release(&v.pool);
    return v.status;
}
