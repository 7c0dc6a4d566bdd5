#include "gen/cli/planning.h"

#include "gen/tools/exec/upgrade.h"
#include "gen/tools/system/home.h"
#include "grammar/text.h"

#include <errno.h>
#include <solder/json.h>
#include <solder/verify.h>
#include <string.h>

/* What the boot compiler made of rules/. */
extern const solder_rules fusion_rules, traced_rules;

/* The installed sources speak for the linked rules, so they must be the same. */
static bool link_rules(Cli *cli, Planning *planning)
{
    const solder_rules *rules = planning->traced ? &traced_rules : &fusion_rules;
    const Program *program = planning->generated->program;
    bool same = program->rules.count == solder_rules_count(rules);
    for (size_t i = 0; same && i < program->rules.count; i++)
        same = strcmp(program->rules.at[i]->syntax->name.text, solder_rules_name(rules, i)) == 0;
    if (!same)
        report_error(cli->diagnostics, NOWHERE,
                     "the rules in %s are not the built-in ones; name them with --rules",
                     home_path(cli->arena, HOME_RULES));
    planning->module.rules = rules;
    return same;
}

static bool load_rules(Cli *cli, Planning *planning)
{
    PathList paths = planning->paths;
    size_t built_in = 0;
    for (size_t i = 0; i < paths.count; i++)
        built_in += is_built_in(paths.at[i]);
    const bool linked =
        built_in == paths.count && planning->job.flags.count == 0 && planning->job.files.count == 0;
    if (linked && !planning->traced && !planning->quoted) {
        planning->module.rules = &fusion_rules;
        return true;
    }
    if (paths.count == 0)
        APPEND(cli->arena, &paths, BUILT_IN);

    const Library *library = load_with_installed(cli->diagnostics, &paths, &planning->folders);
    if (library && planning->runs)
        library = upgrade_released_rules(cli->arena, library, planning->kernel_file);
    const GenerateOptions options = {.traced = planning->traced};
    planning->library = library;
    planning->generated = library ? generate(cli->diagnostics, library, &options) : NULL;
    if (!planning->generated)
        return false;
    if (linked)
        return link_rules(cli, planning);
    /* Optimizing the whole library again would double the wait after each edit. */
    if (planning->traced || (built_in > 0 && !planning->runs))
        APPEND(cli->arena, &planning->job.flags, "-O0");

    flush_diagnostics(cli);
    job_add_rules(cli->arena, &planning->job, planning->generated);
    return rule_module_load(cli->diagnostics, &planning->job, planning->generated,
                            &planning->module);
}

size_t planning_find_rule(Cli *cli, const Planning *planning, const char *name)
{
    const solder_rules *rules = planning->module.rules;
    Spelling spelling = {.word = name};
    for (size_t i = 0; i < solder_rules_count(rules); i++) {
        if (strcmp(solder_rules_name(rules, i), name) == 0)
            return i;
        spelling_consider(&spelling, solder_rules_name(rules, i));
    }
    unknown_word(cli, "rule", &spelling);
}

bool planning_open(Cli *cli, Planning *planning)
{
    if (!load_rules(cli, planning))
        return false;
    for (size_t i = 0; i < planning->disabled.count; i++)
        planning_find_rule(cli, planning, planning->disabled.at[i]);

    solder_error error;
    if (solder_planner_create(planning->module.rules, NULL, &planning->planner, &error) !=
        SOLDER_OK) {
        report_error(cli->diagnostics, NOWHERE, "%s", error.message);
        return false;
    }
    for (size_t i = 0; i < planning->disabled.count; i++)
        solder_planner_enable(planning->planner, planning->disabled.at[i], false);
    return true;
}

void planning_close(Planning *planning)
{
    solder_planner_destroy(planning->planner);
    planning->planner = NULL;
    rule_module_unload(&planning->module);
}

static bool succeeded(Cli *cli, const char *path, solder_status status, const solder_error *error)
{
    if (status != SOLDER_OK)
        report_error(cli->diagnostics, whole_file(cli->arena, path), "%s", error->message);
    return status == SOLDER_OK;
}

