/* Each space is cut into cells at the ends of its touches, under a segment tree. A node remembers
 * a *witness*: a touch known to follow everything that the node holds. Whoever follows the witness
 * need not look further, which keeps thousands of writes and reads of one cache near-linear. */
#include "runtime/verify/sweep.h"

#include <stdlib.h>

enum { LEAST_EFFORT = 8 };

typedef struct {
    const Touch *touch;
    uint32_t next;   /* an older read; 0 ends the list */
    uint32_t length; /* of the list from here on */
} Link;

typedef struct {
    const Touch *write; /* if `pieces` is 1: the last write of every cell below, or NULL */
    const Touch *write_witness, *read_witness;
    uint32_t pieces;
    uint32_t reads;     /* those that took in the whole node, newest first */
    uint32_t witnessed; /* where in that list `read_witness` takes over */
    bool holds_reads;   /* here or below */
} Node;

/* A node and its cells. The left child is the next node, and the right follows the left's subtree.
 */
typedef struct {
    Node *node;
    uint32_t low, high;
} Subtree;

typedef struct {
    Pool pool;
    const SweepRule *rule;
    void *context;
    VECTOR(int64_t) cuts;
    VECTOR(Node) nodes;
    VECTOR(Link) links;
    const Touch *touch;
    const Touch *culprit; /* the first that `touch` was found not to follow */
    bool out_of_memory, stopped;
} Sweep;

/* ---- The tree ---- */

static Subtree left_of(Subtree tree)
{
    return (Subtree){tree.node + 1, tree.low, tree.low + (tree.high - tree.low) / 2};
}

static Subtree right_of(Subtree tree)
{
    const uint32_t middle = left_of(tree).high;
    return (Subtree){tree.node + 2 * (size_t)(middle - tree.low), middle, tree.high};
}

static bool is_touched(const Sweep *s, Subtree tree)
{
    return s->touch->span.first < s->cuts.at[tree.high] &&
           s->cuts.at[tree.low] < s->touch->span.end;
}

static bool is_covered(const Sweep *s, Subtree tree)
{
    return s->touch->span.first <= s->cuts.at[tree.low] &&
           s->cuts.at[tree.high] <= s->touch->span.end;
}

static void require(Sweep *s, const Touch *earlier)
{
    if (earlier && !s->culprit && !s->rule->follows(s->context, earlier, s->touch, SIZE_MAX))
        s->culprit = earlier;
}

/* Worth no more effort than the work that it would save. */
static bool vouches(const Sweep *s, const Touch *witness, size_t saving)
{
    return witness && s->rule->follows(s->context, witness, s->touch, LEAST_EFFORT + 2 * saving);
}

static void follow_writes(Sweep *s, Subtree tree)
{
    Node *node = tree.node;
    if (!is_touched(s, tree))
        return;
    if (node->pieces == 1) {
        require(s, node->write);
    } else if (!vouches(s, node->write_witness, node->pieces)) {
        follow_writes(s, left_of(tree));
        follow_writes(s, right_of(tree));
        if (is_covered(s, tree) && !s->culprit)
            node->write_witness = s->touch;
    }
}

static void follow_list(Sweep *s, Node *node)
{
    const Link *links = s->links.at;
    const bool vouched = vouches(s, node->read_witness, links[node->witnessed].length);
    const uint32_t stop = vouched ? node->witnessed : 0;
    if (node->reads == stop)
        return;
    for (uint32_t link = node->reads; link != stop; link = links[link].next)
        require(s, links[link].touch);
    node->read_witness = s->culprit ? NULL : s->touch;
    node->witnessed = node->reads;
}

/* Whatever follows this write follows the reads that it covers, so those are forgotten. */
static void follow_reads(Sweep *s, Subtree tree)
{
    Node *node = tree.node;
    if (!node->holds_reads || !is_touched(s, tree))
        return;
    follow_list(s, node);
    if (tree.high - tree.low > 1) {
        follow_reads(s, left_of(tree));
        follow_reads(s, right_of(tree));
    }
    if (is_covered(s, tree)) {
        node->reads = node->witnessed = 0;
        node->read_witness = NULL;
        node->holds_reads = false;
    }
}

static void note_read(Sweep *s, Subtree tree)
{
    Node *node = tree.node;
    if (!is_touched(s, tree))
        return;
    node->holds_reads = true;
    if (!is_covered(s, tree)) {
        note_read(s, left_of(tree));
        note_read(s, right_of(tree));
        return;
    }
    const Link link = {s->touch, node->reads, s->links.at[node->reads].length + 1};
    if (PUSH(&s->pool, &s->links, link))
        node->reads = s->links.count - 1;
    else
        s->out_of_memory = true;
}

static void set_write(Node *node, const Touch *write)
{
    node->write = write;
    node->pieces = 1;
}

