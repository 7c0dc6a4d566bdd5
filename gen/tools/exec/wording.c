#include "gen/tools/exec/wording.h"

#include "gen/tools/plan/phrases.h"

#include <inttypes.h>
#include <math.h>

const char *join_words(Arena *arena, const char *const *words, size_t count)
{
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = arena_format(arena, "%s%s%s", text, i > 0 ? ", " : "", words[i]);
    return text;
}

static const char *describe_tensor(Arena *arena, const solder_plan *plan, solder_id id)
{
    const solder_tensor_info info = tensor_info(solder_plan_graph(plan), id);
    const solder_dialect *dialect = solder_graph_dialect(solder_plan_graph(plan));
    const char *op =
        info.op == SOLDER_OP_LEAF ? "a leaf" : solder_dialect_op_name(dialect, info.op);
    return arena_format(arena, "tensor %d (%s, \"%s\")", id, op, info.name ? info.name : "");
}

const char *describe_group(Arena *arena, const solder_plan *plan, size_t command)
{
    const solder_command *found = solder_plan_at(plan, command);
    const size_t group = solder_command_group(found);
    const char *rule = solder_plan_group_rule(plan, group);
    size_t count;
    const solder_id *covers = solder_plan_group_covers(plan, group, &count);
    const char **nodes = arena_alloc(arena, count, sizeof *nodes);
    for (size_t i = 0; i < count; i++)
        nodes[i] = arena_format(arena, "%d", covers[i]);
    return arena_format(arena, "group %zu (%s %s, node%s %s)", group, rule ? "rule" : "unfused",
                        rule ? rule : solder_command_kernel_name(found), plural(count),
                        join_words(arena, nodes, count));
}

static const char *describe_error(Arena *arena, const ExecFinding *finding)
{
    switch (finding->fault) {
    case FAULT_VALUE:
        return arena_format(arena,
                            " and double precision gives %.7g; rounding explains %.1e, and %" PRId64
                            " element%s further off",
                            finding->precise, finding->allowed, finding->wrong,
                            finding->wrong == 1 ? " is" : "s are");
    case FAULT_AVERAGE:
        return arena_format(arena,
                            " and double precision gives %.7g; on average the elements are further "
                            "off than rounding explains",
                            finding->precise);
    case FAULT_ROUNDING:
        return arena_format(
            arena,
            "; %" PRId64 " elements differ, all %s zero, so they are not rounded to the nearest",
            finding->wrong, fabs(finding->got) < fabs(finding->expected) ? "towards" : "away from");
    case FAULT_INDEX:
        return "; that index is out of range, or its row has it twice";
    case FAULT_RANK:
        return "; that index passes over a better key";
    default:
        return arena_format(arena, "; error %.1e, tolerance %.0e", finding->error,
                            finding->tolerance);
    }
}

static const char *describe_element(Arena *arena, const solder_plan *plan,
                                    const ExecFinding *finding)
{
    const int64_t *ne = tensor_info(solder_plan_graph(plan), finding->tensor).ne,
                  row = finding->element / ne[0];
    return arena_format(arena,
                        "%s has %.7g at [%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64
                        "], where ggml has %.7g%s",
                        describe_tensor(arena, plan, finding->tensor), finding->got,
                        finding->element % ne[0], row % ne[1], row / ne[1] % ne[2],
                        row / ne[1] / ne[2], finding->expected, describe_error(arena, finding));
}

static const char *describe_difference(Arena *arena, const solder_plan *plan,
                                       const ExecReport *report)
{
    const ExecFinding *finding = &report->finding;
    if (finding->error <= finding->tolerance)
        return arena_format(arena, "each command agrees with ggml, but a whole run does not: %s",
                            describe_element(arena, plan, &report->drift));
    if (finding->command == SOLDER_NONE)
        return arena_format(arena, "some command wrote where it should not: after the run, %s",
                            describe_element(arena, plan, finding));
    const size_t command = (size_t)finding->command;
    return arena_format(arena, "%s differs from ggml: after kernel %s, %s",
                        describe_group(arena, plan, command),
                        solder_command_kernel_name(solder_plan_at(plan, command)),
                        describe_element(arena, plan, finding));
}

static const char *describe_crash(Arena *arena, const solder_plan *plan, const ExecReport *report)
{
    const char *cause = report->error.message;
    if (report->culprit != SOLDER_NONE && report->stage == STAGE_REFERENCE)
        return arena_format(arena, "ggml cannot compute %s: %s",
                            describe_tensor(arena, plan, report->culprit), cause);
    for (size_t i = 0; i < solder_plan_count(plan); i++)
        if (solder_command_node_id(solder_plan_at(plan, i)) == report->culprit)
            return arena_format(arena, "%s crashed: %s", describe_group(arena, plan, i), cause);
    return arena_format(arena, "the run crashed: %s", cause);
}

const char *describe_fault(Arena *arena, const solder_plan *plan, const ExecReport *report)
{
    switch (report->verdict) {
    case VERDICT_DIFFERS:
        return describe_difference(arena, plan, report);
    case VERDICT_CRASHED:
        return describe_crash(arena, plan, report);
    default:
        return arena_format(arena, "%s", report->error.message);
    }
}
