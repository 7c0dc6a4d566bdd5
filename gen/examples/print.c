#include "gen/examples/print.h"

#include "gen/examples/evaluate.h"
#include "gen/examples/extent.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const OpTable *table;
    const TestGraph *graph;
    const char **names; /* by tensor */
} Printer;

/* The fewest digits that give the same float back. */
static const char *describe_real(Arena *arena, double value)
{
    if (isinf(value))
        return value > 0 ? "1.0 / 0" : "-1.0 / 0";
    for (int digits = 6;; digits++) {
        const char *text = arena_format(arena, "%.*g", digits, value);
        if (strtof(text, NULL) == (float)value || digits == 9)
            return text;
    }
}

const char *print_attribute_value(Arena *arena, const Attribute *attribute, double value)
{
    const Enum *enumeration = attribute->enumeration;
    for (size_t i = 0; enumeration && i < enumeration->constants.count; i++)
        if (enumeration->constants.at[i].value == value)
            return enumeration->constants.at[i].name.text;
    return attribute->is_float ? describe_real(arena, value) : arena_format(arena, "%.0f", value);
}

static const char *describe_list(Arena *arena, const int64_t *values, size_t count)
{
    const char *text = arena_format(arena, "[%" PRId64, values[0]);
    for (size_t i = 1; i < count; i++)
        text = arena_format(arena, "%s, %" PRId64, text, values[i]);
    return arena_format(arena, "%s]", text);
}

static bool is_taken(const Printer *p, const char *name)
{
    for (size_t id = 0; id < p->graph->tensors.count; id++)
        if (p->graph->tensors.at[id]->name && !strcmp(p->graph->tensors.at[id]->name, name))
            return true;
    return false;
}

static void choose_names(const Printer *p)
{
    for (size_t id = 0; id < p->graph->tensors.count; id++) {
        const char *name = arena_format(p->arena, "t%zu", id);
        while (is_taken(p, name))
            name = arena_format(p->arena, "%s_", name);
        p->names[id] = p->graph->tensors.at[id]->name ? p->graph->tensors.at[id]->name : name;
    }
}

static const char *print_leaf(const Printer *p, const TestTensor *leaf)
{
    static const char *const ROLES[] = {
        [ROLE_INPUT] = "input", [ROLE_WEIGHT] = "weight", [ROLE_STATE] = "state"};
    const char *text =
        arena_format(p->arena, "%s %s", ROLES[leaf->role], describe_shape(p->arena, leaf));
    return leaf->low == leaf->high ? text
                                   : arena_format(p->arena, "range(%s, low = %s, high = %s)", text,
                                                  describe_real(p->arena, leaf->low),
                                                  describe_real(p->arena, leaf->high));
}

static const char *print_operands(const Printer *p, const TestTensor *node, int32_t id)
{
    size_t count = node->src.count;
    while (count > 0 && (node->src.at[count - 1] == NO_TENSOR || node->src.at[count - 1] == id))
        count--;
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = arena_format(p->arena, "%s, %s", text,
                            node->src.at[i] == NO_TENSOR ? "_" : p->names[node->src.at[i]]);
    return text;
}

static const char *print_attributes(const Printer *p, const TestTensor *node)
{
    const char *text = "";
    for (size_t i = 0; i < node->op->attributes.count; i++) {
        const Attribute *attribute = &node->op->attributes.at[i];
        if (releases_include(attribute_releases(attribute), p->graph->release) &&
            (attribute->typical || !attribute->has_default ||
             node->attributes[i] != attribute->default_value))
            text = arena_format(p->arena, "%s, %s = %s", text, attribute->name.text,
                                print_attribute_value(p->arena, attribute, node->attributes[i]));
    }
    return text;
}

/* Axis i of the operand becomes the first free axis that has its size and stride. */
static const char *print_axes(const Printer *p, const TestTensor *node, const TestTensor *operand)
{
    int64_t axes[TEST_RANK] = {0};
    unsigned taken = 0;
    for (size_t from = 0; from < TEST_RANK; from++) {
        int64_t *to = &axes[from];
        while (*to < TEST_RANK - 1 && (taken >> *to & 1U || node->ne[*to] != operand->ne[from] ||
                                       node->nb[*to] != operand->nb[from]))
            ++*to;
        taken |= 1U << *to;
    }
    return arena_format(p->arena, ", axes = %s", describe_list(p->arena, axes, TEST_RANK));
}

