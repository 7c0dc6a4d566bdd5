#include "gen/tools/suggest/trial.h"

#include "gen/examples/example.h"
#include "gen/examples/extent.h"

#include <string.h>

void trial_close(Trial *trial)
{
    for (size_t i = 0; i < trial->modules.count; i++)
        rule_module_unload(&trial->modules.at[i]);
}

Names taken_names(Arena *arena, const Trial *trial)
{
    const Program *program = trial->in_force->program;
    Names taken = {.arena = arena};
    for (size_t i = 0; i < program->rules.count; i++)
        names_claim(&taken, program->rules.at[i]->syntax->name.text);
    for (size_t i = 0; i < program->kernels.count; i++)
        if (!names_contain(&taken, program->kernels.at[i]->name))
            names_claim(&taken, program->kernels.at[i]->name);
    return taken;
}

/* ---- Compiling ---- */

static const Library *load_items(Diagnostics *diagnostics, const Trial *trial, const char *items)
{
    Arena *arena = diagnostics->arena;
    const Source *source = source_from_text(arena, "<suggested>", items, strlen(items));
    const File *file = parse_file(diagnostics, source);
    if (!file)
        return NULL;
    Library *library = NEW(arena, Library);
    library->table = trial->in_force->program->table;
    APPEND(arena, &library->units, (Unit){.file = file});
    APPEND(arena, &library->sources, source);
    return library;
}

const Generated *generate_items(Diagnostics *diagnostics, const Trial *trial, const char *items)
{
    const Library *library = load_items(diagnostics, trial, items);
    return library ? generate(diagnostics, library, &(GenerateOptions){0}) : NULL;
}

/* Cutting sizes down can leave a view with only a part of its operand. */
static bool has_whole_views(const TestGraph *graph)
{
    for (size_t i = 0; i < graph->tensors.count; i++) {
        const TestTensor *view = graph->tensors.at[i];
        if (view->op && op_reshapes(view->op) &&
            element_count(view) != element_count(graph->tensors.at[view->src.at[0]]))
            return false;
    }
    return true;
}

static bool builds(Diagnostics *unheard, const Trial *trial, const Draft *draft, bool shrinks)
{
    const char *items =
        arena_format(unheard->arena, "%s%s", draft_rule(draft), draft_test(draft, shrinks));
    const Library *library = load_items(unheard, trial, items);
    const ExampleList *examples = library ? check_examples(unheard, library) : NULL;
    return examples && (!shrinks || has_whole_views(examples->at[0].graph));
}

const char *checked_test(const Trial *trial, const Draft *draft)
{
    Arena scratch = {.exhausted = draft->arena->exhausted};
    Diagnostics unheard = {.arena = &scratch};
    const bool compiles = generate_items(&unheard, trial, draft_rule(draft));
    const bool shrinks =
        compiles && !draft->wiring->has_windows && builds(&unheard, trial, draft, true);
    const bool fine = shrinks || (compiles && builds(&unheard, trial, draft, false));
    arena_release(&scratch);
    return fine ? draft_test(draft, shrinks) : NULL;
}

const solder_rules *trial_compile(Trial *trial, const char *rules)
{
    Diagnostics *diagnostics = trial->diagnostics;
    const Generated *generated = generate_items(diagnostics, trial, rules);
    if (!generated)
        return NULL;
    CompileJob job = {0};
    APPEND(diagnostics->arena, &job.flags, "-O0");
    job_add_rules(diagnostics->arena, &job, generated);
    RuleModule module;
    if (!rule_module_load(diagnostics, &job, generated, &module))
        return NULL;
    APPEND(diagnostics->arena, &trial->modules, module);
    return module.rules;
}

/* ---- Planning ---- */

/* Matchers know ops and types by number, so those of one op table can share a planner. */
static solder_rules stack_rules(Arena *arena, const Trial *trial)
{
    RuleList all = {0};
    APPEND_ALL(arena, &all, &trial->in_force->enabled);
    for (size_t i = 0; i < trial->suggestions.count; i++)
        APPEND(arena, &all, trial->suggestions.at[i].rule);
    return (solder_rules){SOLDER_ABI, trial->in_force->dialect, all.at, all.count};
}

int64_t trial_plan(const Trial *trial, VisitPlan *visit, void *context)
{
    Arena scratch = {.exhausted = trial->diagnostics->arena->exhausted};
    const solder_rules rules = stack_rules(&scratch, trial);
    solder_planner *planner = NULL;
    solder_error error;
    solder_status status = solder_planner_create(&rules, NULL, &planner, &error);
    int64_t commands = 0;
    for (size_t i = 0; i < trial->samples->count && status == SOLDER_OK; i++) {
        const Sample *sample = trial->samples->at[i];
        const solder_plan_options options = {.size = sizeof options, .placed = sample->placed};
        solder_plan *plan = NULL;
        status = solder_planner_plan(planner, sample->graph, &options, &plan, &error);
        if (plan && visit)
            visit(context, i, plan);
        commands += plan ? (int64_t)solder_plan_count(plan) : 0;
        solder_plan_destroy(plan);
    }
    if (status != SOLDER_OK)
        report_error(trial->diagnostics, NOWHERE, "%s", error.message);
    solder_planner_destroy(planner);
    arena_release(&scratch);
    return status == SOLDER_OK ? commands : -1;
}

/* A group of the rules in force is put down to the rule that now has its first node. */
static void add_fire(const Sample *sample, NodeSet nodes, Yield *yield)
{
    yield->fires++;
    yield->commands--;
    yield->bytes += (double)bytes_saved(sample, nodes);
    for (size_t i = 0; i < nodes.count; i++) {
        const Group *old = &sample->groups[sample->nodes[nodes.at[i]].group];
        if (old->nodes.at[0] == nodes.at[i]) {
            yield->commands += (int64_t)old->commands;
            yield->bytes -= (double)bytes_saved(sample, old->nodes);
        }
    }
}

static void count_fires(void *context, size_t sample, const solder_plan *plan)
{
    const Trial *trial = context;
    for (size_t i = 0; i < trial->suggestions.count; i++) {
        Suggestion *suggestion = &trial->suggestions.at[i];
        const size_t before = suggestion->yield.fires;
        for (size_t group = 0; group < solder_plan_group_count(plan); group++) {
            NodeSet nodes;
            nodes.at = solder_plan_group_covers(plan, group, &nodes.count);
            const char *rule = solder_plan_group_rule(plan, group);
            if (rule && strcmp(rule, suggestion->rule->name) == 0)
                add_fire(trial->samples->at[sample], nodes, &suggestion->yield);
        }
        suggestion->yield.graphs += suggestion->yield.fires > before;
    }
}

int64_t trial_measure(Trial *trial)
{
    for (size_t i = 0; i < trial->suggestions.count; i++)
        trial->suggestions.at[i].yield = (Yield){0};
    return trial_plan(trial, count_fires, trial);
}
