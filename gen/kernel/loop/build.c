#include "gen/kernel/loop/build.h"

#include <assert.h>

LoopFunction *loop_function(Arena *arena, int lanes, int most_threads)
{
    LoopFunction *f = NEW(arena, LoopFunction);
    *f = (LoopFunction){.arena = arena, .lanes = lanes, .most_threads = most_threads};
    APPEND(arena, &f->open, &f->body);
    return f;
}

void loop_finish(LoopFunction *f)
{
    assert(f->open.count == 1);
    for (size_t i = 0; i < f->body.count; i++)
        APPEND(f->arena, &f->prologue, f->body.at[i]);
    f->body = f->prologue;
    f->prologue = (LoopBlock){0};
    f->known = NULL;
    loop_prune(f);
}

static LoopStatement *add_to(LoopFunction *f, LoopBlock *block, LoopStatement wish)
{
    LoopStatement *statement = NEW(f->arena, LoopStatement);
    *statement = wish;
    APPEND(f->arena, block, statement);
    return statement;
}

static LoopStatement *add(LoopFunction *f, LoopStatement wish)
{
    wish.comment = f->comment;
    f->comment = NULL;
    return add_to(f, f->open.at[f->open.count - 1], wish);
}

void loop_paragraph(LoopFunction *f, const char *comment)
{
    f->comment = comment;
}

/* ---- Variables ---- */

static LoopExpr new_variable(LoopFunction *f, LoopVariable wish)
{
    LoopVariable *variable = NEW(f->arena, LoopVariable);
    *variable = wish;
    variable->type.is_vector &= f->lanes != 1;
    variable->index = f->variables.count;
    APPEND(f->arena, &f->variables, variable);
    LoopNode *node = NEW(f->arena, LoopNode);
    *node = (LoopNode){LOOP_VARIABLE, variable->type, .function = f, .variable = variable};
    return node;
}

static bool needs_no_name(LoopExpr value)
{
    if (value->kind == LOOP_CONVERT && value->type.scalar == value->operands[0]->type.scalar)
        return needs_no_name(value->operands[0]);
    return loop_is_constant(value) ||
           (value->kind == LOOP_VARIABLE && !value->variable->is_mutable);
}

static LoopStatement definition_of(const char *name, LoopExpr value)
{
    const LoopVariable wish = {name, value->type,
                               .root = value->type.scalar == LOOP_BUFFER ? loop_buffer_root(value)
                                                                         : NULL};
    return (LoopStatement){LOOP_DEFINE, new_variable(value->function, wish), .value = value};
}

LoopExpr loop_let(const char *name, LoopExpr value)
{
    return needs_no_name(value) ? value : add(value->function, definition_of(name, value))->target;
}

LoopExpr loop_let_first(const char *name, LoopExpr value)
{
    LoopFunction *f = value->function;
    return needs_no_name(value) ? value
                                : add_to(f, &f->prologue, definition_of(name, value))->target;
}

LoopExpr loop_variable(LoopFunction *f, const char *name, LoopType type, int count, LoopExpr start)
{
    const LoopExpr variable =
        new_variable(f, (LoopVariable){name, type, count, .is_mutable = true});
    add(f,
        (LoopStatement){LOOP_DEFINE, variable, .value = start ? loop_convert(start, type) : NULL});
    return variable;
}

LoopExpr loop_shared(LoopFunction *f, const char *name, LoopType type, int count)
{
    const LoopVariable wish = {name, type, count, .is_shared = true, .is_mutable = true};
    return add_to(f, &f->prologue, (LoopStatement){LOOP_DEFINE, .target = new_variable(f, wish)})
        ->target;
}

/* ---- Effects ---- */

void loop_assign(LoopExpr target, LoopExpr value)
{
    add(target->function,
        (LoopStatement){LOOP_ASSIGN, target, .value = loop_convert(value, target->type)});
}

void loop_store(LoopExpr place, LoopExpr value, LoopExpr streams)
{
    add(place->function,
        (LoopStatement){LOOP_STORE, place, loop_convert(value, place->type), .test = streams});
}

void loop_prefetch(LoopExpr place)
{
    add(place->function, (LoopStatement){LOOP_PREFETCH, .target = place});
}

static LoopExpr add_subgroup(const char *name, Operator op, LoopExpr value, LoopExpr width)
{
    LoopStatement wish = definition_of(name, value);
    wish.action = LOOP_SUBGROUP;
    wish.op = op;
    wish.end = width;
    return add(value->function, wish)->target;
}

LoopExpr loop_subgroup(const char *name, Operator op, LoopExpr value, LoopExpr width)
{
    return loop_is(width, 1) ? loop_let(name, value) : add_subgroup(name, op, value, width);
}

LoopExpr loop_join_pair(const char *name, LoopExpr bits, LoopExpr distance)
{
    return add_subgroup(name, OPERATOR_BIT_OR, bits, distance);
}

void loop_barrier(LoopFunction *f)
{
    add(f, (LoopStatement){.action = LOOP_BARRIER});
}

void loop_wait(LoopFunction *f)
{
    add(f, (LoopStatement){.action = LOOP_WAIT});
}

void loop_release(LoopFunction *f)
{
    add(f, (LoopStatement){.action = LOOP_RELEASE});
}

void loop_copy(LoopExpr to, LoopExpr from, LoopExpr bytes, LoopExpr slot, LoopExpr is_first)
{
    add(to->function, (LoopStatement){LOOP_COPY, to, from, is_first, bytes, .step = slot});
}

void loop_await(LoopExpr slot, LoopExpr number)
{
    add(slot->function, (LoopStatement){LOOP_AWAIT, .end = number, .step = slot});
}

/* ---- Blocks ---- */

void loop_if(LoopExpr test)
{
    LoopFunction *f = test->function;
    LoopStatement *branch = add(f, (LoopStatement){LOOP_IF, .test = test});
    APPEND(f->arena, &f->open, &branch->body);
}

void loop_else(LoopFunction *f)
{
    const LoopBlock *outer = f->open.at[f->open.count - 2];
    f->open.at[f->open.count - 1] = &outer->at[outer->count - 1]->otherwise;
}

LoopExpr loop_for(const char *name, LoopExpr start, LoopExpr end, LoopExpr step, int unroll)
{
    LoopFunction *f = end->function;
    const LoopExpr counter = new_variable(f, (LoopVariable){.name = name, .type = end->type});
    LoopStatement *loop =
        add(f, (LoopStatement){LOOP_FOR, counter, loop_convert(start, end->type), .end = end,
                               .step = loop_convert(step, end->type), .unroll = unroll});
    APPEND(f->arena, &f->open, &loop->body);
    return counter;
}

void loop_end(LoopFunction *f)
{
    assert(f->open.count > 1);
    f->open.count--;
}

bool loop_repeat_next(LoopRepeat *repeat)
{
    const LoopExpr count = repeat->count;
    if (loop_is_constant(count)) {
        repeat->index = like(count, repeat->index ? repeat->index->integer + 1 : 0);
        return repeat->index->integer < count->integer;
    }
    if (repeat->index) {
        loop_end(count->function);
        return false;
    }
    repeat->index = loop_for(repeat->name, like(count, 0), count, like(count, 1), repeat->unroll);
    return true;
}
