#include "runtime/graph/graph.h"
#include "tests/support/test.h"
#include "tests/support/toy_graph.h"

static solder_id stranger(solder_graph *graph, solder_tensor_info info)
{
    info.type = SOLDER_TYPE_UNKNOWN;
    info.type_name = "q3_X";
    return toy_tensor(graph, info);
}

static const struct {
    int64_t ne[2], nb[2], elements, block_bytes, bytes;
} layouts[] = {
    {{64, 3}, {14, 28}, 32, 14, 84},
    {{64, 3}, {1, 64}, 1, 1, 192},
    {{64, 3}, {1, 80}, 1, 1, 224},  /* padded rows */
    {{3, 64}, {128, 2}, 1, 2, 384}, /* transposed */
};

TEST_EACH(the_strides_tell_the_blocks_of_an_unknown_type, COUNT_OF(layouts))
{
    solder_graph *graph = toy_graph();
    stranger(graph, (solder_tensor_info){.rank = 2, .ne = layouts[_i].ne, .nb = layouts[_i].nb});
    solder_tensor_info info = {.size = sizeof info};
    solder_graph_get(graph, 0, &info);
    ck_assert_str_eq(info.type_name, "q3_X");
    ck_assert_int_eq(info.block_elements, layouts[_i].elements);
    ck_assert_int_eq(info.block_bytes, layouts[_i].block_bytes);
    ck_assert_int_eq(solder_graph_bytes(graph, 0), layouts[_i].bytes);
    solder_graph_destroy(graph);
}

TEST(a_view_has_the_blocks_of_its_base_whatever_its_strides)
{
    solder_graph *graph = toy_graph();
    const solder_id base = stranger(
        graph, (solder_tensor_info){
                   .rank = 2, .ne = (int64_t[]){64, 3}, .block_elements = 32, .block_bytes = 14});
    const solder_id half = stranger(graph, (solder_tensor_info){.op = TOY_VIEW,
                                                                .flags = SOLDER_VIEW,
                                                                .src = &base,
                                                                .src_count = 1,
                                                                .rank = 2,
                                                                .ne = (int64_t[]){32, 3},
                                                                .nb = (int64_t[]){14, 28}});
    ck_assert_int_eq(solder_graph_bytes(graph, half), 2 * 28 + 14);
    ck_assert_int_eq(graph->tensors.at[half].match_op, SOLDER_OP_LEAF);
    solder_graph_destroy(graph);
}

TEST(only_the_nodes_that_touch_an_unknown_type_are_kept_from_rules)
{
    solder_graph *graph = toy_graph();
    const solder_tensor_info row = {.rank = 1, .ne = (int64_t[]){4}, .nb = (int64_t[]){1}};
    const solder_id x = toy_input(graph, 4, 1), w = stranger(graph, row);
    const solder_id reader = toy_node(graph, TOY_MUL, x, w);
    const solder_id after = toy_node(graph, TOY_NEG, reader);
    solder_tensor_info result = row;
    result.op = TOY_NEG;
    result.src = &after;
    result.src_count = 1;
    const solder_id writer = stranger(graph, result);

    const solder_tensor *t = graph->tensors.at;
    ck_assert_int_eq(t[reader].match_op, SOLDER_OP_LEAF);
    ck_assert_int_eq(t[after].match_op, TOY_NEG);
    ck_assert_int_eq(t[writer].match_op, SOLDER_OP_LEAF);
    ck_assert_uint_eq(t[reader].writes, 0); /* the op is known, so it is ordered as usual */
    solder_graph_destroy(graph);
}

TEST(a_caller_from_before_the_type_fields_has_none_read_or_written)
{
    solder_graph *graph = toy_graph();
    solder_tensor_info info = {.size = offsetof(solder_tensor_info, type_name),
                               .rank = 1,
                               .ne = (int64_t[]){4},
                               .nb = (int64_t[]){4},
                               .type_name = "beyond"};
    ck_assert_int_eq(solder_graph_add(graph, &info, NULL), SOLDER_OK);
    solder_graph_get(graph, 0, &info);
    ck_assert_str_eq(info.type_name, "beyond");

    info.type = SOLDER_TYPE_UNKNOWN;
    ck_assert_int_eq(solder_graph_add(graph, &info, NULL), SOLDER_INVALID);
    info.size = sizeof info;
    ck_assert_int_eq(solder_graph_add(graph, &info, NULL), SOLDER_OK);
    solder_graph_destroy(graph);
}
