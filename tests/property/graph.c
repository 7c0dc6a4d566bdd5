#include "tests/property/graph.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const OpFacts OPS[OP_COUNT] = {
    [LEAF] = {"leaf", 0, NONE, 0},
    [VIEW] = {"view", 1, NONE, 0},
    [PERMUTE] = {"permute", 1, NONE, 0},
    [RESHAPE] = {"reshape", 1, NONE, 0},
    [TRANSPOSE] = {"transpose", 1, NONE, 0},
    [NEG] = {"neg", 1, NONE, 0},
    [SCALE] = {"scale", 1, NONE, 0},
    [NORM] = {"norm", 1, NONE, 0},
    [ADD] = {"add", 2, NONE, 0},
    [MUL] = {"mul", 2, NONE, 0},
    [SUB] = {"sub", 2, NONE, 0},
    [ROPE] = {"rope", 2, NONE, 0},
    [CPY] = {"cpy", 2, 1, 0},
    [SET_ROWS] = {"set_rows", 3, 2, 0},
    [STEP] = {"step", 2, NONE, BIT(1)},
    [CUSTOM] = {"custom", 1, NONE, BIT(0)},
    [STRANGER] = {"stranger", 2, NONE, BIT(0) | BIT(1)},
};

Window packed_window(int size, int64_t ne0, int64_t ne1, int64_t ne2)
{
    return (Window){.ne = {ne0, ne1, ne2, 1},
                    .nb = {size, size * ne0, size * ne0 * ne1, size * ne0 * ne1 * ne2},
                    .size = size};
}

int64_t window_bytes(const Window *window)
{
    int64_t bytes = window->size;
    for (int axis = 0; axis < RANK; axis++) {
        if (window->ne[axis] == 0)
            return 0;
        bytes += (window->ne[axis] - 1) * window->nb[axis];
    }
    return bytes;
}

static bool same_strides(const Window *a, const Window *b)
{
    for (int axis = 0; axis < RANK; axis++)
        if (a->ne[axis] > 1 && a->nb[axis] != b->nb[axis])
            return false;
    return true;
}

bool is_contiguous(const Window *window)
{
    const Window packed = packed_window(window->size, window->ne[0], window->ne[1], window->ne[2]);
    return same_strides(window, &packed);
}

bool same_shape(const Window *a, const Window *b)
{
    return memcmp(a->ne, b->ne, sizeof a->ne) == 0;
}

bool same_layout(const Window *a, const Window *b)
{
    if (a->size != b->size || window_bytes(a) != window_bytes(b))
        return false;
    return (is_contiguous(a) && is_contiguous(b)) || (same_shape(a, b) && same_strides(a, b));
}

bool tensor_contains(const Tensor *outer, const Tensor *inner)
{
    return outer->base == inner->base &&
           (outer->cells == inner->cells ||
            (outer->cells == outer->span && !(inner->cells & ~outer->cells)));
}

static Cells run_of(int64_t offset, int64_t bytes)
{
    return bytes == 0 ? 0 : UINT64_MAX >> (MAX_CELLS - bytes / CELL) << offset / CELL;
}

static Cells cells_of(const Window *window)
{
    if (window_bytes(window) == 0)
        return 0;
    Cells cells = run_of(window->offset, window->size);
    for (int axis = 0; axis < RANK; axis++)
        for (int64_t i = 1; i < window->ne[axis]; i++)
            cells |= cells << window->nb[axis] / CELL;
    return cells;
}

static void note_accesses(Graph *graph, Tensor *node, solder_id id)
{
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (node->src[i] != NONE && i != OPS[node->op].destination && graph->at[node->src[i]].cells)
            node->reads |= BIT(i);
    node->writes = node->reads & OPS[node->op].written;
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (node->writes & BIT(i))
            graph->at[graph->at[node->src[i]].base].rewritten = true;
    if (node->base != id)
        graph->at[node->base].rewritten = true;
}

solder_id graph_append(Graph *graph, Tensor tensor)
{
    const solder_id id = graph->count++;
    const bool is_view_op = BIT(tensor.op) & VIEW_OPS;
    tensor.base = tensor.base == NONE ? id : tensor.base;
    tensor.origin = is_view_op ? graph->at[tensor.src[0]].origin : id;
    tensor.cells = cells_of(&tensor.window);
    tensor.span = run_of(tensor.window.offset, window_bytes(&tensor.window));
    tensor.computes =
        tensor.op != LEAF && !is_view_op && tensor.cells && !(tensor.flags & SOLDER_SKIP);
    tensor.rewritten = false;
    tensor.reads = tensor.writes = 0;
    graph->at[id] = tensor;
    if (tensor.computes)
        note_accesses(graph, &graph->at[id], id);
    return id;
}

static const char *type_name(const Tensor *tensor)
{
    return tensor->window.size == 4 ? "f32" : "f16";
}

solder_graph *graph_export(const Graph *graph, const solder_dialect *dialect)
{
    solder_graph *made = solder_graph_create(dialect, "random", 0, NULL);
    for (solder_id id = 0; id < graph->count; id++) {
        const Tensor *t = &graph->at[id];
        const solder_tensor_info info = {
            .size = sizeof info,
            .op = t->op == LEAF ? SOLDER_OP_LEAF : solder_dialect_find_op(dialect, OPS[t->op].name),
            .type = solder_dialect_find_type(dialect, type_name(t)),
            .flags = t->flags | (t->base == id ? SOLDER_PLACED : SOLDER_VIEW),
            .rank = RANK,
            .ne = t->window.ne,
            .nb = t->window.nb,
            .src = t->src,
            .src_count = MAX_OPERANDS,
            .params = t->params,
            .param_count = sizeof t->params / sizeof *t->params,
            .base = t->base,
            .offset = t->window.offset,
            .buffer = t->buffer,
            .address = t->address,
            .padded_bytes = t->padded_bytes};
        solder_error error;
        if (solder_graph_add(made, &info, &error) != SOLDER_OK) {
            fprintf(stderr, "a random graph is invalid: %s\n", error.message);
            abort();
        }
    }
    return made;
}

static void print_axes(const char *label, const int64_t *axes, FILE *out)
{
    fprintf(out, "%s[%" PRId64 ", %" PRId64 ", %" PRId64 "]", label, axes[0], axes[1], axes[2]);
}

static void print_tensor(const Tensor *t, solder_id id, FILE *out)
{
    fprintf(out, "%4d = %s(", id, OPS[t->op].name);
    for (int i = 0; i < MAX_OPERANDS && t->src[i] != NONE; i++)
        fprintf(out, "%s%d", i ? ", " : "", t->src[i]);
    fprintf(out, ") %s", type_name(t));
    print_axes("", t->window.ne, out);
    if (!is_contiguous(&t->window))
        print_axes(" nb ", t->window.nb, out);
    if (t->base == id)
        fprintf(out, " at %d:%" PRId64 "+%" PRId64, t->buffer, t->address, t->padded_bytes);
    else
        fprintf(out, " in %d+%" PRId64, t->base, t->window.offset);
    if (t->params[0] || t->params[1])
        fprintf(out, " params %d %d", t->params[0], t->params[1]);
    fprintf(out, "%s%s%s%s\n", t->flags & SOLDER_INPUT ? " input" : "",
            t->flags & SOLDER_OUTPUT ? " output" : "", t->flags & SOLDER_SKIP ? " skip" : "",
            t->flags & SOLDER_RESERVED ? " reserved" : "");
}

void graph_print(const Graph *graph, FILE *out)
{
    for (solder_id id = 0; id < graph->count; id++)
        print_tensor(&graph->at[id], id, out);
}
