#include "gen/tools/test/trials.h"

#include "gen/examples/extent.h"
#include "gen/text/digest.h"
#include "gen/tools/test/variation.h"
#include "runtime/graph/plan.h"
#include "runtime/testing/reuse.h"

#include <solder/memory.h>
#include <string.h>

/* A variation may be this much larger than its test. */
enum { MOST_ADDED_BYTES = 1 << 22 };

typedef struct {
    TrialMaker *maker;
    const Example *example;
    const char *rule;
    solder_planner *planner;
    TrialList trials;
} TrialBuilder;

static void destroy_trial(Trial trial)
{
    solder_plan_destroy(trial.plan);
    solder_graph_destroy(trial.graph);
}

void destroy_trials(TrialList *trials)
{
    for (size_t i = 0; i < trials->count; i++)
        destroy_trial(trials->at[i]);
    *trials = (TrialList){0};
}

static bool is_the_rules(const TrialBuilder *builder, const solder_command *command)
{
    const char *rule = solder_command_rule(command);
    return rule && strcmp(rule, builder->rule) == 0;
}

static const solder_command *first_command(const TrialBuilder *builder, const solder_plan *plan)
{
    for (size_t i = 0; plan && i < plan->commands.count; i++)
        if (is_the_rules(builder, &plan->commands.at[i]))
            return &plan->commands.at[i];
    return NULL;
}

/* Its plan is NULL unless the rule fires. */
static Trial plan_trial(const TrialBuilder *builder, const TestGraph *graph, const char *name,
                        bool placed)
{
    const TrialMaker *maker = builder->maker;
    Trial trial = {name, .graph = test_graph_to_runtime(graph, maker->program->table,
                                                        solder_rules_dialect(maker->rules))};
    if (!trial.graph)
        return (Trial){0};
    const solder_plan_options options = {.size = sizeof options,
                                         .placed = placed,
                                         .provider =
                                             kernel_set_provider_for(maker->kernels, trial.graph)};
    solder_planner_plan(builder->planner, trial.graph, &options, &trial.plan, NULL);
    if (first_command(builder, trial.plan) &&
        solder_plan_assign_memory(trial.plan, NULL) == SOLDER_OK)
        return trial;
    destroy_trial(trial);
    return (Trial){0};
}

static uint64_t digest_binding(const solder_command *command, const solder_binding *binding)
{
    const solder_tensor *tensor = &command->plan->graph->tensors.at[binding->tensor];
    char form[32];
    snprintf(form, sizeof form, "%d %u %d%d%d%d", tensor->type,
             tensor->flags & (SOLDER_CONTIGUOUS | SOLDER_ROWS), tensor->ne[0] == 1,
             tensor->ne[1] == 1, tensor->ne[2] == 1, tensor->ne[3] == 1);
    Digest key = EMPTY_DIGEST;
    digest_add_text(&key, command->kernel_name);
    digest_add_text(&key, binding->parameter->name);
    digest_add_text(&key, form);
    return key.hash;
}

static bool note_tried(TrialMaker *maker, uint64_t digest)
{
    for (size_t i = 0; i < maker->tried.count; i++)
        if (maker->tried.at[i] == digest)
            return false;
    APPEND(maker->arena, &maker->tried, digest);
    return true;
}

/* Whether the plan gives a binding of the rule's a type or a layout that it has not had yet. */
static bool note_bindings(const TrialBuilder *builder, const solder_plan *plan)
{
    bool is_new = false;
    for (size_t i = 0; i < plan->commands.count; i++) {
        const solder_command *command = &plan->commands.at[i];
        for (size_t j = 0; is_the_rules(builder, command) && j < command->bindings.count; j++) {
            const solder_binding *binding = solder_command_binding(command, j);
            if (binding->tensor != SOLDER_NONE)
                is_new |= note_tried(builder->maker, digest_binding(command, binding));
        }
    }
    return is_new;
}

