/* A kernel reads and writes in an order of its own, so what it writes may share bytes with another
 * of its bindings only as far as it has said. */
#include "runtime/verify/place.h"

static bool lists(const char *const *names, const char *name)
{
    for (; names && *names; names++)
        if (strcmp(*names, name) == 0)
            return true;
    return false;
}

static bool is_exactly_on(const Verifier *v, const Touch *write, const Touch *read)
{
    const solder_id a = binding_at(v, write->binding)->tensor;
    const solder_id b = binding_at(v, read->binding)->tensor;
    return write->span.first == read->span.first && a != SOLDER_NONE && b != SOLDER_NONE &&
           solder_bytes_line_up(v->graph, a, b);
}

static bool is_declared(const Verifier *v, const Touch *write, const Touch *read)
{
    const solder_binding *out = binding_at(v, write->binding);
    const solder_binding *in = binding_at(v, read->binding);
    return (out->tensor == in->tensor && out->scratch == in->scratch) ||
           lists(out->parameter->overlaps, in->parameter->name) ||
           (lists(out->parameter->reuses, in->parameter->name) && is_exactly_on(v, write, read));
}

/* What the graph or the host's allocator asks of an unfused node, the host's own code can do. */
static bool is_hosts_choice(const Verifier *v, const Touch *write, const Touch *other)
{
    return !v->plan->groups.at[group_of_binding(v, write->binding)].rule &&
           (write->storage == other->storage || write->space != arena_space(v));
}

static void check_overlap_is_allowed(Verifier *v, const Touch *write, const Touch *other)
{
    const bool both_write = binding_writes(v, other->binding);
    if (is_hosts_choice(v, write, other) ||
        (both_write ? other->binding > write->binding : is_declared(v, write, other)))
        return;
    solder_report(v, solder_place_fault(v, SOLDER_FAULT_OVERLAP, write, other),
                  "shares bytes with binding %.64s, %s, %s",
                  binding_at(v, other->binding)->parameter->name,
                  solder_place_label(v, other->binding).text,
                  both_write ? "which is also written" : "beyond what reuses and overlaps allow");
}

static void compare_bindings(Verifier *v, const Touches *touches)
{
    const Touch *end = touches->at + touches->count;
    for (const Touch *write = touches->at; write < end; write++) {
        if (!binding_writes(v, write->binding))
            continue;
        for (const Touch *other = touches->at; other < end; other++)
            if (other != write && other->space == write->space &&
                spans_meet(other->span, write->span))
                check_overlap_is_allowed(v, write, other);
    }
}

void solder_verify_overlaps(Verifier *v)
{
    Touches touches = {0};
    for (uint32_t command = 0; command < v->plan->commands.count && !v->halted; command++) {
        touches.count = 0;
        for (int32_t b = first_binding(v, command); b < end_binding(v, command); b++)
            if (has_bytes(v, b))
                APPEND(v, &touches, solder_place_touch(v, b));
        if (touches.count > 1)
            compare_bindings(v, &touches);
    }
}
