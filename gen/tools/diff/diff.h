/* How two plans of one graph differ. */
#ifndef GEN_TOOLS_DIFF_DIFF_H
#define GEN_TOOLS_DIFF_DIFF_H

#include "grammar/arena.h"

#include <solder/plan.h>
#include <stdio.h>

/* Zero it. */
typedef struct {
    size_t graphs, changed;
    size_t before, after; /* commands */
} Totals;

/* The plans may be of two readings of the graph, under different op tables. */
void print_difference(FILE *stream, Arena *arena, const char *title, const solder_plan *before,
                      const solder_plan *after, Totals *totals);

void print_total_difference(FILE *stream, const Totals *totals);

#endif
