#include "runtime/verify/bytes.h"

/* A window's bytes as the digits of a number: each byte is at the sum of digit[i] * step[i], with
 * digit[i] < limit[i]. Place 0 has step 1, and steps ascend. */
typedef struct {
    int64_t step[SOLDER_MAX_RANK + 1];
    int64_t limit[SOLDER_MAX_RANK + 1];
    int64_t places;
} Radix;

Span solder_spans_find(const Spans *set, Span span)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (spans_meet(set->at[i], span))
            return span_common(set->at[i], span);
    return (Span){0, 0};
}

bool solder_spans_remove(Pool *pool, Spans *set, Span span)
{
    for (uint32_t i = set->count; i-- > 0;) {
        if (!spans_meet(set->at[i], span))
            continue;
        const Span before = {set->at[i].first, span.first};
        const Span after = {span.end, set->at[i].end};
        set->at[i] = set->at[--set->count];
        if ((!span_is_empty(before) && !PUSH(pool, set, before)) ||
            (!span_is_empty(after) && !PUSH(pool, set, after)))
            return false;
    }
    return true;
}

/* An axis that continues the highest place with no gap lengthens it. */
static void add_place(Radix *radix, int64_t step, int64_t limit)
{
    const int64_t top = radix->places - 1;
    if (step % radix->step[top] == 0 && step / radix->step[top] <= radix->limit[top]) {
        radix->limit[top] += (limit - 1) * (step / radix->step[top]);
    } else {
        radix->step[radix->places] = step;
        radix->limit[radix->places++] = limit;
    }
}

static Radix radix_of(const solder_graph *graph, solder_id id)
{
    const solder_tensor *tensor = &graph->tensors.at[id];
    const solder_type_info *type = graph->details.at[id].type;
    Radix radix = {.step = {1}, .limit = {type->block_bytes}, .places = 1};
    int64_t left[SOLDER_MAX_RANK];
    memcpy(left, tensor->ne, sizeof left);
    left[0] /= type->block_elements;
    for (;;) {
        int finest = -1;
        for (int axis = 0; axis < SOLDER_MAX_RANK; axis++)
            if (left[axis] > 1 && (finest < 0 || tensor->nb[axis] < tensor->nb[finest]))
                finest = axis;
        if (finest < 0)
            return radix;
        add_place(&radix, tensor->nb[finest], left[finest]);
        left[finest] = 1;
    }
}

/* Adds `times` copies of `distance` to a number, digit by digit. False if a digit overflows. */
static bool advance(const Radix *radix, int64_t *digits, int64_t distance, int64_t times)
{
    for (int64_t place = radix->places - 1; place >= 0; place--) {
        digits[place] += distance / radix->step[place] * times;
        distance %= radix->step[place];
        if (digits[place] >= radix->limit[place])
            return false;
    }
    return true;
}

/* If even the last byte of the inner window is reached without a carry, so is every other. */
bool solder_bytes_within(const solder_graph *graph, solder_id inner, solder_id outer)
{
    const solder_tensor *in = &graph->tensors.at[inner];
    const solder_tensor *out = &graph->tensors.at[outer];
    if (in->base != out->base || in->offset < out->offset || span_of(in).end > span_of(out).end)
        return false;
    if (in == out || out->flags & SOLDER_DENSE)
        return true;

    const Radix part = radix_of(graph, inner);
    const Radix whole = radix_of(graph, outer);
    if (memcmp(&part, &whole, sizeof part) == 0)
        return true;
    int64_t digits[SOLDER_MAX_RANK + 1] = {0};
    bool within = advance(&whole, digits, in->offset - out->offset, 1);
    for (int64_t place = 0; within && place < part.places; place++)
        within = advance(&whole, digits, part.step[place], part.limit[place] - 1);
    return within;
}

bool solder_bytes_line_up(const solder_graph *graph, solder_id a, solder_id b)
{
    const solder_tensor *x = &graph->tensors.at[a];
    const solder_tensor *y = &graph->tensors.at[b];
    bool same_axes = true;
    for (int axis = 0; axis < SOLDER_MAX_RANK; axis++)
        same_axes &= x->ne[axis] == y->ne[axis] && (x->ne[axis] == 1 || x->nb[axis] == y->nb[axis]);
    return x->type == y->type && x->bytes == y->bytes &&
           (same_axes || x->flags & y->flags & SOLDER_CONTIGUOUS);
}
