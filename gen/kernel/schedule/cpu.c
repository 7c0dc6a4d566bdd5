/* The schedule of a CPU: a slab's rows in turn, and each pass along a row in whole vectors and one
 * partial one. <solder/generated/cpu_driver.h> makes every operand rows of contiguous floats. */
#include "gen/kernel/node.h"
#include "gen/kernel/schedule/lower.h"

enum {
    TILE =
        1024, /* elements that are summed before they join the total, so a long row loses little */
    FEW_OPERANDS = 4,
    TINY = 6 /* operations beside which the loop itself takes a good share of the time */
};

static const LoopRecord SLAB = LOOP_RECORD(solder_cpu_slab);
static const LoopField ROWS = LOOP_FIELD(solder_cpu_slab, rows, LOOP_I64),
                       COLUMNS = LOOP_FIELD(solder_cpu_slab, columns, LOOP_I64),
                       SCRATCH = LOOP_FIELD(solder_cpu_slab, scratch, LOOP_BUFFER),
                       SCRATCH_STRIDE = LOOP_FIELD(solder_cpu_slab, scratch_stride, LOOP_I64);

static const LoopRecord OPERAND = LOOP_RECORD(solder_cpu_operand);
static const LoopField COUNT = LOOP_FIELD(solder_cpu_operand, count, LOOP_I64),
                       FORMAT = LOOP_FIELD(solder_cpu_operand, format, LOOP_I64);
static const LoopField DATA = LOOP_FIELD(solder_cpu_operand, data, LOOP_BUFFER),
                       ROW_STRIDE = LOOP_FIELD(solder_cpu_operand, row_stride, LOOP_I64),
                       MASK = LOOP_FIELD(solder_cpu_operand, mask, LOOP_I64),
                       AHEAD = LOOP_FIELD(solder_cpu_operand, ahead, LOOP_I64),
                       STREAMS = LOOP_FIELD(solder_cpu_operand, streams, LOOP_I64);

/* Copies of an operand's fields, which a store might otherwise be taken to change. */
typedef struct {
    LoopExpr row, mask, ahead, streams;
} Stream;

typedef struct {
    KernelLowering l;
    const LoopArgument *slab, **operands;
    Stream *streams;          /* by port */
    LoopExpr *scratch, *last; /* by node that is kept: its row, and its partial vector */
    LoopExpr *shuffled;       /* by NODE_SHUFFLE: the row in which it looks */
    LoopExpr *shared, *ready; /* by node that rows share: its row, and its current vector */
    LoopExpr columns, whole;  /* a row's elements, and those in whole vectors */
    LoopExpr column, count;   /* the current vector; `count` is NULL if it is whole */
} CpuLowering;

static LoopExpr slab_field(CpuLowering *c, const LoopField *field)
{
    return loop_argument(c->l.f, c->slab, NULL, field, NULL);
}

static LoopExpr operand_field(CpuLowering *c, const Port *port, const LoopField *field)
{
    return loop_argument(c->l.f, c->operands[port->index], c->l.term, field, NULL);
}

/* ---- Operands ---- */

static LoopExpr row_start(CpuLowering *c, const Port *port, LoopExpr row)
{
    return plus(operand_field(c, port, &DATA), times(row, operand_field(c, port, &ROW_STRIDE)));
}

static void start_stream(CpuLowering *c, const Port *port, LoopExpr row)
{
    KernelLowering *l = &c->l;
    Stream *stream = &c->streams[port->index];
    const char *name = suffixed(l, port->name, "_row");
    if (port->terms) {
        stream->row = loop_variable(l->f, name, SCALAR_OF(LOOP_BUFFER), port->terms->most, NULL);
        LOOP_REPEAT (term, port->terms->name, lower_term_count(l, port->terms)) {
            l->term = term.index;
            loop_assign(loop_element(stream->row, l->term), row_start(c, port, row));
        }
        return;
    }
    stream->row = loop_let(name, row_start(c, port, row));
    stream->mask = loop_let_first(suffixed(l, port->name, "_mask"), operand_field(c, port, &MASK));
    stream->ahead =
        loop_let_first(suffixed(l, port->name, "_ahead"), operand_field(c, port, &AHEAD));
    const LoopExpr streams = operand_field(c, port, &STREAMS);
    stream->streams =
        loop_let_first(suffixed(l, port->name, "_streams"), unequal(streams, like(streams, 0)));
}

