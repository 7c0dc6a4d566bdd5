#include "gen/kernel/loop/print.h"

#include "gen/kernel/loop/expr.h"
#include "gen/text/names.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { CHOICE_PRECEDENCE = 0, CAST_PRECEDENCE = 11 };

struct Printer {
    Writer *writer;
    Arena *arena;
    const Syntax *syntax;
    const char **names; /* by variable */
    LIST(const char *) in_scope;
};

typedef struct {
    const char *text;
    int precedence;
} Printed;

#define FORMAT(p, ...) arena_format((p)->arena, __VA_ARGS__)

static const char *type_name(const Syntax *syntax, LoopType type)
{
    static const char *const scalars[] = {"bool", "int32_t", "int64_t", "float"};
    if (syntax->type)
        return syntax->type(type);
    if (type.is_vector)
        return type.scalar == LOOP_BOOL  ? "solder_mask"
               : type.scalar == LOOP_I32 ? "solder_words"
                                         : "solder_vec";
    return type.scalar == LOOP_BUFFER ? syntax->buffer_type : scalars[type.scalar];
}

static const char *declarator(Arena *arena, const char *type, const char *name, int count)
{
    const char *text =
        arena_format(arena, "%s%s%s", type, strchr(type, '\0')[-1] == '*' ? "" : " ", name);
    return count > 0 ? arena_format(arena, "%s[%d]", text, count) : text;
}

void print_arguments(Writer *writer, const Syntax *syntax, const LoopFunction *function)
{
    for (size_t i = 0; i < function->arguments.count; i++) {
        const LoopArgument *argument = function->arguments.at[i];
        const char *type = argument->record ? argument->record->name
                                            : type_name(syntax, SCALAR_OF(argument->scalar));
        write_line(writer, "%s;", declarator(writer->arena, type, argument->name, argument->count));
    }
}

/* ---- Expressions ---- */

static Printed print(Printer *p, LoopExpr e);

static const char *text_of(Printer *p, LoopExpr e)
{
    return e ? print(p, e).text : NULL;
}

const char *print_expression(Printer *printer, LoopExpr e)
{
    return text_of(printer, e);
}

static const char *own_text(Printer *p, LoopExpr e, LoopExpr stored)
{
    return p->syntax->own_text ? p->syntax->own_text(p->syntax, p, e, stored) : NULL;
}

static const char *tighter_than(Printer *p, LoopExpr e, int precedence)
{
    const Printed printed = print(p, e);
    return printed.precedence > precedence ? printed.text : FORMAT(p, "(%s)", printed.text);
}

static const char *indexed(Printer *p, const char *text, LoopExpr index)
{
    return index ? FORMAT(p, "%s[%s]", text, text_of(p, index)) : text;
}

/* A mask for each byte of a word. */
static bool is_pattern(int64_t integer)
{
    return integer > 0 && integer == (integer & 0xff) * 0x01010101;
}

static Printed print_constant(Printer *p, LoopExpr e)
{
    const char *text = e->name;
    if (e->type.scalar == LOOP_F32)
        text = isnan(e->real) ? "NAN" : c_float(p->arena, e->real);
    else if (e->type.scalar == LOOP_BOOL)
        text = e->integer ? "true" : "false";
    else if (!text)
        text = FORMAT(p, is_pattern(e->integer) ? "0x%08" PRIx64 : "%" PRId64, e->integer);
    return (Printed){text, text[0] == '-' ? CAST_PRECEDENCE : TIGHTEST_PRECEDENCE};
}

static bool is_splat(LoopExpr e)
{
    return e->kind == LOOP_CONVERT && e->type.is_vector;
}

/* Compilers warn of a bit operator or an && that leans on C's precedence. */
static int least_unbracketed(Operator op)
{
    const int own = operator_info(op)->precedence;
    const bool is_bitwise = (op >= OPERATOR_BIT_AND && op <= OPERATOR_BIT_OR) ||
                            op == OPERATOR_SHIFT_LEFT || op == OPERATOR_SHIFT_RIGHT;
    if (is_bitwise)
        return CAST_PRECEDENCE;
    if (op == OPERATOR_OR)
        return operator_info(OPERATOR_AND)->precedence + 1;
    return op == OPERATOR_EQUAL || op == OPERATOR_UNEQUAL ? own + 2 : own;
}

