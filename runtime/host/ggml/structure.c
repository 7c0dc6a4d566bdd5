#include "runtime/host/ggml/structure.h"

#include <string.h>

enum { LINK_BYTES = (GGML_MAX_SRC + 1) * sizeof(struct ggml_tensor *) };
_Static_assert(offsetof(struct ggml_tensor, view_src) + sizeof(struct ggml_tensor *) ==
                   offsetof(struct ggml_tensor, src) + LINK_BYTES,
               "struct ggml_tensor has been rearranged");

struct TensorStructure {
    const struct ggml_tensor *tensor;
    enum ggml_type type;
    enum ggml_op op;
    int32_t input;
    int32_t kind, kind_mask; /* an activation's first param, which says what op it is */
    char links[LINK_BYTES];  /* `src` and `view_src` */
};

static const char *links_of(const struct ggml_tensor *tensor)
{
    return (const char *)tensor + offsetof(struct ggml_tensor, src);
}

/* Whether a param says what op it is. `plain` remembers the ops for which none does. */
static inline bool has_kinds(const struct ggml_tensor *tensor, bool plain[UINT8_MAX + 1])
{
    if ((unsigned)tensor->op <= UINT8_MAX && plain[tensor->op])
        return false;
    const bool has = ggml_op_desc(tensor) != ggml_op_name(tensor->op);
    if ((unsigned)tensor->op <= UINT8_MAX)
        plain[tensor->op] = !has;
    return has;
}

static void save_structure(Structure *structure, struct ggml_cgraph *graph)
{
    const TensorIndex *index = &structure->index;
    bool plain[UINT8_MAX + 1] = {false};
    for (uint32_t id = 0; id < index->entries.count; id++) {
        const struct ggml_tensor *tensor = index->entries.at[id].tensor;
        TensorStructure *saved = &structure->tensors[id];
        saved->tensor = tensor;
        saved->type = tensor->type;
        saved->op = tensor->op;
        saved->input = tensor->flags & structure->input_flag;
        saved->kind_mask = has_kinds(tensor, plain) ? -1 : 0;
        saved->kind = tensor->op_params[0] & saved->kind_mask;
        memcpy(saved->links, links_of(tensor), LINK_BYTES);
    }
    if (index->node_count > 0)
        memcpy(structure->nodes, ggml_graph_nodes(graph),
               (size_t)index->node_count * sizeof *structure->nodes);
}

bool solder_structure_take(Structure *structure, Pool *pool, const GgmlAbi *abi,
                           struct ggml_cgraph *graph)
{
    const TensorIndex *index = &structure->index;
    structure->input_flag = abi->input_flag;
    structure->is_view = ggml_graph_size(graph) == 0;
    structure->tensors = solder_pool_alloc(pool, index->entries.count, sizeof(TensorStructure));
    structure->nodes = solder_pool_alloc(pool, (size_t)index->node_count, sizeof *structure->nodes);
    if (structure->tensors && structure->nodes)
        save_structure(structure, graph);
    return structure->tensors && structure->nodes;
}

static inline bool is_same_kind(const TensorStructure *saved, const struct ggml_tensor *tensor,
                                int32_t input_flag)
{
    return tensor->op == saved->op && tensor->type == saved->type &&
           (tensor->flags & input_flag) == saved->input &&
           (tensor->op_params[0] & saved->kind_mask) == saved->kind;
}

static bool is_as_long(const Structure *structure, struct ggml_cgraph *graph)
{
    return ggml_graph_n_nodes(graph) == structure->index.node_count &&
           (ggml_graph_size(graph) == 0) == structure->is_view;
}

/* Backwards, so that a leaf is reached only after a live tensor has been seen to point at it. */
bool solder_structure_is(const Structure *structure, struct ggml_cgraph *graph)
{
    const size_t node_bytes = (size_t)structure->index.node_count * sizeof *structure->nodes;
    if (!is_as_long(structure, graph) ||
        (node_bytes && memcmp(ggml_graph_nodes(graph), structure->nodes, node_bytes) != 0))
        return false;
    const TensorStructure *first = structure->tensors;
    for (const TensorStructure *each = first + structure->index.entries.count; each != first;) {
        each--;
        if (!is_same_kind(each, each->tensor, structure->input_flag) ||
            memcmp(links_of(each->tensor), each->links, LINK_BYTES) != 0)
            return false;
    }
    return true;
}

bool solder_structure_follow(Structure *structure, struct ggml_cgraph *graph,
                             const TensorIndex *index)
{
    IndexedTensor *known = structure->index.entries.at;
    if (!is_as_long(structure, graph) || index->entries.count != structure->index.entries.count)
        return false;
    for (uint32_t id = 0; id < index->entries.count; id++) {
        const IndexedTensor *entry = &index->entries.at[id];
        if (!is_same_kind(&structure->tensors[id], entry->tensor, structure->input_flag) ||
            entry->node != known[id].node || entry->base != known[id].base ||
            memcmp(entry->src, known[id].src, sizeof entry->src) != 0)
            return false;
    }
    for (uint32_t id = 0; id < index->entries.count; id++)
        known[id].tensor = index->entries.at[id].tensor;
    save_structure(structure, graph);
    return true;
}
