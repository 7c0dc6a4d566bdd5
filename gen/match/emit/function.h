/* Writes a function's IR as C. */
#ifndef GEN_MATCH_EMIT_FUNCTION_H
#define GEN_MATCH_EMIT_FUNCTION_H

#include "gen/match/ir/ir.h"
#include "gen/text/writer.h"

/* The function must have passed ir_check_dominance(). With `line_directives`, each instruction that
 * has a span is preceded by #line, and the caller restores the numbering afterwards. */
void emit_function(Writer *writer, const IrFunction *function, bool line_directives);

/* "const float *x", from "const float *" and "x". */
const char *c_declaration(Arena *arena, const char *type, const char *name);

#endif
