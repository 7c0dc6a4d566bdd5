#include "runtime/host/ggml/tensor_index.h"

#include "runtime/base/error.h"
#include "runtime/host/ggml/pin.h"

#include <string.h>

typedef struct {
    TensorIndex *index;
    Pool *pool;
    solder_id *table; /* open addressing, by a tensor's address; never more than half full */
    uint32_t mask;
} Indexer;

static solder_id *roll_place(const Indexer *indexer, const struct ggml_tensor *tensor)
{
    const IndexedTensor *entries = indexer->index->entries.at;
    uint32_t at =
        (uint32_t)((uint64_t)(uintptr_t)tensor * 0x9e3779b97f4a7c15U >> 32) & indexer->mask;
    while (indexer->table[at] != SOLDER_NONE && entries[indexer->table[at]].tensor != tensor)
        at = (at + 1) & indexer->mask;
    return &indexer->table[at];
}

/* Makes room for `extra` more members, so that enrolling them cannot fail. */
static bool roll_widen(Indexer *indexer, uint32_t extra)
{
    TensorIndex *index = indexer->index;
    if (!RESERVE(indexer->pool, &index->entries, extra))
        return false;
    if (indexer->table && index->entries.count + extra <= indexer->mask / 2)
        return true;
    while (index->entries.count + extra > indexer->mask / 2)
        indexer->mask = 2 * indexer->mask + 1;

    solder_pool_free(indexer->pool, indexer->table);
    indexer->table =
        solder_pool_alloc(indexer->pool, (size_t)indexer->mask + 1, sizeof *indexer->table);
    if (!indexer->table)
        return false;
    memset(indexer->table, 0xff, ((size_t)indexer->mask + 1) * sizeof *indexer->table);
    for (uint32_t id = 0; id < index->entries.count; id++)
        *roll_place(indexer, index->entries.at[id].tensor) = (solder_id)id;
    return true;
}

static solder_id enroll_operand(Indexer *indexer, struct ggml_tensor *tensor, int32_t slot);

/* Its base comes first. Those enrolled for its sake have not been told their finder yet. */
static solder_id enroll(Indexer *indexer, IndexedTensor entry, uint32_t first_found)
{
    TensorIndex *index = indexer->index;
    struct ggml_tensor *base = entry.tensor->view_src;
    entry.base =
        base && entry.slot != VIEW_SLOT ? enroll_operand(indexer, base, VIEW_SLOT) : SOLDER_NONE;
    const solder_id id = (solder_id)index->entries.count++;
    index->entries.at[id] = entry;
    *roll_place(indexer, entry.tensor) = id;
    for (IndexedTensor *found = &index->entries.at[first_found]; found < &index->entries.at[id];
         found++)
        if (found->finder == SOLDER_NONE)
            found->finder = id;
    return id;
}

static solder_id enroll_operand(Indexer *indexer, struct ggml_tensor *tensor, int32_t slot)
{
    const solder_id known = *roll_place(indexer, tensor);
    if (known != SOLDER_NONE)
        return known;
    IndexedTensor leaf = {
        .tensor = tensor, .node = NOT_A_NODE, .finder = SOLDER_NONE, .slot = slot};
    memset(leaf.src, 0xff, sizeof leaf.src);
    indexer->index->sliced |= slot != VIEW_SLOT && tensor->op != GGML_OP_NONE;
    return enroll(indexer, leaf, indexer->index->entries.count);
}

static void enroll_node(Indexer *indexer, struct ggml_tensor *tensor, int32_t node, int32_t slots)
{
    TensorIndex *index = indexer->index;
    const uint32_t first_found = index->entries.count;
    IndexedTensor entry = {.tensor = tensor, .slots = slots, .node = node};
    for (int32_t i = 0; i < GGML_MAX_SRC; i++) {
        struct ggml_tensor *src = i < slots ? tensor->src[i] : NULL;
        entry.src[i] = src && src != tensor ? enroll_operand(indexer, src, i) : SOLDER_NONE;
    }
    const solder_id id = index->nodes[node] = enroll(indexer, entry, first_found);
    solder_id *operands = index->entries.at[id].src;
    for (int32_t i = 0; i < slots; i++) {
        if (tensor->src[i] == tensor)
            operands[i] = id;
        if (tensor->src[i])
            index->entries.at[operands[i]].uses++;
    }
}

/* What only keeps a tensor alive is no use of it, and ggml has not counted it as one. */
static int32_t count_operand_slots(const struct ggml_tensor *node, bool pins_in_place)
{
    if (solder_is_pin(node))
        return 0;
    return pins_in_place ? solder_slots_before_pins(node) : GGML_MAX_SRC;
}

solder_status solder_index_tensors(TensorIndex *index, Pool *pool, struct ggml_cgraph *graph,
                                   bool pins_in_place, solder_error *error)
{
    enum { MOST_FOR_A_NODE = 2 * (GGML_MAX_SRC + 1) };
    struct ggml_tensor **nodes = ggml_graph_nodes(graph);
    const int32_t count = ggml_graph_n_nodes(graph);
    /* ggml_graph_view() gives its slices no capacity. */
    *index = (TensorIndex){.node_count = count, .sliced = ggml_graph_size(graph) == 0};
    if (count > SOLDER_MAX_TENSORS)
        return solder_fail(error, SOLDER_TOO_LARGE, "the graph is past the limit of %d tensors",
                           SOLDER_MAX_TENSORS);

    Indexer indexer = {.index = index, .pool = pool};
    index->nodes = solder_pool_alloc(pool, (size_t)count, sizeof *index->nodes);
    if (!index->nodes || !roll_widen(&indexer, (uint32_t)(count + count / 2) + MOST_FOR_A_NODE))
        return solder_fail_memory(error);
    for (int32_t i = 0; i < count; i++) {
        if (!roll_widen(&indexer, MOST_FOR_A_NODE))
            return solder_fail_memory(error);
        if (*roll_place(&indexer, nodes[i]) != SOLDER_NONE)
            return solder_fail(error, SOLDER_INVALID,
                               "node %d (%.64s) comes twice, or after a node that uses it", i,
                               nodes[i]->name);
        enroll_node(&indexer, nodes[i], i, count_operand_slots(nodes[i], pins_in_place));
    }
    solder_pool_free(pool, indexer.table);
    index->complete = true;
    return SOLDER_OK;
}
