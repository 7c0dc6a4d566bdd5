#include "gen/tools/diff/diff.h"

#include "gen/cli/planning.h"
#include "gen/tools/system/home.h"

#include <string.h>

enum { BEFORE, AFTER, SIDES };

/* A rule may be in only one of the two sets. */
static void disable(Cli *cli, Planning *sides, const char *rule)
{
    if (!solder_planner_enable(sides[BEFORE].planner, rule, false))
        planning_find_rule(cli, &sides[AFTER], rule);
    solder_planner_enable(sides[AFTER].planner, rule, false);
}

/* Without options for them, the first two operands name the sides. Returns the graphs. */
static PathList name_sides(Cli *cli, const Planning *shared, PathList operands, PathList *own)
{
    if (shared->paths.count + own[BEFORE].count + own[AFTER].count > 0) {
        if (own[BEFORE].count + own[AFTER].count == 0)
            usage_error(cli, "--rules is on both sides; add --old or --new");
        return operands;
    }
    if (operands.count <= SIDES)
        usage_error(cli, "diff needs %s", cli->subcommand->operands);
    for (size_t side = 0; side < SIDES; side++)
        APPEND(cli->arena, &own[side], operands.at[side]);
    return (PathList){operands.at + SIDES, operands.count - SIDES};
}

static bool open_sides(Cli *cli, const Planning *shared, const PathList *own, Planning *sides)
{
    for (size_t side = 0; side < SIDES; side++) {
        sides[side] = (Planning){.folders = shared->folders, .placed = shared->placed};
        APPEND_ALL(cli->arena, &sides[side].paths, &shared->paths);
        APPEND_ALL(cli->arena, &sides[side].paths, &own[side]);
        if (!planning_open(cli, &sides[side]))
            return false;
    }
    for (size_t i = 0; i < shared->disabled.count; i++)
        disable(cli, sides, shared->disabled.at[i]);
    return true;
}

/* Each set of rules has its own op table, and so its own reading of the graph. */
static bool compare_on(Cli *cli, const Planning *sides, const char *path, Totals *totals)
{
    solder_graph *graphs[SIDES] = {0};
    solder_plan *plans[SIDES] = {0};
    for (size_t side = 0; side < SIDES && (side == BEFORE || plans[BEFORE]); side++) {
        graphs[side] = planning_read_graph(cli, &sides[side], path);
        if (graphs[side])
            plans[side] = planning_plan(cli, &sides[side], graphs[side], path, NULL, NULL);
    }
    const bool planned = plans[AFTER] != NULL;
    if (planned)
        print_difference(stdout, cli->arena, path, plans[BEFORE], plans[AFTER], totals);
    for (size_t side = 0; side < SIDES; side++) {
        solder_plan_destroy(plans[side]);
        solder_graph_destroy(graphs[side]);
    }
    return planned;
}

static int run(Cli *cli)
{
    Planning shared = {0};
    bool exit_code = false;
    PathList own[SIDES] = {0};
    const Option options[] = {
        {"old", "PATH", "rules of the old side, in place of OLD; may be repeated",
         .list = &own[BEFORE]},
        {"new", "PATH", "rules of the new side, in place of NEW; may be repeated",
         .list = &own[AFTER]},
        {"rules", "PATH", "with those: rules of both sides", .list = &shared.paths},
        INCLUDE_OPTION(&shared.folders),
        PLACED_OPTION(&shared),
        DISABLE_OPTION(&shared),
        {"exit-code", NULL, "exit with 1 if any plan differs", .flag = &exit_code},
        {0},
    };
    const PathList graphs = name_sides(cli, &shared, parse_arguments(cli, options), own);
    for (size_t i = 0; i < graphs.count; i++)
        if (strcmp(graphs.at[i], "-") == 0)
            usage_error(cli, "diff reads each graph twice, so it needs a file");
    for (size_t i = 0; i < shared.paths.count; i++)
        if (strcmp(shared.paths.at[i], "-") == 0)
            usage_error(cli, "diff reads --rules twice, so it needs a file");

    Planning sides[SIDES] = {0};
    Totals totals = {0};
    bool fine = open_sides(cli, &shared, own, sides);
    for (size_t i = 0; i < graphs.count && fine; i++)
        fine = compare_on(cli, sides, graphs.at[i], &totals);
    if (fine && totals.graphs > 1)
        print_total_difference(stdout, &totals);
    planning_close(&sides[BEFORE]);
    planning_close(&sides[AFTER]);
    return fine && !(exit_code && totals.changed) ? STATUS_FINE : STATUS_FAULTS;
}

const Subcommand DIFF_SUBCOMMAND = {
    .name = "diff",
    .summary = "show what a change of rules does to the plans of graphs",
    .operands = "OLD NEW GRAPH...",
    .fewest = 1,
    .most = ANY_NUMBER,
    .details = "OLD and NEW are each a rule file, a folder, or the word " BUILT_IN ".\n"
               "For several on a side, leave both out and use --old and --new. A side with no\n"
               "rules named has the built-in ones.\n"
               "Shows the commands and fires before and after, and each way in which nodes\n"
               "changed hands, with its count and first place.\n",
    .example = "solder diff --rules built-in --new mine.solder graphs/*.json",
    .run = run,
};
