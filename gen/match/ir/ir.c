#include "gen/match/ir/ir.h"

#include <assert.h>
#include <string.h>

IrFunction *ir_function(Arena *arena, const char *result, const char *name)
{
    IrFunction *function = NEW(arena, IrFunction);
    *function = (IrFunction){.arena = arena, .result = result, .name = name};
    function->names.arena = arena;
    function->entry = function->current = NEW(arena, IrBlock);
    return function;
}

static bool reads(const Code *code, const Variable *variable)
{
    for (size_t i = 0; i < code->reads.count; i++)
        if (code->reads.at[i] == variable)
            return true;
    return false;
}

bool ir_reads(const Code *code, const Code *variable)
{
    return reads(code, variable->reads.at[0]);
}

static const char *take_code(Arena *arena, Code *whole, const Code *part)
{
    for (size_t i = 0; i < part->reads.count; i++)
        if (!reads(whole, part->reads.at[i]))
            APPEND(arena, &whole->reads, part->reads.at[i]);
    return part->text;
}

const Code *ir_code(IrFunction *function, const char *format, ...)
{
    enum { MAX_PIECES = 32 };
    struct {
        const char *text;
        size_t length;
    } pieces[MAX_PIECES];
    size_t count = 0;
    size_t total = 0;
    Code *code = NEW(function->arena, Code);
    va_list arguments;
    va_start(arguments, format);
    for (const char *at = format; *at; count++) {
        assert(count < MAX_PIECES);
        const size_t plain = strcspn(at, "$%");
        const char *text =
            plain          ? at
            : *at == '$'   ? take_code(function->arena, code, va_arg(arguments, Code *))
            : at[1] == 's' ? va_arg(arguments, const char *)
            : at[1] == 'd' ? arena_format(function->arena, "%d", va_arg(arguments, int))
                           : "%";
        pieces[count].text = text;
        total += pieces[count].length = plain ? plain : strlen(text);
        at += plain ? plain : *at == '$' ? 1 : 2;
    }
    va_end(arguments);

    char *end = arena_alloc(function->arena, total + 1, 1);
    code->text = end;
    for (size_t i = 0; i < count; end += pieces[i++].length)
        memcpy(end, pieces[i].text, pieces[i].length);
    return code;
}

const Code *ir_join(IrFunction *function, const Code *left, const char *separator,
                    const Code *right)
{
    if (!left || !right)
        return left ? left : right;
    return ir_code(function, "$%s$", left, separator, right);
}

static const Code *new_variable(IrFunction *function, const char *type, const char *name)
{
    Variable *variable = NEW(function->arena, Variable);
    *variable = (Variable){.type = type, .name = name, .index = function->variables.count};
    APPEND(function->arena, &function->variables, variable);
    Code *code = NEW(function->arena, Code);
    code->text = name;
    APPEND(function->arena, &code->reads, variable);
    return code;
}

static Instruction *add(IrFunction *function, InstructionKind kind, const Code *code)
{
    IrBlock *block = function->current;
    Instruction *instruction = NEW(function->arena, Instruction);
    *instruction = (Instruction){.kind = kind,
                                 .code = code,
                                 .paragraph = function->paragraph,
                                 .block = block,
                                 .position = block->instructions.count};
    function->paragraph = false;
    APPEND(function->arena, &block->instructions, instruction);
    return instruction;
}

static IrBlock *open_block(IrFunction *function, Instruction *owner)
{
    function->current = NEW(function->arena, IrBlock);
    *function->current = (IrBlock){.owner = owner, .depth = owner->block->depth + 1};
    return function->current;
}

const Code *ir_parameter(IrFunction *function, const char *type, const char *name)
{
    const Code *parameter = new_variable(function, type, name);
    APPEND(function->arena, &function->parameters, parameter->reads.at[0]);
    return parameter;
}

const Code *ir_define(IrFunction *function, const char *type, const char *name, const Code *value)
{
    const Code *variable = new_variable(function, type, name);
    add(function, IR_DEFINE, value)->variable = variable->reads.at[0];
    return variable;
}

const Code *ir_load(IrFunction *function, const char *type, const char *name, const Code *value)
{
    const Code *variable = new_variable(function, type, name);
    variable->reads.at[0]->load = value;
    return variable;
}

const Code *ir_array(const Code *variable)
{
    variable->reads.at[0]->array = true;
    return variable;
}

Instruction *ir_do(IrFunction *function, const Code *statement)
{
    return add(function, IR_DO, statement);
}

Instruction *ir_if(IrFunction *function, const Code *condition)
{
    Instruction *branch = add(function, IR_BRANCH, condition);
    branch->body = open_block(function, branch);
    return branch;
}

Instruction *ir_while(IrFunction *function, const Code *condition)
{
    Instruction *loop = add(function, IR_LOOP, condition);
    loop->body = open_block(function, loop);
    return loop;
}

Instruction *ir_for(IrFunction *function, const char *type, const char *name, const Code *start,
                    const Code **counter)
{
    Instruction *loop = ir_while(function, NULL);
    *counter = new_variable(function, type, name);
    loop->variable = (*counter)->reads.at[0];
    loop->start = start;
    return loop;
}

Instruction *ir_choice(IrFunction *function, const char *type, const char *name, const Code *start,
                       const Code **cursor)
{
    Instruction *choice = ir_for(function, type, name, start, cursor);
    choice->kind = IR_CHOICE;
    return choice;
}

const char *ir_backtrack(Arena *arena, const IrBlock *block)
{
    while (block->owner && block->owner->kind != IR_CHOICE)
        block = block->owner->block;
    return block->owner ? arena_format(arena, "goto next_%s", block->owner->variable->name)
                        : "return";
}

void ir_else(IrFunction *function)
{
    Instruction *branch = function->current->owner;
    assert(branch && branch->kind == IR_BRANCH && !branch->otherwise);
    branch->otherwise = open_block(function, branch);
}

void ir_end(IrFunction *function)
{
    assert(function->current->owner);
    function->current = function->current->owner->block;
}
