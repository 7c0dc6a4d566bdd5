#include "gen/cli/kernels.h"
#include "gen/tools/exec/launch.h"
#include "gen/tools/preload/wrap.h"
#include "gen/tools/system/home.h"
#include "grammar/text.h"

#include <string.h>

typedef struct {
    Planning planning;
    bool verify, force;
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
    for (size_t i = 0; i < solder_rules_count(rules); i++)
        shared->rules[i].is_the_librarys =
            kernel_set_is_the_librarys(&kernels, solder_rules_name(rules, i));
    name_loaded_file(shared->rules_file, planning->module.handle);
    name_loaded_file(shared->written_file, kernels.written_module);
    name_loaded_file(shared->kernels_file, kernels.user_module);
    return true;
}

static void share_settings(Cli *cli, const Request *request, SharedState *shared)
{
    const Planning *planning = &request->planning;
    shared->verify = request->verify;
    shared->force = request->force;
    shared->limited = planning->limit.given;
    shared->limit = planning->limit.value;
    for (size_t i = 0; i < planning->disabled.count; i++)
        shared->rules[planning_find_rule(cli, planning, planning->disabled.at[i])].disabled = true;
}

static void print_fires(const solder_rules *rules, const SharedState *shared)
{
    int width = 0;
    for (size_t i = 0; i < solder_rules_count(rules); i++)
        if (shared->rules[i].fired > 0 && (int)strlen(solder_rules_name(rules, i)) > width)
            width = (int)strlen(solder_rules_name(rules, i));
    if (width == 0)
        fputs("solder: no rule fired\n", stderr);
    for (size_t i = 0; i < solder_rules_count(rules); i++)
        if (shared->rules[i].fired > 0)
            fprintf(stderr, "solder: %-*s  fired %llu\n", width, solder_rules_name(rules, i),
                    shared->rules[i].fired);
    fprintf(stderr, "solder: %llu graph%s on the CPU, %llu compute nodes -> %llu commands%s\n",
            shared->graphs, plural(shared->graphs), shared->nodes, shared->commands,
            shared->verified > 0 && shared->faults == 0 ? ", verified" : "");
}

static void warn_of_the_unfused(Cli *cli, const solder_rules *rules, const SharedState *shared)
{
    for (size_t i = 0; i < solder_rules_count(rules); i++)
        if (shared->rules[i].lacks_kernel)
            report_warning(cli->diagnostics, NOWHERE,
                           "the rule %s has no kernel, so it stood aside; --kernels adds one",
                           solder_rules_name(rules, i));
    for (size_t i = 0; i < solder_rules_count(rules); i++)
        if (shared->rules[i].declined && shared->kernels_file[0])
            report_warning(cli->diagnostics, NOWHERE,
                           "the kernel of the rule %s declined some matches, which ran unfused",
                           solder_rules_name(rules, i));
    if (shared->uncounted > 0)
        report_warning(cli->diagnostics, NOWHERE,
                       "%llu graphs had nodes left unfused, since Solder cannot tell who else "
                       "reads them, as in a graph that is cut by hand",
                       shared->uncounted);
    if (shared->watched > 0)
        report_warning(cli->diagnostics, NOWHERE,
                       "%llu graphs ran unfused, since the program's eval callback may read any "
                       "tensor",
                       shared->watched);
    if (shared->unplanned > 0)
        report_warning(cli->diagnostics, NOWHERE, "%llu graphs ran unfused; in the first, %.500s",
                       shared->unplanned, shared->first_failure.message);
}

static int run_fused(Cli *cli, const Request *request, const char *module, const PathList *command)
{
    const solder_rules *rules = request->planning.module.rules;
    SharedMapping mapping;
    if (!shared_state_open(cli->diagnostics, module, solder_rules_count(rules), &mapping) ||
        !share_code(cli, request, mapping.shared))
        return STATUS_FAULTS;
    share_settings(cli, request, mapping.shared);
    flush_diagnostics(cli);
    const Ending ending = run_wrapped(cli->diagnostics, &mapping, command);
    if (mapping.shared->reached && (!mapping.shared->stood_down || mapping.shared->graphs > 0)) {
        print_fires(rules, mapping.shared);
        warn_of_the_unfused(cli, rules, mapping.shared);
    }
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
        {0},
    };
    const PathList command = parse_arguments(cli, options);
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
        "CPU, and then prints how often each rule fired. The exit status is the program's.\n",
    .example = "solder run -- llama-bench -m model.gguf",
    .run = run,
};
