/* What an op table says of releases, as the runtime's solder_history. */
#ifndef GEN_MATCH_EMIT_HISTORY_H
#define GEN_MATCH_EMIT_HISTORY_H

#include "gen/table/table.h"
#include "gen/text/writer.h"

/* Whether anything in the table depends on the release. */
bool table_has_history(Arena *arena, const OpTable *table);

typedef enum { WHOLE_HISTORY, OPS_AND_OPERANDS } HistoryDetail;

/* Defines PREFIX_dialect_history. */
void emit_history(Writer *writer, const OpTable *table, const char *prefix, HistoryDetail detail);

#endif