static LoopExpr current_vector(KernelLowering *l, const Port *port)
{
    CpuLowering *c = (CpuLowering *)l;
    const Stream *stream = &c->streams[port->index];
    LoopExpr column = c->column;
    if (port_flags(l, port) & SOLDER_MASKED)
        column = masked(column, port->terms ? operand_field(c, port, &MASK) : stream->mask);
    return loop_load(SOLDER_F32, true, loop_element(stream->row, l->term), column, c->count);
}

static LoopExpr first_of_row(KernelLowering *l, const Port *port)
{
    CpuLowering *c = (CpuLowering *)l;
    return loop_load(SOLDER_F32, false, c->streams[port->index].row, like(c->columns, 0), NULL);
}

static LoopExpr scratch_vector(CpuLowering *c, const Node *node)
{
    return loop_load(SOLDER_F32, true, c->scratch[node->index], c->column, NULL);
}

/* A partial vector stays in a register, since a load would have to wait for its masked store. */
static LoopExpr recall(KernelLowering *l, const Definition *kept)
{
    CpuLowering *c = (CpuLowering *)l;
    if (c->count)
        return c->last[kept->node->index];
    return kept->reloaded ? current_vector(l, kept->reloaded) : scratch_vector(c, kept->node);
}

static LoopExpr gather(KernelLowering *l, const Node *node, LoopExpr numbers)
{
    CpuLowering *c = (CpuLowering *)l;
    if (node->kind == NODE_SHUFFLE)
        return loop_intrinsic(INTRINSIC_LOOK_UP, c->shuffled[node->index], numbers, c->columns,
                              loop_format(l->f, SOLDER_F32));
    return loop_intrinsic(INTRINSIC_LOOK_UP, operand_field(c, node->port, &DATA), numbers,
                          operand_field(c, node->port, &COUNT),
                          operand_field(c, node->port, &FORMAT));
}

static void leave_for_later(CpuLowering *c, const Pass *pass)
{
    KernelLowering *l = &c->l;
    const NodeList nodes = c->count ? values_for_later(l->f->arena, pass) : pass->kept;
    for (size_t i = 0; i < nodes.count; i++)
        if (c->count)
            loop_assign(c->last[nodes.at[i]->index], lower_value(l, nodes.at[i]));
        else
            loop_store(scratch_vector(c, nodes.at[i]), lower_value(l, nodes.at[i]), NULL);
}

static void store_results(CpuLowering *c, const Pass *pass)
{
    leave_for_later(c, pass);
    for (size_t i = 0; i < pass->shuffles.count; i++) {
        const Node *node = pass->shuffles.at[i];
        loop_store(loop_load(SOLDER_F32, true, c->shuffled[node->index], c->column, NULL),
                   lower_value(&c->l, node->operands[0]), NULL);
    }
    for (size_t i = 0; i < pass->stores.count; i++) {
        const Store *store = &pass->stores.at[i];
        const LoopExpr streams = c->streams[store->port->index].streams;
        loop_store(current_vector(&c->l, store->port), lower_value(&c->l, store->value),
                   c->count || store->reloaded ? NULL : streams);
    }
}

/* Memory would be idle while the later passes work on a row that is in the cache, so the last one
 * fetches what the first will read of the next row. */
static void prefetch(CpuLowering *c, const Pass *pass)
{
    const PassList *passes = &c->l.kernel->placed->passes;
    const Pass *first = &passes->at[0];
    if (pass == first || pass != &passes->at[passes->count - 1])
        return;
    for (size_t i = 0; i < first->reads.count; i++) {
        const Stream *stream = &c->streams[first->reads.at[i]->index];
        if (stream->ahead)
            loop_prefetch(
                loop_load(SOLDER_F32, true, stream->row, plus(c->column, stream->ahead), NULL));
    }
}

