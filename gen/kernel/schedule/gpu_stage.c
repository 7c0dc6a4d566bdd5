#include "gen/kernel/schedule/gpu_stage.h"

#include "gen/kernel/node.h"

enum { FEW_SUBGROUPS = 8 }; /* whose parts are quicker to add up one by one than by shuffles */

static bool is_on_chip(const GpuStage *g, const Port *port)
{
    return g->on_chip && port->array && port->array->is_temporary && !port->is_map;
}

static LoopExpr load(KernelLowering *l, const Port *port)
{
    GpuStage *g = (GpuStage *)l;
    if (is_on_chip(g, port))
        return g->on_chip->load(g->on_chip->context, port->array->slot, g->current.piece);
    if (g->held.count > 0 && !port->terms)
        return g->current.loaded[port->index];
    return gpu_load(&g->memory, port, g->current.piece);
}

static LoopExpr sample(KernelLowering *l, const Port *port)
{
    return gpu_load_one(&((GpuStage *)l)->memory, port);
}

/* Where a row that is shuffled holds a column. */
static LoopExpr shuffled_place(GpuStage *g, const Node *node, LoopExpr column, const Pass **keeper)
{
    const int number = find_kept(g->l.kernel->placed, node, true, keeper);
    if (g->held.count == 0)
        return gpu_scratch(&g->memory, number, column);
    const LoopExpr start =
        times(g->memory.team.first_thread, like(column, g->memory.schedule.held));
    return loop_element(g->rows[node->index], plus(start, column));
}

static LoopExpr gather(KernelLowering *l, const Node *node, LoopExpr number)
{
    GpuStage *g = (GpuStage *)l;
    if (node->kind == NODE_LOOKUP)
        return gpu_look_up(&g->memory, node->port, number);
    const Pass *keeper;
    const LoopExpr value =
        shuffled_place(g, node, loop_convert(number, SCALAR_OF(LOOP_I32)), &keeper);
    const LoopExpr exists = both(g->current.piece.inside, is_in_range(number, g->memory.size[0]));
    return loop_select(both(lower_guard(l, node->guard), exists), value, like(value, 0));
}

/* If the pass that keeps a value was left out, nothing needs the value. */
static LoopExpr recall(KernelLowering *l, const Definition *kept)
{
    GpuStage *g = (GpuStage *)l;
    if (g->held.count > 0)
        return g->current.kept[kept->node->index];
    if (kept->reloaded)
        return load(l, kept->reloaded);
    const Pass *keeper;
    const int number = find_kept(l->kernel->placed, kept->node, false, &keeper);
    return loop_select(both(lower_guard(l, keeper->guard), g->current.piece.inside),
                       gpu_scratch(&g->memory, number, g->current.piece.column),
                       loop_real(l->f, 0));
}

/* ---- Pieces in registers ---- */

static void load_piece(GpuStage *g, const HeldPiece *held, const Pass *pass, bool early)
{
    for (size_t k = 0; k < pass->reads.count; k++) {
        const Port *port = pass->reads.at[k];
        if (!port->terms && !held->loaded[port->index] && !is_on_chip(g, port) &&
            !(port_flags(&g->l, port) & SOLDER_WRITTEN) &&
            gpu_port_is_early(&g->memory, port) == early)
            held->loaded[port->index] =
                loop_let(port->name, gpu_load(&g->memory, port, held->piece));
    }
}

static void load_for_pass(GpuStage *g, const Pass *pass)
{
    for (size_t i = 0; i < g->held.count; i++)
        load_piece(g, &g->held.at[i], pass, false);
}

