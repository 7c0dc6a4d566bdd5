#include "runtime/plan/segments.h"

enum { LEFT, RIGHT };

/* Top-down splaying. Element 0 is no segment: it gathers the two trees that the path leaves. */
static uint32_t splay(Segment *all, uint32_t root, int64_t at)
{
    uint32_t tail[2] = {0, 0};
    while (at < all[root].start || at >= all[root].end) {
        const int side = at >= all[root].end;
        uint32_t child = all[root].child[side];
        if (side == RIGHT ? at >= all[child].end : at < all[child].start) {
            all[root].child[side] = all[child].child[!side];
            all[child].child[!side] = root;
            root = child;
            child = all[root].child[side];
        }
        all[tail[!side]].child[side] = root;
        tail[!side] = root;
        root = child;
    }
    all[tail[LEFT]].child[RIGHT] = all[root].child[LEFT];
    all[tail[RIGHT]].child[LEFT] = all[root].child[RIGHT];
    all[root].child[LEFT] = all[0].child[RIGHT];
    all[root].child[RIGHT] = all[0].child[LEFT];
    return root;
}

bool solder_segments_open(Pool *pool, Segments *segments, SegmentMap *map, solder_id owner)
{
    if (!solder_segments_make_room(pool, segments))
        return false;
    if (segments->count == 0)
        segments->count = 1;
    if (!*map) {
        *map = segments->count++;
        segments->at[*map] = (Segment){.end = INT64_MAX, .owner = owner};
    }
    return true;
}

Segment *solder_segments_find(Segments *segments, SegmentMap *map, int64_t at)
{
    if (at < segments->at[*map].start || at >= segments->at[*map].end)
        *map = splay(segments->at, *map, at);
    return &segments->at[*map];
}

Segment *solder_segments_cut(Segments *segments, SegmentMap *map, int64_t at)
{
    Segment *head = solder_segments_find(segments, map, at);
    if (head->start == at)
        return head;
    const uint32_t index = segments->count++;
    Segment *tail = &segments->at[index];
    *tail = *head;
    tail->start = head->end = at;
    tail->child[LEFT] = *map;
    head->child[RIGHT] = 0;
    head->next = *map = index;
    return tail;
}

void solder_segments_assign(Segments *segments, SegmentMap *map, int64_t start, int64_t end,
                            solder_id owner)
{
    Segment *first = solder_segments_find(segments, map, start);
    if (first->end != end) {
        first->next = first->child[RIGHT] = splay(segments->at, first->child[RIGHT], end);
        segments->at[first->next].child[LEFT] = 0;
        first->end = end;
    }
    first->owner = owner;
    first->readers = first->reader_count = 0;
}
