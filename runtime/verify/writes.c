/* Finds the node whose value each write binding stores. */
#include "runtime/verify/verifier.h"

/* A binding names a covered node or a view of it. Failing that, it may name the bytes that such a
 * node writes in place, as a copy's destination does. Returns SOLDER_NONE if it does neither. */
static solder_id node_stored_by(const Verifier *v, int32_t group, solder_id tensor)
{
    const solder_id origin = v->tensors[tensor].origin;
    if (v->nodes[origin].group == group)
        return solder_bytes_within(v->graph, tensor, origin) ? origin : SOLDER_NONE;
    solder_id last = SOLDER_NONE;
    for (solder_id n = v->groups[group].first_member; n != SOLDER_NONE; n = v->nodes[n].next_member)
        if (solder_bytes_within(v->graph, tensor, n))
            last = n;
    return last;
}

/* Only an unfused node may have such operands. */
static bool is_written_operand(const Verifier *v, int32_t group, solder_id tensor)
{
    if (v->groups[group].first_member == SOLDER_NONE)
        return false;
    const solder_tensor *node = &v->tensors[v->groups[group].first_member];
    for (uint32_t i = 0; i < node->src_count; i++)
        if (node->writes >> i & 1U && node->src[i] == tensor)
            return true;
    return false;
}

static void check_write_is_computed(Verifier *v, int32_t group, int32_t binding)
{
    const solder_id tensor = binding_at(v, binding)->tensor;
    if (v->bindings[binding].stores != SOLDER_NONE || is_written_operand(v, group, tensor) ||
        !blame(v, binding))
        return;
    const solder_id origin = v->tensors[tensor].origin;
    const solder_fault fault = solder_fault_on_binding(v, SOLDER_FAULT_STRAY_WRITE, binding);
    const int32_t owner = command_of_node(v, origin);
    if (owner == SOLDER_NONE || v->nodes[origin].group == group)
        solder_report(v, fault, "writes bytes that its group does not compute");
    else
        solder_report(v, with_other(fault, owner, origin),
                      "writes bytes that its group does not compute; command %d does", owner);
}

static void bind_write(Verifier *v, int32_t group, int32_t binding)
{
    const solder_id node = node_stored_by(v, group, binding_at(v, binding)->tensor);
    v->bindings[binding].stores = node;
    check_write_is_computed(v, group, binding);
    if (node != SOLDER_NONE)
        solder_verify_add_value(v, binding, time_of_result(v, node),
                                span_of(bound_tensor(v, binding)));
}

/* The host's own code runs an unfused node, and writes all of it, once, whatever the plan says. */
static void check_unfused_result(Verifier *v, int32_t group)
{
    const GroupFacts *facts = &v->groups[group];
    const solder_id node = facts->first_member;
    if (v->plan->groups.at[group].rule || node == SOLDER_NONE || facts->last_command == SOLDER_NONE)
        return;
    int32_t writer = SOLDER_NONE;
    for (int32_t b = facts->first_binding; b != SOLDER_NONE; b = v->bindings[b].next) {
        if (v->bindings[b].stores != node ||
            !solder_bytes_within(v->graph, node, binding_at(v, b)->tensor))
            continue;
        if (writer != SOLDER_NONE && writer != v->bindings[b].command)
            solder_report(
                v,
                with_other(solder_fault_on_binding(v, SOLDER_FAULT_STRAY_WRITE, b), writer, node),
                "runs an unfused node that command %d has run already", writer);
        writer = v->bindings[b].command;
    }
    const solder_fault lost =
        solder_fault_on_tensor(SOLDER_FAULT_LOST_WRITE, facts->last_command, node);
    if (writer == SOLDER_NONE)
        solder_report(v, with_span(lost, span_of(&v->tensors[node])),
                      "an unfused node writes its whole result, but no binding holds that");
}

void solder_verify_writes(Verifier *v)
{
    solder_verify_has_memory(v, RESERVE(&v->pool, &v->values, v->plan->bindings.count));
    for (int32_t group = 0; (uint32_t)group < v->plan->groups.count && !v->halted; group++) {
        for (int32_t b = v->groups[group].first_binding; b != SOLDER_NONE; b = v->bindings[b].next)
            if (binding_writes(v, b) && bound_tensor(v, b))
                bind_write(v, group, b);
        check_unfused_result(v, group);
    }
}
