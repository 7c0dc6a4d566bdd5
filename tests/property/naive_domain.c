/* "Nothing is ignored by accident", from grammar/README.md. */
#include "tests/property/naive.h"

static const Window *window_of(const Trial *t, solder_id id)
{
    return &t->tensors[id].window;
}

static bool binding_fits(const Binding *binding, const Window *window)
{
    const bool has_rows = window->ne[0] <= 1 || window->nb[0] == window->size;
    if (binding->encoded && binding->role == IN && window->ne[0] % 2 != 0)
        return false;
    return (binding->types != ONLY_F32 || window->size == 4) &&
           (binding->layout == STRIDED ||
            (binding->layout == ROWS ? has_rows : is_contiguous(window)));
}

/* Whether a value is another, or may be a view of it. */
static bool shows(const Rule *rule, int v, int other)
{
    for (int i = 0; passes_through(&rule->at[v]) && i < rule->at[v].operand_count; i++)
        if (shows(rule, rule->at[v].operands[i], other))
            return true;
    return v == other;
}

static bool has_allowed_type(const Trial *t, int v)
{
    const solder_id id = t->form->ids[v];
    FOR_EACH_BOUND (b, t)
        if (shows(t->form->rule, b->binding->value, v) && t->tensors[b->id].origin == id)
            return true;
    return window_of(t, id)->size == 4 || t->form->rule->at[v].says_type;
}

/* The axes that a value's `in` bindings, or else those of what it shows, let an op repeat. */
static unsigned repeatable_axes(const Trial *t, int v)
{
    const Value *value = &t->form->rule->at[v];
    unsigned axes = ALL_AXES;
    bool bound = false;
    for (const Binding *in = t->variant->at; in < t->variant->at + t->variant->count; in++) {
        if (in->value == v && in->role == IN) {
            axes &= in->broadcast;
            bound = true;
        }
    }
    for (int i = 0; !bound && i < value->operand_count; i++)
        axes &= repeatable_axes(t, value->operands[i]);
    return bound || passes_through(value) ? axes : 0;
}

static bool repeats_only(const Trial *t, solder_id operand, solder_id result, unsigned axes)
{
    for (int axis = 0; axis < RANK; axis++)
        if (!(axes & BIT(axis)) &&
            window_of(t, operand)->ne[axis] != window_of(t, result)->ne[axis])
            return false;
    return true;
}

static bool operands_fit(const Trial *t, const Value *value, solder_id id)
{
    for (int i = value->ops & COMMUTING_OPS ? 0 : 1; i < value->operand_count; i++) {
        const int operand = value->operands[i];
        const unsigned axes = repeatable_axes(t, operand) | (i == 1 ? value->broadcast : 0);
        const bool is_list = t->form->rule->at[operand].kind == TERMS;
        for (int k = 0; k < (is_list ? t->form->link_count : 1); k++)
            if (!repeats_only(t, is_list ? t->form->terms[k] : t->form->ids[operand], id, axes))
                return false;
    }
    return true;
}

static bool has_default_params(const Value *value, const Tensor *node)
{
    const bool mentioned = BIT(node->op) & ATTRIBUTE_OPS && value->attribute != UNMENTIONED;
    return (mentioned || node->params[0] == 0) && node->params[1] == 0;
}

static bool node_fits(const Trial *t, int v)
{
    const Value *value = &t->form->rule->at[v];
    const solder_id id = t->form->ids[v];
    const Tensor *node = &t->tensors[id];
    if (node->op == ROPE && value->operand_count == 1 && node->src[1] != NONE)
        return false;
    for (int i = 0; value->kind != NODE && i < t->form->link_count; i++) {
        const Tensor *link = &t->tensors[t->form->links[i]];
        if ((link != node && link->window.size != 4) || !has_default_params(value, link) ||
            !same_shape(&link->window, &node->window))
            return false;
    }
    return has_allowed_type(t, v) && has_default_params(value, node) &&
           (!(value->ops & BINARY_OPS) || value->kind == PLANES || operands_fit(t, value, id));
}

static bool view_fits(const Trial *t, int v)
{
    const Value *value = &t->form->rule->at[v];
    const solder_id id = t->form->ids[v];
    const Window *view = window_of(t, id), *whole = window_of(t, t->tensors[id].src[0]);
    bool any_strides = value->says_strides;
    FOR_EACH_BOUND (b, t)
        any_strides |= b->id == id && b->binding->layout != CONTIGUOUS &&
                       shows(t->form->rule, b->binding->value, v);
    if (view->size != whole->size)
        return false;
    return !(value->ops & FREE_VIEW_OPS) ||
           ((value->says_offset || view->offset == whole->offset) &&
            (any_strides || is_contiguous(view)));
}

bool naive_is_in_domain(const Trial *trial)
{
    const Rule *rule = trial->form->rule;
    FOR_EACH_BOUND (b, trial)
        if (!binding_fits(b->binding, window_of(trial, b->id)))
            return false;
    for (int v = 0; v < rule->count; v++) {
        if (trial->form->ids[v] == NONE)
            continue;
        if (is_covered(&rule->at[v]) && !node_fits(trial, v))
            return false;
        if (rule->at[v].kind == ONE_VIEW && !view_fits(trial, v))
            return false;
    }
    return true;
}
