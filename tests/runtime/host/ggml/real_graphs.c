/* The rule library on real graphs, through ggml's own allocator. SOLDER_TEST_GRAPHS may give a
 * pattern for other files than those of tests/graphs. */
#include "tests/runtime/host/ggml/fixture.h"
#include "tests/runtime/host/ggml/rebuild.h"

#include <glob.h>
#include <solder/verify.h>
#include <stdlib.h>

extern const solder_rules fusion_rules;

static size_t unplaced_count(const solder_graph *graph)
{
    solder_planner *planner;
    solder_plan *plan;
    ck_assert_int_eq(solder_planner_create(&fusion_rules, NULL, &planner, NULL), SOLDER_OK);
    ck_assert_int_eq(solder_planner_plan(planner, graph, NULL, &plan, NULL), SOLDER_OK);
    const size_t count = solder_plan_count(plan);
    solder_plan_destroy(plan);
    solder_planner_destroy(planner);
    return count;
}

/* Another release of ggml reads some params otherwise, and then fewer rules match. */
static size_t unplaced_count_in_ggml(const solder_graph *source)
{
    solder_ggml *fusion;
    solder_graph *described;
    Rebuilt rebuilt = rebuild_in_ggml(source);
    ck_assert_int_eq(solder_ggml_create(&fusion_rules, NULL, &fusion, NULL), SOLDER_OK);
    ck_assert_int_eq(solder_ggml_describe(fusion, rebuilt.graph, "", &described), SOLDER_OK);
    const size_t count = unplaced_count(described);
    if (solder_graph_release(described) == solder_graph_release(source))
        ck_assert_uint_eq(count, unplaced_count(source));
    solder_graph_destroy(described);
    solder_ggml_destroy(fusion);
    rebuilt_free(&rebuilt);
    return count;
}

typedef enum { AS_BUILT, REORDERED, PINNED, PINNED_IN_PLACE } Care;

static size_t placed_count(const solder_graph *source, Care care)
{
    solder_ggml *fusion;
    ck_assert_int_eq(solder_ggml_create(&fusion_rules, NULL, &fusion, NULL), SOLDER_OK);
    Rebuilt rebuilt = rebuild_in_ggml(source);
    struct ggml_context *pins = NULL;
    if (care != AS_BUILT)
        solder_ggml_reorder(fusion, rebuilt.graph);
    ck_assert_str_eq(solder_ggml_error(fusion)->message, "");
    if (care == PINNED_IN_PLACE)
        solder_ggml_pin_in_place(fusion, rebuilt.graph);
    struct ggml_cgraph *allocated =
        care == PINNED ? solder_ggml_pin(fusion, rebuilt.graph, &pins) : rebuilt.graph;
    ck_assert(ggml_gallocr_alloc_graph(rebuilt.allocator, allocated));

    const solder_plan *plan = solder_ggml_plan(fusion, rebuilt.graph);
    ck_assert_str_eq(solder_ggml_error(fusion)->message, "");
    solder_error error;
    ck_assert_msg(solder_verify(plan, NULL, NULL, &error) == SOLDER_OK, "%s", error.message);
    const size_t count = solder_plan_count(plan);
    ggml_free(pins);
    rebuilt_free(&rebuilt);
    solder_ggml_destroy(fusion);
    return count;
}

TEST(reordered_and_kept_alive_a_graph_is_within_3_percent_of_its_unplaced_count)
{
    const char *pattern = getenv("SOLDER_TEST_GRAPHS");
    glob_t files;
    ck_assert_int_eq(glob(pattern ? pattern : "tests/graphs/*.json", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        solder_graph *graph = read_graph_file(path, solder_rules_dialect(&fusion_rules));
        ck_assert_msg(graph, "cannot read %s", path);
        const size_t unplaced = unplaced_count_in_ggml(graph), placed = placed_count(graph, PINNED);
        const size_t in_place = placed_count(graph, PINNED_IN_PLACE);
        if (pattern)
            printf("%-32s unplaced %4zu  as built %4zu  reordered %4zu  pinned %4zu, %4zu\n",
                   solder_graph_name(graph), unplaced, placed_count(graph, AS_BUILT),
                   placed_count(graph, REORDERED), placed, in_place);
        fflush(stdout);
        ck_assert_msg(100 * placed <= 103 * unplaced && 100 * in_place <= 103 * unplaced,
                      "%s: %zu and %zu commands placed, and %zu unplaced", path, placed, in_place,
                      unplaced);
        solder_graph_destroy(graph);
    }
    globfree(&files);
}
END_TEST
