/* Tries every choice of a rule's options, and every tensor for each of its sinks. */
#include "tests/property/naive.h"

enum { UNSET = -2, MOST_HOPS = 4 };

typedef struct {
    const Graph *graph;
    const Rule *rule;
    Forms *forms;
    unsigned choices, present;
} Search;

static void match_from(const Search *s, const Form *form, int v);

static const Tensor *tensor(const Search *s, solder_id id)
{
    return &s->graph->at[id];
}

/* ---- A whole form ---- */

static bool holds(const Search *s, const Form *form, const Condition *condition)
{
    const solder_id a = form->ids[condition->a], b = form->ids[condition->b];
    if (condition->in_block && s->choices & SKIP_BLOCK)
        return true;
    if (condition->kind == LINKED)
        return (a == NONE) == (b == NONE);
    if (a == NONE)
        return true;
    const Tensor *storage = tensor(s, tensor(s, a)->base);
    if (condition->kind == IS_WIDE)
        return tensor(s, a)->window.ne[0] >= 4;
    if (condition->kind == NO_WEIGHT)
        return storage->op != LEAF || storage->flags & SOLDER_INPUT || storage->rewritten;
    if (b == NONE)
        return true;
    return condition->kind == APART ? tensor(s, a)->base != tensor(s, b)->base
                                    : same_shape(&tensor(s, a)->window, &tensor(s, b)->window);
}

const Variant *naive_variant(const Graph *graph, const Form *form)
{
    const Rule *rule = form->rule;
    const int index =
        rule->chooser != NONE && graph->at[form->ids[rule->chooser]].window.ne[1] != 2;
    return index < rule->variant_count ? &rule->variants[index] : NULL;
}

static uint64_t fingerprint_of(const Form *form)
{
    const Rule *rule = form->rule;
    uint64_t sum = 0;
    for (int i = 0; i < form->size; i++)
        sum += fingerprint_part(rule->number, NONE, i, form->covers[i]);
    for (int v = 0; v < rule->count; v++) {
        for (int i = 0; rule->at[v].kind == TERMS && i < form->link_count; i++)
            sum += fingerprint_part(rule->number, v, i, form->terms[form->link_count - 1 - i]);
        if (!rule->at[v].unnamed)
            sum += fingerprint_part(rule->number, v, NONE, form->ids[v]);
    }
    return sum;
}

static void offer(const Search *s, Form form)
{
    for (int v = 0; v < s->rule->count; v++)
        form.ids[v] = form.ids[v] == UNSET ? NONE : form.ids[v];
    for (int i = 0; i < s->rule->condition_count; i++)
        if (!holds(s, &form, &s->rule->conditions[i]))
            return;
    if (!naive_variant(s->graph, &form))
        return;
    form.fingerprint = fingerprint_of(&form);
    for (Form *known = s->forms->at; known < s->forms->at + s->forms->count; known++) {
        if (known->fingerprint == form.fingerprint) {
            known->commuted &= form.commuted;
            return;
        }
    }
    s->forms->overflowed |= s->forms->count == MAX_FORMS;
    if (!s->forms->overflowed)
        s->forms->at[s->forms->count++] = form;
}

/* ---- Steps ---- */

/* A name means one value wherever it appears. */
static bool name(Form *form, int v, solder_id id)
{
    if (form->ids[v] == UNSET && (id != NONE || form->rule->at[v].nullable))
        form->ids[v] = id;
    return form->ids[v] == id;
}

static void go_on_with(const Search *s, Form form, int v, int operand, solder_id id)
{
    if (name(&form, s->rule->at[v].operands[operand], id))
        match_from(s, &form, v - 1);
}

static void cover(Form *form, solder_id node)
{
    int place = form->size++;
    for (; place > 0 && form->covers[place - 1] > node; place--)
        form->covers[place] = form->covers[place - 1];
    form->covers[place] = node;
}

static bool is_step(const Value *value, const Tensor *node)
{
    return BIT(node->op) & value->ops &&
           (value->context || (node->computes && !(node->flags & SOLDER_RESERVED)));
}

static int orders_of(const Tensor *node)
{
    return BIT(node->op) & COMMUTING_OPS ? 2 : 1;
}

static void match_node(const Search *s, const Form *so_far, int v)
{
    const Value *value = &s->rule->at[v];
    const Tensor *node = tensor(s, so_far->ids[v]);
    if (!is_step(value, node) || (value->attribute == FIXED_AT_ONE && node->params[0] != 1))
        return;
    for (int swap = 0; swap < orders_of(node); swap++) {
        Form form = *so_far;
        bool fits = true;
        for (int i = 0; i < value->operand_count; i++)
            fits = fits && name(&form, value->operands[i], node->src[i ^ swap]);
        form.commuted |= swap;
        if (!value->context)
            cover(&form, form.ids[v]);
        if (fits)
            match_from(s, &form, v - 1);
    }
}

/* ---- Views ---- */

static bool shows_all_in_order(const Window *view, const Window *whole)
{
    return is_contiguous(view) && is_contiguous(whole) && view->size == whole->size &&
           view->offset == whole->offset && window_bytes(view) == window_bytes(whole);
}

static bool is_same_window(const Window *a, const Window *b)
{
    for (int axis = 0; axis < RANK; axis++)
        if (a->ne[axis] != 1 && a->nb[axis] != b->nb[axis])
            return false;
    return same_shape(a, b) && a->offset == b->offset && a->size == b->size;
}

