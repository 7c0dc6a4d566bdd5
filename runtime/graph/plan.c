#include "runtime/graph/plan.h"

solder_plan *solder_plan_create(const solder_graph *graph, bool placed)
{
    Pool pool = solder_pool(&graph->pool.allocator);
    solder_plan *plan = solder_pool_alloc(&pool, 1, sizeof *plan);
    if (plan)
        *plan = (solder_plan){.pool = pool, .graph = graph, .placed = placed};
    return plan;
}

void solder_plan_destroy(solder_plan *plan)
{
    if (plan)
        solder_pool_release(&plan->pool);
}

const solder_graph *solder_plan_graph(const solder_plan *plan)
{
    return plan->graph;
}

bool solder_plan_is_placed(const solder_plan *plan)
{
    return plan->placed;
}

size_t solder_plan_count(const solder_plan *plan)
{
    return plan->commands.count;
}

const solder_command *solder_plan_at(const solder_plan *plan, size_t index)
{
    return &plan->commands.at[index];
}

size_t solder_plan_group_count(const solder_plan *plan)
{
    return plan->groups.count;
}

const char *solder_plan_group_rule(const solder_plan *plan, size_t group)
{
    return plan->groups.at[group].rule;
}

const solder_id *solder_plan_group_covers(const solder_plan *plan, size_t group, size_t *count)
{
    const Range covers = plan->groups.at[group].covers;
    *count = covers.count;
    return covers.count ? &plan->covers.at[covers.first] : NULL;
}

size_t solder_plan_scratch_count(const solder_plan *plan)
{
    return plan->scratch.count;
}

int64_t solder_plan_scratch_bytes(const solder_plan *plan, int32_t scratch)
{
    return plan->scratch.at[scratch].bytes;
}

const solder_plan *solder_command_plan(const solder_command *command)
{
    return command->plan;
}

uint32_t solder_command_kernel(const solder_command *command)
{
    return command->kernel;
}

const char *solder_command_kernel_name(const solder_command *command)
{
    return command->kernel_name;
}

size_t solder_command_group(const solder_command *command)
{
    return command->group;
}

const char *solder_command_rule(const solder_command *command)
{
    return solder_plan_group_rule(command->plan, command->group);
}

solder_id solder_command_node_id(const solder_command *command)
{
    size_t count;
    const solder_id *covers = solder_plan_group_covers(command->plan, command->group, &count);
    return covers ? covers[count - 1] : SOLDER_NONE;
}

void *solder_command_node(const solder_command *command)
{
    return solder_graph_host(command->plan->graph, solder_command_node_id(command));
}

const uint32_t *solder_command_deps(const solder_command *command, size_t *count)
{
    *count = command->deps.count;
    return command->deps.count ? &command->plan->deps.at[command->deps.first] : NULL;
}

bool solder_command_needs_barrier(const solder_command *command, size_t *since)
{
    const solder_plan *plan = command->plan;
    for (uint32_t i = 0; i < command->deps.count; i++) {
        if (plan->deps.at[command->deps.first + i] >= *since) {
            *since = (size_t)(command - plan->commands.at);
            return true;
        }
    }
    return false;
}

size_t solder_command_binding_count(const solder_command *command)
{
    return command->bindings.count;
}

const solder_binding *solder_command_binding(const solder_command *command, size_t index)
{
    return &command->plan->bindings.at[command->bindings.first + index];
}

size_t solder_command_find(const solder_command *command, size_t parameter, size_t *count)
{
    const solder_binding *all = command->plan->bindings.at;
    const size_t start = command->bindings.first, end = start + command->bindings.count;
    size_t first = start;
    while (first < end && all[first].parameter->index < parameter)
        first++;
    size_t past = first;
    while (past < end && all[past].parameter->index == parameter)
        past++;
    *count = past - first;
    return first - start;
}

void *solder_command_host(const solder_command *command, size_t parameter, size_t element)
{
    size_t count;
    const size_t first = solder_command_find(command, parameter, &count);
    if (element >= count)
        return NULL;
    return solder_graph_host(command->plan->graph,
                             solder_command_binding(command, first + element)->tensor);
}

size_t solder_command_scalar_count(const solder_command *command)
{
    return command->scalars.count;
}

int64_t solder_command_int(const solder_command *command, size_t index)
{
    if (index >= command->scalars.count)
        return 0;
    const solder_passed *scalar = &command->plan->scalars.at[command->scalars.first + index];
    return scalar->kind == SOLDER_PASSED_FLOAT ? 0 : scalar->value.integer;
}

double solder_command_float(const solder_command *command, size_t index)
{
    if (index >= command->scalars.count)
        return 0.0;
    const solder_passed *scalar = &command->plan->scalars.at[command->scalars.first + index];
    return scalar->kind == SOLDER_PASSED_FLOAT ? scalar->value.real : 0.0;
}

void *solder_command_passed_node(const solder_command *command, size_t index)
{
    const solder_graph *graph = command->plan->graph;
    const int64_t id = solder_command_int(command, index);
    const bool is_tensor = index < command->scalars.count && id >= 0 && id < graph->tensors.count;
    return is_tensor ? graph->details.at[id].host : NULL;
}

bool solder_command_reads_constant(const solder_command *command, size_t index)
{
    const solder_tensor *tensors = command->plan->graph->tensors.at;
    const solder_id id = solder_command_binding(command, index)->tensor;
    const solder_tensor *base = id == SOLDER_NONE ? NULL : &tensors[tensors[id].base];
    return base && base->op == SOLDER_OP_LEAF && !(base->flags & SOLDER_REWRITTEN);
}

const char *solder_binding_name(const solder_binding *binding)
{
    return binding->parameter->name;
}

solder_access solder_binding_access(const solder_binding *binding)
{
    return binding->parameter->access;
}

solder_id solder_binding_tensor(const solder_binding *binding)
{
    return binding->tensor;
}

int32_t solder_binding_scratch(const solder_binding *binding)
{
    return binding->scratch;
}