/* By node: whether it needs nothing that an earlier kernel, or another thread, gives. */
static const bool *find_early_nodes(const GpuStage *g)
{
    const NodeList *nodes = &g->l.kernel->ir->nodes;
    bool *early = arena_alloc(g->l.f->arena, nodes->count, sizeof *early);
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = nodes->at[i];
        early[i] = node_first_operand(node) == 0 && !node_is_per_term(node) &&
                   gpu_port_is_early(&g->memory, node->port);
        for (size_t k = 0; k < MAX_NODE_OPERANDS && node->operands[k]; k++)
            early[i] &= early[node->operands[k]->index];
    }
    return early;
}

static void compute_early(GpuStage *g, const bool *early, const Body *body)
{
    for (size_t i = 0; i < body->definitions.count; i++) {
        const Definition *definition = &body->definitions.at[i];
        const Node *node = definition->node;
        if (early[node->index] &&
            (g->current.ready[node->index] || !(definition->reloaded || definition->recalled))) {
            lower_definition(&g->l, definition);
            g->current.ready[node->index] = g->l.values[node->index];
        } else if (definition->bodies[1] && !node->operands[0]->axis) {
            const LoopExpr test = lower_value(&g->l, node->operands[0]);
            if (loop_is_constant(test))
                compute_early(g, early, definition->bodies[test->integer ? 0 : 1]);
        }
    }
}

static void take_piece(GpuStage *g, HeldPiece held)
{
    g->current = held;
    g->l.ready = held.ready;
}

static void hold_pieces(GpuStage *g)
{
    const GpuMemory *m = &g->memory;
    const KernelIr *ir = g->l.kernel->ir;
    const PassList *passes = &g->l.kernel->placed->passes;
    Arena *arena = g->l.f->arena;
    const bool *early = find_early_nodes(g);
    const LoopExpr lanes = like(m->team.size, m->schedule.lanes),
                   across = times(m->team.size, lanes);
    for (int i = 0; i < m->schedule.held; i++) {
        const LoopExpr column =
            loop_let(ir->columns->name, plus(plus(m->team.at[0], times(m->team.member, lanes)),
                                             times(like(lanes, i), across)));
        const LoopExpr inside =
            m->team.is_full ? m->team.live
                            : loop_let("inside", both(m->team.live, below(column, m->team.end)));
        const HeldPiece held = {{column, inside},
                                arena_alloc(arena, ir->ports.count, sizeof(LoopExpr)),
                                arena_alloc(arena, ir->nodes.count, sizeof(LoopExpr)),
                                arena_alloc(arena, ir->nodes.count, sizeof(LoopExpr))};
        APPEND(arena, &g->held, held);
        for (size_t k = 0; k < passes->count; k++)
            load_piece(g, &held, &passes->at[k], true);
        take_piece(g, held);
        for (size_t k = 0; k < passes->count && m->is_early; k++) {
            lower_forget_elements(&g->l);
            compute_early(g, early, &passes->at[k].before);
            compute_early(g, early, &passes->at[k].body);
        }
    }
}

static void define_keeping(GpuStage *g, const Pass *pass)
{
    KernelLowering *l = &g->l;
    const NodeList nodes = values_for_later(l->f->arena, pass);
    for (size_t i = 0; i < pass->shuffles.count && g->held.count > 0; i++)
        g->rows[pass->shuffles.at[i]->index] =
            loop_shared(l->f, suffixed(l, pass->shuffles.at[i]->name, "_row"), SCALAR_OF(LOOP_F32),
                        l->f->most_threads * g->memory.schedule.held);
    for (size_t i = 0; i < g->held.count; i++)
        for (size_t k = 0; k < nodes.count; k++)
            g->held.at[i].kept[nodes.at[k]->index] =
                loop_variable(l->f, suffixed(l, nodes.at[k]->name, "_kept"), VECTOR_OF(LOOP_F32), 0,
                              loop_real(l->f, 0));
}

/* ---- Sweeps ---- */

static void store_scratch(const GpuStage *g, LoopExpr place, LoopExpr value)
{
    loop_if(g->current.piece.inside);
    loop_store(place, value, NULL);
    loop_end(g->l.f);
}

