/* Prints the loop IR in a language of C's family. A target says only where it differs. */
#ifndef GEN_KERNEL_LOOP_PRINT_H
#define GEN_KERNEL_LOOP_PRINT_H

#include "gen/kernel/loop/ir.h"
#include "gen/text/writer.h"

/* The parts of a load or a store, as text. Those that do not apply are NULL. */
typedef struct {
    solder_format format;
    bool is_vector;
    const char *buffer, *offset, *count;
    const char *value, *streams;
} PrintedAccess;

typedef struct Printer Printer;
typedef struct Syntax Syntax;

/* A word that is NULL stands for something that the language does without. */
struct Syntax {
    const char *buffer_type;
    const char *arguments; /* what stands before an argument's name */
    const char *builtins[BUILTIN_COUNT];
    const char *shared, *barrier, *wait, *release;
    const char *unroll;   /* the pragma, which the count follows */
    const char *reserved; /* names that no variable may take, each between spaces */

    /* The name of an operator that is a function, for operands of this type. */
    const char *(*function)(Arena *arena, Operator op, LoopType type);
    const char *(*round)(Arena *arena, const char *value, LoopType type, solder_format format);
    const char *(*access)(Arena *arena, const PrintedAccess *access);

    /* Optional, for a language that is further from C. */
    const char *(*type)(LoopType type);
    const char *(*identifier)(Arena *arena, const char *wish);
    /* Text that needs no parentheses, or NULL for C's. With `stored` it is a store to `e`. */
    const char *(*own_text)(const Syntax *syntax, Printer *printer, LoopExpr e, LoopExpr stored);
};

/* For `own_text`. It gives NULL for NULL. */
const char *print_expression(Printer *printer, LoopExpr e);

/* The members of the struct of arguments. */
void print_arguments(Writer *writer, const Syntax *syntax, const LoopFunction *function);

/* The function's statements, at the writer's depth. It must have passed loop_verify(). */
void print_statements(Writer *writer, const Syntax *syntax, const LoopFunction *function);

#endif
