#include "tests/runtime/memory/fixture.h"
#include "tests/support/allocator.h"
#include "tests/support/random.h"

#include <solder/json.h>

enum { WIDTH = 64, ROW = WIDTH * sizeof(float), TWO_ROWS = 2 * ROW };

/* An input and `length` nodes, so that node i is tensor i. */
static solder_graph *chain(solder_graph *graph, solder_id length)
{
    toy_input(graph, WIDTH, 1);
    for (solder_id i = 0; i < length; i++)
        toy_node(graph, TOY_NEG, i);
    toy_output(graph, length);
    return graph;
}

/* A node of so many bytes, whatever its operands. */
static solder_id sized(solder_graph *graph, int64_t bytes, solder_id a, solder_id b)
{
    return toy_tensor(graph, (solder_tensor_info){.op = TOY_ADD,
                                                  .type = TOY_F32,
                                                  .rank = 1,
                                                  .ne = (int64_t[]){bytes / 4},
                                                  .src = (solder_id[]){a, b},
                                                  .src_count = 2});
}

TEST(a_chain_needs_room_for_two_values_and_no_new_deps)
{
    solder_plan *plan = plan_unfused(chain(toy_graph(), 10));
    ck_assert_int_eq(solder_plan_tensor_offset(plan, 1), SOLDER_NONE);
    assigned(assigned(plan));
    ck_assert_int_eq(solder_plan_arena_bytes(plan), TWO_ROWS);
    ck_assert_double_eq(arena_ratio(plan), 1);
    ck_assert_uint_eq(plan->deps.count, 9);
    ck_assert_int_eq(solder_plan_tensor_offset(plan, 0), SOLDER_NONE);
    ck_assert_int_eq(solder_plan_tensor_offset(plan, 1), solder_plan_tensor_offset(plan, 3));
    destroy_with_graph(plan);
}
END_TEST

TEST(an_output_seen_through_a_view_keeps_its_bytes)
{
    solder_graph *graph = chain(toy_graph(), 10);
    const solder_id view = toy_output(graph, toy_columns(graph, 1, 8, 8));
    solder_plan *plan = assigned(plan_unfused(graph));
    ck_assert_int_eq(solder_plan_tensor_offset(plan, view),
                     solder_plan_tensor_offset(plan, 1) + 32);
    for (solder_id later = 2; later <= 10; later++)
        ck_assert_int_ne(solder_plan_tensor_offset(plan, later),
                         solder_plan_tensor_offset(plan, 1));
    destroy_with_graph(plan);
}
END_TEST

/* Three nodes in one group, whose two commands pass the middle value through scratch. */
static solder_plan *fused_plan(bool placed)
{
    solder_graph *graph = chain(toy_graph(), 3);
    for (solder_id tensor = 0; tensor <= 3; tensor++)
        toy_place(graph, tensor, (int64_t)tensor * ROW);
    solder_plan *plan = solder_plan_create(graph, placed);
    const int32_t scratch = toy_scratch(plan, WIDTH, SOLDER_NONE);
    toy_group(plan, "rule", 1, 2, 3);
    const int32_t first = toy_command(plan, "first");
    toy_read(plan, "x", 0);
    toy_bind_scratch(plan, "t", SOLDER_WRITE, scratch);
    toy_command(plan, "second");
    toy_after(plan, first);
    toy_bind_scratch(plan, "t", SOLDER_READ, scratch);
    toy_write(plan, "y", 3);
    return plan;
}

TEST(scratch_takes_room_and_fused_away_values_take_none)
{
    solder_plan *plan = assigned(fused_plan(false));
    ck_assert_int_eq(solder_plan_arena_bytes(plan), TWO_ROWS);
    ck_assert_int_eq(solder_plan_tensor_offset(plan, 1), SOLDER_NONE);
    ck_assert_int_eq(solder_plan_tensor_offset(plan, 2), SOLDER_NONE);
    ck_assert_int_eq(solder_plan_tensor_offset(plan, 3) + solder_plan_scratch_offset(plan, 0), ROW);
    destroy_with_graph(plan);
}
END_TEST

TEST(in_a_placed_plan_only_scratch_takes_room)
{
    solder_plan *plan = assigned(fused_plan(true));
    ck_assert_int_eq(solder_plan_arena_bytes(plan), ROW);
    ck_assert_int_eq(solder_plan_tensor_offset(plan, 3), SOLDER_NONE);
    ck_assert_int_eq(solder_plan_scratch_offset(plan, 0), 0);
    destroy_with_graph(plan);
}
END_TEST

/* Two branches that each make a large value and reduce it, and then a value of `last` bytes. */
static solder_plan *two_branches(int64_t last)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, WIDTH, 1);
    const solder_id left = sized(graph, 64, sized(graph, 4096, x, x), x);
    const solder_id right = sized(graph, 64, sized(graph, 4096, x, x), x);
    toy_output(graph, sized(graph, last, left, right));
    return plan_unfused(graph);
}

TEST(branches_stay_parallel_where_the_bound_has_room_for_both)
{
    solder_plan *plan = assigned(two_branches(8192));
    ck_assert_uint_eq(depth_of(plan), 3);
    ck_assert_double_le(arena_ratio(plan), 1.5);
    destroy_with_graph(plan);
}
END_TEST

