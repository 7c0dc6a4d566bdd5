#include "gen/tools/suggest/motif.h"

#include <solder/shapes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VIEWS = 4 }; /* as `reshape*` allows */

typedef struct {
    Arena *arena;
    Sample *sample;
    LIST(Place) places;
} MotifFinder;

NodeSet place_nodes(const Place *place)
{
    return (NodeSet){place->nodes, place->wiring.step_count};
}

solder_id place_operand(const Place *place, size_t step, size_t operand)
{
    const bool swap = place->commuted >> step & 1U && operand < 2;
    return tensor_at(place->sample->graph, place->nodes[step])->src[swap ? 1 - operand : operand];
}

bool place_reshapes(const Place *place, size_t step, size_t operand)
{
    const Link link = place->wiring.links[step][operand];
    return link.kind == LINK_STEP &&
           place_operand(place, step, operand) != place->nodes[link.index];
}

bool op_is_heavy(const Op *op)
{
    return op_is_product(op) || op_joins(op) || (!op->formula && op->ne);
}

bool op_reshapes(const Op *op)
{
    return op_is_view(op) && op->ne;
}

static bool is_free(const Sample *sample, solder_id id)
{
    const solder_tensor *node = tensor_at(sample->graph, id);
    return node->flags & SOLDER_COMPUTES && node->match_op >= SOLDER_OP_FIRST && !node->writes &&
           node->src_count <= MOTIF_OPERANDS && !sample->nodes[id].fused;
}

/* The node whose value an operand shows whole, if a kernel could keep that in registers. */
static solder_id find_feeder(const Sample *sample, solder_id operand)
{
    const solder_tensor *tensors = sample->graph->tensors.at;
    for (int views = 0; operand != tensors[operand].origin; operand = tensors[operand].src[0])
        if (++views > MOST_VIEWS || !op_reshapes(sample_op(sample, operand)) ||
            !solder_is_whole_view(tensors, operand))
            return SOLDER_NONE;
    if (!is_free(sample, operand) || strcmp(tensor_type(sample->graph, operand), "f32") != 0)
        return SOLDER_NONE;
    const Op *op = sample_op(sample, operand);
    return op->into && op->into->destination ? SOLDER_NONE : operand;
}

/* ---- The wiring of one set of nodes ---- */

static bool link_input(Place *place, const Op *op, solder_id tensor, Link *link)
{
    Wiring *wiring = &place->wiring;
    int index = find_node((NodeSet){place->inputs, wiring->input_count}, tensor);
    if (index < 0 && wiring->input_count == MOTIF_INPUTS)
        return false;
    if (index < 0)
        place->inputs[index = wiring->input_count++] = tensor;
    const solder_type type = tensor_at(place->sample->graph, tensor)->type;
    if (type == SOLDER_TYPE_UNKNOWN)
        return false;
    if (op->formula && !op_is_product(op) &&
        place->sample->table->types.at[type].block_elements > 1)
        wiring->quantized |= (uint16_t)(1U << index);
    *link = (Link){LINK_INPUT, (uint8_t)index};
    return true;
}

/* A step goes before an input, and of two steps the one whose op is first in the table. */
static bool is_commuted(const Sample *sample, NodeSet nodes, solder_id id)
{
    const solder_tensor *tensors = sample->graph->tensors.at;
    if (!sample_op(sample, id)->commutes)
        return false;
    const solder_id first = tensors[tensors[id].src[0]].origin;
    const solder_id second = tensors[tensors[id].src[1]].origin;
    return find_node(nodes, second) >= 0 &&
           (find_node(nodes, first) < 0 || tensors[second].op < tensors[first].op);
}

/* Adds a node after all its operands. Returns its step, or -1 if no rule could say this. */
static int add_step(Place *place, NodeSet nodes, solder_id id)
{
    const int known = find_node(place_nodes(place), id);
    if (known >= 0)
        return known;
    const Sample *sample = place->sample;
    const solder_tensor *tensors = sample->graph->tensors.at;
    const Op *op = sample_op(sample, id);
    const bool commuted = is_commuted(sample, nodes, id);
    Link links[MOTIF_OPERANDS] = {0};
    for (size_t i = 0; i < op->operands.count; i++) {
        const size_t slot = commuted && i < 2 ? 1 - i : i;
        const solder_id operand = tensors[id].src[slot];
        if (operand == SOLDER_NONE)
            continue;
        if (op->operands.at[slot].destination) {
            links[i].kind = LINK_DESTINATION;
        } else if (find_node(nodes, tensors[operand].origin) < 0) {
            if (!link_input(place, op, operand, &links[i]))
                return -1;
        } else {
            const solder_id feeder = find_feeder(sample, operand);
            const bool is_repeated = op->operands.at[slot].broadcast &&
                                     !solder_same_shape(&tensors[operand], &tensors[id]);
            const int step = feeder == SOLDER_NONE || is_repeated || op_is_heavy(op)
                                 ? -1
                                 : add_step(place, nodes, feeder);
            if (step < 0)
                return -1;
            links[i] = (Link){LINK_STEP, (uint8_t)step};
        }
    }
    const int step = place->wiring.step_count++;
    place->nodes[step] = id;
    place->commuted |= (uint8_t)(commuted << step);
    place->wiring.ops[step] = tensors[id].op;
    memcpy(place->wiring.links[step], links, sizeof links);
    return step;
}

