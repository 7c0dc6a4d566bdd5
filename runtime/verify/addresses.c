/* Storages may share addresses, in a host's buffer or in the arena, but never while both are live.
 */
#include "runtime/verify/place.h"

#include <inttypes.h>

/* ---- The arena ---- */

static bool is_leaf(const Verifier *v, uint32_t storage)
{
    return storage < v->graph->tensors.count && v->tensors[storage].op == SOLDER_OP_LEAF;
}

static void check_offset_is_on_intermediate(Verifier *v, solder_id id)
{
    const solder_tensor *tensor = &v->tensors[id];
    if (v->plan->arena_offsets[id] != NO_OFFSET &&
        (tensor->flags & SOLDER_VIEW || tensor->op == SOLDER_OP_LEAF))
        solder_report(v, solder_fault_on_tensor(SOLDER_FAULT_ADDRESS, SOLDER_NONE, id),
                      "has an offset in the arena, but is a %s",
                      tensor->flags & SOLDER_VIEW ? "view" : "leaf");
}

static void check_binding_has_address(Verifier *v, int32_t binding)
{
    const uint32_t storage = storage_of(v, binding);
    if (!is_leaf(v, storage) && !is_shared_space(v, solder_place_of(v, storage).space))
        solder_report(v, solder_fault_on_binding(v, SOLDER_FAULT_ADDRESS, binding),
                      "has no offset in the arena");
}

static void check_binding_is_inside_arena(Verifier *v, int32_t binding)
{
    const Place place = solder_place_of(v, storage_of(v, binding));
    const Span span = solder_place_span(v, binding);
    if (place.space == arena_space(v) &&
        (place.address + span.first < 0 || place.address + span.end > v->plan->arena_bytes))
        solder_report(v, solder_fault_on_binding(v, SOLDER_FAULT_ADDRESS, binding),
                      "lies outside the arena of %" PRId64 " bytes, from offset %" PRId64,
                      v->plan->arena_bytes, place.address);
}

static void verify_arena(Verifier *v)
{
    for (uint32_t id = 0; id < v->graph->tensors.count; id++)
        check_offset_is_on_intermediate(v, (solder_id)id);
    for (uint32_t command = 0; command < v->plan->commands.count; command++) {
        for (int32_t b = first_binding(v, command); b < end_binding(v, command); b++) {
            if (span_is_empty(solder_place_span(v, b)))
                continue;
            check_binding_has_address(v, b);
            check_binding_is_inside_arena(v, b);
        }
    }
}

/* ---- Whoever reads an address finds its own storage there ---- */

static void check_value_survives(Verifier *v, const Touch *write, const Touch *read)
{
    if (blame(v, read->binding))
        solder_report(v, solder_place_fault(v, SOLDER_FAULT_ADDRESS, read, write),
                      "needs a value after its addresses are reused; command %u writes %s there",
                      write->command, solder_place_label(v, write->binding).text);
}

static void check_result_survives(Verifier *v, const Touch *write, const Touch *read)
{
    const solder_fault fault = solder_place_fault(v, SOLDER_FAULT_ADDRESS, write, write);
    const int64_t address = solder_place_of(v, write->storage).address;
    const Span shared = span_common(write->span, read->span);
    solder_report(v,
                  with_other(with_span(fault, (Span){shared.first - address, shared.end - address}),
                             SOLDER_NONE, (solder_id)read->storage),
                  "reuses the addresses of tensor %u, which is read after the run", read->storage);
}

/* What was there before a storage's first write lies only in bytes that it never held, as of a
 * skipped node or of a value that is stored in part. A wider binding may span those. A read after
 * the run has no command, and holds there the last storage that must keep off its bytes. */
static bool destroys_nothing(void *context, const Touch *write, const Touch *read, size_t effort)
{
    const Verifier *v = context;
    (void)effort;
    if (read->binding == SOLDER_NONE && write->storage > read->command)
        return true;
    return write->storage == read->storage ||
           (!is_leaf(v, read->storage) &&
            write->command <= (uint32_t)v->first_writer[read->storage]);
}

static bool report_reuse(void *context, const Touch *write, const Touch *read)
{
    Verifier *v = context;
    if (read->binding == SOLDER_NONE)
        check_result_survives(v, write, read);
    else
        check_value_survives(v, write, read);
    return !v->halted;
}

