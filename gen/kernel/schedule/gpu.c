/* The schedule of a GPU: a team of threads for each row, or for each chunk of one. A thread either
 * holds its few pieces of the row in registers, or loops along it. */
#include "gen/kernel/schedule/gpu_memory.h"

enum { FEW_SUBGROUPS = 8 }; /* whose parts are quicker to add up one by one than by shuffles */

typedef struct {
    GpuPiece piece;
    LoopExpr *loaded; /* by port, in held pieces */
    LoopExpr *kept;   /* by node, likewise */
} Share;

typedef struct {
    KernelLowering l;
    GpuMemory memory;
    LIST(Share) held;
    Share current;
} GpuLowering;

static LoopExpr load(KernelLowering *l, const Port *port)
{
    GpuLowering *g = (GpuLowering *)l;
    if (g->held.count > 0 && !port->terms)
        return g->current.loaded[port->index];
    return gpu_load(&g->memory, port, g->current.piece);
}

static LoopExpr sample(KernelLowering *l, const Port *port)
{
    return gpu_load_one(&((GpuLowering *)l)->memory, port);
}

/* If the pass that keeps a value was left out, nothing needs the value. */
static LoopExpr recall(KernelLowering *l, const Definition *kept)
{
    GpuLowering *g = (GpuLowering *)l;
    if (g->held.count > 0)
        return g->current.kept[kept->node->index];
    if (kept->reloaded)
        return load(l, kept->reloaded);
    const Pass *keeper;
    const int number = find_kept(l->kernel->placed, kept->node, &keeper);
    return loop_select(lower_guard(l, keeper->guard),
                       gpu_scratch(&g->memory, number, g->current.piece.column), loop_real(l->f, 0));
}

/* ---- Pieces in registers ---- */

/* All loads come first, so that they are in flight together. */
static void load_piece(GpuLowering *g, Share *share)
{
    const PassList *passes = &g->l.kernel->placed->passes;
    for (size_t i = 0; i < passes->count; i++)
        for (size_t k = 0; k < passes->at[i].reads.count; k++) {
            const Port *port = passes->at[i].reads.at[k];
            if (!port->terms && !share->loaded[port->index] && !(port_flags(&g->l, port) & SOLDER_WRITTEN))
                share->loaded[port->index] = loop_let(port->name, gpu_load(&g->memory, port, share->piece));
        }
}

static void hold_pieces(GpuLowering *g)
{
    const GpuMemory *m = &g->memory;
    const KernelIr *ir = g->l.kernel->ir;
    Arena *arena = g->l.f->arena;
    const LoopExpr lanes = like(m->team, m->schedule.lanes), across = times(m->team, lanes);
    const bool all_inside = loop_is(modulo(m->size[0], times(across, like(lanes, m->schedule.held))), 0);
    for (int i = 0; i < m->schedule.held; i++) {
        const LoopExpr column = loop_let(
            ir->columns->name, plus(plus(m->at[0], times(m->member, lanes)), times(like(lanes, i), across)));
        const LoopExpr inside =
            all_inside ? m->live : loop_let("inside", both(m->live, below(column, m->size[0])));
        Share share = {{column, inside},
                       arena_alloc(arena, ir->ports.count, sizeof(LoopExpr)),
                       arena_alloc(arena, ir->nodes.count, sizeof(LoopExpr))};
        load_piece(g, &share);
        APPEND(arena, &g->held, share);
    }
}

static void define_keeping(GpuLowering *g, const Pass *pass)
{
    KernelLowering *l = &g->l;
    const NodeList nodes = values_for_later(l->f->arena, pass);
    for (size_t i = 0; i < g->held.count; i++)
        for (size_t k = 0; k < nodes.count; k++)
            g->held.at[i].kept[nodes.at[k]->index] = loop_variable(
                l->f, suffixed(l, nodes.at[k]->name, "_kept"), VECTOR_OF(LOOP_F32), 0, loop_real(l->f, 0));
}

