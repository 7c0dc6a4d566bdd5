/* Turns ordinary data into data on which careless arithmetic shows. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_TELLING_H
#define GEN_TOOLS_EXEC_PLUGIN_TELLING_H

#include "gen/tools/exec/plugin/exec.h"
#include "gen/tools/exec/plugin/needs.h"

/* Whether a leaf with that need still makes sense with such data. */
bool telling_suits(ExecDataKind kind, NeedKind need);

/* Changes `count` ordinary values, which the graph reads in rows of `columns`. */
void make_telling(const ExecData *data, float *values, int64_t count, int64_t columns,
                  uint64_t *random);

#endif
