#include "tests/gen/match/language/fixture.h"

#include "gen/generate.h"
#include "gen/text/names.h"
#include "tests/gen/match/language/graph.h"
#include "tests/support/scratch.h"

#include <solder/verify.h>

static const Generated *generated;
static solder_graph *graph;
static solder_planner *planner;
static solder_plan *plan;

typedef struct {
    Names forms;
    const char *refusal, *miss;
    int32_t nearest;
} Notes;
static Notes notes;

bool narrower(void *host, const struct ggml_tensor *argument0, int64_t argument1)
{
    ck_assert_ptr_eq(host, &notes);
    return argument0->width < argument1;
}

static void observe(void *observer, const solder_event *event)
{
    (void)observer;
    ck_assert_int_ne(event->outcome, SOLDER_OVER_BUDGET);
    const Site *sites = generated->sites[event->rule].at;
    if (event->outcome == SOLDER_MISSED) {
        if (event->site >= notes.nearest)
            notes.miss = TEXT("miss: %s", sites[notes.nearest = event->site].claim);
        return;
    }
    const char *form = "";
    for (size_t i = 0; i < event->value_count; i++)
        form = TEXT("%s %d", form, event->values[i]);
    ck_assert_msg(names_claim(&notes.forms, form) == form, "offered twice:%s", form);
    if (event->outcome == SOLDER_REFUSED && !notes.refusal)
        notes.refusal = event->site == SOLDER_NONE ? solder_guard_name(event->guard)
                                                   : TEXT("domain: %s", sites[event->site].claim);
}

static void generate_sites(void)
{
    const char *path = "tests/gen/match/language/language.solder";
    const char *folder = "rules";
    Diagnostics *diagnostics = new_diagnostics();
    const Library *library =
        load_library(diagnostics, &(PathList){&path, 1}, &(PathList){&folder, 1});
    generated = generate(diagnostics, library, &(GenerateOptions){0});
    ck_assert_ptr_nonnull(generated);
}

const solder_plan *plan_with(const char *rule, const char *steps)
{
    if (!generated)
        generate_sites();
    solder_plan_destroy(plan);
    solder_planner_destroy(planner);
    solder_graph_destroy(graph);
    graph = graph_from_steps(generated->program->table, &language_dialect, steps);

    solder_error error = {0};
    ck_assert_int_eq(solder_planner_create(&language_rules, NULL, &planner, &error), SOLDER_OK);
    for (size_t i = 0; i < solder_rules_count(&language_rules); i++)
        solder_planner_enable(planner, solder_rules_name(&language_rules, i), false);
    ck_assert(solder_planner_enable(planner, rule, true));
    notes = (Notes){.forms.arena = test_arena()};
    const solder_plan_options options = {
        .size = sizeof options, .host = &notes, .observe = observe};
    ck_assert_int_eq(solder_planner_plan(planner, graph, &options, &plan, &error), SOLDER_OK);
    ck_assert_msg(solder_verify(plan, NULL, NULL, &error) == SOLDER_OK, "%s", error.message);
    return plan;
}

static const char *describe_binding(const solder_binding *binding)
{
    if (solder_binding_tensor(binding) == SOLDER_NONE)
        return TEXT("%s[%d]", solder_binding_name(binding),
                    (int)solder_plan_scratch_bytes(plan, solder_binding_scratch(binding)));
    solder_tensor_info info = {.size = sizeof info};
    solder_graph_get(graph, solder_binding_tensor(binding), &info);
    if (strcmp(info.name, solder_binding_name(binding)) == 0)
        return info.name;
    return TEXT("%s=%s", solder_binding_name(binding), info.name);
}

static const char *describe_scalar(const solder_command *command, const Scalar *scalar,
                                   size_t index)
{
    const int64_t integer = solder_command_int(command, index);
    if (scalar->term->sort == SORT_OP)
        return TEXT("%s=%s", scalar->name,
                    integer ? solder_dialect_op_name(&language_dialect, (solder_op)integer)
                            : "none");
    return TEXT("%s=%g", scalar->name, solder_command_float(command, index) + (double)integer);
}

static const char *describe(const solder_command *command)
{
    const Kernel *kernel =
        generated->program->kernels.at[solder_command_kernel(command) - SOLDER_KERNEL_FIRST];
    const char *text = "";
    for (size_t i = 0; i < solder_command_binding_count(command); i++)
        text = TEXT("%s %s", text, describe_binding(solder_command_binding(command, i)));
    for (size_t i = 0; i < solder_command_scalar_count(command); i++)
        text = TEXT("%s %s", text, describe_scalar(command, &kernel->command->scalars.at[i], i));
    return TEXT("%s(%s)", solder_command_kernel_name(command), text + 1);
}

const char *outcome_of(const char *rule, const char *steps)
{
    plan_with(rule, steps);
    const char *all = NULL;
    for (size_t i = 0; i < solder_plan_count(plan); i++) {
        const solder_command *command = solder_plan_at(plan, i);
        if (solder_command_kernel(command) >= SOLDER_KERNEL_FIRST)
            all = all ? TEXT("%s %s", all, describe(command)) : describe(command);
    }
    return all ? all : notes.refusal ? notes.refusal : notes.miss ? notes.miss : "nothing";
}
