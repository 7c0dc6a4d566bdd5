/* The device's side of a CUDA kernel: a team of threads makes each pass along its row. */
#include "gen/kernel/cuda.h"

typedef struct {
    KernelFrame frame; /* its `ports` and `port_tiles` are the arguments, and those opened */
    const Code **picks;
    int rooms;
} Device;

/* A port and what picks its rows, as a walk takes them. */
static const Code *port_arguments(KernelFrame *frame, const Port *port)
{
    const Code *pick = ((const Device *)frame)->picks[port->index];
    return ir_join(frame->f, kernel_in_turn(frame, port, frame->ports[port->index]), ", ",
                   pick ? kernel_in_turn(frame, port, pick) : NULL);
}

static const Code *opening(KernelFrame *frame, const Port *port)
{
    return TEXT(frame, "$.open($)", frame->walk, port_arguments(frame, port));
}

static const Code *load_code(KernelFrame *frame, const Node *node)
{
    const Port *port = node->port;
    if (node->rate != RATE_ELEMENT)
        return TEXT(frame, "$.read_one($)", frame->walk, port_arguments(frame, port));
    return TEXT(frame, "$.load($)", frame->walk,
                port->loop ? opening(frame, port) : frame->port_tiles[port->index]);
}

/* Registers are nearer than an `out`, so what the CPU reads back is kept too. */
static const Code *fetch_kept(KernelFrame *frame, const Definition *kept)
{
    return TEXT(frame, "$.recall($)", frame->walk, frame->kept_rows[kept->node->index]);
}

static const Target CUDA = {
    .load = load_code, .fetch = fetch_kept, .splat = "$", .unroll = "unroll"};

static NodeList kept_by(Arena *arena, const Pass *pass)
{
    NodeList kept = {0};
    for (size_t i = 0; i < pass->kept.count; i++)
        APPEND(arena, &kept, pass->kept.at[i]);
    for (size_t i = 0; i < pass->stores.count; i++)
        if (pass->stores.at[i].reloaded)
            APPEND(arena, &kept, pass->stores.at[i].value);
    return kept;
}

static void open_inputs(KernelFrame *frame, const Pass *pass)
{
    for (size_t i = 0; i < pass->reads.count; i++) {
        const Port *port = pass->reads.at[i];
        const Code **input = &frame->port_tiles[port->index];
        if (!*input && !port->loop && !(port->array && port->array->binding->out))
            *input = kernel_define(frame, "const auto", port->name, "_in", 0, opening(frame, port));
    }
}

static void aim_stores(KernelFrame *frame, const Pass *pass)
{
    for (size_t i = 0; i < pass->stores.count; i++) {
        const Port *port = pass->stores.at[i].port;
        frame->port_tiles[port->index] =
            kernel_define(frame, "const auto", port->name, "_out", 0,
                          TEXT(frame, "$.aim($)", frame->walk, port_arguments(frame, port)));
    }
}

static void lower_sweep(KernelFrame *frame, const Pass *pass, const NodeList *kept)
{
    const Code *walk = frame->walk, *more;
    kernel_forget_elements(frame);
    Instruction *loop = ir_for(frame->f, "bool", "more", TEXT(frame, "$.start()", walk), &more);
    loop->code = more;
    loop->step = TEXT(frame, "$ = $.next()", more, walk);
    kernel_define_all(frame, &pass->body);
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        const Code *total = frame->nodes[node->index];
        ir_do(frame->f, TEXT(frame, "$ = $.%s_to($, $)", total, walk,
                             node->kind == NODE_SUM ? "add" : "raise", total,
                             kernel_vector(frame, node->operands[0])));
    }
    for (size_t i = 0; i < kept->count; i++)
        ir_do(frame->f, TEXT(frame, "$.keep($, $)", walk, kernel_vector(frame, kept->at[i]),
                             frame->kept_rows[kept->at[i]->index]));
    for (size_t i = 0; i < pass->stores.count; i++)
        ir_do(frame->f,
              TEXT(frame, "$.store($, $)", walk, kernel_vector(frame, pass->stores.at[i].value),
                   frame->port_tiles[pass->stores.at[i].port->index]));
    ir_end(frame->f);
}

/* Whether a truth of RATE_CALL needs only what the launcher passes anyway. */
static bool is_at_hand(const KernelFrame *frame, const Node *node)
{
    if (!node || frame->nodes[node->index] || node->kind == NODE_OP)
        return true;
    return node->kind == NODE_OPERATOR && is_at_hand(frame, node->operands[0]) &&
           is_at_hand(frame, node->operands[1]);
}

