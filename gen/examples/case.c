#include "gen/examples/case.h"

#include "gen/examples/extent.h"
#include "gen/match/emit/dialect.h"
#include "gen/table/settings.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Writer *writer;
    const TestGraph *graph;
    const char *prefix;
} Case;

/* The suffix keeps an author's name apart from C's words, and from any other tensor's. */
static const char *variable(const Case *c, int32_t id)
{
    if (id == NO_TENSOR)
        return "SOLDER_NONE";
    const TestTensor *tensor = c->graph->tensors.at[id];
    const char *name = tensor->name ? tensor->name : tensor->op ? tensor->op->name.text : "leaf";
    return arena_format(c->writer->arena, "%s_%d", name, id);
}

static const char *number_list(Arena *arena, const int64_t *numbers)
{
    return arena_format(arena,
                        "(const int64_t[]){%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "}",
                        numbers[0], numbers[1], numbers[2], numbers[3]);
}

/* With the fewest digits that read back as the same float. */
static const char *float_literal(Arena *arena, float value)
{
    if (!isfinite(value))
        return isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY";
    int digits = 6;
    const char *text;
    do
        text = arena_format(arena, "%.*g", digits++, (double)value);
    while (strtof(text, NULL) != value);
    return arena_format(arena, "%s%sf", text, strpbrk(text, ".e") ? "" : ".0");
}

static void emit_params(const Case *c, const TestTensor *node)
{
    Arena *arena = c->writer->arena;
    const char *params = "";
    unsigned count = 0;
    for (size_t i = 0; i < node->op->attributes.count; i++) {
        const Attribute *attribute = &node->op->attributes.at[i];
        const double value = node->attributes[i];
        if (value == 0 || !releases_include(attribute_releases(attribute), c->graph->release))
            continue;
        const char *text = attribute->is_float ? arena_format(arena, "solder_test_float(%s)",
                                                              float_literal(arena, (float)value))
                                               : arena_format(arena, "%.0f", value);
        params = arena_format(arena, "%s%s[%u] = %s /* %s */", params, count ? ", " : "",
                              attribute->slot, text, attribute->name.text);
        count = attribute->slot >= count ? attribute->slot + 1 : count;
    }
    if (count)
        write_line(c->writer, ".param_count = %u, .params = (const int32_t[]){%s},", count, params);
}

static void emit_operands(const Case *c, const TestTensor *node)
{
    const char *operands = "";
    for (size_t i = 0; i < node->src.count; i++)
        operands = arena_format(c->writer->arena, "%s%s%s", operands, i ? ", " : "",
                                variable(c, node->src.at[i]));
    if (node->src.count)
        write_line(c->writer, ".src_count = %zu, .src = (const solder_id[]){%s},", node->src.count,
                   operands);
}

static void emit_storage(const Case *c, const TestTensor *tensor, bool is_view)
{
    const char *flags = arena_format(c->writer->arena, "%s%s%s",
                                     tensor->role == ROLE_INPUT ? " | SOLDER_INPUT" : "",
                                     tensor->output ? " | SOLDER_OUTPUT" : "",
                                     is_view            ? " | SOLDER_VIEW"
                                     : c->graph->placed ? " | SOLDER_PLACED"
                                                        : "");
    if (*flags)
        write_line(c->writer, ".flags = %s,", flags + strlen(" | "));
    if (is_view)
        write_line(c->writer, ".base = %s, .offset = %" PRId64 ",", variable(c, tensor->base),
                   tensor->offset);
    else if (c->graph->placed)
        write_line(c->writer, ".address = %" PRId64 ",", tensor->address);
}

static void emit_tensor(const Case *c, int32_t id)
{
    Writer *writer = c->writer;
    Arena *arena = writer->arena;
    const TestTensor *tensor = c->graph->tensors.at[id];
    TestTensor packed = *tensor;
    pack_strides(&packed, 0);

    write_open(writer, "solder_test_add(test, %s, (solder_tensor_info){", variable(c, id));
    write_line(writer, "%s.op = %s, .type = %s,",
               tensor->name ? arena_format(arena, ".name = \"%s\", ", tensor->name) : "",
               tensor->op ? op_constant(arena, c->prefix, tensor->op) : "SOLDER_OP_LEAF",
               type_constant(arena, c->prefix, tensor->type));
    write_line(writer, ".rank = 4, .ne = %s,", number_list(arena, tensor->ne));
    if (memcmp(packed.nb, tensor->nb, sizeof packed.nb) != 0)
        write_line(writer, ".nb = %s,", number_list(arena, tensor->nb));
    if (tensor->op) {
        emit_operands(c, tensor);
        emit_params(c, tensor);
    }
    emit_storage(c, tensor, tensor->base != id);
    write_close(writer, "});");
}

static void emit_graph(const Case *c)
{
    Writer names = {.arena = c->writer->arena};
    for (size_t id = 0; id < c->graph->tensors.count; id++) {
        write_raw(&names, id ? ", " : "");
        write_raw(&names, variable(c, (int32_t)id));
    }
    write_line(c->writer, "enum { %s };", writer_text(&names));
    for (size_t id = 0; id < c->graph->tensors.count; id++)
        emit_tensor(c, (int32_t)id);
}

static const char *guard_constant(Arena *arena, const char *guard)
{
    char *name = arena_format(arena, "SOLDER_GUARD_%s", guard);
    for (char *c = name; *c; c++)
        *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
    return name;
}

static void emit_expectation(Writer *writer, const Expectation *expectation)
{
    static const char *const verbs[] = {[EXPECT_FIRES] = "fires",
                                        [EXPECT_COUNT] = "count",
                                        [EXPECT_REFUSED] = "refused",
                                        [EXPECT_ABSENT] = "absent"};
    Arena *arena = writer->arena;
    const char *more = "";
    if (expectation->kind == EXPECT_COUNT)
        more = arena_format(arena, ", %" PRId64, expectation->count);
    if (expectation->kind == EXPECT_REFUSED)
        more = arena_format(arena, ", %s", guard_constant(arena, expectation->guard));
    write_line(writer, "solder_expect_%s(test, %u, \"%s\"%s);", verbs[expectation->kind],
               span_position(expectation->span).line, expectation->rule, more);
}

void emit_case(Writer *writer, const Example *example, const char *name, const char *prefix)
{
    const TestGraph *graph = example->graph;
    write_gap(writer);
    write_quote(writer, example->syntax->span);
    write_line(writer, "START_TEST(%s)", name);
    write_open(writer, "{");
    write_line(writer, "solder_test *test = solder_test_begin(test_session, SOLDER_RELEASE(%s));",
               release_arguments(writer->arena, graph ? graph->release : 0));
    if (graph)
        emit_graph(&(Case){writer, graph, prefix});
    else
        write_line(writer, "solder_test_load(test, %s);",
                   c_string(writer->arena, example->captured));
    for (size_t i = 0; i < example->externs.count; i++)
        write_line(writer, "solder_test_set_extern(test, \"%s\", %" PRId64 ");",
                   example->externs.at[i].name, example->externs.at[i].value);
    write_gap(writer);
    write_line(writer, "solder_test_plan(test, %s);", graph && graph->placed ? "true" : "false");
    for (size_t i = 0; i < example->expectations.count; i++)
        emit_expectation(writer, &example->expectations.at[i]);
    write_line(writer, "solder_test_end(test);");
    write_close(writer, "}");
    write_line(writer, "END_TEST");
}
