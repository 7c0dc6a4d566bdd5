#include "runtime/plan/flow.h"

#include "runtime/graph/window.h"
#include "runtime/plan/segments.h"

/* Past this many segments under one read, or readers of one segment, tracking gets coarser, which
 * adds order and keeps the edges linear. */
enum { CROWD = 32 };

typedef enum { READS = 1, WRITES = 2, KEEPS_SOME = 4 } Touch;

typedef struct {
    solder_id node;
    uint32_t next;
} Reader;

typedef struct {
    Flow *flow;
    Pool *pool;
    const solder_graph *graph;
    const solder_tensor *tensors;
    SegmentMap *maps; /* by storage; only those that are rewritten need one */
    Segments segments;
    VECTOR(Reader) readers;
} Tracer;

static inline bool add_edge(Tracer *t, solder_id from, solder_id to, solder_id tensor)
{
    Flow *flow = t->flow;
    if (!RESERVE(t->pool, &flow->edges, 1U))
        return false;
    const uint32_t index = flow->edges.count++;
    Edge *edge = &flow->edges.at[index];
    *edge = (Edge){.node = {from, to}, .next = {0, flow->first[from][AFTER]}, .tensor = tensor};
    flow->first[from][AFTER] = index;
    if (to != THE_WORLD) {
        edge->next[BEFORE] = flow->first[to][BEFORE];
        flow->first[to][BEFORE] = index;
    }
    return true;
}

static bool touch_segment(Tracer *t, Segment *segment, solder_id node, solder_id tensor, Touch how)
{
    const solder_id writer = segment->owner;
    if (writer != SOLDER_NONE && how & READS && !add_edge(t, writer, node, tensor))
        return false;
    if (!(how & WRITES)) {
        const Reader reader = {node, segment->readers};
        if (node == THE_WORLD)
            return true;
        segment->readers = t->readers.count;
        segment->reader_count++;
        return PUSH(t->pool, &t->readers, reader);
    }
    for (uint32_t i = segment->readers; i; i = t->readers.at[i].next)
        if (t->readers.at[i].node != node && !add_edge(t, t->readers.at[i].node, node, ONLY_ORDER))
            return false;
    return writer == SOLDER_NONE ||
           add_edge(t, writer, node, how & KEEPS_SOME ? LEFTOVERS : ONLY_ORDER);
}

/* Both halves of a cut inherit the readers, so a crowded segment is taken whole instead. */
static int64_t cut_near(Tracer *t, SegmentMap *map, int64_t at, Side outward)
{
    const Segment *segment = solder_segments_find(&t->segments, map, at);
    if (segment->start == at)
        return at;
    if (segment->reader_count > CROWD)
        return outward == BEFORE ? segment->start : segment->end;
    return solder_segments_cut(&t->segments, map, at)->start;
}

static bool spans_a_crowd(const Tracer *t, const Segment *segment, int64_t end)
{
    for (int i = 0; i < CROWD && segment->end < end; i++)
        segment = &t->segments.at[segment->next];
    return segment->end < end;
}

static bool touch_rewritten(Tracer *t, solder_id node, solder_id tensor, Touch how)
{
    const solder_tensor *window = &t->tensors[tensor];
    const bool computed = t->tensors[window->base].flags & SOLDER_COMPUTES;
    SegmentMap *map = &t->maps[window->base];
    if (!solder_segments_open(t->pool, &t->segments, map, computed ? window->base : SOLDER_NONE))
        return false;

    const int64_t end = cut_near(t, map, solder_window_end(window), AFTER);
    const int64_t start = cut_near(t, map, window->offset, BEFORE);
    Segment *segment = solder_segments_find(&t->segments, map, start);
    if (end - start != window->bytes || !(window->flags & SOLDER_DENSE))
        how |= KEEPS_SOME;
    /* Such a reader stands in for all the writers before it, as if it had updated the bytes. */
    if (how & READS && spans_a_crowd(t, segment, end))
        how |= WRITES | KEEPS_SOME;

    for (; segment->start < end; segment = &t->segments.at[segment->next])
        if (!touch_segment(t, segment, node, tensor, how))
            return false;
    if (how & WRITES)
        solder_segments_assign(&t->segments, map, start, end, node);
    return true;
}

static inline bool trace_read(Tracer *t, solder_id node, solder_id tensor)
{
    const solder_id base = t->tensors[tensor].base;
    const uint32_t flags = t->tensors[base].flags;
    if (flags & SOLDER_REWRITTEN)
        return touch_rewritten(t, node, tensor, READS);
    return !(flags & SOLDER_COMPUTES) || add_edge(t, base, node, tensor);
}

static bool trace_writes(Tracer *t, solder_id id)
{
    const solder_tensor *node = &t->tensors[id];
    for (uint32_t writes = node->writes, i = 0; writes; writes >>= 1, i++)
        if (writes & 1U && !touch_rewritten(t, id, node->src[i], WRITES | KEEPS_SOME))
            return false;
    if (node->base == id)
        return true;
    const bool partial =
        solder_dialect_op(t->graph->dialect, node->op)->flags & SOLDER_OP_IS_PARTIAL;
    return touch_rewritten(t, id, id, partial ? WRITES | KEEPS_SOME : WRITES);
}

static bool trace_node(Tracer *t, solder_id id)
{
    const solder_tensor *node = &t->tensors[id];
    const solder_id *src = node->src;
    for (uint32_t reads = node->reads; reads; reads >>= 1, src++)
        if (reads & 1U && !trace_read(t, id, *src))
            return false;
    return (node->base == id && !node->writes) || trace_writes(t, id);
}

static bool trace_graph(Tracer *t)
{
    const solder_id count = (solder_id)t->graph->tensors.count;
    IdVector outputs = {0};
    for (solder_id id = 0; id < count; id++) {
        const solder_tensor *tensor = &t->tensors[id];
        t->flow->first[id][BEFORE] = t->flow->first[id][AFTER] = t->maps[id] = 0;
        if (tensor->flags & SOLDER_COMPUTES && !trace_node(t, id))
            return false;
        if (tensor->flags & SOLDER_OUTPUT && tensor->bytes > 0 && !PUSH(t->pool, &outputs, id))
            return false;
    }
    for (uint32_t i = 0; i < outputs.count; i++)
        if (!trace_read(t, THE_WORLD, outputs.at[i]))
            return false;
    return true;
}

bool solder_flow_trace(Flow *flow, Pool *pool, const solder_graph *graph)
{
    Tracer t = {.flow = flow, .pool = pool, .graph = graph, .tensors = graph->tensors.at};
    *flow = (Flow){.first = solder_pool_alloc(pool, graph->tensors.count, sizeof *flow->first)};
    t.maps = solder_pool_alloc(pool, graph->tensors.count, sizeof *t.maps);
    if (!flow->first || !t.maps || !RESERVE(pool, &flow->edges, graph->operand_count + 1) ||
        !PUSH(pool, &t.readers, (Reader){0}))
        return false;
    flow->edges.count = 1;

    const bool traced = trace_graph(&t);
    solder_pool_free(pool, t.maps);
    solder_pool_free(pool, t.segments.at);
    solder_pool_free(pool, t.readers.at);
    return traced;
}