static void leave_for_later(GpuStage *g, const Pass *pass)
{
    KernelLowering *l = &g->l;
    const NodeList nodes = g->held.count > 0 ? values_for_later(l->f->arena, pass) : pass->kept;
    for (size_t i = 0; i < nodes.count; i++) {
        const LoopExpr value = lower_value(l, nodes.at[i]);
        const Pass *keeper;
        if (g->held.count > 0)
            loop_assign(g->current.kept[nodes.at[i]->index], value);
        else
            store_scratch(g,
                          gpu_scratch(&g->memory,
                                      find_kept(l->kernel->placed, nodes.at[i], false, &keeper),
                                      g->current.piece.column),
                          value);
    }
}

static void share_row(GpuStage *g, const Node *shuffle)
{
    const Pass *keeper;
    const LoopExpr value = lower_value(&g->l, shuffle->operands[0]);
    loop_if(lower_guard(&g->l, shuffle->guard));
    if (g->held.count > 0)
        loop_assign(shuffled_place(g, shuffle, g->current.piece.column, &keeper), value);
    else
        store_scratch(g, shuffled_place(g, shuffle, g->current.piece.column, &keeper), value);
    loop_end(g->l.f);
}

static void lower_piece(GpuStage *g, const Pass *pass, const LoopExpr *partials)
{
    KernelLowering *l = &g->l;
    lower_elements(l, pass);
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        loop_assign(partials[i], loop_apply(node->operation, partials[i],
                                            lower_contribution(l, node, g->current.piece.inside)));
    }
    leave_for_later(g, pass);
    for (size_t i = 0; i < pass->shuffles.count; i++)
        share_row(g, pass->shuffles.at[i]);
    for (size_t i = 0; i < pass->stores.count; i++) {
        const Store *store = &pass->stores.at[i];
        const LoopExpr value = lower_vector(l, store->value);
        if (is_on_chip(g, store->port))
            g->on_chip->store(g->on_chip->context, &g->memory.team, g->current.piece, value);
        else
            gpu_store(&g->memory, store->port, g->current.piece, value);
    }
}

/* The threads that encode a block exchange values, so the whole workgroup stays in the loop. */
static GpuPiece loop_along_row(GpuStage *g, const Pass *pass)
{
    const GpuTeam *team = &g->memory.team;
    const char *name = g->l.kernel->ir->columns->name;
    const LoopExpr lanes = like(team->size, g->memory.schedule.lanes);
    const LoopExpr own = times(team->member, lanes), step = times(team->size, lanes);
    bool encodes = false;
    for (size_t i = 0; i < pass->stores.count; i++)
        encodes |= (port_flags(&g->l, pass->stores.at[i].port) & SOLDER_QUANTIZED) != 0;
    const LoopExpr end = loop_let("end", loop_select(team->live, team->end, like(lanes, 0)));
    if (!encodes)
        return (GpuPiece){loop_for(name, plus(team->at[0], own), end, step, 0),
                          loop_truth(g->l.f, true)};
    const LoopExpr column =
        loop_let(name, plus(loop_for("first", team->at[0], team->end, step, 0), own));
    return (GpuPiece){column, loop_let("inside", below(column, end))};
}

static void sweep(GpuStage *g, const Pass *pass, const LoopExpr *partials)
{
    for (size_t i = 0; i < g->held.count; i++) {
        take_piece(g, g->held.at[i]);
        lower_piece(g, pass, partials);
    }
    if (g->held.count > 0)
        return;
    g->current.piece = loop_along_row(g, pass);
    lower_piece(g, pass, partials);
    loop_end(g->l.f);
}

/* ---- Reductions: across lanes, then a subgroup, then a workgroup ---- */