/* ---- Values that rows share. They lie in the last rows of the scratch. ---- */

static LoopExpr shared_vector(CpuLowering *c, const Node *node)
{
    return loop_load(SOLDER_F32, true, c->shared[node->index], c->column, NULL);
}

static LoopExpr scratch_by_number(CpuLowering *c, const char *name, int64_t number)
{
    return loop_let_first(name,
                          plus(slab_field(c, &SCRATCH),
                               times(like(c->columns, number), slab_field(c, &SCRATCH_STRIDE))));
}

static LoopExpr has_last_rows_coordinates(CpuLowering *c, const NodeList *sources, LoopExpr row)
{
    LoopExpr same = below(like(row, 0), row);
    for (size_t i = 0; i < sources->count; i++) {
        const Node *node = sources->at[i];
        if (node->kind != NODE_LOAD)
            continue;
        const LoopExpr stride = operand_field(c, node->port, &ROW_STRIDE);
        const LoopExpr start =
            loop_let(suffixed(&c->l, node->port->name, "_before"),
                     row_start(c, node->port, greatest(minus(row, like(row, 1)), like(row, 0))));
        const LoopExpr last = loop_load(SOLDER_F32, false, start, like(row, 0), NULL);
        same = loop_select(same,
                           node_is_per_element(node) ? equal(stride, like(stride, 0))
                                                     : equal(last, first_of_row(&c->l, node->port)),
                           loop_truth(c->l.f, false));
    }
    return same;
}

/* Coordinates come from buffers, so the last vector can be a whole one. */
static void share_positional(CpuLowering *c, LoopExpr row)
{
    KernelLowering *l = &c->l;
    const Positional *p = &l->kernel->placed->positional;
    if (p->shared.count == 0)
        return;
    loop_paragraph(l->f, "What follows from the coordinates alone.");
    loop_if(negation(has_last_rows_coordinates(c, &p->sources, row)));
    c->count = NULL;
    c->column = loop_for("column", like(row, 0), c->columns, loop_builtin(l->f, BUILTIN_LANES), 0);
    for (size_t i = 0; i < p->sources.count; i++) {
        const Node *node = p->sources.at[i];
        l->values[node->index] = NULL;
        l->values[node->index] = loop_let(suffixed(l, node->name, "_part"), lower_value(l, node));
    }
    for (size_t i = 0; i < p->shared.count; i++) {
        const Node *node = p->shared.at[i];
        c->shared[node->index] = scratch_by_number(c, suffixed(l, node->name, "_shared"),
                                                   l->kernel->info.kept - 1 - (int64_t)i);
        loop_store(shared_vector(c, node), lower_vector(l, node), NULL);
    }
    loop_end(l->f);
    loop_end(l->f);
    for (size_t i = 0; i < p->sources.count; i++)
        l->values[p->sources.at[i]->index] = NULL;
}

static void compute_elements(CpuLowering *c, const Pass *pass)
{
    KernelLowering *l = &c->l;
    const NodeList *shared = &l->kernel->placed->positional.shared;
    lower_forget_elements(l);
    for (size_t i = 0; i < shared->count; i++)
        l->values[shared->at[i]->index] = c->ready[shared->at[i]->index] =
            shared_vector(c, shared->at[i]);
    l->ready = c->ready;
    lower_definitions(l, &pass->body);
}

/* ---- Passes ---- */

static bool is_tiny(const KernelIr *ir)
{
    int size = 0;
    for (size_t i = 0; i < ir->nodes.count; i++) {
        const Node *node = ir->nodes.at[i];
        if (node_is_per_element(node))
            size += node_calls_function(node) || node->kind == NODE_FOLD ? TINY : 1;
    }
    return size < TINY;
}

