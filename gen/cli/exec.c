#include "gen/cli/kernels.h"
#include "gen/tools/exec/launch.h"
#include "gen/tools/exec/wording.h"
#include "grammar/text.h"

#include <errno.h>
#include <solder/memory.h>
#include <solder/sched.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Planning planning;
    Kernels kernels;
    const Device *device;
    const char *path, *trace;
    Count threads, seed;
} Request;

static void print_rule_names(Cli *cli, const char *heading, const WordList *rules)
{
    if (rules->count > 0)
        printf("%s: %s\n", heading, join_words(cli->arena, rules->at, rules->count));
}

static bool assign_memory(Cli *cli, solder_plan *plan, const char *path)
{
    solder_error error;
    if (solder_plan_assign_memory(plan, &error) == SOLDER_OK)
        return verify_plan(cli, plan, path);
    report_error(cli->diagnostics, whole_file(cli->arena, path), "%s", error.message);
    return false;
}

static const char *describe_threads(Arena *arena, size_t threads)
{
    return arena_format(arena, "%zu thread%s", threads, plural(threads));
}

static void print_report(Cli *cli, const Request *request, const solder_plan *plan,
                         const ExecReport *report)
{
    const ExecFinding *finding = &report->finding;
    const char *processor = request->device->processor;
    size_t fused = 0;
    for (size_t i = 0; i < solder_plan_count(plan); i++)
        fused += solder_command_kernel(solder_plan_at(plan, i)) != SOLDER_KERNEL_NODE;

    printf("error   %.1e", finding->error);
    if (finding->error > 0 && finding->command != SOLDER_NONE)
        printf(", tolerance %.0e, in %s", finding->tolerance,
               describe_group(cli->arena, plan, (size_t)finding->command));
    printf("\ndrift   %.1e in the outputs and caches of a whole run\n", report->drift.error);
    printf("solder  %.3f ms: %zu commands, %zu of them fused, on %s\n", report->plan_seconds * 1e3,
           solder_plan_count(plan), fused,
           processor ? processor : describe_threads(cli->arena, report->plan_threads));
    printf("ggml    %.3f ms: %zu nodes, on %s, in %s\n", report->ggml_seconds * 1e3,
           solder_graph_compute_count(solder_plan_graph(plan)),
           describe_threads(cli->arena, report->ggml_threads),
           describe_ggml(cli->arena, request->kernels.ggml));
    puts("the plan agrees with ggml");
}

static bool keep_trace(Cli *cli, FILE *trace, const char *path)
{
    const long size = fseek(trace, 0, SEEK_END) == 0 ? ftell(trace) : 0;
    char *text = arena_alloc(cli->arena, size > 0 ? (size_t)size + 1 : 1, 1);
    rewind(trace);
    if (size > 0 && fread(text, (size_t)size, 1, trace) == 1)
        return write_files(cli->diagnostics, &(TextFile){path, text}, 1);
    report_error(cli->diagnostics, NOWHERE, "cannot read back the trace: %s", strerror(errno));
    return false;
}

static bool compare(Cli *cli, const Request *request, const solder_plan *plan, FILE *trace)
{
    const ExecRequest job = {.plan = plan,
                             .provider = request->kernels.set.provider,
                             .threads = request->threads.value,
                             .seed = request->seed.value,
                             .timed = true,
                             .trace = trace};
    ExecReport report = {0};
    flush_diagnostics(cli);
    exec_launch(request->kernels.module, &job, &report, 1, isatty(STDERR_FILENO) ? stderr : NULL);
    if (report.verdict != VERDICT_AGREES) {
        report_error(cli->diagnostics, whole_file(cli->arena, request->path), "%s",
                     describe_fault(cli->arena, plan, &report));
        return false;
    }
    print_report(cli, request, plan, &report);
    return !trace || keep_trace(cli, trace, request->trace);
}

static bool execute(Cli *cli, Request *request, const solder_graph *graph)
{
    FILE *trace = request->trace ? tmpfile() : NULL;
    if (request->trace && !trace) {
        report_error(cli->diagnostics, NOWHERE, "cannot make a temporary file: %s",
                     strerror(errno));
        return false;
    }
    solder_plan *plan = planning_plan(cli, &request->planning, graph, request->path, NULL, NULL);
    print_rule_names(cli, "no kernel, so skipped", &request->kernels.set.lacking);
    print_rule_names(cli, "some matches declined by their kernels", &request->kernels.set.declined);
    const bool agrees =
        plan && assign_memory(cli, plan, request->path) && compare(cli, request, plan, trace);
    solder_plan_destroy(plan);
    if (trace)
        fclose(trace);
    return agrees;
}

static int run(Cli *cli)
{
    Request request = {.planning.runs = true, .seed.value = 1};
    Planning *planning = &request.planning;
    const Option options[] = {
        PLANNING_OPTIONS(planning),
        KERNELS_OPTION(&planning->kernel_file),
        DEVICE_OPTION(cli, &request.kernels.device_name),
        SPECIALIZE_OPTION(&request.kernels.specialized),
        GGML_OPTION(&request.kernels.ggml_prefix),
        {"threads", "N", "run on N threads; one on each core by default",
         .count = &request.threads},
        {"seed", "N", "choose other data", .count = &request.seed},
        {"trace", "FILE", "write one run's events in Chrome's trace format",
         .text = &request.trace},
        {0},
    };
    request.path = parse_arguments(cli, options).at[0];
    if (request.threads.given &&
        (request.threads.value < 1 || request.threads.value > SOLDER_MAX_THREADS))
        usage_error(cli, "--threads needs a number from 1 to %d", SOLDER_MAX_THREADS);
    request.device = find_device(cli, request.kernels.device_name);
    if (request.device->processor && (request.trace || request.threads.given))
        usage_error(cli, "--threads and --trace cannot go with --device %s", request.device->name);

    solder_graph *graph =
        planning_open(cli, planning) ? planning_read_graph(cli, planning, request.path) : NULL;
    const bool agrees = graph &&
                        kernels_open(cli, &request.kernels, planning, graph, request.path) &&
                        execute(cli, &request, graph);
    solder_graph_destroy(graph);
    planning_close(planning);
    return agrees ? STATUS_FINE : STATUS_FAULTS;
}

const Subcommand EXEC_SUBCOMMAND = {
    .name = "exec",
    .summary = "run a graph's plan, and compare it with ggml",
    .operands = "GRAPH",
    .fewest = 1,
    .most = 1,
    .details =
        "Fills the graph with seeded data, runs its plan on Solder's scheduler, and runs the\n"
        "graph unfused in ggml. Each command's results, the outputs and the caches must agree;\n"
        "the first group that differs is named. A rule that has no kernel is skipped.\n"
        "The ggml must read the graph as the release that built it does. Without --ggml it is\n"
        "the one in $GGML_PREFIX, or else one that came with Solder.\n"
        "On an NVIDIA GPU, $NVCC compiles the kernels, and the plan is launched as one graph.\n"
        "With --device vulkan, $GLSLANG compiles them, and the plan is one command buffer.\n",
    .example = "solder exec tests/graphs/qwen3-0.6b.decode.json --threads 2",
    .run = run,
};
