#include "gen/tools/exec/examples.h"

#include "gen/tools/exec/launch.h"
#include "gen/tools/exec/trials.h"
#include "gen/tools/exec/wording.h"
#include "gen/tools/module.h"
#include "grammar/text.h"

#include <string.h>

/* Not a divisor of the usual sizes, so blocks come out uneven. */
enum { THREADS = 3 };

typedef struct {
    Arena *arena;
    const ExampleRun *run;
    const ExecModule *module;
    KernelSet kernels;
    TrialMaker maker;
    WordList *words;
} Comparison;

static void add_note(Arena *arena, WordList *words, const char *note)
{
    APPEND(arena, words, "");
    APPEND(arena, words, note);
    APPEND(arena, words, "");
}

static void add_result(const Comparison *c, size_t example, const char *name, const char *failure)
{
    APPEND(c->arena, c->words, arena_format(c->arena, "%zu", example));
    APPEND(c->arena, c->words, name);
    APPEND(c->arena, c->words, failure);
}

/* A variation may be one that no program could give to ggml, and then there is nothing to match. */
static bool is_beyond_ggml(const ExecReport *report)
{
    return report->verdict == VERDICT_REFUSED ||
           (report->verdict == VERDICT_CRASHED && report->stage <= STAGE_REFERENCE);
}

static void sum_up(const Comparison *c, size_t example, const Expectation *expectation,
                   const TrialList *trials, const ExecReport *reports)
{
    const char *rule = expectation->rule;
    const char *place = arena_format(c->arena, "%s:%u", expectation->span.source->path,
                                     span_position(expectation->span).line);
    size_t compared = 0;
    for (size_t i = 0; i < trials->count; i++) {
        const Trial *trial = &trials->at[i];
        if (is_beyond_ggml(&reports[i]))
            continue;
        compared++;
        if (reports[i].verdict != VERDICT_AGREES) {
            add_result(c, example, arena_format(c->arena, "%s agrees with ggml", rule),
                       arena_format(c->arena, "%s: %s, %s", place, trial->name,
                                    describe_fault(c->arena, trial->plan, &reports[i])));
            return;
        }
    }
    if (compared > 0)
        add_result(c, example,
                   arena_format(c->arena, "%s agrees with ggml on %zu graph%s", rule, compared,
                                plural(compared)),
                   "");
    else
        add_note(c->arena, c->words,
                 arena_format(c->arena, "%s: %s was not compared: %s", place, rule,
                              describe_fault(c->arena, trials->at[0].plan, &reports[0])));
}

static void compare_rule(Comparison *c, size_t example, const Expectation *expectation)
{
    TrialList trials = make_trials(&c->maker, &c->run->examples->at[example], expectation->rule);
    if (trials.count == 0)
        return;
    ExecRequest *requests = arena_alloc(c->arena, trials.count, sizeof *requests);
    ExecReport *reports = arena_alloc(c->arena, trials.count, sizeof *reports);
    for (size_t i = 0; i < trials.count; i++)
        requests[i] = (ExecRequest){
            trials.at[i].plan, c->kernels.table.at, c->kernels.table.count,
            THREADS,           .seed = i + 1,       .cuda_tables = c->kernels.cuda_tables.at};
    exec_launch(c->module, requests, reports, trials.count, NULL);
    sum_up(c, example, expectation, &trials, reports);
    destroy_trials(&trials);
}

static void compare_all(Comparison *c)
{
    const ExampleRun *run = c->run;
    for (size_t i = 0; i < run->examples->count; i++) {
        const Example *example = &run->examples->at[i];
        if (!example->graph || (run->filter && !strstr(example->syntax->name.text, run->filter)))
            continue;
        for (size_t j = 0; j < example->expectations.count; j++) {
            const Expectation *expectation = &example->expectations.at[j];
            if (expectation->kind == EXPECT_FIRES || expectation->kind == EXPECT_COUNT)
                compare_rule(c, i, expectation);
        }
    }
}

/* Notes the rules that lack a kernel, and returns whether any rule has one. */
static bool note_missing_kernels(Comparison *c)
{
    const Program *program = c->run->generated->program;
    WordList lacking = {0};
    bool any = false;
    for (size_t i = 0; i < program->rules.count; i++) {
        const Rule *rule = program->rules.at[i];
        bool all = true;
        for (size_t v = 0; v < rule->variants.count; v++)
            for (size_t k = 0; k < rule->variants.at[v]->commands.count; k++) {
                const bool served =
                    kernel_set_serves(&c->kernels, rule->syntax->name.text,
                                      rule->variants.at[v]->commands.at[k]->name.text);
                all &= served;
                any |= served;
            }
        if (!all)
            APPEND(c->arena, &lacking, rule->syntax->name.text);
    }
    if (lacking.count > 0)
        add_note(c->arena, c->words,
                 arena_format(c->arena, "no kernel, so tested for matching only: %s",
                              join_words(c->arena, lacking.at, lacking.count)));
    return any;
}

static bool load_and_compare(Diagnostics *diagnostics, Comparison *c)
{
    const Generated *generated = c->run->generated;
    CompileJob job = {.product = PRODUCT_MODULE};
    append_words(c->arena, &job.flags, "-O0");
    job_add_rules(c->arena, &job, generated);
    RuleModule rules;
    if (!rule_module_load(diagnostics, &job, generated, &rules))
        return false;
    c->maker = (TrialMaker){c->arena, generated->program, rules.rules, &c->kernels,
                            .written_only = c->run->written_only};
    compare_all(c);
    rule_module_unload(&rules);
    return true;
}

bool compare_examples(Diagnostics *diagnostics, const ExampleRun *run, WordList *words)
{
    Comparison c = {diagnostics->arena, run, .words = words};
    APPEND(c.arena, words, "--compared");
    const char *why_not = "only rules on ggml's ops can be run";
    if (strcmp(run->generated->program->table->name.text, "ggml") == 0)
        c.module = (run->cuda ? exec_module_load_cuda : exec_module_load)(c.arena, &why_not);
    const bool must_run = run->kernel_file || run->cuda;
    if (!c.module && must_run)
        report_error(diagnostics, NOWHERE, "%s", why_not);
    else if (!c.module)
        add_note(c.arena, words, arena_format(c.arena, "tested for matching only: %s", why_not));
    if (!c.module)
        return !must_run;

    const KernelSources sources = {c.module, run->generated, run->kernel_file, .hurried = true,
                                   .cuda = run->cuda};
    return kernel_set_open(diagnostics, &sources, &c.kernels) &&
           (!note_missing_kernels(&c) || load_and_compare(diagnostics, &c));
}
