#include "gen/tools/run/report.h"

#include "grammar/text.h"

#include <ctype.h>
#include <string.h>

enum { THE_CPU = -1 };

static const char *const WHY_LEFT[GRAPH_OUTCOMES] = {
    [GRAPH_IS_LARGE] = "more tokens than --batch",
    [GRAPH_HAS_NO_GAIN] = "nothing to gain",
    [GRAPH_IS_WATCHED] = "the program's eval callback may read any tensor",
    [GRAPH_HAS_UNKNOWN_READERS] = "Solder cannot tell who else reads the results",
    [GRAPH_HAS_FOREIGN_MEMORY] = "some tensors are not in that GPU's plain memory",
    [GRAPH_NEEDS_THE_HOST] = "an unfused mul_mat_id may have to wait for the host",
    [GRAPH_KEEPS_CHANGING] = "each differed from those before, so a plan would not pay",
    [GRAPH_FAILED] = "see the warning",
};

static unsigned long long fires(const SharedRule *rule, int device)
{
    return device == THE_CPU ? rule->fired : rule->fired_on_gpu[device];
}

/* Returns whether any rule fired there. */
static bool print_fires(const solder_rules *rules, const SharedState *shared, int device)
{
    int width = 0;
    for (size_t i = 0; i < solder_rules_count(rules); i++)
        if (fires(&shared->rules[i], device) && (int)strlen(solder_rules_name(rules, i)) > width)
            width = (int)strlen(solder_rules_name(rules, i));
    for (size_t i = 0; i < solder_rules_count(rules); i++)
        if (fires(&shared->rules[i], device))
            fprintf(stderr, "solder: %-*s  fired %llu%s%s\n", width, solder_rules_name(rules, i),
                    fires(&shared->rules[i], device), device == THE_CPU ? "" : " on ",
                    device == THE_CPU ? "" : shared->gpus[device].name);
    return width > 0;
}

static const char *verdict(const SharedState *shared)
{
    return shared->verified > 0 && shared->faults == 0 ? ", verified" : "";
}

/* ---- GPUs ---- */

static void print_gpu(const SharedState *shared, const SharedGpu *gpu)
{
    const unsigned long long taken = gpu->graphs[GRAPH_TAKEN];
    if (taken > 0)
        fprintf(stderr,
                "solder: %llu graph%s on %s from %llu recording%s, %llu compute nodes -> %llu "
                "commands, of which %llu start early%s\n",
                taken, plural(taken), gpu->name, gpu->recordings, plural(gpu->recordings),
                gpu->nodes, gpu->commands, gpu->early, verdict(shared));
    for (int outcome = GRAPH_TAKEN + 1; outcome < GRAPH_OUTCOMES; outcome++)
        if (gpu->graphs[outcome] > 0)
            fprintf(stderr, "solder: %llu graph%s on %s left to ggml: %s\n", gpu->graphs[outcome],
                    plural(gpu->graphs[outcome]), gpu->name, WHY_LEFT[outcome]);
}

static void print_unfused_on_gpus(const solder_rules *rules, const SharedState *shared)
{
    bool any = false;
    for (const SharedOp *op = shared->unfused; op < shared->unfused + MOST_OPS; op++) {
        if (op->nodes == 0)
            continue;
        fputs(any ? ", " : "solder: unfused on a GPU: ", stderr);
        for (const char *letter = op->name; *letter; letter++)
            fputc(tolower((unsigned char)*letter), stderr);
        fprintf(stderr, " %llu", op->nodes);
        any = true;
    }
    if (any)
        fputc('\n', stderr);
    for (size_t i = 0; i < solder_rules_count(rules); i++) {
        const SharedRule *rule = &shared->rules[i];
        if (rule->declined_on_gpu || rule->lacks_gpu_kernel)
            fprintf(stderr, "solder: on a GPU, %s gave up some matches: %s\n",
                    solder_rules_name(rules, i),
                    rule->declined_on_gpu ? rule->gpu_reason : "it has no kernel there");
    }
}

/* ---- The whole ---- */

static void warn_of_the_unfused(Diagnostics *diagnostics, const solder_rules *rules,
                                const SharedState *shared)
{
    for (size_t i = 0; i < solder_rules_count(rules); i++)
        if (shared->rules[i].lacks_kernel)
            report_warning(diagnostics, NOWHERE,
                           "the rule %s has no kernel, so it was skipped; --kernels adds one",
                           solder_rules_name(rules, i));
    for (size_t i = 0; i < solder_rules_count(rules); i++)
        if (shared->rules[i].declined && shared->kernels_file[0])
            report_warning(diagnostics, NOWHERE,
                           "the kernel of the rule %s declined some matches, which ran unfused",
                           solder_rules_name(rules, i));
    if (shared->uncounted > 0)
        report_warning(diagnostics, NOWHERE,
                       "%llu graphs had nodes left unfused, since Solder cannot tell who else "
                       "reads them, as in a graph that is cut by hand",
                       shared->uncounted);
    if (shared->fleeting > 0)
        report_warning(diagnostics, NOWHERE,
                       "%llu small graphs ran unfused, since each was new and planning it would "
                       "cost more than it saves; --force plans them too",
                       shared->fleeting);
    if (shared->watched > 0)
        report_warning(diagnostics, NOWHERE,
                       "%llu graphs ran unfused, since the program's eval callback may read any "
                       "tensor",
                       shared->watched);
    if (shared->unplanned > 0)
        report_warning(diagnostics, NOWHERE, "%llu graphs ran unfused; in the first, %.500s",
                       shared->unplanned, shared->first_failure.message);
}

static void report_check(Diagnostics *diagnostics, const SharedState *shared)
{
    const SharedCheck *check = &shared->check;
    const unsigned long long batches =
        check->batches < shared->batches_to_check ? check->batches : shared->batches_to_check;
    if (check->groups == 0)
        report_warning(diagnostics, NOWHERE, "--check found no fused group to check");
    else if (!check->differed)
        fprintf(
            stderr,
            "solder: checked %llu group%s in %llu batch%s, and all agree with ggml; the largest "
            "error was %.0f%% of what is allowed\n",
            check->groups, plural(check->groups), batches, batches == 1 ? "" : "es",
            100 * check->nearest);
}

void report_run(Diagnostics *diagnostics, const solder_rules *rules, const SharedState *shared)
{
    bool fired = false;
    for (int gpu = 0; gpu < MOST_GPUS; gpu++) {
        fired |= print_fires(rules, shared, gpu);
        print_gpu(shared, &shared->gpus[gpu]);
    }
    print_unfused_on_gpus(rules, shared);
    if (!print_fires(rules, shared, THE_CPU) && !fired)
        fputs("solder: no rule fired\n", stderr);
    fprintf(stderr, "solder: %llu graph%s on the CPU, %llu compute nodes -> %llu commands%s\n",
            shared->graphs, plural(shared->graphs), shared->nodes, shared->commands,
            verdict(shared));
    warn_of_the_unfused(diagnostics, rules, shared);
    if (shared->batches_to_check > 0)
        report_check(diagnostics, shared);
}
