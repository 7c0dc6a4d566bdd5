#include "gen/tools/suggest/suggest.h"

#include "gen/tools/suggest/grow.h"
#include "gen/tools/suggest/unions.h"
#include "grammar/format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* ---- Ranking ---- */

static int by_yield(const void *left, const void *right)
{
    const Suggestion *a = left, *b = right;
    if (a->yield.commands != b->yield.commands)
        return a->yield.commands > b->yield.commands ? -1 : 1;
    if (a->yield.bytes != b->yield.bytes)
        return a->yield.bytes > b->yield.bytes ? -1 : 1;
    return strcmp(a->rule->name, b->rule->name);
}

/* Leaving out a rule changes what the others get, so this goes round again. Returns the commands
 * that are left, or -1. */
static int64_t keep_best(Trial *trial, size_t most)
{
    SuggestionList *list = &trial->suggestions;
    for (;;) {
        const int64_t commands = trial_measure(trial);
        if (list->count > 1)
            qsort(list->at, list->count, sizeof *list->at, by_yield);
        size_t kept = 0;
        while (kept < list->count && kept < most && list->at[kept].yield.commands > 0)
            kept++;
        if (commands < 0 || kept == list->count)
            return commands;
        list->count = kept;
    }
}

/* ---- The file ---- */

static const char *spell_bytes(Arena *arena, double bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 10 * 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    return arena_format(arena, "%.0f %s", bytes > 0 ? bytes : 0, units[unit]);
}

static const char *spell_yield(Arena *arena, const Yield *yield)
{
    if (yield->fires == 0)
        return "/// This does not fire on the graph yet; `solder explain` tells why.\n";
    return arena_format(
        arena,
        "/// Fires %s in %zu graph%s, and saves %" PRId64 " command%s and %s of memory traffic.\n",
        times(arena, yield->fires), yield->graphs, plural(yield->graphs), yield->commands,
        plural((size_t)yield->commands), spell_bytes(arena, yield->bytes));
}

static const Group *group_of(const Sample *sample, solder_id node)
{
    return &sample->groups[sample->nodes[node].group];
}

/* Says which groups of the rules in force it takes over, if it takes them whole. */
static const char *spell_parts(Arena *arena, const Place *place)
{
    const char *parts = NULL;
    bool any_fused = false;
    for (size_t i = 0; i < place->wiring.step_count; i++) {
        const Sample *sample = place->sample;
        const Group *old = group_of(sample, place->nodes[i]);
        for (size_t k = 0; k < old->nodes.count; k++)
            if (find_node(place_nodes(place), old->nodes.at[k]) < 0)
                return "";
        any_fused |= old->rule != NULL;
        if (old->nodes.at[0] == place->nodes[i])
            parts = joined(arena, parts, " + ",
                           old->rule ? old->rule : tensor_op(sample->graph, place->nodes[i]));
    }
    return any_fused && parts ? arena_format(arena, "/// It joins %s.\n", parts) : "";
}

static const char *spell_suggestions(Arena *arena, const Trial *trial)
{
    Names names = taken_names(arena, trial);
    const char *items = "";
    for (size_t i = 0; i < trial->suggestions.count; i++) {
        const Suggestion *suggestion = &trial->suggestions.at[i];
        const Draft draft = draft_new(arena, suggestion->motif, &names);
        const char *test = checked_test(trial, &draft);
        items = arena_format(
            arena, "%s\n%s%s%s%s\n%s", items, spell_yield(arena, &suggestion->yield),
            spell_parts(arena, draft.motif.places),
            draft.motif.generates
                ? ""
                : "/// Solder cannot generate its kernel, so that is yours to write.\n",
            draft_rule(&draft), test ? test : "");
    }
    return items;
}

static const char *spell_file(const Trial *trial, const char *heading)
{
    Arena *arena = trial->diagnostics->arena;
    const char *path = trial->in_force->program->table->name.span.source->path;
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    const char *text = arena_format(arena, "%suse %.*s\n%s", heading, (int)strcspn(file, "."), file,
                                    spell_suggestions(arena, trial));
    return format_source(trial->diagnostics,
                         source_from_text(arena, "<suggested>", text, strlen(text)));
}

