/* What a call brings to a kernel: scalars, tensors and shapes, and the ports on them. */
#include "gen/kernel/composer.h"

#include <string.h>

static bool is_taken(const Command *command, const char *name)
{
    for (size_t i = 0; i < command->bindings.count; i++)
        if (strcmp(command->bindings.at[i].name, name) == 0)
            return true;
    for (size_t i = 0; i < command->scalars.count; i++)
        if (strcmp(command->scalars.at[i].name, name) == 0)
            return true;
    return false;
}

static size_t add_scalar(Composer *c, const char *wish, const Term *term)
{
    while (is_taken(c->command, wish))
        wish = arena_format(c->arena, "%s_", wish);
    APPEND(c->arena, &c->command->scalars, (Scalar){wish, term});
    return c->command->scalars.count - 1;
}

/* Values that come and go together need only one scalar between them. */
static bool tells(const Term *term, TermKind kind, const Value *value, const char *attribute)
{
    if (term->kind != kind)
        return false;
    if (kind == TERM_HAS && !value->nullable && !term->value->nullable)
        return term->value->present == value->present;
    return term->value == value && (!attribute || strcmp(term->text, attribute) == 0);
}

static size_t find_scalar(Composer *c, TermKind kind, const Value *value, const char *attribute)
{
    for (size_t i = 0; i < c->command->scalars.count; i++)
        if (tells(c->command->scalars.at[i].term, kind, value, attribute))
            return i;
    const char *format = kind == TERM_HAS ? "has" : kind == TERM_LEN ? "len" : "type_of";
    const Sort sort = kind == TERM_HAS ? SORT_BOOL : kind == TERM_LEN ? SORT_INT : SORT_TYPE;
    return add_scalar(c, arena_format(c->arena, "%s_%s", format, value->name),
                      fact_term(c, kind, sort, value, 0));
}

Node *scalar_node(Composer *c, TermKind kind, const Value *value, const char *attribute)
{
    const size_t number = find_scalar(c, kind, value, attribute);
    const Scalar *scalar = &c->command->scalars.at[number];
    const Sort sort = kind == TERM_ATTRIBUTE ? SORT_FLOAT : scalar->term->sort;
    return node_make(&c->builder,
                     (Node){NODE_SCALAR, sort, .number = number, .name = scalar->name});
}

Node *presence_node(Composer *c, const Value *value)
{
    return value_may_be_absent(value) ? scalar_node(c, TERM_HAS, value, NULL) : NULL;
}

size_t pass_scalars(Composer *c, const char *name, const Term *const *terms, size_t count)
{
    for (size_t first = 0; first + count <= c->command->scalars.count; first++) {
        size_t i = 0;
        while (i < count && same_terms(c->command->scalars.at[first + i].term, terms[i]))
            i++;
        if (i == count)
            return first;
    }
    for (size_t i = 0; i < count; i++)
        add_scalar(c, arena_format(c->arena, "%s%zu", name, i), terms[i]);
    return c->command->scalars.count - count;
}

size_t pass_shape(Composer *c, const Value *value)
{
    const Term *sizes[RANK];
    for (int axis = 0; axis < RANK; axis++)
        sizes[axis] = fact_term(c, TERM_NE, SORT_INT, value, axis);
    return pass_scalars(c, arena_format(c->arena, "%s_ne", value->name), sizes, RANK);
}

const Array *add_array(Composer *c, Array wish)
{
    Array *array = NEW(c->arena, Array);
    *array = wish;
    array->index = c->ir->arrays.count;
    APPEND(c->arena, &c->ir->arrays, array);
    return array;
}

const Array *bound_array(Composer *c, const Binding *binding)
{
    for (size_t i = 0; i < c->ir->arrays.count; i++)
        if (c->ir->arrays.at[i]->binding == binding)
            return c->ir->arrays.at[i];
    const int slot = find_temporary(c, binding);
    if (slot >= 0)
        return add_array(c, (Array){binding->value, binding, c->whole->shapes.at[slot],
                                    binding->name, .is_temporary = true, .slot = slot});
    return add_array(c, (Array){.value = binding->value,
                                .binding = binding,
                                .number = (size_t)(binding - c->command->bindings.at),
                                .name = binding->name});
}

/* A binding that has the value's shape, and is there whenever the value is. */
static const Binding *find_shape_binding(const Composer *c, const Value *value)
{
    const Value *origin = c->origins[value->index];
    const Binding *input = find_input(c, origin);
    for (size_t i = 0; i < c->command->bindings.count && !input; i++) {
        const Binding *binding = &c->command->bindings.at[i];
        if (binding->out && !binding_is_optional(binding) &&
            c->origins[binding->value->index] == origin &&
            logic_implies(c->rule->logic, value->present, binding->value->present))
            return binding;
    }
    return input;
}

const Array *shape_array(Composer *c, const Value *value)
{
    const Binding *binding = find_shape_binding(c, value);
    if (binding)
        return bound_array(c, binding);

    const Value *origin = c->origins[value->index];
    for (size_t i = 0; i < c->ir->arrays.count; i++)
        if (!c->ir->arrays.at[i]->binding && c->ir->arrays.at[i]->value == origin)
            return c->ir->arrays.at[i];
    return add_array(
        c, (Array){.value = origin, .number = pass_shape(c, origin), .name = origin->name});
}

static bool same_ports(const Port *a, const Port *b)
{
    return a->kind == b->kind && a->domain == b->domain && a->outer == b->outer &&
           a->array == b->array && a->is_map == b->is_map && a->frame == b->frame &&
           strcmp(a->axes, b->axes) == 0 && a->axis == b->axis && a->ids == b->ids &&
           a->skips == b->skips && a->swapped == b->swapped && a->terms == b->terms &&
           a->only_if == b->only_if && a->is_inverted == b->is_inverted &&
           (!a->strides ||
            (a->strides->step == b->strides->step && a->strides->number == b->strides->number));
}

const Port *open_port(Composer *c, Context context, Port wish)
{
    wish.domain = context.domain;
    wish.outer = context.map;
    wish.terms = context.map && context.map->terms ? context.map->terms : wish.terms;
    wish.skips |= context.map && context.map->skips;
    for (size_t i = 0; i < c->ir->ports.count; i++)
        if (same_ports(c->ir->ports.at[i], &wish))
            return c->ir->ports.at[i];
    Port *port = NEW(c->arena, Port);
    *port = wish;
    port->name = wish.name ? wish.name : wish.array->name;
    port->index = c->ir->ports.count;
    APPEND(c->arena, &c->ir->ports, port);
    return port;
}
