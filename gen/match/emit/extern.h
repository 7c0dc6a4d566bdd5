/* Declarations of externs, and definitions for where no host supplies them. */
#ifndef GEN_MATCH_EMIT_EXTERN_H
#define GEN_MATCH_EMIT_EXTERN_H

#include "gen/check/rule.h"
#include "gen/text/writer.h"

/* "bool fits(void *host, const struct ggml_tensor *argument0)" */
const char *extern_prototype(Arena *arena, const OpTable *table, const Extern *function);

/* Starts a definition that ignores all its arguments but `host`. `attributes` go in front. */
void open_extern(Writer *writer, const char *attributes, const OpTable *table,
                 const Extern *function);

#endif
