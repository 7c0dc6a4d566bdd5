/* The releases of a host, as the rest of the runtime reads them. */
#ifndef SOLDER_GRAPH_RELEASE_H
#define SOLDER_GRAPH_RELEASE_H

#include <solder/tables.h>

typedef struct {
    char text[16]; /* "0.12.0" */
} ReleaseText;

ReleaseText solder_release_text(uint32_t release);

/* NULL for an op table that says nothing of releases. */
const solder_history *solder_dialect_history(const solder_dialect *dialect);

static inline bool solder_releases_include(solder_releases releases, uint32_t release)
{
    return release >= releases.since && (!releases.until || release < releases.until);
}

/* Whether a release has the node's op, which is one of the table's, and all of its operands. */
static inline bool solder_history_has_node(const solder_history *history, uint32_t release,
                                           const solder_tensor_info *node)
{
    const solder_op_history *op = &history->ops[node->op - SOLDER_OP_FIRST];
    for (uint32_t i = 0; i < op->change_count; i++) {
        const solder_change *change = &history->changes[op->first_change + i];
        if (change->kind == SOLDER_CHANGE_OPERAND && change->slot < node->src_count &&
            node->src[change->slot] != SOLDER_NONE &&
            !solder_releases_include(change->releases, release))
            return false;
    }
    return solder_releases_include(op->releases, release);
}

#endif
