/* The loops of a CPU kernel: rows, then passes over a row's tiles, then a tile's vectors. */
#include "gen/kernel/cpu_frame.h"

/* What a kernel's text may name beside its own variables. */
static const char *const reserved[] = {
    "call",  "extent", "block",  "blocks", "formats", "turn",   "i",      "count", "fabsf",
    "ceilf", "cosf",   "erff",   "expf",   "exp2f",   "expm1f", "floorf", "logf",  "log2f",
    "fmaxf", "fminf",  "roundf", "sinf",   "sqrtf",   "tanhf",  "truncf"};

static const Code **new_codes(CpuFrame *frame, size_t count)
{
    return arena_alloc(frame->arena, count, sizeof(const Code *));
}

static void read_tile(CpuFrame *frame, const Port *port)
{
    const char *type = "const float *", *read = "solder_read(&$, $)";
    const Code **tile = &frame->port_tiles[port->index];
    if (!port->loop) {
        *tile = cpu_define(frame, type, port->name, "_tile", 0,
                           CPU(frame, read, frame->walk, cpu_port(frame, port)));
        return;
    }
    *tile = cpu_define(frame, type, port->name, "_tile", port->loop->most, NULL);
    cpu_open_turns(frame, port->loop);
    ir_do(frame->f, CPU(frame, "$[$] = $", *tile, frame->turn,
                        CPU(frame, read, frame->walk, cpu_port(frame, port))));
    ir_end(frame->f);
}

static void find_kept_tiles(CpuFrame *frame, const NodeList *nodes)
{
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = nodes->at[i];
        frame->kept_tiles[node->index] =
            cpu_define(frame, "float *", node->name, "_kept", 0,
                       CPU(frame, "$ + ($.first - $.row_first)", frame->kept_rows[node->index],
                           frame->walk, frame->walk));
    }
}

static void find_target(CpuFrame *frame, const Store *store)
{
    const Port *port = store->port;
    const Code *arguments = CPU(frame, "&$, $", frame->walk, cpu_port(frame, port));
    const Code *tile = cpu_define(frame, "float *", port->name, "_tile", 0,
                                  CPU(frame, "solder_target($)", arguments));
    frame->port_tiles[port->index] = tile;
    if (!store->reloaded)
        frame->streams[port->index] =
            cpu_define(frame, "const bool", port->name, "_streams", 0,
                       CPU(frame, "solder_streams($, $)", arguments, tile));
}

static void find_tiles(CpuFrame *frame, const Pass *pass)
{
    for (size_t i = 0; i < pass->reads.count; i++)
        read_tile(frame, pass->reads.at[i]);
    find_kept_tiles(frame, &pass->recalled);
    find_kept_tiles(frame, &pass->kept);
    for (size_t i = 0; i < pass->stores.count; i++)
        find_target(frame, &pass->stores.at[i]);
}

static void put(CpuFrame *frame, const Code *tile, const Node *node, const Code *streams)
{
    const Code *arguments = CPU(frame, "$ + $, $", tile, frame->lane, cpu_vector(frame, node));
    ir_do(frame->f, streams ? CPU(frame, "solder_put($, $)", arguments, streams)
                            : CPU(frame, "solder_store($)", arguments));
}

/* So little work that the loop around it would take a good share of the time. */
static bool is_tiny(const KernelIr *ir)
{
    enum { TINY = 6 };
    size_t size = 0;
    for (size_t i = 0; i < ir->nodes.count; i++) {
        const Node *node = ir->nodes.at[i];
        if (node->rate == RATE_ELEMENT)
            size += node->kind == NODE_FUNCTION || node->kind == NODE_FOLD ? TINY : 1;
    }
    return size < TINY;
}

static void lower_vectors(CpuFrame *frame, const Pass *pass, const Code *const *partials)
{
    for (size_t i = 0; i < frame->ir->nodes.count; i++)
        if (frame->ir->nodes.at[i]->rate == RATE_ELEMENT)
            frame->nodes[i] = NULL;
    Instruction *loop = ir_for(frame->f, "int64_t", "i",
                               CPU(frame, "0, count = $.count", frame->walk), &frame->lane);
    loop->code = CPU(frame, "$ < count", frame->lane);
    loop->step = CPU(frame, "$ += SOLDER_LANES", frame->lane);
    loop->pragma = is_tiny(frame->ir) ? "GCC unroll 4" : NULL;
    cpu_define_all(frame, &pass->body);
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        ir_do(frame->f, CPU(frame, "$ = solder_%s_to($, $)", partials[i],
                            node->kind == NODE_SUM ? "add" : "raise", partials[i],
                            cpu_vector(frame, node->operands[0])));
    }
    for (size_t i = 0; i < pass->kept.count; i++)
        put(frame, frame->kept_tiles[pass->kept.at[i]->index], pass->kept.at[i], NULL);
    for (size_t i = 0; i < pass->stores.count; i++) {
        const size_t port = pass->stores.at[i].port->index;
        put(frame, frame->port_tiles[port], pass->stores.at[i].value, frame->streams[port]);
    }
    ir_end(frame->f);
}

