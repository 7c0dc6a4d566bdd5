/* One topology for every batch, and an order with few barriers, on the real graphs. */
#include "tests/runtime/host/ggml/rebuild.h"
#include "tests/support/test.h"

#include <glob.h>
#include <solder/ggml.h>
#include <solder/verify.h>
#include <stdlib.h>

extern const solder_rules fusion_rules;

static solder_ggml *open_fusion(solder_ggml_order order)
{
    const solder_ggml_options options = {.size = sizeof options, .order = order};
    solder_ggml *fusion;
    ck_assert_int_eq(solder_ggml_create(&fusion_rules, &options, &fusion, NULL), SOLDER_OK);
    return fusion;
}

static uint32_t draw(uint64_t *random, uint32_t bound)
{
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*random >> 33) % bound;
}

/* Changes all that a batch can, and far more freely: each tensor for itself. */
static void resize(const Rebuilt *rebuilt, uint64_t random)
{
    for (struct ggml_tensor *t = ggml_get_first_tensor(rebuilt->context); t;
         t = ggml_get_next_tensor(rebuilt->context, t)) {
        t->ne[draw(&random, GGML_MAX_DIMS)] = draw(&random, 4);
        t->nb[draw(&random, GGML_MAX_DIMS)] = draw(&random, 4096);
        t->view_offs = draw(&random, 4096);
        t->op_params[1 + draw(&random, 3)] = (int32_t)draw(&random, 3);
        t->flags ^= draw(&random, 2) ? GGML_TENSOR_FLAG_OUTPUT : 0;
    }
}

/* Tensors go by their place in the context. */
static void write_topology(FILE *text, const Rebuilt *rebuilt, solder_ggml *fusion)
{
    const struct ggml_tensor *first = ggml_get_first_tensor(rebuilt->context);
    ck_assert_int_eq(solder_ggml_reorder(fusion, rebuilt->graph), SOLDER_OK);
    for (int i = 0; i < ggml_graph_n_nodes(rebuilt->graph); i++)
        fprintf(text, "%td ", (char *)ggml_graph_node(rebuilt->graph, i) - (const char *)first);
    size_t keep_count, group_count;
    const solder_ggml_keep *keeps = solder_ggml_keep_alive(fusion, &keep_count);
    const solder_ggml_group *groups = solder_ggml_groups(fusion, &group_count);
    ck_assert(keep_count > 0 && group_count > 0);
    for (size_t i = 0; i < keep_count; i++)
        fprintf(text, "%td:%td ", (char *)keeps[i].tensor - (const char *)first,
                (char *)keeps[i].until - (const char *)first);
    for (size_t i = 0; i < group_count; i++)
        fprintf(text, "%s:%d:%d ", groups[i].rule, groups[i].first, groups[i].last);
}

/* With `seed` 0 the sizes stay. The caller frees the text. */
static char *topology_of(const solder_graph *source, uint64_t seed, solder_ggml *fusion)
{
    char *bytes;
    size_t size;
    FILE *text = open_memstream(&bytes, &size);
    Rebuilt rebuilt = rebuild_in_ggml(source);
    if (seed)
        resize(&rebuilt, seed);
    write_topology(text, &rebuilt, fusion);
    rebuilt_free(&rebuilt);
    fclose(text);
    return bytes;
}

