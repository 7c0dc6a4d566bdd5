/* The suite is compiled against the ggml that it runs with, so the headers have the answers. */
#include "runtime/host/ggml/abi.h"

#include "tests/runtime/host/ggml/fixture.h"

static GgmlAbi probed(void)
{
    GgmlAbi abi;
    solder_error error;
    ck_assert_msg(solder_abi_probe(&abi, &error) == SOLDER_OK, "%s", error.message);
    return abi;
}

TEST(the_flags_are_found)
{
    const GgmlAbi abi = probed();
    ck_assert_int_eq(abi.input_flag, GGML_TENSOR_FLAG_INPUT);
    ck_assert_int_eq(abi.output_flag, GGML_TENSOR_FLAG_OUTPUT);
    ck_assert_int_eq(abi.compute_flag, GGML_TENSOR_FLAG_COMPUTE);
}
END_TEST

TEST(a_slice_has_its_own_nodes_and_the_use_counts_of_its_graph)
{
    const GgmlAbi abi = probed();
    struct ggml_context *context = ggml_init((struct ggml_init_params){.mem_size = 1 << 16});
    struct ggml_cgraph *graph = ggml_new_graph_custom(context, 8, false);
    Tensor *twice = ggml_neg(context, ggml_new_tensor_1d(context, GGML_TYPE_F32, 4));
    ggml_build_forward_expand(graph, ggml_add(context, twice, twice));
    ck_assert(abi.has_slices || abi.release < SOLDER_RELEASE(0, 12, 0));
    if (abi.has_slices) {
        GgmlSlice room;
        struct ggml_cgraph *slice = solder_abi_slice(&room, graph, &twice, 1);
        ck_assert(ggml_graph_n_nodes(slice) == 1 && ggml_graph_node(slice, 0) == twice);
        ck_assert_int_eq(ggml_graph_size(slice), 0);
        ck_assert_int_eq(solder_abi_use_count(&abi, slice, twice), 2);
    }
    ggml_free(context);
}
END_TEST

TEST(every_type_is_found_by_name_and_no_other)
{
    const GgmlAbi abi = probed();
    enum ggml_type found;
    for (enum ggml_type type = 0; type < GGML_TYPE_COUNT; type++)
        if (ggml_blck_size(type) > 0)
            ck_assert(solder_abi_find_type(&abi, ggml_type_name(type), &found) && found == type);
    ck_assert(solder_abi_find_type(&abi, "Q4_k", &found) && found == GGML_TYPE_Q4_K);
    ck_assert(!solder_abi_find_type(&abi, "q4", &found));
}
END_TEST

static void assert_found(const GgmlAbi *abi, enum ggml_op op, int32_t kind)
{
    const Tensor wanted = {.op = op, .op_params = {kind}};
    Tensor found = {0};
    ck_assert_msg(solder_abi_set_op(abi, ggml_op_desc(&wanted), &found), "%s",
                  ggml_op_desc(&wanted));
    ck_assert(found.op == op && found.op_params[0] == kind);
}

TEST(every_op_is_found_by_name_and_no_other)
{
    const GgmlAbi abi = probed();
    for (enum ggml_op op = 0; op < GGML_OP_COUNT; op++) {
        const int kinds = op == GGML_OP_UNARY ? GGML_UNARY_OP_COUNT
                          : op == GGML_OP_GLU ? GGML_GLU_OP_COUNT
                                              : 1;
        for (int kind = 0; kind < kinds; kind++)
            assert_found(&abi, op, kind);
    }
    Tensor tensor = {0};
    ck_assert(!solder_abi_set_op(&abi, "no_such_op", &tensor));
    ck_assert(!solder_abi_set_op(&abi, "unary", &tensor));
}
END_TEST

TEST(a_node_that_was_added_by_hand_has_no_use_count)
{
    const GgmlAbi abi = probed();
    Model model = model_new();
    add_block(&model);
    expand(&model, ggml_add(model.context, model.scaled, model.sum));
    ggml_graph_add_node(model.graph, model.last);
    ck_assert_int_eq(solder_abi_use_count(&abi, model.graph, model.sum), 2);
    ck_assert_int_eq(solder_abi_use_count(&abi, model.graph, model.norm), 1);
    ck_assert_int_eq(solder_abi_use_count(&abi, model.graph, model.last), USES_UNKNOWN);
    model_free(&model);
}
END_TEST
