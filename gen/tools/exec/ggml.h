/* The copies of ggml on which a graph may be run. The modules link none, so one build serves every
 * release; but a process can hold only one. */
#ifndef GEN_TOOLS_EXEC_GGML_H
#define GEN_TOOLS_EXEC_GGML_H

#include "grammar/diagnostics.h"

#include <solder/graph.h>

typedef struct {
    const char *prefix;
    uint32_t release;
    bool is_named; /* by the user, and so preferred */
} Ggml;
typedef LIST(Ggml) GgmlList;

/* Those that load and that Solder can work with: the one in `only`, unless that is NULL, or else
 * those in $GGML_PREFIX and beside the modules. If there is none, `*why_not` says why. */
GgmlList find_ggmls(Diagnostics *diagnostics, const char *only, const char **why_not);

bool ggml_shares_meaning(const Ggml *ggml, const solder_graph *graph);

/* Of those that share the graph's meaning: the user's, one of the graph's own release, or the
 * first. Returns NULL if there is none, and `*why_not` then says which release is needed. */
const Ggml *choose_ggml(Arena *arena, const GgmlList *ggmls, const solder_graph *graph,
                        const char **why_not);

/* "ggml 0.12.0" */
const char *describe_ggml(Arena *arena, const Ggml *ggml);

#endif