static LoopExpr combine_few(GpuStage *g, const Node *reduction, LoopExpr parts, LoopExpr count)
{
    LoopExpr some[FEW_SUBGROUPS] = {loop_element(parts, like(count, 0))};
    int known = loop_is_constant(count) ? (int)count->integer : FEW_SUBGROUPS;
    for (int i = 1; i < known; i++) {
        some[i] = loop_element(parts, like(count, i));
        if (!loop_is_constant(count))
            some[i] = loop_let("part", loop_select(below(like(count, i), count), some[i],
                                                   lower_neutral(&g->l, reduction)));
    }
    for (; known > 1; known -= known / 2)
        for (int i = 0; i < known / 2; i++)
            some[i] = loop_apply(reduction->operation, some[i], some[known - known / 2 + i]);
    return some[0];
}

static LoopExpr combine_many(GpuStage *g, const Node *reduction, LoopExpr parts, LoopExpr count)
{
    const LoopExpr width = like(count, SOLDER_GPU_SUBGROUP),
                   lane = modulo(g->memory.team.member, width);
    return loop_subgroup(
        suffixed(&g->l, reduction->name, "_all"), reduction->operation,
        loop_select(below(lane, count), loop_element(parts, lane), lower_neutral(&g->l, reduction)),
        width);
}

/* Among general kernels, only a plain one is so quick that choosing at run time pays. */
static void combine_subgroups(GpuStage *g, const NodeList *reductions, const LoopExpr *parts)
{
    KernelLowering *l = &g->l;
    const LoopExpr size = g->memory.team.size,
                   count = loop_let("subgroups", over(size, like(size, SOLDER_GPU_SUBGROUP)));
    const LoopExpr are_few = loop_is_constant(count) || g->memory.schedule.plain
                                 ? below(count, like(count, FEW_SUBGROUPS + 1))
                                 : loop_truth(l->f, false);
    loop_if(are_few);
    for (size_t i = 0; i < reductions->count && !loop_is(are_few, 0); i++)
        loop_assign(l->values[reductions->at[i]->index],
                    combine_few(g, reductions->at[i], parts[i], count));
    loop_else(l->f);
    for (size_t i = 0; i < reductions->count && !loop_is(are_few, 1); i++)
        loop_assign(l->values[reductions->at[i]->index],
                    combine_many(g, reductions->at[i], parts[i], count));
    loop_end(l->f);
}

/* Each reduction has memory of its own, so one barrier is enough. */
static void reduce_workgroup(GpuStage *g, const NodeList *reductions)
{
    KernelLowering *l = &g->l;
    const GpuMemory *m = &g->memory;
    const LoopExpr width = like(m->team.size, SOLDER_GPU_SUBGROUP);
    LoopExpr *parts = arena_alloc(l->f->arena, reductions->count, sizeof(LoopExpr));
    loop_if(m->schedule.plain ? loop_truth(l->f, true) : below(width, m->team.size));
    loop_if(equal(modulo(m->team.member, width), like(width, 0)));
    for (size_t i = 0; i < reductions->count; i++) {
        const Node *node = reductions->at[i];
        parts[i] = loop_shared(l->f, suffixed(l, node->name, "_parts"), SCALAR_OF(LOOP_F32),
                               l->f->most_threads / SOLDER_GPU_SUBGROUP);
        loop_assign(loop_element(parts[i], over(m->team.member, width)), l->values[node->index]);
    }
    loop_end(l->f);
    loop_barrier(l->f);
    combine_subgroups(g, reductions, parts);
    loop_end(l->f);
}

static void reduce_together(GpuStage *g, const NodeList *reductions)
{
    KernelLowering *l = &g->l;
    const LoopExpr whole = like(g->memory.team.size, SOLDER_GPU_SUBGROUP);
    const LoopExpr width = g->memory.schedule.plain ? whole : least(g->memory.team.size, whole);
    loop_if(lower_guard(l, reductions->at[0]->guard));
    for (size_t i = 0; i < reductions->count; i++) {
        const Node *node = reductions->at[i];
        const LoopExpr total = l->values[node->index];
        loop_assign(total,
                    loop_subgroup(suffixed(l, node->name, "_near"), node->operation, total, width));
    }
    reduce_workgroup(g, reductions);
    loop_end(l->f);
}

