/* One op of a table. */
#ifndef GEN_TABLE_OP_H
#define GEN_TABLE_OP_H

#include "gen/table/table.h"

/* `table` has its types and enums, and the ops above this one. Faults are reported. */
Op check_table_op(Diagnostics *diagnostics, const OpTable *table, const Item *item);

/* Returns `op` with what an `extend op` adds. Formulas call the ops of `table` as they are there.
 */
Op extend_table_op(Diagnostics *diagnostics, const OpTable *table, const Op *op,
                   const Item *extension);

#endif