/* One vector for each of a pass's reductions. */
static LoopExpr *new_accumulators(KernelLowering *l, const Pass *pass, const char *suffix)
{
    LoopExpr *vectors = arena_alloc(l->f->arena, pass->reductions.count, sizeof(LoopExpr));
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        vectors[i] = loop_variable(l->f, suffixed(l, node->name, suffix), VECTOR_OF(LOOP_F32), 0,
                                   lower_neutral(l, node));
    }
    return vectors;
}

/* Two accumulators alternate, so that no iteration waits for the one before. A reduction of an op
 * that did not match is skipped, since the branch costs less than its arithmetic. */
static void sweep_vectors(CpuLowering *c, const Pass *pass, LoopExpr start, LoopExpr end,
                          const LoopExpr *totals)
{
    KernelLowering *l = &c->l;
    const LoopExpr *older = new_accumulators(l, pass, "_older");
    const LoopExpr *newer = new_accumulators(l, pass, "_newer");
    c->count = NULL;
    c->column = loop_for("column", start, end, loop_builtin(l->f, BUILTIN_LANES),
                         is_tiny(l->kernel->ir) ? 4 : 0);
    prefetch(c, pass);
    compute_elements(c, pass);
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        loop_if(lower_guard(l, node->guard == pass->guard ? NULL : node->guard));
        const LoopExpr next =
            loop_let(suffixed(l, node->name, "_next"),
                     loop_apply(node->operation, older[i], lower_vector(l, node->operands[0])));
        loop_assign(older[i], newer[i]);
        loop_assign(newer[i], next);
        loop_end(l->f);
    }
    store_results(c, pass);
    loop_end(l->f);
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Operator op = pass->reductions.at[i]->operation;
        loop_assign(totals[i], loop_apply(op, totals[i], loop_apply(op, older[i], newer[i])));
    }
}

static void sweep_tiles(CpuLowering *c, const Pass *pass, const LoopExpr *totals)
{
    const LoopExpr zero = like(c->whole, 0), size = like(c->whole, TILE);
    if (pass->reductions.count == 0) {
        sweep_vectors(c, pass, zero, c->whole, totals);
        return;
    }
    const LoopExpr tile = loop_for("tile", zero, c->whole, size, 0);
    sweep_vectors(c, pass, tile, loop_let("tile_end", least(plus(tile, size), c->whole)), totals);
    loop_end(c->l.f);
}

static void sweep_last_vector(CpuLowering *c, const Pass *pass, const LoopExpr *totals)
{
    KernelLowering *l = &c->l;
    loop_if(loop_is(c->whole, 0) ? loop_truth(l->f, true) : below(c->whole, c->columns));
    c->column = c->whole;
    c->count = loop_let("left", minus(c->columns, c->whole));
    compute_elements(c, pass);
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        loop_assign(totals[i], loop_apply(node->operation, totals[i],
                                          lower_contribution(l, node, loop_first_lanes(c->count))));
    }
    store_results(c, pass);
    loop_end(l->f);
}

static LoopExpr scratch_row(CpuLowering *c, const Node *node, bool as_shuffle)
{
    const Pass *keeper;
    return scratch_by_number(c, suffixed(&c->l, node->name, as_shuffle ? "_row" : "_kept"),
                             find_kept(c->l.kernel->placed, node, as_shuffle, &keeper));
}

static void define_keeping(CpuLowering *c, const Pass *pass)
{
    KernelLowering *l = &c->l;
    const NodeList nodes = values_for_later(l->f->arena, pass);
    for (size_t i = 0; i < nodes.count; i++)
        c->last[nodes.at[i]->index] = loop_variable(l->f, suffixed(l, nodes.at[i]->name, "_last"),
                                                    VECTOR_OF(LOOP_F32), 0, loop_real(l->f, 0));
    for (size_t i = 0; i < pass->kept.count; i++)
        c->scratch[pass->kept.at[i]->index] = scratch_row(c, pass->kept.at[i], false);
    for (size_t i = 0; i < pass->shuffles.count; i++)
        c->shuffled[pass->shuffles.at[i]->index] = scratch_row(c, pass->shuffles.at[i], true);
}

