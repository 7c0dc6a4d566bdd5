/* The small mistakes that another planner might make. */
#include "runtime/graph/plan.h"
#include "tests/property/machine.h"

typedef bool Mutation(solder_plan *plan, solder_command *command, Random *random);

static uint32_t any_in(Range range, Random *random)
{
    return range.first + (uint32_t)below(random, (int)range.count);
}

static bool drop_dep(solder_plan *plan, solder_command *command, Random *random)
{
    if (command->deps.count == 0)
        return false;
    const uint32_t dropped = any_in(command->deps, random);
    plan->deps.at[dropped] = plan->deps.at[command->deps.first + --command->deps.count];
    return true;
}

/* Lists a command before the one before it, and reverses any dep between them. */
static bool overtake(solder_plan *plan, solder_command *command, Random *random)
{
    (void)random;
    const uint32_t later = (uint32_t)(command - plan->commands.at), earlier = later - 1;
    if (later == 0)
        return false;
    const solder_command overtaken = command[-1];
    command[-1] = *command;
    *command = overtaken;
    const Range deps = command[-1].deps;
    for (uint32_t i = deps.first + deps.count; i-- > deps.first;)
        if (plan->deps.at[i] == earlier)
            plan->deps.at[i] = plan->deps.at[deps.first + --command[-1].deps.count];
    for (uint32_t i = 0; i < plan->deps.count; i++)
        if (plan->deps.at[i] == earlier)
            plan->deps.at[i] = later;
    return true;
}

static bool drop_binding(solder_plan *plan, solder_command *command, Random *random)
{
    if (command->bindings.count == 0)
        return false;
    const uint32_t dropped = any_in(command->bindings, random);
    plan->bindings.at[dropped] =
        plan->bindings.at[command->bindings.first + --command->bindings.count];
    return true;
}

/* Prefers another tensor on the same storage, which is the hardest to tell from the right one. */
static bool rebind(solder_plan *plan, solder_command *command, Random *random)
{
    if (command->bindings.count == 0)
        return false;
    solder_binding *binding = &plan->bindings.at[any_in(command->bindings, random)];
    const solder_tensor *tensors = plan->graph->tensors.at;
    const solder_id old = binding->tensor;
    if (old == SOLDER_NONE)
        return false;
    for (int tries = below(random, 100); tries >= 0; tries--) {
        binding->tensor = below(random, (int)plan->graph->tensors.count);
        if (binding->tensor != old && tensors[binding->tensor].base == tensors[old].base)
            break;
    }
    return binding->tensor != old;
}

static bool forbid_overlap(solder_plan *plan, solder_command *command, Random *random)
{
    static const solder_parameter strict = {.name = "strict", .access = SOLDER_WRITE};
    if (command->bindings.count == 0)
        return false;
    solder_binding *binding = &plan->bindings.at[any_in(command->bindings, random)];
    if (!binding->parameter->reuses && !binding->parameter->overlaps)
        return false;
    binding->parameter = &strict;
    return true;
}

/* Passes an unfused node off as a kernel, which is trusted less. */
static bool claim_rule(solder_plan *plan, solder_command *command, Random *random)
{
    (void)random;
    const bool unfused = !plan->groups.at[command->group].rule;
    plan->groups.at[command->group].rule = "claimed";
    return unfused;
}

static bool move_in_arena(solder_plan *plan, solder_command *command, Random *random)
{
    if (!plan->arena_offsets || command->bindings.count == 0)
        return false;
    const solder_binding *binding = &plan->bindings.at[any_in(command->bindings, random)];
    int64_t *offset = binding->tensor == SOLDER_NONE
                          ? &plan->scratch.at[binding->scratch].offset
                          : &plan->arena_offsets[plan->graph->tensors.at[binding->tensor].base];
    if (*offset == NO_OFFSET)
        return false;
    *offset = 16 * (int64_t)below(random, (int)plan->arena_bytes / 16);
    return true;
}

const char *mutate_plan(solder_plan *plan, Random *random)
{
    static const struct {
        Mutation *apply;
        const char *name;
    } mutations[] = {{drop_dep, "a dep dropped"},
                     {overtake, "two commands exchanged"},
                     {drop_binding, "a binding dropped"},
                     {rebind, "another tensor bound"},
                     {forbid_overlap, "leave to overlap taken away"},
                     {claim_rule, "an unfused node given a rule"},
                     {move_in_arena, "an offset moved"}};
    if (plan->commands.count == 0)
        return NULL;
    const int pick = below(random, sizeof mutations / sizeof *mutations);
    solder_command *command = &plan->commands.at[below(random, (int)plan->commands.count)];
    return mutations[pick].apply(plan, command, random) ? mutations[pick].name : NULL;
}
