/* A node is defined in the innermost body that holds all its uses, but never in a loop that does
 * not change it. Users come after their operands, so one sweep backwards finds each place. */
#include "gen/kernel/placement.h"

#include "gen/kernel/node.h"
#include "gen/kernel/passes.h"

enum { LONGEST_EXPRESSION = 7 }; /* operations that read well without a name */

typedef struct Spot {
    Body *body;
    struct Spot *parent;
    unsigned depth;
    bool in_loop;
} Spot;

typedef struct {
    Spot *spot; /* NULL if nothing needs the node */
    size_t uses;
    bool pinned; /* it must have a definition */
    Spot *inner[2];
    size_t length; /* of its expression */
} Placement;

typedef struct {
    Arena *arena;
    PlacedKernel *placed;
    const Lifetime *lives;
    Placement *places;
    Spot uniform; /* stands for the place of every node that is not an element's */
} Placer;

static Spot *new_spot(Placer *s, Spot *parent, bool is_loop)
{
    Spot *spot = NEW(s->arena, Spot);
    *spot = (Spot){NEW(s->arena, Body), parent, parent->depth + 1, is_loop || parent->in_loop};
    return spot;
}

static Spot *common_spot(Spot *a, Spot *b)
{
    while (a != b) {
        if (a->depth >= b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

static void use(Placer *s, const Node *node, Spot *spot, bool pin)
{
    Placement *place = &s->places[node->index];
    if (!node_is_per_element(node))
        spot = &s->uniform;
    while (spot->in_loop && !node_is_per_term(node))
        spot = spot->parent;
    place->spot = place->spot ? common_spot(place->spot, spot) : spot;
    place->uses++;
    place->pinned |= pin;
}

static void use_operands(Placer *s, const Node *node)
{
    Placement *place = &s->places[node->index];
    Spot *spots[MAX_NODE_OPERANDS] = {place->spot, place->spot, place->spot};
    if (node->kind == NODE_FOLD)
        spots[1] = place->inner[0] = new_spot(s, place->spot, true);
    const bool branches = node->kind == NODE_SELECT && node_is_per_element(node) &&
                          node_is_uniform(node->operands[0]);
    for (size_t i = 0; i < 2 && branches; i++)
        spots[i + 1] = place->inner[i] = new_spot(s, place->spot, false);
    if (node->kind == NODE_LOOKUP)
        APPEND(s->arena, &s->placed->looked_up, node->port);
    for (size_t i = node_first_operand(node); i < MAX_NODE_OPERANDS && node->operands[i]; i++)
        use(s, node->operands[i], spots[i], node_depth(node->operands[i]) < node_depth(node));
}

static bool is_fetched(const Placer *s, const Node *node, size_t pass)
{
    return node_is_per_element(node) && s->lives[node->index].kept &&
           s->lives[node->index].pass < pass;
}

static void place_all(Placer *s, bool per_element, size_t pass)
{
    for (size_t i = s->placed->ir->nodes.count; i-- > 0;) {
        const Node *node = s->placed->ir->nodes.at[i];
        if (node_is_per_element(node) == per_element && s->places[i].spot &&
            !is_fetched(s, node, pass))
            use_operands(s, node);
    }
}

static bool has_definitions(const Spot *spot)
{
    return spot && spot->body->definitions.count > 0;
}

/* With a definition of its own, a GPU can compute it while it waits for its other operands. */
static bool is_slow(const Node *node)
{
    return node->kind == NODE_OPERATION &&
           (node->operation == OPERATOR_SIN || node->operation == OPERATOR_COS);
}

static bool needs_definition(const Node *node, const Placement *place)
{
    switch (node->kind) {
    case NODE_CONSTANT:
    case NODE_REDUCTION:
    case NODE_FIRST_TERM:
    case NODE_CARRIED:
        return false;
    case NODE_FOLD:
    case NODE_LOOKUP:
    case NODE_SHUFFLE:
        return true;
    case NODE_LOAD:
        return place->uses > 1 || place->spot->depth == 0 || place->pinned;
    default:
        return place->pinned || place->uses > 1 || node->is_step || is_slow(node) ||
               place->length > LONGEST_EXPRESSION || has_definitions(place->inner[0]) ||
               has_definitions(place->inner[1]);
    }
}

static void define(Placer *s, const Node *node, Body *body)
{
    Placement *place = &s->places[node->index];
    place->length = node->operands[0] && node->kind != NODE_REDUCTION ? 1 : 0;
    for (size_t i = 0; i < MAX_NODE_OPERANDS && node->operands[i] && place->length > 0; i++)
        place->length += s->places[node->operands[i]->index].length;
    if (!needs_definition(node, place))
        return;
    place->length = 0;
    Definition definition = {.node = node};
    if (node->kind == NODE_FOLD || has_definitions(place->inner[0]) ||
        has_definitions(place->inner[1]))
        for (size_t i = 0; i < 2 && place->inner[i]; i++)
            definition.bodies[i] = place->inner[i]->body;
    APPEND(s->arena, &body->definitions, definition);
}

static void define_in_pass(Placer *s, Node *node, size_t number)
{
    Pass *pass = &s->placed->passes.at[number];
    Body *body = s->places[node->index].spot->body;
    const Port *stored = s->lives[node->index].stored;
    if (!is_fetched(s, node, number)) {
        if (node->kind == NODE_LOAD)
            APPEND(s->arena, &pass->reads, node->port);
        define(s, node, body);
        return;
    }
    if (stored)
        APPEND(s->arena, &pass->reads, stored);
    APPEND(s->arena, &body->definitions,
           (Definition){.node = node, .reloaded = stored, .recalled = !stored});
}

static void place_pass(Placer *s, size_t number)
{
    Pass *pass = &s->placed->passes.at[number];
    const NodeList *nodes = &s->placed->ir->nodes;
    Spot *top = NEW(s->arena, Spot);
    top->body = &pass->body;
    for (size_t i = 0; i < nodes->count; i++)
        if (node_is_per_element(nodes->at[i]))
            s->places[i] = (Placement){0};
    for (size_t i = 0; i < pass->stores.count; i++)
        use(s, pass->stores.at[i].value, top, true);
    for (size_t i = 0; i < pass->kept.count; i++)
        use(s, pass->kept.at[i], top, true);
    for (size_t i = 0; i < pass->reductions.count; i++)
        use(s, pass->reductions.at[i]->operands[0], top, pass->stores.count > 0);
    for (size_t i = 0; i < pass->shuffles.count; i++)
        use(s, pass->shuffles.at[i]->operands[0], top, true);

    place_all(s, true, number);
    for (size_t i = 0; i < nodes->count; i++)
        if (node_is_per_element(nodes->at[i]) && s->places[i].spot)
            define_in_pass(s, nodes->at[i], number);
}

static void place_row_values(Placer *s)
{
    const KernelIr *ir = s->placed->ir;
    PassList *passes = &s->placed->passes;
    for (size_t i = 0; i < ir->stores.count; i++)
        if (ir->stores.at[i].port->domain == DOMAIN_ROWS)
            use(s, ir->stores.at[i].value, &s->uniform, false);
    place_all(s, false, 0);
    for (size_t i = 0; i < ir->nodes.count; i++) {
        const Node *node = ir->nodes.at[i];
        if (node->axis != ir->rows || !s->places[i].spot)
            continue;
        if (node->kind == NODE_LOAD)
            APPEND(s->arena, &s->placed->sampled, node->port);
        define(s, node,
               node->pass < passes->count ? &passes->at[node->pass].before : &s->placed->after);
    }
}

const PlacedKernel *place_kernel(Arena *arena, KernelIr *ir)
{
    PlacedKernel *placed = NEW(arena, PlacedKernel);
    placed->ir = ir;
    Placer s = {arena, placed, .lives = plan_passes(arena, ir, &placed->passes)};
    s.places = arena_alloc(arena, ir->nodes.count, sizeof *s.places);
    for (size_t i = 0; i < placed->passes.count; i++)
        place_pass(&s, i);
    place_row_values(&s);
    placed->positional = find_positional(arena, ir);
    return placed;
}
