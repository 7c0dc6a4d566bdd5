#include "gen/tools/test/examples.h"

#include "gen/tools/compile/module.h"
#include "gen/tools/exec/ggml.h"
#include "gen/tools/exec/launch.h"
#include "gen/tools/exec/wording.h"
#include "gen/tools/test/lesson.h"
#include "gen/tools/test/mix.h"
#include "gen/tools/test/trials.h"
#include "grammar/text.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const ExampleRun *run;
    const solder_rules *rules;
    const Ggml **chosen; /* for each example; NULL for one that is not to be run */
    bool noted;          /* which rules lack a kernel */

    /* Each ggml has a process of its own, which sets these. */
    const Ggml *ggml;
    const ExecModule *module;
    KernelSet kernels;
    Bench bench;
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

static const char *place_of(Arena *arena, const Expectation *expectation)
{
    return arena_format(arena, "%s:%u", expectation->span.source->path,
                        span_position(expectation->span).line);
}

/* Adds those that ggml can compute to `compared`. Returns NULL, or the first failure's lesson. */
static const char *find_lesson(const Subject *subject, const TrialList *trials,
                               const ExecReport *reports, size_t *compared)
{
    for (size_t i = 0; i < trials->count; i++) {
        *compared += !is_beyond_ggml(&reports[i]);
        if (shows_a_fault(&reports[i]))
            return write_lesson(subject, &trials->at[i], &reports[i]);
    }
    return NULL;
}

static void excuse(const Comparison *c, size_t example, const Expectation *expectation,
                   const char *cause)
{
    const char *text = arena_format(c->arena, "%s: %s was not compared: %s",
                                    place_of(c->arena, expectation), expectation->rule, cause);
    if (c->run->requires_coverage)
        add_result(c, example, arena_format(c->arena, "%s agrees with ggml", expectation->rule),
                   text);
    else
        add_note(c->arena, c->words, text);
}

static void sum_up(const Comparison *c, size_t example, const Expectation *expectation,
                   const Subject *subject, const TrialList *trials)
{
    const char *rule = expectation->rule, *place = place_of(c->arena, expectation);
    const ExecReport *reports = run_trials(subject, trials->at, trials->count);
    size_t compared = 0;
    const char *lesson = find_lesson(subject, trials, reports, &compared);
    TrialList mixes = lesson ? (TrialList){0} : mix_trials(subject, trials, reports);
    if (mixes.count > 0)
        lesson =
            find_lesson(subject, &mixes, run_trials(subject, mixes.at, mixes.count), &compared);
    destroy_trials(&mixes);
    if (lesson)
        add_result(c, example, arena_format(c->arena, "%s agrees with ggml", rule),
                   arena_format(c->arena, "%s: %s", place, lesson));
    else if (compared > 0)
        add_result(c, example,
                   arena_format(c->arena, "%s agrees with ggml in %zu trial%s", rule, compared,
                                plural(compared)),
                   "");
    else
        excuse(c, example, expectation,
               describe_fault(subject->arena, trials->at[0].plan, &reports[0]));
}

static void compare_rule(Comparison *c, size_t example, const Expectation *expectation)
{
    Arena passing = {.exhausted = c->arena->exhausted};
    const Subject subject =
        subject_open(&passing, &c->bench, &c->run->examples->at[example], expectation->rule);
    c->kernels.why_declined = NULL;
    TrialList trials = make_trials(&subject);
    if (trials.count > 0)
        sum_up(c, example, expectation, &subject, &trials);
    else if (c->kernels.why_declined)
        add_note(c->arena, c->words,
                 arena_format(
                     c->arena, "%s: %s was not compared: its kernel declines the match: %s",
                     place_of(c->arena, expectation), expectation->rule, c->kernels.why_declined));
    destroy_trials(&trials);
    subject_close(&subject);
    arena_release(&passing);
}

static bool expects_a_fusion(const Expectation *expectation)
{
    return expectation->kind == EXPECT_FIRES || expectation->kind == EXPECT_COUNT;
}

