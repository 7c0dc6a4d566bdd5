#include "gen/kernel/reuses.h"

#include <string.h>

static bool is_on(const Port *port, const Binding *binding)
{
    return port->array && !port->is_map && port->array->binding == binding;
}

static bool any_is_on(const PortList *ports, const Binding *binding)
{
    for (size_t i = 0; i < ports->count; i++)
        if (is_on(ports->at[i], binding))
            return true;
    return false;
}

/* Every workgroup of a product reads all of its weights, its indices and its input. */
static bool is_read_elsewhere(const ComposedKernel *kernel, const KernelIr *stage,
                              const Binding *input)
{
    for (size_t i = 0; i < kernel->products.count; i++)
        if (stage == kernel->stages.at[0] || input == kernel->products.at[i].weights ||
            input == kernel->products.at[i].ids)
            return true;
    for (size_t i = 0; i < kernel->stages.count; i++) {
        const KernelIr *other = kernel->stages.at[i];
        for (size_t k = 0; k < other->ports.count && other != stage; k++)
            if (is_on(other->ports.at[k], input))
                return true;
    }
    return false;
}

/* Whether a port may both pass over some elements and repeat others. Its array can then be as large
 * as a result, and yet be read in another order. */
static bool skips_and_repeats(const Port *port)
{
    bool skips = false, repeats = false;
    for (; port; port = port->outer) {
        skips |= port->crops || port->kind == ADDRESS_HALF;
        repeats |= port->kind == ADDRESS_AXES;
    }
    return skips && repeats;
}

/* Behind a map that is absent, every position leads to the first element. */
static bool may_lose_its_map(const KernelIr *ir, const Port *port)
{
    for (const Port *map = port->outer; map; map = map->outer)
        if (map->frame && map->frame->value &&
            !logic_implies(ir->kernel->rule->logic, port->array->binding->value->present,
                           map->frame->value->present))
            return true;
    return false;
}

static bool is_read_in_place(const KernelIr *ir, const Port *target, const Port *source)
{
    return may_overwrite(target, source) && !skips_and_repeats(source) &&
           !may_lose_its_map(ir, source);
}

/* Each element is read only where it is overwritten, and not in a later pass. */
static bool is_free_after(const PlacedKernel *stage, size_t pass, const Port *target,
                          const Binding *input)
{
    for (size_t i = 0; i < stage->ir->ports.count; i++) {
        const Port *port = stage->ir->ports.at[i];
        if ((is_on(port, input) && !is_read_in_place(stage->ir, target, port)) ||
            (port->ids && is_on(port->ids, input)))
            return false;
    }
    for (size_t i = pass + 1; i < stage->passes.count; i++)
        if (any_is_on(&stage->passes.at[i].reads, input))
            return false;
    return !any_is_on(&stage->sampled, input);
}

static Binding *binding_of(const KernelIr *ir, const Store *store)
{
    Binding *bindings = ir->kernel->command->bindings.at;
    return &bindings[store->port->array->binding - bindings];
}

/* A stated `reuses` that is wrong for some matches is withdrawn, so the guard refuses those. */
static void vet_stated(Arena *arena, const PlacedKernel *stage, size_t pass, const Store *store)
{
    const Command *command = stage->ir->command;
    Binding *out = binding_of(stage->ir, store);
    TextList safe = {0};
    for (size_t i = 0; i < out->reuses.count; i++) {
        bool is_free = true;
        for (size_t k = 0; k < command->bindings.count; k++)
            if (strcmp(command->bindings.at[k].name, out->reuses.at[i]) == 0)
                is_free = is_free_after(stage, pass, store->port, &command->bindings.at[k]);
        if (is_free)
            APPEND(arena, &safe, out->reuses.at[i]);
    }
    out->reuses = safe;
}

static void infer_for(Arena *arena, const ComposedKernel *kernel, const PlacedKernel *stage,
                      size_t pass, const Store *store)
{
    const KernelIr *ir = stage->ir;
    if (store->port->array->is_temporary)
        return;
    vet_stated(arena, stage, pass, store);
    Binding *out = binding_of(ir, store);
    if (store->port->kind != ADDRESS_IN_ORDER || store->port->only_if || out->encoding)
        return;
    for (size_t i = 0; i < ir->ports.count; i++) {
        const Port *port = ir->ports.at[i];
        const Binding *input = port->array && !port->is_map ? port->array->binding : NULL;
        if (input && !input->out && !input->encoding && !port->array->is_temporary &&
            !store_may_reuse(store, port) && is_free_after(stage, pass, store->port, input) &&
            !is_read_elsewhere(kernel, ir, input))
            APPEND(arena, &out->reuses, input->name);
    }
}

void infer_reuses(Arena *arena, const ComposedKernel *kernel, const PlacedKernel *stage)
{
    for (size_t i = 0; i < stage->passes.count; i++)
        for (size_t k = 0; k < stage->passes.at[i].stores.count; k++)
            infer_for(arena, kernel, stage, i, &stage->passes.at[i].stores.at[k]);
}
