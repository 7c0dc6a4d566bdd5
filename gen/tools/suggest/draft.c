#include "gen/tools/suggest/draft.h"

#include "gen/check/rule.h"
#include "runtime/graph/window.h"

#include <inttypes.h>
#include <solder/shapes.h>

#define TEXT(draft, ...) arena_format((draft)->arena, __VA_ARGS__)

/* With more attributes than this, an op passes them all at once. */
enum { FEW_ATTRIBUTES = 4 };

/* A rule with more steps than this is named for its first and its last. */
enum { FEW_STEPS = 4 };

static const Place *end_of(const Draft *draft)
{
    return draft->motif.places + draft->motif.count;
}

const Op *draft_op(const Draft *draft, size_t step)
{
    return &draft->table->ops.at[draft->wiring->ops[step] - SOLDER_OP_FIRST];
}

static bool is_weight(const Draft *draft, size_t input)
{
    const Place *first = draft->motif.places;
    return solder_is_weight(first->sample->graph->tensors.at, first->inputs[input]);
}

static void name_operands(Draft *draft, size_t step)
{
    const Op *op = draft_op(draft, step);
    for (size_t i = 0; i < op->operands.count; i++) {
        const Link link = draft->wiring->links[step][i];
        const char **name = link.kind == LINK_INPUT         ? &draft->inputs[link.index]
                            : link.kind == LINK_DESTINATION ? &draft->destinations[step]
                                                            : NULL;
        const bool is_w = op->commutes && link.kind == LINK_INPUT && is_weight(draft, link.index);
        if (name && !*name)
            *name = names_claim(&draft->names, is_w ? "w" : op->operands.at[i].name.text);
    }
}

static const char *name_rule(const Draft *draft)
{
    const size_t count = draft->wiring->step_count;
    if (count > FEW_STEPS)
        return TEXT(draft, "%s_to_%s", draft_op(draft, 0)->name.text,
                    draft_op(draft, count - 1)->name.text);
    const char *name = NULL;
    for (size_t step = 0; step < count; step++)
        name = joined(draft->arena, name, "_", draft_op(draft, step)->name.text);
    return name;
}

Draft draft_new(Arena *arena, Motif motif, Names *rule_names)
{
    Draft draft = {arena, motif.places->sample->table, motif, &motif.places->wiring,
                   .names.arena = arena};
    const size_t count = draft.wiring->step_count;
    for (size_t step = 0; step < count; step++)
        draft.steps[step] =
            names_claim(&draft.names, step + 1 == count ? "y" : TEXT(&draft, "t%zu", step + 1));
    for (size_t step = 0; step < count; step++)
        name_operands(&draft, step);
    draft.name = names_claim(rule_names, name_rule(&draft));
    return draft;
}

const char *draft_call(const Draft *draft, size_t step, const char *const *viewed, bool swapped)
{
    const Op *op = draft_op(draft, step);
    const Link *links = draft->wiring->links[step];
    size_t count = op->operands.count;
    while (count > 0 && links[count - 1].kind == LINK_ABSENT)
        count--;
    const char *operands = "";
    for (size_t k = 0; k < count; k++) {
        const size_t i = swapped && k < 2 ? 1 - k : k;
        const uint8_t kind = links[i].kind;
        operands = joined(draft->arena, operands, ", ",
                          viewed[i]             ? viewed[i]
                          : kind == LINK_ABSENT ? "_"
                          : kind == LINK_INPUT  ? draft->inputs[links[i].index]
                          : kind == LINK_STEP   ? draft->steps[links[i].index]
                                                : draft->destinations[step]);
    }
    return TEXT(draft, "%s(%s", op->name.text, operands);
}

static const char *spell_reshapes(const Draft *draft, const char *operand)
{
    const char *views = NULL;
    for (size_t i = 0; i < draft->table->ops.count; i++)
        if (op_reshapes(&draft->table->ops.at[i]))
            views = joined(draft->arena, views, "|", draft->table->ops.at[i].name.text);
    return TEXT(draft, "%s*(%s)", views, operand);
}

/* A generated kernel follows a view by itself. One that is emitted must be told where the view
 * lies, so each view on a link gets a name. `depth` counts from the user down. */
static const char *name_view(const Draft *draft, size_t step, size_t operand, size_t depth)
{
    return TEXT(draft, "%s_%s_view%s", draft->steps[step],
                draft_op(draft, step)->operands.at[operand].name.text,
                depth ? TEXT(draft, "_%zu", depth + 1) : "");
}

