/* The test of a suggested rule. */
#include "gen/tools/suggest/draft.h"

#include <inttypes.h>
#include <math.h>
#include <solder/shapes.h>

#define TEXT(example, ...) arena_format((example)->draft->arena, __VA_ARGS__)

/* A whole number of blocks of every quantized type. */
enum { LARGEST_SHRUNK = 256 };

typedef struct {
    const Draft *draft;
    const Place *place;
    const solder_graph *graph;
    bool shrinks;
} Excerpt;

static const Place *smallest_place(const Motif *motif)
{
    const Place *best = motif->places;
    double least = INFINITY;
    for (const Place *place = motif->places; place < motif->places + motif->count; place++) {
        double bytes = (double)bytes_saved(place->sample, place_nodes(place));
        for (size_t i = 0; i < place->wiring.input_count; i++)
            bytes += (double)tensor_at(place->sample->graph, place->inputs[i])->bytes;
        if (bytes < least) {
            best = place;
            least = bytes;
        }
    }
    return best;
}

static const char *spell_shape(const Excerpt *e, solder_id tensor)
{
    int64_t ne[SOLDER_MAX_RANK];
    for (size_t axis = 0; axis < SOLDER_MAX_RANK; axis++) {
        const int64_t size = tensor_at(e->graph, tensor)->ne[axis];
        ne[axis] = e->shrinks && size > LARGEST_SHRUNK ? LARGEST_SHRUNK : size;
    }
    return shape_phrase(e->draft->arena, ne);
}

static const char *spell_leaf(const Excerpt *e, const char *name, const char *role, solder_id id)
{
    return TEXT(e, "%s = %s %s%s\n", name, role, tensor_type(e->graph, id), spell_shape(e, id));
}

/* The table's typical values do for the rest, but an integer may have to fit the sizes. */
static const char *spell_attributes(const Excerpt *e, const Op *op, solder_id node)
{
    const char *list = "";
    for (size_t i = 0; i < op->attributes.count; i++) {
        const Attribute *attribute = &op->attributes.at[i];
        const double value = attribute_value(e->graph, node, attribute);
        const bool is_stated = attribute->typical ? !attribute->is_float && !e->shrinks
                                                  : value != attribute->default_value;
        if (is_stated && isfinite(value) &&
            releases_include(attribute_releases(attribute), e->graph->release))
            list = TEXT(e, "%s, %s = %s", list, attribute->name.text,
                        attribute_phrase(e->draft->arena, attribute, value));
    }
    return list;
}

static const char *spell_result(const Excerpt *e, size_t step)
{
    const Op *op = draft_op(e->draft, step);
    const solder_id id = e->place->nodes[step];
    const solder_tensor *node = tensor_at(e->graph, id);
    if ((op_into(op, e->graph->release) && node->base != id) || op->operands.count == 0)
        return "";
    const solder_tensor *first = tensor_at(e->graph, node->src[0]);
    const bool states_shape =
        op->ne ? op->ne->kind == TERM_UNKNOWN : !op->split && !solder_same_shape(node, first);
    return TEXT(e, "%s%s", states_shape ? TEXT(e, ", ne = %s", spell_shape(e, id)) : "",
                op->type || node->type == first->type
                    ? ""
                    : TEXT(e, ", type = %s", tensor_type(e->graph, id)));
}

/* The views from a step up to the tensor that shows it. */
static const char *spell_views(const Excerpt *e, solder_id id, const char *step)
{
    const solder_tensor *tensors = e->graph->tensors.at, *view = &tensors[id];
    if (view->origin == id)
        return step;
    const Op *op = sample_op(e->place->sample, id);
    const char *call = TEXT(e, "%s(%s", op->name.text, spell_views(e, view->src[0], step));
    if (op_reshapes(op) && solder_is_whole_view(tensors, id))
        return TEXT(e, "%s, ne = %s)", call, spell_shape(e, id));
    if (op->kind == OP_FIXED_VIEW)
        return TEXT(e, "%s)", call);
    return TEXT(e,
                "%s, ne = %s, nb = [%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "], "
                "offset = %" PRId64 ")",
                call, spell_shape(e, id), view->nb[0], view->nb[1], view->nb[2], view->nb[3],
                solder_view_offset(tensors, id));
}

static const char *spell_node(const Excerpt *e, size_t step)
{
    const Draft *draft = e->draft;
    const char *viewed[MOTIF_OPERANDS] = {0};
    const char *leaves = "";
    for (size_t i = 0; i < draft_op(draft, step)->operands.count; i++) {
        const Link link = draft->wiring->links[step][i];
        const solder_id operand = place_operand(e->place, step, i);
        if (link.kind == LINK_STEP)
            viewed[i] = spell_views(e, operand, draft->steps[link.index]);
        else if (operand == e->place->nodes[step]) /* a cast */
            viewed[i] = "_";
        else if (link.kind == LINK_DESTINATION)
            leaves = spell_leaf(e, draft->destinations[step], "state", operand);
    }
    const char *attributes = spell_attributes(e, draft_op(draft, step), e->place->nodes[step]);
    return TEXT(e, "%s%s = %s%s%s)\n", leaves, draft->steps[step],
                draft_call(draft, step, viewed, e->place->commuted >> step & 1U), attributes,
                spell_result(e, step));
}

const char *draft_test(const Draft *draft, bool shrinks)
{
    const Place *place = smallest_place(&draft->motif);
    const Excerpt e = {draft, place, place->sample->graph, shrinks};
    const uint32_t release = e.graph->release;
    const char *body = release == draft->table->release
                           ? ""
                           : TEXT(&e, "release \"%s\"\n", release_text(draft->arena, release));
    const char *outputs = NULL;
    for (size_t i = 0; i < draft->wiring->input_count; i++) {
        const bool is_weight = solder_is_weight(e.graph->tensors.at, place->inputs[i]);
        body = TEXT(
            &e, "%s%s", body,
            spell_leaf(&e, draft->inputs[i], is_weight ? "weight" : "input", place->inputs[i]));
    }
    for (size_t step = 0; step < draft->wiring->step_count; step++) {
        body = TEXT(&e, "%s%s", body, spell_node(&e, step));
        if (must_be_stored(place->sample, place_nodes(place), place->nodes[step]))
            outputs = joined(draft->arena, outputs, ", ", draft->steps[step]);
    }
    return TEXT(&e, "test \"%s fuses\" {\n%soutput %s\nexpect %s fires\n}\n", draft->name, body,
                outputs, draft->name);
}
