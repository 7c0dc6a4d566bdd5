/* What the plans of real models must look like. */
#include "tests/support/command.h"

#include <jansson.h>

#define TAKEOVER_RULES "tests/rules/models/takeover.solder"

enum { RECURRENT_LAYERS = 18, ATTENTION_LAYERS = 28 };

static const char *const RECURRENT_GRAPHS[] = {"tests/graphs/qwen3.5-0.8b.decode.json",
                                               "tests/graphs/qwen3.5-0.8b.prefill.json"};

typedef struct {
    json_t *graph, *plan;
} Planned;

#define PLANNED(path, ...) planned(path, SOLDER("plan", path, "--json", __VA_ARGS__))

static Planned planned(const char *path, Outcome outcome)
{
    const char *plan = output_of(outcome);
    output_of(SOLDER("verify", path, scratch_file("plan.json", plan)));
    return (Planned){json_load_file(path, 0, NULL), json_loads(plan, 0, NULL)};
}

static void release(Planned p)
{
    json_decref(p.graph);
    json_decref(p.plan);
}

static const json_t *element(const json_t *object, const char *key, size_t index)
{
    return json_array_get(json_object_get(object, key), index);
}

/* SIZE_MAX past the end of the list. */
static size_t number(const json_t *object, const char *key, size_t index)
{
    const json_t *value = element(object, key, index);
    return value ? (size_t)json_integer_value(value) : SIZE_MAX;
}

static bool starts_with(const json_t *object, const char *key, const char *prefix)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* ---- The takeover ---- */

static bool is_recurrent_state(Planned p, size_t id)
{
    const json_t *tensor = element(p.graph, "tensors", id);
    return starts_with(element(p.graph, "tensors", number(tensor, "view", 0)), "name", "cache_s_");
}

static bool copies_state(Planned p, size_t id)
{
    const json_t *node = element(p.graph, "tensors", id);
    return (starts_with(node, "op", "CPY") && is_recurrent_state(p, id)) ||
           (starts_with(node, "op", "GET_ROWS") && is_recurrent_state(p, number(node, "src", 0)));
}

static void assert_fusions(Planned p, const char *rule, int fires, int copies_left)
{
    int fired = 0, left = 0;
    const json_t *group;
    for (size_t i = 0; (group = element(p.plan, "groups", i)); i++) {
        const bool is_rule = starts_with(group, "rule", rule);
        fired += is_rule;
        for (size_t k = 0; !is_rule && element(group, "covers", k); k++)
            left += copies_state(p, number(group, "covers", k));
    }
    release(p);
    ck_assert_int_eq(fired, fires);
    ck_assert_int_eq(left, copies_left);
}

TEST_EACH(the_large_group_takes_over_every_copy_of_the_state, COUNT_OF(RECURRENT_GRAPHS))
{
    const char *graph = RECURRENT_GRAPHS[_i];
    assert_fusions(PLANNED(graph, "--rules", TAKEOVER_RULES), "gdn_selected", RECURRENT_LAYERS, 0);
    assert_fusions(PLANNED(graph, "--rules", TAKEOVER_RULES, "--disable", "gdn_selected"),
                   "gdn_store", RECURRENT_LAYERS, RECURRENT_LAYERS);
}
END_TEST

TEST_EACH(the_librarys_layer_leaves_no_copy_of_the_state, COUNT_OF(RECURRENT_GRAPHS))
{
    const char *graph = RECURRENT_GRAPHS[_i];
    assert_fusions(PLANNED(graph, NULL), "delta_net_layer", RECURRENT_LAYERS, 0);
    assert_fusions(PLANNED(graph, "--limit", "0"), "delta_net_layer", 0, 2 * RECURRENT_LAYERS);
}
END_TEST

/* ---- The graphs of ggml 1.0 ---- */

static const struct {
    const char *graph, *rule;
    int fires;
    size_t commands;
} NEWER[] = {
    {"qwen35-dense.decode", "delta_net_layer", 1, 16},
    {"qwen35-dense.prefill", "delta_net_layer", 1, 18},
    {"kimi-linear-moe.decode", "delta_net_given_decay", 1, 32},
    {"maple-moe.decode", "routed_glu", 2, 21},
    {"hunyuan-dense-dense.decode", "turned_normed_heads", 2, 16},
};

TEST_EACH(the_forms_of_newer_models_fuse_and_leave_no_copy_of_a_state, COUNT_OF(NEWER))
{
    const char *graph = TEXT("tests/graphs/1.0/%s.json", NEWER[_i].graph);
    const Planned p = PLANNED(graph, NULL);
    ck_assert_uint_eq(json_array_size(json_object_get(p.plan, "commands")), NEWER[_i].commands);
    assert_fusions(p, NEWER[_i].rule, NEWER[_i].fires, 0);
}
END_TEST

/* ---- Independence ---- */

/* The command that reads a layer's weight. */
static size_t product_with(Planned p, int layer, const char *weight)
{
    const char *name = TEXT("blk.%d.%s.weight", layer, weight);
    const json_t *command, *binding;
    for (size_t i = 0; (command = element(p.plan, "commands", i)); i++)
        for (size_t k = 0; (binding = element(command, "bindings", k)); k++) {
            const size_t id = (size_t)json_integer_value(json_object_get(binding, "tensor"));
            if (starts_with(element(p.graph, "tensors", id), "name", name))
                return i;
        }
    ck_abort_msg("no command reads %s", name);
}

static bool has_path(Planned p, size_t a, size_t b)
{
    const size_t first = a < b ? a : b, last = a < b ? b : a;
    bool *awaited = arena_alloc(test_arena(), last + 1, sizeof *awaited);
    awaited[last] = true;
    for (size_t i = last; i > first; i--) {
        const json_t *command = element(p.plan, "commands", i);
        for (size_t k = 0; awaited[i] && element(command, "deps", k); k++)
            awaited[number(command, "deps", k)] = true;
    }
    return awaited[first];
}

TEST(unfused_q_k_and_v_products_have_no_path_between_them)
{
    const Planned p =
        PLANNED("tests/graphs/qwen3-0.6b.decode.json", "--rules", "tests/cases/cases.solder");
    for (int layer = 0; layer < ATTENTION_LAYERS; layer++) {
        const size_t q = product_with(p, layer, "attn_q"), k = product_with(p, layer, "attn_k"),
                     v = product_with(p, layer, "attn_v");
        const size_t output = product_with(p, layer, "attn_output");
        ck_assert(!has_path(p, q, k) && !has_path(p, q, v) && !has_path(p, k, v));
        ck_assert(has_path(p, q, output) && has_path(p, k, output) && has_path(p, v, output));
    }
    release(p);
}
END_TEST