static const char *spell_heading(const Trial *trial, Growth growth, int64_t left, int64_t fewest)
{
    Arena *arena = trial->diagnostics->arena;
    size_t before = 0;
    for (size_t i = 0; i < trial->samples->count; i++)
        before += trial->samples->at[i]->commands;
    const char *result =
        trial->suggestions.count == 0
            ? "// No rule was found that saves a command.\n"
            : arena_format(arena, "// With these rules added, %zu commands become %" PRId64 ".\n",
                           before, left);
    const char *more =
        fewest < left ? arena_format(arena, "// A larger --top would leave %" PRId64 ".\n", fewest)
                      : "";
    return arena_format(
        arena,
        "%s%s%s// Searched: joining whole neighboring commands, up to %d nodes, where that "
        "recurs.\n"
        "// Not searched: a join that occurs once, splitting a group, and rules with several "
        "commands.\n",
        result, more,
        growth == GROWTH_STOPPED
            ? "// The search was cut short. Add these rules, and run it again.\n"
            : "",
        MOTIF_STEPS);
}

const char *suggest_rules(Diagnostics *diagnostics, const RulesInForce *in_force,
                          const SampleList *samples, size_t most)
{
    Trial trial = {diagnostics, in_force, .samples = samples};
    const Growth growth = grow_groups(&trial);
    const int64_t fewest = growth == GROWTH_FAILED ? -1 : keep_best(&trial, SIZE_MAX);
    const int64_t left = fewest < 0 ? -1 : keep_best(&trial, most);
    const char *text =
        left < 0 ? NULL : spell_file(&trial, spell_heading(&trial, growth, left, fewest));
    trial_close(&trial);
    return text;
}

/* ---- One rule, for nodes of the user's choice ---- */

/* The chosen nodes, in the graph's order; with `whole`, also the rest of their groups. */
static NodeSet widen(Arena *arena, const Sample *sample, NodeSet chosen, bool whole)
{
    LIST(solder_id) nodes = {0};
    for (solder_id id = 0; (size_t)id < solder_graph_count(sample->graph); id++) {
        bool taken = find_node(chosen, id) >= 0;
        for (size_t i = 0; i < chosen.count && whole; i++)
            taken |= find_node(group_of(sample, chosen.at[i])->nodes, id) >= 0;
        if (taken)
            APPEND(arena, &nodes, id);
    }
    return (NodeSet){nodes.at, nodes.count};
}

/* Sets `motif` and `rule`, and returns NULL; or returns why no rule can be drafted. */
static const char *draft_nodes(const Trial *trial, NodeSet nodes, Motif *motif, const char **rule)
{
    Arena *arena = trial->diagnostics->arena;
    const Sample *sample = trial->samples->at[0];
    Place *place = NEW(arena, Place);
    const char *obstacle = describe_place(sample, nodes, place);
    if (obstacle)
        return obstacle;
    *motif = (Motif){place, .count = 1};
    for (size_t i = 0; i < nodes.count; i++) {
        const int64_t priority = priority_over(trial, group_of(sample, nodes.at[i])->rule);
        motif->priority = priority > motif->priority ? priority : motif->priority;
    }
    for (int generates = !place->wiring.many_tokens; generates >= 0; generates--) {
        Names names = taken_names(arena, trial);
        Diagnostics faults = {.arena = arena};
        motif->generates = generates;
        const Draft draft = draft_new(arena, *motif, &names);
        *rule = draft_rule(&draft);
        if (generate_items(&faults, trial, *rule))
            return NULL;
        obstacle =
            arena_format(arena, "their pattern would not compile: %s", faults.all.at[0].message);
    }
    return obstacle;
}

static bool try_alone(Trial *trial, Motif motif, const char *rule)
{
    const solder_rules *compiled = trial_compile(trial, rule);
    if (!compiled)
        return false;
    APPEND(trial->diagnostics->arena, &trial->suggestions,
           (Suggestion){motif, .rule = compiled->rules[0]});
    const int64_t left = trial_measure(trial);
    /* It may break up groups, and this counts that too. */
    trial->suggestions.at[0].yield.commands = (int64_t)trial->samples->at[0]->commands - left;
    return left >= 0;
}

const char *suggest_rule_for(Diagnostics *diagnostics, const RulesInForce *in_force,
                             const SampleList *samples, NodeSet nodes)
{
    Arena *arena = diagnostics->arena;
    Trial trial = {diagnostics, in_force, .samples = samples};
    Motif motif;
    const char *rule, *heading = "";
    const char *obstacle =
        draft_nodes(&trial, widen(arena, samples->at[0], nodes, true), &motif, &rule);
    if (obstacle) { /* as when only context steps hold a group together */
        heading = "// No rule could be drafted for the whole commands, so this has only the nodes "
                  "named.\n";
        obstacle = draft_nodes(&trial, widen(arena, samples->at[0], nodes, false), &motif, &rule);
    }
    if (obstacle)
        report_error(diagnostics, NOWHERE, "cannot draft a rule for these nodes: %s", obstacle);
    const char *text =
        !obstacle && try_alone(&trial, motif, rule) ? spell_file(&trial, heading) : NULL;
    trial_close(&trial);
    return text;
}
