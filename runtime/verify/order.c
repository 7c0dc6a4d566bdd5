/* Run in the order of their listing, the commands must see and leave the graph's values. */
#include "runtime/verify/place.h"

/* ---- Something has been written at all ---- */

/* Plain scratch that one command both writes and reads is its working space. */
static bool comes_in_time(const Verifier *v, int32_t binding, int32_t writer)
{
    const int32_t scratch = binding_at(v, binding)->scratch;
    const bool plain =
        scratch != SOLDER_NONE && v->plan->scratch.at[scratch].encodes == SOLDER_NONE;
    return writer != SOLDER_NONE && writer < v->bindings[binding].command + plain;
}

static void check_storage_is_written(Verifier *v, int32_t binding, int32_t writer)
{
    if (comes_in_time(v, binding, writer))
        return;
    const solder_tensor *tensor = bound_tensor(v, binding);
    if (tensor && !(v->tensors[tensor->base].flags & SOLDER_COMPUTES))
        return;
    const bool stores = writer != SOLDER_NONE || !tensor;
    solder_report_early_read(v, binding, solder_place_span(v, binding),
                             stores ? writer : command_of_node(v, tensor->base), stores);
}

void solder_verify_first_writes(Verifier *v)
{
    const uint32_t commands = v->plan->commands.count;
    v->first_writer = solder_pool_alloc(&v->pool, storage_count(v), sizeof *v->first_writer);
    if (!solder_verify_has_memory(v, v->first_writer))
        return;
    for (uint32_t storage = 0; storage < storage_count(v); storage++)
        v->first_writer[storage] = SOLDER_NONE;
    for (uint32_t command = commands; command-- > 0;)
        for (int32_t b = first_binding(v, command); b < end_binding(v, command); b++)
            if (binding_writes(v, b) && has_bytes(v, b))
                v->first_writer[storage_of(v, b)] = (int32_t)command;
    for (uint32_t command = 0; command < commands; command++)
        for (int32_t b = first_binding(v, command); b < end_binding(v, command); b++)
            if (!binding_writes(v, b) && has_bytes(v, b))
                check_storage_is_written(v, b, v->first_writer[storage_of(v, b)]);
}

/* ---- What conflicts in the graph comes in the graph's order ---- */

static void check_read_follows_write(Verifier *v, const Touch *write, const Touch *read)
{
    solder_report_early_read(v, read->binding, span_common(write->span, read->span),
                             (int32_t)write->command, true);
}

static solder_fault fault_between(const Verifier *v, solder_fault_kind kind, const Touch *victim,
                                  const Touch *write)
{
    const solder_fault fault = solder_fault_on_binding(v, kind, victim->binding);
    return with_other(with_span(fault, span_common(victim->span, write->span)),
                      (int32_t)write->command, binding_at(v, write->binding)->tensor);
}

static void check_read_precedes_overwrite(Verifier *v, const Touch *read, const Touch *write)
{
    if (blame(v, read->binding))
        solder_report(v, fault_between(v, SOLDER_FAULT_LATE_READ, read, write),
                      "reads a value after it is overwritten; command %u overwrites it",
                      write->command);
}

static void check_writes_keep_order(Verifier *v, const Touch *older, const Touch *newer)
{
    if (blame(v, older->binding))
        solder_report(v, fault_between(v, SOLDER_FAULT_WRITE_ORDER, older, newer),
                      "writes an older value over a newer one; command %u writes the newer",
                      newer->command);
}

static bool is_listed_after(void *context, const Touch *earlier, const Touch *later, size_t effort)
{
    (void)context;
    (void)effort;
    return earlier->command <= later->command;
}

static bool report_disorder(void *context, const Touch *earlier, const Touch *later)
{
    Verifier *v = context;
    if (!later->writes)
        check_read_follows_write(v, earlier, later);
    else if (!earlier->writes)
        check_read_precedes_overwrite(v, earlier, later);
    else
        check_writes_keep_order(v, earlier, later);
    return !v->halted;
}

void solder_verify_order(Verifier *v)
{
    static const SweepRule rule = {is_listed_after, report_disorder, .reads_only = false};
    solder_verify_has_memory(v, solder_sweep(&v->pool.allocator, &v->values, &rule, v));
    solder_pool_free(&v->pool, v->values.at);
    solder_pool_free(&v->pool, v->accesses.at);
}
