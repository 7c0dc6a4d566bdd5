/* Planning from end to end: trace, match, select, order. */
#include "runtime/base/error.h"
#include "runtime/base/sized.h"
#include "runtime/graph/provider.h"
#include "runtime/plan/select.h"

static solder_status fill(solder_plan *plan, const solder_planner *planner,
                          const solder_plan_options *options, Aim aim, solder_error *error)
{
    Pool pool = solder_pool(&plan->pool.allocator);
    Units units;
    Selection selection;
    solder_status status = solder_units_create(&units, &pool, plan->graph, options->placed, error);
    if (status == SOLDER_OK)
        status = solder_select(&selection, &units, plan, planner, options, aim, error);
    if (status == SOLDER_OK && aim == TO_PLAN && !solder_write_commands(&selection))
        status = solder_fail_memory(error);
    solder_pool_release(&pool);
    return status;
}

/* Planning skips what is sure to be refused. To tell an observer of that, it selects once more
 * with no short cuts, into a plan that is thrown away. */
static solder_status explain(const solder_graph *graph, const solder_planner *planner,
                             const solder_plan_options *options, solder_error *error)
{
    solder_plan *draft = solder_plan_create(graph, options->placed);
    const solder_status status =
        draft ? fill(draft, planner, options, TO_EXPLAIN, error) : solder_fail_memory(error);
    solder_plan_destroy(draft);
    return status;
}

solder_status solder_planner_plan(const solder_planner *planner, const solder_graph *graph,
                                  const solder_plan_options *options, solder_plan **plan,
                                  solder_error *error)
{
    static const solder_plan_options defaults = {.size = sizeof defaults};
    *plan = NULL;
    options = options ? options : &defaults;
    solder_plan_options widened;
    options = SOLDER_WIDEN(solder_plan_options, options, observer, &widened);
    if (!options)
        return solder_fail(error, SOLDER_INVALID, "solder_plan_options.size is not set");
#ifndef SOLDER_WITHOUT_PROVIDERS
    if (solder_provider_check(options->provider, error) != SOLDER_OK)
        return SOLDER_INVALID;
#endif
    if (graph->dialect != planner->rules->dialect)
        return solder_fail(error, SOLDER_MISMATCH,
                           "the graph was not built with the op table of these rules");
    solder_error why;
    if (solder_dialect_check_release(graph->dialect, graph->release, &why) ==
        SOLDER_RELEASE_TOO_OLD)
        return solder_fail(error, SOLDER_MISMATCH, "%s", why.message);

    solder_plan *made = solder_plan_create(graph, options->placed);
    if (!made)
        return solder_fail_memory(error);
    solder_status status = fill(made, planner, options, TO_PLAN, error);
#ifndef SOLDER_WITHOUT_OBSERVERS
    if (status == SOLDER_OK && options->observe)
        status = explain(graph, planner, options, error);
#endif
    if (status == SOLDER_OK)
        *plan = made;
    else
        solder_plan_destroy(made);
    return status;
}
