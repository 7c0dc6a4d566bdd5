#include "gen/tools/test/lesson.h"

#include "gen/examples/extent.h"
#include "gen/examples/print.h"
#include "gen/tools/exec/wording.h"

#include <inttypes.h>

typedef struct {
    const Subject *subject;
    Trial trial; /* the smallest so far */
    const ExecReport *report;
} Shrinker;

static bool still_fails(Shrinker *s, const Variation *variation)
{
    const Trial trial = plan_trial(s->subject, variation);
    const ExecReport *report = trial.plan ? run_trials(s->subject, &trial, 1) : NULL;
    const bool fails = report && shows_a_fault(report) && report->verdict == s->report->verdict;
    destroy_trial(fails ? &s->trial : &trial);
    if (fails) {
        s->trial = trial;
        s->report = report;
    }
    return fails;
}

static void drop_needless_changes(Shrinker *s)
{
    for (size_t i = s->trial.variation.setting_count;
         i-- > 0 && s->trial.variation.setting_count > 1;) {
        Variation fewer = s->trial.variation;
        fewer.settings[i] = fewer.settings[--fewer.setting_count];
        still_fails(s, &fewer);
    }
}

/* Returns whether any did. */
static bool shrink_sizes(Shrinker *s)
{
    static const int64_t STEPS[] = {1,  2,  3,  4,   5,   8,    9,    16,   17,
                                    32, 33, 64, 256, 257, 1024, 4096, 65536};
    const SizeList sizes = sizes_of_leaves(s->subject, &s->trial.variation);
    const ExecReport *before = s->report;
    for (size_t i = 0; i < sizes.count; i++) {
        Variation smaller = s->trial.variation;
        const int64_t now = varied_size(&smaller, sizes.at[i]);
        for (size_t k = 0; k < sizeof STEPS / sizeof *STEPS && STEPS[k] < now; k++) {
            set_varied_size(&smaller, sizes.at[i], STEPS[k]);
            if (still_fails(s, &smaller))
                break;
        }
    }
    return s->report != before;
}

/* By tensor. */
static const char **describe_data(Arena *arena, const TestGraph *graph, const ExecReport *report)
{
    const char **comments = arena_alloc(arena, graph->tensors.count, sizeof *comments);
    for (size_t i = 0; i < MOST_SAMPLES && report->samples[i].count > 0; i++) {
        const ExecSample *sample = &report->samples[i];
        const char *text = "";
        for (int k = 0; k < sample->count; k++)
            text = arena_format(arena, "%s%s%.6g", text, k ? " " : "", (double)sample->values[k]);
        const bool has_more = element_count(graph->tensors.at[sample->leaf]) > sample->count;
        comments[sample->leaf] = arena_format(arena, "%s%s", text, has_more ? " ..." : "");
    }
    return comments;
}

const char *write_lesson(const Subject *subject, const Trial *trial, const ExecReport *report)
{
    Arena *arena = subject->arena;
    Shrinker s = {subject, *trial, report};
    s.trial.graph = NULL;
    if (!report->timed_out) {
        drop_needless_changes(&s);
        while (shrink_sizes(&s))
            continue;
    }

    const Variation *variation = &s.trial.variation;
    const char *how =
        variation->name ? arena_format(arena, "with %s", variation->name) : "as written";
    const TestGraph *graph = subject_graph(subject, arena, variation);
    const TestText text = {arena_format(arena, "%s %s", subject->rule, how), subject->rule,
                           describe_data(arena, graph, s.report)};
    const uint64_t seed = subject->bench->seed;
    const char *lesson =
        arena_format(arena, "%s, %s\nThat is in the smallest graph that shows it%s:\n%s", how,
                     describe_fault(arena, s.trial.plan, s.report),
                     seed == 1 ? "" : arena_format(arena, ", with --seed %" PRIu64, seed),
                     print_test(arena, subject->bench->program->table, graph, &text));
    destroy_trial(&s.trial);
    return lesson;
}