/* ---- Sweeps ---- */

static void leave_for_later(GpuLowering *g, const Pass *pass)
{
    KernelLowering *l = &g->l;
    const NodeList nodes = g->held.count > 0 ? values_for_later(l->f->arena, pass) : pass->kept;
    for (size_t i = 0; i < nodes.count; i++) {
        const LoopExpr value = lower_value(l, nodes.at[i]);
        const Pass *keeper;
        if (g->held.count > 0)
            loop_assign(g->current.kept[nodes.at[i]->index], value);
        else
            loop_store(gpu_scratch(&g->memory, find_kept(l->kernel->placed, nodes.at[i], &keeper),
                                   g->current.piece.column),
                       value, NULL);
    }
}

static void lower_piece(GpuLowering *g, const Pass *pass, const LoopExpr *partials)
{
    KernelLowering *l = &g->l;
    lower_elements(l, pass);
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        loop_assign(partials[i], loop_apply(node->operation, partials[i],
                                            lower_contribution(l, node, g->current.piece.inside)));
    }
    leave_for_later(g, pass);
    for (size_t i = 0; i < pass->stores.count; i++)
        gpu_store(&g->memory, pass->stores.at[i].port, g->current.piece,
                  lower_value(l, pass->stores.at[i].value));
}

static void sweep(GpuLowering *g, const Pass *pass, const LoopExpr *partials)
{
    for (size_t i = 0; i < g->held.count; i++) {
        g->current = g->held.at[i];
        lower_piece(g, pass, partials);
    }
    if (g->held.count > 0)
        return;
    const GpuMemory *m = &g->memory;
    const LoopExpr lanes = like(m->team, m->schedule.lanes);
    const LoopExpr end = loop_let(
        "end", loop_select(m->live, least(plus(m->at[0], m->span), m->size[0]), like(lanes, 0)));
    const LoopExpr column = loop_for(g->l.kernel->ir->columns->name,
                                     plus(m->at[0], times(m->member, lanes)), end, times(m->team, lanes), 0);
    g->current.piece = (GpuPiece){column, loop_truth(g->l.f, true)};
    lower_piece(g, pass, partials);
    loop_end(g->l.f);
}

/* ---- Reductions: across lanes, then a subgroup, then a workgroup ---- */

static LoopExpr combine_subgroups(GpuLowering *g, const Node *reduction, LoopExpr parts)
{
    const GpuMemory *m = &g->memory;
    const LoopExpr width = like(m->team, SOLDER_GPU_SUBGROUP), count = over(m->team, width);
    if (loop_is_constant(count) && count->integer <= FEW_SUBGROUPS) {
        LoopExpr total = loop_element(parts, like(count, 0));
        for (int i = 1; i < count->integer; i++)
            total = loop_apply(reduction->operation, total, loop_element(parts, like(count, i)));
        return total;
    }
    const LoopExpr lane = modulo(m->member, width);
    return loop_subgroup(
        suffixed(&g->l, reduction->name, "_all"), reduction->operation,
        loop_select(below(lane, count), loop_element(parts, lane), lower_neutral(&g->l, reduction)), width);
}

/* Each reduction has memory of its own, so one barrier is enough. */
static void reduce_workgroup(GpuLowering *g, const NodeList *reductions)
{
    KernelLowering *l = &g->l;
    const GpuMemory *m = &g->memory;
    const LoopExpr width = like(m->team, SOLDER_GPU_SUBGROUP);
    LoopExpr *parts = arena_alloc(l->f->arena, reductions->count, sizeof(LoopExpr));
    loop_if(below(width, m->team));
    loop_if(equal(modulo(m->member, width), like(width, 0)));
    for (size_t i = 0; i < reductions->count; i++) {
        const Node *node = reductions->at[i];
        parts[i] = loop_shared(l->f, suffixed(l, node->name, "_parts"), SCALAR_OF(LOOP_F32),
                               l->f->most_threads / SOLDER_GPU_SUBGROUP);
        loop_assign(loop_element(parts[i], over(m->member, width)), l->values[node->index]);
    }
    loop_end(l->f);
    loop_barrier(l->f);
    for (size_t i = 0; i < reductions->count; i++)
        loop_assign(l->values[reductions->at[i]->index], combine_subgroups(g, reductions->at[i], parts[i]));
    loop_end(l->f);
}

