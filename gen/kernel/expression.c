/* Nodes as C: floats where they are uniform, and vectors elsewhere. */
#include "gen/kernel/frame.h"
#include "gen/kernel/node.h"
#include "gen/match/emit/dialect.h"

#include <string.h>

/* What a kernel's text may name beside its own variables. */
static const char *const reserved[] = {
    "call",  "extent", "block",  "blocks", "formats", "turn",   "i",      "count", "fabsf",
    "ceilf", "cosf",   "erff",   "expf",   "exp2f",   "expm1f", "floorf", "logf",  "log2f",
    "fmaxf", "fminf",  "roundf", "sinf",   "sqrtf",   "tanhf",  "truncf"};

static const Code **new_codes(Arena *arena, size_t count)
{
    return arena_alloc(arena, count, sizeof(const Code *));
}

KernelFrame kernel_frame(const Target *target, const KernelIr *ir, const char *prefix,
                         IrFunction *f)
{
    Arena *arena = f->arena;
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        names_claim(&f->names, reserved[i]);
    return (KernelFrame){arena,
                         target,
                         prefix,
                         ir,
                         f,
                         .arrays = new_codes(arena, ir->arrays.count),
                         .ports = new_codes(arena, ir->ports.count),
                         .port_tiles = new_codes(arena, ir->ports.count),
                         .streams = new_codes(arena, ir->ports.count),
                         .nodes = new_codes(arena, ir->nodes.count),
                         .kept_rows = new_codes(arena, ir->nodes.count),
                         .kept_tiles = new_codes(arena, ir->nodes.count)};
}

const Code *kernel_define(KernelFrame *frame, const char *type, const char *name,
                          const char *suffix, int count, const Code *value)
{
    Arena *arena = frame->arena;
    name = names_claim(&frame->f->names,
                       c_identifier(arena, arena_format(arena, "%s%s", name, suffix)));
    const char *declarator = count > 0 ? arena_format(arena, "%s[%d]", name, count) : name;
    Code *variable = NEW(arena, Code);
    *variable = *ir_define(frame->f, type, declarator, value);
    variable->text = name;
    return variable;
}

Instruction *kernel_open_turns(KernelFrame *frame, const Loop *loop)
{
    Instruction *turns = ir_for(frame->f, "int64_t", "turn", TEXT(frame, "0"), &frame->turn);
    turns->code = TEXT(frame, "$ < $", frame->turn, kernel_value(frame, loop->turns));
    turns->step = TEXT(frame, "$++", frame->turn);
    return turns;
}

const Code *kernel_in_turn(KernelFrame *frame, const Port *port, const Code *variable)
{
    return port->loop ? TEXT(frame, "$[$]", variable, frame->turn) : variable;
}

const Code *kernel_port(KernelFrame *frame, const Port *port)
{
    return port ? TEXT(frame, "&$", kernel_in_turn(frame, port, frame->ports[port->index]))
                : TEXT(frame, "NULL");
}

const Code *kernel_command_scalar(KernelFrame *frame, const Node *node)
{
    const bool is_float = frame->ir->command->scalars.at[node->number].term->sort == SORT_FLOAT;
    return TEXT(frame, "solder_command_%s($->command, %d)", is_float ? "float" : "int", frame->call,
                (int)node->number);
}

static const Code *scalar_code(KernelFrame *frame, const Node *node)
{
    return TEXT(frame,
                node->holds == HOLDS_REAL    ? "(float)$"
                : node->holds == HOLDS_TRUTH ? "$ != 0"
                : node->holds == HOLDS_TYPE  ? "solder_format_of(formats, $)"
                                             : "$",
                frame->target->scalar(frame, node));
}

