#include "runtime/graph/graph.h"
#include "tests/support/allocator.h"
#include "tests/support/test.h"
#include "tests/support/toy_graph.h"

#define SIZES(...)    \
    (const int64_t[]) \
    {                 \
        __VA_ARGS__   \
    }
#define ROW .rank = 1, .ne = SIZES(4)
#define SRC(...) \
    .src = (const solder_id[]){__VA_ARGS__}, .src_count = COUNT_OF(((solder_id[]){__VA_ARGS__}))

/* Each is added as tensor 3, after an f32[4, 4], a view of it, and another leaf. */
static const struct {
    solder_tensor_info info;
    const char *cause;
} faults[] = {
    {{ROW, .op = 999}, "has op number 999"},
    {{ROW, .type = SOLDER_TYPE_UNKNOWN}, "has a type that the ggml table lacks"},
    {{.rank = 5, .ne = SIZES(1, 1, 1, 1, 1)}, "has 5 dimensions"},
    {{.rank = 2, .ne = SIZES(4, -1)}, "has a negative size"},
    {{ROW, .nb = SIZES(-4)}, "has a negative size or stride"},
    {{ROW, .type = TOY_Q8_0}, "has rows that are not a whole number"},
    {{.rank = 2, .ne = SIZES(1LL << 40, 1LL << 40)}, "has a size or stride past the limit"},
    {{.rank = 2, .ne = SIZES(0, INT64_MAX)}, "has a size or stride past the limit"},
    {{ROW, .nb = SIZES(1LL << 55)}, "spans more than the limit"},
    {{ROW, .op = TOY_ADD, SRC(0)}, "lacks operand 1 (b) of add"},
    {{ROW, .op = TOY_NEG, SRC(0, 0)}, "has 2 operands, and neg takes at most 1"},
    {{ROW, SRC(0)}, "has 1 operands, and none takes at most 0"},
    {{ROW, .op = TOY_NEG, SRC(3)}, "has tensor 3 as operand 0, which is not an earlier"},
    {{ROW, .op = TOY_CPY, SRC(0, 4)}, "has tensor 4 as operand 1"},
    {{ROW, .op = TOY_NEG, SRC(-2)}, "has tensor -2 as operand 0"},
    {{ROW, .params = (const int32_t[33]){0}, .param_count = 33}, "has 33 params"},
    {{ROW, .flags = SOLDER_VIEW, .base = 3}, "is a view of tensor 3, which is not an earlier"},
    {{ROW, .flags = SOLDER_VIEW, .base = 1}, "has tensor 1 as its base, which is itself a view"},
    {{ROW, .flags = SOLDER_VIEW, .offset = 49}, "views 16 bytes at offset 49 of tensor 0"},
    {{ROW, .flags = SOLDER_VIEW, .offset = -1}, "views 16 bytes at offset -1"},
    {{ROW, .flags = SOLDER_VIEW, .offset = INT64_MAX}, "views 16 bytes at offset 9223372"},
    {{ROW, .op = TOY_VIEW, SRC(0)}, "is a view of tensor 0, so it must be a view with"},
    {{ROW, .op = TOY_VIEW, SRC(2), .flags = SOLDER_VIEW}, "with tensor 2 as its base"},
    {{ROW, .flags = SOLDER_PLACED, .buffer = -1}, "is in buffer -1"},
    {{ROW, .flags = SOLDER_PLACED, .address = INT64_MAX}, "has an address or padded size outside"},
};

TEST_EACH(faulty_tensor_is_named_and_leaves_the_graph_as_it_was, COUNT_OF(faults))
{
    solder_graph *graph = toy_graph();
    toy_rows(graph, toy_input(graph, 4, 4), 0, 1);
    toy_input(graph, 4, 4);

    solder_error error;
    solder_tensor_info info = faults[_i].info;
    info.size = sizeof info;
    info.name = "culprit";
    ck_assert_int_eq(solder_graph_add(graph, &info, &error), SOLDER_INVALID);
    assert_contains(error.message, "tensor 3 (culprit) ");
    assert_contains(error.message, faults[_i].cause);
    ck_assert_int_eq(toy_node(graph, TOY_NEG, 0), 3);
    solder_graph_destroy(graph);
}
END_TEST

TEST(views_empty_nodes_and_skipped_nodes_compute_nothing)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 4, 4);
    toy_node(graph, TOY_NEG, toy_rows(graph, x, 4, 0));
    toy_tensor(graph, (solder_tensor_info){ROW, .op = TOY_NEG, SRC(x), .flags = SOLDER_SKIP});
    ck_assert_uint_eq(solder_graph_compute_count(graph), 0);
    toy_node(graph, TOY_NEG, x);
    ck_assert_uint_eq(solder_graph_compute_count(graph), 1);
    solder_graph_destroy(graph);
}
END_TEST

