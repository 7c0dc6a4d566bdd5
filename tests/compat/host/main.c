/* A host as it was written for release 0.1, on the public headers and a generated one. It builds a
 * graph, plans it, verifies the plan, runs it and prints it. Later releases must not need it
 * edited.
 */
#include "toy.h"

#include <solder/json.h>
#include <solder/memory.h>
#include <solder/sched.h>
#include <solder/verify.h>

enum { WIDTH = 3 };
enum { A, B, SUM, RESULT, TENSORS };

typedef struct {
    solder_graph *graph;
    solder_planner *planner;
    solder_plan *plan;
    solder_sched *sched;
    solder_program *program;
    solder_error error;
    float inputs[2][WIDTH];
} Host;

static solder_status describe(Host *host)
{
    static const int64_t shape[] = {WIDTH};
    static const solder_id terms[] = {A, B}, sum[] = {SUM};
    static const int32_t factor[] = {10};
    solder_tensor_info tensors[TENSORS] = {
        [A] = {.flags = SOLDER_INPUT, .host = host->inputs[A]},
        [B] = {.flags = SOLDER_INPUT, .host = host->inputs[B]},
        [SUM] = {.op = TOY_OP_ADD, .src = terms, .src_count = 2},
        [RESULT] = {.op = TOY_OP_SCALE,
                    .flags = SOLDER_OUTPUT,
                    .src = sum,
                    .src_count = 1,
                    .params = factor,
                    .param_count = 1},
    };
    host->graph = solder_graph_create(&toy_dialect, "toy", 0, NULL);
    solder_status status = host->graph ? SOLDER_OK : SOLDER_NO_MEMORY;
    for (solder_tensor_info *info = tensors; !status && info < tensors + TENSORS; info++) {
        info->size = sizeof *info;
        info->type = TOY_TYPE_F32;
        info->rank = 1;
        info->ne = shape;
        status = solder_graph_add(host->graph, info, &host->error);
    }
    return status;
}

static void print_event(void *observer, const solder_event *event)
{
    if (event->outcome == SOLDER_FIRED)
        fprintf(observer, "%s covers %zu nodes\n", solder_rules_name(&toy_rules, event->rule),
                event->cover_count);
}

static bool plan(Host *host)
{
    const solder_plan_options options = {
        .size = sizeof options, .observe = print_event, .observer = stdout};
    solder_error *error = &host->error;
    return !solder_planner_create(&toy_rules, NULL, &host->planner, error) &&
           !solder_planner_plan(host->planner, host->graph, &options, &host->plan, error) &&
           !solder_plan_assign_memory(host->plan, error) &&
           !solder_verify(host->plan, NULL, NULL, error);
}

static void *locate(void *context, solder_id tensor)
{
    Host *host = context;
    return host->inputs[tensor];
}

static bool run(Host *host)
{
    const solder_sched_options options = {.size = sizeof options, .threads = 2};
    const solder_host kernels = {.size = sizeof kernels,
                                 .kernels = toy_cpu_kernels,
                                 .kernel_count = 1,
                                 .locate = locate,
                                 .context = host};
    solder_error *error = &host->error;
    return !solder_sched_create(&options, &host->sched, error) &&
           !solder_program_prepare(host->sched, host->plan, &kernels, &host->program, error) &&
           !solder_program_run(host->program, error);
}

static bool print_results(Host *host)
{
    const solder_command *command = solder_plan_at(host->plan, 0);
    if (solder_command_kernel(command) == TOY_KERNEL_SCALED_SUM)
        printf("a starts with %g\n", *(const float *)toy_scaled_sum_args(command).a);

    const float *result = solder_program_data(host->program, RESULT);
    printf("result %g %g %g\n", result[0], result[1], result[2]);
    return !solder_json_write_plan(stdout, host->plan, &host->error);
}

int main(void)
{
    Host host = {.inputs = {{1, 2, 3}, {4, 5, 6}}};
    const bool done = !describe(&host) && plan(&host) && run(&host) && print_results(&host);
    if (!done)
        fprintf(stderr, "%s\n", host.error.message);
    solder_program_destroy(host.program);
    solder_sched_destroy(host.sched);
    solder_plan_destroy(host.plan);
    solder_planner_destroy(host.planner);
    solder_graph_destroy(host.graph);
    return !done;
}
