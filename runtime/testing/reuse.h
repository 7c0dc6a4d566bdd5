/* When a test may be varied by giving a result the address of an input. Derived cases do so to try
 * the overlap guard, and `solder test` to try a kernel's `reuses`, so the command links this too.
 */
#ifndef SOLDER_TESTING_REUSE_H
#define SOLDER_TESTING_REUSE_H

#include <solder/graph.h>

/* Whether an allocator could hand an input's bytes to a result of the group that covers these
 * nodes, which ascend: the bytes are not state or an output, and no other node reads them later. */
bool solder_input_is_spent(const solder_graph *graph, const solder_id *covers, size_t count,
                           solder_id input);

#endif