static void reduce(KernelFrame *frame, const Pass *pass, const Node *node)
{
    const Code *total = frame->nodes[node->index];
    const Code *by_warp =
        kernel_define(frame, "__shared__ solder_by_warp", node->name, "_by_warp", 0, NULL);
    const bool guarded =
        node->guard && node->guard != pass->guard && is_at_hand(frame, node->guard);
    if (guarded)
        ir_if(frame->f, kernel_value(frame, node->guard));
    ir_do(frame->f, TEXT(frame, "$ = $.row_%s($, $)", total, frame->walk,
                         node->kind == NODE_SUM ? "sum" : "peak", total, by_warp));
    if (guarded)
        ir_end(frame->f);
}

/* A guard is the same for every thread, so a barrier may stand under it. */
static void lower_pass(Device *device, const Pass *pass)
{
    KernelFrame *frame = &device->frame;
    const NodeList kept = kept_by(frame->arena, pass);
    frame->f->paragraph = true;
    kernel_define_all(frame, &pass->before);
    for (size_t i = 0; i < kept.count; i++)
        frame->kept_rows[kept.at[i]->index] =
            kernel_define(frame, "auto", kept.at[i]->name, "_kept", 0,
                          TEXT(frame, "$.room(%d)", frame->walk, device->rooms++));
    for (size_t i = 0; i < pass->reductions.count; i++) {
        const Node *node = pass->reductions.at[i];
        frame->nodes[node->index] =
            kernel_define(frame, "float", node->name, "", 0,
                          TEXT(frame, node->kind == NODE_SUM ? "0" : "-INFINITY"));
    }
    if (pass->guard)
        ir_if(frame->f, kernel_value(frame, pass->guard));
    lower_sweep(frame, pass, &kept);
    for (size_t i = 0; i < pass->reductions.count; i++)
        reduce(frame, pass, pass->reductions.at[i]);
    if (pass->guard)
        ir_end(frame->f);
}

static void name_arguments(KernelFrame *frame, const Code *in, const char *const *names,
                           size_t count, const Code **codes)
{
    for (size_t i = 0; i < count; i++)
        codes[i] = names[i] ? TEXT(frame, "$.%s", in, names[i]) : NULL;
}

static void start_function(Device *device, const CudaKernel *kernel)
{
    KernelFrame *frame = &device->frame;
    const KernelIr *ir = frame->ir;
    IrFunction *f = frame->f;
    const Code *grid =
        ir_parameter(f, "const __grid_constant__ solder_cuda_grid", names_claim(&f->names, "grid"));
    const Code *in = ir_parameter(
        f, arena_format(frame->arena, "const __grid_constant__ arguments_of_%s", ir->kernel->name),
        names_claim(&f->names, "in"));
    names_claim(&f->names, "more");
    name_arguments(frame, in, kernel->values, ir->nodes.count, frame->nodes);
    name_arguments(frame, in, kernel->ports, ir->ports.count, frame->ports);
    name_arguments(frame, in, kernel->picks, ir->ports.count, device->picks);
    frame->walk = kernel_define(frame, names_claim(&f->names, "Walk"), "walk", "", 0, grid);
}

void lower_cuda_computation(Arena *arena, CudaKernel *kernel, const char *prefix)
{
    const KernelIr *ir = kernel->ir;
    IrFunction *f = ir_function(arena, "static SOLDER_KERNEL void",
                                arena_format(arena, "compute_%s", ir->kernel->name));
    Device device = {kernel_frame(&CUDA, ir, prefix, f),
                     .picks = arena_alloc(arena, ir->ports.count, sizeof(const Code *))};
    KernelFrame *frame = &device.frame;
    start_function(&device, kernel);
    for (size_t i = 0; i < ir->passes.count; i++)
        open_inputs(frame, &ir->passes.at[i]);
    for (size_t i = 0; i < ir->passes.count; i++)
        aim_stores(frame, &ir->passes.at[i]);
    for (size_t i = 0; i < ir->passes.count; i++)
        lower_pass(&device, &ir->passes.at[i]);
    kernel_define_all(frame, &ir->after);
    for (size_t i = 0; i < ir->stores.count; i++) {
        const Store *store = &ir->stores.at[i];
        if (store->port->domain == DOMAIN_ROWS)
            ir_do(f, TEXT(frame, "$.write_one($, $)", frame->walk,
                          kernel_value(frame, store->value), port_arguments(frame, store->port)));
    }
    kernel->compute = f;
}
