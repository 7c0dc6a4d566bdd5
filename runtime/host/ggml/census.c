#include "runtime/host/ggml/census.h"

#include "runtime/base/error.h"
#include "runtime/host/ggml/pin.h"

#include <string.h>

typedef struct {
    Census *census;
    Pool *pool;
    solder_id *table; /* open addressing, by a tensor's address; never more than half full */
    uint32_t mask;
} Roll;

static solder_id *roll_place(const Roll *roll, const struct ggml_tensor *tensor)
{
    const Member *members = roll->census->members.at;
    uint32_t at = (uint32_t)((uint64_t)(uintptr_t)tensor * 0x9e3779b97f4a7c15U >> 32) & roll->mask;
    while (roll->table[at] != SOLDER_NONE && members[roll->table[at]].tensor != tensor)
        at = (at + 1) & roll->mask;
    return &roll->table[at];
}

/* Makes room for `extra` more members, so that enrolling them cannot fail. */
static bool roll_widen(Roll *roll, uint32_t extra)
{
    Census *census = roll->census;
    if (!RESERVE(roll->pool, &census->members, extra))
        return false;
    if (roll->table && census->members.count + extra <= roll->mask / 2)
        return true;
    while (census->members.count + extra > roll->mask / 2)
        roll->mask = 2 * roll->mask + 1;

    solder_pool_free(roll->pool, roll->table);
    roll->table = solder_pool_alloc(roll->pool, (size_t)roll->mask + 1, sizeof *roll->table);
    if (!roll->table)
        return false;
    memset(roll->table, 0xff, ((size_t)roll->mask + 1) * sizeof *roll->table);
    for (uint32_t id = 0; id < census->members.count; id++)
        *roll_place(roll, census->members.at[id].tensor) = (solder_id)id;
    return true;
}

static solder_id enroll_operand(Roll *roll, struct ggml_tensor *tensor, int32_t slot);

/* Its base comes first. Those enrolled for its sake have not been told their finder yet. */
static solder_id enroll(Roll *roll, Member member, uint32_t first_found)
{
    Census *census = roll->census;
    struct ggml_tensor *base = member.tensor->view_src;
    member.base =
        base && member.slot != VIEW_SLOT ? enroll_operand(roll, base, VIEW_SLOT) : SOLDER_NONE;
    const solder_id id = (solder_id)census->members.count++;
    census->members.at[id] = member;
    *roll_place(roll, member.tensor) = id;
    for (Member *found = &census->members.at[first_found]; found < &census->members.at[id]; found++)
        if (found->finder == SOLDER_NONE)
            found->finder = id;
    return id;
}

static solder_id enroll_operand(Roll *roll, struct ggml_tensor *tensor, int32_t slot)
{
    const solder_id known = *roll_place(roll, tensor);
    if (known != SOLDER_NONE)
        return known;
    Member leaf = {.tensor = tensor, .node = NOT_A_NODE, .finder = SOLDER_NONE, .slot = slot};
    memset(leaf.src, 0xff, sizeof leaf.src);
    roll->census->sliced |= slot != VIEW_SLOT && tensor->op != GGML_OP_NONE;
    return enroll(roll, leaf, roll->census->members.count);
}

static void enroll_node(Roll *roll, struct ggml_tensor *tensor, int32_t node, int32_t slots)
{
    Census *census = roll->census;
    const uint32_t first_found = census->members.count;
    Member member = {.tensor = tensor, .slots = slots, .node = node};
    for (int32_t i = 0; i < GGML_MAX_SRC; i++) {
        struct ggml_tensor *src = i < slots ? tensor->src[i] : NULL;
        member.src[i] = src && src != tensor ? enroll_operand(roll, src, i) : SOLDER_NONE;
    }
    const solder_id id = census->nodes[node] = enroll(roll, member, first_found);
    solder_id *operands = census->members.at[id].src;
    for (int32_t i = 0; i < slots; i++) {
        if (tensor->src[i] == tensor)
            operands[i] = id;
        if (tensor->src[i])
            census->members.at[operands[i]].uses++;
    }
}

/* What only keeps a tensor alive is no use of it, and ggml has not counted it as one. */
static int32_t count_operand_slots(const struct ggml_tensor *node, bool has_lodgers)
{
    if (solder_is_pin(node))
        return 0;
    return has_lodgers ? solder_slots_before_lodgers(node) : GGML_MAX_SRC;
}

solder_status solder_census_take(Census *census, Pool *pool, struct ggml_cgraph *graph,
                                 bool has_lodgers, solder_error *error)
{
    enum { MOST_FOR_A_NODE = 2 * (GGML_MAX_SRC + 1) };
    struct ggml_tensor **nodes = ggml_graph_nodes(graph);
    const int32_t count = ggml_graph_n_nodes(graph);
    /* ggml_graph_view() gives its slices no capacity. */
    *census = (Census){.node_count = count, .sliced = ggml_graph_size(graph) == 0};
    if (count > SOLDER_MAX_TENSORS)
        return solder_fail(error, SOLDER_TOO_LARGE, "the graph is past the limit of %d tensors",
                           SOLDER_MAX_TENSORS);

    Roll roll = {.census = census, .pool = pool};
    census->nodes = solder_pool_alloc(pool, (size_t)count, sizeof *census->nodes);
    if (!census->nodes || !roll_widen(&roll, (uint32_t)(count + count / 2) + MOST_FOR_A_NODE))
        return solder_fail_memory(error);
    for (int32_t i = 0; i < count; i++) {
        if (!roll_widen(&roll, MOST_FOR_A_NODE))
            return solder_fail_memory(error);
        if (*roll_place(&roll, nodes[i]) != SOLDER_NONE)
            return solder_fail(error, SOLDER_INVALID,
                               "node %d (%.64s) comes twice, or after a node that uses it", i,
                               nodes[i]->name);
        enroll_node(&roll, nodes[i], i, count_operand_slots(nodes[i], has_lodgers));
    }
    solder_pool_free(pool, roll.table);
    census->complete = true;
    return SOLDER_OK;
}
