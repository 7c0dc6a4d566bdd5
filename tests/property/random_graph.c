/* Graphs in which rules are planted, one step at a time, and spoiled as often as the graph is wild.
 */
#include "tests/property/rule.h"

enum { MOST_PLANTINGS = 4, RECENT = 8, ROOM_FOR_A_STEP = 24, CROWD = 40, UNSET = -2 };

typedef struct {
    Graph *graph;
    Random *random;
    int wildness;
    solder_id cache; /* the latest, or NONE */
} Builder;

typedef struct {
    const Rule *rule;
    unsigned choices, present;
    int next;
    solder_id ids[MAX_VALUES];
} Planting;

static bool oddly(Builder *b, int weight)
{
    return below(b->random, 400) < weight * b->wildness;
}

static const Window *window_of(const Builder *b, solder_id id)
{
    return &b->graph->at[id].window;
}

static Tensor new_tensor(Op op, Window window, solder_id base)
{
    return (Tensor){.op = op, .window = window, .base = base, .src = {NONE, NONE, NONE}};
}

static solder_id append(Builder *b, Tensor tensor)
{
    tensor.flags |= oddly(b, 3) ? SOLDER_OUTPUT : 0;
    return graph_append(b->graph, tensor);
}

static solder_id any_tensor(Builder *b)
{
    const int count = b->graph->count;
    return count - 1 - below(b->random, count > RECENT && chance(b->random, 80) ? RECENT : count);
}

/* ---- Leaves and views ---- */

/* A storage of the same shape, if there can be one. */
static Window storage_like(Builder *b, const Window *like)
{
    Window window = packed_window(oddly(b, 3) ? 2 : 4, like->ne[0], like->ne[1], like->ne[2]);
    if (oddly(b, 1))
        window.nb[1] += window.size;
    if (oddly(b, 1))
        window = packed_window(4, 4, below(b->random, 4), 1);
    return window_bytes(&window) <= (int64_t)MAX_CELLS * CELL ? window : packed_window(4, 4, 2, 1);
}

static solder_id add_leaf(Builder *b, Window window)
{
    Tensor leaf = new_tensor(LEAF, window, NONE);
    leaf.flags = chance(b->random, 50) ? SOLDER_INPUT : 0;
    return append(b, leaf);
}

/* A window that does not fit in the storage gives way to the operand's own. */
static solder_id add_view(Builder *b, Op op, solder_id operand, Window window)
{
    const solder_id base = b->graph->at[operand].base;
    if (window.offset + window_bytes(&window) > window_bytes(window_of(b, base)))
        window = *window_of(b, operand);
    Tensor view = new_tensor(op, window, base);
    view.src[0] = operand;
    return append(b, view);
}

static Window reshaped(const Window *whole, int64_t ne0, int64_t ne1, int64_t ne2)
{
    Window window = packed_window(whole->size, ne0, ne1, ne2);
    window.offset = whole->offset;
    return window;
}

static Window transposed(Window window)
{
    return (Window){{window.ne[1], window.ne[0], window.ne[2], 1},
                    {window.nb[1], window.nb[0], window.nb[2], window.nb[3]},
                    window.offset,
                    window.size};
}

static Window sliced(Builder *b, Window window, int axis)
{
    if (window.ne[axis] == 0)
        return window;
    const int from = below(b->random, (int)window.ne[axis]);
    window.ne[axis] = 1 + below(b->random, (int)window.ne[axis] - from);
    window.offset += from * window.nb[axis];
    return window;
}

/* Anywhere in the storage, with gaps, repeats, or another type. */
static Window any_window(Builder *b, solder_id operand)
{
    const int size = chance(b->random, 90) ? window_of(b, operand)->size : 2;
    const int ne0 = 1 + below(b->random, 4);
    Window window = packed_window(size, ne0, below(b->random, 8) ? 2 : 0, 1);
    if (chance(b->random, 30))
        window.nb[0] = 2 * (int64_t)size;
    if (chance(b->random, 60))
        window.nb[1] = (int64_t)size * below(b->random, 9);
    const int64_t room =
        window_bytes(window_of(b, b->graph->at[operand].base)) - window_bytes(&window);
    window.offset = room > 0 ? (int64_t)size * below(b->random, (int)room / size + 1) : 0;
    return window;
}

static Window random_window(Builder *b, Op op, solder_id operand)
{
    const Window *whole = window_of(b, operand);
    if (op == TRANSPOSE || (op == PERMUTE && chance(b->random, 50)))
        return transposed(*whole);
    if (op == RESHAPE)
        return chance(b->random, 50) ? *whole
                                     : reshaped(whole, whole->ne[1], whole->ne[0], whole->ne[2]);
    if (chance(b->random, 25))
        return any_window(b, operand);
    return chance(b->random, 40) ? *whole : sliced(b, *whole, below(b->random, 2));
}

