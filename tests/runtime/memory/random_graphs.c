/* A random graph runs once in order with every storage apart, and then in parallel over an arena.
 */
#include "tests/runtime/memory/fixture.h"
#include "tests/support/random.h"

#include <solder/sched.h>
#include <stdlib.h>

enum { NODES = 150, MOST_TENSORS = 3 * NODES, COLUMNS = 16, MOST_ROWS = 12, GRAPHS = 10 };

typedef uint32_t Storages[MOST_TENSORS][MOST_ROWS * COLUMNS];

/* Mostly one of the last few tensors. */
static solder_id pick(const solder_graph *graph, Random *random)
{
    const int count = (int)graph->tensors.count;
    return (solder_id)(count - 1 - below(random, count < 6 || below(random, 8) == 0 ? count : 6));
}

static solder_id add_node(solder_graph *graph, Random *random)
{
    const solder_id a = pick(graph, random), b = pick(graph, random);
    const solder_tensor *target = &graph->tensors.at[a];
    if (below(random, 5) == 0 && target->base != graph->tensors.at[b].base) {
        const solder_id row = toy_rows(graph, a, below(random, (int)target->ne[1]), 1);
        return toy_node_into(graph, row, TOY_ADD, row, b);
    }
    return toy_tensor(graph,
                      (solder_tensor_info){.op = TOY_ADD,
                                           .type = TOY_F32,
                                           .rank = 2,
                                           .ne = (int64_t[]){COLUMNS, 1 + below(random, MOST_ROWS)},
                                           .src = (solder_id[]){a, b},
                                           .src_count = 2});
}

static solder_graph *random_graph(Random *random)
{
    solder_graph *graph = toy_graph();
    toy_input(graph, COLUMNS, 2);
    toy_state(graph, COLUMNS, MOST_ROWS);
    for (int i = 1; i <= NODES; i++) {
        const solder_id node = add_node(graph, random);
        if (i == NODES || below(random, 20) == 0)
            toy_output(graph, node);
    }
    return graph;
}

static size_t words_in(const solder_window *window)
{
    return (size_t)(window->ne[0] * window->ne[1]);
}

/* Every word written depends on every word read. */
static int digest(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const size_t last = solder_command_binding_count(call->command) - 1;
    uint32_t hash = (uint32_t)solder_command_node_id(call->command);
    for (size_t k = 0; k < last; k++)
        for (size_t i = 0; i < words_in(&call->windows[k]); i++)
            hash = hash * 16777619U ^ ((const uint32_t *)call->windows[k].data)[i];
    for (size_t i = 0; i < words_in(&call->windows[last]); i++)
        ((uint32_t *)call->windows[last].data)[i] = hash = hash * 16777619U + 1;
    return 0;
}

static void *locate(void *storages, solder_id tensor)
{
    return (*(Storages *)storages)[tensor];
}

/* One replay, and two streamed runs, each of which reads the state that the last one left. */
static solder_program *run_thrice(solder_sched *sched, const solder_plan *plan, Storages *storages)
{
    static const solder_cpu_kernel kernel = {.run = digest};
    const solder_host host = {sizeof host, .fallback = &kernel, .locate = locate,
                              .context = storages};
    solder_program *program;
    ck_assert_int_eq(solder_program_prepare(sched, plan, &host, &program, NULL), SOLDER_OK);
    ck_assert_int_eq(solder_program_run(program, NULL), SOLDER_OK);
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(solder_program_submit(program, NULL, 0, NULL, NULL), SOLDER_OK);
    ck_assert_int_eq(solder_sched_wait(sched, NULL), SOLDER_OK);
    return program;
}

static void compare_runs(solder_sched *sched, const solder_graph *graph)
{
    Storages *storages = calloc(2, sizeof *storages);
    solder_plan *plans[] = {toy_serial_plan(graph, false), assigned(plan_unfused(graph))};
    solder_program *serial = run_thrice(sched, plans[0], &storages[0]);
    solder_program *parallel = run_thrice(sched, plans[1], &storages[1]);
    for (solder_id id = 0; id < (solder_id)graph->tensors.count; id++)
        if (graph->tensors.at[id].flags & SOLDER_OUTPUT)
            ck_assert_mem_eq(solder_program_data(serial, id), solder_program_data(parallel, id),
                             (size_t)solder_graph_bytes(graph, id));
    ck_assert_double_le(arena_ratio(plans[1]), 1.5);

    solder_program_destroy(serial);
    solder_program_destroy(parallel);
    solder_plan_destroy(plans[0]);
    solder_plan_destroy(plans[1]);
    free(storages);
}

TEST_EACH(a_plan_over_an_arena_computes_what_its_graph_does, 4)
{
    const solder_sched_options options = {sizeof options, .threads = (size_t)1 << _i, .window = 64};
    solder_sched *sched;
    ck_assert_int_eq(solder_sched_create(&options, &sched, NULL), SOLDER_OK);
    Random random = {(uint64_t)_i};
    for (int i = 0; i < GRAPHS; i++) {
        solder_graph *graph = random_graph(&random);
        compare_runs(sched, graph);
        solder_graph_destroy(graph);
    }
    solder_sched_destroy(sched);
}
END_TEST
