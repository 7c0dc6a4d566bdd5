#include "gen/cli/planning.h"
#include "gen/tools/plan/listing.h"
#include "gen/tools/plan/pictures/dot.h"
#include "gen/tools/plan/pictures/leftovers.h"
#include "gen/tools/plan/pictures/page.h"
#include "gen/tools/plan/summary.h"
#include "gen/tools/system/files.h"
#include "grammar/text.h"
#include "runtime/plan/memory.h"
#include "runtime/sched/system.h"

#include <inttypes.h>
#include <solder/json.h>
#include <solder/memory.h>
#include <string.h>

typedef struct {
    Planning planning;
    const char *path, *html;
    bool json, dot, commands, left, arena;
    Count repeat;
} Request;

/* Returns NULL after reporting why. */
static solder_plan *make_plan(Cli *cli, const Request *request, const solder_graph *graph,
                              Outcomes *outcomes)
{
    solder_plan *plan = planning_plan(cli, &request->planning, graph, request->path,
                                      outcomes ? outcomes_observe : NULL, outcomes);
    solder_error error;
    if (!plan || !request->arena || solder_plan_assign_memory(plan, &error) == SOLDER_OK)
        return plan;
    report_error(cli->diagnostics, whole_file(cli->arena, request->path), "%s", error.message);
    solder_plan_destroy(plan);
    return NULL;
}

/* Nothing observes these plans, so each costs what it would cost a host. */
static solder_plan *plan_repeatedly(Cli *cli, const Request *request, const solder_graph *graph,
                                    double *seconds)
{
    solder_plan *plan = NULL;
    const double start = solder_system_seconds();
    for (size_t i = 0; i < request->repeat.value && (i == 0 || plan); i++) {
        solder_plan_destroy(plan);
        plan = make_plan(cli, request, graph, NULL);
    }
    *seconds = (solder_system_seconds() - start) / (double)request->repeat.value;
    return plan;
}

static solder_plan *plan_and_verify(Cli *cli, const Request *request, const solder_graph *graph,
                                    Outcomes *outcomes)
{
    solder_plan *plan = make_plan(cli, request, graph, outcomes);
    outcomes_warn(outcomes, cli->diagnostics, whole_file(cli->arena, request->path));
    if (!plan || verify_plan(cli, plan, request->path))
        return plan;
    report_note(cli->diagnostics, NOWHERE,
                "the verifier rejected Solder's own plan; that is a bug in Solder");
    solder_plan_destroy(plan);
    return NULL;
}

static void print_time(FILE *stream, const solder_graph *graph, size_t times, double seconds)
{
    const size_t tensors = solder_graph_count(graph);
    fprintf(stream, "planned %zu time%s: %.1f us a plan, %.1f ns a tensor\n", times, plural(times),
            seconds * 1e6, tensors ? seconds * 1e9 / (double)tensors : 0);
}

static void print_arena(Cli *cli, const solder_plan *plan)
{
    solder_error error;
    int64_t peak;
    if (solder_plan_peak_bytes(plan, &peak, &error) != SOLDER_OK) {
        report_error(cli->diagnostics, NOWHERE, "%s", error.message);
        return;
    }
    const int64_t bytes = solder_plan_arena_bytes(plan);
    printf("arena: %" PRId64 " bytes", bytes);
    if (peak > 0)
        printf(", %.2f times the peak of %" PRId64 " live bytes", (double)bytes / (double)peak,
               peak);
    putchar('\n');
}

static bool prints_page(const Request *request)
{
    return request->html && strcmp(request->html, "-") == 0;
}

static bool prints_summary(const Request *request)
{
    return !request->json && !request->dot && !prints_page(request);
}

static bool write_page(Cli *cli, const Request *request, const solder_plan *plan,
                       const Outcomes *outcomes)
{
    const Planning *planning = &request->planning;
    const char *page = plan_as_page(planning->library, planning->generated, outcomes, plan);
    if (!prints_page(request))
        return write_files(cli->diagnostics, &(TextFile){request->html, page}, 1);
    fputs(page, stdout);
    return true;
}

