#include "gen/tools/exec/plugin/judge.h"

#include "gen/tools/exec/plugin/tolerance.h"
#include "gen/tools/exec/plugin/values.h"
#include "runtime/base/error.h"
#include "runtime/graph/plan.h"

bool finding_is_fault(const ExecFinding *finding)
{
    return finding->error > finding->tolerance;
}

void finding_keep_worse(ExecFinding *kept, ExecFinding next)
{
    if (next.tensor == SOLDER_NONE || finding_is_fault(kept))
        return;
    if (kept->tensor == SOLDER_NONE || next.error / next.tolerance > kept->error / kept->tolerance)
        *kept = next;
}

/* An op that writes an operand, as an optimizer's step does, is not that operand's origin. */
static solder_id find_writer(const Judge *judge, const solder_command *command, solder_id tensor)
{
    size_t count;
    const solder_id *covers = solder_plan_group_covers(judge->plan, command->group, &count);
    for (size_t i = 0; i < count; i++)
        if (covers[i] == judge->model->facts[tensor].origin)
            return covers[i];
    return covers[count - 1];
}

static void expect_results(Judge *judge, const solder_command *command, solder_id *last_writer)
{
    for (uint32_t i = 0; i < command->bindings.count; i++) {
        const solder_binding *binding = solder_command_binding(command, i);
        Expected *expected = &judge->expected[command->bindings.first + i];
        *expected = (Expected){.node = SOLDER_NONE, .next = SOLDER_NONE};
        if (binding->tensor == SOLDER_NONE || binding->parameter->access != SOLDER_WRITE)
            continue;
        expected->node = find_writer(judge, command, binding->tensor);
        solder_id *last = &last_writer[judge->model->facts[binding->tensor].base];
        *last = expected->node > *last ? expected->node : *last;
    }
}

static void reserve_copies(Judge *judge, const solder_id *last_writer, Memory *memory)
{
    for (uint32_t i = 0; i < judge->plan->bindings.count; i++) {
        Expected *expected = &judge->expected[i];
        if (expected->node == SOLDER_NONE)
            continue;
        const solder_tensor *facts = &judge->model->facts[judge->plan->bindings.at[i].tensor];
        if (last_writer[facts->base] > expected->node) {
            memory_reserve(memory, &expected->copy, facts->bytes);
            expected->next = judge->first_copy[expected->node];
            judge->first_copy[expected->node] = (int32_t)i;
        }
    }
}

static bool make_room_for_results(const Judge *judge, Pool *pool)
{
    for (uint32_t i = 0; i < judge->plan->bindings.count; i++) {
        Expected *expected = &judge->expected[i];
        if (expected->node == SOLDER_NONE)
            continue;
        const int64_t bytes = judge->model->facts[judge->plan->bindings.at[i].tensor].bytes;
        expected->got = solder_pool_alloc(pool, 1, (size_t)bytes + 1);
        if (!expected->got)
            return false;
    }
    return true;
}

solder_status judge_create(Judge *judge, const Model *model, const solder_plan *plan, bool is_trial,
                           Memory *memory, solder_error *error)
{
    Pool *pool = memory->pool;
    *judge = (Judge){model, plan, solder_pool_alloc(pool, plan->bindings.count, sizeof(Expected)),
                     solder_pool_alloc(pool, (size_t)model->count, sizeof(int32_t)),
                     solder_pool_alloc(pool, plan->commands.count, sizeof(ExecFinding))};
    solder_id *last_writer = solder_pool_zeroed(pool, (size_t)model->count, sizeof *last_writer);
    if (!judge->expected || !judge->first_copy || !judge->findings || !last_writer)
        return solder_fail_memory(error);

    for (uint32_t i = 0; i < plan->bindings.count; i++)
        judge->expected[i].node = SOLDER_NONE;
    for (solder_id id = 0; id < model->count; id++) {
        judge->first_copy[id] = SOLDER_NONE;
        if (model_computes(model, id))
            last_writer[model->facts[id].base] = id;
    }
    for (size_t i = 0; i < plan->commands.count; i++) {
        judge->findings[i] = NO_FINDING;
        expect_results(judge, &plan->commands.at[i], last_writer);
    }
    reserve_copies(judge, last_writer, memory);
    return !is_trial || make_room_for_results(judge, pool) ? SOLDER_OK : solder_fail_memory(error);
}

void judge_remember(const Judge *judge, solder_id node)
{
    for (int32_t i = judge->first_copy[node]; i != SOLDER_NONE; i = judge->expected[i].next) {
        const struct ggml_tensor *tensor =
            &judge->model->tensors[judge->plan->bindings.at[i].tensor];
        values_copy(tensor, judge->expected[i].copy, tensor->data);
    }
}

/* One step of a coarse quantization is no fault, so there only the average counts. Wherever
 * the tolerance is coarse, the average must meet one of its own. */
static ExecFinding measure(const Judge *judge, size_t command, solder_id id, const char *got,
                           const char *expected)
{
    const struct ggml_tensor *tensor = &judge->model->tensors[id];
    const Difference difference = values_compare(tensor, got, expected);
    const size_t group = judge->plan->commands.at[command].group;
    ExecFinding finding = {
        .tensor = id,
        .command = (int32_t)command,
        .error =
            values_element(tensor) == ELEMENT_ENCODED ? difference.average : difference.largest,
        .tolerance = tolerance_of(judge->model, judge->plan, group, id),
        .element = difference.element,
        .got = difference.got,
        .expected = difference.expected,
    };
    if (finding.tolerance >= TOLERANCE_COARSE && difference.count > 0) {
        ExecFinding average = finding;
        average.error = difference.average;
        average.tolerance =
            tolerance_of_average(judge->model, judge->plan, group, id, difference.count);
        finding_keep_worse(&finding, average);
    }
    return finding;
}

void judge_command(const Judge *judge, size_t command, const solder_window *windows)
{
    const Range bindings = judge->plan->commands.at[command].bindings;
    ExecFinding worst = NO_FINDING;
    bool broke_a_tie = false;
    for (uint32_t i = 0; i < bindings.count; i++) {
        const Expected *expected = &judge->expected[bindings.first + i];
        if (expected->node == SOLDER_NONE)
            continue;
        const solder_id id = judge->plan->bindings.at[bindings.first + i].tensor;
        const struct ggml_tensor *tensor = &judge->model->tensors[id];
        const char *value = expected->copy ? expected->copy : tensor->data;
        if (expected->got)
            values_copy(tensor, expected->got, windows[i].data);
        const ExecFinding finding =
            expected->got ? NO_FINDING : measure(judge, command, id, windows[i].data, value);
        broke_a_tie |=
            finding_is_fault(&finding) && differ_by_ties(judge->model, id, windows[i].data, value);
        finding_keep_worse(&worst, finding);
        values_copy(tensor, windows[i].data, value);
    }
    /* Either order is right, and the command's other results may follow from it. */
    judge->findings[command] = broke_a_tie ? NO_FINDING : worst;
}

ExecFinding judge_sum_up(const Judge *judge)
{
    ExecFinding worst = NO_FINDING;
    for (size_t i = 0; i < judge->plan->commands.count; i++)
        finding_keep_worse(&worst, judge->findings[i]);
    return worst;
}
