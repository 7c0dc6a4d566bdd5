#include "gen/tools/suggest/unions.h"

#include "gen/text/digest.h"

#include <stdlib.h>
#include <string.h>

/* A value that every layer reads must not make the search quadratic. */
enum { MOST_NEIGHBORS = 16 };

typedef struct {
    size_t at[MOST_NEIGHBORS], count;
} Neighbors;

typedef struct {
    Arena *arena;
    Sample *sample;
    size_t sample_index;
    const Group *groups;
    size_t *group_of;     /* by tensor */
    Neighbors *neighbors; /* by group */
    UnionList *unions;
} Finder;

static bool are_neighbors(const Finder *f, size_t a, size_t b)
{
    for (size_t i = 0; i < f->neighbors[a].count; i++)
        if (f->neighbors[a].at[i] == b)
            return true;
    return false;
}

static void connect(Finder *f, solder_id one, solder_id other)
{
    const size_t a = f->group_of[one], b = f->group_of[other];
    Neighbors *of_a = &f->neighbors[a], *of_b = &f->neighbors[b];
    if (a == b || of_a->count == MOST_NEIGHBORS || of_b->count == MOST_NEIGHBORS ||
        are_neighbors(f, a, b))
        return;
    of_a->at[of_a->count++] = b;
    of_b->at[of_b->count++] = a;
}

static bool is_multiplied(const Finder *f, const Read *read)
{
    const Op *op = sample_op(f->sample, read->reader);
    return op && op_is_product(op) &&
           tensor_at(f->sample->graph, read->reader)->src[1] == read->tensor;
}

static void connect_readers(Finder *f, solder_id id)
{
    const ReadList *reads = &f->sample->nodes[id].readers;
    const size_t count = reads->count < MOST_NEIGHBORS ? reads->count : MOST_NEIGHBORS;
    for (size_t i = 0; i < count; i++) {
        const Read *read = &reads->at[i];
        const solder_tensor *tensors = f->sample->graph->tensors.at;
        if (tensors[id].flags & SOLDER_COMPUTES && tensors[read->tensor].origin == id)
            connect(f, id, read->reader);
        for (size_t k = 0; k < i && is_multiplied(f, read); k++)
            if (reads->at[k].tensor == read->tensor && is_multiplied(f, &reads->at[k]))
                connect(f, reads->at[k].reader, read->reader);
    }
}

static int by_id(const void *left, const void *right)
{
    const solder_id a = *(const solder_id *)left, b = *(const solder_id *)right;
    return (a > b) - (a < b);
}

NodeSet merge_groups(Arena *arena, const Group *const *groups, size_t count)
{
    LIST(solder_id) nodes = {0};
    for (size_t i = 0; i < count; i++)
        APPEND_ALL(arena, &nodes, &groups[i]->nodes);
    if (nodes.count > 1)
        qsort(nodes.at, nodes.count, sizeof *nodes.at, by_id);
    return (NodeSet){nodes.at, nodes.count};
}

static void record(Finder *f, const size_t *parts, size_t count)
{
    Union found = {.sample = f->sample_index, .part_count = count, .serial = f->unions->count};
    for (size_t i = 0; i < count; i++)
        found.parts[i] = &f->groups[parts[i]];
    found.nodes = merge_groups(f->arena, found.parts, count);
    Place place;
    if (describe_place(f->sample, found.nodes, &place) ||
        would_wait_for_itself(f->sample, found.nodes))
        return;
    Digest digest = EMPTY_DIGEST;
    digest_add(&digest, &place.wiring, offsetof(Wiring, links));
    digest_add(&digest, place.wiring.links, place.wiring.step_count * sizeof *place.wiring.links);
    found.wiring = digest.hash;
    APPEND(f->arena, f->unions, found);
}

/* Each pair is met from its lower group. Each triple is met from its middle, or if all three are
 * neighbors, from the lowest. */
static void record_around(Finder *f, size_t middle)
{
    const Neighbors *around = &f->neighbors[middle];
    for (size_t i = 0; i < around->count; i++) {
        const size_t a = around->at[i];
        if (middle < a)
            record(f, (size_t[]){middle, a}, 2);
        for (size_t k = 0; k < i; k++) {
            const size_t b = around->at[k];
            if (!are_neighbors(f, a, b) || (middle < a && middle < b))
                record(f, (size_t[]){middle, a, b}, 3);
        }
    }
}

void find_unions(Arena *arena, const SampleList *samples, size_t sample, const solder_plan *plan,
                 UnionList *unions)
{
    const size_t groups = solder_plan_group_count(plan);
    const size_t tensors = solder_graph_count(solder_plan_graph(plan));
    Finder f = {arena,
                samples->at[sample],
                sample,
                list_groups(arena, plan),
                arena_alloc(arena, tensors, sizeof *f.group_of),
                arena_alloc(arena, groups, sizeof *f.neighbors),
                unions};
    for (size_t i = 0; i < groups; i++)
        for (size_t k = 0; k < f.groups[i].nodes.count; k++)
            f.group_of[f.groups[i].nodes.at[k]] = i;
    for (solder_id id = 0; (size_t)id < tensors; id++)
        connect_readers(&f, id);
    for (size_t i = 0; i < groups; i++)
        record_around(&f, i);
}

static int by_wiring(const void *left, const void *right)
{
    const Union *a = left, *b = right;
    if (a->wiring != b->wiring)
        return a->wiring < b->wiring ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static int by_promise(const void *left, const void *right)
{
    const Recurrence *a = left, *b = right;
    if (a->commands != b->commands)
        return a->commands > b->commands ? -1 : 1;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return (a->at->serial > b->at->serial) - (a->at->serial < b->at->serial);
}

static void add_promise(const Sample *sample, const Union *one, Recurrence *recurrence)
{
    recurrence->bytes += (double)bytes_saved(sample, one->nodes);
    for (size_t i = 0; i < one->part_count; i++) {
        recurrence->commands += one->parts[i]->commands;
        recurrence->bytes -= (double)bytes_saved(sample, one->parts[i]->nodes);
    }
    recurrence->commands--;
}

RecurrenceList find_recurrences(Arena *arena, const SampleList *samples, UnionList *unions)
{
    if (unions->count > 1)
        qsort(unions->at, unions->count, sizeof *unions->at, by_wiring);
    RecurrenceList found = {0};
    for (size_t first = 0, end = 0; first < unions->count; first = end) {
        Recurrence recurrence = {.at = &unions->at[first]};
        for (; end < unions->count && unions->at[end].wiring == recurrence.at->wiring; end++)
            add_promise(samples->at[unions->at[end].sample], &unions->at[end], &recurrence);
        recurrence.count = end - first;
        if (recurrence.count > 1)
            APPEND(arena, &found, recurrence);
    }
    if (found.count > 1)
        qsort(found.at, found.count, sizeof *found.at, by_promise);
    return found;
}
