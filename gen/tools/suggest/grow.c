#include "gen/tools/suggest/grow.h"

#include "gen/tools/suggest/unions.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ROUNDS = 16, RULES_A_ROUND = 96 };

typedef struct {
    Trial *trial;
    Names rule_names;
    Names tried; /* wirings, and whether with `generate` */
    int64_t commands;
    bool generates; /* kernels that Solder writes get their chance first */
} Grower;

typedef struct {
    Grower *grower;
    Arena arena;
    UnionList unions;
    bool **claimed; /* by sample and node: a motif of this round has it */
    LIST(Motif) motifs;
    const char *rules;
} Round;

static const solder_rule *find_rule(const RuleList *rules, const char *name)
{
    for (size_t i = 0; name && i < rules->count; i++)
        if (strcmp(rules->at[i]->name, name) == 0)
            return rules->at[i];
    return NULL;
}

int64_t priority_over(const Trial *trial, const char *rule)
{
    const solder_rule *found = find_rule(&trial->in_force->enabled, rule);
    for (size_t i = 0; rule && !found && i < trial->suggestions.count; i++)
        if (strcmp(trial->suggestions.at[i].rule->name, rule) == 0)
            found = trial->suggestions.at[i].rule;
    return found && found->priority > 0 ? found->priority : 0;
}

static void collect_unions(void *context, size_t sample, const solder_plan *plan)
{
    Round *round = context;
    find_unions(&round->arena, round->grower->trial->samples, sample, plan, &round->unions);
    round->claimed[sample] =
        arena_alloc(&round->arena, solder_graph_count(solder_plan_graph(plan)), sizeof(bool));
}

static bool is_unclaimed(const Round *round, const Union *one)
{
    for (size_t i = 0; i < one->nodes.count; i++)
        if (round->claimed[one->sample][one->nodes.at[i]])
            return false;
    return true;
}

/* What another motif has claimed waits for the next round, in which it may look different. */
static bool is_open(const Round *round, const Recurrence *recurrence)
{
    size_t open = 0;
    for (size_t i = 0; i < recurrence->count; i++)
        open += is_unclaimed(round, &recurrence->at[i]);
    return open >= 2 && 2 * open >= recurrence->count;
}

static void claim(Round *round, const Recurrence *recurrence)
{
    for (const Union *one = recurrence->at; one < recurrence->at + recurrence->count; one++)
        for (size_t i = 0; i < one->nodes.count; i++)
            round->claimed[one->sample][one->nodes.at[i]] = true;
}

/* Returns false if the kernel that it would ask for is unlikely to serve. The user is not asked to
 * write again what a rule in force has fused. */
static bool make_motif(Arena *arena, const Grower *g, const Recurrence *recurrence, Motif *motif)
{
    Place *places = arena_alloc(arena, recurrence->count, sizeof *places);
    *motif = (Motif){places, recurrence->count, .generates = g->generates};
    bool has_fused_part = false;
    for (size_t i = 0; i < recurrence->count; i++) {
        const Union *one = &recurrence->at[i];
        describe_place(g->trial->samples->at[one->sample], one->nodes, &places[i]);
        for (size_t k = 0; k < one->part_count; k++) {
            const int64_t priority = priority_over(g->trial, one->parts[k]->rule);
            motif->priority = priority > motif->priority ? priority : motif->priority;
            has_fused_part |= find_rule(&g->trial->in_force->enabled, one->parts[k]->rule) != NULL;
        }
    }
    return g->generates ? !places->wiring.many_tokens : !has_fused_part && suits_one_kernel(places);
}

/* The compiler knows best what it can generate. */
static bool is_feasible(const Grower *g, const Recurrence *recurrence)
{
    Arena scratch = {.exhausted = g->rule_names.arena->exhausted};
    Motif motif;
    bool feasible = make_motif(&scratch, g, recurrence, &motif);
    if (feasible) {
        const Draft draft = draft_new(&scratch, motif, &(Names){.arena = &scratch});
        feasible = checked_test(g->trial, &draft) != NULL;
    }
    arena_release(&scratch);
    return feasible;
}

static void consider(Round *round, const Recurrence *recurrence)
{
    Grower *g = round->grower;
    Arena *lasting = g->rule_names.arena;
    const char *key =
        arena_format(&round->arena, "%" PRIx64 " %d", recurrence->at->wiring, g->generates);
    if (names_contain(&g->tried, key) || !is_open(round, recurrence))
        return;
    names_claim(&g->tried, arena_format(lasting, "%s", key));
    if (!is_feasible(g, recurrence))
        return;
    Motif motif;
    make_motif(lasting, g, recurrence, &motif);
    const Draft draft = draft_new(lasting, motif, &g->rule_names);
    round->rules = arena_format(&round->arena, "%s%s", round->rules, draft_rule(&draft));
    APPEND(&round->arena, &round->motifs, motif);
    claim(round, recurrence);
}

static bool keep_what_saves(const Round *round)
{
    Grower *g = round->grower;
    Trial *trial = g->trial;
    const solder_rules *rules = trial_compile(trial, round->rules);
    for (size_t i = 0; rules && i < round->motifs.count; i++) {
        APPEND(trial->diagnostics->arena, &trial->suggestions,
               (Suggestion){round->motifs.at[i], .rule = rules->rules[i]});
        const int64_t commands = trial_plan(trial, NULL, NULL);
        if (commands < 0)
            return false;
        if (commands < g->commands)
            g->commands = commands;
        else
            trial->suggestions.count--;
    }
    return rules != NULL;
}

static Growth run_round(Grower *g)
{
    const SampleList *samples = g->trial->samples;
    Round round = {g, {.exhausted = g->rule_names.arena->exhausted}, .rules = ""};
    round.claimed = arena_alloc(&round.arena, samples->count, sizeof *round.claimed);
    g->commands = trial_plan(g->trial, collect_unions, &round);
    const RecurrenceList all = find_recurrences(&round.arena, samples, &round.unions);
    for (size_t i = 0; i < all.count && round.motifs.count < RULES_A_ROUND; i++)
        consider(&round, &all.at[i]);
    const Growth growth = g->commands < 0           ? GROWTH_FAILED
                          : round.motifs.count == 0 ? GROWTH_COMPLETE
                          : keep_what_saves(&round) ? GROWTH_STOPPED
                                                    : GROWTH_FAILED;
    arena_release(&round.arena);
    return growth;
}

static Growth run_rounds(Grower *g, bool generates)
{
    g->generates = generates;
    Growth growth = GROWTH_STOPPED;
    for (int round = 0; round < MOST_ROUNDS && growth == GROWTH_STOPPED; round++)
        growth = run_round(g);
    return growth;
}

Growth grow_groups(Trial *trial)
{
    Arena *arena = trial->diagnostics->arena;
    Grower g = {trial, taken_names(arena, trial), .tried.arena = arena};
    const Growth generated = run_rounds(&g, true);
    const Growth emitted = generated == GROWTH_FAILED ? GROWTH_FAILED : run_rounds(&g, false);
    return emitted == GROWTH_COMPLETE ? generated : emitted;
}
