/* Plans for a GPU with the CUDA kernels of the released host, which needs no device, and prints the
 * kernels' names. It may use only what release 0.1 has. */
#include <solder/cuda.h>
#include <solder/json.h>

extern const solder_rules toy_rules;
extern const solder_cuda_kernel toy_cuda_kernels[];

#define VECTOR "\"name\":\"t\",\"type\":\"f32\",\"ne\":[3],\"nb\":[4]"

static const char GRAPH[] =
    "{\"format\":\"solder-graph\",\"version\":1,\"dialect\":\"toy\",\"name\":\"g\",\"tensors\":["
    "{" VECTOR ",\"op\":\"NONE\"},{" VECTOR ",\"op\":\"ADD\",\"src\":[0,0]},"
    "{" VECTOR ",\"op\":\"SCALE\",\"src\":[1],\"params\":[10],\"output\":true}]}";

int main(void)
{
    const solder_cuda_kernel *const tables[] = {toy_cuda_kernels, NULL};
    const solder_cuda_host host = {.size = sizeof host, .tables = tables};
    solder_graph *graph = NULL;
    solder_planner *planner = NULL;
    solder_plan *plan = NULL;
    solder_error error;
    const bool failed =
        solder_json_parse_graph(GRAPH, sizeof GRAPH - 1, solder_rules_dialect(&toy_rules), NULL,
                                &graph, &error) ||
        solder_planner_create(&toy_rules, NULL, &planner, &error) ||
        solder_cuda_plan(planner, graph, NULL, &host, &plan, &error) ||
        solder_cuda_check(plan, &host, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    for (size_t i = 0; !failed && i < solder_plan_count(plan); i++)
        puts(solder_command_kernel_name(solder_plan_at(plan, i)));
    solder_plan_destroy(plan);
    solder_planner_destroy(planner);
    solder_graph_destroy(graph);
    return failed;
}
