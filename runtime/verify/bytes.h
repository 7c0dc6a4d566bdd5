/* Sets of bytes. The planner has geometry of its own: sharing it would let one bug fool both. */
#ifndef SOLDER_VERIFY_BYTES_H
#define SOLDER_VERIFY_BYTES_H

#include "runtime/graph/graph.h"

typedef struct {
    int64_t first, end;
} Span;

typedef VECTOR(Span) Spans; /* disjoint, in no order */

static inline Span span_of(const solder_tensor *tensor)
{
    return (Span){tensor->offset, tensor->offset + tensor->bytes};
}

static inline Span span_common(Span a, Span b)
{
    return (Span){a.first > b.first ? a.first : b.first, a.end < b.end ? a.end : b.end};
}

static inline bool span_is_empty(Span span)
{
    return span.first >= span.end;
}

static inline bool spans_meet(Span a, Span b)
{
    return !span_is_empty(span_common(a, b));
}

/* Returns some bytes that the set shares with `span`; an empty span if there are none. */
Span solder_spans_find(const Spans *set, Span span);

/* False if memory runs out. */
bool solder_spans_remove(Pool *pool, Spans *set, Span span);

/* Whether every byte of `inner` is certainly one of `outer`'s. */
bool solder_bytes_within(const solder_graph *graph, solder_id inner, solder_id outer);

/* Whether element i lies at the same distance from the first byte in both. */
bool solder_bytes_line_up(const solder_graph *graph, solder_id a, solder_id b);

#endif