static const Code *neutral_of(CpuFrame *frame, const Node *reduction)
{
    return CPU(frame, reduction->kind == NODE_SUM ? "0" : "-INFINITY");
}

static void lower_tile(CpuFrame *frame, const Pass *pass, const Code *const *totals)
{
    const NodeList *reductions = &pass->reductions;
    const Code **partials = new_codes(frame, reductions->count);
    find_tiles(frame, pass);
    for (size_t i = 0; i < reductions->count; i++)
        partials[i] = cpu_define(frame, "solder_partial", reductions->at[i]->name, "_partial", 0,
                                 CPU(frame, "solder_partial_start(&$, $)", frame->walk,
                                     neutral_of(frame, reductions->at[i])));
    lower_vectors(frame, pass, partials);
    for (size_t i = 0; i < reductions->count; i++)
        ir_do(frame->f,
              reductions->at[i]->kind == NODE_SUM
                  ? CPU(frame, "$ += (double)solder_partial_sum($)", totals[i], partials[i])
                  : CPU(frame, "$ = solder_partial_max($, $)", totals[i], partials[i], totals[i]));
    for (size_t i = 0; i < pass->stores.count; i++) {
        const Port *port = pass->stores.at[i].port;
        ir_do(frame->f, CPU(frame, "solder_write(&$, $, $)", frame->walk, cpu_port(frame, port),
                            frame->port_tiles[port->index]));
    }
}

/* Sums of tiles add up in a double, so that a long row loses nothing. */
static void lower_pass(CpuFrame *frame, const Pass *pass)
{
    const Code **totals = new_codes(frame, pass->reductions.count);
    frame->f->paragraph = true;
    cpu_define_all(frame, &pass->before);
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        const bool is_sum = node->kind == NODE_SUM;
        totals[i] = cpu_define(frame, is_sum ? "double" : "float", node->name, "", 0,
                               neutral_of(frame, node));
        frame->nodes[node->index] = is_sum ? CPU(frame, "(float)$", totals[i]) : totals[i];
    }
    const Code *guard = pass->guard ? cpu_value(frame, pass->guard) : NULL;
    if (guard)
        ir_if(frame->f, guard);
    ir_while(frame->f, CPU(frame, "solder_next_tile(&$)", frame->walk));
    lower_tile(frame, pass, totals);
    ir_end(frame->f);
    if (guard)
        ir_end(frame->f);
}

static void lower_rows(CpuFrame *frame)
{
    const KernelIr *ir = frame->ir;
    frame->f->paragraph = true;
    ir_while(frame->f, CPU(frame, "solder_next_row(&$)", frame->walk));
    for (size_t i = 0; i < ir->passes.count; i++)
        lower_pass(frame, &ir->passes.at[i]);
    cpu_define_all(frame, &ir->after);
    for (size_t i = 0; i < ir->stores.count; i++) {
        const Store *store = &ir->stores.at[i];
        if (store->port->domain == DOMAIN_ROWS)
            ir_do(frame->f, CPU(frame, "solder_write_one(&$, $, $)", frame->walk,
                                cpu_port(frame, store->port), cpu_value(frame, store->value)));
    }
    ir_end(frame->f);
    ir_do(frame->f, CPU(frame, "return solder_walk_end(&$)", frame->walk));
}

static void start_function(CpuFrame *frame)
{
    IrFunction *f = frame->f;
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        names_claim(&f->names, reserved[i]);
    frame->call = ir_parameter(f, "const solder_call *", "call");
    const Code *extent = ir_parameter(f, "solder_extent", "extent");
    const Code *block = ir_parameter(f, "size_t", "block");
    const Code *blocks = ir_parameter(f, "size_t", "blocks");
    frame->walk = cpu_define(frame, "solder_walk", "walk", "", 0, NULL);
    ir_do(f, CPU(frame, "solder_walk_start(&$, &solder_these_vectors, $, $, $, $)", frame->walk,
                 frame->call, extent, block, blocks));
}

CpuKernel lower_cpu_kernel(Arena *arena, const KernelIr *ir, const char *prefix)
{
    CpuFrame frame = {.arena = arena, .prefix = prefix, .ir = ir};
    frame.f = ir_function(arena, "SOLDER_TARGET static int",
                          arena_format(arena, "SOLDER_WIDE(compute_%s)", ir->kernel->name));
    frame.arrays = new_codes(&frame, ir->arrays.count);
    frame.ports = new_codes(&frame, ir->ports.count);
    frame.port_tiles = new_codes(&frame, ir->ports.count);
    frame.streams = new_codes(&frame, ir->ports.count);
    frame.nodes = new_codes(&frame, ir->nodes.count);
    frame.kept_rows = new_codes(&frame, ir->nodes.count);
    frame.kept_tiles = new_codes(&frame, ir->nodes.count);
    start_function(&frame);
    cpu_lower_entry(&frame);
    lower_rows(&frame);
    return (CpuKernel){ir, frame.f, frame.tiles, frame.rows};
}
