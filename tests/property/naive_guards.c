/* The guards of runtime/plan/README.md, erring on the safe side just where that page says so. */
#include "tests/property/naive.h"

#include <assert.h>

enum { CROWD = 32 };

/* ---- Who sees which value ---- */

static Cells written_span(const Graph *graph, const Tensor *node, solder_id storage)
{
    Cells span = node->computes && node->base == storage ? node->span : 0;
    for (int i = 0; node->writes >> i; i++)
        if (node->writes & BIT(i) && graph->at[node->src[i]].base == storage)
            span |= graph->at[node->src[i]].span;
    return span;
}

/* Notes a sight of each value that lies in a tensor's span when the reader runs. */
static void look(Selection *s, Sight sight, solder_id through)
{
    const Tensor *tensor = &s->graph->at[through];
    Cells unexplained = tensor->span;
    sight.writer = sight.reader == NONE ? s->graph->count : sight.reader;
    while (unexplained && --sight.writer >= tensor->base) {
        const Cells span = written_span(s->graph, &s->graph->at[sight.writer], tensor->base);
        assert(s->sight_count < MAX_SIGHTS);
        if (span & unexplained)
            s->sights[s->sight_count++] = sight;
        unexplained &= ~span;
    }
}

static void note_sights(Selection *s, solder_id id)
{
    const Tensor *node = &s->graph->at[id];
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (node->reads & BIT(i))
            look(s, (Sight){.reader = id, .window = node->src[i]}, node->src[i]);
        if (node->writes & BIT(i))
            look(s, (Sight){.reader = id, .window = NONE}, node->src[i]);
    }
    if (node->computes && (node->op == SET_ROWS || node->cells != node->span))
        look(s, (Sight){.reader = id, .window = NONE}, id);
    if (node->flags & SOLDER_OUTPUT)
        look(s, (Sight){.reader = NONE, .window = id}, id);
}

static bool is_crowded(const Graph *graph)
{
    int readers[MAX_TENSORS] = {0};
    Cells edges[MAX_TENSORS] = {0};
    for (const Tensor *t = graph->at; t < graph->at + graph->count; t++) {
        edges[t->base] |= t->span ^ t->span << 1;
        for (int i = 0; i < MAX_OPERANDS; i++)
            if (t->reads & BIT(i))
                readers[graph->at[t->src[i]].base]++;
    }
    for (solder_id id = 0; id < graph->count; id++)
        if (graph->at[id].rewritten &&
            (readers[id] > CROWD || __builtin_popcountll(edges[id]) > CROWD))
            return true;
    return false;
}

void naive_start(Selection *selection, const Graph *graph, bool placed)
{
    selection->graph = graph;
    selection->placed = placed;
    selection->crowded = is_crowded(graph);
    selection->sight_count = 0;
    for (solder_id id = 0; id < graph->count; id++) {
        selection->unit[id] = NONE;
        selection->fused_away[id] = false;
        note_sights(selection, id);
    }
}

#define FOR_EACH_SIGHT(sight, trial)                        \
    for (const Sight *(sight) = (trial)->selection->sights; \
         (sight) < (trial)->selection->sights + (trial)->selection->sight_count; (sight)++)

static bool is_private(const Trial *t, solder_id node)
{
    FOR_EACH_SIGHT (sight, t)
        if (sight->writer == node &&
            (sight->window == NONE || sight->reader == NONE || !t->covers[sight->reader]))
            return false;
    return t->covers[node];
}

/* The window through which a sight shows a covered value to the outside, or NONE. */
static solder_id shown_outside(const Trial *t, const Sight *sight)
{
    if (!t->covers[sight->writer])
        return NONE;
    if (sight->window == NONE)
        return is_private(t, sight->reader) ? NONE : sight->writer;
    return sight->reader == NONE || !t->covers[sight->reader] ? sight->window : NONE;
}

/* ---- Bindings ---- */

static bool is_in_leaf(const Trial *t, solder_id id)
{
    return t->tensors[t->tensors[id].base].op == LEAF;
}

static bool is_needed(const Trial *t, solder_id id)
{
    FOR_EACH_SIGHT (sight, t) {
        const solder_id shown = shown_outside(t, sight);
        if (shown != NONE && sight->writer == t->tensors[id].origin &&
            t->tensors[shown].span & t->tensors[id].span)
            return true;
    }
    return is_in_leaf(t, id);
}

static bool is_stored_by_another(const Trial *t, const Binding *binding)
{
    for (const Binding *other = t->variant->at; other < t->variant->at + t->variant->count; other++)
        if ((other->role == OUT || (other->role == OUT_IF_NEEDED && other < binding)) &&
            !other->encoded && t->form->ids[other->value] == t->form->ids[binding->value])
            return true;
    return false;
}

