#include "gen/tools/plan/summary.h"

#include "gen/tools/plan/phrases.h"
#include "grammar/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *rule;
    size_t fired, refusals;
    size_t refused[SOLDER_GUARD_COUNT];
} Tally;

static int by_rule(const void *left, const void *right)
{
    return strcmp(((const Tally *)left)->rule, ((const Tally *)right)->rule);
}

static int by_fires(const void *left, const void *right)
{
    const Tally *a = left, *b = right;
    return a->fired != b->fired ? (a->fired < b->fired ? 1 : -1) : by_rule(a, b);
}

/* Fires are counted from the plan, so that they are known even if nothing observed it. */
static Tally *ranked_tallies(const Outcomes *outcomes, const solder_plan *plan)
{
    const size_t count = solder_rules_count(outcomes->rules);
    Tally *tallies = arena_alloc(outcomes->arena, count, sizeof *tallies);
    for (size_t i = 0; i < count; i++)
        tallies[i].rule = solder_rules_name(outcomes->rules, i);
    for (size_t i = 0; i < outcomes->refused.count; i++) {
        const solder_event *refusal = outcomes->refused.at[i];
        tallies[refusal->rule].refusals++;
        tallies[refusal->rule].refused[refusal->guard]++;
    }
    qsort(tallies, count, sizeof *tallies, by_rule);
    for (size_t i = 0; i < solder_plan_group_count(plan); i++) {
        const Tally key = {.rule = solder_plan_group_rule(plan, i)};
        Tally *tally = key.rule ? bsearch(&key, tallies, count, sizeof key, by_rule) : NULL;
        if (tally)
            tally->fired++;
    }
    qsort(tallies, count, sizeof *tallies, by_fires);
    return tallies;
}

static void print_tally(FILE *stream, const Tally *tally, int width)
{
    fprintf(stream, "%-*s %6zu", width, tally->rule, tally->fired);
    const char *joint = "  ";
    for (solder_guard guard = 0; guard < SOLDER_GUARD_COUNT; guard++) {
        if (tally->refused[guard] > 0) {
            fprintf(stream, "%s%zu %s", joint, tally->refused[guard], solder_guard_name(guard));
            joint = ", ";
        }
    }
    fputc('\n', stream);
}

void print_rules(const Outcomes *outcomes, FILE *stream, const solder_plan *plan)
{
    Tally *tallies = ranked_tallies(outcomes, plan);
    size_t shown = 0, refusals = 0, width = strlen("rule");
    for (size_t i = 0; i < solder_rules_count(outcomes->rules); i++) {
        if (tallies[i].fired + tallies[i].refusals == 0)
            continue;
        refusals += tallies[i].refusals;
        if (strlen(tallies[i].rule) > width)
            width = strlen(tallies[i].rule);
        tallies[shown++] = tallies[i];
    }

    if (shown == 0)
        fputs("no rule fired\n", stream);
    else
        fprintf(stream, "%-*s %6s%s\n", (int)width, "rule", "fired", refusals ? "  refused" : "");
    for (size_t i = 0; i < shown; i++)
        print_tally(stream, &tallies[i], (int)width);
    fputc('\n', stream);
}

void print_totals(FILE *stream, const solder_plan *plan, bool verified)
{
    const solder_graph *graph = solder_plan_graph(plan);
    const char *name = solder_graph_name(graph);
    const size_t nodes = solder_graph_compute_count(graph), commands = solder_plan_count(plan);
    print_text(stream, name);
    fprintf(stream, "%s%zu compute node%s -> %zu command%s%s%s\n", *name ? ": " : "", nodes,
            plural(nodes), commands, plural(commands),
            solder_plan_is_placed(plan) ? ", placed" : "",
            nodes == 0 ? ", nothing to compute"
            : verified ? ", verified"
                       : "");
}