static void compare_all(Comparison *c)
{
    const ExampleRun *run = c->run;
    c->bench = (Bench){run->generated->program,
                       c->rules,
                       &c->kernels,
                       c->ggml,
                       run->effort,
                       run->seed,
                       run->device,
                       run->kernel_file != NULL,
                       .tried = {.arena = c->arena}};
    for (size_t i = 0; i < run->examples->count; i++) {
        const Example *example = &run->examples->at[i];
        if (run->terminal && c->chosen[i] == c->ggml) {
            fprintf(run->terminal, "\rtrying kernels: test %zu of %zu\033[K", i + 1,
                    run->examples->count);
            fflush(run->terminal);
        }
        for (size_t j = 0; c->chosen[i] == c->ggml && j < example->expectations.count; j++)
            if (expects_a_fusion(&example->expectations.at[j]))
                compare_rule(c, i, &example->expectations.at[j]);
    }
    if (run->terminal) {
        fputs("\r\033[K", run->terminal);
        fflush(run->terminal);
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
    if (lacking.count > 0 && !c->noted)
        add_note(c->arena, c->words,
                 arena_format(c->arena, "no kernel, so tested for matching only: %s",
                              join_words(c->arena, lacking.at, lacking.count)));
    return any;
}

/* It runs in a child, so it prints its own diagnostics. */
static bool compare_on_one_ggml(void *context, WordList *words)
{
    Comparison *c = context;
    const ExampleRun *run = c->run;
    Diagnostics diagnostics = {.arena = c->arena};
    const char *why_not;
    c->words = words;
    c->module = exec_module_load(c->arena, run->device, c->ggml->prefix, &why_not);
    const KernelSources sources = {c->module, run->generated, run->kernel_file, c->ggml->prefix,
                                   .specialized = run->specialized};
    if (!c->module)
        report_error(&diagnostics, NOWHERE, "%s", why_not);
    const bool opened =
        c->module && kernel_set_open(&diagnostics, run->device->add_kernels, &sources, &c->kernels);
    diagnostics_print(&diagnostics, stderr, run->color);
    if (opened && note_missing_kernels(c))
        compare_all(c);
    if (!opened)
        APPEND(c->arena, words, ""); /* which tells this from a crash */
    return opened;
}

static bool is_to_be_run(const ExampleRun *run, const Example *example)
{
    if (!example->graph || (run->filter && !strstr(example->syntax->name.text, run->filter)))
        return false;
    for (size_t i = 0; i < example->expectations.count; i++)
        if (expects_a_fusion(&example->expectations.at[i]))
            return true;
    return false;
}

static const Ggml *choose_for(const Comparison *c, const GgmlList *ggmls, const Example *example)
{
    solder_graph *graph = test_graph_to_runtime(example->graph, c->run->generated->program->table,
                                                solder_rules_dialect(c->rules));
    if (!graph)
        return NULL;
    const char *why_not;
    const Ggml *ggml = choose_ggml(c->arena, ggmls, graph, &why_not);
    const Span span = example->syntax->span;
    if (!ggml)
        add_note(c->arena, c->words,
                 arena_format(c->arena, "%s:%u: tested for matching only: %s", span.source->path,
                              span_position(span).line, why_not));
    solder_graph_destroy(graph);
    return ggml;
}

static bool is_chosen(const Comparison *c, const Ggml *ggml)
{
    for (size_t i = 0; i < c->run->examples->count; i++)
        if (c->chosen[i] == ggml)
            return true;
    return false;
}

/* The first is used even for no example, so that faults in a user's kernels are always found. */
static bool compare_on_each(Comparison *c, const GgmlList *ggmls)
{
    const ExampleList *examples = c->run->examples;
    c->chosen = arena_alloc(c->arena, examples->count, sizeof *c->chosen);
    for (size_t i = 0; i < examples->count; i++)
        if (is_to_be_run(c->run, &examples->at[i]))
            c->chosen[i] = choose_for(c, ggmls, &examples->at[i]);

    for (size_t i = 0; i < ggmls->count; i++, c->noted = true) {
        c->ggml = &ggmls->at[i];
        const size_t known = c->words->count;
        if ((i > 0 && !is_chosen(c, c->ggml)) ||
            call_in_child(c->arena, compare_on_one_ggml, c, c->words))
            continue;
        if (c->words->count > known)
            return false;
        report_error(c->diagnostics, NOWHERE, "the comparison with %s crashed",
                     describe_ggml(c->arena, c->ggml));
        if (c->run->kernel_file)
            report_note(c->diagnostics, NOWHERE,
                        "that was while a trial was planned, so look at `split` in %s",
                        c->run->kernel_file);
        return false;
    }
    return true;
}

bool compare_examples(Diagnostics *diagnostics, const ExampleRun *run, WordList *words)
{
    Comparison c = {diagnostics->arena, diagnostics, run, .words = words};
    APPEND(c.arena, words, "--compared");
    const char *why_not = "only rules on ggml's ops can be run";
    GgmlList ggmls = {0};
    if (strcmp(run->generated->program->table->name.text, "ggml") == 0)
        ggmls = find_ggmls(diagnostics, run->ggml, &why_not);
    if (ggmls.count == 0) {
        const bool must_run = run->kernel_file || run->ggml || run->device != CPU_DEVICE;
        if (must_run)
            report_error(diagnostics, NOWHERE, "%s", why_not);
        else
            add_note(c.arena, words,
                     arena_format(c.arena, "tested for matching only: %s", why_not));
        return !must_run;
    }

    CompileJob job = {.product = PRODUCT_MODULE};
    append_words(c.arena, &job.flags, "-O0");
    job_add_rules(c.arena, &job, run->generated);
    RuleModule rules;
    if (!rule_module_load(diagnostics, &job, run->generated, &rules))
        return false;
    c.rules = rules.rules;
    const bool compared = compare_on_each(&c, &ggmls);
    rule_module_unload(&rules);
    return compared;
}
