#include "runtime/plan/encodings.h"

#include "runtime/graph/window.h"

/* How many of a storage's offers a reader looks at, so that a crowd of views costs no more. */
enum { RECENT = 16 };

static const solder_parameter plain_parameter = {.name = "x", .index = 0, .access = SOLDER_READ};
static const solder_parameter encoded_parameter = {
    .name = "out", .index = 1, .access = SOLDER_WRITE};

bool solder_encodings_offer(Encodings *encodings, uint32_t command, uint32_t binding)
{
    const solder_graph *graph = encodings->plan->graph;
    if (!encodings->newest) {
        encodings->newest =
            solder_pool_zeroed(encodings->pool, graph->tensors.count, sizeof(uint32_t));
        if (!encodings->newest || !PUSH(encodings->pool, &encodings->offers, (Offer){0}))
            return false;
    }
    const solder_binding *writer = &encodings->plan->bindings.at[binding];
    uint32_t *newest = &encodings->newest[graph->tensors.at[writer->tensor].base];
    const Offer offer = {writer->tensor, (solder_type)writer->scratch, command, binding, *newest};
    *newest = encodings->offers.count;
    return PUSH(encodings->pool, &encodings->offers, offer);
}

/* The bytes of a rewritten storage may have changed since, so its encodings are never shared. The
 * first reader gives an encoding its shape. */
static bool suits(const solder_plan *plan, const Offer *offer, const solder_binding *reader)
{
    const solder_tensor *tensors = plan->graph->tensors.at;
    const solder_tensor *wanted = &tensors[reader->tensor];
    const solder_binding *writer = &plan->bindings.at[offer->binding];
    if (offer->type != reader->scratch || tensors[offer->tensor].origin != wanted->origin ||
        tensors[offer->tensor].offset != wanted->offset ||
        !solder_windows_congruent(&tensors[offer->tensor], wanted))
        return false;
    return !(tensors[wanted->base].flags & SOLDER_REWRITTEN) &&
           (binds_encoding(writer) ||
            memcmp(plan->scratch.at[writer->scratch].ne, wanted->ne, sizeof wanted->ne) == 0);
}

static bool share(solder_plan *plan, const Offer *offer, solder_binding *reader)
{
    solder_binding *writer = &plan->bindings.at[offer->binding];
    if (binds_encoding(writer)) {
        PlanScratch scratch;
        solder_shape_scratch(&scratch, plan->graph->dialect, offer->type,
                             plan->graph->tensors.at[reader->tensor].ne, SOLDER_MAX_RANK);
        scratch.encodes = offer->tensor;
        *writer = (solder_binding){writer->parameter, SOLDER_NONE, (int32_t)plan->scratch.count};
        if (!PUSH(&plan->pool, &plan->scratch, scratch))
            return false;
    }
    *reader = (solder_binding){reader->parameter, SOLDER_NONE, writer->scratch};
    return true;
}

bool solder_encodings_take(Encodings *encodings, uint32_t binding, int32_t *writer)
{
    solder_plan *plan = encodings->plan;
    solder_binding *reader = &plan->bindings.at[binding];
    const solder_id storage = plan->graph->tensors.at[reader->tensor].base;
    uint32_t index = encodings->newest ? encodings->newest[storage] : 0;
    *writer = SOLDER_NONE;
    for (int i = 0; index && i < RECENT; i++, index = encodings->offers.at[index].next) {
        const Offer *offer = &encodings->offers.at[index];
        if (suits(plan, offer, reader)) {
            *writer = (int32_t)offer->command;
            return share(plan, offer, reader);
        }
    }
    return true;
}

bool solder_list_encode(solder_plan *plan, solder_binding reader, solder_command *command)
{
    *command = (solder_command){.plan = plan,
                                .kernel_name = "encode",
                                .kernel = SOLDER_KERNEL_ENCODE,
                                .bindings = {plan->bindings.count, 2}};
    return PUSH(&plan->pool, &plan->bindings,
                (solder_binding){&plain_parameter, reader.tensor, SOLDER_NONE}) &&
           PUSH(&plan->pool, &plan->bindings,
                (solder_binding){&encoded_parameter, reader.tensor, reader.scratch});
}

bool solder_encodings_make(Encodings *encodings, uint32_t binding, solder_command *command)
{
    solder_plan *plan = encodings->plan;
    return solder_list_encode(plan, plan->bindings.at[binding], command) &&
           solder_encodings_offer(encodings, plan->commands.count, command->bindings.first + 1) &&
           share(plan, &encodings->offers.at[encodings->offers.count - 1],
                 &plan->bindings.at[binding]);
}

void solder_encodings_close(Encodings *encodings)
{
    solder_plan *plan = encodings->plan;
    for (uint32_t i = 1; i < encodings->offers.count; i++) {
        Range *range = &plan->commands.at[encodings->offers.at[i].command].bindings;
        solder_binding *bindings = &plan->bindings.at[range->first];
        uint32_t kept = 0;
        for (uint32_t k = 0; k < range->count; k++)
            if (!binds_encoding(&bindings[k]))
                bindings[kept++] = bindings[k];
        range->count = kept;
    }
}
