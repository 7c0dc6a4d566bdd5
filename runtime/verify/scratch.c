/* Scratch passes between the commands of one group. A second encoding is made once, from a value
 * that its writer has, and any group may read it. */
#include "runtime/verify/verifier.h"

#include <inttypes.h>

static const PlanScratch *scratch_of(const Verifier *v, int32_t binding)
{
    return &v->plan->scratch.at[binding_at(v, binding)->scratch];
}

static solder_fault scratch_fault(const Verifier *v, int32_t binding, int32_t other_binding)
{
    const int32_t other =
        other_binding == SOLDER_NONE ? SOLDER_NONE : v->bindings[other_binding].command;
    return with_other(solder_fault_on_binding(v, SOLDER_FAULT_SCRATCH, binding), other,
                      scratch_of(v, binding)->encodes);
}

/* In floating point, since a file's sizes may overflow any integer. */
static double element_count(const int64_t *ne)
{
    return (double)ne[0] * (double)ne[1] * (double)ne[2] * (double)ne[3];
}

static void check_scratch_size(Verifier *v, int32_t binding)
{
    const PlanScratch *scratch = scratch_of(v, binding);
    if (scratch->type >= v->graph->dialect->type_count)
        return;
    const solder_type_info *type = &v->graph->dialect->types[scratch->type];
    const bool encodes = scratch->encodes != SOLDER_NONE;
    const double elements = element_count(encodes ? v->tensors[scratch->encodes].ne : scratch->ne);
    if (elements * (double)type->block_bytes >
        (double)scratch->bytes * (double)type->block_elements)
        solder_report(v, scratch_fault(v, binding, SOLDER_NONE),
                      "%" PRId64 " bytes cannot hold %.0f elements of %s", scratch->bytes, elements,
                      type->name);
}

static void check_scratch_is_own(Verifier *v, int32_t binding, int32_t writer)
{
    if (scratch_of(v, binding)->encodes == SOLDER_NONE &&
        group_of_binding(v, writer) != group_of_binding(v, binding))
        solder_report(v, scratch_fault(v, binding, writer),
                      "reads scratch that command %d, of another group, wrote last",
                      v->bindings[writer].command);
}

static void check_encoding_is_written_once(Verifier *v, int32_t binding, int32_t earlier)
{
    if (earlier != SOLDER_NONE)
        solder_report(v, scratch_fault(v, binding, earlier),
                      "writes an encoding that command %d has written already",
                      v->bindings[earlier].command);
}

static bool computes(const Verifier *v, int32_t binding, solder_id tensor)
{
    return v->nodes[v->tensors[tensor].origin].group == group_of_binding(v, binding);
}

/* A command that computes the value in place also reads those bytes, but under an older name. */
static int32_t find_source(const Verifier *v, int32_t binding, solder_id encoded)
{
    const uint32_t command = (uint32_t)v->bindings[binding].command;
    for (int32_t b = first_binding(v, command); b < end_binding(v, command); b++) {
        const solder_tensor *read = binding_writes(v, b) ? NULL : bound_tensor(v, b);
        if (read && solder_bytes_within(v->graph, encoded, binding_at(v, b)->tensor) &&
            (read->origin == v->tensors[encoded].origin || !computes(v, binding, encoded)))
            return b;
    }
    return SOLDER_NONE;
}

static void check_encoding_has_source(Verifier *v, int32_t binding, int32_t source)
{
    const solder_id encoded = scratch_of(v, binding)->encodes;
    if (source == SOLDER_NONE && v->tensors[encoded].bytes > 0 && !computes(v, binding, encoded))
        solder_report(v, scratch_fault(v, binding, SOLDER_NONE),
                      "encodes tensor %d, which it neither reads nor computes", encoded);
}

static void take_write(Verifier *v, int32_t binding, Encoding *latest)
{
    const solder_id encoded = scratch_of(v, binding)->encodes;
    if (latest->writer == SOLDER_NONE)
        check_scratch_size(v, binding);
    if (encoded != SOLDER_NONE) {
        check_encoding_is_written_once(v, binding, latest->writer);
        latest->source = find_source(v, binding, encoded);
        check_encoding_has_source(v, binding, latest->source);
    }
    latest->writer = binding;
}

/* A command's reads see what was there before its writes. */
static void take_bindings(Verifier *v, uint32_t command, bool writes)
{
    for (int32_t b = first_binding(v, command); b < end_binding(v, command); b++) {
        if (binding_at(v, b)->scratch == SOLDER_NONE || binding_writes(v, b) != writes)
            continue;
        Encoding *latest = &v->encodings[binding_at(v, b)->scratch];
        if (writes)
            take_write(v, b, latest);
        else if (latest->writer != SOLDER_NONE)
            check_scratch_is_own(v, b, latest->writer);
    }
}

void solder_verify_scratch(Verifier *v)
{
    const uint32_t count = v->plan->scratch.count;
    v->encodings = solder_pool_alloc(&v->pool, count, sizeof *v->encodings);
    if (!solder_verify_has_memory(v, v->encodings) || count == 0)
        return;
    for (uint32_t i = 0; i < count; i++)
        v->encodings[i] = (Encoding){SOLDER_NONE, SOLDER_NONE};
    for (uint32_t command = 0; command < v->plan->commands.count; command++) {
        take_bindings(v, command, false);
        take_bindings(v, command, true);
    }
}
