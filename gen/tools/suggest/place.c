#include "gen/tools/suggest/place.h"

#include <solder/generated/product.h>
#include <solder/shapes.h>
#include <string.h>

typedef struct {
    const Sample *sample;
    const solder_tensor *tensors;
    NodeSet nodes;
    Place *place;
    const char *obstacle;
} Describer;

NodeSet place_nodes(const Place *place)
{
    return (NodeSet){place->nodes, place->wiring.step_count};
}

solder_id place_operand(const Place *place, size_t step, size_t operand)
{
    const bool swap = place->commuted >> step & 1U && operand < 2;
    return tensor_at(place->sample->graph, place->nodes[step])->src[swap ? 1 - operand : operand];
}

bool op_is_heavy(const Op *op)
{
    return op_is_product(op) || op_joins(op) || (!op->formula && op->ne);
}

bool op_reshapes(const Op *op)
{
    return op_is_view(op) && op->ne;
}

static bool is_inside(const Describer *d, solder_id tensor)
{
    return find_node(d->nodes, d->tensors[tensor].origin) >= 0;
}

static Link link_input(Describer *d, solder_id tensor)
{
    Place *place = d->place;
    int index = find_node((NodeSet){place->inputs, place->wiring.input_count}, tensor);
    if (d->tensors[tensor].type == SOLDER_TYPE_UNKNOWN)
        d->obstacle = "an operand has a type that the op table lacks";
    else if (index < 0 && place->wiring.input_count == MOTIF_INPUTS)
        d->obstacle = "they have too many operands";
    else if (index < 0)
        place->inputs[index = place->wiring.input_count++] = tensor;
    return (Link){.kind = LINK_INPUT, .index = (uint8_t)index};
}

static int add_step(Describer *d, solder_id id);

static Link link_step(Describer *d, solder_id operand)
{
    Link link = {.kind = LINK_STEP};
    bool only_reshapes = true;
    for (; operand != d->tensors[operand].origin; operand = d->tensors[operand].src[0]) {
        const Op *view = sample_op(d->sample, operand);
        if (!view || link.view_count == MOST_VIEWS) {
            d->obstacle = "too many views lie between two of them";
            return link;
        }
        only_reshapes &= op_reshapes(view) && solder_is_whole_view(d->tensors, operand);
        link.views[link.view_count++] = d->tensors[operand].op;
    }
    if (only_reshapes)
        link = (Link){.kind = LINK_STEP};
    d->place->wiring.has_windows |= !only_reshapes;

    const Op *op = sample_op(d->sample, operand);
    link.type = d->tensors[operand].type;
    if (op->into && op->into->destination && d->tensors[operand].base != operand)
        d->obstacle = "one reads what another has copied";
    else
        link.index = (uint8_t)add_step(d, operand);
    return link;
}

/* A step goes before an input, and of two steps the one whose op is first in the table. */
static bool is_commuted(const Describer *d, solder_id id)
{
    if (!sample_op(d->sample, id)->commutes)
        return false;
    const solder_id first = d->tensors[d->tensors[id].src[0]].origin;
    const solder_id second = d->tensors[d->tensors[id].src[1]].origin;
    return is_inside(d, second) &&
           (!is_inside(d, first) || d->tensors[second].op < d->tensors[first].op);
}

static bool has_many_tokens(const Describer *d, const Op *op, const solder_tensor *node)
{
    if (!op_is_product(op))
        return false;
    const int64_t *matrix = d->tensors[node->src[0]].ne;
    const bool routed = op->operands.count > 2;
    const double tokens = routed ? (double)node->ne[2]
                                 : (double)node->ne[1] * (double)node->ne[2] * (double)node->ne[3] /
                                       ((double)matrix[2] * (double)matrix[3]);
    return tokens > SOLDER_MOST_TOKENS;
}

