/* Turns the sequence of units into the plan's groups and commands. A group's commands form a
 * chain: the first waits for all that the group needs, and others wait for the last. */
#include "runtime/plan/encodings.h"
#include "runtime/plan/select.h"

typedef struct {
    const Selection *selection;
    solder_plan *plan;
    Pool *pool;
    Sequence sequence;
#ifndef SOLDER_WITHOUT_SCRATCH
    Encodings encodings;
#endif
    uint32_t *last_command;            /* by unit */
    const solder_parameter **operands; /* by op, made when it is first seen */
    uint32_t first_dep;                /* of the command that comes next */
} Writer;

static const solder_parameter result_parameter = {
    .name = "out", .index = SOLDER_MAX_OPERANDS, .access = SOLDER_WRITE};

static const solder_parameter *describe_operands(solder_plan *plan, solder_op op)
{
    static const char *const numbered[SOLDER_MAX_OPERANDS] = {
        "src0", "src1", "src2",  "src3",  "src4",  "src5",  "src6",  "src7",
        "src8", "src9", "src10", "src11", "src12", "src13", "src14", "src15"};
    const solder_op_info *info = solder_dialect_op(plan->graph->dialect, op);
    const bool opaque = info->flags & SOLDER_OP_IS_OPAQUE;
    const uint32_t count = opaque ? SOLDER_MAX_OPERANDS : info->operand_count;
    solder_parameter operands[SOLDER_MAX_OPERANDS];
    for (uint32_t i = 0; i < count; i++)
        operands[i] = (solder_parameter){
            .name = opaque ? numbered[i] : info->operands[i], .index = i, .access = SOLDER_READ};
    return solder_pool_copy(&plan->pool, operands, count * sizeof *operands);
}

/* Adds a command to the newest group, with the deps listed since the command before. */
static inline bool append(Writer *w, solder_command command)
{
    solder_plan *plan = w->plan;
    command.group = plan->groups.count - 1;
    command.deps = (Range){w->first_dep, plan->deps.count - w->first_dep};
    w->first_dep = plan->deps.count;
    return PUSH(&plan->pool, &plan->commands, command);
}

static bool wait_for(Writer *w, uint32_t command)
{
    solder_plan *plan = w->plan;
    for (uint32_t i = w->first_dep; i < plan->deps.count; i++)
        if (plan->deps.at[i] == command)
            return true;
    return PUSH(&plan->pool, &plan->deps, command);
}

static bool write_node(Writer *w, solder_id id)
{
    solder_plan *plan = w->plan;
    const solder_tensor *node = &plan->graph->tensors.at[id];
    if (!w->operands[node->op])
        w->operands[node->op] = describe_operands(plan, node->op);
    const solder_parameter *parameter = w->operands[node->op];
    if (!parameter || !RESERVE(&plan->pool, &plan->bindings, node->src_count + 1U))
        return false;

    solder_binding *const first = &plan->bindings.at[plan->bindings.count];
    solder_binding *next = first;
    const solder_id *src = node->src;
    for (uint32_t reads = node->reads; reads; reads >>= 1, src++, parameter++)
        if (reads & 1U)
            *next++ = (solder_binding){parameter, *src, SOLDER_NONE};
    *next++ = (solder_binding){&result_parameter, id, SOLDER_NONE};
    const Range bindings = {plan->bindings.count, (uint32_t)(next - first)};
    plan->bindings.count += bindings.count;
    return append(w, (solder_command){.plan = plan,
                                      .kernel_name = plan->graph->details.at[id].op_name,
                                      .kernel = SOLDER_KERNEL_NODE,
                                      .bindings = bindings});
}

static bool supply_encoding(Writer *w, uint32_t binding)
{
    int32_t writer;
    solder_command encode;
    if (!solder_encodings_take(&w->encodings, binding, &writer))
        return false;
    if (writer != SOLDER_NONE)
        return wait_for(w, (uint32_t)writer);
    return solder_encodings_make(&w->encodings, binding, &encode) && append(w, encode) &&
           wait_for(w, w->plan->commands.count - 1);
}