static solder_id add_random_view(Builder *b, unsigned ops, solder_id operand)
{
    const Op op = (Op)any_bit(b->random, ops);
    return add_view(b, op, operand, random_window(b, op, operand));
}

static solder_id cache_window(Builder *b)
{
    if (b->cache == NONE || chance(b->random, 15)) {
        const Window rows = packed_window(chance(b->random, 85) ? 4 : 2, 4, 8, 1);
        b->cache = graph_append(b->graph, new_tensor(LEAF, rows, NONE));
    }
    Window window = *window_of(b, b->cache);
    window.ne[1] = 2;
    window.offset = window.nb[1] * below(b->random, 4);
    if (chance(b->random, 20))
        return b->cache;
    return add_view(b, VIEW, b->cache, oddly(b, 10) ? any_window(b, b->cache) : window);
}

/* ---- Nodes ---- */

static solder_id operand_like(Builder *b, Window like)
{
    const int pick = below(b->random, 100);
    if (pick < 10)
        return cache_window(b);
    if (pick < 18)
        like.ne[below(b->random, 4) > 0] = 1;
    for (int tries = 0; pick >= 45 && tries < 3; tries++) {
        const solder_id id = any_tensor(b);
        if (same_shape(window_of(b, id), &like) || oddly(b, 5))
            return id;
    }
    return add_leaf(b, storage_like(b, &like));
}

/* NONE makes a cast. */
static solder_id any_destination(Builder *b, Op op)
{
    if (op == CPY && chance(b->random, 25))
        return NONE;
    return chance(b->random, 70) ? cache_window(b) : any_tensor(b);
}

static void spoil(Builder *b, Tensor *node)
{
    if (BIT(node->op) & COMMUTING_OPS && chance(b->random, 30)) {
        const solder_id first = node->src[0];
        node->src[0] = node->src[1];
        node->src[1] = first;
    }
    if (oddly(b, 3))
        node->params[below(b->random, 2)] ^= 1;
    node->flags |= oddly(b, 1) ? SOLDER_SKIP : 0;
    node->flags |= oddly(b, 1) ? SOLDER_RESERVED : 0;
}

/* Chooses the operands that are UNSET. */
static solder_id add_node(Builder *b, Op op, solder_id *src, bool attribute)
{
    const int destination = OPS[op].destination;
    const Window shape = *window_of(b, src[0]);
    Tensor node = new_tensor(op, storage_like(b, &shape), NONE);
    for (int i = 0; i < OPS[op].operands; i++) {
        if (src[i] == UNSET)
            src[i] = i == destination ? any_destination(b, op) : operand_like(b, shape);
        if (i == destination && src[i] == NONE)
            src[i] = b->graph->count;
        node.src[i] = src[i];
    }
    const solder_id into = destination != NONE ? src[destination]
                           : oddly(b, 15)      ? src[0]
                           : oddly(b, 2)       ? any_tensor(b)
                                               : b->graph->count;
    if (into != b->graph->count) {
        node.window = *window_of(b, into);
        node.base = b->graph->at[into].base;
    }
    node.params[0] = attribute && BIT(op) & ATTRIBUTE_OPS;
    spoil(b, &node);
    return append(b, node);
}

static solder_id add_binary(Builder *b, Op op, solder_id first, solder_id second)
{
    return add_node(b, op, (solder_id[]){first, second, UNSET}, false);
}

static void add_noise(Builder *b)
{
    const solder_id operand = any_tensor(b);
    if (chance(b->random, 25))
        add_random_view(b, VIEW_OPS, operand);
    else if (chance(b->random, 30))
        add_binary(b, CPY, operand, UNSET);
    else
        add_binary(b, (Op)(NEG + below(b->random, OP_COUNT - NEG)), operand, UNSET);
}

/* One of the many small writes, or the many reads, that make the planner track a storage coarsely.
 */
static void add_to_crowd(Builder *b, solder_id storage, bool writes)
{
    Window cell = packed_window(2, 1, 1, 1);
    cell.offset = (int64_t)CELL * below(b->random, MAX_CELLS);
    if (chance(b->random, writes ? 92 : 4)) {
        const solder_id source = any_tensor(b);
        add_binary(b, CPY, source, add_view(b, VIEW, storage, cell));
    } else {
        add_binary(b, ADD, any_tensor(b), storage);
    }
}

/* ---- Planting ---- */

static solder_id plant_node(Builder *b, Planting *p, const Value *value)
{
    const Op op = (Op)any_bit(b->random, value->ops);
    solder_id src[MAX_OPERANDS] = {UNSET, oddly(b, 20) ? UNSET : NONE, UNSET};
    for (int i = 0; i < value->operand_count; i++) {
        const bool left_out = p->rule->at[value->operands[i]].nullable && chance(b->random, 50);
        src[i] = left_out ? NONE : i > 0 && oddly(b, 3) ? UNSET : p->ids[value->operands[i]];
    }
    const solder_id id = add_node(b, op, src, value->attribute != UNMENTIONED);
    for (int i = 0; i < value->operand_count; i++)
        if (p->ids[value->operands[i]] == UNSET)
            p->ids[value->operands[i]] = src[i];
    return id;
}

