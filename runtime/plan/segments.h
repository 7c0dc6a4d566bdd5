/* Maps from byte positions to whoever last wrote there. A map's segments tile [0, INT64_MAX), in a
 * list for walking and a splay tree for finding. Many maps share one vector. */
#ifndef SOLDER_PLAN_SEGMENTS_H
#define SOLDER_PLAN_SEGMENTS_H

#include "runtime/base/pool.h"

#include <solder/graph.h>

typedef struct {
    int64_t start, end;
    uint32_t child[2];
    uint32_t next;
    solder_id owner;
    uint32_t readers; /* the caller's list of who has read it since; a cut copies both fields */
    uint32_t reader_count;
} Segment;

typedef VECTOR(Segment) Segments;
typedef uint32_t SegmentMap; /* 0 until it is opened */

/* For two cuts in a map that is open. Returns false if memory runs out. */
static inline bool solder_segments_make_room(Pool *pool, Segments *segments)
{
    return RESERVE(pool, segments, 4U);
}

/* Makes that room, and gives a new map one segment that `owner` holds. Returns false if
 * memory runs out. The pointers that the calls below return last until the next opening. */
bool solder_segments_open(Pool *pool, Segments *segments, SegmentMap *map, solder_id owner);

/* The segment that holds a position. */
Segment *solder_segments_find(Segments *segments, SegmentMap *map, int64_t at);

/* The segment that starts at a position, which is cut off its neighbor if need be. */
Segment *solder_segments_cut(Segments *segments, SegmentMap *map, int64_t at);

/* Replaces all between two cuts by one segment with no readers. */
void solder_segments_assign(Segments *segments, SegmentMap *map, int64_t start, int64_t end,
                            solder_id owner);

#endif
