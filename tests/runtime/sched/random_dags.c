/* Tasks share plain memory only, so under ThreadSanitizer any missing order is a report. */
#include "runtime/sched/replay.h"
#include "tests/runtime/sched/fixture.h"
#include "tests/support/random.h"

#include <stdlib.h>

enum { TASKS = 200, MOST_DEPS = 5, MOST_BLOCKS = 6, DAGS = 6, RUNS = 3 };

typedef struct Node {
    struct Node *all;
    uint32_t deps[MOST_DEPS];
    size_t dep_count;
    uint32_t blocks;
    bool fails, is_slow, ran_early;
    int runs[MOST_BLOCKS];
} Node;

static bool has_run(const Node *node)
{
    for (size_t block = 0; block < node->blocks; block++)
        if (node->runs[block] != 1)
            return false;
    return true;
}

static int run_node(void *context, size_t block, size_t blocks, size_t worker)
{
    (void)blocks, (void)worker;
    Node *node = context;
    for (size_t i = 0; i < node->dep_count; i++)
        if (!has_run(&node->all[node->deps[i]]))
            node->ran_early = true;
    if (node->is_slow)
        nap();
    node->runs[block]++;
    return node->fails;
}

static void make_dag(Node *nodes, Random *random)
{
    const uint32_t reach = 1 + unsigned_below(random, 40);
    for (uint32_t i = 0; i < TASKS; i++) {
        nodes[i] = (Node){
            .all = nodes,
            .dep_count = i ? unsigned_below(random, MOST_DEPS + 1) : 0,
            .blocks = unsigned_below(random, 3) ? 1 : 1 + unsigned_below(random, MOST_BLOCKS),
            .is_slow = unsigned_below(random, 50) == 0};
        for (size_t k = 0; k < nodes[i].dep_count; k++)
            nodes[i].deps[k] = i - 1 - unsigned_below(random, i < reach ? i : reach);
    }
}

/* Of the first `count` nodes, exactly those that follow no failure have run. Clears the counts. */
static void check_and_clear(Node *nodes, size_t count)
{
    bool stopped[TASKS] = {false};
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < nodes[i].dep_count; k++)
            stopped[i] |= stopped[nodes[i].deps[k]] || nodes[nodes[i].deps[k]].fails;
        const bool as_due =
            stopped[i] ? nodes[i].runs[0] == 0 : nodes[i].fails || has_run(&nodes[i]);
        if (nodes[i].ran_early || !as_due)
            ck_abort_msg("task %zu ran early, or not as often as it should", i);
        memset(nodes[i].runs, 0, sizeof nodes[i].runs);
    }
}

static solder_status stream_dag(solder_sched *sched, Node *nodes)
{
    solder_ticket tickets[TASKS], after[MOST_DEPS];
    size_t count = 0;
    for (; count < TASKS; count++) {
        Node *node = &nodes[count];
        for (size_t k = 0; k < node->dep_count; k++)
            after[k] = tickets[node->deps[k]];
        const solder_task task = {sizeof task,  NULL,  run_node,       node,
                                  node->blocks, after, node->dep_count};
        if (solder_sched_submit(sched, &task, &tickets[count], NULL) != SOLDER_OK)
            break;
    }
    const solder_status status = solder_sched_wait(sched, NULL);
    ck_assert(count == TASKS || status == SOLDER_FAILED);
    check_and_clear(nodes, count);
    return status;
}

/* The middle run has a failure, and the last shows that it left no trace. */
static void run_both_ways(solder_sched *sched, Node *nodes, Random *random)
{
    Pool pool = solder_pool(NULL);
    Replay replay;
    ck_assert(solder_replay_init(&replay, sched, &pool, TASKS, (size_t)TASKS * MOST_DEPS));
    for (Node *node = nodes; node < nodes + TASKS; node++)
        solder_replay_add(&replay, &(Work){run_node, node, "node", .blocks = node->blocks},
                          node->deps, node->dep_count);
    ck_assert(solder_replay_finish(&replay));

    Node *culprit = &nodes[unsigned_below(random, TASKS)];
    for (int run = 0; run < RUNS; run++) {
        culprit->fails = run == 1;
        const solder_status expected = culprit->fails ? SOLDER_FAILED : SOLDER_OK;
        ck_assert_int_eq(solder_replay_run(&replay, NULL), expected);
        check_and_clear(nodes, TASKS);
        ck_assert_int_eq(stream_dag(sched, nodes), expected);
    }
    solder_pool_release(&pool);
}

TEST_EACH(random_dags_run_in_order_on_1_to_16_threads, 16)
{
    Random random = {(uint64_t)_i};
    for (size_t dag = 0; dag < DAGS; dag++) {
        solder_sched *sched = sched_with((solder_sched_options){
            .threads = (size_t)_i + 1,
            .window = 1 + unsigned_below(&random, dag % 2 ? 8 : 2 * TASKS),
            .early_dispatch = dag < 2 ? SOLDER_EARLY_AUTO : SOLDER_EARLY_ALWAYS,
            .trace_events = dag % 3 * TASKS});
        Node nodes[TASKS];
        make_dag(nodes, &random);
        run_both_ways(sched, nodes, &random);
        solder_sched_destroy(sched);
    }
}
END_TEST
