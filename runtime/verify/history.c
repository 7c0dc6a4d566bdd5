/* What the graph does to each storage when its nodes run one at a time. */
#include "runtime/verify/verifier.h"

typedef struct {
    int32_t access, write; /* the latest, or SOLDER_NONE */
} Latest;

static void record(Verifier *v, Latest *storages, Access access)
{
    Latest *latest = &storages[v->tensors[access.tensor].base];
    const int32_t time = (int32_t)v->accesses.count;
    access.next = access.binding = SOLDER_NONE;
    access.previous_write = latest->write;
    if (!APPEND(v, &v->accesses, access))
        return;
    if (latest->access != SOLDER_NONE)
        v->accesses.at[latest->access].next = time;
    latest->access = time;
    if (access.kind != READS)
        latest->write = time;
}

static void record_node(Verifier *v, Latest *storages, solder_id node)
{
    const solder_tensor *tensor = &v->tensors[node];
    const uint32_t first = v->accesses.count;
    for (uint32_t i = 0; i < tensor->src_count; i++)
        if (tensor->reads >> i & 1U)
            record(v, storages, (Access){.node = node, .tensor = tensor->src[i], .kind = READS});
    for (uint32_t i = 0; i < tensor->src_count; i++)
        if (tensor->writes >> i & 1U)
            record(v, storages,
                   (Access){.node = node, .tensor = tensor->src[i], .kind = WRITES_SOME});
    record(v, storages,
           (Access){.node = node,
                    .tensor = node,
                    .kind = writes_only_some(v, node) ? WRITES_SOME : WRITES});
    v->nodes[node].accesses = (Range){first, v->accesses.count - first};
}

static bool is_seen_by_world(const solder_tensor *tensor)
{
    return tensor->flags & SOLDER_OUTPUT ||
           (tensor->op == SOLDER_OP_LEAF && tensor->flags & SOLDER_REWRITTEN);
}

void solder_verify_history(Verifier *v)
{
    const solder_id count = (solder_id)v->graph->tensors.count;
    Latest *storages = solder_pool_alloc(&v->pool, (size_t)count, sizeof *storages);
    if (!solder_verify_has_memory(v, storages))
        return;
    for (solder_id id = 0; id < count; id++)
        storages[id] = (Latest){SOLDER_NONE, SOLDER_NONE};
    for (solder_id id = 0; id < count && !v->halted; id++)
        if (v->tensors[id].flags & SOLDER_COMPUTES)
            record_node(v, storages, id);
    for (solder_id id = 0; id < count && !v->halted; id++)
        if (v->tensors[id].bytes > 0 && is_seen_by_world(&v->tensors[id]))
            record(v, storages, (Access){.node = SOLDER_NONE, .tensor = id, .kind = READS});
    solder_pool_free(&v->pool, storages);
}

void solder_verify_add_value(Verifier *v, int32_t binding, uint32_t time, Span span)
{
    const Access *access = &v->accesses.at[time];
    const Touch touch = {.span = span,
                         .space = (uint32_t)v->tensors[access->tensor].base,
                         .time = time,
                         .binding = binding,
                         .command = (uint32_t)v->bindings[binding].command,
                         .writes = access->kind != READS};
    APPEND(v, &v->values, touch);
}
