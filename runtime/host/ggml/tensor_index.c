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

static inline solder_id *find_slot(const Indexer *indexer, const struct ggml_tensor *tensor)
{
    const IndexedTensor *entries = indexer->index->entries.at;
    uint32_t at =
        (uint32_t)((uint64_t)(uintptr_t)tensor * 0x9e3779b97f4a7c15U >> 32) & indexer->mask;
    while (indexer->table[at] != SOLDER_NONE && entries[indexer->table[at]].tensor != tensor)
        at = (at + 1) & indexer->mask;
    return &indexer->table[at];
}

/* Makes room for `extra` more entries, so that adding them cannot fail. */
static bool widen_table(Indexer *indexer, uint32_t extra)
{
    TensorIndex *index = indexer->index;
    if (!RESERVE(indexer->pool, &index->entries, extra))
        return false;
    while (index->entries.capacity > indexer->mask / 2)
        indexer->mask = 2 * indexer->mask + 1;

    solder_pool_free(indexer->pool, indexer->table);
    indexer->table =
        solder_pool_alloc(indexer->pool, (size_t)indexer->mask + 1, sizeof *indexer->table);
    if (!indexer->table)
        return false;
    memset(indexer->table, 0xff, ((size_t)indexer->mask + 1) * sizeof *indexer->table);
    for (uint32_t id = 0; id < index->entries.count; id++)
        *find_slot(indexer, index->entries.at[id].tensor) = (solder_id)id;
    return true;
}

/* It has yet to be told its finder. */
static inline IndexedTensor *add_leaf(TensorIndex *index, struct ggml_tensor *tensor,
                                      solder_id base, solder_id *slot)
{
    IndexedTensor *entry = &index->entries.at[index->entries.count];
    *slot = (solder_id)index->entries.count++;
    entry->tensor = tensor;
    memset(entry->src, 0xff, sizeof entry->src);
    entry->slots = entry->operands = entry->uses = 0;
    entry->base = base;
    entry->node = NOT_A_NODE;
    entry->finder = SOLDER_NONE;
    return entry;
}

static solder_id index_base(Indexer *indexer, struct ggml_tensor *base)
{
    solder_id *slot = find_slot(indexer, base);
    if (*slot == SOLDER_NONE)
        add_leaf(indexer->index, base, SOLDER_NONE, slot)->slot = VIEW_SLOT;
    return *slot;
}

/* A view's base comes before it. */
static inline solder_id index_operand(Indexer *indexer, struct ggml_tensor *tensor, int32_t operand)
{
    TensorIndex *index = indexer->index;
    solder_id *slot = find_slot(indexer, tensor), base = SOLDER_NONE;
    if (*slot != SOLDER_NONE)
        return *slot;
    if (tensor->view_src) {
        const uint32_t count = index->entries.count;
        base = index_base(indexer, tensor->view_src);
        if (index->entries.count > count)
            index->entries.at[base].finder = base + 1;
        slot = find_slot(indexer, tensor);
    }
    index->sliced |= tensor->op != GGML_OP_NONE;
    add_leaf(index, tensor, base, slot)->slot = operand;
    return *slot;
}

/* Few nodes have more than two. */
static inline int32_t count_operands(const struct ggml_tensor *node, int32_t slots)
{
    enum { USUAL_SLOTS = 10 };
    _Static_assert(GGML_MAX_SRC >= USUAL_SLOTS, "struct ggml_tensor has fewer operands");
    uintptr_t s[USUAL_SLOTS];
    memcpy(s, node->src, sizeof s);
    if (slots == USUAL_SLOTS && !(s[2] | s[3] | s[4] | s[5] | s[6] | s[7] | s[8] | s[9]))
        return s[1] ? 2 : s[0] != 0;
    while (slots > 0 && !node->src[slots - 1])
        slots--;
    return slots;
}

/* Returns false if it is in the index already. */
static bool index_node(Indexer *indexer, struct ggml_tensor *tensor, int32_t node, int32_t slots)
{
    TensorIndex *index = indexer->index;
    IndexedTensor *const entries = index->entries.at;
    const solder_id first_found = (solder_id)index->entries.count;
    const int32_t operands = count_operands(tensor, slots);
    solder_id src[GGML_MAX_SRC];
    uint32_t itself = 0; /* a bit for each operand that is the node */
    memset(src, 0xff, sizeof src);
    for (int32_t i = 0; i < operands; i++) {
        if (tensor->src[i] == tensor)
            itself |= 1U << i;
        else if (tensor->src[i])
            entries[src[i] = index_operand(indexer, tensor->src[i], i)].uses++;
    }
    const solder_id base = tensor->view_src ? index_base(indexer, tensor->view_src) : SOLDER_NONE;
    solder_id *slot = find_slot(indexer, tensor);
    if (*slot != SOLDER_NONE)
        return false;

    const solder_id id = index->nodes[node] = *slot = (solder_id)index->entries.count++;
    IndexedTensor *entry = &entries[id];
    entry->tensor = tensor;
    memcpy(entry->src, src, sizeof src);
    entry->slots = slots;
    entry->operands = operands;
    entry->base = base;
    entry->node = node;
    entry->uses = 0;
    for (int32_t i = 0; itself >> i; i++) {
        entry->src[i] = itself >> i & 1U ? id : src[i];
        entry->uses += (int32_t)(itself >> i & 1U);
    }
    for (solder_id leaf = first_found; leaf < id; leaf++)
        if (entries[leaf].finder == SOLDER_NONE)
            entries[leaf].finder = id;
    return true;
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
    if (!index->nodes ||
        !widen_table(&indexer, (uint32_t)(count + count / 4 * 3) + MOST_FOR_A_NODE))
        return solder_fail_memory(error);
    for (int32_t i = 0; i < count; i++) {
        if (index->entries.capacity - index->entries.count < MOST_FOR_A_NODE &&
            !widen_table(&indexer, MOST_FOR_A_NODE))
            return solder_fail_memory(error);
        if (!index_node(&indexer, nodes[i], i, count_operand_slots(nodes[i], pins_in_place)))
            return solder_fail(error, SOLDER_INVALID,
                               "node %d (%.64s) comes twice, or after a node that uses it", i,
                               nodes[i]->name);
    }
    solder_pool_free(pool, indexer.table);
    index->complete = true;
    return SOLDER_OK;
}
