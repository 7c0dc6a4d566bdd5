/* The calls with which a rule lists its commands. */
#include "runtime/graph/window.h"
#include "runtime/plan/trial.h"

void solder_emit(solder_group *group, uint32_t kernel, const char *name)
{
    Trial *trial = trial_of(group);
    const solder_command command = {
        .plan = trial->plan,
        .kernel_name = name,
        .kernel = kernel,
        .bindings = {trial->plan->bindings.count, 0},
        .scalars = {trial->plan->scalars.count, 0},
    };
    if (!PUSH(trial->units->pool, &trial->commands, command))
        trial->out_of_memory = true;
}

static inline void add_binding(Trial *trial, const solder_parameter *parameter, solder_id tensor,
                               int32_t scratch)
{
    solder_plan *plan = trial->plan;
    if (!PUSH(&plan->pool, &plan->bindings, (solder_binding){parameter, tensor, scratch}))
        trial->out_of_memory = true;
}

static inline void show_guards(Trial *trial, const solder_parameter *parameter, solder_id tensor,
                               bool encoded)
{
    Bounds *bounds = parameter->access == SOLDER_READ ? &trial->ins : &trial->outs;
    const Bound bound = {.tensor = &trial->group.scene.tensors[tensor],
                         .parameter = parameter,
                         .id = tensor,
                         .command = trial->commands.count,
                         .encoded = encoded};
    if (bound.tensor->bytes > 0 && !PUSH(trial->units->pool, bounds, bound))
        trial->out_of_memory = true;
}

void solder_bind(solder_group *group, const solder_parameter *parameter, solder_id tensor)
{
    if (tensor == SOLDER_NONE)
        return;
    add_binding(trial_of(group), parameter, tensor, SOLDER_NONE);
    show_guards(trial_of(group), parameter, tensor, false);
}

bool solder_shape_scratch(PlanScratch *scratch, const solder_dialect *dialect, solder_type type,
                          const int64_t *ne, size_t rank)
{
    solder_tensor window = {.type = type};
    if (rank > SOLDER_MAX_RANK ||
        solder_window_measure(&window, &dialect->types[type], ne, NULL, rank) != NULL)
        return false;
    *scratch = (PlanScratch){
        .type = type, .encodes = SOLDER_NONE, .bytes = window.bytes, .offset = NO_OFFSET};
    memcpy(scratch->ne, window.ne, sizeof window.ne);
    memcpy(scratch->nb, window.nb, sizeof window.nb);
    return true;
}

void solder_bind_encoded(solder_group *group, const solder_parameter *parameter, solder_id tensor,
                         solder_type type)
{
    Trial *trial = trial_of(group);
    PlanScratch scratch;
    if (tensor == SOLDER_NONE)
        return;
    const bool possible = solder_shape_scratch(&scratch, group->scene.graph->dialect, type,
                                               group->scene.tensors[tensor].ne, SOLDER_MAX_RANK);
    if (parameter->access == SOLDER_READ) {
        trial->impossible |= !possible;
        show_guards(trial, parameter, tensor, true);
    }
    if (possible) {
        trial->has_encodings = true;
        add_binding(trial, parameter, tensor, type);
    }
}

int32_t solder_scratch(solder_group *group, solder_type type, const int64_t *ne, size_t rank)
{
    Trial *trial = trial_of(group);
    solder_plan *plan = trial->plan;
    PlanScratch scratch;
    if (!solder_shape_scratch(&scratch, plan->graph->dialect, type, ne, rank))
        trial->impossible = true;
    else if (!PUSH(&plan->pool, &plan->scratch, scratch))
        trial->out_of_memory = true;
    return (int32_t)plan->scratch.count - 1;
}

void solder_bind_scratch(solder_group *group, const solder_parameter *parameter, int32_t scratch)
{
    add_binding(trial_of(group), parameter, SOLDER_NONE, scratch);
}

solder_passed *solder_pass(solder_group *group, uint32_t count)
{
    solder_plan *plan = trial_of(group)->plan;
    if (!RESERVE(&plan->pool, &plan->scalars, count)) {
        trial_of(group)->out_of_memory = true;
        return NULL;
    }
    plan->scalars.count += count;
    return plan->scalars.at + plan->scalars.count - count;
}

void solder_pass_int(solder_group *group, const char *name, int64_t value)
{
    solder_passed *scalar = solder_pass(group, 1);
    if (scalar)
        solder_set_int(scalar, name, value);
}

void solder_pass_float(solder_group *group, const char *name, double value)
{
    solder_passed *scalar = solder_pass(group, 1);
    if (scalar)
        solder_set_float(scalar, name, value);
}

void solder_pass_op(solder_group *group, const char *name, solder_op op)
{
    solder_passed *scalar = solder_pass(group, 1);
    if (scalar)
        solder_set_op(scalar, name, op);
}
