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

/* Whether a release has a node's op, and all of its operands. Under the same name, another release
 * may have had other operands or another meaning. */
bool solder_release_has_node(const solder_dialect *dialect, uint32_t release, solder_op op,
                             const solder_id *src, size_t src_count);

#endif
