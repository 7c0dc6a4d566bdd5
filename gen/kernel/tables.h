/* What a kernel takes from a command, as the tables of a generated file. They are C and C++. */
#ifndef GEN_KERNEL_TABLES_H
#define GEN_KERNEL_TABLES_H

#include "gen/kernel/staged.h"
#include "gen/text/writer.h"

/* Defines `formats`, which the tables name. */
void write_formats(Writer *writer, const OpTable *table, const char *prefix);

/* Defines `staged_NAME`, a solder_staged_info. */
void write_tables(Writer *writer, const StagedKernel *kernel);

#endif
