#include "tests/gen/match/language/graph.h"

#include "gen/examples/graph.h"
#include "tests/gen/match/language/fixture.h"
#include "tests/support/scratch.h"

static bool is_named(const TestTensor *tensor, const char *prefix)
{
    return tensor->name && strncmp(tensor->name, prefix, strlen(prefix)) == 0;
}

static void fill_params(const TestTensor *tensor, int32_t *params)
{
    for (size_t i = 0; tensor->op && i < tensor->op->attributes.count; i++) {
        const Attribute *attribute = &tensor->op->attributes.at[i];
        const float real = (float)tensor->attributes[i];
        if (attribute->is_float)
            memcpy(&params[attribute->slot], &real, sizeof real);
        else
            params[attribute->slot] = (int32_t)tensor->attributes[i];
    }
    params[SOLDER_MAX_PARAMS - 1] = is_named(tensor, "odd");
}

static void add_tensor(solder_graph *graph, const TestTensor *tensor, uint32_t release)
{
    const solder_dialect *dialect = solder_graph_dialect(graph);
    int32_t params[SOLDER_MAX_PARAMS] = {0};
    fill_params(tensor, params);
    for (size_t i = 0; tensor->op && i < tensor->op->attributes.count; i++)
        if (tensor->op->attributes.at[i].since > release)
            params[tensor->op->attributes.at[i].slot] = 0;
    struct ggml_tensor *host = NEW(test_arena(), struct ggml_tensor);
    *host = (struct ggml_tensor){tensor->name ? tensor->name : "_", tensor->ne[0]};
    const bool is_view = tensor->base != (int32_t)solder_graph_count(graph);
    const solder_tensor_info info = {
        .size = sizeof info,
        .op = tensor->op ? solder_dialect_find_op(dialect, tensor->op->name.text) : SOLDER_OP_LEAF,
        .type = solder_dialect_find_type(
            dialect, is_named(tensor, "retyped") ? "i32" : tensor->type->name.text),
        .flags = (tensor->role == ROLE_INPUT ? SOLDER_INPUT : 0U) |
                 (tensor->output ? SOLDER_OUTPUT : 0U) | (is_view ? SOLDER_VIEW : 0U),
        .rank = TEST_RANK,
        .ne = tensor->ne,
        .nb = tensor->nb,
        .src = tensor->src.at,
        .src_count = tensor->src.count,
        .params = params,
        .param_count = SOLDER_MAX_PARAMS,
        .base = tensor->base,
        .offset = tensor->offset,
        .name = host->name,
        .host = host};
    solder_error error = {0};
    ck_assert_msg(solder_graph_add(graph, &info, &error) == SOLDER_OK, "%s", error.message);
}

solder_graph *graph_from_steps(const OpTable *table, const solder_dialect *dialect,
                               const char *steps)
{
    Diagnostics *diagnostics = new_diagnostics();
    const char *text = TEXT("test \"graph\" { %s }", steps);
    const File *file =
        parse_file(diagnostics, source_from_text(test_arena(), "steps", text, strlen(text)));
    const TestGraph *built =
        file ? build_test_graph(diagnostics, table, file->items.at[0], NULL) : NULL;
    ck_assert_msg(built, "%s", printed(diagnostics));
    solder_graph *graph = solder_graph_create(dialect, "graph", built->release, NULL);
    for (size_t i = 0; i < built->tensors.count; i++)
        add_tensor(graph, built->tensors.at[i], built->release);
    return graph;
}
