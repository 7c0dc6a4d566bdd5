#include "gen/tools/test/novelty.h"

#include "gen/text/digest.h"
#include "runtime/graph/plan.h"

enum { RANK = 4, LONG_AXIS = 65535, VECTOR_BYTES = 16, MOST_TILED = 4 };

static uint64_t *find_slot(const Tried *tried, uint64_t digest)
{
    size_t at = (digest >> 32) % tried->capacity;
    while (tried->slots[at] && tried->slots[at] != digest)
        at = (at + 1) % tried->capacity;
    return &tried->slots[at];
}

static void make_room(Tried *tried)
{
    const Tried old = *tried;
    tried->capacity = 4 * old.capacity + 256;
    tried->slots = arena_alloc(tried->arena, tried->capacity, sizeof *tried->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i])
            *find_slot(tried, old.slots[i]) = old.slots[i];
}

static bool note(Tried *tried, Digest key, const char *kind, int64_t fact)
{
    digest_add_text(&key, kind);
    digest_add(&key, &fact, sizeof fact);
    if (2 * tried->count >= tried->capacity)
        make_room(tried);
    uint64_t *slot = find_slot(tried, key.hash | 1U);
    const bool is_new = *slot == 0;
    *slot = key.hash | 1U;
    tried->count += is_new;
    return is_new;
}

static const solder_tensor *bound_tensor(const solder_command *command, size_t binding)
{
    const solder_id id = solder_command_binding(command, binding)->tensor;
    return id == SOLDER_NONE ? NULL : &command->plan->graph->tensors.at[id];
}

/* A digit for each axis: of size 1, shorter than another binding's, or as long as any. */
static int64_t repeats_of(const solder_command *command, const solder_tensor *tensor)
{
    int64_t digits = 0;
    for (int axis = 0; axis < RANK; axis++) {
        bool is_shorter = false;
        for (size_t i = 0; i < command->bindings.count; i++)
            is_shorter |=
                bound_tensor(command, i) && bound_tensor(command, i)->ne[axis] > tensor->ne[axis];
        digits = 4 * digits + (tensor->ne[axis] == 1 ? 0 : 2) + is_shorter;
    }
    return digits;
}

/* A digit for each axis: it follows the one before closely, with a gap, or not at all. */
static int64_t strides_of(const solder_tensor *tensor)
{
    int64_t digits = tensor->flags & (SOLDER_CONTIGUOUS | SOLDER_ROWS);
    for (int axis = 1; axis < RANK && !(tensor->flags & SOLDER_CONTIGUOUS); axis++) {
        const int64_t packed = tensor->nb[axis - 1] * tensor->ne[axis - 1];
        digits = 4 * digits + (tensor->ne[axis] == 1
                                   ? 0
                                   : 2 + (tensor->nb[axis] > packed) - (tensor->nb[axis] < packed));
    }
    return digits;
}

static bool note_binding(Tried *tried, Digest key, const solder_command *command, size_t binding)
{
    const solder_tensor *tensor = bound_tensor(command, binding);
    if (!tensor)
        return false;
    digest_add_text(&key, solder_command_binding(command, binding)->parameter->name);
    const int64_t layout = tensor->flags & (SOLDER_CONTIGUOUS | SOLDER_ROWS);
    bool is_new = note(tried, key, "type", layout << 32 | tensor->type << 1 | (tensor->ne[1] > 1));
    is_new |= note(tried, key, "repeats", repeats_of(command, tensor));
    is_new |= note(tried, key, "strides", strides_of(tensor));
    is_new |= note(tried, key, "aligned", tensor->offset % VECTOR_BYTES == 0);
    for (int axis = 0; axis < RANK; axis++)
        is_new |= tensor->ne[axis] > LONG_AXIS && note(tried, key, "long", axis);
    return is_new;
}

/* A bit for each operand and axis along which the node may repeat it in tiles. The bindings' sizes
 * do not show that where another binding is longer anyway. */
static int64_t tiles_of(const solder_graph *graph, const solder_tensor *node)
{
    int64_t bits = 0;
    for (int i = 0; i < node->src_count && i < MOST_TILED; i++)
        for (int axis = 0; axis < RANK && node->src[i] != SOLDER_NONE; axis++) {
            const int64_t size = graph->tensors.at[node->src[i]].ne[axis];
            if (size > 1 && size < node->ne[axis] && node->ne[axis] % size == 0)
                bits |= 1 << (RANK * i + axis);
        }
    return bits;
}

static bool note_nodes(Tried *tried, Digest key, const solder_command *command)
{
    size_t count;
    const solder_id *covers = solder_plan_group_covers(command->plan, command->group, &count);
    Digest form = key;
    bool is_new = false;
    for (size_t i = 0; i < count; i++) {
        const solder_tensor *node = &command->plan->graph->tensors.at[covers[i]];
        const int64_t parts[] = {node->op, node->reads, node->base == covers[i]};
        digest_add(&form, parts, sizeof parts);
        is_new |= note(tried, key, "tiles",
                       (int64_t)i << 32 | node->op << 16 | tiles_of(command->plan->graph, node));
        for (unsigned slot = 0; slot < SOLDER_MAX_PARAMS && node->param_mask >> slot; slot++)
            is_new |=
                note(tried, key, "param",
                     (int64_t)node->op << 40 | (int64_t)slot << 32 | (uint32_t)node->params[slot]);
    }
    return note(tried, form, "form", 0) || is_new;
}

static bool start_key(const solder_command *command, const char *rule, Digest *key)
{
    const char *own = solder_command_rule(command);
    *key = EMPTY_DIGEST;
    digest_add_text(key, command->kernel_name);
    return own && strcmp(own, rule) == 0;
}

bool note_forms(Tried *tried, const solder_plan *plan, const char *rule)
{
    bool is_new = false;
    for (size_t i = 0; i < plan->commands.count; i++) {
        const solder_command *command = &plan->commands.at[i];
        Digest key;
        if (!start_key(command, rule, &key))
            continue;
        is_new |= note_nodes(tried, key, command);
        for (size_t j = 0; j < command->bindings.count; j++)
            is_new |= note_binding(tried, key, command, j);
    }
    return is_new;
}

bool note_purpose(Tried *tried, const solder_plan *plan, const char *rule, const char *purpose,
                  bool by_op)
{
    bool is_new = false;
    for (size_t i = 0; i < plan->commands.count; i++) {
        Digest key;
        if (!start_key(&plan->commands.at[i], rule, &key))
            continue;
        size_t count;
        const solder_id *covers =
            solder_plan_group_covers(plan, plan->commands.at[i].group, &count);
        for (size_t j = 0; j < count; j++)
            is_new |= note(tried, key, purpose, by_op ? plan->graph->tensors.at[covers[j]].op : 0);
    }
    return is_new;
}
