#include "gen/cli/kernels.h"
#include "gen/tools/explain/answer.h"
#include "gen/tools/plan/phrases.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Planning planning;
    Kernels kernels;
    const char *path, *rule, *node;
    bool json;
} Request;

/* Hosts give a node and its views one name, and may give it to several nodes. */
static solder_id find_named(Cli *cli, const solder_graph *graph, const char *name)
{
    Spelling spelling = {.word = name};
    solder_id found = SOLDER_NONE;
    for (solder_id id = 0; (size_t)id < solder_graph_count(graph); id++) {
        spelling_consider(&spelling, graph->details.at[id].name);
        if (strcmp(graph->details.at[id].name, name) != 0)
            continue;
        if (tensor_at(graph, id)->flags & SOLDER_COMPUTES)
            return id;
        found = found == SOLDER_NONE ? id : found;
    }
    if (found == SOLDER_NONE)
        unknown_word(cli, "tensor", &spelling);
    return found;
}

static solder_id find_node(Cli *cli, const solder_graph *graph, const char *word)
{
    if (!*word || word[strspn(word, "0123456789")] != '\0')
        return find_named(cli, graph, word);
    const unsigned long long number = strtoull(word, NULL, 10);
    if (number >= solder_graph_count(graph))
        usage_error(cli, "there is no tensor %s: the graph has %zu, numbered from 0", word,
                    solder_graph_count(graph));
    return (solder_id)number;
}

static Question pose(Cli *cli, const Request *request, const solder_graph *graph)
{
    const Planning *planning = &request->planning;
    bool *disabled = arena_alloc(cli->arena, solder_rules_count(planning->module.rules), 1);
    for (size_t i = 0; i < planning->disabled.count; i++)
        disabled[planning_find_rule(cli, planning, planning->disabled.at[i])] = true;
    return (Question){request->rule ? planning_find_rule(cli, planning, request->rule) : ANY_RULE,
                      request->node ? find_node(cli, graph, request->node) : SOLDER_NONE, disabled};
}

static int explain(Cli *cli, Request *request, const solder_graph *graph)
{
    Planning *planning = &request->planning;
    Kernels *kernels = &request->kernels;
    if ((kernels->device_name || planning->kernel_file) &&
        !kernels_open(cli, kernels, planning, graph, request->path))
        return STATUS_FAULTS;
    Outcomes *outcomes = outcomes_new(cli->arena, planning->module.rules, graph);
    Inquiry *inquiry = inquiry_new(planning->generated, outcomes, pose(cli, request, graph));
    solder_plan *plan =
        planning_plan(cli, planning, graph, request->path, inquiry_observe, inquiry);
    if (!plan)
        return STATUS_FAULTS;
    solder_plan_destroy(plan);
    outcomes_warn(outcomes, cli->diagnostics, whole_file(cli->arena, request->path));

    const Answer answer = answer_inquiry(inquiry);
    if (request->json)
        print_answer_as_json(stdout, &answer);
    else
        print_answer(stdout, &answer, wants_color(stdout));
    return STATUS_FINE;
}

static int run(Cli *cli)
{
    Request request = {.planning.traced = true};
    Planning *planning = &request.planning;
    const Option options[] = {
        {"rule", "NAME", "tell of this rule alone, and of its nearest misses",
         .text = &request.rule},
        {"node", "N", "tell of this tensor alone, by number or name", .text = &request.node},
        GRAPH_OPTIONS(planning),
        {"device", "NAME", "also ask this device's kernels about each match",
         .text = &request.kernels.device_name},
        {"kernels", "FILE.c", "also ask these kernels, before any other",
         .text = &planning->kernel_file},
        {"json", NULL, "print the answer as JSON", .flag = &request.json},
        {0},
    };
    request.path = parse_arguments(cli, options).at[0];
    planning->runs = request.kernels.device_name || planning->kernel_file;
    solder_graph *graph =
        planning_open(cli, planning) ? planning_read_graph(cli, planning, request.path) : NULL;
    const int status = graph ? explain(cli, &request, graph) : STATUS_FAULTS;
    solder_graph_destroy(graph);
    planning_close(planning);
    return status;
}

const Subcommand EXPLAIN_SUBCOMMAND = {
    .name = "explain",
    .summary = "tell why a rule did not fire, or a node was not fused",
    .operands = "GRAPH",
    .fewest = 1,
    .most = 1,
    .details =
        "Runs the generated matchers and guards on a graph. For each refusal and nearest miss it\n"
        "shows the rule's line, the tensors and values at fault, and what would mend it.\n",
    .example = "solder explain model.json --rules norm.solder --rule rms_mul",
    .run = run,
};