static const char *print_window(const Printer *p, const TestTensor *node)
{
    Arena *arena = p->arena;
    const TestTensor *operand = p->graph->tensors.at[node->src.at[0]];
    const size_t rank = tensor_rank(node);
    if (node->op->axes)
        return "";
    if (!node->op->ne)
        return print_axes(p, node, operand);
    const char *text = arena_format(arena, ", ne = %s", describe_list(arena, node->ne, rank));
    if (!is_contiguous(node))
        text = arena_format(arena, "%s, nb = %s", text, describe_list(arena, node->nb, rank));
    if (node->offset != operand->offset)
        text = arena_format(arena, "%s, offset = %" PRId64, text, node->offset - operand->offset);
    return text;
}

/* Only what the op table would not give. */
static const char *print_shape(const Printer *p, const TestTensor *node)
{
    const Op *op = node->op;
    Diagnostics unheard = {.arena = p->arena};
    const Scope scope = {&unheard, p->table, .graph = p->graph};
    const TestTensor *first = node->src.count > 0 ? p->graph->tensors.at[node->src.at[0]] : NULL;
    bool has_usual_sizes =
        first && !op->ne && (op->split || !memcmp(first->ne, node->ne, sizeof node->ne));
    if (op->ne && op->ne->kind != TERM_UNKNOWN) {
        const Datum ne = evaluate_for_step(&scope, node, op->ne);
        has_usual_sizes = ne.known;
        for (size_t axis = 0; axis < TEST_RANK; axis++)
            has_usual_sizes &= node->ne[axis] == (axis < ne.length ? ne.list[axis] : 1);
    }
    const TensorType *usual =
        op->type ? &p->table->types.at[evaluate_for_step(&scope, node, op->type).integer]
        : first  ? first->type
                 : NULL;
    return arena_format(
        p->arena, "%s%s%s%s", has_usual_sizes ? "" : ", ne = ",
        has_usual_sizes ? "" : describe_list(p->arena, node->ne, tensor_rank(node)),
        node->type == usual ? "" : ", type = ", node->type == usual ? "" : node->type->name.text);
}

static const char *print_node(const Printer *p, int32_t id)
{
    const TestTensor *node = p->graph->tensors.at[id];
    const bool is_view = op_is_view(node->op), is_fresh = node->base == id;
    const char *inside =
        arena_format(p->arena, "%s%s%s", print_operands(p, node, id), print_attributes(p, node),
                     is_view    ? print_window(p, node)
                     : is_fresh ? print_shape(p, node)
                                : "");
    const bool in_place = !is_view && !is_fresh && !op_into(node->op, p->graph->release);
    return arena_format(p->arena, "%s%s(%s)", in_place ? "inplace " : "", node->op->name.text,
                        inside + (*inside ? strlen(", ") : 0));
}

static bool is_stored(const TestGraph *graph, size_t id)
{
    return (size_t)graph->tensors.at[id]->base == id && byte_span(graph->tensors.at[id]) > 0;
}

/* Unless the test places its tensors, only those that overlap need an address. */
static bool needs_address(const TestGraph *graph, size_t id)
{
    const TestTensor *own = graph->tensors.at[id];
    bool overlaps = false;
    for (size_t i = 0; i < graph->tensors.count; i++) {
        const TestTensor *other = graph->tensors.at[i];
        overlaps |= i != id && is_stored(graph, i) &&
                    other->address < own->address + byte_span(own) &&
                    own->address < other->address + byte_span(other);
    }
    return (graph->placed || overlaps) && is_stored(graph, id);
}

const char *print_test(Arena *arena, const OpTable *table, const TestGraph *graph,
                       const TestText *text)
{
    const Printer p = {arena, table, graph,
                       arena_alloc(arena, graph->tensors.count, sizeof(char *))};
    choose_names(&p);
    const char *body = "", *ending = "";
    if (graph->states_release || graph->release != table->release)
        body = arena_format(arena, "    release \"%s\"\n", release_text(arena, graph->release));
    for (size_t id = 0; id < graph->tensors.count; id++) {
        const TestTensor *tensor = graph->tensors.at[id];
        const char *comment = text->comments[id];
        body = arena_format(arena, "%s    %s = %s%s%s\n", body, p.names[id],
                            tensor->op ? print_node(&p, (int32_t)id) : print_leaf(&p, tensor),
                            comment ? " // " : "", comment ? comment : "");
        if (tensor->output)
            ending = arena_format(arena, "%s    output %s\n", ending, p.names[id]);
        if (needs_address(graph, id))
            ending = arena_format(arena, "%s    place %s = %" PRId64 "\n", ending, p.names[id],
                                  tensor->address);
    }
    return arena_format(arena, "test \"%s\" {\n%s%s    expect %s fires\n}", text->name, body,
                        ending, text->rule);
}
