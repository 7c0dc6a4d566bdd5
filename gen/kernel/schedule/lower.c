#include "gen/kernel/schedule/lower.h"

#include "gen/kernel/node.h"
#include "gen/match/emit/dialect.h"

#include <assert.h>
#include <math.h>

/* ---- Arguments ---- */

void lower_start(KernelLowering *l)
{
    const solder_kernel_info *info = &l->kernel->info;
    l->values = arena_alloc(l->f->arena, l->kernel->ir->nodes.count, sizeof(LoopExpr));
    l->scalars = arena_alloc(l->f->arena, (size_t)info->scalar_count, sizeof(LoopArgument *));
    for (int i = 0; i < info->scalar_count; i++) {
        const bool varies = scalar_varies(&info->scalars[i]);
        const LoopScalar scalar =
            varies || info->scalars[i].source == SOLDER_ARRAY_SIZE ? LOOP_F32 : LOOP_I32;
        l->scalars[i] = loop_declare(l->f, (LoopArgument){l->kernel->scalar_names.at[i],
                                                          .scalar = scalar, .varies = varies});
    }
}

const LoopArgument **declare_ports(KernelLowering *l, int instances, const TextList *names,
                                   LoopArgument wish)
{
    const KernelInterface *kernel = l->kernel;
    const LoopArgument **arguments =
        arena_alloc(l->f->arena, kernel->ir->ports.count, sizeof(LoopArgument *));
    for (size_t i = 0; i < kernel->ports.count && kernel->info.ports[i].first < instances; i++) {
        const Port *port = kernel->ports.at[i];
        wish.name = names->at[i];
        wish.count = port->terms ? port->terms->most : 0;
        wish.is_sliced = port->terms && !(kernel->info.ports[i].flags & SOLDER_LISTED);
        arguments[port->index] = loop_declare(l->f, wish);
    }
    return arguments;
}

unsigned port_flags(const KernelLowering *l, const Port *port)
{
    return l->kernel->info.ports[interface_port(l->kernel, port)].flags;
}

const char *suffixed(const KernelLowering *l, const char *name, const char *suffix)
{
    return arena_format(l->f->arena, "%s%s", name, suffix);
}

static LoopExpr scalar_argument(KernelLowering *l, int number)
{
    return loop_argument(l->f, l->scalars[number], NULL, NULL, NULL);
}

LoopExpr lower_term_count(KernelLowering *l, const Axis *terms)
{
    const LoopExpr count = scalar_argument(l, interface_term_count(l->kernel, terms));
    return plus(count, like(count, terms->more));
}

/* ---- Expressions ---- */

static LoopExpr spell_constant(KernelLowering *l, const Node *node)
{
    if (node->sort != SORT_OP)
        return loop_real(l->f, node->real);
    return loop_named_integer(l->f, (int32_t)node->real,
                              op_constant(l->f->arena, l->kernel->prefix, node->op));
}

static LoopExpr spell_scalar(KernelLowering *l, const Node *node)
{
    const LoopExpr value = scalar_argument(l, interface_scalar(l->kernel, node));
    if (node->sort == SORT_BOOL)
        return unequal(value, like(value, 0));
    return node->sort == SORT_FLOAT ? loop_convert(value, SCALAR_OF(LOOP_F32)) : value;
}

static LoopExpr spell_operation(KernelLowering *l, const Node *node)
{
    const LoopExpr a = lower_value(l, node->operands[0]);
    return loop_apply(node->operation, a,
                      node->operands[1] ? lower_value(l, node->operands[1]) : NULL);
}

static LoopExpr spell_select(KernelLowering *l, const Node *node)
{
    const LoopExpr test = lower_value(l, node->operands[0]);
    if (loop_is_constant(test))
        return lower_value(l, node->operands[test->integer ? 1 : 2]);
    const LoopExpr yes = lower_value(l, node->operands[1]);
    return loop_select(test, yes, lower_value(l, node->operands[2]));
}

