#include "gen/tools/test/lesson.h"

#include "gen/examples/extent.h"
#include "gen/examples/print.h"
#include "gen/tools/exec/wording.h"
#include "gen/tools/test/catalog.h"

#include <inttypes.h>
#include <string.h>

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

/* An EDIT_ADDRESS comes last, and has tensors' ids, which change as other edits go. */
static bool fails_at_same_addresses(Shrinker *s, const Variation *rest, const Edit *address)
{
    const Trial apart = plan_trial(s->subject, rest);
    const VariationList all =
        apart.plan ? vary_addresses(s->subject, rest, apart.plan) : (VariationList){0};
    destroy_trial(&apart);
    for (size_t i = 0; i < all.count; i++)
        if (strcmp(find_edit(&all.at[i], EDIT_ADDRESS)->words, address->words) == 0)
            return still_fails(s, &all.at[i]);
    return false;
}

/* An edit with no words only makes a size smaller, or goes with the one before it. */
static bool fails_without(Shrinker *s, size_t first, size_t count)
{
    const Variation *all = &s->trial.variation;
    if (first + count > all->count || !all->at[first]->words)
        return false;
    Variation fewer = {0};
    for (size_t i = 0; i < all->count; i++)
        if (i < first || i >= first + count)
            APPEND(s->subject->arena, &fewer, all->at[i]);
    const Edit *address = find_edit(&fewer, EDIT_ADDRESS);
    return address ? fails_at_same_addresses(s, &(Variation){fewer.at, fewer.count - 1}, address)
                   : still_fails(s, &fewer);
}

/* An edit may need the next, so they also go in pairs. Returns whether any went. */
static bool drop_needless_edits(Shrinker *s)
{
    const size_t before = s->trial.variation.count;
    for (size_t i = before; i-- > 0;)
        if (!fails_without(s, i, 1))
            fails_without(s, i, 2);
    return s->trial.variation.count < before;
}

/* Returns whether any did. */
static bool shrink_sizes(Shrinker *s)
{
    static const int64_t STEPS[] = {1,  2,  3,  4,   5,   8,    9,    16,   17,
                                    32, 33, 64, 256, 257, 1024, 4096, 65536};
    const SizeList sizes = sizes_of_leaves(s->subject, &s->trial.variation);
    const ExecReport *before = s->report;
    for (size_t i = 0; i < sizes.count; i++) {
        const int64_t now = varied_size(&s->trial.variation, sizes.at[i]);
        for (size_t k = 0; k < sizeof STEPS / sizeof *STEPS && STEPS[k] < now; k++) {
            const Variation smaller =
                resize(s->subject, &s->trial.variation, sizes.at[i], STEPS[k], true);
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
        while (drop_needless_edits(&s))
            continue;
        while (shrink_sizes(&s))
            continue;
    }

    const Variation *variation = &s.trial.variation;
    const char *how = describe_variation(arena, variation);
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
