/* Tensors and counts, in words. Names come from the graph as they are: print them as text. */
#ifndef GEN_TOOLS_PLAN_PHRASES_H
#define GEN_TOOLS_PLAN_PHRASES_H

#include "gen/table/table.h"
#include "grammar/text.h"
#include "runtime/graph/graph.h"

/* "once", "48 times" */
const char *times(Arena *arena, size_t count);

/* A list with one more item; `list` may be NULL or empty. */
const char *joined(Arena *arena, const char *list, const char *joint, const char *item);

static inline const solder_tensor *tensor_at(const solder_graph *graph, solder_id id)
{
    return &graph->tensors.at[id];
}

solder_tensor_info tensor_info(const solder_graph *graph, solder_id id);

/* Its op as rules spell it; for a leaf, "input" or "leaf". */
const char *tensor_op(const solder_graph *graph, solder_id id);

const char *tensor_type(const solder_graph *graph, solder_id id);

/* "rms_norm 'norm-0' (tensor 3)" */
const char *tensor_phrase(Arena *arena, const solder_graph *graph, solder_id id);

/* "[64, 4]", without the axes of size 1 at the end. */
const char *shape_phrase(Arena *arena, const int64_t *ne);

/* What a node has for an attribute of its op, and that as a rule would write it. */
double attribute_value(const solder_graph *graph, solder_id id, const Attribute *attribute);
const char *attribute_phrase(Arena *arena, const Attribute *attribute, double value);

/* "does not run", of a node on which no step of a pattern may land. */
const char *why_unmatchable(const solder_graph *graph, solder_id id);

#endif