/* A scalar beside a vector needs no splat. A literal has no width, so it cannot widen the other. */
static Printed print_infix(Printer *p, LoopExpr e)
{
    const OperatorInfo *info = operator_info(e->op);
    LoopExpr a = e->operands[0], b = e->operands[1];
    if (is_splat(a))
        a = a->operands[0];
    else if (is_splat(b))
        b = b->operands[0];
    const int least = least_unbracketed(e->op);
    const char *left = tighter_than(p, a, least - 1);
    const char *right = tighter_than(p, b, least > info->precedence ? least - 1 : least);
    return (Printed){FORMAT(p, "%s %s %s", left, info->spelling, right), info->precedence};
}

static Printed print_operation(Printer *p, LoopExpr e)
{
    const LoopExpr a = e->operands[0], b = e->operands[1];
    if (operator_is_function(e->op))
        return (Printed){FORMAT(p, "%s(%s%s%s)", p->syntax->function(p->arena, e->op, e->type),
                                text_of(p, a), b ? ", " : "", b ? text_of(p, b) : ""),
                         TIGHTEST_PRECEDENCE};
    if (b)
        return print_infix(p, e);
    return (Printed){
        FORMAT(p, "%s%s", operator_info(e->op)->spelling, tighter_than(p, a, CAST_PRECEDENCE)),
        CAST_PRECEDENCE};
}

static Printed print_select(Printer *p, LoopExpr e)
{
    const LoopExpr *of = e->operands;
    if (of[0]->type.is_vector)
        return (Printed){FORMAT(p, "solder_select(%s, %s, %s)", text_of(p, of[0]),
                                text_of(p, of[1]), text_of(p, of[2])),
                         TIGHTEST_PRECEDENCE};
    return (Printed){FORMAT(p, "%s ? %s : %s", tighter_than(p, of[0], CHOICE_PRECEDENCE),
                            tighter_than(p, of[1], CHOICE_PRECEDENCE), text_of(p, of[2])),
                     CHOICE_PRECEDENCE};
}

static const char *access_text(Printer *p, LoopExpr place, LoopExpr value, LoopExpr streams)
{
    const PrintedAccess access = {
        place->format,
        place->type.is_vector,
        tighter_than(p, place->operands[0], operator_info(OPERATOR_SHIFT_LEFT)->precedence),
        tighter_than(p, place->operands[1], operator_info(OPERATOR_SHIFT_LEFT)->precedence),
        text_of(p, place->operands[2]),
        text_of(p, value),
        text_of(p, streams)};
    return p->syntax->access(p->arena, &access);
}

static const char *reduction_name(Operator op)
{
    return op == OPERATOR_ADD ? "sum" : op == OPERATOR_MAX ? "peak" : "pair";
}

static const char *call_text(Printer *p, const char *name, const LoopExpr *operands, size_t most)
{
    const char *text = text_of(p, operands[0]);
    for (size_t i = 1; i < most && operands[i]; i++)
        text = FORMAT(p, "%s, %s", text, text_of(p, operands[i]));
    return FORMAT(p, "solder_%s(%s)", name, text);
}

static const char *intrinsic_text(Printer *p, LoopExpr e)
{
    static const char *const names[] = {"dot_bytes",  "pick_bytes", "shift_words",
                                        "pack_bytes", "hold",       "look_up"};
    return call_text(p, names[e->intrinsic], e->operands, MAX_LOOP_OPERANDS);
}

