#include "runtime/verify/place.h"

#include <stdio.h>

static int64_t arena_offset(const Verifier *v, uint32_t storage)
{
    const uint32_t tensors = v->graph->tensors.count;
    if (storage >= tensors)
        return v->plan->scratch.at[storage - tensors].offset;
    return v->plan->arena_offsets ? v->plan->arena_offsets[storage] : NO_OFFSET;
}

Place solder_place_of(const Verifier *v, uint32_t storage)
{
    if (arena_offset(v, storage) != NO_OFFSET)
        return (Place){arena_space(v), arena_offset(v, storage)};
    if (v->plan->placed && storage < v->graph->tensors.count &&
        v->tensors[storage].flags & SOLDER_PLACED) {
        const TensorDetails *details = &v->graph->details.at[storage];
        return (Place){arena_space(v) + 1 + (uint32_t)details->buffer, details->address};
    }
    return (Place){storage, 0};
}

Touch solder_place_touch(const Verifier *v, int32_t binding)
{
    const uint32_t storage = storage_of(v, binding);
    const uint32_t command = (uint32_t)v->bindings[binding].command;
    const bool writes = binding_writes(v, binding) || v->bindings[binding].dirties;
    Place place = solder_place_of(v, storage);
    Span span = solder_place_span(v, binding);
    if (span_is_empty(span)) {
        place = (Place){storage, 0};
        span = (Span){0, 1};
    }
    /* A host pads an allocation so that its kernels may run past the last element. */
    if (place.space > arena_space(v) && span.end == v->tensors[storage].bytes)
        span.end = v->graph->details.at[storage].padded_bytes;
    return (Touch){.span = {place.address + span.first, place.address + span.end},
                   .space = place.space,
                   .time = 2 * command + writes,
                   .binding = binding,
                   .command = command,
                   .storage = storage,
                   .writes = writes};
}

solder_fault solder_place_fault(const Verifier *v, solder_fault_kind kind, const Touch *touch,
                                const Touch *other)
{
    solder_fault fault = solder_fault_on_binding(v, kind, touch->binding);
    if (fault.end_byte > 0) {
        const int64_t address = solder_place_of(v, touch->storage).address;
        const Span shared = span_common(touch->span, other->span);
        fault = with_span(fault, (Span){shared.first - address, shared.end - address});
    }
    return with_other(fault, (int32_t)other->command, binding_at(v, other->binding)->tensor);
}

Label solder_place_label(const Verifier *v, int32_t binding)
{
    const solder_binding *bound = binding_at(v, binding);
    const bool is_tensor = bound->scratch == SOLDER_NONE;
    Label label;
    snprintf(label.text, sizeof label.text, "%s %d", is_tensor ? "tensor" : "scratch",
             is_tensor ? bound->tensor : bound->scratch);
    return label;
}
