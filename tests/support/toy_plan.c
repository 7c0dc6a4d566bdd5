#include "tests/support/toy_plan.h"

#include <check.h>

/* Not ck_assert(), which makes a system call even when it passes. */
static void need(bool allocated)
{
    if (!allocated)
        ck_abort_msg("out of memory");
}

static void *keep(solder_plan *plan, const void *data, size_t size)
{
    void *copy = solder_pool_copy(&plan->pool, data, size);
    need(copy);
    return copy;
}

static solder_command *latest_command(solder_plan *plan)
{
    return &plan->commands.at[plan->commands.count - 1];
}

void toy_group_of(solder_plan *plan, const char *rule, const solder_id *covers, size_t count)
{
    const PlanGroup group = {rule, {plan->covers.count, (uint32_t)count}};
    need(PUSH(&plan->pool, &plan->groups, group));
    for (size_t i = 0; i < count; i++)
        need(PUSH(&plan->pool, &plan->covers, covers[i]));
}

int32_t toy_command(solder_plan *plan, const char *kernel)
{
    const uint32_t group = plan->groups.count - 1;
    const solder_command command = {
        .plan = plan,
        .kernel_name = kernel,
        .kernel = plan->groups.at[group].rule ? SOLDER_KERNEL_FIRST : SOLDER_KERNEL_NODE,
        .group = group,
        .bindings.first = plan->bindings.count,
        .scalars.first = plan->scalars.count,
        .deps.first = plan->deps.count,
    };
    need(PUSH(&plan->pool, &plan->commands, command));
    return (int32_t)plan->commands.count - 1;
}

void toy_after_of(solder_plan *plan, const int32_t *commands, size_t count)
{
    for (size_t i = 0; i < count; i++)
        need(PUSH(&plan->pool, &plan->deps, (uint32_t)commands[i]));
    latest_command(plan)->deps.count += (uint32_t)count;
}

static void add_binding(solder_plan *plan, const char *name, solder_access access, solder_id tensor,
                        int32_t scratch)
{
    const solder_parameter parameter = {
        .name = name, .index = latest_command(plan)->bindings.count++, .access = access};
    const solder_binding binding = {keep(plan, &parameter, sizeof parameter), tensor, scratch};
    need(PUSH(&plan->pool, &plan->bindings, binding));
}

void toy_read(solder_plan *plan, const char *name, solder_id tensor)
{
    add_binding(plan, name, SOLDER_READ, tensor, SOLDER_NONE);
}

void toy_write(solder_plan *plan, const char *name, solder_id tensor)
{
    add_binding(plan, name, SOLDER_WRITE, tensor, SOLDER_NONE);
}

/* The parameter is a copy in the plan's pool, so it may be changed. */
static solder_parameter *latest_parameter(solder_plan *plan)
{
    return (solder_parameter *)plan->bindings.at[plan->bindings.count - 1].parameter;
}

void toy_reuses(solder_plan *plan, const char *name)
{
    const char *const names[] = {name, NULL};
    latest_parameter(plan)->reuses = keep(plan, names, sizeof names);
}

void toy_overlaps(solder_plan *plan, const char *name)
{
    const char *const names[] = {name, NULL};
    latest_parameter(plan)->overlaps = keep(plan, names, sizeof names);
}

int32_t toy_scratch(solder_plan *plan, int64_t count, solder_id encodes)
{
    const int64_t bytes = count * (int64_t)sizeof(float);
    const PlanScratch scratch = {.type = TOY_F32,
                                 .encodes = encodes,
                                 .ne = {count, 1, 1, 1},
                                 .nb = {sizeof(float), bytes, bytes, bytes},
                                 .bytes = bytes,
                                 .offset = NO_OFFSET};
    need(PUSH(&plan->pool, &plan->scratch, scratch));
    return (int32_t)plan->scratch.count - 1;
}

void toy_bind_scratch(solder_plan *plan, const char *name, solder_access access, int32_t scratch)
{
    add_binding(plan, name, access, SOLDER_NONE, scratch);
}

int32_t toy_unfused(solder_plan *plan, solder_id node)
{
    const solder_tensor *tensor = &plan->graph->tensors.at[node];
    const solder_op_info *op = solder_dialect_op(plan->graph->dialect, tensor->op);
    toy_group(plan, NULL, node);
    const int32_t command = toy_command(plan, op->name);
    for (uint32_t i = 0; i < tensor->src_count; i++)
        if (tensor->reads >> i & 1U)
            toy_read(plan, i < op->operand_count ? op->operands[i] : "src", tensor->src[i]);
    toy_write(plan, "out", node);
    return command;
}

solder_plan *toy_serial_plan(const solder_graph *graph, bool placed)
{
    solder_plan *plan = solder_plan_create(graph, placed);
    need(plan);
    for (uint32_t node = 0; node < graph->tensors.count; node++) {
        if (!(graph->tensors.at[node].flags & SOLDER_COMPUTES))
            continue;
        const int32_t command = toy_unfused(plan, (solder_id)node);
        if (command > 0)
            toy_after(plan, command - 1);
    }
    return plan;
}