/* SOLDER_TEST_GRAPHS may give a pattern for other files than those of tests/graphs. */
static void for_each_graph(void (*check)(const solder_graph *, int), int argument)
{
    const char *pattern = getenv("SOLDER_TEST_GRAPHS");
    glob_t files;
    ck_assert_int_eq(glob(pattern ? pattern : "tests/graphs/*.json", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        solder_graph *graph =
            read_graph_file(files.gl_pathv[i], solder_rules_dialect(&fusion_rules));
        ck_assert_msg(graph, "cannot read %s", files.gl_pathv[i]);
        check(graph, argument);
        solder_graph_destroy(graph);
    }
    globfree(&files);
}

/* Every other time it is worked out afresh, and otherwise found among those that are kept. */
static void check_any_sizes(const solder_graph *source, int order)
{
    solder_ggml *fusion = open_fusion((solder_ggml_order)order);
    char *expected = topology_of(source, 0, fusion);
    for (uint64_t seed = 1; seed <= 4; seed++) {
        if (seed % 2)
            solder_ggml_forget(fusion);
        char *got = topology_of(source, seed, fusion);
        ck_assert_msg(strcmp(got, expected) == 0, "%s has another topology with seed %d",
                      solder_graph_name(source), (int)seed);
        free(got);
    }
    free(expected);
    solder_ggml_destroy(fusion);
}

TEST_EACH(sizes_change_and_the_order_the_groups_and_the_lifetimes_do_not, 3)
{
    for_each_graph(check_any_sizes, _i);
}
END_TEST

/* Checks by brute force that no command waits for one since the last barrier. */
static size_t count_barriers(const solder_plan *plan)
{
    size_t barriers = 0, wave = 0;
    for (size_t i = 0, since = 0; i < solder_plan_count(plan); i++) {
        size_t count;
        const uint32_t *deps = solder_command_deps(solder_plan_at(plan, i), &count);
        bool waits = false;
        for (size_t k = 0; k < count; k++)
            waits |= deps[k] >= wave;
        if (solder_command_needs_barrier(solder_plan_at(plan, i), &since) != waits)
            ck_abort_msg("command %zu is wrong about its barrier", i);
        barriers += waits;
        wave = waits ? i : wave;
    }
    return barriers;
}

static size_t barriers_in(const solder_graph *source, solder_ggml_order order)
{
    solder_ggml *fusion = open_fusion(order);
    solder_ggml_enable(fusion, NULL, false);
    solder_ggml_enable(fusion, "residual_norm", true);
    Rebuilt rebuilt = rebuild_in_ggml(source);
    struct ggml_context *pins;
    ck_assert_int_eq(solder_ggml_reorder(fusion, rebuilt.graph), SOLDER_OK);
    ck_assert(
        ggml_gallocr_alloc_graph(rebuilt.allocator, solder_ggml_pin(fusion, rebuilt.graph, &pins)));
    const solder_plan *plan = solder_ggml_plan(fusion, rebuilt.graph);
    ck_assert_str_eq(solder_ggml_error(fusion)->message, "");
    ck_assert_int_eq(solder_verify(plan, NULL, NULL, NULL), SOLDER_OK);
    const size_t barriers = count_barriers(plan);
    ggml_free(pins);
    rebuilt_free(&rebuilt);
    solder_ggml_destroy(fusion);
    return barriers;
}

static void check_fewer_barriers(const solder_graph *source, int unused)
{
    (void)unused;
    ck_assert_uint_lt(barriers_in(source, SOLDER_GGML_CONCURRENT),
                      barriers_in(source, SOLDER_GGML_GROUPED));
}

TEST(the_concurrent_order_needs_fewer_barriers)
{
    for_each_graph(check_fewer_barriers, 0);
}
END_TEST

/* Without `fusion`, as the graph was built. */
static double buffer_bytes(const solder_graph *source, solder_ggml *fusion)
{
    Rebuilt rebuilt = rebuild_in_ggml(source);
    struct ggml_context *pins = NULL;
    if (fusion)
        ck_assert_int_eq(solder_ggml_reorder(fusion, rebuilt.graph), SOLDER_OK);
    ck_assert(ggml_gallocr_reserve(
        rebuilt.allocator, fusion ? solder_ggml_pin(fusion, rebuilt.graph, &pins) : rebuilt.graph));
    const size_t bytes = ggml_gallocr_get_buffer_size(rebuilt.allocator, 0);
    ggml_free(pins);
    rebuilt_free(&rebuilt);
    return (double)bytes;
}

static void check_buffer_size(const solder_graph *source, int order)
{
    static const char *const orders[] = {[SOLDER_GGML_GROUPED] = "grouped",
                                         [SOLDER_GGML_CONCURRENT] = "concurrent",
                                         [SOLDER_GGML_UNCHANGED] = "unchanged"};
    const char *name = solder_graph_name(source);
    solder_ggml *fusion = open_fusion((solder_ggml_order)order);
    const double before = buffer_bytes(source, NULL), ratio = buffer_bytes(source, fusion) / before;
    solder_ggml_destroy(fusion);
    if (getenv("SOLDER_TEST_GRAPHS"))
        printf("%-32s %-10s %.2f times its buffer of %.1f MiB\n", name, orders[order], ratio,
               before / (1 << 20));
    else
        ck_assert_msg(ratio <= (strstr(name, "decode") ? 1.5 : 3), "%s: %.2f", name, ratio);
    fflush(stdout);
}

TEST_EACH(longer_lifetimes_add_at_most_half_to_a_tokens_buffer_and_twice_to_a_prompts, 3)
{
    for_each_graph(check_buffer_size, _i);
}
END_TEST