/* An operand that is another step. Appends the steps of any named views to `views`. */
static const char *spell_edge(const Draft *draft, size_t step, size_t operand, const char **views)
{
    const Link link = draft->wiring->links[step][operand];
    bool is_viewed = false, repeats = false;
    for (const Place *place = draft->motif.places; place < end_of(draft); place++) {
        const solder_id id = place_operand(place, step, operand);
        const solder_tensor *tensors = place->sample->graph->tensors.at;
        is_viewed |= id != place->nodes[link.index];
        repeats |= !solder_same_shape(&tensors[id], &tensors[place->nodes[step]]);
    }
    const char *text = draft->steps[link.index];
    for (size_t i = link.view_count; i-- > 0;) {
        text = TEXT(draft, "%s(%s)",
                    draft->table->ops.at[link.views[i] - SOLDER_OP_FIRST].name.text, text);
        if (draft->motif.generates)
            continue;
        *views = TEXT(draft, "%s%s = %s\n", *views, name_view(draft, step, operand, i), text);
        text = name_view(draft, step, operand, i);
    }
    if (is_viewed && link.view_count == 0)
        text = spell_reshapes(draft, text);
    return repeats && operand_may_repeat(draft_op(draft, step), operand)
               ? TEXT(draft, "broadcast %s", text)
               : text;
}

static const char *spell_step(const Draft *draft, size_t step)
{
    const char *viewed[MOTIF_OPERANDS] = {0}, *views = "";
    for (size_t i = 0; i < MOTIF_OPERANDS; i++)
        if (draft->wiring->links[step][i].kind == LINK_STEP)
            viewed[i] = spell_edge(draft, step, i, &views);
    return TEXT(draft, "%s%s = %s)\n", views, draft->steps[step],
                draft_call(draft, step, viewed, false));
}

/* A value that passes between steps is f32 unless the rule says otherwise. */
static const char *spell_step_type(const Draft *draft, size_t step)
{
    const Place *first = draft->motif.places;
    const TensorType *type =
        &draft->table->types.at[tensor_at(first->sample->graph, first->nodes[step])->type];
    for (size_t user = step + 1; user < draft->wiring->step_count; user++)
        for (size_t i = 0; i < MOTIF_OPERANDS; i++) {
            const Link link = draft->wiring->links[user][i];
            if (link.kind == LINK_STEP && link.index == step &&
                type != table_default_type(draft->table))
                return TEXT(draft, "where %s.type == %s\n", draft->steps[step], type->name.text);
        }
    return "";
}

/* ---- Bindings ---- */

static const solder_tensor *bound_tensor(const Place *place, bool out, size_t index)
{
    return tensor_at(place->sample->graph, out ? place->nodes[index] : place->inputs[index]);
}

static bool takes_input(const Draft *draft, size_t step, size_t operand, size_t input)
{
    const Link link = draft->wiring->links[step][operand];
    return link.kind == LINK_INPUT && link.index == input;
}

static bool is_matrix(const Draft *draft, size_t input)
{
    for (size_t step = 0; step < draft->wiring->step_count; step++)
        if (takes_input(draft, step, 0, input) && op_is_product(draft_op(draft, step)))
            return true;
    return false;
}

static const char *spell_types(const Draft *draft, bool out, size_t index)
{
    const TensorType *types = draft->table->types.at;
    bool *seen = arena_alloc(draft->arena, draft->table->types.count, sizeof *seen);
    const char *list = "";
    bool only_default = true;
    if (!out && draft->motif.generates && is_matrix(draft, index))
        return "any";
    for (const Place *place = draft->motif.places; place < end_of(draft); place++) {
        const solder_type type = bound_tensor(place, out, index)->type;
        if (type == SOLDER_TYPE_UNKNOWN || (types[type].block_elements > 1 && !out))
            return "any";
        if (!seen[type])
            list = joined(draft->arena, list, "|", types[type].name.text);
        seen[type] = true;
        only_default &= &types[type] == table_default_type(draft->table);
    }
    return only_default ? "" : list;
}

static const char *spell_layout(const Draft *draft, bool out, size_t index)
{
    uint32_t flags = SOLDER_CONTIGUOUS | SOLDER_ROWS;
    for (const Place *place = draft->motif.places; place < end_of(draft); place++)
        flags &= bound_tensor(place, out, index)->flags;
    return flags & SOLDER_CONTIGUOUS ? "" : flags & SOLDER_ROWS ? " rows" : " strided";
}

/* A weight that fits one token is repeated as soon as there are two. */
static bool is_repeated(const Draft *draft, size_t input)
{
    for (size_t step = 0; step < draft->wiring->step_count; step++)
        for (size_t i = 0; i < MOTIF_OPERANDS; i++) {
            if (!takes_input(draft, step, i, input) ||
                !operand_may_repeat(draft_op(draft, step), i))
                continue;
            for (const Place *place = draft->motif.places; place < end_of(draft); place++)
                if (is_weight(draft, input) || !solder_same_shape(bound_tensor(place, false, input),
                                                                  bound_tensor(place, true, step)))
                    return true;
        }
    return false;
}

static bool is_multiplied(const Draft *draft, size_t input)
{
    for (size_t step = 0; step < draft->wiring->step_count; step++)
        for (size_t i = 0; i < MOTIF_OPERANDS; i++)
            if (takes_input(draft, step, i, input) && op_is_heavy(draft_op(draft, step)))
                return true;
    return false;
}

