/* Nodes as C: floats where they are uniform, and vectors elsewhere. */
#include "gen/emit/dialect.h"
#include "gen/kernel/cpu_frame.h"
#include "gen/kernel/node.h"

#include <string.h>

const Code *cpu_define(CpuFrame *frame, const char *type, const char *name, const char *suffix,
                       int count, const Code *value)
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

Instruction *cpu_open_turns(CpuFrame *frame, const Loop *loop)
{
    Instruction *turns = ir_for(frame->f, "int64_t", "turn", CPU(frame, "0"), &frame->turn);
    turns->code = CPU(frame, "$ < $", frame->turn, cpu_value(frame, loop->turns));
    turns->step = CPU(frame, "$++", frame->turn);
    return turns;
}

static const Code *in_turn(CpuFrame *frame, const Port *port, const Code *variable)
{
    return port->loop ? CPU(frame, "$[$]", variable, frame->turn) : variable;
}

const Code *cpu_port(CpuFrame *frame, const Port *port)
{
    return port ? CPU(frame, "&$", in_turn(frame, port, frame->ports[port->index]))
                : CPU(frame, "NULL");
}

static const Code *load_tile(CpuFrame *frame, const Port *port)
{
    return CPU(frame, "solder_load($ + $)", in_turn(frame, port, frame->port_tiles[port->index]),
               frame->lane);
}

static const Code *load_code(CpuFrame *frame, const Node *node)
{
    if (node->rate == RATE_ELEMENT)
        return load_tile(frame, node->port);
    return CPU(frame, "solder_read_one(&$, $, $.%s)", frame->walk, cpu_port(frame, node->port),
               frame->walk, node->port->domain == DOMAIN_ROWS ? "row" : "row_first");
}

static const Code *scalar_code(CpuFrame *frame, const Node *node)
{
    const bool is_float = frame->ir->command->scalars.at[node->number].term->sort == SORT_FLOAT;
    const Code *read = CPU(frame, "solder_command_%s($->command, %d)", is_float ? "float" : "int",
                           frame->call, (int)node->number);
    return CPU(frame,
               node->holds == HOLDS_REAL    ? "(float)$"
               : node->holds == HOLDS_TRUTH ? "$ != 0"
               : node->holds == HOLDS_TYPE  ? "solder_format_of(formats, $)"
                                            : "$",
               read);
}

/* How tightly a node's text binds: an operand that binds less than its user needs parentheses. */
static int binding_strength(const CpuFrame *frame, const Node *node)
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

static const Code *tighter_than(CpuFrame *frame, const Node *node, int strength)
{
    const Code *code = cpu_value(frame, node);
    return binding_strength(frame, node) > strength ? code : CPU(frame, "($)", code);
}

static const Code *operator_code(CpuFrame *frame, const Node *node)
{
    const int strength = binding_strength(frame, node);
    if (!node->operands[1])
        return CPU(frame, "%s$", node->text, tighter_than(frame, node->operands[0], strength));
    const Code *left =
        tighter_than(frame, node->operands[0], strength > 2 ? strength - 1 : strength);
    return CPU(frame, "$ %s $", left, node->text, tighter_than(frame, node->operands[1], strength));
}

static const Code *at_rate(CpuFrame *frame, const Node *operand, const Node *user)
{
    if (!operand)
        return NULL;
    return user->rate == RATE_ELEMENT ? cpu_vector(frame, operand) : cpu_value(frame, operand);
}

static const Code *function_code(CpuFrame *frame, const Node *node)
{
    const Code *arguments = ir_join(frame->f, at_rate(frame, node->operands[0], node), ", ",
                                    at_rate(frame, node->operands[1], node));
    if (node->rate == RATE_ELEMENT)
        return CPU(frame, "solder_%s($)", node->text, arguments);
    const bool prefixed = strstr("abs min max", node->text) != NULL;
    return CPU(frame, "%s%sf($)", prefixed ? "f" : "", node->text, arguments);
}

static const Code *select_code(CpuFrame *frame, const Node *node)
{
    const Node *test = node->operands[0];
    const Code *yes = at_rate(frame, node->operands[1], node);
    const Code *no = at_rate(frame, node->operands[2], node);
    if (!node_is_uniform(test))
        return CPU(frame, "solder_select($, $, $)", cpu_value(frame, test), yes, no);
    return CPU(frame, "$ ? $ : $", cpu_value(frame, test), yes, no);
}