static LoopExpr spell_rounding(KernelLowering *l, const Node *node)
{
    const LoopExpr exact = loop_let("exact", lower_value(l, node->operands[0]));
    const LoopExpr format = lower_value(l, node->operands[1]);
    LoopExpr value = exact;
    for (int narrow = SOLDER_BF16; narrow > SOLDER_F32; narrow--)
        value = loop_select(equal(format, loop_format(l->f, (solder_format)narrow)),
                            loop_round(exact, (solder_format)narrow), value);
    return value;
}

static LoopExpr spell(KernelLowering *l, const Node *node)
{
    switch (node->kind) {
    case NODE_CONSTANT:
        return spell_constant(l, node);
    case NODE_SCALAR:
    case NODE_SIZE:
        return spell_scalar(l, node);
    case NODE_LOAD:
        return (node_is_per_element(node) ? l->load : l->sample)(l, node->port);
    case NODE_LOOKUP:
    case NODE_SHUFFLE:
        return l->gather(l, node,
                         loop_let(suffixed(l, node->name, "_number"),
                                  lower_vector(l, node->operands[node_first_operand(node)])));
    case NODE_OPERATION:
        return spell_operation(l, node);
    case NODE_SELECT:
        return spell_select(l, node);
    case NODE_ROUND:
        return spell_rounding(l, node);
    case NODE_FIRST_TERM:
        return equal(l->term, like(l->term, 0));
    default:
        assert(node->kind == NODE_CARRIED);
        return l->carried;
    }
}

/* What is only a part of a step's formula must not take the step's name. */
static const char *name_of(const KernelLowering *l, const Node *node)
{
    if (node->kind == NODE_SCALAR || node->kind == NODE_SIZE)
        return l->kernel->scalar_names.at[interface_scalar(l->kernel, node)];
    const bool picks_an_option =
        node->kind == NODE_SELECT && node->operands[0]->kind == NODE_SCALAR;
    if (node->is_step || picks_an_option ||
        (node->kind != NODE_OPERATION && node->kind != NODE_SELECT))
        return node->name;
    return suffixed(l, node->name ? node->name : "value",
                    node->sort == SORT_BOOL             ? "_test"
                    : node->axis == l->kernel->ir->rows ? "_of_row"
                                                        : "_part");
}

/* What the call fixes is defined at the top, when it is first needed. */
LoopExpr lower_value(KernelLowering *l, const Node *node)
{
    LoopExpr *value = &l->values[node->index];
    if (*value)
        return *value;
    if (node->axis || node->sort == SORT_OP)
        return spell(l, node);
    return *value = loop_let_first(name_of(l, node), spell(l, node));
}

LoopExpr lower_vector(KernelLowering *l, const Node *node)
{
    return loop_convert(lower_value(l, node), VECTOR_OF(LOOP_F32));
}

LoopExpr lower_guard(KernelLowering *l, const Node *guard)
{
    return guard ? lower_value(l, guard) : loop_truth(l->f, true);
}

/* ---- Definitions ---- */

static LoopExpr lower_arm(KernelLowering *l, const Definition *branch, size_t side)
{
    lower_definitions(l, branch->bodies[side]);
    return lower_value(l, branch->node->operands[1 + side]);
}

static LoopExpr define_branch(KernelLowering *l, const Definition *branch)
{
    const char *name = name_of(l, branch->node);
    const LoopExpr test = lower_value(l, branch->node->operands[0]);
    if (loop_is_constant(test))
        return loop_let(name, lower_arm(l, branch, test->integer ? 0 : 1));
    const LoopExpr variable = loop_variable(l->f, name, VECTOR_OF(LOOP_F32), 0, NULL);
    loop_if(test);
    loop_assign(variable, lower_arm(l, branch, 0));
    loop_else(l->f);
    loop_assign(variable, lower_arm(l, branch, 1));
    loop_end(l->f);
    return variable;
}

enum { MOST_UNROLLED = 8 }; /* terms of a chain */

