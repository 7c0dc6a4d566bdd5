/* An op table's entries in words, for `solder ops` and for an editor. */
#ifndef GEN_TOOLS_OPS_DESCRIBE_H
#define GEN_TOOLS_OPS_DESCRIBE_H

#include "gen/table/table.h"

/* One line for each op, under a heading. */
void print_op_table(FILE *stream, Arena *arena, const OpTable *table);

/* All that the author of a rule needs to know, in lines that each end in a newline. */
const char *describe_op(Arena *arena, const Op *op);

/* "f32, default 0", on one line. */
const char *describe_attribute(Arena *arena, const Attribute *attribute);

/* The /// lines above an item, without their slashes. Each ends in a newline. */
const char *doc_text(Arena *arena, const Item *item);

#endif
