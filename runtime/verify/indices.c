/* Nothing in a plan can be followed until it is known to point at something. */
#include "runtime/verify/verifier.h"

static solder_fault bad_index(int32_t command)
{
    return solder_fault_on_tensor(SOLDER_FAULT_BAD_INDEX, command, SOLDER_NONE);
}

static bool is_tensor(const Verifier *v, solder_id id)
{
    return (uint32_t)id < v->graph->tensors.count;
}

static void check_covered_ids(Verifier *v, uint32_t group)
{
    const Range covers = v->plan->groups.at[group].covers;
    for (uint32_t i = covers.first; i < covers.first + covers.count; i++)
        if (!is_tensor(v, v->plan->covers.at[i]))
            solder_report(v, bad_index(SOLDER_NONE),
                          "group %u covers tensor %d, but the graph has %u tensors", group,
                          v->plan->covers.at[i], v->graph->tensors.count);
}

static void check_group_index(Verifier *v, uint32_t command)
{
    const uint32_t group = v->plan->commands.at[command].group;
    if (group >= v->plan->groups.count)
        solder_report(v, bad_index((int32_t)command),
                      "belongs to group %d, but the plan has %u groups", (int32_t)group,
                      v->plan->groups.count);
}

static void check_bound_id(Verifier *v, uint32_t command, int32_t binding)
{
    const solder_binding *bound = binding_at(v, binding);
    const solder_plan *plan = v->plan;
    solder_fault fault = bad_index((int32_t)command);
    fault.binding = binding - first_binding(v, command);
    if (bound->scratch == SOLDER_NONE) {
        if (!is_tensor(v, bound->tensor))
            solder_report(v, fault, "binds tensor %d, but the graph has %u tensors", bound->tensor,
                          v->graph->tensors.count);
    } else if (bound->tensor != SOLDER_NONE) {
        solder_report(v, fault, "binds both tensor %d and scratch %d", bound->tensor,
                      bound->scratch);
    } else if ((uint32_t)bound->scratch >= plan->scratch.count) {
        solder_report(v, fault, "binds scratch %d, but the plan has %u", bound->scratch,
                      plan->scratch.count);
    } else {
        const solder_id encoded = plan->scratch.at[bound->scratch].encodes;
        if (encoded != SOLDER_NONE && !is_tensor(v, encoded))
            solder_report(v, fault, "encodes tensor %d, but the graph has %u tensors", encoded,
                          v->graph->tensors.count);
    }
}

static void check_deps_point_back(Verifier *v, uint32_t command)
{
    const Range deps = v->plan->commands.at[command].deps;
    const solder_fault forward =
        solder_fault_on_tensor(SOLDER_FAULT_FORWARD_DEP, (int32_t)command, SOLDER_NONE);
    for (uint32_t i = deps.first; i < deps.first + deps.count; i++) {
        const uint32_t dep = v->plan->deps.at[i];
        if (dep >= v->plan->commands.count)
            solder_report(v, bad_index((int32_t)command),
                          "waits for command %d, but the plan has %u commands", (int32_t)dep,
                          v->plan->commands.count);
        else if (dep >= command)
            solder_report(v, with_other(forward, (int32_t)dep, SOLDER_NONE),
                          "waits for command %u, which is not an earlier command", dep);
    }
}

void solder_verify_indices(Verifier *v)
{
    for (uint32_t group = 0; group < v->plan->groups.count; group++)
        check_covered_ids(v, group);
    for (uint32_t command = 0; command < v->plan->commands.count; command++) {
        check_group_index(v, command);
        for (int32_t b = first_binding(v, command); b < end_binding(v, command); b++)
            check_bound_id(v, command, b);
    }
    /* A bad dep can be left out; the later passes cannot do without the rest. */
    const bool unusable = v->fault_count > 0;
    for (uint32_t command = 0; command < v->plan->commands.count; command++)
        check_deps_point_back(v, command);
    v->halted |= unusable;
}