/* Adds a node after all its operands, and returns its step. */
static int add_step(Describer *d, solder_id id)
{
    Place *place = d->place;
    const int known = find_node(place_nodes(place), id);
    if (known >= 0 || d->obstacle)
        return known;
    const Op *op = sample_op(d->sample, id);
    const bool commuted = is_commuted(d, id);
    Link links[MOTIF_OPERANDS] = {0};
    for (size_t i = 0; i < op->operands.count; i++) {
        const size_t slot = commuted && i < 2 ? 1 - i : i;
        const solder_id operand = d->tensors[id].src[slot];
        if (operand == SOLDER_NONE)
            continue;
        if (!op->operands.at[slot].destination)
            links[i] = is_inside(d, operand) ? link_step(d, operand) : link_input(d, operand);
        else if (operand != id && is_inside(d, operand))
            d->obstacle = "one writes into the result of another";
        else
            links[i].kind = LINK_DESTINATION;
    }
    const int step = place->wiring.step_count++;
    place->nodes[step] = id;
    place->commuted |= (uint32_t)commuted << step;
    place->wiring.ops[step] = d->tensors[id].op;
    place->wiring.many_tokens |= has_many_tokens(d, op, &d->tensors[id]);
    memcpy(place->wiring.links[step], links, sizeof links);
    return step;
}

static bool is_matchable(const Sample *sample, solder_id id)
{
    const solder_tensor *node = tensor_at(sample->graph, id);
    return node->flags & SOLDER_COMPUTES && node->match_op >= SOLDER_OP_FIRST && !node->writes &&
           sample_op(sample, id)->operands.count <= MOTIF_OPERANDS;
}

static bool feeds_another(const Describer *d, solder_id id)
{
    for (size_t i = 0; i < d->nodes.count; i++) {
        const solder_tensor *user = &d->tensors[d->nodes.at[i]];
        for (uint32_t k = 0; k < user->src_count; k++)
            if (user->reads >> k & 1U && d->tensors[user->src[k]].origin == id)
                return true;
    }
    return false;
}

const char *describe_place(const Sample *sample, NodeSet nodes, Place *place)
{
    if (nodes.count > MOTIF_STEPS)
        return "they are too many";
    for (size_t i = 0; i < nodes.count; i++)
        if (!is_matchable(sample, nodes.at[i]))
            return "no rule can cover one of them";
    memset(place, 0, sizeof *place);
    place->sample = sample;
    Describer d = {sample, sample->graph->tensors.at, nodes, .place = place};
    for (size_t i = 0; i < nodes.count; i++)
        if (!feeds_another(&d, nodes.at[i]))
            add_step(&d, nodes.at[i]);
    return d.obstacle;
}

static bool share_an_operand(const solder_tensor *a, const solder_tensor *b)
{
    for (uint32_t i = 0; i < a->src_count && a->op == b->op; i++)
        if (a->src[i] != SOLDER_NONE && a->src[i] == b->src[i])
            return true;
    return false;
}

/* A heavy op takes its operands from memory. Its kernel holds a few elements of each row, so only
 * element-wise steps can follow it, and another can join it only on the same operand. */
bool suits_one_kernel(const Place *place)
{
    enum { MOST_STEPS = 6 };
    const solder_tensor *heavy = NULL;
    bool needs_rows = false;
    for (size_t step = 0; step < place->wiring.step_count; step++) {
        const Op *op = sample_op(place->sample, place->nodes[step]);
        const solder_tensor *node = tensor_at(place->sample->graph, place->nodes[step]);
        if (!op_is_heavy(op)) {
            needs_rows |= !op->formula || formula_reduces(op->formula);
            continue;
        }
        for (size_t i = 0; i < MOTIF_OPERANDS; i++)
            if (place->wiring.links[step][i].kind == LINK_STEP)
                return false;
        if (heavy && !share_an_operand(heavy, node))
            return false;
        heavy = node;
    }
    return place->wiring.step_count <= MOST_STEPS && !place->wiring.has_windows &&
           !(heavy && needs_rows);
}
