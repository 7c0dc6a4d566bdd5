/* A small IR for generated functions: nested blocks of definitions, statements, branches and loops.
 * Expressions are C text that knows which variables it reads, which is all that the passes need. */
#ifndef GEN_MATCH_IR_IR_H
#define GEN_MATCH_IR_IR_H

#include "gen/text/names.h"
#include "grammar/source.h"

typedef struct Code Code;
typedef struct IrBlock IrBlock;
typedef struct Instruction Instruction;

typedef struct {
    const char *type; /* "const solder_id", "const float *const" */
    const char *name;
    bool array;       /* declared as name[] */
    size_t index;     /* among its function's variables */
    const Code *load; /* the value of one that ir_place_loads() is to define; else NULL */
} Variable;

struct Code {
    const char *text;
    LIST(Variable *) reads;
};

typedef enum {
    IR_DEFINE, /* variable = code; the code may be NULL */
    IR_DO,     /* code; */
    IR_BRANCH, /* if (code) body else otherwise */
    IR_LOOP,   /* for (variable = start; code; step) body; all but the code may be NULL */
    IR_CHOICE  /* a loop that runs to the function's end: see ir_choice() */
} InstructionKind;

struct Instruction {
    InstructionKind kind;
    Variable *variable;
    const Code *code, *start, *step;
    IrBlock *body, *otherwise;
    bool paragraph;      /* an empty line goes above it */
    const char *comment; /* or NULL */
    const char *pragma;  /* of a loop, or NULL */
    Span span;           /* what it was written for, if anything */
    IrBlock *block;
    size_t position;
};

struct IrBlock {
    Instruction *owner; /* NULL for a function's entry */
    unsigned depth;
    LIST(Instruction *) instructions;
};

typedef struct {
    Arena *arena;
    const char *result; /* all that stands before the name: "static void" */
    const char *name;
    Names names; /* for its builder to keep variables apart */
    LIST(Variable *) parameters;
    LIST(Variable *) variables;
    IrBlock *entry;
    IrBlock *current; /* where instructions are added */
    bool paragraph;   /* the next instruction starts one */
} IrFunction;

/* ---- Building. Names must be unique in the function: see names_claim(). ---- */

IrFunction *ir_function(Arena *arena, const char *result, const char *name);

/* In `format`, $ takes a const Code *, %s a text, %d an int, and %% is a percent sign. */
const Code *ir_code(IrFunction *function, const char *format, ...);

/* `left SEPARATOR right`; or just the one, if the other is NULL. */
const Code *ir_join(IrFunction *function, const Code *left, const char *separator,
                    const Code *right);

/* Whether `code` reads a variable that one of the calls below returned. */
bool ir_reads(const Code *code, const Code *variable);

const Code *ir_parameter(IrFunction *function, const char *type, const char *name);

/* A variable that is defined here. */
const Code *ir_define(IrFunction *function, const char *type, const char *name, const Code *value);

/* A shared load: a variable with no place yet, whose value has no side effect and can be computed
 * wherever the variables that it reads are defined. */
const Code *ir_load(IrFunction *function, const char *type, const char *name, const Code *value);

/* Makes a variable an array, whose value is its elements in braces. */
const Code *ir_array(const Code *variable);

Instruction *ir_do(IrFunction *function, const Code *statement);

/* These open a block, which ir_end() closes; ir_else() goes from a branch's body to its other arm.
 * Give a loop its `code` and `step` afterwards, since they read its variable, `*counter`. */
Instruction *ir_if(IrFunction *function, const Code *condition);
Instruction *ir_while(IrFunction *function, const Code *condition);
Instruction *ir_for(IrFunction *function, const char *type, const char *name, const Code *start,
                    const Code **counter);
void ir_else(IrFunction *function);
void ir_end(IrFunction *function);

/* Opens a loop that is never closed, and so is written flat, as a label. Give it its `code`
 * afterwards: that advances `*cursor`, and is true when there are no more turns. */
Instruction *ir_choice(IrFunction *function, const char *type, const char *name, const Code *start,
                       const Code **cursor);

/* The statement that leaves a block for the next turn of the innermost choice, or else returns. */
const char *ir_backtrack(Arena *arena, const IrBlock *block);

/* ---- Passes ---- */

typedef enum { LOADS_AT_FIRST_USE, LOADS_AT_TOP } LoadPlacement;

/* Defines each load that is needed, once, in the innermost block that holds all its uses. */
void ir_place_loads(IrFunction *function, LoadPlacement placement);

/* Returns a variable that is read where its definition does not dominate, or is defined twice; or
 * NULL if there is none. No text may be written from a function that has one. */
const Variable *ir_check_dominance(const IrFunction *function);

#endif
