/* Writes an op table as C. `prefix` is a C name such as "my": constants take it in upper case. */
#ifndef GEN_MATCH_EMIT_DIALECT_H
#define GEN_MATCH_EMIT_DIALECT_H

#include "gen/table/table.h"
#include "gen/text/writer.h"

/* The C names of an op and of a type: MY_OP_RMS_NORM, MY_TYPE_Q4_K. */
const char *op_constant(Arena *arena, const char *prefix, const Op *op);
const char *type_constant(Arena *arena, const char *prefix, const TensorType *type);

/* For a header that includes <solder/graph.h>: those constants, and a declaration of my_dialect. */
void emit_dialect_enums(Writer *writer, const OpTable *table, const char *prefix);

/* For a source that includes that header and <solder/tables.h>: the definition of my_dialect. */
void emit_dialect(Writer *writer, const OpTable *table, const char *prefix);

/* The same for a backend's own copy of the runtime, which asks of a release only which ops and
 * operands it has. */
void emit_backend_dialect(Writer *writer, const OpTable *table, const char *prefix);

#endif
