/* The host's side of a CUDA kernel. It opens the ports as a CPU kernel would, and works out all
 * that is the same for the whole call. */
#include "gen/kernel/cuda.h"

#include <string.h>

typedef struct {
    KernelFrame frame;
    CudaKernel kernel;
    const Code *in; /* the arguments */
} Launcher;

/* An unfused command has no scalars, so these come from its node. */
static const Code *node_scalar(KernelFrame *frame, const Node *node)
{
    const Command *command = frame->ir->command;
    const Term *term = command->scalars.at[node->number].term;
    const Op *op = command->steps.at[0]->ops.at[0];
    if (term->kind == TERM_HAS)
        return TEXT(frame, "solder_cuda_node_has($->command, %d)", frame->call,
                    (int)(op_find_operand(op, term->value->name) - op->operands.at));
    const Attribute *attribute = op_find_attribute(op, term->text);
    return TEXT(frame, "solder_cuda_node_param($->command, %d, %s, %d, %s)", frame->call,
                (int)attribute->slot, attribute->is_float ? "true" : "false", (int)attribute->since,
                c_float(frame->arena, (float)attribute->default_value));
}

static const Target OF_RULE = {.scalar = kernel_command_scalar};
static const Target OF_OP = {.scalar = node_scalar};

static const char *add_argument(Launcher *l, const char *type, const char *name, int count)
{
    APPEND(l->frame.arena, &l->kernel.arguments, (CudaArgument){type, name, count});
    return name;
}

static void pass_value(Launcher *l, const Node *node)
{
    KernelFrame *frame = &l->frame;
    if (l->kernel.values[node->index])
        return;
    const Code *value = kernel_value(frame, node);
    const char *name =
        frame->nodes[node->index] ? value->text : names_claim(&frame->f->names, "constant");
    l->kernel.values[node->index] = add_argument(l, kernel_uniform_type(node->holds), name, 0);
    ir_do(frame->f, TEXT(frame, "$.%s = $", l->in, name, value));
}

static void pass_values(Launcher *l)
{
    const KernelIr *ir = l->frame.ir;
    for (size_t i = 0; i < ir->entry.definitions.count; i++)
        pass_value(l, ir->entry.definitions.at[i].node);
    for (size_t i = 0; i < ir->stores.count; i++)
        if (ir->stores.at[i].value->rate == RATE_CALL)
            pass_value(l, ir->stores.at[i].value);
}

/* NULL for a port that only others name. */
static const char *rate_of(const KernelIr *ir, const Port *port)
{
    if (port_is_swept(ir, port))
        return "SOLDER_EACH_ELEMENT";
    bool used = port->array && !port->is_map && port->array->binding->out;
    for (size_t i = 0; i < ir->nodes.count; i++)
        used |= ir->nodes.at[i]->kind == NODE_LOAD && ir->nodes.at[i]->port == port;
    return !used ? NULL : port->domain == DOMAIN_ROWS ? "SOLDER_EACH_ROW" : "SOLDER_ROW_START";
}

static const char *port_type(Arena *arena, const Port *port)
{
    const char *formats = port->array ? "" : "SOLDER_POSITION";
    for (size_t i = 0; port->array && i < port->array->binding->types.count; i++)
        formats = arena_format(arena, "%s%sSOLDER_%s", formats, i > 0 ? ", " : "",
                               upper_case(arena, port->array->binding->types.at[i]->name.text));
    return arena_format(arena, "solder_tensor_port<%s>", formats);
}

static const Code *pass_port(Launcher *l, const Port *port, const char *rate)
{
    KernelFrame *frame = &l->frame;
    const Code *opened = frame->ports[port->index], *pick = TEXT(frame, "NULL");
    const char *first = port->loop ? "" : "&";
    const int count = port->loop ? port->loop->most : 0;
    l->kernel.ports[port->index] =
        add_argument(l, port_type(frame->arena, port), opened->text, count);
    if (port->ids) {
        const char *name =
            names_claim(&frame->f->names, arena_format(frame->arena, "%s_pick", port->name));
        l->kernel.picks[port->index] = add_argument(l, "solder_cuda_pick", name, count);
        pick = TEXT(frame, "%s$.%s", first, l->in, name);
    }
    return TEXT(frame, "{%s$, %s$.%s, $, $, %s}", first, opened, first, l->in, opened->text, pick,
                port->loop ? kernel_value(frame, port->loop->turns) : TEXT(frame, "1"), rate);
}

static size_t count_kept(const KernelIr *ir)
{
    size_t kept = 0;
    for (size_t i = 0; i < ir->passes.count; i++) {
        const Pass *pass = &ir->passes.at[i];
        kept += pass->kept.count;
        for (size_t k = 0; k < pass->stores.count; k++)
            kept += pass->stores.at[k].reloaded;
    }
    return kept;
}

static void start(Launcher *l, const Code *launch)
{
    KernelFrame *frame = &l->frame;
    const KernelIr *ir = frame->ir;
    int count = 0;
    for (size_t i = 0; i < ir->opened.count; i++)
        count += rate_of(ir, ir->opened.at[i]) != NULL;
    const Code *uses = kernel_define(frame, "solder_cuda_use", "uses", "", count, NULL);
    count = 0;
    for (size_t i = 0; i < ir->opened.count; i++) {
        const char *rate = rate_of(ir, ir->opened.at[i]);
        if (rate)
            ir_do(frame->f,
                  TEXT(frame, "$[%d] = $", uses, count++, pass_port(l, ir->opened.at[i], rate)));
    }
    const Code *work =
        kernel_define(frame, "const solder_cuda_work", "work", "", 0,
                      TEXT(frame, "{walks_of_%s, extent_of_%s($), $, %d, %d}", ir->kernel->name,
                           ir->kernel->name, frame->call, uses, count, (int)count_kept(ir)));
    ir_do(frame->f, TEXT(frame, "return solder_cuda_start_walk($, $, &$)", launch, work, l->in));
}

CudaKernel lower_cuda_launcher(Arena *arena, const KernelIr *ir, const SingleOp *single,
                               const char *prefix)
{
    const char *name = ir->kernel->name;
    IrFunction *f =
        ir_function(arena, "static solder_status", arena_format(arena, "launch_%s", name));
    Launcher l = {.frame = kernel_frame(single ? &OF_OP : &OF_RULE, ir, prefix, f),
                  .kernel = {ir, single, .launch = f,
                             .values = arena_alloc(arena, ir->nodes.count, sizeof(char *)),
                             .ports = arena_alloc(arena, ir->ports.count, sizeof(char *)),
                             .picks = arena_alloc(arena, ir->ports.count, sizeof(char *))}};
    KernelFrame *frame = &l.frame;
    const Code *launch =
        ir_parameter(f, "const solder_cuda_launch *", names_claim(&f->names, "launch"));
    frame->call = ir_define(f, "const solder_call *", "call", TEXT(frame, "$->call", launch));
    kernel_lower_entry(frame);
    f->paragraph = true;
    l.in = kernel_define(frame, arena_format(arena, "struct arguments_of_%s", name), "in", "", 0,
                         TEXT(frame, "{}"));
    pass_values(&l);
    start(&l, launch);
    return l.kernel;
}
