/* Asks the host's providers whether they can run a trial's commands. The plan has no groups until
 * selection ends, so for the length of the question the trial stands in it as the only one. */
#include "runtime/graph/provider.h"
#include "runtime/plan/encodings.h"
#include "runtime/plan/select.h"

static bool show_group(Trial *trial, const char *rule)
{
    solder_plan *plan = trial->plan;
    if (!RESERVE(&plan->pool, &plan->covers, trial->size))
        return false;
    memcpy(plan->covers.at, trial->covers, trial->size * sizeof *trial->covers);
    plan->covers.count = (uint32_t)trial->size;
    return PUSH(&plan->pool, &plan->groups, (PlanGroup){rule, {0, plan->covers.count}});
}

/* Adds a copy of the binding to the plan, as it will be once an encoding has its scratch. */
static bool show_binding(solder_plan *plan, solder_binding binding)
{
    if (binds_encoding(&binding)) {
        PlanScratch scratch;
        solder_shape_scratch(&scratch, plan->graph->dialect, (solder_type)binding.scratch,
                             plan->graph->tensors.at[binding.tensor].ne, SOLDER_MAX_RANK);
        scratch.encodes = binding.tensor;
        binding = (solder_binding){binding.parameter, SOLDER_NONE, (int32_t)plan->scratch.count};
        if (!PUSH(&plan->pool, &plan->scratch, scratch))
            return false;
    }
    return PUSH(&plan->pool, &plan->bindings, binding);
}

static bool show_command(Selection *s, solder_command *command)
{
    solder_plan *plan = s->trial.plan;
    const Range listed = command->bindings;
    command->bindings.first = plan->bindings.count;
    for (uint32_t i = 0; i < listed.count; i++)
        if (!show_binding(plan, plan->bindings.at[listed.first + i]))
            return false;
    if (!RESERVE(s->trial.units->pool, &s->windows, listed.count))
        return false;
    for (uint32_t i = 0; i < listed.count; i++)
        s->windows.at[i] = solder_binding_window(plan, solder_command_binding(command, i));
    return true;
}

static bool run_out_of_memory(Trial *trial)
{
    trial->out_of_memory = true;
    return false;
}

static bool ask(Selection *s, solder_command command)
{
    Trial *trial = &s->trial;
    if (!show_command(s, &command))
        return run_out_of_memory(trial);
    const solder_call call = {
        .size = sizeof call, .command = &command, .windows = s->windows.at, .workers = 1};
    const char *why;
    if (solder_provider_find(s->options->provider, &call, &why))
        return true;
    solder_refuse_domain(&trial->group, SOLDER_NONE, trial->covers[trial->size - 1]);
    trial->refusal.kernel = command.kernel_name;
    trial->refusal.why = why;
    return false;
}

/* Whether another group writes an encoding is not known yet, so a reader needs `encode` too. */
static bool ask_for_encodings(Selection *s, Range bindings)
{
    solder_plan *plan = s->trial.plan;
    for (uint32_t i = bindings.first; i < bindings.first + bindings.count; i++) {
        const solder_binding binding = plan->bindings.at[i];
        if (!binds_encoding(&binding) || binding.parameter->access != SOLDER_READ)
            continue;
        solder_command encode;
        if (!solder_list_encode(plan, binding, &encode))
            return run_out_of_memory(&s->trial);
        if (!ask(s, encode))
            return false;
    }
    return true;
}

bool solder_ask_providers(Selection *selection, const char *rule)
{
    Trial *trial = &selection->trial;
    solder_plan *plan = trial->plan;
    const uint32_t bindings = plan->bindings.count, scratch = plan->scratch.count;
    bool accepted = show_group(trial, rule) || run_out_of_memory(trial);
    for (uint32_t i = trial->first_command; accepted && i < trial->commands.count; i++)
        accepted = ask(selection, trial->commands.at[i]) &&
                   ask_for_encodings(selection, trial->commands.at[i].bindings);
    plan->groups.count = plan->covers.count = 0;
    plan->bindings.count = bindings;
    plan->scratch.count = scratch;
    return accepted;
}