static LoopExpr define_fold(KernelLowering *l, const Definition *fold)
{
    const Node *node = fold->node;
    l->carried =
        loop_variable(l->f, node->name, VECTOR_OF(LOOP_F32), 0, lower_value(l, node->operands[0]));
    LoopRepeat term = {node->over->name, lower_term_count(l, node->over),
                       .unroll = node->over->most <= MOST_UNROLLED ? node->over->most : 0};
    while (loop_repeat_next(&term)) {
        l->term = term.index;
        loop_assign(l->carried, lower_arm(l, fold, 0));
    }
    return l->carried;
}

LoopExpr lower_if_needed(KernelLowering *l, const Node *node, LoopExpr value)
{
    const bool is_per_row = node->axis && node->axis->role == AXIS_ROWS && node->sort == SORT_FLOAT;
    return is_per_row ? loop_select(lower_guard(l, node->guard), value, like(value, 0)) : value;
}

static LoopExpr define(KernelLowering *l, const Definition *definition)
{
    const Node *node = definition->node;
    if (l->ready && l->ready[node->index])
        return l->ready[node->index];
    if (definition->bodies[0])
        return (node->kind == NODE_FOLD ? define_fold : define_branch)(l, definition);
    const bool is_kept = definition->reloaded || definition->recalled;
    const LoopExpr value = is_kept ? l->recall(l, definition) : spell(l, node);
    return loop_let(name_of(l, node), lower_if_needed(l, node, value));
}

void lower_definition(KernelLowering *l, const Definition *definition)
{
    l->values[definition->node->index] = define(l, definition);
}

void lower_definitions(KernelLowering *l, const Body *body)
{
    for (size_t i = 0; i < body->definitions.count; i++)
        lower_definition(l, &body->definitions.at[i]);
}

void lower_forget_elements(KernelLowering *l)
{
    const NodeList *nodes = &l->kernel->ir->nodes;
    for (size_t i = 0; i < nodes->count; i++)
        if (node_is_per_element(nodes->at[i]))
            l->values[i] = NULL;
}

void lower_elements(KernelLowering *l, const Pass *pass)
{
    lower_forget_elements(l);
    lower_definitions(l, &pass->body);
}

/* ---- Passes ---- */

LoopExpr lower_neutral(KernelLowering *l, const Node *reduction)
{
    return loop_real(l->f, reduction->operation == OPERATOR_ADD ? 0 : -INFINITY);
}

LoopExpr lower_contribution(KernelLowering *l, const Node *reduction, LoopExpr counts)
{
    return loop_select(counts, lower_vector(l, reduction->operands[0]),
                       lower_neutral(l, reduction));
}

NodeList values_for_later(Arena *arena, const Pass *pass)
{
    NodeList nodes = {0};
    for (size_t i = 0; i < pass->kept.count; i++)
        APPEND(arena, &nodes, pass->kept.at[i]);
    for (size_t i = 0; i < pass->stores.count; i++)
        if (pass->stores.at[i].reloaded)
            APPEND(arena, &nodes, pass->stores.at[i].value);
    return nodes;
}

/* A node may be both a shuffle and a kept value. */
int find_kept(const PlacedKernel *placed, const Node *node, bool as_shuffle, const Pass **keeper)
{
    int number = 0;
    for (*keeper = placed->passes.at;; ++*keeper) {
        const NodeList *list = as_shuffle ? &(*keeper)->shuffles : &(*keeper)->kept;
        for (size_t i = 0; i < list->count; i++)
            if (list->at[i] == node)
                return number + (int)(i + (as_shuffle ? (*keeper)->kept.count : 0));
        number += (int)((*keeper)->kept.count + (*keeper)->shuffles.count);
    }
}

void start_pass_paragraph(KernelLowering *l, size_t number)
{
    const size_t count = l->kernel->placed->passes.count;
    loop_paragraph(
        l->f, count > 1 ? arena_format(l->f->arena, "Pass %zu of %zu.", number + 1, count) : "");
}

bool verify_schedule(Diagnostics *diagnostics, const Kernel *kernel, const LoopFunction *function)
{
    const char *fault = loop_verify(function);
    if (fault)
        report_error(diagnostics, kernel->rule->syntax->name.span,
                     "internal error: the kernel %s %s", kernel->name, fault);
    return !fault;
}