static void reduce(GpuLowering *g, const NodeList *reductions, const LoopExpr *partials)
{
    KernelLowering *l = &g->l;
    LoopExpr needed = loop_truth(l->f, false);
    for (size_t i = 0; i < reductions->count; i++) {
        const Node *node = reductions->at[i];
        l->values[node->index] = loop_variable(l->f, node->name, SCALAR_OF(LOOP_F32), 0,
                                               loop_across_lanes(node->operation, partials[i]));
        needed = loop_apply(OPERATOR_OR, needed, lower_guard(l, node->guard));
    }
    const LoopExpr width = least(g->memory.team, like(g->memory.team, SOLDER_GPU_SUBGROUP));
    loop_if(needed);
    for (size_t i = 0; i < reductions->count; i++) {
        const Node *node = reductions->at[i];
        const LoopExpr total = l->values[node->index];
        loop_assign(total, loop_subgroup(suffixed(l, node->name, "_near"), node->operation, total, width));
    }
    reduce_workgroup(g, reductions);
    loop_end(l->f);
}

static void lower_pass(GpuLowering *g, const Pass *pass)
{
    KernelLowering *l = &g->l;
    lower_definitions(l, &pass->before);
    define_keeping(g, pass);
    LoopExpr *partials = arena_alloc(l->f->arena, pass->reductions.count, sizeof(LoopExpr));
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        partials[i] = loop_variable(l->f, suffixed(l, node->name, "_lanes"), VECTOR_OF(LOOP_F32), 0,
                                    lower_neutral(l, node));
    }
    loop_if(lower_guard(l, pass->guard));
    sweep(g, pass, partials);
    loop_end(l->f);
    if (pass->reductions.count > 0)
        reduce(g, &pass->reductions, partials);
}

/* In place, one thread would overwrite a row's element that its team has yet to read. */
static void store_rows(GpuLowering *g)
{
    const KernelIr *ir = g->l.kernel->ir;
    lower_definitions(&g->l, &g->l.kernel->placed->after);
    bool in_place = false;
    for (size_t i = 0; i < ir->stores.count; i++)
        in_place |= ir->stores.at[i].port->domain == DOMAIN_ROWS &&
                    ir->stores.at[i].port->array->binding->reuses.count > 0;
    if (in_place)
        loop_barrier(g->l.f);
    for (size_t i = 0; i < ir->stores.count; i++)
        if (ir->stores.at[i].port->domain == DOMAIN_ROWS)
            gpu_store_one(&g->memory, ir->stores.at[i].port, lower_value(&g->l, ir->stores.at[i].value));
}

LoopFunction *schedule_for_gpu(Arena *arena, const KernelInterface *kernel,
                               solder_gpu_schedule schedule, const void *known)
{
    LoopFunction *f = loop_function(arena, schedule.lanes, SOLDER_GPU_MOST_THREADS, known);
    GpuLowering g = {.l = {f, kernel, load, sample, .recall = recall}};
    g.memory = gpu_memory_start(&g.l, schedule);
    if (loop_is_constant(g.memory.threads))
        f->most_threads = (int)g.memory.threads->integer;
    hold_pieces(&g);
    for (size_t i = 0; i < kernel->placed->passes.count; i++) {
        start_pass_paragraph(&g.l, i);
        lower_pass(&g, &kernel->placed->passes.at[i]);
    }
    store_rows(&g);
    loop_finish(f);
    return f;
}
