/* Hoists shared loads. A load that is memoised at its first use, inside one branch, is garbage in
 * the sibling branch; so its place is chosen only once all its uses are known. */
#include "gen/match/ir/ir.h"

/* The last instruction that is, or comes before, both on every path to them. */
static Instruction *common_dominator(Instruction *a, Instruction *b)
{
    while (a->block != b->block) {
        if (a->block->depth >= b->block->depth)
            a = a->block->owner;
        else
            b = b->block->owner;
    }
    return a->position < b->position ? a : b;
}

/* `before` says, by variable, where it must be defined; NULL if nothing reads it. */
static void note_reads(Instruction **before, const Code *code, Instruction *reader)
{
    for (size_t i = 0; code && i < code->reads.count; i++) {
        const size_t index = code->reads.at[i]->index;
        before[index] = before[index] ? common_dominator(before[index], reader) : reader;
    }
}

static void note_block(Instruction **before, const IrBlock *block)
{
    for (size_t i = 0; block && i < block->instructions.count; i++) {
        Instruction *instruction = block->instructions.at[i];
        note_reads(before, instruction->code, instruction);
        note_reads(before, instruction->start, instruction);
        note_reads(before, instruction->step, instruction);
        note_block(before, instruction->body);
        note_block(before, instruction->otherwise);
    }
}

static void insert_load(Arena *arena, Variable *variable, const Instruction *before)
{
    IrBlock *block = before->block;
    Instruction *load = NEW(arena, Instruction);
    *load = (Instruction){.kind = IR_DEFINE,
                          .variable = variable,
                          .code = variable->load,
                          .block = block,
                          .position = before->position};
    APPEND(arena, &block->instructions, load);
    for (size_t i = block->instructions.count - 1; i > load->position; i--) {
        block->instructions.at[i] = block->instructions.at[i - 1];
        block->instructions.at[i]->position = i;
    }
    block->instructions.at[load->position] = load;
    variable->load = NULL;
}

void ir_place_loads(IrFunction *function, LoadPlacement placement)
{
    const size_t count = function->variables.count;
    Instruction **before = arena_alloc(function->arena, count, sizeof *before);
    note_block(before, function->entry);

    /* A load reads only older variables, so going backwards finds all uses of each in time. */
    for (size_t i = count; i-- > 0;) {
        if (!function->variables.at[i]->load || !before[i])
            continue;
        if (placement == LOADS_AT_TOP)
            before[i] = before[i]->block->instructions.at[0];
        note_reads(before, function->variables.at[i]->load, before[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (function->variables.at[i]->load && before[i])
            insert_load(function->arena, function->variables.at[i], before[i]);
}
