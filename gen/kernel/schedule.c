/* A node is defined in the innermost body that holds all its uses, but never in a loop that does
 * not change it. Users come after their operands, so one sweep backwards finds each place. */
#include "gen/kernel/schedule.h"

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
    KernelIr *ir;
    const Lifetime *lives;
    Placement *places;
    bool *port_needed, *array_needed;
    Spot uniform; /* stands for the place of every node that is not of RATE_ELEMENT */
} Scheduler;

static Spot *new_spot(Scheduler *s, Spot *parent, bool is_loop)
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

static void use(Scheduler *s, const Node *node, Spot *spot, bool pin)
{
    Placement *place = &s->places[node->index];
    if (node->rate != RATE_ELEMENT)
        spot = &s->uniform;
    while (spot->in_loop && !node->varies_in)
        spot = spot->parent;
    place->spot = place->spot ? common_spot(place->spot, spot) : spot;
    place->uses++;
    place->pinned |= pin;
}

static void need_array(Scheduler *s, const Array *array)
{
    if (array)
        s->array_needed[array->index] = true;
}

static void need_port(Scheduler *s, const Port *port)
{
    if (!port || s->port_needed[port->index])
        return;
    s->port_needed[port->index] = true;
    need_port(s, port->outer);
    need_port(s, port->ids);
    need_array(s, port->frame);
    if (port->array && port->array->value->kind != VALUE_LIST)
        need_array(s, port->array);
    if (port->last)
        use(s, port->last, &s->uniform, false);
    if (port->loop)
        use(s, port->loop->turns, &s->uniform, true);
}

static bool changes_less_often(const Node *operand, const Node *user)
{
    return operand->rate < user->rate || (user->varies_in && !operand->varies_in);
}

static void use_operands(Scheduler *s, const Node *node)
{
    Placement *place = &s->places[node->index];
    Spot *spots[MAX_NODE_OPERANDS] = {place->spot, place->spot, place->spot};
    if (node->kind == NODE_FOLD)
        spots[1] = place->inner[0] = new_spot(s, place->spot, true);
    const bool branches = node->kind == NODE_SELECT && node->rate == RATE_ELEMENT &&
                          node_is_uniform(node->operands[0]);
    for (size_t i = 0; i < 2 && branches; i++)
        spots[i + 1] = place->inner[i] = new_spot(s, place->spot, false);
    for (size_t i = 0; i < MAX_NODE_OPERANDS && node->operands[i]; i++)
        use(s, node->operands[i], spots[i], changes_less_often(node->operands[i], node));
    need_port(s, node->port);
    need_array(s, node->array);
}

static bool is_fetched(const Scheduler *s, const Node *node, size_t pass)
{
    return node->rate == RATE_ELEMENT && s->lives[node->index].kept &&
           s->lives[node->index].pass < pass;
}

static void place_all(Scheduler *s, Rate rate, size_t pass)
{
    for (size_t i = s->ir->nodes.count; i-- > 0;) {
        const Node *node = s->ir->nodes.at[i];
        if (node->rate == rate && s->places[i].spot && !node_is_reduction(node) &&
            !is_fetched(s, node, pass))
            use_operands(s, node);
    }
}

static bool has_definitions(const Spot *spot)
{
    return spot && spot->body->definitions.count > 0;
}

static bool needs_definition(const Node *node, const Placement *place)
{
    switch (node->kind) {
    case NODE_CONSTANT:
    case NODE_OP:
    case NODE_SUM:
    case NODE_PEAK:
    case NODE_FIRST_TURN:
    case NODE_CARRIED:
        return false;
    case NODE_SCALAR:
    case NODE_FOLD:
        return true;
    case NODE_LOAD:
        return place->uses > 1 || place->spot->depth == 0 || place->pinned;
    default:
        return place->pinned || place->uses > 1 || node->is_step ||
               place->length > LONGEST_EXPRESSION || has_definitions(place->inner[0]) ||
               has_definitions(place->inner[1]);
    }
}

static void define(Scheduler *s, const Node *node, Body *body)
{
    Placement *place = &s->places[node->index];
    place->length = node->operands[0] && !node_is_reduction(node) ? 1 : 0;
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

static void define_in_pass(Scheduler *s, Node *node, size_t number)
{
    Pass *pass = &s->ir->passes.at[number];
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
    else
        APPEND(s->arena, &pass->recalled, node);
    APPEND(s->arena, &body->definitions,
           (Definition){.node = node, .reloaded = stored, .recalled = !stored});
}

static void schedule_pass(Scheduler *s, size_t number)
{
    Pass *pass = &s->ir->passes.at[number];
    const NodeList *nodes = &s->ir->nodes;
    Spot *top = NEW(s->arena, Spot);
    top->body = &pass->body;
    for (size_t i = 0; i < nodes->count; i++)
        if (nodes->at[i]->rate == RATE_ELEMENT)
            s->places[i] = (Placement){0};
    for (size_t i = 0; i < pass->stores.count; i++)
        use(s, pass->stores.at[i].value, top, true);
    for (size_t i = 0; i < pass->kept.count; i++)
        use(s, pass->kept.at[i], top, true);
    for (size_t i = 0; i < pass->reductions.count; i++)
        use(s, pass->reductions.at[i]->operands[0], top, pass->stores.count > 0);
    if (pass->guard)
        use(s, pass->guard, top, false);

    place_all(s, RATE_ELEMENT, number);
    for (size_t i = 0; i < nodes->count; i++)
        if (nodes->at[i]->rate == RATE_ELEMENT && s->places[i].spot)
            define_in_pass(s, nodes->at[i], number);
}

static void schedule_uniforms(Scheduler *s)
{
    KernelIr *ir = s->ir;
    for (size_t i = 0; i < ir->stores.count; i++) {
        need_port(s, ir->stores.at[i].port);
        if (ir->stores.at[i].port->domain == DOMAIN_ROWS)
            use(s, ir->stores.at[i].value, &s->uniform, false);
    }
    place_all(s, RATE_ROW, 0);
    place_all(s, RATE_CALL, 0);
    for (size_t i = 0; i < ir->nodes.count; i++) {
        const Node *node = ir->nodes.at[i];
        if (node->rate != RATE_ELEMENT && s->places[i].spot)
            define(s, node,
                   node->rate == RATE_CALL         ? &ir->entry
                   : node->pass < ir->passes.count ? &ir->passes.at[node->pass].before
                                                   : &ir->after);
    }
}

void schedule_kernel(Arena *arena, KernelIr *ir)
{
    Scheduler s = {.arena = arena, .ir = ir, .lives = plan_passes(arena, ir)};
    s.places = arena_alloc(arena, ir->nodes.count, sizeof *s.places);
    s.port_needed = arena_alloc(arena, ir->ports.count, sizeof *s.port_needed);
    s.array_needed = arena_alloc(arena, ir->arrays.count, sizeof *s.array_needed);
    for (size_t i = 0; i < ir->passes.count; i++)
        schedule_pass(&s, i);
    schedule_uniforms(&s);
    for (size_t i = 0; i < ir->arrays.count; i++)
        if (s.array_needed[i])
            APPEND(arena, &ir->loaded, ir->arrays.at[i]);
    for (size_t i = 0; i < ir->ports.count; i++)
        if (s.port_needed[i])
            APPEND(arena, &ir->opened, ir->ports.at[i]);
}
