/* Which storages and scratch need room, who uses each, and from when to when. */
#include "runtime/plan/memory.h"

typedef struct {
    uint32_t life, command;
} Use;

typedef struct {
    Lifetimes *result;
    Pool *pool;
    const solder_plan *plan;
    uint32_t *life_of; /* for each tensor and then each scratch: its life plus 1, or 0 */
    VECTOR(Use) uses;  /* by command */
} LifetimeBuilder;

static bool needs_room(const solder_plan *plan, const solder_binding *binding)
{
    if (binding->tensor == SOLDER_NONE)
        return true;
    const solder_tensor *tensors = plan->graph->tensors.at;
    return !plan->placed && tensors[tensors[binding->tensor].base].op != SOLDER_OP_LEAF;
}

static Life describe(const solder_plan *plan, const solder_binding *binding)
{
    Life life = {.tensor = SOLDER_NONE, .scratch = binding->scratch};
    if (binding->tensor == SOLDER_NONE) {
        life.bytes = plan->scratch.at[binding->scratch].bytes;
    } else {
        life.tensor = plan->graph->tensors.at[binding->tensor].base;
        life.bytes = plan->graph->tensors.at[life.tensor].bytes;
    }
    return life;
}

static bool writes_whole(const solder_plan *plan, const solder_binding *binding, const Life *life)
{
    if (binding->parameter->access != SOLDER_WRITE)
        return false;
    if (binding->tensor == SOLDER_NONE)
        return true;
    const solder_tensor *window = &plan->graph->tensors.at[binding->tensor];
    return window->bytes == life->bytes && (window->flags & SOLDER_DENSE);
}

/* Until the users are listed, `users.first` holds the latest. */
static bool note_binding(LifetimeBuilder *s, uint32_t command, const solder_binding *binding)
{
    const solder_graph *graph = s->plan->graph;
    uint32_t *slot = binding->tensor == SOLDER_NONE
                         ? &s->life_of[graph->tensors.count + (uint32_t)binding->scratch]
                         : &s->life_of[graph->tensors.at[binding->tensor].base];
    if (*slot == 0) {
        if (!PUSH(s->pool, &s->result->lives, describe(s->plan, binding)))
            return false;
        *slot = s->result->lives.count;
    }
    Life *life = &s->result->lives.at[*slot - 1];
    if (life->users.count == 0 || life->users.first != command) {
        life->users = (Range){command, life->users.count + 1};
        if (!PUSH(s->pool, &s->uses, (Use){*slot - 1, command}))
            return false;
    }
    life->starts_whole |= life->users.count == 1 && writes_whole(s->plan, binding, life);
    return true;
}

static bool note_bindings(LifetimeBuilder *s)
{
    for (uint32_t command = 0; command < s->plan->commands.count; command++) {
        const Range bindings = s->plan->commands.at[command].bindings;
        for (uint32_t i = 0; i < bindings.count; i++) {
            const solder_binding *binding = &s->plan->bindings.at[bindings.first + i];
            if (needs_room(s->plan, binding) && !note_binding(s, command, binding))
                return false;
        }
    }
    return true;
}

/* The host may mark any view of a storage. */
static void note_host_uses(const LifetimeBuilder *s)
{
    const solder_graph *graph = s->plan->graph;
    for (uint32_t id = 0; id < graph->tensors.count; id++) {
        const solder_tensor *tensor = &graph->tensors.at[id];
        if (s->life_of[tensor->base] == 0)
            continue;
        Life *life = &s->result->lives.at[s->life_of[tensor->base] - 1];
        life->is_input |= (tensor->flags & SOLDER_INPUT) != 0;
        life->is_output |= (tensor->flags & SOLDER_OUTPUT) != 0;
    }
}

static bool list_users(const LifetimeBuilder *s)
{
    Lifetimes *result = s->result;
    result->users = solder_pool_alloc(s->pool, s->uses.count, sizeof *result->users);
    if (!result->users)
        return false;
    uint32_t end = 0;
    for (uint32_t i = 0; i < result->lives.count; i++) {
        end += result->lives.at[i].users.count;
        result->lives.at[i].users.first = end;
    }
    for (uint32_t i = s->uses.count; i-- > 0;)
        result->users[--result->lives.at[s->uses.at[i].life].users.first] = s->uses.at[i].command;
    return true;
}

static void add_event(Lifetimes *result, uint32_t life, bool is_birth)
{
    result->events.at[result->events.count++] = (LifeEvent){life, is_birth};
}

/* Returns where the next command's uses start. */
static uint32_t add_command_events(const LifetimeBuilder *s, uint32_t first)
{
    Lifetimes *result = s->result;
    const uint32_t command = s->uses.at[first].command;
    uint32_t end = first;
    for (; end < s->uses.count && s->uses.at[end].command == command; end++) {
        const Life *life = &result->lives.at[s->uses.at[end].life];
        if (!life->is_input && result->users[life->users.first] == command)
            add_event(result, s->uses.at[end].life, true);
    }
    for (uint32_t i = first; i < end; i++) {
        const Life *life = &result->lives.at[s->uses.at[i].life];
        if (!life->is_output && result->users[life->users.first + life->users.count - 1] == command)
            add_event(result, s->uses.at[i].life, false);
    }
    return end;
}

static bool list_events(const LifetimeBuilder *s)
{
    Lifetimes *result = s->result;
    if (!RESERVE(s->pool, &result->events, (size_t)2 * result->lives.count))
        return false;
    for (uint32_t i = 0; i < result->lives.count; i++)
        if (result->lives.at[i].is_input)
            add_event(result, i, true);
    for (uint32_t use = 0; use < s->uses.count;)
        use = add_command_events(s, use);
    for (uint32_t i = 0; i < result->lives.count; i++)
        if (result->lives.at[i].is_output)
            add_event(result, i, false);
    return true;
}

bool solder_memory_find_lifetimes(Lifetimes *lifetimes, Pool *pool, const solder_plan *plan)
{
    *lifetimes = (Lifetimes){.commands = plan->commands.count};
    LifetimeBuilder survey = {.result = lifetimes, .pool = pool, .plan = plan};
    survey.life_of = solder_pool_zeroed(
        pool, (size_t)plan->graph->tensors.count + plan->scratch.count, sizeof *survey.life_of);
    if (!survey.life_of || !note_bindings(&survey))
        return false;
    note_host_uses(&survey);
    return list_users(&survey) && list_events(&survey);
}