static FILE *open_input(Cli *cli, const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file)
        report_error(cli->diagnostics, NOWHERE, "cannot read %s: %s", path, strerror(errno));
    return file;
}

static void close_input(FILE *file)
{
    if (file != stdin)
        fclose(file);
}

static bool check_release(Cli *cli, const solder_graph *graph, const char *path)
{
    solder_error why;
    const Span file = whole_file(cli->arena, path);
    const solder_release_standing standing = solder_dialect_check_release(
        solder_graph_dialect(graph), solder_graph_release(graph), &why);
    if (standing == SOLDER_RELEASE_TOO_OLD)
        report_error(cli->diagnostics, file, "%s", why.message);
    if (standing == SOLDER_RELEASE_NEWER && !cli->warned_of_release) {
        report_warning(cli->diagnostics, file, "%s", why.message);
        cli->warned_of_release = true;
    }
    return standing != SOLDER_RELEASE_TOO_OLD;
}

solder_graph *planning_read_graph(Cli *cli, const Planning *planning, const char *path)
{
    FILE *file = open_input(cli, path);
    if (!file)
        return NULL;
    const solder_dialect *dialect = solder_rules_dialect(planning->module.rules);
    solder_graph *graph;
    solder_error error;
    const solder_status status = solder_json_read_graph(file, dialect, NULL, &graph, &error);
    close_input(file);
    if (succeeded(cli, path, status, &error) && check_release(cli, graph, path))
        return graph;
    solder_graph_destroy(graph);
    return NULL;
}

bool check_computes(Cli *cli, const solder_graph *graph, const char *path)
{
    if (solder_graph_compute_count(graph) > 0)
        return true;
    size_t skipped = 0;
    for (size_t id = 0; id < solder_graph_count(graph); id++) {
        solder_tensor_info info = {.size = sizeof info};
        solder_graph_get(graph, (solder_id)id, &info);
        skipped += (info.flags & SOLDER_SKIP) != 0;
    }
    if (skipped > 0)
        report_error(cli->diagnostics, whole_file(cli->arena, path),
                     "the graph has nothing to compute: it has %zu node%s marked \"skip\"", skipped,
                     plural(skipped));
    return skipped == 0;
}

solder_plan *read_plan(Cli *cli, const solder_graph *graph, const char *path)
{
    FILE *file = open_input(cli, path);
    if (!file)
        return NULL;
    solder_plan *plan;
    solder_error error;
    const solder_status status = solder_json_read_plan(file, graph, &plan, &error);
    close_input(file);
    return succeeded(cli, path, status, &error) ? plan : NULL;
}

solder_plan *planning_plan(Cli *cli, const Planning *planning, const solder_graph *graph,
                           const char *path, void (*observe)(void *, const solder_event *),
                           void *observer)
{
    const solder_plan_options options = {
        .size = sizeof options,
        .placed = planning->placed,
        .limited = planning->limit.given,
        .limit = planning->limit.value,
        .observe = observe,
        .observer = observer,
        .provider = planning->provider,
    };
    solder_plan *plan;
    solder_error error;
    const solder_status status =
        solder_planner_plan(planning->planner, graph, &options, &plan, &error);
    return succeeded(cli, path, status, &error) ? plan : NULL;
}

typedef struct {
    Diagnostics *diagnostics;
    Span file;
    size_t count;
} FaultReport;

static void report_fault(void *context, const solder_fault *fault)
{
    FaultReport *report = context;
    report_error(report->diagnostics, report->file, "%s", fault->message);
    if (++report->count == SOLDER_MAX_FAULTS)
        report_note(report->diagnostics, NOWHERE, "the verifier stops at %d faults",
                    SOLDER_MAX_FAULTS);
}

bool verify_plan(Cli *cli, const solder_plan *plan, const char *path)
{
    FaultReport report = {cli->diagnostics, whole_file(cli->arena, path), 0};
    solder_error error;
    const solder_status status = solder_verify(plan, report_fault, &report, &error);
    return report.count == 0 && succeeded(cli, path, status, &error);
}
