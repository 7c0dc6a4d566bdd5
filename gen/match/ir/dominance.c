/* Blocks nest, so a definition dominates exactly what follows it in its own block. This shares
 * nothing with the pass that places loads, whose work it checks. */
#include "gen/match/ir/ir.h"

typedef enum { UNDEFINED, VISIBLE, OUT_OF_SCOPE } State;

typedef struct {
    State *states; /* by variable */
    const Variable *fault;
} Walk;

static void check_reads(Walk *walk, const Code *code)
{
    for (size_t i = 0; code && i < code->reads.count; i++)
        if (walk->states[code->reads.at[i]->index] != VISIBLE && !walk->fault)
            walk->fault = code->reads.at[i];
}

static void enter(Walk *walk, const Variable *variable)
{
    if (!variable)
        return;
    if (walk->states[variable->index] != UNDEFINED && !walk->fault)
        walk->fault = variable;
    walk->states[variable->index] = VISIBLE;
}

static void leave(Walk *walk, const Variable *variable)
{
    if (variable)
        walk->states[variable->index] = OUT_OF_SCOPE;
}

static void check_block(Walk *walk, const IrBlock *block);

static void check_instruction(Walk *walk, const Instruction *instruction)
{
    if (instruction->kind == IR_DEFINE) {
        check_reads(walk, instruction->code);
        enter(walk, instruction->variable);
        return;
    }
    check_reads(walk, instruction->start);
    enter(walk, instruction->variable);
    check_reads(walk, instruction->code);
    check_reads(walk, instruction->step);
    check_block(walk, instruction->body);
    check_block(walk, instruction->otherwise);
    leave(walk, instruction->variable);
}

static void check_block(Walk *walk, const IrBlock *block)
{
    for (size_t i = 0; block && i < block->instructions.count; i++)
        check_instruction(walk, block->instructions.at[i]);
    for (size_t i = 0; block && i < block->instructions.count; i++)
        leave(walk, block->instructions.at[i]->variable);
}

const Variable *ir_check_dominance(const IrFunction *function)
{
    Walk walk = {arena_alloc(function->arena, function->variables.count, sizeof(State)), NULL};
    for (size_t i = 0; i < function->parameters.count; i++)
        enter(&walk, function->parameters.at[i]);
    check_block(&walk, function->entry);
    return walk.fault;
}
