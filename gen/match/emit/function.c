#include "gen/match/emit/function.h"

#include <string.h>

typedef struct {
    Writer *writer;
    bool line_directives;
} Printer;

static void print_block(Printer *p, const IrBlock *block);

const char *c_declaration(Arena *arena, const char *type, const char *name)
{
    return arena_format(arena, "%s%s%s", type, type[strlen(type) - 1] == '*' ? "" : " ", name);
}

static const char *definition(Printer *p, const Variable *variable, const Code *value)
{
    Arena *arena = p->writer->arena;
    return arena_format(arena, "%s%s%s%s", c_declaration(arena, variable->type, variable->name),
                        variable->array ? "[]" : "", value ? " = " : "", value ? value->text : "");
}

static const char *heading(Printer *p, const Instruction *instruction)
{
    Arena *arena = p->writer->arena;
    if (!instruction->variable)
        return arena_format(arena, "%s (%s)", instruction->kind == IR_BRANCH ? "if" : "while",
                            instruction->code->text);
    const char *start = definition(p, instruction->variable, instruction->start);
    const char *step = instruction->step ? instruction->step->text : "";
    return arena_format(arena, "for (%s; %s;%s%s)", start, instruction->code->text,
                        *step ? " " : "", step);
}

static bool needs_braces(const Instruction *instruction)
{
    const IrBlock *body = instruction->body;
    return instruction->otherwise || body->instructions.count != 1 ||
           body->instructions.at[0]->kind != IR_DO || body->instructions.at[0]->comment;
}

static void print_compound(Printer *p, const Instruction *instruction)
{
    const bool braces = needs_braces(instruction);
    if (instruction->pragma)
        write_raw(p->writer, arena_format(p->writer->arena, "#pragma %s\n", instruction->pragma));
    write_open(p->writer, "%s%s", heading(p, instruction), braces ? " {" : "");
    print_block(p, instruction->body);
    if (instruction->otherwise) {
        write_close(p->writer, "} else {");
        p->writer->depth++;
        print_block(p, instruction->otherwise);
    }
    if (braces)
        write_close(p->writer, "}");
    else
        p->writer->depth--;
}

static void print_choice(Printer *p, const Instruction *choice)
{
    Writer *writer = p->writer;
    write_line(writer, "%s;", definition(p, choice->variable, choice->start));
    write_raw(writer, arena_format(writer->arena, "next_%s:\n", choice->variable->name));
    write_open(writer, "if (%s)", choice->code->text);
    write_line(writer, "%s;", ir_backtrack(writer->arena, choice->block));
    writer->depth--;
    print_block(p, choice->body);
}

static void print_instruction(Printer *p, const Instruction *instruction)
{
    Writer *writer = p->writer;
    if (instruction->paragraph)
        write_gap(writer);
    if (instruction->comment)
        write_line(writer, "/* %s */", c_comment_text(writer->arena, instruction->comment));
    if (p->line_directives && instruction->span.source)
        write_raw(writer, arena_format(writer->arena, "#line %u %s\n",
                                       span_position(instruction->span).line,
                                       c_string(writer->arena, instruction->span.source->path)));
    if (instruction->kind == IR_DEFINE)
        write_line(writer, "%s;", definition(p, instruction->variable, instruction->code));
    else if (instruction->kind == IR_DO)
        write_line(writer, "%s;", instruction->code->text);
    else if (instruction->kind == IR_CHOICE)
        print_choice(p, instruction);
    else
        print_compound(p, instruction);
}

static void print_block(Printer *p, const IrBlock *block)
{
    for (size_t i = 0; i < block->instructions.count; i++)
        print_instruction(p, block->instructions.at[i]);
}

void emit_function(Writer *writer, const IrFunction *function, bool line_directives)
{
    Printer p = {writer, line_directives};
    const char *parameters = function->parameters.count ? "" : "void";
    for (size_t i = 0; i < function->parameters.count; i++)
        parameters = arena_format(writer->arena, "%s%s%s", parameters, i ? ", " : "",
                                  definition(&p, function->parameters.at[i], NULL));
    write_line(writer, "%s(%s)", c_declaration(writer->arena, function->result, function->name),
               parameters);
    write_open(writer, "{");
    print_block(&p, function->entry);
    write_close(writer, "}");
}