static void bind(Trial *t, const Binding *binding)
{
    const solder_id id = t->form->ids[binding->value];
    for (int i = 0; t->form->rule->at[binding->value].kind == TERMS && i < t->form->link_count; i++)
        t->bound[t->count++] = (Bound){binding, t->form->terms[i]};
    if (id != NONE &&
        (binding->role != OUT_IF_NEEDED || (is_needed(t, id) && !is_stored_by_another(t, binding))))
        t->bound[t->count++] = (Bound){binding, id};
}

static bool is_in(const Trial *t, const Bound *bound)
{
    return bound->binding->role == IN && t->tensors[bound->id].cells;
}

static bool is_out(const Trial *t, const Bound *bound)
{
    return bound->binding->role != IN && !bound->binding->encoded && t->tensors[bound->id].cells;
}

/* Whether one of the first `commands` stores a window of a node's value. */
static bool stores(const Trial *t, solder_id node, solder_id window, int commands)
{
    FOR_EACH_BOUND (out, t)
        if (is_out(t, out) && out->binding->command < commands &&
            t->tensors[out->id].origin == node &&
            tensor_contains(&t->tensors[out->id], &t->tensors[window]))
            return true;
    return false;
}

static bool stores_all_of(const Trial *t, solder_id node)
{
    return stores(t, node, node, t->variant->commands);
}

/* ---- The guards ---- */

static bool has_outside_reader(const Trial *t)
{
    FOR_EACH_SIGHT (sight, t) {
        const solder_id shown = shown_outside(t, sight);
        if (shown != NONE && !(sight->window == NONE && is_in_leaf(t, sight->writer)) &&
            !stores_all_of(t, sight->writer) &&
            !stores(t, sight->writer, shown, t->variant->commands))
            return true;
    }
    return false;
}

static bool loses_a_write(const Trial *t)
{
    for (int i = 0; i < t->form->size; i++)
        if (is_in_leaf(t, t->form->covers[i]) && !stores_all_of(t, t->form->covers[i]))
            return true;
    return false;
}

static bool supplies(const Trial *t, const Bound *in, solder_id operand)
{
    const Tensor *whole = &t->tensors[in->id], *part = &t->tensors[operand];
    while (operand != in->id && operand != part->origin)
        operand = t->tensors[operand].src[0];
    return is_in(t, in) && operand == in->id && tensor_contains(whole, part) &&
           (!t->tensors[part->base].rewritten || whole->cells == part->cells);
}

static bool is_supplied(const Trial *t, solder_id operand)
{
    FOR_EACH_BOUND (in, t)
        if (supplies(t, in, operand))
            return true;
    return false;
}

static bool is_read(const Trial *t, const Bound *in)
{
    for (int k = 0; k < t->form->size; k++) {
        const Tensor *node = &t->tensors[t->form->covers[k]];
        for (int i = 0; i < MAX_OPERANDS; i++)
            if (node->reads & BIT(i) && supplies(t, in, node->src[i]))
                return true;
    }
    return false;
}

/* An optional operand that nothing supplies is off its strict default, and not miswired. */
static bool is_left_to_domain(const Trial *t, const Tensor *node, solder_id operand)
{
    return node->op == ROPE && node->src[0] != operand && !t->covers[t->tensors[operand].origin] &&
           !is_supplied(t, operand);
}

static bool scatters_into_own_value(const Trial *t, solder_id id)
{
    const Tensor *step = &t->tensors[id];
    FOR_EACH_BOUND (out, t)
        if (is_out(t, out) && t->tensors[out->id].origin == id)
            return false;
    FOR_EACH_SIGHT (sight, t)
        if (sight->reader == id && sight->window == NONE && sight->writer != step->base)
            return false;
    return t->variant->commands == 1 && t->covers[step->base] &&
           t->tensors[step->src[2]].origin == step->base;
}

static bool is_wired(const Trial *t, solder_id node, solder_id operand)
{
    const solder_id step = t->tensors[operand].origin;
    if (is_left_to_domain(t, &t->tensors[node], operand))
        return true;
    FOR_EACH_SIGHT (sight, t)
        if (sight->reader == node && sight->window == operand &&
            (t->covers[step] ? sight->writer != step : t->covers[sight->writer]))
            return false;
    if (!t->covers[step])
        return is_supplied(t, operand);
    return (t->tensors[step].op != SET_ROWS || scatters_into_own_value(t, step)) &&
           tensor_contains(&t->tensors[step], &t->tensors[operand]);
}

/* Whether a test fails for any operand that a covered node reads. */
static bool any_operand_fails(const Trial *t, bool (*test)(const Trial *, solder_id, solder_id))
{
    for (int k = 0; k < t->form->size; k++) {
        const solder_id node = t->form->covers[k];
        for (int i = 0; i < MAX_OPERANDS; i++)
            if (t->tensors[node].reads & BIT(i) && !test(t, node, t->tensors[node].src[i]))
                return true;
    }
    return false;
}