/* Before its first write a storage holds nothing worth keeping, unless the host filled it. */
static bool is_live(const Verifier *v, uint32_t storage, uint32_t command)
{
    return is_leaf(v, storage) || (uint32_t)v->first_writer[storage] < command;
}

/* Such a write leaves some of the old bytes to be read later, so it needs them as a read does. */
static bool keeps_old_bytes(const Verifier *v, int32_t binding)
{
    const solder_id node = v->bindings[binding].stores;
    return !binding_writes(v, binding) ||
           (node != SOLDER_NONE && v->tensors[node].flags & SOLDER_VIEW &&
            (writes_only_some(v, node) || !(bound_tensor(v, binding)->flags & SOLDER_DENSE)));
}

static void list_binding(Verifier *v, Touches *touches, int32_t binding)
{
    Touch touch = solder_place_touch(v, binding);
    if (!is_shared_space(v, touch.space))
        return;
    if (keeps_old_bytes(v, binding) && is_live(v, touch.storage, touch.command)) {
        Touch read = touch;
        read.writes = false;
        read.time = 2 * touch.command;
        APPEND(v, touches, read);
    }
    /* An op that may write an operand is the first to write it if its node was skipped. */
    if (binding_writes(v, binding) || (touch.writes && !is_leaf(v, touch.storage)))
        APPEND(v, touches, touch);
}

/* For each leaf, the last node that writes it. Returns NULL if memory runs out. */
static uint32_t *find_last_writes(Verifier *v)
{
    uint32_t *last = solder_pool_zeroed(&v->pool, v->graph->tensors.count, sizeof *last);
    for (uint32_t id = 0; last && id < v->graph->tensors.count; id++) {
        const solder_tensor *node = &v->tensors[id];
        if (node->flags & SOLDER_COMPUTES)
            last[node->base] = id;
        for (uint32_t i = 0; i < node->src_count; i++)
            if (node->writes >> i & 1U)
                last[v->tensors[node->src[i]].base] = id;
    }
    return last;
}

/* A host frees an input after its last reader, even one that was written in place. It has freed any
 * other leaf too, such as an earlier slice's result, if it gave its addresses to a later node. */
static void list_final_read(Verifier *v, Touches *touches, const solder_tensor *tensor,
                            const uint32_t *last_writes)
{
    const uint32_t storage = (uint32_t)tensor->base;
    const uint32_t end = v->plan->commands.count;
    const bool is_state = tensor->op == SOLDER_OP_LEAF &&
                          (tensor->flags & (SOLDER_REWRITTEN | SOLDER_INPUT)) == SOLDER_REWRITTEN;
    if (!(is_state || tensor->flags & SOLDER_OUTPUT) || tensor->bytes == 0 ||
        !is_live(v, storage, end))
        return;
    const Place place = solder_place_of(v, storage);
    const Touch read = {
        .span = {place.address + tensor->offset, place.address + span_of(tensor).end},
        .space = place.space,
        .time = 2 * end,
        .binding = SOLDER_NONE,
        .command = tensor->flags & SOLDER_OUTPUT ? UINT32_MAX : last_writes[storage],
        .storage = storage};
    if (is_shared_space(v, place.space))
        APPEND(v, touches, read);
}

void solder_verify_addresses(Verifier *v)
{
    static const SweepRule rule = {destroys_nothing, report_reuse, .reads_only = true};
    Touches touches = {0};
    uint32_t *last_writes = find_last_writes(v);
    if (!solder_verify_has_memory(v, last_writes))
        return;
    if (v->plan->arena_offsets)
        verify_arena(v);
    for (uint32_t command = 0; command < v->plan->commands.count; command++)
        for (int32_t b = first_binding(v, command); b < end_binding(v, command); b++)
            if (has_bytes(v, b))
                list_binding(v, &touches, b);
    for (uint32_t id = 0; id < v->graph->tensors.count; id++)
        list_final_read(v, &touches, &v->tensors[id], last_writes);
    solder_pool_free(&v->pool, last_writes);
    solder_verify_has_memory(v, solder_sweep(&v->pool.allocator, &touches, &rule, v));
}
