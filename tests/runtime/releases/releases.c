/* What the runtime makes of the releases in the ggml table. */
#include "tests/support/test.h"
#include "tests/support/toy_graph.h"

#include <solder/json.h>
#include <solder/planner.h>
#include <stdio.h>
#include <string.h>

extern const solder_dialect table_dialect;
extern const solder_rules table_rules;

#define R SOLDER_RELEASE
#define ROW "'ne':[4],'nb':[4]"
#define NODE(op, members) "{'name':'y','op':'" op "','type':'f32'," ROW "," members "}"
#define ONE "1065353216" /* as a float */

static solder_error error;

/* The tensors follow a leaf, and are written with ' for ". */
static solder_graph *graph_of(const char *release, const char *tensors)
{
    char text[1024];
    snprintf(text, sizeof text,
             "{'format':'solder-graph','version':1,'dialect_version':'%s','tensors':["
             "{'op':'NONE','type':'f32'," ROW "},%s]}",
             release, tensors);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    solder_graph *graph;
    solder_json_parse_graph(text, strlen(text), &table_dialect, NULL, &graph, &error);
    ck_assert_msg(graph, "%s", error.message);
    return graph;
}

static solder_tensor_info info_of(const solder_graph *graph, solder_id id)
{
    solder_tensor_info info = {.size = sizeof info};
    solder_graph_get(graph, id, &info);
    return info;
}

#define DELTA_NET(params) NODE("GATED_DELTA_NET", "'src':[0,0,0,0,0,0],'params':[" params "]")
#define SCAN(params) NODE("SSM_SCAN", "'src':[0,0,0,0,0,0,0],'params':[" params "]")
#define ROPE(params) NODE("ROPE", "'src':[0,0],'params':[0,4," params "]")

static const struct {
    const char *own, *node;
    uint32_t agrees, differs;
    const char *message;
} differences[] = {
    {"1.0", DELTA_NET("1"), R(0, 15, 0), R(0, 14, 0),
     "the graph needs ggml 0.15.0 or later, not 0.14.0: tensor 1 (y) has the op gated_delta_net, "
     "which is read differently from 0.15.0 on"},
    {"0.12", DELTA_NET(""), R(0, 14, 0), R(1, 0, 0), "0.12.0 or later, but before 0.15.0, not 1.0"},
    {"0.12", DELTA_NET(""), R(0, 13, 1), R(0, 11, 1), "read differently from 0.12.0 on"},
    {"1.0", ROPE("0,0,0,0,0,0,0,0,0,0,0,0,0,2"), R(0, 21, 0), R(0, 20, 2), "the attribute n_offs"},
    {"1.0", ROPE("0,1"), R(1, 1, 0), R(0, 21, 0), "the attribute no_truncation"},
    {"0.12", ROPE("40"), R(0, 9, 5), R(0, 9, 4), "the value imrope"},
    /* A slot that an old release leaves at zero must hold the default in a new one. */
    {"0.12", SCAN(""), R(0, 19, 0), R(0, 20, 0), "the attribute snapshots"},
    {"1.0", SCAN("2"), R(0, 20, 0), R(0, 19, 0), "the attribute snapshots"},
    {"1.0", NODE("SWIGLU_CLAMP", "'src':[0,0]"), R(1, 0, 1), R(0, 12, 0), "which came in 1.0.0"},
    {"0.12", NODE("DIAG_MASK_INF", "'src':[0]"), R(0, 21, 0), R(1, 0, 0), "which went in 1.0.0"},
    {"1.0", NODE("FLASH_ATTN_EXT", "'src':[0,0,0,0,null,0]"), R(1, 1, 0), R(0, 21, 0),
     "the operand kv_rows"},
    {"1.0", "{'op':'NONE','type':'q2_0','ne':[64],'nb':[18]}", R(0, 16, 0), R(0, 15, 3),
     "the type q2_0, which came in 0.16.0"},
    {"1.1", NODE("NEWER", "'src':[0]"), R(1, 1, 0), R(1, 0, 0), "needs ggml 1.1.0, not 1.0.0"},
    {"1.1", "{'op':'NONE','type':'f4'," ROW "}", R(1, 1, 0), R(1, 2, 0), "the type f4, which the"},
    {"1.1", NODE("SQR", "'src':[0],'params':[0,1]"), R(1, 1, 0), R(1, 0, 0), "a param of sqr"},
};

TEST_EACH(a_release_that_reads_a_node_otherwise_is_told_apart, COUNT_OF(differences))
{
    solder_graph *graph = graph_of(differences[_i].own, differences[_i].node);
    solder_release_range range;
    ck_assert_int_eq(solder_graph_check_release(graph, differences[_i].agrees, &range, &error),
                     SOLDER_OK);
    ck_assert_int_eq(range.tensor, SOLDER_NONE);

    ck_assert_int_eq(solder_graph_check_release(graph, differences[_i].differs, &range, &error),
                     SOLDER_MISMATCH);
    assert_contains(error.message, differences[_i].message);
    ck_assert_int_eq(range.tensor, 1);
    ck_assert_uint_le(range.since, differences[_i].agrees);
    ck_assert(!range.until || differences[_i].agrees < range.until);
    solder_graph_destroy(graph);
}

static const char *const timeless[] = {
    ROPE("2"),
    SCAN("1"),
    NODE("CLAMP", "'src':[0],'params':[0," ONE "]"),
    NODE("MUL_MAT", "'src':[0,0],'params':[10]"),
    NODE("FLASH_ATTN_EXT", "'src':[0,0,0,0]"),
    NODE("SWIGLU_CLAMP", "'src':[0,0],'skip':true"),
};