static void print_plan(Cli *cli, const Request *request, const solder_plan *plan,
                       Outcomes *outcomes)
{
    if (request->json) {
        solder_error error;
        if (solder_json_write_plan(stdout, plan, &error) != SOLDER_OK) {
            report_error(cli->diagnostics, NOWHERE, "%s", error.message);
            clearerr(stdout);
        }
    }
    if (request->dot)
        fputs(plan_as_dot(cli->arena, plan), stdout);
    if (!prints_summary(request))
        return;
    if (request->commands)
        print_commands(stdout, plan);
    if (request->left)
        print_leftovers(stdout, plan_index_new(cli->arena, plan),
                        request->planning.generated->program->table);
    print_rules(outcomes, stdout, plan);
    print_totals(stdout, plan, !request->repeat.given);
    if (request->arena)
        print_arena(cli, plan);
}

static int plan_graph(Cli *cli, const Request *request, const solder_graph *graph)
{
    Outcomes *outcomes = outcomes_new(cli->arena, request->planning.module.rules, graph);
    double seconds = 0;
    solder_plan *plan = request->repeat.given ? plan_repeatedly(cli, request, graph, &seconds)
                                              : plan_and_verify(cli, request, graph, outcomes);
    if (!plan)
        return STATUS_FAULTS;
    const bool written = !request->html || write_page(cli, request, plan, outcomes);
    if (written)
        print_plan(cli, request, plan, outcomes);
    if (request->repeat.given)
        print_time(prints_summary(request) ? stdout : stderr, graph, request->repeat.value,
                   seconds);
    solder_plan_destroy(plan);
    return written ? STATUS_FINE : STATUS_FAULTS;
}

static void check_usage(Cli *cli, const Request *request)
{
    const char *outputs[] = {request->json ? "--json" : NULL,
                             request->commands ? "--commands" : NULL,
                             request->left ? "--left" : NULL, request->dot ? "--dot" : NULL,
                             prints_page(request) ? "--html -" : NULL};
    const char *chosen = NULL;
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        if (chosen && outputs[i])
            usage_error(cli, "%s and %s cannot share the output; choose one", chosen, outputs[i]);
        chosen = chosen ? chosen : outputs[i];
    }
    if (request->repeat.given && request->repeat.value == 0)
        usage_error(cli, "--repeat needs at least 1");
    if (request->repeat.given && request->html)
        usage_error(cli, "--html shows refusals, which --repeat does not count; choose one");
}

static int run(Cli *cli)
{
    Request request = {0};
    Planning *planning = &request.planning;
    const Option options[] = {
        PLANNING_OPTIONS(planning),
        {"arena", NULL, "give intermediates offsets in one arena, and add the deps for reuse",
         .flag = &request.arena},
        {"commands", NULL, "list the commands, with each binding's access and bytes",
         .flag = &request.commands},
        {"left", NULL, "list the unfused nodes of one layer, with their operands and readers",
         .flag = &request.left},
        {"json", NULL, "print the plan itself, in place of the summary", .flag = &request.json},
        {"dot", NULL, "print it for Graphviz, with repeated layers folded", .flag = &request.dot},
        {"html", "FILE", "also write a page that draws each group beside its rule and its C",
         .text = &request.html},
        {"repeat", "N", "plan N times, unverified, and report the time", .count = &request.repeat},
        {0},
    };
    request.path = parse_arguments(cli, options).at[0];
    check_usage(cli, &request);
    planning->quoted = request.html || request.left;

    solder_graph *graph =
        planning_open(cli, planning) ? planning_read_graph(cli, planning, request.path) : NULL;
    const int status = graph && check_computes(cli, graph, request.path)
                           ? plan_graph(cli, &request, graph)
                           : STATUS_FAULTS;
    solder_graph_destroy(graph);
    planning_close(planning);
    return status;
}

const Subcommand PLAN_SUBCOMMAND = {
    .name = "plan",
    .summary = "fuse a graph, and show what fired and what was refused",
    .operands = "GRAPH",
    .fewest = 1,
    .most = 1,
    .details =
        "Plans a graph, verifies the plan, and counts fires and refusals by rule and guard.\n"
        "Rules named with --rules are generated, compiled with $CC and cached.\n",
    .example = "solder plan model.json --rules norm.solder --placed",
    .run = run,
};
