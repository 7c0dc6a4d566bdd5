/* The loops of a CPU kernel: rows, then passes over a row's tiles, then a tile's vectors. */
#include "gen/kernel/cpu.h"
#include "gen/kernel/frame.h"

static const Code *load_tile(KernelFrame *frame, const Port *port)
{
    return TEXT(frame, "solder_load($ + $)",
                kernel_in_turn(frame, port, frame->port_tiles[port->index]), frame->lane);
}

static const Code *load_code(KernelFrame *frame, const Node *node)
{
    if (node->rate == RATE_ELEMENT)
        return load_tile(frame, node->port);
    return TEXT(frame, "solder_read_one(&$, $, $.%s)", frame->walk, kernel_port(frame, node->port),
                frame->walk, node->port->domain == DOMAIN_ROWS ? "row" : "row_first");
}

static const Code *fetch_kept(KernelFrame *frame, const Definition *kept)
{
    if (kept->reloaded)
        return load_tile(frame, kept->reloaded);
    return TEXT(frame, "solder_load($ + $)", frame->kept_tiles[kept->node->index], frame->lane);
}

static void attach(KernelFrame *frame, const Port *port)
{
    if (!port_is_swept(frame->ir, port))
        return;
    ir_do(frame->f, TEXT(frame, "solder_attach(&$, $)", frame->walk, kernel_port(frame, port)));
    frame->tiles += port->loop ? (size_t)port->loop->most : 1;
}

static const Target CPU = {kernel_command_scalar, load_code,   fetch_kept, attach,
                           "solder_splat($)",     "GCC unroll"};

static void take_rows(KernelFrame *frame)
{
    const KernelIr *ir = frame->ir;
    for (size_t i = 0; i < ir->passes.count; i++)
        for (size_t k = 0; k < ir->passes.at[i].kept.count; k++, frame->rows++) {
            const Node *node = ir->passes.at[i].kept.at[k];
            frame->kept_rows[node->index] = kernel_define(
                frame, "float *const", node->name, "_row", 0,
                TEXT(frame, "solder_take_room(&$, $.row_length)", frame->walk, frame->walk));
        }
}

static const Code **new_codes(KernelFrame *frame, size_t count)
{
    return arena_alloc(frame->arena, count, sizeof(const Code *));
}

static void read_tile(KernelFrame *frame, const Port *port)
{
    const char *type = "const float *", *read = "solder_read(&$, $)";
    const Code **tile = &frame->port_tiles[port->index];
    if (!port->loop) {
        *tile = kernel_define(frame, type, port->name, "_tile", 0,
                              TEXT(frame, read, frame->walk, kernel_port(frame, port)));
        return;
    }
    *tile = kernel_define(frame, type, port->name, "_tile", port->loop->most, NULL);
    kernel_open_turns(frame, port->loop);
    ir_do(frame->f, TEXT(frame, "$[$] = $", *tile, frame->turn,
                         TEXT(frame, read, frame->walk, kernel_port(frame, port))));
    ir_end(frame->f);
}

static void find_kept_tiles(KernelFrame *frame, const NodeList *nodes)
{
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = nodes->at[i];
        frame->kept_tiles[node->index] =
            kernel_define(frame, "float *", node->name, "_kept", 0,
                          TEXT(frame, "$ + ($.first - $.row_first)", frame->kept_rows[node->index],
                               frame->walk, frame->walk));
    }
}

static void find_target(KernelFrame *frame, const Store *store)
{
    const Port *port = store->port;
    const Code *arguments = TEXT(frame, "&$, $", frame->walk, kernel_port(frame, port));
    const Code *tile = kernel_define(frame, "float *", port->name, "_tile", 0,
                                     TEXT(frame, "solder_target($)", arguments));
    frame->port_tiles[port->index] = tile;
    if (!store->reloaded)
        frame->streams[port->index] =
            kernel_define(frame, "const bool", port->name, "_streams", 0,
                          TEXT(frame, "solder_streams($, $)", arguments, tile));
}