static void note_write(Sweep *s, Subtree tree)
{
    Node *node = tree.node;
    if (!is_touched(s, tree))
        return;
    if (is_covered(s, tree)) {
        set_write(node, s->touch);
        return;
    }
    const Subtree left = left_of(tree), right = right_of(tree);
    if (node->pieces == 1) {
        set_write(left.node, node->write);
        set_write(right.node, node->write);
    }
    note_write(s, left);
    note_write(s, right);
    node->pieces = left.node->pieces + right.node->pieces;
    node->write_witness = NULL;
}

static void take_touch(Sweep *s, Subtree root, const Touch *touch)
{
    s->touch = touch;
    s->culprit = NULL;
    if (!touch->writes || !s->rule->reads_only)
        follow_writes(s, root);
    if (touch->writes) {
        follow_reads(s, root);
        note_write(s, root);
    } else if (!s->rule->reads_only) {
        note_read(s, root);
    }
    if (s->culprit)
        s->stopped = !s->rule->conflict(s->context, s->culprit, touch);
}

/* ---- One space ---- */

static int compare_cuts(const void *a, const void *b)
{
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static bool cut_cells(Sweep *s, const Touch *touches, const uint32_t *order, uint32_t count)
{
    s->cuts.count = 0;
    if (!RESERVE(&s->pool, &s->cuts, 2 * (size_t)count))
        return false;
    int64_t *cuts = s->cuts.at;
    size_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Span span = touches[order[i]].span;
        if (found > 0 && span.first == cuts[found - 2] && span.end == cuts[found - 1])
            continue;
        cuts[found++] = span.first;
        cuts[found++] = span.end;
    }
    if (found > 2)
        qsort(cuts, found, sizeof *cuts, compare_cuts);
    for (size_t i = 0; i < found; i++)
        if (i == 0 || cuts[i] != cuts[i - 1])
            cuts[s->cuts.count++] = cuts[i];
    return true;
}

static bool sweep_space(Sweep *s, const Touch *touches, const uint32_t *order, uint32_t count)
{
    if (!cut_cells(s, touches, order, count))
        return false;
    const uint32_t cells = s->cuts.count - 1;
    s->links.count = 0;
    if (!RESERVE(&s->pool, &s->nodes, 2 * (size_t)cells) || !PUSH(&s->pool, &s->links, (Link){0}))
        return false;
    memset(s->nodes.at, 0, (2 * (size_t)cells - 1) * sizeof *s->nodes.at);
    set_write(s->nodes.at, NULL);
    for (uint32_t i = 0; i < count && !s->stopped && !s->out_of_memory; i++)
        take_touch(s, (Subtree){s->nodes.at, 0, cells}, &touches[order[i]]);
    return !s->out_of_memory;
}

/* ---- All spaces ---- */

static uint32_t key_of(const Touch *touch, bool by_time)
{
    return by_time ? touch->time : touch->space;
}

/* A counting sort of indices, which replaces `*order`. */
static bool sort_by(Pool *pool, const Touches *touches, bool by_time, uint32_t **order)
{
    size_t keys = 0;
    for (uint32_t i = 0; i < touches->count; i++)
        if (keys <= key_of(&touches->at[i], by_time))
            keys = (size_t)key_of(&touches->at[i], by_time) + 1;
    uint32_t *sorted = solder_pool_zeroed(pool, touches->count, sizeof *sorted);
    uint32_t *next = solder_pool_zeroed(pool, keys + 1, sizeof *next);
    if (!sorted || !next)
        return false;
    for (uint32_t i = 0; i < touches->count; i++)
        next[key_of(&touches->at[i], by_time) + 1]++;
    for (size_t key = 0; key < keys; key++)
        next[key + 1] += next[key];
    for (uint32_t i = 0; i < touches->count; i++) {
        const uint32_t index = *order ? (*order)[i] : i;
        sorted[next[key_of(&touches->at[index], by_time)]++] = index;
    }
    solder_pool_free(pool, next);
    solder_pool_free(pool, *order);
    *order = sorted;
    return true;
}

bool solder_sweep(const solder_allocator *allocator, const Touches *touches, const SweepRule *rule,
                  void *context)
{
    Sweep s = {.pool = solder_pool(allocator), .rule = rule, .context = context};
    const Touch *at = touches->at;
    uint32_t *order = NULL;
    bool fine = sort_by(&s.pool, touches, true, &order) && sort_by(&s.pool, touches, false, &order);
    for (uint32_t first = 0, end = 0; fine && !s.stopped && first < touches->count; first = end) {
        while (end < touches->count && at[order[end]].space == at[order[first]].space)
            end++;
        if (end - first > 1)
            fine = sweep_space(&s, at, order + first, end - first);
    }
    solder_pool_release(&s.pool);
    return fine;
}