/* Those that never need parentheses. */
static const char *primary_text(Printer *p, LoopExpr e)
{
    const LoopExpr a = e->operands[0];
    const char *member;
    switch (e->kind) {
    case LOOP_VARIABLE:
        return indexed(p, p->names[e->variable->index], a);
    case LOOP_ARGUMENT:
        member = indexed(p, FORMAT(p, "%s%s", p->syntax->arguments, e->argument->name), a);
        return e->field ? indexed(p, FORMAT(p, "%s.%s", member, e->field->name), e->operands[1])
                        : member;
    case LOOP_BUILTIN:
        return p->syntax->builtins[e->builtin];
    case LOOP_CONVERT:
        return FORMAT(p, "solder_splat(%s)", text_of(p, a));
    case LOOP_ROUND:
        return p->syntax->round(p->arena, text_of(p, a), e->type, e->format);
    case LOOP_LOAD:
        return access_text(p, e, NULL, NULL);
    case LOOP_INTRINSIC:
        return intrinsic_text(p, e);
    case LOOP_LANE:
        return FORMAT(p, "%s.%c", tighter_than(p, a, CAST_PRECEDENCE), "xyzw"[e->integer]);
    case LOOP_FIRST_LANES:
        return FORMAT(p, "solder_first_lanes(%s)", text_of(p, a));
    default:
        return FORMAT(p, "solder_%s_lanes(%s)", reduction_name(e->op), text_of(p, a));
    }
}

static Printed print(Printer *p, LoopExpr e)
{
    const char *own = own_text(p, e, NULL);
    if (own)
        return (Printed){own, TIGHTEST_PRECEDENCE};
    if (e->kind == LOOP_CONSTANT)
        return print_constant(p, e);
    if (e->kind == LOOP_OPERATION)
        return print_operation(p, e);
    if (e->kind == LOOP_SELECT)
        return print_select(p, e);
    if (e->kind == LOOP_CONVERT && !is_splat(e))
        return (Printed){FORMAT(p, "(%s)%s", type_name(p->syntax, e->type),
                                tighter_than(p, e->operands[0], CAST_PRECEDENCE - 1)),
                         CAST_PRECEDENCE};
    return (Printed){primary_text(p, e), TIGHTEST_PRECEDENCE};
}

/* ---- Statements ---- */

static bool is_taken(const Printer *p, const char *name)
{
    for (size_t i = 0; i < p->in_scope.count; i++)
        if (strcmp(p->in_scope.at[i], name) == 0)
            return true;
    return strstr(p->syntax->reserved, FORMAT(p, " %s ", name));
}

/* A name is free again once its block has closed. */
static const char *declaration(Printer *p, const LoopVariable *variable, bool is_const)
{
    const char *wish =
        (p->syntax->identifier ? p->syntax->identifier : c_identifier)(p->arena, variable->name);
    const char *name = wish;
    for (unsigned number = 2; is_taken(p, name); number++)
        name = FORMAT(p, "%s_%u", wish, number);
    APPEND(p->arena, &p->in_scope, name);
    p->names[variable->index] = name;

    const char *type = type_name(p->syntax, variable->type);
    if (variable->is_shared)
        type = FORMAT(p, "%s %s", p->syntax->shared, type);
    else if (is_const)
        type = FORMAT(p, strchr(type, '*') ? "%sconst" : "const %s", type);
    return declarator(p->arena, type, name, variable->count);
}

static void print_definition(Printer *p, const LoopStatement *s)
{
    const LoopVariable *variable = s->target->variable;
    if (variable->is_shared && !p->syntax->shared)
        return;
    const char *value = text_of(p, s->value);
    if (s->action == LOOP_SUBGROUP)
        value = FORMAT(p, "solder_subgroup_%s(%s, %s)", reduction_name(s->op), value,
                       text_of(p, s->end));
    write_line(p->writer, "%s%s%s;", declaration(p, variable, !variable->is_mutable),
               value ? " = " : "", value ? value : "");
}

static void print_block(Printer *p, const LoopBlock *block);

static bool needs_braces(const LoopStatement *s)
{
    if (s->otherwise.count > 0 || s->body.count != 1)
        return true;
    const LoopStatement *only = s->body.at[0];
    return only->comment || (only->action != LOOP_ASSIGN && only->action != LOOP_STORE &&
                             only->action != LOOP_BARRIER);
}