static void find_tiles(KernelFrame *frame, const Pass *pass)
{
    for (size_t i = 0; i < pass->reads.count; i++)
        read_tile(frame, pass->reads.at[i]);
    find_kept_tiles(frame, &pass->recalled);
    find_kept_tiles(frame, &pass->kept);
    for (size_t i = 0; i < pass->stores.count; i++)
        find_target(frame, &pass->stores.at[i]);
}

static void put(KernelFrame *frame, const Code *tile, const Node *node, const Code *streams)
{
    const Code *arguments = TEXT(frame, "$ + $, $", tile, frame->lane, kernel_vector(frame, node));
    ir_do(frame->f, streams ? TEXT(frame, "solder_put($, $)", arguments, streams)
                            : TEXT(frame, "solder_store($)", arguments));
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

typedef LIST(const Code *) CodeList;

/* Memory would be idle while the later passes work on a row that is in the cache, so the last one
 * fetches what the first will read of the next row. */
static CodeList find_tiles_ahead(KernelFrame *frame, const Pass *pass)
{
    const KernelIr *ir = frame->ir;
    const Pass *first = &ir->passes.at[0];
    CodeList ahead = {0};
    if (pass == first || pass != &ir->passes.at[ir->passes.count - 1])
        return ahead;
    for (size_t i = 0; i < first->reads.count; i++) {
        const Port *port = first->reads.at[i];
        if (!port->loop)
            APPEND(frame->arena, &ahead,
                   kernel_define(
                       frame, "const float *", port->name, "_ahead", 0,
                       TEXT(frame, "solder_ahead(&$, $)", frame->walk, kernel_port(frame, port))));
    }
    return ahead;
}

static void lower_vectors(KernelFrame *frame, const Pass *pass, const Code *const *partials)
{
    const CodeList ahead = find_tiles_ahead(frame, pass);
    kernel_forget_elements(frame);
    Instruction *loop = ir_for(frame->f, "int64_t", "i",
                               TEXT(frame, "0, count = $.count", frame->walk), &frame->lane);
    loop->code = TEXT(frame, "$ < count", frame->lane);
    loop->step = TEXT(frame, "$ += SOLDER_LANES", frame->lane);
    loop->pragma = is_tiny(frame->ir) ? "GCC unroll 4" : NULL;
    for (size_t i = 0; i < ahead.count; i++)
        ir_do(frame->f, TEXT(frame, "__builtin_prefetch($ + $, 0, 2)", ahead.at[i], frame->lane));
    kernel_define_all(frame, &pass->body);
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        ir_do(frame->f, TEXT(frame, "$ = solder_%s_to($, $)", partials[i],
                             node->kind == NODE_SUM ? "add" : "raise", partials[i],
                             kernel_vector(frame, node->operands[0])));
    }
    for (size_t i = 0; i < pass->kept.count; i++)
        put(frame, frame->kept_tiles[pass->kept.at[i]->index], pass->kept.at[i], NULL);
    for (size_t i = 0; i < pass->stores.count; i++) {
        const size_t port = pass->stores.at[i].port->index;
        put(frame, frame->port_tiles[port], pass->stores.at[i].value, frame->streams[port]);
    }
    ir_end(frame->f);
}

static const Code *neutral_of(KernelFrame *frame, const Node *reduction)
{
    return TEXT(frame, reduction->kind == NODE_SUM ? "0" : "-INFINITY");
}

