/* Each compute node, and nothing else, belongs to exactly one group, and each group has a command.
 */
#include "runtime/verify/verifier.h"

static bool allocate_facts(Verifier *v)
{
    const solder_plan *plan = v->plan;
    v->nodes = solder_pool_alloc(&v->pool, v->graph->tensors.count, sizeof *v->nodes);
    v->groups = solder_pool_alloc(&v->pool, plan->groups.count, sizeof *v->groups);
    v->bindings = solder_pool_alloc(&v->pool, plan->bindings.count, sizeof *v->bindings);
    if (!v->nodes || !v->groups || !v->bindings)
        return false;
    for (uint32_t id = 0; id < v->graph->tensors.count; id++)
        v->nodes[id] = (NodeFacts){.group = SOLDER_NONE, .next_member = SOLDER_NONE};
    for (uint32_t group = 0; group < plan->groups.count; group++)
        v->groups[group] = (GroupFacts){SOLDER_NONE, SOLDER_NONE, SOLDER_NONE};
    return true;
}

static void link_bindings(Verifier *v)
{
    for (uint32_t command = v->plan->commands.count; command-- > 0;) {
        GroupFacts *group = &v->groups[v->plan->commands.at[command].group];
        if (group->last_command == SOLDER_NONE)
            group->last_command = (int32_t)command;
        for (int32_t b = end_binding(v, command); b-- > first_binding(v, command);) {
            v->bindings[b] = (BindingFacts){
                .command = (int32_t)command, .next = group->first_binding, .stores = SOLDER_NONE};
            group->first_binding = b;
        }
    }
}

static void link_members(Verifier *v)
{
    for (solder_id id = (solder_id)v->graph->tensors.count; id-- > 0;) {
        if (v->nodes[id].group == SOLDER_NONE)
            continue;
        GroupFacts *group = &v->groups[v->nodes[id].group];
        v->nodes[id].next_member = group->first_member;
        group->first_member = id;
    }
}

/* The work within a group grows with its nodes times its bindings. */
static void limit_group(Verifier *v, uint32_t group)
{
    size_t bindings = 0;
    for (int32_t b = v->groups[group].first_binding; b != SOLDER_NONE; b = v->bindings[b].next)
        bindings++;
    if (bindings <= SOLDER_MAX_GROUP && v->plan->groups.at[group].covers.count <= SOLDER_MAX_GROUP)
        return;
    v->status = solder_fail(v->error, SOLDER_TOO_LARGE,
                            "group %u is past the limit of %d nodes and as many bindings", group,
                            SOLDER_MAX_GROUP);
    v->halted = true;
}

static solder_fault on_group(const Verifier *v, uint32_t group, solder_id tensor)
{
    return solder_fault_on_tensor(SOLDER_FAULT_COVERAGE, v->groups[group].last_command, tensor);
}

static void check_group_has_command(Verifier *v, uint32_t group)
{
    if (v->groups[group].last_command == SOLDER_NONE)
        solder_report(v, on_group(v, group, SOLDER_NONE), "group %u has no command", group);
}

static void check_group_size(Verifier *v, uint32_t group)
{
    const PlanGroup *listed = &v->plan->groups.at[group];
    if (listed->covers.count == 0)
        solder_report(v, on_group(v, group, SOLDER_NONE), "group %u covers no node", group);
    else if (!listed->rule && listed->covers.count > 1)
        solder_report(v, on_group(v, group, SOLDER_NONE),
                      "group %u has no rule, but covers %u nodes", group, listed->covers.count);
}

static void check_node_computes(Verifier *v, uint32_t group, solder_id node)
{
    if (!(v->tensors[node].flags & SOLDER_COMPUTES))
        solder_report(v, on_group(v, group, node), "is covered by group %u, but computes nothing",
                      group);
}

static void check_node_is_free(Verifier *v, uint32_t group, solder_id node)
{
    if (v->nodes[node].group != SOLDER_NONE)
        solder_report(v, with_other(on_group(v, group, node), command_of_node(v, node), node),
                      "is covered twice, by groups %d and %u", v->nodes[node].group, group);
}

/* No binding says which of its operands such a node writes, so only the host can run it. */
static void check_node_may_fuse(Verifier *v, uint32_t group, solder_id node)
{
    const solder_tensor *tensor = &v->tensors[node];
    if (v->plan->groups.at[group].rule && (tensor->writes || tensor->flags & SOLDER_RESERVED))
        solder_report(v, on_group(v, group, node), "is fused in group %u, but %s", group,
                      tensor->writes ? "may write its operands" : "is reserved by the host");
}

static void check_node_is_covered(Verifier *v, solder_id node)
{
    if (v->tensors[node].flags & SOLDER_COMPUTES && v->nodes[node].group == SOLDER_NONE)
        solder_report(v, solder_fault_on_tensor(SOLDER_FAULT_COVERAGE, SOLDER_NONE, node),
                      "is a compute node (%.64s) that no group covers",
                      v->graph->details.at[node].op_name);
}

static void claim_nodes(Verifier *v, uint32_t group)
{
    const Range covers = v->plan->groups.at[group].covers;
    for (uint32_t i = covers.first; i < covers.first + covers.count; i++) {
        const solder_id node = v->plan->covers.at[i];
        check_node_computes(v, group, node);
        check_node_is_free(v, group, node);
        check_node_may_fuse(v, group, node);
        if (v->tensors[node].flags & SOLDER_COMPUTES && v->nodes[node].group == SOLDER_NONE)
            v->nodes[node].group = (int32_t)group;
    }
}

void solder_verify_coverage(Verifier *v)
{
    if (!solder_verify_has_memory(v, allocate_facts(v)))
        return;
    link_bindings(v);
    for (uint32_t group = 0; group < v->plan->groups.count && !v->halted; group++) {
        limit_group(v, group);
        check_group_has_command(v, group);
        check_group_size(v, group);
        claim_nodes(v, group);
    }
    for (uint32_t node = 0; node < v->graph->tensors.count; node++)
        check_node_is_covered(v, (solder_id)node);
    link_members(v);
}
