#include "gen/cli/kernels.h"
#include "gen/tools/exec/launch.h"
#include "gen/tools/preload/wrap.h"
#include "gen/tools/run/report.h"
#include "gen/tools/run/rule_paths.h"
#include "gen/tools/system/home.h"

#include <unistd.h>

enum { USUAL_BATCH = 8 };

typedef struct {
    Planning planning;
    bool verify, force, check, no_early, show;
    Count batch, tokens;
} Request;

/* The program loads the very files that were compiled, loaded and checked here. */
static bool share_code(Cli *cli, const Request *request, SharedState *shared)
{
    const Planning *planning = &request->planning;
    KernelSet kernels = {0};
    if (planning->generated || planning->kernel_file) {
        const char *why_not;
        const ExecModule *module =
            exec_module_load(cli->arena, CPU_DEVICE, home_path(cli->arena, HOME_GGML), &why_not);
        if (!module) {
            report_error(cli->diagnostics, NOWHERE, "%s", why_not);
            return false;
        }
        const KernelSources sources = {module, planning->generated,
                                       .user_file = planning->kernel_file};
        if (!kernel_set_open(cli->diagnostics, CPU_DEVICE->add_kernels, &sources, &kernels))
            return false;
    }
    const solder_rules *rules = planning->module.rules;
    for (size_t i = 0; i < solder_rules_count(rules); i++) {
        const char *rule = solder_rules_name(rules, i);
        shared->rules[i].is_the_librarys = kernel_set_is_the_librarys(&kernels, rule);
        shared->rules[i].is_linked = kernel_set_is_linked(&kernels, rule);
    }
    name_loaded_file(shared->rules_file, planning->module.handle);
    name_loaded_file(shared->written_file, kernels.written_module);
    name_loaded_file(shared->kernels_file, kernels.user_module);
    return true;
}

static void share_gpu_settings(Cli *cli, const Request *request, SharedState *shared)
{
    const Planning *planning = &request->planning;
    const RulePaths paths = {planning->paths, planning->folders, planning->kernel_file};
    const char *module = home_path(cli->arena, HOME_MODULES "/solder-run-cuda.so");
    if (access(module, F_OK) == 0)
        snprintf(shared->gpu_module, sizeof shared->gpu_module, "%s", module);
    share_rule_paths(cli->arena, &paths, planning->library, shared);
    shared->largest_batch = request->batch.given ? request->batch.value : USUAL_BATCH;
    shared->no_early = request->no_early;
    shared->show = request->show;
}

static void share_settings(Cli *cli, const Request *request, SharedState *shared)
{
    const Planning *planning = &request->planning;
    shared->verify = request->verify;
    shared->force = request->force;
    if (request->check)
        shared->batches_to_check = request->tokens.given ? request->tokens.value : SIZE_MAX;
    shared->limited = planning->limit.given;
    shared->limit = planning->limit.value;
    for (size_t i = 0; i < planning->disabled.count; i++)
        shared->rules[planning_find_rule(cli, planning, planning->disabled.at[i])].disabled = true;
}

static int run_fused(Cli *cli, const Request *request, const char *module, const PathList *command)
{
    const solder_rules *rules = request->planning.module.rules;
    SharedMapping mapping;
    if (!shared_state_open(cli->diagnostics, module, solder_rules_count(rules), &mapping) ||
        !share_code(cli, request, mapping.shared))
        return STATUS_FAULTS;
    share_settings(cli, request, mapping.shared);
    share_gpu_settings(cli, request, mapping.shared);
    flush_diagnostics(cli);
    const Ending ending = run_wrapped(cli->diagnostics, &mapping, command);
    if (mapping.shared->reached && (!mapping.shared->stood_down || mapping.shared->graphs > 0))
        report_run(cli->diagnostics, rules, mapping.shared);
    cli->fatal_signal = ending.signal;
    return ending.status;
}

static int run(Cli *cli)
{
    Request request = {.planning.runs = true};
    Planning *planning = &request.planning;
    const Option options[] = {
        RULES_OPTIONS(planning),
        SELECTION_OPTIONS(planning),
        KERNELS_OPTION(&planning->kernel_file),
        {"verify", NULL, "check each plan with the verifier", .flag = &request.verify},
        {"force", NULL, "fuse even at sizes where ggml is faster", .flag = &request.force},
        {"check", NULL, "compare each fused group with ggml's own nodes", .flag = &request.check},
        {"tokens", "N", "with --check, stop checking after N batches", .count = &request.tokens},
        {"batch", "N", "on a GPU, take batches of up to N tokens (8)", .count = &request.batch},
        {"no-early", NULL, "on a GPU, start no kernel early", .flag = &request.no_early},
        {"show", NULL, "on a GPU, print each graph that is recorded", .flag = &request.show},
        {0},
    };
    const PathList command = parse_arguments(cli, options);
    if (request.tokens.given && (!request.check || request.tokens.value == 0))
        usage_error(cli, "--tokens needs --check, and at least 1");
    const char *module = find_preload_part(cli->diagnostics, "solder-run.so");
    const int status = module && planning_open(cli, planning)
                           ? run_fused(cli, &request, module, &command)
                           : STATUS_FAULTS;
    planning_close(planning);
    return status;
}

const Subcommand RUN_SUBCOMMAND = {
    .name = "run",
    .summary = "run a ggml program with the fusions applied",
    .operands = "-- COMMAND...",
    .fewest = 1,
    .most = ANY_NUMBER,
    .details =
        "Runs an unmodified program that links ggml dynamically, fuses what it computes on the\n"
        "CPU and on NVIDIA GPUs, and then prints how often each rule fired. The exit status is\n"
        "the program's.\n",
    .example = "solder run -- llama-bench -m model.gguf",
    .run = run,
};
