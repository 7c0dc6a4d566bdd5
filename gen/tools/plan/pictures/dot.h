/* A plan for Graphviz: a box for each group, with repeated layers drawn once. */
#ifndef GEN_TOOLS_PLAN_PICTURES_DOT_H
#define GEN_TOOLS_PLAN_PICTURES_DOT_H

#include "grammar/arena.h"

#include <solder/plan.h>

const char *plan_as_dot(Arena *arena, const solder_plan *plan);

#endif
