#include "gen/cli/planning.h"
#include "gen/tools/plan/summary.h"

static int run(Cli *cli)
{
    Planning planning = {0};
    const Option options[] = {RULES_OPTIONS(&planning), {0}};
    const PathList paths = parse_arguments(cli, options);

    solder_graph *graph =
        planning_open(cli, &planning) ? planning_read_graph(cli, &planning, paths.at[0]) : NULL;
    solder_plan *plan = graph && check_computes(cli, graph, paths.at[0])
                            ? read_plan(cli, graph, paths.at[1])
                            : NULL;
    const bool sound = plan && verify_plan(cli, plan, paths.at[1]);
    if (sound)
        print_totals(stdout, plan, true);

    solder_plan_destroy(plan);
    solder_graph_destroy(graph);
    planning_close(&planning);
    return sound ? STATUS_FINE : STATUS_FAULTS;
}

const Subcommand VERIFY_SUBCOMMAND = {
    .name = "verify",
    .summary = "check that a plan computes its graph",
    .operands = "GRAPH PLAN",
    .fewest = 2,
    .most = 2,
    .details =
        "Checks that every order that the plan allows gives the graph's result, and reports\n"
        "each fault. The plan may come from anywhere. Of --rules, only the op table matters.\n",
    .example = "solder plan model.json --json | solder verify model.json -",
    .run = run,
};
