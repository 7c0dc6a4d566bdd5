/* This shares nothing with the pass that places loads, whose work it checks. */
#include "gen/match/ir/dominance.h"

#include "gen/match/ir/ir.h"

typedef struct {
    Dominance dominance;
    const Variable *fault;
} Walk;

static void check_reads(Walk *walk, const Code *code)
{
    for (size_t i = 0; code && i < code->reads.count; i++)
        if (!dominance_sees(&walk->dominance, code->reads.at[i]->index) && !walk->fault)
            walk->fault = code->reads.at[i];
}

static void enter(Walk *walk, const Variable *variable)
{
    if (variable && !dominance_define(&walk->dominance, variable->index) && !walk->fault)
        walk->fault = variable;
}

static void check_block(Walk *walk, const IrBlock *block);

static void check_instruction(Walk *walk, const Instruction *instruction)
{
    if (instruction->kind == IR_DEFINE) {
        check_reads(walk, instruction->code);
        enter(walk, instruction->variable);
        return;
    }
    const size_t outside = dominance_mark(&walk->dominance);
    check_reads(walk, instruction->start);
    enter(walk, instruction->variable);
    check_reads(walk, instruction->code);
    check_reads(walk, instruction->step);
    check_block(walk, instruction->body);
    check_block(walk, instruction->otherwise);
    dominance_leave(&walk->dominance, outside);
}

static void check_block(Walk *walk, const IrBlock *block)
{
    const size_t outside = dominance_mark(&walk->dominance);
    for (size_t i = 0; block && i < block->instructions.count; i++)
        check_instruction(walk, block->instructions.at[i]);
    dominance_leave(&walk->dominance, outside);
}

const Variable *ir_check_dominance(const IrFunction *function)
{
    Walk walk = {dominance_start(function->arena, function->variables.count), NULL};
    for (size_t i = 0; i < function->parameters.count; i++)
        enter(&walk, function->parameters.at[i]);
    check_block(&walk, function->entry);
    return walk.fault;
}
