#include "gen/tools/run/plugin/arrangement.h"

#include "runtime/host/ggml/fusion.h"
#include "runtime/host/ggml/pin.h"
#include "tests/runtime/host/ggml/rebuild.h"
#include "tests/support/test.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

extern const solder_rules fusion_rules;

static Arranger new_arranger(GgmlAbi *abi, size_t capacity)
{
    Arranger arranger = {abi, .capacity = capacity};
    ck_assert_int_eq(solder_abi_probe(abi, NULL), SOLDER_OK);
    const solder_ggml_options options = {.size = sizeof options, .order = SOLDER_GGML_UNCHANGED};
    ck_assert_int_eq(solder_ggml_create(&fusion_rules, &options, &arranger.fusion, NULL),
                     SOLDER_OK);
    return arranger;
}

static void assert_same_order(struct ggml_cgraph *arranged, struct ggml_cgraph *graph)
{
    int next = 0;
    for (int i = 0; i < ggml_graph_n_nodes(arranged); i++)
        if (!solder_is_pin(ggml_graph_node(arranged, i)))
            next += ggml_graph_node(arranged, i) == ggml_graph_node(graph, next);
    ck_assert_int_eq(next, ggml_graph_n_nodes(graph));
}

/* Arranges one graph with a fusion and without, as `fused` spells it, and returns the node counts.
 */
static const char *counts_after(const char *fused, size_t capacity)
{
    static char counts[8];
    struct ggml_context *context = ggml_init((struct ggml_init_params){1 << 20, NULL, true});
    struct ggml_tensor *x = ggml_new_tensor_1d(context, GGML_TYPE_F32, 8);
    struct ggml_tensor *norm = ggml_rms_norm(context, x, 0);
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, norm);
    ggml_build_forward_expand(graph, ggml_argmax(context, x));
    ggml_build_forward_expand(graph, ggml_mul(context, norm, ggml_dup_tensor(context, x)));
    GgmlAbi abi;
    const Arranger fusing = new_arranger(&abi, capacity), plain = {&abi, .capacity = capacity};

    Arrangement arrangement = {0};
    size_t i = 0;
    for (; fused[i]; i++) {
        solder_arrangement_renew(&arrangement, fused[i] == 'y' ? &fusing : &plain, graph);
        counts[i] = (char)('0' + ggml_graph_n_nodes(arrangement.graph));
        assert_same_order(arrangement.graph, graph);
    }
    counts[i] = 0;
    solder_arrangement_drop(&arrangement);
    solder_ggml_destroy(fusing.fusion);
    ggml_free(context);
    return counts;
}

/* The allocator would otherwise use the offsets of one arrangement for another. */
TEST(the_count_changes_when_the_pins_do_and_only_then)
{
    ck_assert_str_eq(counts_after("nnn", 16), "333");
    ck_assert_str_eq(counts_after("yyy", 16), "444");
    ck_assert_str_eq(counts_after("nynyn", 16), "34343");
}
END_TEST

TEST(with_no_room_for_pins_it_is_a_plain_copy)
{
    ck_assert_str_eq(counts_after("nyyn", 4), "3333");
}
END_TEST

typedef struct {
    size_t commands, bytes;
} Cost;

/* As this ggml reads the graph, which may be another release's. */
static size_t unplaced_count(const solder_graph *source)
{
    GgmlAbi abi;
    solder_ggml *fusion = new_arranger(&abi, 0).fusion;
    Rebuilt rebuilt = rebuild_in_ggml(source);
    Pool pool = solder_pool(NULL);
    TensorIndex index;
    Planned planned;
    ck_assert_int_eq(solder_fusion_plan(fusion, rebuilt.graph, false, &pool, &index, &planned),
                     SOLDER_OK);
    const size_t count = solder_plan_count(planned.plan);
    solder_planned_release(&planned);
    solder_pool_release(&pool);
    rebuilt_free(&rebuilt);
    solder_ggml_destroy(fusion);
    return count;
}

/* The placed plan is of the program's own graph, so it also shows that its order still works. */
static Cost placed_cost(const solder_graph *source, bool pinned)
{
    GgmlAbi abi;
    const Arranger arranger = new_arranger(&abi, solder_graph_count(source));
    Rebuilt rebuilt = rebuild_in_ggml(source);
    Arrangement arrangement = {0};
    solder_arrangement_renew(&arrangement, &arranger, rebuilt.graph);
    assert_same_order(arrangement.graph, rebuilt.graph);
    ck_assert(
        ggml_gallocr_alloc_graph(rebuilt.allocator, pinned ? arrangement.graph : rebuilt.graph));
    const Cost cost = {solder_plan_count(solder_ggml_plan(arranger.fusion, rebuilt.graph)),
                       ggml_gallocr_get_buffer_size(rebuilt.allocator, 0)};
    ck_assert_str_eq(solder_ggml_error(arranger.fusion)->message, "");
    solder_arrangement_drop(&arrangement);
    rebuilt_free(&rebuilt);
    solder_ggml_destroy(arranger.fusion);
    return cost;
}

/* SOLDER_TEST_GRAPHS may give a pattern for other files, whose figures are then printed. */
TEST(with_pins_a_real_graph_is_within_3_percent_of_its_unplaced_count)
{
    const char *pattern = getenv("SOLDER_TEST_GRAPHS");
    glob_t files;
    size_t all_unplaced = 0, all_unpinned = 0;
    ck_assert_int_eq(glob(pattern ? pattern : "tests/graphs/*.json", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        solder_graph *graph = read_graph_file(path, solder_rules_dialect(&fusion_rules));
        ck_assert_msg(graph, "cannot read %s", path);
        const size_t unplaced = unplaced_count(graph);
        const Cost as_built = placed_cost(graph, false), pinned = placed_cost(graph, true);
        if (pattern)
            printf("%-32s unplaced %4zu  as built %4zu  pinned %4zu  memory %.2f\n",
                   solder_graph_name(graph), unplaced, as_built.commands, pinned.commands,
                   (double)pinned.bytes / (double)as_built.bytes);
        fflush(stdout);
        ck_assert_msg(pattern || 100 * pinned.commands <= 103 * unplaced,
                      "%s: %zu commands placed, and %zu unplaced", path, pinned.commands, unplaced);
        ck_assert_msg(pattern || pinned.bytes < 2 * as_built.bytes,
                      "%s: %zu bytes, and %zu as built", path, pinned.bytes, as_built.bytes);
        all_unplaced += unplaced;
        all_unpinned += as_built.commands;
        solder_graph_destroy(graph);
    }
    ck_assert_uint_gt(100 * all_unpinned, 110 * all_unplaced);
    globfree(&files);
}
END_TEST
