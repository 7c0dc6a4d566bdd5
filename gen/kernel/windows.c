/* Maps that show a value through strides: a view of a step, and the part of a concat or of a group
 * norm that one stage computes. The matcher works out their numbers, and passes them as scalars. */
#include "gen/kernel/composer.h"

static const Term *integer(Composer *c, const Value *value, int64_t number)
{
    return new_constant(c->arena, value->span, SORT_INT, number);
}

static const Term *apply(Composer *c, const Term *left, Operator op, const Term *right)
{
    return new_operation(c->arena, left->span, op, left, right);
}

static const Term *fact(Composer *c, TermKind kind, const Value *value, int axis)
{
    return fact_term(c, kind, SORT_INT, value, axis);
}

/* A scalar that divides by the size of an absent value would refuse the match. */
static size_t pass_terms(Composer *c, const Value *value, const char *name,
                         const Term *const *terms, size_t count)
{
    const Term *guarded[RANK + 1];
    for (size_t i = 0; i < count; i++)
        guarded[i] = value_may_be_absent(value)
                         ? new_choice(c->arena, fact_term(c, TERM_HAS, SORT_BOOL, value, 0),
                                      terms[i], integer(c, value, 0))
                         : terms[i];
    return pass_scalars(c, name, guarded, count);
}

static const Port *open_window(Composer *c, Context context, const Value *whole, const Array *frame,
                               Strides wish, int part)
{
    Strides *strides = NEW(c->arena, Strides);
    *strides = wish;
    strides->number = pass_terms(c, wish.step, arena_format(c->arena, "%s_window", frame->name),
                                 wish.terms, RANK + 1);
    return open_port(c, context,
                     (Port){ADDRESS_WINDOW, .array = shape_array(c, whole), .is_map = true,
                            .frame = frame, .axis = part, .strides = strides,
                            .name = wish.step->name});
}

/* ---- Views ---- */

static void assume_dense(Composer *c, const Value *value)
{
    const Term *each = fact(c, TERM_NB, value, 0);
    const Term *all = apply(c, fact(c, TERM_BYTES, value, 0), OPERATOR_EQUAL,
                            apply(c, each, OPERATOR_MULTIPLY, count_term(c, value, RANK)));
    for (int axis = 1; axis < RANK; axis++) {
        const Term *single =
            apply(c, fact(c, TERM_NE, value, axis), OPERATOR_EQUAL, integer(c, value, 1));
        const Term *follows = apply(c, fact(c, TERM_NB, value, axis), OPERATOR_EQUAL,
                                    apply(c, each, OPERATOR_MULTIPLY, count_term(c, value, axis)));
        all = apply(c, all, OPERATOR_AND, apply(c, single, OPERATOR_OR, follows));
    }
    assume(c, all, value, "nb",
           arena_format(c->arena, "%s is contiguous, and not quantized", value->name));
}

/* A stride along an axis of one element means nothing. */
static const Term *stride_in_bytes(Composer *c, const Value *view, int axis)
{
    const Term *moves = apply(c, integer(c, view, 1), OPERATOR_LESS, fact(c, TERM_NE, view, axis));
    return new_choice(c->arena, moves, fact(c, TERM_NB, view, axis), integer(c, view, 0));
}

const Port *open_view(Composer *c, const Value *view, Context context, const Value **whole)
{
    const Term *offset = fact(c, TERM_OFFSET, view, 0);
    for (*whole = step_operand(view, 0); (*whole)->kind == VALUE_VIEW && !find_input(c, *whole);
         *whole = step_operand(*whole, 0))
        offset = apply(c, offset, OPERATOR_ADD, fact(c, TERM_OFFSET, *whole, 0));
    assume_dense(c, *whole);

    const Term *each = fact(c, TERM_NB, *whole, 0);
    const Term *end = apply(c, offset, OPERATOR_ADD, fact(c, TERM_BYTES, view, 0));
    const Term *fits =
        apply(c, apply(c, offset, OPERATOR_AT_LEAST, integer(c, view, 0)), OPERATOR_AND,
              apply(c, end, OPERATOR_AT_MOST, fact(c, TERM_BYTES, *whole, 0)));
    Strides strides = {.step = view};
    for (int i = 0; i <= RANK; i++) {
        const Term *bytes = i < RANK ? stride_in_bytes(c, view, i) : offset;
        strides.terms[i] = apply(c, bytes, OPERATOR_DIVIDE, each);
        fits = apply(c, fits, OPERATOR_AND, multiple_term(c, bytes, each));
    }
    assume(
        c, fits, view, "nb",
        arena_format(c->arena, "%s shows only whole elements of %s", view->name, (*whole)->name));
    return open_window(c, context, *whole, shape_array(c, view), strides, 0);
}

/* ---- Parts ---- */