TEST_EACH(a_node_that_uses_nothing_new_runs_on_the_oldest_release, COUNT_OF(timeless))
{
    solder_graph *graph = graph_of("1.0", timeless[_i]);
    ck_assert_int_eq(solder_graph_check_release(graph, R(0, 9, 1), NULL, &error), SOLDER_OK);
    ck_assert_int_eq(solder_graph_check_release(graph, R(0, 8, 0), NULL, &error), SOLDER_MISMATCH);
    assert_contains(error.message, "ggml 0.8.0 is too old");
    solder_graph_destroy(graph);
}

static const struct {
    const char *has, *lacks, *node, *name;
} comings_and_goings[] = {
    {"0.21", "1.0", NODE("ADD1", "'src':[0,0]"), "ADD1"},
    {"0.9.8", "0.9.7", DELTA_NET(""), "GATED_DELTA_NET"},
    {"1.0", "0.21", NODE("FLASH_ATTN_EXT", "'src':[0,0,0,0,null,0]"), "FLASH_ATTN_EXT"},
};

TEST_EACH(an_op_that_its_release_lacks_is_unknown, COUNT_OF(comings_and_goings))
{
    solder_graph *with = graph_of(comings_and_goings[_i].has, comings_and_goings[_i].node);
    solder_graph *without = graph_of(comings_and_goings[_i].lacks, comings_and_goings[_i].node);
    ck_assert_int_ge(info_of(with, 1).op, SOLDER_OP_FIRST);
    ck_assert_int_eq(info_of(without, 1).op, SOLDER_OP_UNKNOWN);
    ck_assert_str_eq(info_of(without, 1).op_name, comings_and_goings[_i].name);
    solder_graph_destroy(with);
    solder_graph_destroy(without);
}

TEST(set_rows_loads_from_before_its_cache_was_an_operand)
{
    solder_graph *graph = graph_of("0.9.3", NODE("SET_ROWS", "'src':[0,0],'view':[0,0]"));
    ck_assert_uint_eq(solder_graph_compute_count(graph), 1);
    solder_graph_destroy(graph);
}

TEST(the_table_says_which_releases_it_covers)
{
    const solder_dialect *ggml = &table_dialect;
    ck_assert_int_eq(solder_dialect_check_release(ggml, R(0, 9, 0), NULL), SOLDER_RELEASE_KNOWN);
    ck_assert_int_eq(solder_dialect_check_release(ggml, R(1, 0, 0), NULL), SOLDER_RELEASE_KNOWN);
    ck_assert_int_eq(solder_dialect_check_release(ggml, 0, NULL), SOLDER_RELEASE_KNOWN);
    ck_assert_int_eq(solder_dialect_check_release(ggml, R(1, 0, 1), &error), SOLDER_RELEASE_NEWER);
    assert_contains(error.message, "ggml 1.0.1 is newer than the op table, which ends at 1.0.0");
    ck_assert_int_eq(solder_dialect_check_release(ggml, R(0, 8, 9), NULL), SOLDER_RELEASE_TOO_OLD);
}

TEST_EACH(the_planner_refuses_a_release_that_is_too_old, 2)
{
    solder_graph *graph = graph_of(_i ? "0.8" : "0.9", NODE("SQR", "'src':[0]"));
    solder_planner *planner;
    solder_plan *plan;
    ck_assert_int_eq(solder_planner_create(&table_rules, NULL, &planner, &error), SOLDER_OK);
    ck_assert_int_eq(solder_planner_plan(planner, graph, NULL, &plan, &error),
                     _i ? SOLDER_MISMATCH : SOLDER_OK);
    if (_i)
        assert_contains(error.message, "ggml 0.8.0 is too old: the op table starts at 0.9.0");
    solder_plan_destroy(plan);
    solder_planner_destroy(planner);
    solder_graph_destroy(graph);
}

TEST(a_dialect_that_was_generated_without_a_history_takes_any_release)
{
    solder_graph *graph = toy_graph();
    toy_node(graph, TOY_NEG, toy_input(graph, 4, 1));
    ck_assert_int_eq(solder_graph_check_release(graph, R(9, 0, 0), NULL, &error), SOLDER_OK);
    ck_assert_int_eq(solder_dialect_check_release(&toy_dialect, 1, NULL), SOLDER_RELEASE_KNOWN);
    ck_assert(solder_dialect_has_skip_flag(&toy_dialect, 1));
    solder_graph_destroy(graph);
}

#define SKIPPED(src) NODE("SQR", "'skip':true,'src':[" src "]")

TEST(a_capture_from_before_the_skip_flag_runs_whole)
{
    solder_graph *graph = graph_of("0.9.5", SKIPPED("0") "," SKIPPED("1"));
    ck_assert_uint_eq(solder_graph_compute_count(graph), 2);
    ck_assert_uint_eq(info_of(graph, 1).flags, 0);
    ck_assert_uint_eq(info_of(graph, 2).flags, SOLDER_OUTPUT);
    solder_graph_destroy(graph);
}

TEST(skip_is_honored_where_the_host_can_have_meant_it)
{
    solder_graph *later = graph_of("0.9.6", SKIPPED("0") "," SKIPPED("1"));
    solder_graph *mixed = graph_of("0.9.5", SKIPPED("0") "," NODE("SQR", "'src':[0]"));
    ck_assert_uint_eq(solder_graph_compute_count(later), 0);
    ck_assert_uint_eq(solder_graph_compute_count(mixed), 1);
    solder_graph_destroy(later);
    solder_graph_destroy(mixed);
}
