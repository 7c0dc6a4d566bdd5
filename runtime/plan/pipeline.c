/* Planning from end to end: trace, match, select, order. */
#include "runtime/base/error.h"
#include "runtime/plan/select.h"

static solder_status fill(solder_plan *plan, Pool *pool, const solder_planner *planner,
                          const solder_plan_options *options, solder_error *error)
{
    Units units;
    Selection selection;
    solder_status status = solder_units_create(&units, pool, plan->graph, options->placed, error);
    if (status == SOLDER_OK)
        status = solder_select(&selection, &units, plan, planner, options, error);
    if (status != SOLDER_OK)
        return status;
    return solder_write_commands(&selection) ? SOLDER_OK : solder_fail_memory(error);
}

solder_status solder_planner_plan(const solder_planner *planner, const solder_graph *graph,
                                  const solder_plan_options *options, solder_plan **plan,
                                  solder_error *error)
{
    static const solder_plan_options defaults = {.size = sizeof defaults};
    *plan = NULL;
    options = options ? options : &defaults;
    if (options->size < sizeof *options)
        return solder_fail(error, SOLDER_INVALID, "solder_plan_options.size is not set");
    if (graph->dialect != planner->rules->dialect)
        return solder_fail(error, SOLDER_MISMATCH,
                           "the graph was not built with the op table of these rules");

    solder_plan *made = solder_plan_create(graph, options->placed);
    if (!made)
        return solder_fail_memory(error);
    Pool pool = solder_pool(&graph->pool.allocator);
    const solder_status status = fill(made, &pool, planner, options, error);
    solder_pool_release(&pool);
    if (status == SOLDER_OK)
        *plan = made;
    else
        solder_plan_destroy(made);
    return status;
}
