#include "gen/tools/run/plugin/gpu/relocate.h"
#include "tests/support/test.h"
#include "tests/support/toy_plan.h"

#include <solder/verify.h>

typedef struct {
    solder_graph *graph;
    solder_plan *plan;
    Steps steps;
} Fixture;

/* Tensor 0 is an input, and each of the next `nodes` negates the one before. As a host may, it
 * gives them all the same bytes. */
static Fixture in_place_negations(int nodes)
{
    Fixture f = {.graph = toy_graph()};
    solder_id last = toy_input(f.graph, 4, 4);
    for (int i = 0; i < nodes; i++)
        last = toy_node(f.graph, TOY_NEG, last);
    solder_graph_mark_output(f.graph, last);
    for (solder_id id = 0; id <= last; id++) {
        f.graph->tensors.at[id].flags |= SOLDER_PLACED;
        f.graph->details.at[id].padded_bytes = f.graph->tensors.at[id].bytes;
    }
    f.plan = solder_plan_create(f.graph, false);
    return f;
}

static void add_command(Fixture *f, solder_id node, bool fused)
{
    toy_group(f->plan, fused ? "rule" : NULL, node);
    const int32_t command = toy_command(f->plan, "k");
    f->plan->commands.at[command].kernel = fused ? SOLDER_KERNEL_FIRST : SOLDER_KERNEL_NODE;
    toy_read(f->plan, "in", node - 1);
    toy_write(f->plan, "out", node);
}

/* A letter for each node: `f` if it is fused. */
static Fixture chained(const char *commands)
{
    Fixture f = in_place_negations((int)strlen(commands));
    for (solder_id i = 0; commands[i]; i++)
        add_command(&f, i + 1, commands[i] == 'f');
    ck_assert(solder_chain_plan(f.plan, true));
    ck_assert(solder_list_steps(f.plan, &f.plan->pool, &f.steps));
    return f;
}

static void finish(const Fixture *f)
{
    solder_plan_destroy(f->plan);
    solder_graph_destroy(f->graph);
}

TEST(unfused_neighbors_are_one_step_and_never_start_early)
{
    const Fixture f = chained("fuuf");
    ck_assert_uint_eq(f.steps.count, 3);
    ck_assert_uint_eq(f.steps.at[1].commands.count, 2);
    for (int i = 0; i < 4; i++)
        ck_assert(f.plan->commands.at[i].early == (i == 3));
    finish(&f);
}
END_TEST

TEST(unfused_nodes_that_only_the_plan_makes_neighbors_are_two_steps)
{
    Fixture f = in_place_negations(3);
    add_command(&f, 1, false);
    add_command(&f, 3, false);
    ck_assert(solder_list_steps(f.plan, &f.plan->pool, &f.steps));
    ck_assert_uint_eq(f.steps.count, 2);
    finish(&f);
}
END_TEST

TEST(only_an_edge_into_a_fused_step_may_be_early_and_none_passes_over_a_step)
{
    const Fixture f = chained("ufuf");
    const char nodes[5] = {0};
    ChainEdge edges[] = {{&nodes[1], 0, EDGE_STAYS}, {&nodes[2], 0, EDGE_STAYS},
                         {&nodes[2], 1, EDGE_STAYS}, {&nodes[3], SOLDER_NONE, EDGE_STAYS},
                         {&nodes[4], 1, EDGE_STAYS}, {&nodes[4], 2, EDGE_STAYS}};
    const int fates[] = {EDGE_STAYS, EDGE_IS_IMPLIED, EDGE_MUST_BE_FULL,
                         EDGE_STAYS, EDGE_IS_IMPLIED, EDGE_STAYS};
    solder_judge_edges(f.plan, &f.steps, edges, COUNT_OF(edges));
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        ck_assert_int_eq(edges[i].fate, fates[i]);
    finish(&f);
}
END_TEST

/* A letter for each node: `m` if it moves. */
static const struct {
    const char *commands, *moved;
} MOVES[] = {{"uuu", "..."}, {"f", "m"}, {"ff", "m."}, {"ufu", ".m."}, {"ffff", "m.m."}};

TEST_EACH(a_value_moves_only_where_a_kernel_needs_it_beside_another, COUNT_OF(MOVES))
{
    const Fixture f = chained(MOVES[_i].commands);
    solder_error error;
    ck_assert(solder_relocate(f.plan, &f.steps));
    ck_assert_msg(solder_verify(f.plan, NULL, NULL, &error) == SOLDER_OK, "%s", error.message);
    for (size_t i = 0; MOVES[_i].moved[i]; i++)
        ck_assert((f.plan->arena_offsets[i + 1] != NO_OFFSET) == (MOVES[_i].moved[i] == 'm'));
    finish(&f);
}
END_TEST