/* The second operand ends where the result does, which says the same as the axis. */
static const Port *open_side(Composer *c, Part part, Context context)
{
    const Value *whole = part.step, *side = step_operand(whole, (size_t)part.number);
    Strides strides = {whole, .terms[RANK] = integer(c, whole, 0)};
    for (int axis = 0; axis < RANK; axis++) {
        strides.terms[axis] = count_term(c, whole, axis);
        const Term *before = apply(c, fact(c, TERM_NE, whole, axis), OPERATOR_SUBTRACT,
                                   fact(c, TERM_NE, side, axis));
        if (part.number > 0)
            strides.terms[RANK] = apply(c, strides.terms[RANK], OPERATOR_ADD,
                                        apply(c, before, OPERATOR_MULTIPLY, strides.terms[axis]));
    }
    return open_window(c, context, whole, shape_array(c, side), strides, part.number);
}

/* Each group becomes a row. Part 0 has the full groups, and part 1 the shorter last one, if any. */
static const Port *open_groups(Composer *c, Part part)
{
    const Value *step = part.step;
    const char *name = op_groups(step->ops.at[0])->name.text;
    const Term *one = integer(c, step, 1), *planes = fact(c, TERM_NE, step, 2);
    const Term *groups =
        c->command->scalars.at[scalar_node(c, TERM_ATTRIBUTE, step, name)->number].term;
    assume(c, apply(c, groups, OPERATOR_AT_LEAST, one), step, name,
           arena_format(c->arena, "%s.%s is at least 1", step->name, name));

    const Term *last = apply(c, planes, OPERATOR_SUBTRACT, one);
    const Term *each = apply(c, apply(c, last, OPERATOR_DIVIDE, groups), OPERATOR_ADD, one);
    const Term *length = apply(c, each, OPERATOR_MULTIPLY, count_term(c, step, 2));
    const Term *full = apply(c, planes, OPERATOR_DIVIDE, each), *volume = count_term(c, step, 3);
    const bool is_last = part.number > 0;
    const Term *shape[RANK] = {is_last ? apply(c, volume, OPERATOR_REMAINDER, length) : length,
                               is_last ? one : full, fact(c, TERM_NE, step, 3), one};
    const Strides strides = {
        step,
        {one, length, volume, volume,
         is_last ? apply(c, full, OPERATOR_MULTIPLY, length) : integer(c, step, 0)},
        .group = shape[0]};
    const char *wish = arena_format(c->arena, "%s_%s", step->name, is_last ? "rest" : "groups");
    const Array *frame = add_array(
        c, (Array){.value = step, .number = pass_terms(c, step, wish, shape, RANK), .name = wish});
    return open_window(c, (Context){DOMAIN_ELEMENTS, NULL}, step, frame, strides, part.number);
}

const Port *open_parts(Composer *c, const PartList *parts)
{
    Context context = {DOMAIN_ELEMENTS, NULL};
    for (size_t i = parts->count; i-- > 0;) {
        const Part part = parts->at[i];
        const Port *inner = context.map;
        context.map =
            op_joins(part.step->ops.at[0]) ? open_side(c, part, context) : open_groups(c, part);
        if (inner)
            assume_equal_counts(c, context.map->frame->value, inner->strides->step);
        else
            add_extent(c, (Extent){context.map->frame, presence_node(c, part.step),
                                   .gives_rows = map_is_of_groups(context.map), .counts = true});
    }
    return context.map;
}

/* ---- Runs of elements through maps ---- */

static const Term *row_of(Composer *c, const Port *map)
{
    return map_is_of_groups(map) ? map->strides->group : fact(c, TERM_NE, map->frame->value, 0);
}

static const Term *window_keeps_runs(Composer *c, const Port *map, const Term *length)
{
    const Term *const *terms = map->strides->terms;
    const Term *one = integer(c, map->strides->step, 1);
    const Term *all = apply(c, apply(c, terms[0], OPERATOR_EQUAL, one), OPERATOR_OR,
                            apply(c, length, OPERATOR_EQUAL, one));
    for (int i = 1; i <= RANK; i++)
        all = apply(c, all, OPERATOR_AND, multiple_term(c, terms[i], length));
    return all;
}

const Term *keeps_runs(Composer *c, const Port *map, const Term *length)
{
    const Term *own = NULL;
    if (map->kind == ADDRESS_WINDOW)
        own = window_keeps_runs(c, map, length);
    else if (map->kind == ADDRESS_AXES && map->axes[0] == '0')
        own = multiple_term(c, fact(c, TERM_NE, map->array->value, 0), length);
    if (!own)
        return NULL;
    own = apply(c, multiple_term(c, row_of(c, map), length), OPERATOR_AND, own);
    const Term *outer = map->outer ? keeps_runs(c, map->outer, length) : own;
    return !outer || outer == own ? outer : apply(c, own, OPERATOR_AND, outer);
}