/* How tightly a node's text binds: an operand that binds less than its user needs parentheses. */
static int binding_strength(const KernelFrame *frame, const Node *node)
{
    if (frame->nodes[node->index])
        return 6;
    if (node->kind == NODE_SELECT && node_is_uniform(node->operands[0]))
        return 0;
    if (node->kind != NODE_OPERATOR)
        return node->kind == NODE_FIRST_TURN ? 2 : 6;
    if (!node->operands[1])
        return 5;
    const char symbol = node->text[0];
    return strchr("*/", symbol) ? 4 : strchr("+-", symbol) ? 3 : strchr("&|", symbol) ? 1 : 2;
}

static const Code *tighter_than(KernelFrame *frame, const Node *node, int strength)
{
    const Code *code = kernel_value(frame, node);
    return binding_strength(frame, node) > strength ? code : TEXT(frame, "($)", code);
}

static const Code *operator_code(KernelFrame *frame, const Node *node)
{
    const int strength = binding_strength(frame, node);
    if (!node->operands[1])
        return TEXT(frame, "%s$", node->text, tighter_than(frame, node->operands[0], strength));
    const Code *left =
        tighter_than(frame, node->operands[0], strength > 2 ? strength - 1 : strength);
    return TEXT(frame, "$ %s $", left, node->text,
                tighter_than(frame, node->operands[1], strength));
}

static const Code *at_rate(KernelFrame *frame, const Node *operand, const Node *user)
{
    if (!operand)
        return NULL;
    return user->rate == RATE_ELEMENT ? kernel_vector(frame, operand)
                                      : kernel_value(frame, operand);
}

static const Code *function_code(KernelFrame *frame, const Node *node)
{
    const Code *arguments = ir_join(frame->f, at_rate(frame, node->operands[0], node), ", ",
                                    at_rate(frame, node->operands[1], node));
    if (node->rate == RATE_ELEMENT)
        return TEXT(frame, "solder_%s($)", node->text, arguments);
    const bool prefixed = strstr("abs min max", node->text) != NULL;
    return TEXT(frame, "%s%sf($)", prefixed ? "f" : "", node->text, arguments);
}

static const Code *select_code(KernelFrame *frame, const Node *node)
{
    const Node *test = node->operands[0];
    const Code *yes = at_rate(frame, node->operands[1], node);
    const Code *no = at_rate(frame, node->operands[2], node);
    if (!node_is_uniform(test))
        return TEXT(frame, "solder_select($, $, $)", kernel_value(frame, test), yes, no);
    return TEXT(frame, "$ ? $ : $", kernel_value(frame, test), yes, no);
}

static const Code *spell(KernelFrame *frame, const Node *node)
{
    switch (node->kind) {
    case NODE_CONSTANT:
        return node->holds == HOLDS_INTEGER ? TEXT(frame, "%d", (int)node->real)
                                            : TEXT(frame, "%s", c_float(frame->arena, node->real));
    case NODE_OP:
        return TEXT(frame, "%s", op_constant(frame->arena, frame->prefix, node->op));
    case NODE_SCALAR:
        return scalar_code(frame, node);
    case NODE_SIZE:
        return TEXT(frame, "(float)$.ne[%d]", frame->arrays[node->array->index], (int)node->number);
    case NODE_LOAD:
        return frame->target->load(frame, node);
    case NODE_OPERATOR:
        return operator_code(frame, node);
    case NODE_FUNCTION:
        return function_code(frame, node);
    case NODE_SELECT:
        return select_code(frame, node);
    case NODE_ROUND:
        return TEXT(frame, "solder_round_to($, $)%s", kernel_vector(frame, node->operands[0]),
                    kernel_value(frame, node->operands[1]),
                    node->rate == RATE_ELEMENT ? "" : "[0]");
    case NODE_FIRST_TURN:
        return TEXT(frame, "$ == 0", frame->turn);
    default:
        return frame->carried;
    }
}

const Code *kernel_value(KernelFrame *frame, const Node *node)
{
    return frame->nodes[node->index] ? frame->nodes[node->index] : spell(frame, node);
}

const Code *kernel_vector(KernelFrame *frame, const Node *node)
{
    const Code *code = kernel_value(frame, node);
    return node->rate == RATE_ELEMENT ? code : TEXT(frame, frame->target->splat, code);
}

