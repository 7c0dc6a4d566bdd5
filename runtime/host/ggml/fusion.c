#include "runtime/host/ggml/fusion.h"

#include "runtime/base/error.h"
#include "runtime/base/sized.h"

solder_status solder_ggml_create(const solder_rules *rules, const solder_ggml_options *options,
                                 solder_ggml **fusion, solder_error *error)
{
    static const solder_ggml_options defaults = {.size = sizeof defaults};
    *fusion = NULL;
    options = options ? options : &defaults;
    solder_ggml_options widened;
    options = SOLDER_WIDEN(solder_ggml_options, options, limit, &widened);
    if (!options)
        return solder_fail(error, SOLDER_INVALID, "solder_ggml_options.size is not set");
    if ((unsigned)options->order > SOLDER_GGML_UNCHANGED)
        return solder_fail(error, SOLDER_INVALID, "solder_ggml_options.order is not an order");

    Pool pool = solder_pool(options->allocator);
    solder_ggml *created = solder_pool_alloc(&pool, 1, sizeof *created);
    if (!created)
        return solder_fail_memory(error);
    *created = (solder_ggml){.pool = pool, .options = *options, .rules = rules};
    created->options.allocator = &created->pool.allocator;
    solder_status status =
        solder_planner_create(rules, options->allocator, &created->planner, error);
    created->fired =
        solder_pool_zeroed(&created->pool, solder_rules_count(rules), sizeof(uint64_t));
    if (status == SOLDER_OK && !created->fired)
        status = solder_fail_memory(error);
    if (status == SOLDER_OK)
        status = solder_describer_init(&created->describer, solder_rules_dialect(rules),
                                       &created->options, error);
    if (status != SOLDER_OK) {
        solder_ggml_destroy(created);
        return status;
    }
    *fusion = created;
    return SOLDER_OK;
}

void solder_ggml_destroy(solder_ggml *fusion)
{
    if (!fusion)
        return;
    solder_ggml_forget(fusion);
    solder_planner_destroy(fusion->planner);
    solder_pool_release(&fusion->pool);
}

bool solder_ggml_enable(solder_ggml *fusion, const char *rule, bool enabled)
{
    solder_ggml_forget(fusion);
    return solder_planner_enable(fusion->planner, rule, enabled);
}

const solder_error *solder_ggml_error(const solder_ggml *fusion)
{
    return &fusion->error;
}