TEST(destination_and_empty_operands_are_not_read)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 4, 4), cache = toy_state(graph, 4, 4);
    const solder_id store = toy_set_rows(graph, x, toy_input(graph, 0, 1), cache);
    const solder_id cast =
        toy_tensor(graph, (solder_tensor_info){ROW, .op = TOY_CPY, SRC(x, store + 1)});
    ck_assert_uint_eq(graph->tensors.at[store].reads, 1);
    ck_assert_uint_eq(graph->tensors.at[cast].reads, 1);
    ck_assert(graph->tensors.at[cache].flags & SOLDER_REWRITTEN);
    ck_assert(!(graph->tensors.at[x].flags & SOLDER_REWRITTEN));
    solder_graph_destroy(graph);
}
END_TEST

TEST(unknown_op_may_write_every_operand_and_never_matches)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 4, 4);
    const solder_id node =
        toy_node(graph, SOLDER_OP_UNKNOWN, x, SOLDER_NONE, toy_rows(graph, x, 0, 1));
    ck_assert_uint_eq(graph->tensors.at[node].writes, 5);
    ck_assert_int_eq(graph->tensors.at[node].match_op, SOLDER_OP_LEAF);
    ck_assert(graph->tensors.at[x].flags & SOLDER_REWRITTEN);
    solder_graph_destroy(graph);
}
END_TEST

TEST(view_names_the_value_of_the_node_that_it_was_taken_from)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 4, 4);
    const solder_id changed = toy_node_into(graph, x, TOY_NEG, x);
    const solder_id view = toy_columns(graph, toy_rows(graph, changed, 1, 2), 1, 2);
    ck_assert_int_eq(graph->tensors.at[view].base, x);
    ck_assert_int_eq(graph->tensors.at[view].origin, changed);
    ck_assert_int_eq(solder_graph_bytes(graph, view), 24);
    solder_graph_destroy(graph);
}
END_TEST

TEST(graph_keeps_its_own_copy_and_fills_only_the_callers_size)
{
    solder_graph *graph = toy_graph();
    char name[] = "x";
    int32_t params[] = {0, 7, 0};
    toy_tensor(graph, (solder_tensor_info){ROW, .name = name, .params = params, .param_count = 3});
    name[0] = 'y';
    params[1] = 8;

    solder_tensor_info info = {.size = offsetof(solder_tensor_info, host), .host = graph};
    solder_graph_get(graph, 0, &info);
    ck_assert_str_eq(info.name, "x");
    ck_assert_uint_eq(info.param_count, 2);
    ck_assert_int_eq(info.params[1], 7);
    ck_assert_ptr_eq(info.host, graph);
    ck_assert_int_eq(solder_graph_add(graph, &(solder_tensor_info){ROW}, NULL), SOLDER_INVALID);
    solder_graph_destroy(graph);
}
END_TEST

TEST(names_are_found_in_any_case_but_only_whole)
{
    ck_assert_int_eq(solder_dialect_find_op(&toy_dialect, "MUL_MAT"), TOY_MUL_MAT);
    ck_assert_int_eq(solder_dialect_find_op(&toy_dialect, "NONE"), SOLDER_OP_LEAF);
    ck_assert_int_eq(solder_dialect_find_op(&toy_dialect, "MUL_"), SOLDER_OP_UNKNOWN);
    ck_assert_int_eq(solder_dialect_find_type(&toy_dialect, "q4_k"), TOY_Q4_K);
    ck_assert_int_eq(solder_dialect_find_type(&toy_dialect, "f3"), SOLDER_TYPE_UNKNOWN);
}
END_TEST

/* Returns whether it met a failure. The tensor that failed is added again. */
static bool build_despite_failure(Ledger *ledger)
{
    enum { COUNT = 200 };
    const solder_allocator allocator = ledger_allocator(ledger);
    const solder_tensor_info info = {
        .size = sizeof info, ROW, .name = "a name that is long enough to fill blocks"};
    solder_graph *graph = solder_graph_create(&toy_dialect, "g", 0, &allocator);
    bool failed = !graph;
    for (int i = 0; graph && i < COUNT; i++) {
        if (solder_graph_add(graph, &info, NULL) == SOLDER_NO_MEMORY) {
            failed = true;
            ck_assert_int_eq(toy_tensor(graph, info), i);
        }
    }
    solder_graph_destroy(graph);
    return failed;
}

TEST(failed_allocation_is_an_error_that_leaves_the_graph_usable)
{
    Ledger ledger = {0};
    ck_assert(!build_despite_failure(&ledger));
    const size_t calls = ledger.calls;
    for (size_t failing = 1; failing <= calls; failing++) {
        ledger = (Ledger){.fail_at = failing};
        ck_assert(build_despite_failure(&ledger));
        ck_assert_uint_eq(ledger.live_bytes, 0);
    }
}
END_TEST
