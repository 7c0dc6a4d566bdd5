#include "gen/tools/suggest/suggest.h"

#include "gen/cli/planning.h"

#include <stdlib.h>
#include <string.h>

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

static RulesInForce rules_in_force(Cli *cli, const Planning *planning, bool none)
{
    const solder_rules *rules = planning->module.rules;
    bool *disabled = arena_alloc(cli->arena, rules->count, sizeof *disabled);
    for (size_t i = 0; i < planning->disabled.count; i++)
        disabled[planning_find_rule(cli, planning, planning->disabled.at[i])] = true;
    RulesInForce in_force = {planning->generated->program, .dialect = rules->dialect};
    for (size_t i = 0; i < rules->count && !none; i++)
        if (!disabled[i])
            APPEND(cli->arena, &in_force.enabled, rules->rules[i]);
    return in_force;
}

static NodeSet read_nodes(Cli *cli, const char *list)
{
    enum { MOST_DIGITS = 9 };
    LIST(solder_id) nodes = {0};
    for (const char *at = list;; at++) {
        const size_t digits = strspn(at, "0123456789");
        if (digits == 0 || digits > MOST_DIGITS || (at[digits] && at[digits] != ','))
            usage_error(cli, "--nodes needs numbers of tensors, such as 12,14, not '%s'", list);
        APPEND(cli->arena, &nodes, (solder_id)strtol(at, NULL, 10));
        at += digits;
        if (!*at)
            return (NodeSet){nodes.at, nodes.count};
    }
}

static bool check_nodes(Cli *cli, const solder_graph *graph, const char *path, NodeSet nodes)
{
    const Span file = whole_file(cli->arena, path);
    for (size_t i = 0; i < nodes.count; i++) {
        if ((size_t)nodes.at[i] >= solder_graph_count(graph))
            report_error(cli->diagnostics, file, "there is no tensor %d", nodes.at[i]);
        else if (!(tensor_at(graph, nodes.at[i])->flags & SOLDER_COMPUTES))
            report_error(cli->diagnostics, file, "%s computes nothing",
                         tensor_phrase(cli->arena, graph, nodes.at[i]));
    }
    return cli->diagnostics->errors == 0;
}

static int run(Cli *cli)
{
    Planning planning = {.quoted = true}; /* for the op table of the built-in rules */
    bool no_rules = false;
    Count top = {.value = USUAL_TOP};
    const char *node_list = NULL;
    const Option options[] = {
        GRAPH_OPTIONS(&planning),
        {"no-rules", NULL, "start from unfused graphs", .flag = &no_rules},
        {"top", "N", "print at most N rules (default 20)", .count = &top},
        {"nodes", "LIST", "draft one rule, for the commands that have these nodes, such as 12,14",
         .text = &node_list},
        {0},
    };
    const PathList paths = parse_arguments(cli, options);
    if (top.value < 1 || top.value > MOST_TOP)
        usage_error(cli, "--top takes a number from 1 to %d", MOST_TOP);
    if (node_list && paths.count > 1)
        usage_error(cli, "--nodes needs one graph");
    const NodeSet nodes = node_list ? read_nodes(cli, node_list) : (NodeSet){0};

    planning.limit = (Count){.given = no_rules, .value = 0};
    solder_graph **graphs = arena_alloc(cli->arena, paths.count, sizeof *graphs);
    SampleList samples = {0};
    const char *text = NULL;
    if (planning_open(cli, &planning) && take_samples(cli, &planning, &paths, graphs, &samples) &&
        check_nodes(cli, graphs[0], paths.at[0], nodes)) {
        const RulesInForce in_force = rules_in_force(cli, &planning, no_rules);
        text = node_list ? suggest_rule_for(cli->diagnostics, &in_force, &samples, nodes)
                         : suggest_rules(cli->diagnostics, &in_force, &samples, top.value);
    }
    if (text)
        fputs(text, stdout);
    for (size_t i = 0; i < paths.count; i++)
        solder_graph_destroy(graphs[i]);
    planning_close(&planning);
    return text ? STATUS_FINE : STATUS_FAULTS;
}

const Subcommand SUGGEST_SUBCOMMAND = {
    .name = "suggest",
    .summary = "write rules that leave graphs with fewer commands",
    .operands = "GRAPH...",
    .fewest = 1,
    .most = ANY_NUMBER,
    .details =
        "Plans the graphs, joins neighboring commands wherever that recurs, fused or not, and\n"
        "tries rules for them with the real guards. Prints a rule file, best first, each with\n"
        "a test. Add it to the rules that it started from.\n",
    .example = "solder suggest graphs/*.json --top 5 > more.solder",
    .run = run,
};