static void lower_tile(KernelFrame *frame, const Pass *pass, const Code *const *totals)
{
    const NodeList *reductions = &pass->reductions;
    const Code **partials = new_codes(frame, reductions->count);
    find_tiles(frame, pass);
    for (size_t i = 0; i < reductions->count; i++)
        partials[i] = kernel_define(frame, "solder_partial", reductions->at[i]->name, "_partial", 0,
                                    TEXT(frame, "solder_partial_start(&$, $)", frame->walk,
                                         neutral_of(frame, reductions->at[i])));
    lower_vectors(frame, pass, partials);
    for (size_t i = 0; i < reductions->count; i++)
        ir_do(frame->f,
              reductions->at[i]->kind == NODE_SUM
                  ? TEXT(frame, "$ += (double)solder_partial_sum($)", totals[i], partials[i])
                  : TEXT(frame, "$ = solder_partial_max($, $)", totals[i], partials[i], totals[i]));
    for (size_t i = 0; i < pass->stores.count; i++) {
        const Port *port = pass->stores.at[i].port;
        ir_do(frame->f, TEXT(frame, "solder_write(&$, $, $)", frame->walk, kernel_port(frame, port),
                             frame->port_tiles[port->index]));
    }
}

/* Sums of tiles add up in a double, so that a long row loses nothing. */
static void lower_pass(KernelFrame *frame, const Pass *pass)
{
    const Code **totals = new_codes(frame, pass->reductions.count);
    frame->f->paragraph = true;
    kernel_define_all(frame, &pass->before);
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        const bool is_sum = node->kind == NODE_SUM;
        totals[i] = kernel_define(frame, is_sum ? "double" : "float", node->name, "", 0,
                                  neutral_of(frame, node));
        frame->nodes[node->index] = is_sum ? TEXT(frame, "(float)$", totals[i]) : totals[i];
    }
    const Code *guard = pass->guard ? kernel_value(frame, pass->guard) : NULL;
    if (guard)
        ir_if(frame->f, guard);
    ir_while(frame->f, TEXT(frame, "solder_next_tile(&$)", frame->walk));
    lower_tile(frame, pass, totals);
    ir_end(frame->f);
    if (guard)
        ir_end(frame->f);
}

static void lower_rows(KernelFrame *frame)
{
    const KernelIr *ir = frame->ir;
    frame->f->paragraph = true;
    ir_while(frame->f, TEXT(frame, "solder_next_row(&$)", frame->walk));
    for (size_t i = 0; i < ir->passes.count; i++)
        lower_pass(frame, &ir->passes.at[i]);
    kernel_define_all(frame, &ir->after);
    for (size_t i = 0; i < ir->stores.count; i++) {
        const Store *store = &ir->stores.at[i];
        if (store->port->domain == DOMAIN_ROWS)
            ir_do(frame->f,
                  TEXT(frame, "solder_write_one(&$, $, $)", frame->walk,
                       kernel_port(frame, store->port), kernel_value(frame, store->value)));
    }
    ir_end(frame->f);
    ir_do(frame->f, TEXT(frame, "return solder_walk_end(&$)", frame->walk));
}

static void start_function(KernelFrame *frame)
{
    IrFunction *f = frame->f;
    frame->call = ir_parameter(f, "const solder_call *", "call");
    const Code *extent = ir_parameter(f, "solder_extent", "extent");
    const Code *block = ir_parameter(f, "size_t", "block");
    const Code *blocks = ir_parameter(f, "size_t", "blocks");
    frame->walk = kernel_define(frame, "solder_walk", "walk", "", 0, NULL);
    ir_do(f, TEXT(frame, "solder_walk_start(&$, &solder_these_vectors, $, $, $, $)", frame->walk,
                  frame->call, extent, block, blocks));
}

CpuKernel lower_cpu_kernel(Arena *arena, const KernelIr *ir, const char *prefix)
{
    KernelFrame frame =
        kernel_frame(&CPU, ir, prefix,
                     ir_function(arena, "SOLDER_TARGET static int",
                                 arena_format(arena, "SOLDER_WIDE(compute_%s)", ir->kernel->name)));
    start_function(&frame);
    kernel_lower_entry(&frame);
    take_rows(&frame);
    lower_rows(&frame);
    return (CpuKernel){ir, frame.f, frame.tiles, frame.rows};
}
