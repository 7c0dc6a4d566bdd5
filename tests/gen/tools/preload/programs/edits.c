/* Allocates a graph once and computes it, edits one thing that ggml reads afresh on each run, and
 * computes it again.
 *
 *     edits scheduler|allocator EDIT FILE */
#include "tests/gen/tools/preload/programs/workbench.h"

#include <string.h>

typedef struct {
    Tensor *ring, *weight, *spare; /* leaves */
    Tensor *row, *sum, *norm, *scaled, *gate, *stored, *slot, *late, *shaped;
} Parts;

/* The store into the ring lies between the nodes of one group, and nothing orders it against the
 * group's read until a view moves. */
static Parts build(Workbench *w)
{
    struct ggml_context *c = w->context;
    Parts p = {.ring = new_leaf(w, 8), .weight = new_leaf(w, 1), .spare = new_leaf(w, 8)};
    p.row = ggml_view_2d(c, p.ring, WIDTH, 2, p.ring->nb[1], 0);
    p.slot = ggml_view_2d(c, p.ring, WIDTH, 2, p.ring->nb[1], 6 * p.ring->nb[1]);
    p.shaped = ggml_reshape_1d(c, p.weight, WIDTH);
    p.norm = ggml_rms_norm(c, p.row, 1e-3F);
    ggml_build_forward_expand(w->graph, p.norm);
    p.stored = ggml_cpy(c, new_leaf(w, 2), p.slot);
    ggml_build_forward_expand(w->graph, p.stored);
    p.scaled = add_output(w, ggml_mul(c, p.norm, p.shaped));
    p.sum = ggml_add(c, p.scaled, p.weight);
    p.gate = add_output(w, ggml_silu(c, p.sum));
    p.late = add_output(w, ggml_neg(c, p.gate));
    return p;
}

static void move_view(Tensor *view, size_t offset)
{
    view->view_offs = offset;
    view->data = (char *)view->view_src->data + offset;
}

static void replace_last_node(Workbench *w, const Parts *p)
{
    Tensor *other = ggml_sqr(w->context, p->gate);
    other->flags = p->late->flags;
    other->buffer = p->late->buffer;
    other->data = p->late->data;
    ggml_graph_nodes(w->graph)[ggml_graph_n_nodes(w->graph) - 1] = other;
}

static void shrink(const Parts *p)
{
    Tensor *chain[] = {p->row, p->norm, p->scaled, p->sum, p->gate, p->late};
    for (size_t i = 0; i < sizeof chain / sizeof *chain; i++)
        chain[i]->ne[1] = 1;
}

#define ON(name, ...)              \
    if (strcmp(edit, name) == 0) { \
        __VA_ARGS__;               \
        return;                    \
    }

static void apply(Workbench *w, const Parts *p, const char *edit)
{
    const size_t row_bytes = p->ring->nb[1];
    ON("param", memcpy(p->norm->op_params, &(float){4}, sizeof(float)))
    ON("op", p->sum->op = GGML_OP_SUB)
    ON("activation", p->gate->op_params[0] = GGML_UNARY_OP_TANH)
    ON("operand", p->sum->src[1] = p->row)
    ON("shape", shrink(p), move_view(p->row, row_bytes))
    ON("stride", p->row->nb[1] *= 2)
    ON("type", p->stored->type = GGML_TYPE_I32)
    ON("view", move_view(p->row, 2 * row_bytes))
    ON("view-data", p->row->data = (char *)p->row->data + row_bytes)
    ON("view-elsewhere", p->row->data = p->spare->data)
    ON("leaf-data", p->weight->data = p->spare->data)
    ON("store-onto-read", move_view(p->slot, 0), move_view(p->stored, 0))
    ON("node", replace_last_node(w, p))
    ON("threads", ggml_backend_cpu_set_n_threads(w->cpu, 2), move_view(p->row, row_bytes))
    if (strcmp(edit, "none") != 0)
        exit(2);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    Workbench w = open_workbench(argv[3]);
    const Parts p = build(&w);
    const bool scheduled = strcmp(argv[1], "scheduler") == 0;
    ggml_backend_sched_t scheduler = ggml_backend_sched_new(&w.cpu, NULL, 1, 64, false, false);
    ggml_gallocr_t allocator = ggml_gallocr_new(ggml_backend_cpu_buffer_type());
    if (!scheduled)
        ggml_gallocr_alloc_graph(allocator, w.graph);
    for (int turn = 0; turn < 2; turn++) {
        if (turn == 1)
            apply(&w, &p, argv[2]);
        expect_success(scheduled ? ggml_backend_sched_graph_compute(scheduler, w.graph)
                                 : ggml_backend_graph_compute(w.cpu, w.graph));
    }
    p.scaled->ne[1] = p.late->ne[1] = 2;
    write_result(&w, p.scaled);
    write_result(&w, p.late);
    write_result(&w, p.ring);
    ggml_gallocr_free(allocator);
    ggml_backend_sched_free(scheduler);
    return close_workbench(&w);
}