static solder_id plant_chain(Builder *b, const Value *value, solder_id sum)
{
    for (int links = 1 + below(b->random, value->most + 1); links > 0; links--)
        sum = add_binary(b, (Op)__builtin_ctz(value->ops), sum, UNSET);
    return sum;
}

static solder_id plant_planes(Builder *b, const Value *value, solder_id whole)
{
    const Window all = *window_of(b, whole);
    Window plane = all;
    plane.ne[value->axis] = 1;
    solder_id sum = add_view(b, VIEW, whole, plane);
    for (int64_t i = 1; i < all.ne[value->axis] && i <= MAX_LINKS; i++) {
        plane.offset += oddly(b, 5) ? 0 : all.nb[value->axis];
        sum = add_binary(b, (Op)__builtin_ctz(value->ops), sum, add_view(b, VIEW, whole, plane));
    }
    return sum;
}

static solder_id plant_views(Builder *b, const Value *value, solder_id operand)
{
    const Window *whole = window_of(b, operand);
    const Op op = (Op)any_bit(b->random, value->ops);
    if (value->kind == ONE_VIEW || oddly(b, 10))
        return add_random_view(b, value->ops, operand);
    if (value->kind == SLICE)
        return add_view(b, op, operand, sliced(b, *whole, value->axis));
    if (value->kind == FLAT)
        return add_view(b, op, operand,
                        reshaped(whole, whole->ne[0] * whole->ne[1], whole->ne[2], 1));
    for (int hops = below(b->random, chance(b->random, 10) ? 6 : 3); hops > 0; hops--)
        operand = add_view(b, op, operand, random_window(b, RESHAPE, operand));
    return operand;
}

/* A free operand is chosen when a step first needs it. */
static solder_id plant_step(Builder *b, Planting *p, int v)
{
    const Value *value = &p->rule->at[v];
    solder_id *first = &p->ids[value->operands[p->choices >> v & 1U]];
    if (*first == UNSET)
        *first = operand_like(b, packed_window(4, 4, chance(b->random, 85) ? 2 : 3, 1));
    switch (value->kind) {
    case EITHER:
        return *first;
    case NODE:
        return plant_node(b, p, value);
    case CHAIN:
        return plant_chain(b, value, *first);
    case PLANES:
        return plant_planes(b, value, *first);
    default:
        return plant_views(b, value, *first);
    }
}

static void start_planting(Builder *b, Planting *p, const Rules *rules)
{
    *p = (Planting){.rule = rules->at[below(b->random, rules->count)]};
    for (int v = 0; v < p->rule->count; v++) {
        p->ids[v] = UNSET;
        p->choices |= chance(b->random, 30) ? BIT(v) : 0;
    }
    p->choices &= rule_choices(p->rule);
    p->present = rule_presence(p->rule, p->choices);
}

static void advance(Builder *b, Planting *p, const Rules *rules)
{
    if (!p->rule || p->next == p->rule->count)
        start_planting(b, p, rules);
    const int v = p->next++;
    if (p->present & BIT(v) && p->rule->at[v].kind >= NODE)
        p->ids[v] = plant_step(b, p, v);
}

/* Most results that nothing reads are there for the world, which otherwise would see little. */
static void mark_outputs(Builder *b)
{
    bool used[MAX_TENSORS] = {false};
    for (solder_id id = b->graph->count; id-- > 0;) {
        Tensor *tensor = &b->graph->at[id];
        if (!used[id] && tensor->op != LEAF && chance(b->random, 80))
            tensor->flags |= SOLDER_OUTPUT;
        for (int i = 0; i < MAX_OPERANDS; i++)
            if (tensor->src[i] != NONE && tensor->src[i] != id)
                used[tensor->src[i]] = true;
    }
}

void random_graph(Graph *graph, const Rules *rules, Random *random)
{
    Builder b = {graph, random, 1 + below(random, 5), NONE};
    Planting plantings[MOST_PLANTINGS] = {{0}};
    const int open = 1 + below(random, MOST_PLANTINGS);
    const bool crowded = chance(random, 2);
    const bool crowd_writes = chance(random, 50);
    const int size = crowded ? MAX_TENSORS - ROOM_FOR_A_STEP : 6 + below(random, 50);
    graph->count = 0;
    add_leaf(&b, packed_window(4, 4, crowded ? 8 : 2, 1));
    while (graph->count < size) {
        if (crowded && chance(random, CROWD))
            add_to_crowd(&b, 0, crowd_writes);
        else if (oddly(&b, 12))
            add_noise(&b);
        else
            advance(&b, &plantings[below(random, open)], rules);
        b.cache = crowded && chance(random, 10) ? 0 : b.cache;
    }
    mark_outputs(&b);
}