static bool share_an_operand(const solder_tensor *a, const solder_tensor *b)
{
    for (uint32_t i = 0; i < a->src_count && a->op == b->op; i++)
        if (a->src[i] != SOLDER_NONE && a->src[i] == b->src[i])
            return true;
    return false;
}

/* A product's kernel holds a few elements of each row, so only element-wise steps can follow it,
 * and another product can join it only on the same operand. */
static bool fits_one_kernel(const Sample *sample, NodeSet nodes)
{
    const solder_tensor *product = NULL;
    bool needs_rows = false;
    for (size_t i = 0; i < nodes.count; i++) {
        const Op *op = sample_op(sample, nodes.at[i]);
        const solder_tensor *node = tensor_at(sample->graph, nodes.at[i]);
        if (!op_is_heavy(op))
            needs_rows |= !op->formula || formula_reduces(op->formula);
        else if (product && !share_an_operand(product, node))
            return false;
        else
            product = node;
    }
    return !product || !needs_rows;
}

static void record(MotifFinder *m, NodeSet nodes)
{
    Place place = {.sample = m->sample, .serial = m->places.count};
    if (nodes.count > 1 && add_step(&place, nodes, nodes.at[0]) >= 0 &&
        !would_wait_for_itself(m->sample, nodes))
        APPEND(m->arena, &m->places, place);
}

/* ---- Every set of nodes that ends in one result ---- */

typedef struct {
    solder_id nodes[MOTIF_STEPS];
    size_t count;
    solder_id offers[MOTIF_STEPS * MOTIF_OPERANDS]; /* feeders, each taken or passed over once */
    size_t offer_count, next_offer;
} Growth;

static void grow(MotifFinder *m, Growth growth, solder_id id)
{
    const solder_tensor *node = tensor_at(m->sample->graph, id);
    growth.nodes[growth.count++] = id;
    if (!fits_one_kernel(m->sample, (NodeSet){growth.nodes, growth.count}))
        return;
    record(m, (NodeSet){growth.nodes, growth.count});
    if (growth.count == MOTIF_STEPS)
        return;
    for (uint32_t i = 0; i < node->src_count && !op_is_heavy(sample_op(m->sample, id)); i++) {
        const solder_id feeder =
            node->reads >> i & 1U ? find_feeder(m->sample, node->src[i]) : SOLDER_NONE;
        if (feeder != SOLDER_NONE &&
            find_node((NodeSet){growth.offers, growth.offer_count}, feeder) < 0)
            growth.offers[growth.offer_count++] = feeder;
    }
    while (growth.next_offer < growth.offer_count) {
        const solder_id feeder = growth.offers[growth.next_offer++];
        grow(m, growth, feeder);
    }
}

static int compare_wirings(const Place *a, const Place *b)
{
    return memcmp(&a->wiring, &b->wiring, sizeof a->wiring);
}

static int by_wiring(const void *left, const void *right)
{
    const Place *a = left, *b = right;
    const int order = compare_wirings(a, b);
    return order ? order : (a->serial > b->serial) - (a->serial < b->serial);
}

MotifList find_motifs(Arena *arena, const SampleList *samples)
{
    MotifFinder m = {.arena = arena};
    for (size_t i = 0; i < samples->count; i++) {
        m.sample = samples->at[i];
        for (solder_id id = 0; (size_t)id < solder_graph_count(m.sample->graph); id++)
            if (is_free(m.sample, id))
                grow(&m, (Growth){0}, id);
    }
    if (m.places.count > 1)
        qsort(m.places.at, m.places.count, sizeof(Place), by_wiring);

    MotifList motifs = {0};
    for (size_t first = 0, end = 0; first < m.places.count; first = end) {
        while (end < m.places.count && compare_wirings(&m.places.at[first], &m.places.at[end]) == 0)
            end++;
        if (end - first > 1)
            APPEND(arena, &motifs, (Motif){&m.places.at[first], end - first});
    }
    return motifs;
}