static void keep(TrialBuilder *builder, Trial trial, bool only_if_new)
{
    if (trial.plan && (note_bindings(builder, trial.plan) || !only_if_new))
        APPEND(builder->maker->arena, &builder->trials, trial);
    else
        destroy_trial(trial);
}

static int64_t total_bytes(const TestGraph *graph)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < graph->tensors.count; i++)
        bytes += (size_t)graph->tensors.at[i]->base == i ? byte_span(graph->tensors.at[i]) : 0;
    return bytes;
}

/* Most variations come to nothing, so each is built in memory of its own. */
static void try_variations(TrialBuilder *builder, VariationList variations, bool only_if_new)
{
    const TrialMaker *maker = builder->maker;
    for (size_t i = 0; i < variations.count; i++) {
        Arena passing = {.exhausted = maker->arena->exhausted};
        const TestGraph *graph = apply_variation(&passing, maker->program->table,
                                                 builder->example->syntax, &variations.at[i]);
        if (graph && total_bytes(graph) <= total_bytes(builder->example->graph) + MOST_ADDED_BYTES)
            keep(builder, plan_trial(builder, graph, variations.at[i].name, false), only_if_new);
        arena_release(&passing);
    }
}

static void try_in_place(TrialBuilder *builder, const solder_command *command,
                         const solder_binding *out, const solder_binding *in)
{
    const TrialMaker *maker = builder->maker;
    const TestGraph *graph = apply_variation(maker->arena, maker->program->table,
                                             builder->example->syntax, &(Variation){0});
    TestTensor *result = graph->tensors.at[out->tensor], *operand = graph->tensors.at[in->tensor];
    size_t count;
    const solder_id *covers = solder_plan_group_covers(command->plan, command->group, &count);
    if (result->base != out->tensor || operand->base != in->tensor ||
        byte_span(result) != byte_span(operand) ||
        !solder_input_is_spent(command->plan->graph, covers, count, in->tensor))
        return;
    result->address = operand->address;
    const char *name = arena_format(maker->arena, "with %s in the place of %s",
                                    out->parameter->name, in->parameter->name);
    keep(builder, plan_trial(builder, graph, name, true), false);
}

static void try_reuses(TrialBuilder *builder, const solder_command *command)
{
    for (size_t i = 0; i < command->bindings.count; i++) {
        const solder_binding *out = solder_command_binding(command, i);
        for (size_t j = 0; out->tensor != SOLDER_NONE && j < command->bindings.count; j++) {
            const solder_binding *in = solder_command_binding(command, j);
            if (in->tensor != SOLDER_NONE &&
                names_include(out->parameter->reuses, in->parameter->name))
                try_in_place(builder, command, out, in);
        }
    }
}

static void build_trials(TrialBuilder *builder)
{
    const TrialMaker *maker = builder->maker;
    const TestGraph *graph = builder->example->graph;
    keep(builder, plan_trial(builder, graph, "as written", graph->placed), false);
    if (builder->trials.count == 0 || maker->written_only)
        return;
    if (!graph->placed)
        try_reuses(builder, first_command(builder, builder->trials.at[0].plan));
    try_variations(builder, vary_sizes(maker->arena, graph), false);
    try_variations(builder, vary_leaves(maker->arena, maker->program->table, graph), true);
}

TrialList make_trials(TrialMaker *maker, const Example *example, const char *rule)
{
    TrialBuilder builder = {maker, example, .rule = rule};
    if (solder_planner_create(maker->rules, NULL, &builder.planner, NULL) != SOLDER_OK)
        maker->arena->exhausted();
    for (size_t i = 0; i < maker->program->rules.count; i++) {
        const Item *syntax = maker->program->rules.at[i]->syntax;
        if (syntax->span.source != example->syntax->span.source)
            solder_planner_enable(builder.planner, syntax->name.text, false);
    }
    build_trials(&builder);
    solder_planner_destroy(builder.planner);
    return builder.trials;
}