static bool settle_encodings(Writer *w, Range bindings, solder_access access)
{
    for (uint32_t i = bindings.first; i < bindings.first + bindings.count; i++) {
        const solder_binding *binding = &w->plan->bindings.at[i];
        if (!binds_encoding(binding) || binding->parameter->access != access)
            continue;
        if (access == SOLDER_READ
                ? !supply_encoding(w, i)
                : !solder_encodings_offer(&w->encodings, w->plan->commands.count, i))
            return false;
    }
    return true;
}

static bool write_fused(Writer *w, const Accepted *group)
{
    const Range commands = group->commands;
    const Trial *trial = &w->selection->trial;
    for (uint32_t i = 0; i < commands.count; i++) {
        const solder_command *command = &trial->commands.at[commands.first + i];
        if (i > 0 && !wait_for(w, w->plan->commands.count - 1))
            return false;
#ifndef SOLDER_WITHOUT_SCRATCH
        if (group->has_encodings && (!settle_encodings(w, command->bindings, SOLDER_READ) ||
                                     !settle_encodings(w, command->bindings, SOLDER_WRITE)))
            return false;
#endif
        if (!append(w, *command))
            return false;
    }
    return true;
}

static bool write_unit(Writer *w, const OrderedUnit *turn)
{
    solder_plan *plan = w->plan;
    const Node *nodes = w->selection->trial.units->nodes;
    if (!RESERVE(&plan->pool, &plan->deps, turn->waits.count))
        return false;
    for (uint32_t i = turn->waits.count; i-- > 0;)
        plan->deps.at[plan->deps.count++] =
            w->last_command[w->sequence.waits.at[turn->waits.first + i]];

    PlanGroup *group = &plan->groups.at[plan->groups.count++];
    uint32_t end = plan->covers.count;
    for (solder_id id = turn->unit; id != SOLDER_NONE; id = nodes[id].next_member)
        plan->covers.at[end++] = id;
    *group = (PlanGroup){.covers = {plan->covers.count, end - plan->covers.count}};
    plan->covers.count = end;
    if (nodes[turn->unit].group == SOLDER_NONE)
        return write_node(w, turn->unit);
    const Accepted *accepted = &w->selection->accepted.at[nodes[turn->unit].group];
    group->rule = accepted->rule;
    return write_fused(w, accepted);
}

static bool reserve(Writer *w)
{
    solder_plan *plan = w->plan;
    const uint32_t units = w->sequence.turns.count;
    const uint32_t unfused = units - w->selection->accepted.count;
    w->last_command = solder_pool_alloc(w->pool, plan->graph->tensors.count, sizeof(uint32_t));
    w->operands = solder_pool_zeroed(w->pool, plan->graph->dialect->op_count + SOLDER_OP_FIRST,
                                     sizeof *w->operands);
    return w->last_command && w->operands && RESERVE(&plan->pool, &plan->groups, units) &&
           RESERVE(&plan->pool, &plan->covers, plan->graph->compute_count) &&
           RESERVE(&plan->pool, &plan->commands, unfused + w->selection->trial.commands.count) &&
           RESERVE(&plan->pool, &plan->deps, w->sequence.waits.count);
}

bool solder_write_commands(const Selection *selection)
{
    Units *units = selection->trial.units;
    Writer w = {.selection = selection, .plan = selection->trial.plan, .pool = units->pool};
#ifndef SOLDER_WITHOUT_SCRATCH
    w.encodings = (Encodings){.pool = w.pool, .plan = w.plan};
#endif
    if (!solder_sequence(units, &w.sequence) || !reserve(&w))
        return false;
    for (uint32_t i = 0; i < w.sequence.turns.count; i++) {
        if (!write_unit(&w, &w.sequence.turns.at[i]))
            return false;
        w.last_command[w.sequence.turns.at[i].unit] = w.plan->commands.count - 1;
    }
#ifndef SOLDER_WITHOUT_SCRATCH
    solder_encodings_close(&w.encodings);
#endif
    return true;
}
