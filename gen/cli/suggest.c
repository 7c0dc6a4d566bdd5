#include "gen/tools/suggest/suggest.h"

#include "gen/cli/planning.h"

enum { USUAL_TOP = 20, MOST_TOP = 200 };

/* `graphs` receives what the caller must destroy. */
static bool take_samples(Cli *cli, const Planning *planning, const PathList *paths,
                         solder_graph **graphs, SampleList *samples)
{
    for (size_t i = 0; i < paths->count; i++) {
        graphs[i] = planning_read_graph(cli, planning, paths->at[i]);
        solder_plan *plan =
            graphs[i] ? planning_plan(cli, planning, graphs[i], paths->at[i], NULL, NULL) : NULL;
        if (!plan)
            return false;
        APPEND(cli->arena, samples,
               sample_new(cli->arena, planning->generated->program->table, plan));
        solder_plan_destroy(plan);
    }
    return true;
}

static int run(Cli *cli)
{
    Planning planning = {.traced = true}; /* for the op table of the built-in rules */
    bool no_rules = false;
    Count top = {.value = USUAL_TOP};
    const Option options[] = {
        GRAPH_OPTIONS(&planning),
        {"no-rules", NULL, "start from unfused graphs", .flag = &no_rules},
        {"top", "N", "print at most N rules (default 20)", .count = &top},
        {0},
    };
    const PathList paths = parse_arguments(cli, options);
    if (top.value < 1 || top.value > MOST_TOP)
        usage_error(cli, "--top takes a number from 1 to %d", MOST_TOP);

    planning.limit = (Count){.given = no_rules, .value = 0};
    solder_graph **graphs = arena_alloc(cli->arena, paths.count, sizeof *graphs);
    SampleList samples = {0};
    const char *text = NULL;
    if (planning_open(cli, &planning) && take_samples(cli, &planning, &paths, graphs, &samples))
        text = suggest_rules(cli->diagnostics, planning.generated->program, &samples, top.value);
    if (text)
        fputs(text, stdout);
    for (size_t i = 0; i < paths.count; i++)
        solder_graph_destroy(graphs[i]);
    planning_close(&planning);
    return text ? STATUS_FINE : STATUS_FAULTS;
}

const Subcommand SUGGEST_SUBCOMMAND = {
    .name = "suggest",
    .summary = "write rules for what recurs unfused in graphs",
    .operands = "GRAPH...",
    .fewest = 1,
    .most = ANY_NUMBER,
    .details =
        "Plans the graphs, finds the sub-graphs that recur among the unfused nodes, and tries\n"
        "rules for them with the real guards. Prints a rule file, best first, each with a test.\n",
    .example = "solder suggest graphs/*.json --top 5 > more.solder",
    .run = run,
};