static bool are_needed_together(KernelLowering *l, const Node *a, const Node *b)
{
    return a->guard == b->guard ||
           (loop_is(lower_guard(l, a->guard), 1) && loop_is(lower_guard(l, b->guard), 1));
}

static void reduce(GpuStage *g, const NodeList *reductions, const LoopExpr *partials)
{
    KernelLowering *l = &g->l;
    for (size_t i = 0; i < reductions->count; i++) {
        const Node *node = reductions->at[i];
        l->values[node->index] = loop_variable(l->f, node->name, SCALAR_OF(LOOP_F32), 0,
                                               loop_across_lanes(node->operation, partials[i]));
    }
    for (NodeList left = *reductions; left.count > 0;) {
        NodeList now = {0}, later = {0};
        for (size_t i = 0; i < left.count; i++)
            APPEND(l->f->arena, are_needed_together(l, left.at[0], left.at[i]) ? &now : &later,
                   left.at[i]);
        reduce_together(g, &now);
        left = later;
    }
}

static void lower_pass(GpuStage *g, const Pass *pass)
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
    LoopExpr shuffles = loop_truth(l->f, false);
    for (size_t i = 0; i < pass->shuffles.count; i++)
        shuffles = loop_apply(OPERATOR_OR, shuffles, lower_guard(l, pass->shuffles.at[i]->guard));
    loop_if(shuffles);
    loop_barrier(l->f);
    loop_end(l->f);
    loop_end(l->f);
    if (pass->reductions.count > 0)
        reduce(g, &pass->reductions, partials);
}

/* In place, one thread would overwrite a row's element that its team has yet to read. */
static void store_rows(GpuStage *g)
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
            gpu_store_one(&g->memory, ir->stores.at[i].port,
                          lower_value(&g->l, ir->stores.at[i].value));
}

GpuStage *gpu_stage_declare(LoopFunction *f, const KernelInterface *stage,
                            solder_gpu_schedule schedule, const StageCall *call)
{
    GpuStage *g = NEW(f->arena, GpuStage);
    g->l = (KernelLowering){f, stage, load, sample, recall, .gather = gather};
    g->memory = gpu_memory_declare(&g->l, schedule, call);
    return g;
}

/* Stages with and without vectors may share a function. */
static void resume(const GpuStage *g)
{
    g->l.f->lanes = g->memory.schedule.lanes;
}

GpuStage *gpu_stage_enter(const GpuStage *declared, GpuTeam team)
{
    Arena *arena = declared->l.f->arena;
    const KernelIr *ir = declared->l.kernel->ir;
    GpuStage *g = NEW(arena, GpuStage);
    *g = *declared;
    g->rows = arena_alloc(arena, ir->nodes.count, sizeof(LoopExpr));
    g->memory.l = &g->l;
    g->memory.team = team;
    g->memory.row_starts = arena_alloc(arena, ir->ports.count, sizeof(GpuPlace));
    resume(g);
    gpu_find_rows(&g->memory, true);
    hold_pieces(g);
    return g;
}

/* All loads come first, so that they are in flight together. */
void gpu_stage_load(GpuStage *g)
{
    const PassList *passes = &g->l.kernel->placed->passes;
    resume(g);
    gpu_find_rows(&g->memory, false);
    for (size_t i = 0; i < passes->count; i++)
        load_for_pass(g, &passes->at[i]);
}

void gpu_stage_compute(GpuStage *g)
{
    const PassList *passes = &g->l.kernel->placed->passes;
    resume(g);
    for (size_t i = 0; i < passes->count; i++) {
        start_pass_paragraph(&g->l, i);
        lower_pass(g, &passes->at[i]);
    }
    store_rows(g);
}
