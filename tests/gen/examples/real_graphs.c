/* The ggml table against graphs that ggml itself built. */
#include "gen/examples/extent.h"
#include "tests/gen/examples/fixture.h"
#include "tests/support/test.h"

#include <ctype.h>
#include <glob.h>
#include <jansson.h>

static const char *text_at(const json_t *tensor, const char *key)
{
    return json_string_value(json_object_get(tensor, key));
}

static int32_t number_at(const json_t *tensor, const char *key, size_t index)
{
    return (int32_t)json_integer_value(json_array_get(json_object_get(tensor, key), index));
}

static const char *shape_of(const json_t *tensor)
{
    TestTensor shape = {.type = table_find_type(ggml_table(), text_at(tensor, "type"))};
    ck_assert_msg(shape.type, "no type %s", text_at(tensor, "type"));
    for (size_t axis = 0; axis < TEST_RANK; axis++)
        shape.ne[axis] = number_at(tensor, "ne", axis);
    return describe_shape(&arena, &shape);
}

static const Op *op_of(const json_t *tensor)
{
    char *name = arena_format(&arena, "%s", text_at(tensor, "op"));
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    const Op *op = table_find_op(ggml_table(), name);
    ck_assert_msg(op || !strcmp(name, "none"), "no op %s", name);
    return op;
}

/* The node as a test would write it, with a fresh leaf for each operand. */
static const char *step_for(const json_t *tensors, const json_t *node, const Op *op,
                            uint32_t release)
{
    const json_t *src = json_object_get(node, "src");
    const char *text = arena_format(&arena, "release \"%s\" y = %s(", release_text(&arena, release),
                                    op->name.text);
    for (size_t i = 0; i < json_array_size(src); i++) {
        const json_t *operand = json_array_get(tensors, (size_t)number_at(node, "src", i));
        const bool absent = json_is_null(json_array_get(src, i));
        text = arena_format(&arena, "%s%s%s%s", text, i ? ", " : "", absent ? "_" : "input ",
                            absent ? "" : shape_of(operand));
    }
    for (size_t i = 0; i < op->attributes.count; i++) {
        const Attribute *attribute = &op->attributes.at[i];
        if (!attribute->is_float && releases_include(attribute_releases(attribute), release))
            text = arena_format(&arena, "%s, %s = %d", text, attribute->name.text,
                                number_at(node, "params", attribute->slot));
    }
    return arena_format(&arena, "%s)", text);
}

static void check_params_are_named(const json_t *node, const Op *op, uint32_t release)
{
    uint32_t named = op->ignored_slots;
    for (size_t i = 0; i < op->attributes.count; i++)
        if (releases_include(attribute_releases(&op->attributes.at[i]), release))
            named |= 1U << op->attributes.at[i].slot;
    for (size_t slot = 0; slot < json_array_size(json_object_get(node, "params")); slot++)
        ck_assert_msg(named >> slot & 1U || !number_at(node, "params", slot),
                      "%s has no name for slot %zu", op->name.text, slot);
}

static void check_node(const json_t *tensors, const json_t *node, uint32_t release)
{
    const Op *op = op_of(node);
    if (!op)
        return;
    check_params_are_named(node, op, release);
    if (op->kind != OP_COMPUTES || op->in_order || op->operands.count == 0 ||
        (op->ne && op->ne->kind == TERM_UNKNOWN))
        return;
    const char *step = step_for(tensors, node, op, release);
    const Example *example = example_of(step);
    ck_assert_msg(example, "%s\n%s", step, messages_of(&diagnostics));
    const TestGraph *graph = example->graph;
    ck_assert_str_eq(describe_shape(&arena, graph->tensors.at[graph->tensors.count - 1]),
                     shape_of(node));
}

TEST(the_table_names_every_param_and_gives_every_node_its_shape)
{
    enum { FIRST_LAYERS = 400 };
    glob_t files;
    ck_assert_int_eq(glob("tests/graphs/*.json", 0, NULL, &files), 0);
    ck_assert_int_eq(glob("tests/gen/examples/*.json", GLOB_APPEND, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        json_t *graph = json_load_file(files.gl_pathv[i], 0, NULL);
        const json_t *tensors = json_object_get(graph, "tensors");
        const Expr version = {.kind = EXPR_STRING, .name.text = text_at(graph, "dialect_version")};
        const uint32_t release = read_release(&diagnostics, &version);
        ck_assert_uint_gt(json_array_size(tensors), 0);
        for (size_t id = 0; id < json_array_size(tensors) && id < FIRST_LAYERS; id++)
            check_node(tensors, json_array_get(tensors, id), release);
        json_decref(graph);
    }
    globfree(&files);
}
