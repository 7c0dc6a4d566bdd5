/* An expert of -1 is skipped. `solder test` never draws one, since only ggml 1.0 computes with it.
 */
#include "rules/fusion.h"
#include "tests/support/test.h"

#include <ggml-cpu.h>
#include <string.h>

enum { W, X, IDS, BIAS, PRODUCT, SUM, TENSORS };

/* Two experts of one row each, and two choices. */
static const struct {
    int64_t ne[4], nb[4];
    solder_op op;
    solder_id src[3];
} GRAPH[TENSORS] = {
    [W] = {{2, 1, 2, 1}, {4, 8, 8, 16}, SOLDER_OP_LEAF, {0}},
    [X] = {{2, 1, 1, 1}, {4, 8, 8, 8}, SOLDER_OP_LEAF, {0}},
    [IDS] = {{2, 1, 1, 1}, {4, 8, 8, 8}, SOLDER_OP_LEAF, {0}},
    [BIAS] = {{1, 2, 1, 1}, {4, 4, 8, 8}, SOLDER_OP_LEAF, {0}},
    [PRODUCT] = {{1, 2, 1, 1}, {4, 4, 8, 8}, FUSION_OP_MUL_MAT_ID, {W, X, IDS}},
    [SUM] = {{1, 2, 1, 1}, {4, 4, 8, 8}, FUSION_OP_ADD_ID, {PRODUCT, BIAS, IDS}},
};

static solder_type type_of(solder_id id)
{
    return id == IDS ? FUSION_TYPE_I32 : FUSION_TYPE_F32;
}

static solder_graph *biased_product(void)
{
    solder_graph *graph = solder_graph_create(&fusion_dialect, "", SOLDER_RELEASE(1, 0, 0), NULL);
    for (solder_id id = 0; id < TENSORS; id++) {
        const solder_tensor_info info = {.size = sizeof info,
                                         .op = GRAPH[id].op,
                                         .type = type_of(id),
                                         .flags = id == SUM ? SOLDER_OUTPUT : 0,
                                         .rank = 4,
                                         .ne = GRAPH[id].ne,
                                         .src = GRAPH[id].src,
                                         .src_count = id >= PRODUCT ? 3 : 0};
        ck_assert_int_eq(solder_graph_add(graph, &info, NULL), SOLDER_OK);
    }
    return graph;
}

static int run_command(const solder_command *command, void *const *data)
{
    solder_window windows[TENSORS];
    for (size_t i = 0; i < solder_command_binding_count(command); i++) {
        const solder_id id = solder_binding_tensor(solder_command_binding(command, i));
        windows[i] = (solder_window){data[id], GRAPH[id].ne, GRAPH[id].nb, 4, type_of(id)};
    }
    const solder_cpu_kernel *row = fusion_cpu_kernels;
    while (strcmp(row->name, solder_command_kernel_name(command)) != 0)
        row++;
    _Alignas(64) char temporary[1 << 17];
    const solder_call call = {sizeof call, command, windows, .workers = 1, .temporary = temporary};
    ck_assert_uint_le(row->temporary_bytes(&call, 1), sizeof temporary);
    return row->run(&call, 0, 1);
}

/* The second choice is expert 1. Returns the kernel's code. */
static int run_with_first_choice(int32_t expert, float sum[2])
{
    ggml_cpu_init();
    solder_graph *graph = biased_product();
    solder_planner *planner;
    solder_plan *plan;
    ck_assert_int_eq(solder_planner_create(&fusion_rules, NULL, &planner, NULL), SOLDER_OK);
    ck_assert_int_eq(solder_planner_plan(planner, graph, NULL, &plan, NULL), SOLDER_OK);
    ck_assert_uint_eq(solder_plan_count(plan), 1);

    float w[] = {1, 2, 3, 4}, x[] = {1, 10}, bias[] = {100, 200};
    int32_t ids[] = {expert, 1};
    const int code = run_command(solder_plan_at(plan, 0), (void *[]){w, x, ids, bias, NULL, sum});
    solder_plan_destroy(plan);
    solder_planner_destroy(planner);
    solder_graph_destroy(graph);
    return code;
}

TEST(a_skipped_expert_has_no_product_and_no_bias)
{
    float sum[2];
    ck_assert_int_eq(run_with_first_choice(0, sum), 0);
    ck_assert_float_eq(sum[0], 121);

    ck_assert_int_eq(run_with_first_choice(-1, sum), 0);
    ck_assert_float_eq(sum[0], 0);
    ck_assert_float_eq(sum[1], 243);
}

TEST(any_other_expert_that_does_not_exist_is_an_error)
{
    float sum[2];
    ck_assert_int_eq(run_with_first_choice(-2, sum), SOLDER_INVALID);
    ck_assert_int_eq(run_with_first_choice(2, sum), SOLDER_INVALID);
}
