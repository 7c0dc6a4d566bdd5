#include "gen/tools/test/mix.h"

#include "gen/tools/exec/plugin/random.h"
#include "gen/tools/test/catalog.h"

enum { MIXES = 200, ADDED_BYTES = 1 << 16 };

typedef struct {
    const Subject *subject;
    uint64_t random;
    int64_t most_bytes;
    LIST(VariationList) choices; /* the variations of each end with edits that are alternatives */
} Mixer;

static void add_choice(Mixer *m, const Variation *variation)
{
    const Edit *last = variation->at[variation->count - 1];
    size_t i = 0;
    for (; i < m->choices.count; i++) {
        const Variation *other = &m->choices.at[i].at[0];
        if (edits_are_alternatives(other->at[other->count - 1], last))
            break;
    }
    if (i == m->choices.count)
        APPEND(m->subject->arena, &m->choices, (VariationList){0});
    APPEND(m->subject->arena, &m->choices.at[i], *variation);
}

static size_t draw(Mixer *m, size_t bound)
{
    return (size_t)random_below(&m->random, (int64_t)bound);
}

static void shuffle_choices(Mixer *m)
{
    for (size_t count = m->choices.count; count > 1; count--) {
        VariationList *drawn = &m->choices.at[draw(m, count)];
        const VariationList last = m->choices.at[count - 1];
        m->choices.at[count - 1] = *drawn;
        *drawn = last;
    }
}

static bool conflict(const Variation *a, const Variation *b)
{
    for (size_t i = 0; i < a->count; i++)
        for (size_t k = 0; k < b->count; k++)
            if (a->at[i] != b->at[k] && edits_are_alternatives(a->at[i], b->at[k]))
                return true;
    return false;
}

/* Half of the time, adds one of the variations to the mix, if the rule still fires. */
static void stir_in(Mixer *m, Trial *mix, const VariationList *choice)
{
    if (choice->count == 0 || draw(m, 2) == 0)
        return;
    const Variation *part = &choice->at[draw(m, choice->count)];
    if (conflict(&mix->variation, part))
        return;
    Variation both = mix->variation;
    for (size_t i = 0; i < part->count; i++)
        both = with_edit(m->subject->arena, &both, part->at[i]);
    const Trial next = plan_trial(m->subject, &both);
    const bool is_kept = next.plan && next.bytes <= m->most_bytes;
    destroy_trial(is_kept ? mix : &next);
    *mix = is_kept ? next : *mix;
}

/* Addresses come last, since they name the tensors of one graph. */
static Trial draw_mix(Mixer *m)
{
    Trial mix = {0};
    shuffle_choices(m);
    for (size_t i = 0; i < m->choices.count; i++)
        stir_in(m, &mix, &m->choices.at[i]);
    if (mix.plan) {
        const VariationList addresses = vary_addresses(m->subject, &mix.variation, mix.plan);
        stir_in(m, &mix, &addresses);
    }
    return mix;
}

TrialList mix_trials(const Subject *subject, const TrialList *trials, const ExecReport *reports)
{
    Mixer m = {subject, subject->bench->seed, .most_bytes = trials->at[0].bytes + ADDED_BYTES};
    for (size_t i = 1; i < trials->count && subject->is_scrutinized; i++) {
        const Trial *trial = &trials->at[i];
        if (reports[i].verdict == VERDICT_AGREES && trial->bytes <= m.most_bytes &&
            trial->variation.count > 0 && !find_edit(&trial->variation, EDIT_ADDRESS) &&
            !find_edit(&trial->variation, EDIT_THREADS))
            add_choice(&m, &trial->variation);
    }
    TrialList mixes = {0};
    for (int i = 0; i < MIXES && m.choices.count > 0; i++) {
        const Trial mix = draw_mix(&m);
        if (mix.plan)
            APPEND(subject->arena, &mixes, mix);
    }
    return mixes;
}