static bool lies_on(const Place *place, size_t step, size_t input)
{
    const solder_tensor *out = bound_tensor(place, true, step);
    const solder_tensor *in = bound_tensor(place, false, input);
    const TensorDetails *a = &place->sample->graph->details.at[out->base];
    const TensorDetails *b = &place->sample->graph->details.at[in->base];
    return (out->base == in->base || (place->sample->placed && a->buffer == b->buffer)) &&
           a->address + out->offset == b->address + in->offset && solder_windows_congruent(out, in);
}

/* Only where the graphs call for it, since it is a promise that the user's kernel must keep. */
static const char *spell_reuses(const Draft *draft, size_t step)
{
    const char *list = NULL;
    for (size_t input = 0; input < draft->wiring->input_count && !draft->motif.generates; input++) {
        bool reuses = false;
        for (const Place *place = draft->motif.places; place < end_of(draft); place++)
            reuses |= lies_on(place, step, input);
        if (reuses && !is_multiplied(draft, input))
            list = joined(draft->arena, list, ", ", draft->inputs[input]);
    }
    return list ? TEXT(draft, " reuses(%s)", list) : "";
}

static const char *spell_binding(const Draft *draft, const char *word, bool out, size_t index)
{
    const char *last = out                         ? spell_reuses(draft, index)
                       : is_repeated(draft, index) ? " broadcast"
                                                   : "";
    const char *qualifiers = TEXT(draft, "%s%s%s", spell_types(draft, out, index),
                                  spell_layout(draft, out, index), last);
    return TEXT(draft, "%s %s%s%s", word, out ? draft->steps[index] : draft->inputs[index],
                *qualifiers ? ": " : "", qualifiers);
}

static const char *spell_bindings(const Draft *draft)
{
    const char *list = NULL;
    for (size_t i = 0; i < draft->wiring->input_count; i++)
        list = joined(draft->arena, list, ", ", spell_binding(draft, "in", false, i));
    for (size_t step = 0; step < draft->wiring->step_count; step++) {
        size_t needed = 0;
        for (const Place *place = draft->motif.places; place < end_of(draft); place++)
            needed += must_be_stored(place->sample, place_nodes(place), place->nodes[step]);
        if (needed > 0)
            list = joined(
                draft->arena, list, ", ",
                spell_binding(draft, needed < draft->motif.count ? "out?" : "out", true, step));
    }
    return list;
}

/* ---- Scalars ---- */

static bool needs_passing(const Draft *draft, size_t step, const Attribute *attribute)
{
    for (const Place *place = draft->motif.places; place < end_of(draft); place++)
        if (attribute_value(place->sample->graph, place->nodes[step], attribute) !=
            attribute->default_value)
            return true;
    return !attribute->has_default;
}

static const char *spell_view_scalars(const Draft *draft, size_t step)
{
    static const char *const FIELDS[] = {"offset", "ne", "nb"};
    const char *list = "";
    for (size_t i = 0; i < MOTIF_OPERANDS; i++)
        for (size_t depth = draft->wiring->links[step][i].view_count; depth-- > 0;) {
            const char *view = name_view(draft, step, i, depth);
            for (size_t k = 0; k < sizeof FIELDS / sizeof *FIELDS; k++)
                list = TEXT(draft, "%s, %s_%s = %s.%s", list, view, FIELDS[k], view, FIELDS[k]);
        }
    return list;
}

static const char *spell_scalars(const Draft *draft)
{
    Names names = {.arena = draft->arena};
    const char *list = "";
    for (size_t step = 0; step < draft->wiring->step_count; step++) {
        const Op *op = draft_op(draft, step);
        const bool at_once = op->attributes.count > FEW_ATTRIBUTES;
        list = TEXT(draft, "%s%s", list, spell_view_scalars(draft, step));
        for (size_t i = 0; i < op->attributes.count; i++) {
            const bool whole = at_once && !op->attributes.at[i].is_explicit;
            if (whole && i > 0)
                continue;
            const char *field = whole ? "attrs" : op->attributes.at[i].name.text;
            const char *wish = whole ? op->name.text : field;
            if (names_contain(&draft->names, wish))
                wish = TEXT(draft, "%s_%s", draft->steps[step], wish);
            if (whole || needs_passing(draft, step, &op->attributes.at[i]))
                list = TEXT(draft, "%s, %s = %s.%s", list, names_claim(&names, wish),
                            draft->steps[step], field);
        }
    }
    return list;
}

const char *draft_rule(const Draft *draft)
{
    const char *steps = "";
    for (size_t step = 0; step < draft->wiring->step_count; step++)
        steps = TEXT(draft, "%s%s", steps, spell_step(draft, step));
    for (size_t step = 0; step < draft->wiring->step_count; step++)
        steps = TEXT(draft, "%s%s", steps, spell_step_type(draft, step));
    const char *command = draft->motif.generates
                              ? TEXT(draft, "generate(%s)", spell_bindings(draft))
                              : TEXT(draft, "emit %s(%s%s)", draft->name, spell_bindings(draft),
                                     spell_scalars(draft));
    const int64_t priority = draft->motif.priority;
    return TEXT(draft, "rule %s%s {\n%s%s\n}\n", draft->name,
                priority ? TEXT(draft, " priority %" PRId64, priority) : "", steps, command);
}
