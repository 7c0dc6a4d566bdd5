/* Writes the two files that a set of rules becomes. */
#ifndef GEN_MATCH_EMIT_MATCHERS_H
#define GEN_MATCH_EMIT_MATCHERS_H

#include "gen/match/lower/lower.h"
#include "gen/text/writer.h"

/* The SOLDER_ABI of <solder/tables.h> that these files are written for. */
enum { GENERATED_ABI = 1 };

typedef LIST(const LoweredRule *) LoweredList;

/* As in GenerateOptions. */
typedef struct {
    const char *prefix;
    bool line_directives, for_backend;
} FileOptions;

/* Whether a kernel has scratch, or a second encoding. */
bool program_uses_scratch(const Program *program);

/* PREFIX.h: for the host, with its kernels' numbers and arguments. */
void emit_header(Writer *writer, const Program *program, const FileOptions *options);

/* PREFIX.c: the matchers, and then the op table unless that has a file of its own. Returns where
 * each rule's code is, below its quote. */
const Stretch *emit_matchers(Writer *writer, const OpTable *table, const LoweredList *rules,
                             const FileOptions *options);

/* PREFIX_table.c. */
void emit_table(Writer *writer, const OpTable *table, const char *prefix);

#endif