TEST(branches_that_must_share_bytes_get_a_dep_that_the_verifier_insists_on)
{
    solder_plan *plan = assigned(two_branches(64));
    ck_assert_uint_eq(depth_of(plan), 5);
    ck_assert_double_le(arena_ratio(plan), 1.5);

    plan->commands.at[2].deps.count = 0;
    solder_error error;
    ck_assert_int_eq(solder_verify(plan, NULL, NULL, &error), SOLDER_INVALID);
    assert_contains(error.message, "command 2");
    destroy_with_graph(plan);
}
END_TEST

TEST(many_readers_and_many_heirs_do_not_multiply)
{
    enum { MANY = 3000 };
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, WIDTH, 1);
    const solder_id shared = sized(graph, (int64_t)MANY * 1024, x, x);
    for (int i = 0; i < MANY; i++)
        toy_output(graph, sized(graph, 64, shared, x));
    for (int i = 0; i < MANY; i++)
        toy_output(graph, sized(graph, 1024, x, x));
    solder_plan *plan = assigned(plan_unfused(graph));
    ck_assert_double_le(arena_ratio(plan), 1.5);
    ck_assert_uint_le(plan->deps.count, (size_t)3 * MANY);
    destroy_with_graph(plan);
}
END_TEST

/* The sizes of a mixture of experts: two large values need all the room that small ones split. */
static solder_graph *experts(solder_graph *graph)
{
    solder_id residual = toy_input(graph, WIDTH, 1);
    Random random = {1};
    for (int layer = 0; layer < 40; layer++) {
        solder_id value = residual;
        for (int step = 0; step < 6; step++) {
            value = sized(graph, (int64_t)(1 + below(&random, 24)) * 128, value, value - step % 2);
        }
        const solder_id small = sized(graph, 512, value, residual);
        const solder_id large = sized(graph, 4096, sized(graph, 4096, small, small), small);
        residual = sized(graph, 512, large, residual);
    }
    toy_output(graph, residual);
    return graph;
}

TEST(small_values_leave_room_for_large_ones)
{
    solder_plan *plan = assigned(plan_unfused(experts(toy_graph())));
    ck_assert_double_le(arena_ratio(plan), 1.5);
    destroy_with_graph(plan);
}
END_TEST

static const char *const real_graphs[] = {
    "tests/graphs/gpt-oss-20b.decode.json",  "tests/graphs/gpt2.decode.json",
    "tests/graphs/mamba2-130m.decode.json",  "tests/graphs/qwen3-0.6b.decode.json",
    "tests/graphs/qwen3.5-0.8b.decode.json", "tests/graphs/qwen3.5-0.8b.prefill.json"};

TEST_EACH(a_real_graph_stays_within_the_bound_and_keeps_its_parallelism, COUNT_OF(real_graphs))
{
    FILE *file = fopen(real_graphs[_i], "r");
    solder_graph *graph;
    ck_assert_int_eq(solder_json_read_graph(file, &toy_dialect, NULL, &graph, NULL), SOLDER_OK);
    fclose(file);
    solder_plan *plan = plan_unfused(graph);
    const size_t depth = depth_of(plan);
    ck_assert_double_le(arena_ratio(assigned(plan)), 1.5);
    ck_assert_uint_le(depth_of(plan), depth + depth / 50);
    destroy_with_graph(plan);
}
END_TEST

TEST(a_plan_with_no_commands_has_an_empty_arena)
{
    solder_plan *plan = assigned(plan_unfused(chain(toy_graph(), 0)));
    ck_assert_int_eq(solder_plan_arena_bytes(plan), 0);
    destroy_with_graph(plan);
}
END_TEST

TEST(an_arena_past_the_limit_is_refused)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, WIDTH, 1);
    for (int i = 0; i < 300; i++)
        toy_output(graph, sized(graph, SOLDER_MAX_BYTES / 2, x, x));
    solder_plan *plan = plan_unfused(graph);
    solder_error error;
    ck_assert_int_eq(solder_plan_assign_memory(plan, &error), SOLDER_TOO_LARGE);
    assert_contains(error.message, "larger than 2^56 bytes");
    ck_assert_int_eq(solder_plan_arena_bytes(plan), 0);
    destroy_with_graph(plan);
}
END_TEST

TEST(each_allocation_may_fail_and_leaves_the_plan_as_it_was)
{
    Ledger ledger = {0};
    const solder_allocator allocator = ledger_allocator(&ledger);
    solder_plan *plan = plan_unfused(experts(solder_graph_create(&toy_dialect, "", 0, &allocator)));
    const size_t bytes = ledger.live_bytes, deps = plan->deps.count;
    for (size_t call = 1;; call++) {
        ledger.fail_at = ledger.calls + call;
        const solder_status status = solder_plan_assign_memory(plan, NULL);
        if (ledger.calls < ledger.fail_at)
            break;
        ck_assert_int_eq(status, SOLDER_NO_MEMORY);
        ck_assert(ledger.live_bytes == bytes && plan->deps.count == deps && !plan->arena_offsets);
    }
    ck_assert_ptr_nonnull(plan->arena_offsets);
    destroy_with_graph(plan);
}
END_TEST
