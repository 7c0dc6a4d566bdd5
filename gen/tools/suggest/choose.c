/* Picks motifs greedily. As in the planner, a larger one may swallow smaller ones whole. */
#include "gen/tools/suggest/motif.h"

typedef struct {
    const Place *holder;
    size_t trial; /* the latest in which a place of the motif on trial took it */
} Hold;

typedef struct {
    const SampleList *samples;
    Hold **holds; /* by sample and node */
    size_t trials;
} Chooser;

typedef struct {
    size_t commands;
    double bytes;
} Gain;

static Hold *holds_of(const Chooser *c, const Place *place)
{
    size_t i = 0;
    while (c->samples->at[i] != place->sample)
        i++;
    return c->holds[i];
}

static bool lies_within(const Place *inner, const Place *outer)
{
    for (size_t i = 0; i < inner->wiring.step_count; i++)
        if (find_node(place_nodes(outer), inner->nodes[i]) < 0)
            return false;
    return true;
}

/* How many commands its nodes take now; 1 if it cannot have them. */
static size_t commands_at(const Chooser *c, const Place *place, const Hold *holds)
{
    size_t commands = 0;
    for (size_t i = 0; i < place->wiring.step_count; i++) {
        const Hold hold = holds[place->nodes[i]];
        if (hold.trial == c->trials || (hold.holder && !lies_within(hold.holder, place)))
            return 1;
        commands += !hold.holder || hold.holder->nodes[0] == place->nodes[i];
    }
    return commands;
}

static Gain try_motif(Chooser *c, const Motif *motif, bool for_good)
{
    Gain gain = {0};
    c->trials++;
    for (const Place *place = motif->places; place < motif->places + motif->count; place++) {
        Hold *holds = holds_of(c, place);
        const size_t commands = commands_at(c, place, holds);
        if (commands == 1)
            continue;
        gain.commands += commands - 1;
        gain.bytes += (double)bytes_saved(place->sample, place_nodes(place));
        for (size_t i = 0; i < place->wiring.step_count; i++) {
            Hold *hold = &holds[place->nodes[i]];
            *hold = (Hold){for_good ? place : hold->holder, c->trials};
        }
    }
    return gain;
}

static const Motif *find_best(Chooser *c, const MotifList *all)
{
    const Motif *best = NULL;
    Gain most = {0};
    for (const Motif *motif = all->at; motif && motif < all->at + all->count; motif++) {
        if (motif->count * (motif->places->wiring.step_count - 1U) < most.commands)
            continue;
        const Gain gain = try_motif(c, motif, false);
        if (gain.commands != most.commands ? gain.commands > most.commands
                                           : gain.bytes > most.bytes) {
            best = motif;
            most = gain;
        }
    }
    return best;
}

MotifList choose_motifs(Arena *arena, const SampleList *samples, const MotifList *all, size_t most)
{
    Chooser c = {samples, arena_alloc(arena, samples->count, sizeof *c.holds), 0};
    for (size_t i = 0; i < samples->count; i++)
        c.holds[i] = arena_alloc(arena, solder_graph_count(samples->at[i]->graph), sizeof(Hold));
    MotifList chosen = {0};
    for (const Motif *best; chosen.count < most && (best = find_best(&c, all));) {
        try_motif(&c, best, true);
        APPEND(arena, &chosen, *best);
    }
    return chosen;
}