static bool is_miswired(const Trial *t)
{
    FOR_EACH_BOUND (b, t) {
        const solder_id step = t->tensors[b->id].origin;
        if (is_in(t, b) &&
            !(t->covers[step] ? stores(t, step, b->id, b->binding->command) : is_read(t, b)))
            return true;
        if (is_out(t, b) &&
            !(t->covers[step] && tensor_contains(&t->tensors[step], &t->tensors[b->id])))
            return true;
    }
    return any_operand_fails(t, is_wired);
}

static bool is_bound_if_there(const Trial *t, solder_id node, solder_id operand)
{
    return !is_left_to_domain(t, &t->tensors[node], operand);
}

static bool is_contested(const Trial *t)
{
    const solder_id *covers = t->form->covers;
    for (int i = 0; i < t->form->size; i++)
        if (t->selection->unit[covers[i]] != NONE || (i > 0 && covers[i] == covers[i - 1]))
            return true;
    return false;
}

static int64_t address_of(const Trial *t, const Tensor *tensor)
{
    return t->tensors[tensor->base].address + tensor->window.offset;
}

static int64_t end_of(const Trial *t, const Tensor *tensor)
{
    const Tensor *storage = &t->tensors[tensor->base];
    const int64_t end = tensor->window.offset + window_bytes(&tensor->window);
    return storage->address + (end == window_bytes(&storage->window) ? storage->padded_bytes : end);
}

static bool share_bytes(const Trial *t, const Tensor *a, const Tensor *b)
{
    if (a->base == b->base)
        return a->span & b->span;
    return t->selection->placed && t->tensors[a->base].buffer == t->tensors[b->base].buffer &&
           address_of(t, a) < end_of(t, b) && address_of(t, b) < end_of(t, a);
}

static bool may_share(const Trial *t, const Bound *out, const Bound *in)
{
    const Tensor *written = &t->tensors[out->id], *read = &t->tensors[in->id];
    if (in->binding->command != out->binding->command)
        return in->binding->command < out->binding->command || read->origin == written->origin;
    return in->binding->encoded || out->binding->overlaps & BIT(in->binding->value) ||
           (out->binding->reuses & BIT(in->binding->value) &&
            address_of(t, written) == address_of(t, read) &&
            same_layout(&written->window, &read->window));
}

static bool has_overlap(const Trial *t)
{
    FOR_EACH_BOUND (out, t)
        FOR_EACH_BOUND (other, t)
            if (is_out(t, out) && other != out &&
                share_bytes(t, &t->tensors[out->id], &t->tensors[other->id]) &&
                (is_out(t, other) || (is_in(t, other) && !may_share(t, out, other))))
                return true;
    return false;
}

/* ---- Selection ---- */

static bool is_fused_away(const Trial *t, solder_id storage)
{
    FOR_EACH_BOUND (b, t)
        if ((is_in(t, b) || is_out(t, b)) && t->tensors[b->id].base == storage)
            return false;
    for (solder_id id = storage; id < t->selection->graph->count; id++) {
        const Tensor *node = &t->tensors[id];
        bool touches = node->computes && node->base == storage;
        for (int i = 0; i < MAX_OPERANDS; i++)
            touches |= node->reads & BIT(i) && t->tensors[node->src[i]].base == storage;
        if (touches && !t->covers[id])
            return false;
    }
    return t->tensors[storage].base == storage;
}

static void contract(const Trial *t, bool accepted)
{
    for (int i = 0; i < t->form->size; i++) {
        const solder_id node = t->form->covers[i];
        t->selection->unit[node] = accepted ? t->form->covers[0] : NONE;
        t->selection->fused_away[node] = accepted && is_fused_away(t, node);
    }
}

static int try_contracted(const Trial *t)
{
    if (naive_has_cycle(t->selection, t->form->covers[0]))
        return SOLDER_GUARD_ORDERING;
    if (has_overlap(t))
        return SOLDER_GUARD_OVERLAP;
    if (!naive_is_in_domain(t) || any_operand_fails(t, is_bound_if_there))
        return SOLDER_GUARD_DOMAIN;
    return FIRES;
}

int naive_try(Selection *selection, const Form *form)
{
    Trial t = {.selection = selection, .tensors = selection->graph->at, .form = form};
    t.variant = naive_variant(selection->graph, form);
    for (int i = 0; i < form->size; i++)
        t.covers[form->covers[i]] = true;
    for (int i = 0; i < t.variant->count; i++)
        bind(&t, &t.variant->at[i]);

    if (has_outside_reader(&t))
        return SOLDER_GUARD_OUTSIDE_READER;
    if (loses_a_write(&t))
        return SOLDER_GUARD_LOST_WRITE;
    if (is_miswired(&t))
        return SOLDER_GUARD_WIRING;
    if (is_contested(&t))
        return SOLDER_GUARD_COVERAGE;
    contract(&t, true);
    const int verdict = try_contracted(&t);
    if (verdict != FIRES)
        contract(&t, false);
    return verdict;
}