static const Code *spell(CpuFrame *frame, const Node *node)
{
    switch (node->kind) {
    case NODE_CONSTANT:
        return node->holds == HOLDS_INTEGER ? CPU(frame, "%d", (int)node->real)
                                            : CPU(frame, "%s", c_float(frame->arena, node->real));
    case NODE_OP:
        return CPU(frame, "%s", op_constant(frame->arena, frame->prefix, node->op));
    case NODE_SCALAR:
        return scalar_code(frame, node);
    case NODE_SIZE:
        return CPU(frame, "(float)$.ne[%d]", frame->arrays[node->array->index], (int)node->number);
    case NODE_LOAD:
        return load_code(frame, node);
    case NODE_OPERATOR:
        return operator_code(frame, node);
    case NODE_FUNCTION:
        return function_code(frame, node);
    case NODE_SELECT:
        return select_code(frame, node);
    case NODE_ROUND:
        return CPU(frame, "solder_round_to($, $)%s", cpu_vector(frame, node->operands[0]),
                   cpu_value(frame, node->operands[1]), node->rate == RATE_ELEMENT ? "" : "[0]");
    case NODE_FIRST_TURN:
        return CPU(frame, "$ == 0", frame->turn);
    default:
        return frame->carried;
    }
}

const Code *cpu_value(CpuFrame *frame, const Node *node)
{
    return frame->nodes[node->index] ? frame->nodes[node->index] : spell(frame, node);
}

const Code *cpu_vector(CpuFrame *frame, const Node *node)
{
    const Code *code = cpu_value(frame, node);
    return node->rate == RATE_ELEMENT ? code : CPU(frame, "solder_splat($)", code);
}

/* ---- Definitions ---- */

static const char *type_of(const Node *node)
{
    static const char *const uniform[] = {[HOLDS_REAL] = "const float",
                                          [HOLDS_TRUTH] = "const bool",
                                          [HOLDS_INTEGER] = "const int64_t",
                                          [HOLDS_TYPE] = "const solder_format"};
    if (node->rate != RATE_ELEMENT)
        return uniform[node->holds];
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

static void assign(CpuFrame *frame, const Code *variable, const Body *body, const Node *value)
{
    cpu_define_all(frame, body);
    ir_do(frame->f, CPU(frame, "$ = $", variable, cpu_vector(frame, value)));
}

static const Code *define_branch(CpuFrame *frame, const Definition *definition)
{
    const Node *node = definition->node;
    const Code *variable = cpu_define(frame, "solder_vec", node->name, suffix_of(node), 0, NULL);
    ir_if(frame->f, cpu_value(frame, node->operands[0]));
    assign(frame, variable, definition->bodies[0], node->operands[1]);
    ir_else(frame->f);
    assign(frame, variable, definition->bodies[1], node->operands[2]);
    ir_end(frame->f);
    return variable;
}

static const Code *define_fold(CpuFrame *frame, const Definition *definition)
{
    const Node *node = definition->node;
    frame->carried =
        cpu_define(frame, "solder_vec", node->name, "", 0, cpu_vector(frame, node->operands[0]));
    Instruction *turns = cpu_open_turns(frame, node->loop);
    /* Written out, a turn that is one addition no longer costs less than its loop. */
    if (definition->bodies[0]->definitions.count == 0) {
        turns->code = CPU(frame, "$ < %d", frame->turn, node->loop->most);
        turns->pragma = arena_format(frame->arena, "GCC unroll %d", node->loop->most);
        ir_if(frame->f, CPU(frame, "$ >= $", frame->turn, cpu_value(frame, node->loop->turns)));
        ir_do(frame->f, CPU(frame, "break"));
        ir_end(frame->f);
    }
    assign(frame, frame->carried, definition->bodies[0], node->operands[1]);
    ir_end(frame->f);
    return frame->carried;
}

static const Code *define(CpuFrame *frame, const Definition *definition)
{
    const Node *node = definition->node;
    if (definition->bodies[0])
        return (node->kind == NODE_FOLD ? define_fold : define_branch)(frame, definition);
    const Code *value = definition->reloaded   ? load_tile(frame, definition->reloaded)
                        : definition->recalled ? CPU(frame, "solder_load($ + $)",
                                                     frame->kept_tiles[node->index], frame->lane)
                                               : spell(frame, node);
    return cpu_define(frame, type_of(node), node->name, suffix_of(node), 0, value);
}

void cpu_define_all(CpuFrame *frame, const Body *body)
{
    for (size_t i = 0; i < body->definitions.count; i++) {
        const Definition *definition = &body->definitions.at[i];
        frame->nodes[definition->node->index] = define(frame, definition);
    }
}