static void lower_pass(CpuLowering *c, const Pass *pass)
{
    KernelLowering *l = &c->l;
    lower_definitions(l, &pass->before);
    define_keeping(c, pass);
    const LoopExpr *totals = new_accumulators(l, pass, "_lanes");
    loop_if(lower_guard(l, pass->guard));
    if (!loop_is(c->whole, 0))
        sweep_tiles(c, pass, totals);
    sweep_last_vector(c, pass, totals);
    loop_end(l->f);
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        l->values[node->index] = loop_let(
            node->name, lower_if_needed(l, node, loop_across_lanes(node->operation, totals[i])));
    }
}

static void lower_row(CpuLowering *c, LoopExpr row)
{
    KernelLowering *l = &c->l;
    const KernelInterface *kernel = l->kernel;
    for (size_t i = 0; i < kernel->ports.count; i++)
        if (kernel->info.ports[i].flags & (SOLDER_SWEPT | SOLDER_SAMPLED))
            start_stream(c, kernel->ports.at[i], row);
    share_positional(c, row);
    for (size_t i = 0; i < kernel->placed->passes.count; i++) {
        start_pass_paragraph(l, i);
        lower_pass(c, &kernel->placed->passes.at[i]);
    }
    lower_definitions(l, &kernel->placed->after);
    for (size_t i = 0; i < kernel->ir->stores.count; i++) {
        const Store *store = &kernel->ir->stores.at[i];
        if (store->port->domain == DOMAIN_ROWS)
            loop_store(first_of_row(l, store->port), lower_value(l, store->value), NULL);
    }
}

static void lower_rows(CpuLowering *c, LoopExpr rows)
{
    lower_row(c, loop_for(c->l.kernel->ir->rows->name, like(rows, 0), rows, like(rows, 1), 0));
    loop_end(c->l.f);
}

/* In a larger kernel, entering the empty loops takes a small share of a row's time. */
static bool is_worth_a_short_path(const KernelInterface *kernel)
{
    return kernel->placed->passes.count > 1 && kernel->info.used_instances <= FEW_OPERANDS;
}

LoopFunction *schedule_for_cpu(Arena *arena, const KernelInterface *kernel)
{
    LoopFunction *f = loop_function(arena, 0, 0);
    const KernelIr *ir = kernel->ir;
    CpuLowering c = {{f, kernel, current_vector, first_of_row, recall, .gather = gather},
                     .streams = arena_alloc(arena, ir->ports.count, sizeof(Stream)),
                     .scratch = arena_alloc(arena, ir->nodes.count, sizeof(LoopExpr)),
                     .shared = arena_alloc(arena, ir->nodes.count, sizeof(LoopExpr)),
                     .ready = arena_alloc(arena, ir->nodes.count, sizeof(LoopExpr)),
                     .shuffled = arena_alloc(arena, ir->nodes.count, sizeof(LoopExpr)),
                     .last = arena_alloc(arena, ir->nodes.count, sizeof(LoopExpr))};
    c.slab = loop_declare(f, (LoopArgument){"slab", .record = &SLAB});
    c.operands = declare_ports(&c.l, kernel->info.used_instances, &kernel->port_names,
                               (LoopArgument){.record = &OPERAND});
    lower_start(&c.l);

    c.columns = loop_let_first("columns", slab_field(&c, &COLUMNS));
    c.whole = loop_let_first(
        "whole",
        masked(c.columns, loop_apply(OPERATOR_NEGATE, loop_builtin(f, BUILTIN_LANES), NULL)));
    const LoopExpr rows = loop_let_first("rows", slab_field(&c, &ROWS));
    loop_paragraph(f, "");
    if (is_worth_a_short_path(kernel)) {
        const LoopExpr whole = c.whole;
        loop_paragraph(f, "Rows that are shorter than a vector.");
        loop_if(equal(whole, like(whole, 0)));
        c.whole = like(whole, 0);
        lower_rows(&c, rows);
        loop_else(f);
        c.whole = whole;
        lower_rows(&c, rows);
        loop_end(f);
    } else {
        lower_rows(&c, rows);
    }
    loop_finish(f);
    return f;
}