static void print_compound(Printer *p, const LoopStatement *s, const char *heading)
{
    const bool braces = needs_braces(s);
    write_open(p->writer, "%s%s", heading, braces ? " {" : "");
    print_block(p, &s->body);
    while (s->otherwise.count > 0) {
        const LoopStatement *first = s->otherwise.at[0];
        const bool chains = s->otherwise.count == 1 && first->action == LOOP_IF;
        write_close(p->writer,
                    chains ? FORMAT(p, "} else if (%s) {", text_of(p, first->test)) : "} else {");
        p->writer->depth++;
        print_block(p, chains ? &first->body : &s->otherwise);
        if (!chains)
            break;
        s = first;
    }
    if (braces)
        write_close(p->writer, "}");
    else
        p->writer->depth--;
}

static void print_loop(Printer *p, const LoopStatement *s)
{
    const size_t outside = p->in_scope.count;
    const char *counter = declaration(p, s->target->variable, false), *name = text_of(p, s->target);
    const char *step = loop_is(s->step, 1) ? FORMAT(p, "%s++", name)
                                           : FORMAT(p, "%s += %s", name, text_of(p, s->step));
    if (s->unroll > 0 && p->syntax->unroll)
        write_raw(p->writer, FORMAT(p, "#pragma %s %d\n", p->syntax->unroll, s->unroll));
    print_compound(p, s,
                   FORMAT(p, "for (%s = %s; %s < %s; %s)", counter, text_of(p, s->value), name,
                          tighter_than(p, s->end, operator_info(OPERATOR_LESS)->precedence), step));
    p->in_scope.count = outside;
}

static const char *simple_text(Printer *p, const LoopStatement *s)
{
    const char *own;
    switch (s->action) {
    case LOOP_ASSIGN:
        return FORMAT(p, "%s = %s", text_of(p, s->target), text_of(p, s->value));
    case LOOP_STORE:
        own = own_text(p, s->target, s->value);
        return own ? own : access_text(p, s->target, s->value, s->test);
    case LOOP_PREFETCH:
        return FORMAT(p, "solder_prefetch(%s, %s)", text_of(p, s->target->operands[0]),
                      text_of(p, s->target->operands[1]));
    case LOOP_COPY:
        return call_text(p, "start_copy",
                         (LoopExpr[]){s->target, s->value, s->end, s->step, s->test}, 5);
    case LOOP_AWAIT:
        return call_text(p, "await_copy", (LoopExpr[]){s->step, s->end}, 2);
    case LOOP_RELEASE:
        return p->syntax->release;
    default:
        return s->action == LOOP_BARRIER ? p->syntax->barrier : p->syntax->wait;
    }
}

static void print_simple(Printer *p, const LoopStatement *s)
{
    const char *text = simple_text(p, s);
    if (text)
        write_line(p->writer, "%s;", text);
}

static void print_statement(Printer *p, const LoopStatement *s)
{
    if (s->comment)
        write_gap(p->writer);
    if (s->comment && *s->comment)
        write_line(p->writer, "/* %s */", s->comment);
    if (s->action == LOOP_DEFINE || s->action == LOOP_SUBGROUP)
        print_definition(p, s);
    else if (s->action == LOOP_IF)
        print_compound(p, s, FORMAT(p, "if (%s)", text_of(p, s->test)));
    else if (s->action == LOOP_FOR)
        print_loop(p, s);
    else
        print_simple(p, s);
}

static void print_block(Printer *p, const LoopBlock *block)
{
    const size_t outside = p->in_scope.count;
    for (size_t i = 0; i < block->count; i++)
        print_statement(p, block->at[i]);
    p->in_scope.count = outside;
}

void print_statements(Writer *writer, const Syntax *syntax, const LoopFunction *function)
{
    Printer p = {writer, writer->arena, syntax,
                 .names = arena_alloc(writer->arena, function->variables.count, sizeof(char *))};
    print_block(&p, &function->body);
}
