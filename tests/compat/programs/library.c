/* library GRAPH: plans a graph with the released rule library, in a task of the scheduler, and
 * prints how many commands are left. It may use only what release 0.1 has. */
#include <solder/json.h>
#include <solder/planner.h>
#include <solder/sched.h>
#include <solder/verify.h>

extern const solder_rules fusion_rules;

static int plan_graph(void *graph, size_t block, size_t blocks, size_t worker)
{
    (void)block, (void)blocks, (void)worker;
    solder_planner *planner = NULL;
    solder_plan *plan = NULL;
    solder_error error;
    const bool failed = solder_planner_create(&fusion_rules, NULL, &planner, &error) ||
                        solder_planner_plan(planner, graph, NULL, &plan, &error) ||
                        solder_verify(plan, NULL, NULL, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("%zu commands\n", solder_plan_count(plan));
    solder_plan_destroy(plan);
    solder_planner_destroy(planner);
    return failed;
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file)
        return 2;
    solder_graph *graph = NULL;
    solder_sched *sched = NULL;
    solder_error error;
    bool failed =
        solder_json_read_graph(file, solder_rules_dialect(&fusion_rules), NULL, &graph, &error);
    fclose(file);

    const solder_task task = {.size = sizeof task, .run = plan_graph, .context = graph};
    failed = failed || solder_sched_create(NULL, &sched, &error) ||
             solder_sched_submit(sched, &task, NULL, &error) || solder_sched_wait(sched, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    solder_sched_destroy(sched);
    solder_graph_destroy(graph);
    return failed;
}