static Window slice_of(Window whole, int axis, int64_t from, int64_t count)
{
    whole.ne[axis] = count;
    whole.offset += from * whole.nb[axis];
    return whole;
}

static bool is_slice(const Window *view, const Window *whole, int axis)
{
    for (int64_t from = 0; from + view->ne[axis] <= whole->ne[axis]; from++) {
        const Window slice = slice_of(*whole, axis, from, view->ne[axis]);
        if (is_same_window(view, &slice))
            return true;
    }
    return false;
}

static bool is_view_of_kind(const Value *value, const Window *view, const Window *whole)
{
    if (value->kind == FLAT)
        return shows_all_in_order(view, whole) && view->ne[0] == whole->ne[0] * whole->ne[1] &&
               view->ne[1] == whole->ne[2];
    return value->kind == ONE_VIEW || is_slice(view, whole, value->axis);
}

static void match_view(const Search *s, const Form *form, int v)
{
    const Value *value = &s->rule->at[v];
    const Tensor *view = tensor(s, form->ids[v]);
    if (BIT(view->op) & value->ops &&
        is_view_of_kind(value, &view->window, &tensor(s, view->src[0])->window))
        go_on_with(s, *form, v, 0, view->src[0]);
}

static void match_star(const Search *s, const Form *form, int v)
{
    solder_id id = form->ids[v];
    for (int hops = 0; hops <= MOST_HOPS; hops++) {
        const Tensor *view = tensor(s, id);
        go_on_with(s, *form, v, 0, id);
        if (!(BIT(view->op) & s->rule->at[v].ops) ||
            !shows_all_in_order(&view->window, &tensor(s, view->src[0])->window))
            return;
        id = view->src[0];
    }
}

/* ---- Chains ---- */

static void match_planes(const Search *s, const Form *form, int v, solder_id first)
{
    const int axis = s->rule->at[v].axis;
    const solder_id whole = tensor(s, first)->src[0];
    for (int i = 0; i <= form->link_count; i++) {
        const Tensor *view = tensor(s, i == 0 ? first : form->terms[form->link_count - i]);
        if (!(BIT(view->op) & VIEW_OPS) || view->src[0] != whole)
            return;
        const Window plane = slice_of(tensor(s, whole)->window, axis, i, 1);
        if (!is_same_window(&view->window, &plane))
            return;
    }
    if (tensor(s, whole)->window.ne[axis] == form->link_count + 1)
        go_on_with(s, *form, v, 0, whole);
}

/* `sum` is what the links so far start from. */
static void match_chain(const Search *s, const Form *so_far, int v, solder_id sum)
{
    const Value *value = &s->rule->at[v];
    if (so_far->link_count >= value->fewest && value->kind == CHAIN)
        go_on_with(s, *so_far, v, 0, sum);
    else if (so_far->link_count >= value->fewest)
        match_planes(s, so_far, v, sum);

    const Tensor *link = tensor(s, sum);
    if (so_far->link_count == value->most || !is_step(value, link))
        return;
    for (int swap = 0; swap < orders_of(link); swap++) {
        Form form = *so_far;
        form.links[form.link_count] = sum;
        form.terms[form.link_count++] = link->src[!swap];
        form.commuted |= swap;
        cover(&form, sum);
        match_chain(s, &form, v, link->src[swap]);
    }
}

/* ---- The search, from the last value to the first ---- */

static void match_value(const Search *s, const Form *form, int v)
{
    const Kind kind = s->rule->at[v].kind;
    if (kind == NODE)
        match_node(s, form, v);
    else if (kind == EITHER)
        go_on_with(s, *form, v, (int)(s->choices >> v & 1U), form->ids[v]);
    else if (kind == STAR)
        match_star(s, form, v);
    else if (kind == CHAIN || kind == PLANES)
        match_chain(s, form, v, form->ids[v]);
    else
        match_view(s, form, v);
}

static void match_from(const Search *s, const Form *form, int v)
{
    while (v >= 0 && (!(s->present & BIT(v)) || s->rule->at[v].kind < NODE))
        v--;
    if (v < 0) {
        offer(s, *form);
    } else if (form->ids[v] != UNSET) {
        match_value(s, form, v);
    } else {
        Form guess = *form;
        for (guess.ids[v] = 0; guess.ids[v] < s->graph->count && !s->forms->overflowed;
             guess.ids[v]++)
            match_value(s, &guess, v);
    }
}

void naive_match(const Graph *graph, const Rule *rule, Forms *forms)
{
    Form blank = {.rule = rule};
    for (int v = 0; v < MAX_VALUES; v++)
        blank.ids[v] = UNSET;
    const unsigned all = rule_choices(rule);
    for (unsigned choices = all;; choices = (choices - 1) & all) {
        const Search search = {graph, rule, forms, choices, rule_presence(rule, choices)};
        blank.choices = choices;
        if (search.present)
            match_from(&search, &blank, rule->count - 1);
        if (choices == 0)
            return;
    }
}

int naive_rank(const Form *a, const Form *b)
{
    if (a->rule->priority != b->rule->priority)
        return b->rule->priority - a->rule->priority;
    if (a->size != b->size)
        return b->size - a->size;
    for (int i = 0; i < a->size; i++)
        if (a->covers[i] != b->covers[i])
            return a->covers[i] - b->covers[i];
    return a->rule->number - b->rule->number;
}
