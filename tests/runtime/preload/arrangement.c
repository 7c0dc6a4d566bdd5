#include "runtime/preload/run/arrangement.h"

#include "tests/support/test.h"

extern const solder_rules fusion_rules;

/* Arranges one graph with a fusion and without, as `fused` spells it, and returns the node counts.
 */
static const char *counts_after(const char *fused, size_t spare_nodes)
{
    static char counts[8];
    struct ggml_context *context = ggml_init((struct ggml_init_params){1 << 20, NULL, true});
    struct ggml_tensor *x = ggml_new_tensor_1d(context, GGML_TYPE_F32, 8);
    struct ggml_tensor *norm = ggml_rms_norm(context, x, 0);
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, norm);
    ggml_build_forward_expand(graph, ggml_argmax(context, x));
    ggml_build_forward_expand(graph, ggml_mul(context, norm, ggml_dup_tensor(context, x)));
    solder_ggml *fusion;
    ck_assert_int_eq(solder_ggml_create(&fusion_rules, NULL, &fusion, NULL), SOLDER_OK);

    Arrangement arrangement = {0};
    size_t i = 0;
    for (; fused[i]; i++) {
        solder_arrangement_renew(&arrangement, fused[i] == 'y' ? fusion : NULL, graph, spare_nodes);
        counts[i] = (char)('0' + ggml_graph_n_nodes(arrangement.graph));
        ck_assert_int_eq(ggml_graph_node(graph, 1)->op, GGML_OP_ARGMAX);
    }
    counts[i] = 0;
    solder_arrangement_drop(&arrangement);
    solder_ggml_destroy(fusion);
    ggml_free(context);
    return counts;
}

/* The allocator would otherwise use the offsets of one order for another. */
TEST(the_count_changes_whenever_either_graph_was_altered)
{
    ck_assert_str_eq(counts_after("nnn", 8), "333");
    ck_assert_str_eq(counts_after("yyy", 8), "454");
}
END_TEST

TEST(with_no_room_for_pins_it_only_reorders)
{
    ck_assert_str_eq(counts_after("nynyn", 0), "34343");
    ck_assert_str_eq(counts_after("yn", 0), "34");
}
END_TEST