/* ---- Definitions ---- */

const char *kernel_uniform_type(Holds holds)
{
    static const char *const types[] = {[HOLDS_REAL] = "float",
                                        [HOLDS_TRUTH] = "bool",
                                        [HOLDS_INTEGER] = "int64_t",
                                        [HOLDS_TYPE] = "solder_format"};
    return types[holds];
}

static const char *type_of(Arena *arena, const Node *node)
{
    if (node->rate != RATE_ELEMENT)
        return arena_format(arena, "const %s", kernel_uniform_type(node->holds));
    return node->holds == HOLDS_TRUTH ? "const solder_mask" : "const solder_vec";
}

/* What is only a part of a step's formula must not take the step's name. */
static const char *suffix_of(const Node *node)
{
    if (node->is_step || node->holds == HOLDS_INTEGER)
        return "";
    if (node->kind == NODE_SIZE)
        return "_size";
    if (node->kind != NODE_OPERATOR && node->kind != NODE_FUNCTION && node->kind != NODE_SELECT)
        return "";
    return node->holds == HOLDS_TRUTH ? "_test" : node->rate == RATE_ROW ? "_of_row" : "_part";
}

static void assign(KernelFrame *frame, const Code *variable, const Body *body, const Node *value)
{
    kernel_define_all(frame, body);
    ir_do(frame->f, TEXT(frame, "$ = $", variable, kernel_vector(frame, value)));
}

static const Code *define_branch(KernelFrame *frame, const Definition *definition)
{
    const Node *node = definition->node;
    const Code *variable = kernel_define(frame, "solder_vec", node->name, suffix_of(node), 0, NULL);
    ir_if(frame->f, kernel_value(frame, node->operands[0]));
    assign(frame, variable, definition->bodies[0], node->operands[1]);
    ir_else(frame->f);
    assign(frame, variable, definition->bodies[1], node->operands[2]);
    ir_end(frame->f);
    return variable;
}

static const Code *define_fold(KernelFrame *frame, const Definition *definition)
{
    const Node *node = definition->node;
    frame->carried = kernel_define(frame, "solder_vec", node->name, "", 0,
                                   kernel_vector(frame, node->operands[0]));
    Instruction *turns = kernel_open_turns(frame, node->loop);
    /* Written out, a turn that is one addition no longer costs less than its loop. */
    if (definition->bodies[0]->definitions.count == 0) {
        turns->code = TEXT(frame, "$ < %d", frame->turn, node->loop->most);
        turns->pragma =
            arena_format(frame->arena, "%s %d", frame->target->unroll, node->loop->most);
        ir_if(frame->f, TEXT(frame, "$ >= $", frame->turn, kernel_value(frame, node->loop->turns)));
        ir_do(frame->f, TEXT(frame, "break"));
        ir_end(frame->f);
    }
    assign(frame, frame->carried, definition->bodies[0], node->operands[1]);
    ir_end(frame->f);
    return frame->carried;
}

static const Code *define(KernelFrame *frame, const Definition *definition)
{
    const Node *node = definition->node;
    if (definition->bodies[0])
        return (node->kind == NODE_FOLD ? define_fold : define_branch)(frame, definition);
    const Code *value = definition->reloaded || definition->recalled
                            ? frame->target->fetch(frame, definition)
                            : spell(frame, node);
    return kernel_define(frame, type_of(frame->arena, node), node->name, suffix_of(node), 0, value);
}

void kernel_define_all(KernelFrame *frame, const Body *body)
{
    for (size_t i = 0; i < body->definitions.count; i++) {
        const Definition *definition = &body->definitions.at[i];
        frame->nodes[definition->node->index] = define(frame, definition);
    }
}

void kernel_forget_elements(KernelFrame *frame)
{
    for (size_t i = 0; i < frame->ir->nodes.count; i++)
        if (frame->ir->nodes.at[i]->rate == RATE_ELEMENT)
            frame->nodes[i] = NULL;
}
