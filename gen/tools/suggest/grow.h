/* Grows groups in rounds. Each round joins neighbors in the plans that the last one left, and keeps
 * the rules with which those plans get shorter. */
#ifndef GEN_TOOLS_SUGGEST_GROW_H
#define GEN_TOOLS_SUGGEST_GROW_H

#include "gen/tools/suggest/trial.h"

typedef enum { GROWTH_FAILED, GROWTH_STOPPED, GROWTH_COMPLETE } Growth;

/* Adds to the trial's suggestions. It stops early only on very many graphs. */
Growth grow_groups(Trial *trial);

/* The least with which a rule for more nodes wins against the rule of this name, which may be
 * NULL. */
int64_t priority_over(const Trial *trial, const char *rule);

#endif
