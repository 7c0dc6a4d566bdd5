/* Refuses steps, and bindings that promise what a generated kernel cannot keep. */
#include "gen/kernel/composer.h"
#include "gen/kernel/staged.h"
#include "gen/table/settings.h"

#include <string.h>

bool type_is_float(const TensorType *type)
{
    return float_format_of(type) != SOLDER_ABSENT;
}

static bool type_is_index(const TensorType *type)
{
    static const char *const indices[] = {"i32", "i64", NULL};
    return is_one_of(type->name.text, indices);
}

TypeSpan stored_types(const Binding *binding)
{
    return binding->encoding ? (TypeSpan){&binding->encoding, 1}
                             : (TypeSpan){binding->types.at, binding->types.count};
}

TypeSpan port_types(const Port *port)
{
    return port->array && !port->is_map ? stored_types(port->array->binding) : (TypeSpan){NULL, 0};
}

static bool any_is_quantized(TypeSpan types)
{
    for (size_t i = 0; i < types.count; i++)
        if (types.at[i]->layout)
            return true;
    return false;
}

bool port_may_be_quantized(const Port *port)
{
    return any_is_quantized(port_types(port));
}

bool binding_is_optional(const Binding *binding)
{
    return binding->if_needed || (binding->out && binding->encoding);
}

bool binds_only_f32(const Binding *binding)
{
    return !binding->encoding && binding->types.count == 1 &&
           strcmp(binding->types.at[0]->name.text, "f32") == 0;
}

Node *cannot_compose(Composer *c, const Value *step, const char *format, ...)
{
    if (!c->failed) {
        va_list arguments;
        va_start(arguments, format);
        const char *name = step->named || step->ops.count == 0
                               ? arena_format(c->arena, "'%s'", step->name)
                               : arena_format(c->arena, "this %s", value_op_names(c->arena, step));
        report_error(c->diagnostics, step->span, "Solder cannot write a kernel with %s: %s", name,
                     arena_vformat(c->arena, format, arguments));
        va_end(arguments);
        report_note(c->diagnostics, c->command->span,
                    "split this into two commands, or write the kernel yourself and 'emit' it");
    }
    c->failed = true;
    return node_constant(&c->builder, 0);
}

static void refuse(Composer *c, const Binding *binding, const char *reason, const char *advice)
{
    report_error(c->diagnostics, binding->span, "a generated kernel cannot %s '%s' %s",
                 binding->out ? "write" : "read", binding->name, reason);
    report_note(c->diagnostics, NOWHERE, "%s", advice);
    c->failed = true;
}

static bool can_hold(const Binding *binding, const TensorType *type)
{
    return type_is_float(type) || (binding->out ? type->encoding != NULL : type->layout != NULL);
}

/* The domain guard then declines the rest of the table's types, and names those that it takes. */
static void spell_out_any(Composer *c, Binding *binding)
{
    binding->says_any = true;
    for (size_t i = 0; i < c->table->types.count; i++)
        if (can_hold(binding, &c->table->types.at[i]))
            APPEND(c->arena, &binding->types, &c->table->types.at[i]);
}

static void check_types(Composer *c, Binding *binding)
{
    const char *advice =
        binding->out
            ? "it writes f32, f16, bf16, and types that have 'encode' in the op table"
            : "it reads f32, f16, bf16, i32, i64, and types that have 'quant' in the op table";
    if (binding->types.count == 0 && !binding->encoding)
        spell_out_any(c, binding);
    const TypeSpan types = stored_types(binding);
    for (size_t i = 0; i < types.count; i++)
        if (!can_hold(binding, types.at[i]) && (binding->out || !type_is_index(types.at[i])))
            refuse(c, binding, arena_format(c->arena, "as %s", types.at[i]->name.text), advice);
    if (!any_is_quantized(types))
        return;
    if (binding->value->kind == VALUE_LIST)
        refuse(c, binding, "in a quantized type", "the terms of a chain are f32, f16 or bf16");
    else if (binding->layout == LAYOUT_STRIDED)
        refuse(c, binding, "in a quantized type with any strides", "bind it as 'rows'");
    else if (binding->layout == LAYOUT_ROWS && !binding->encoding)
        assume_whole_blocks_apart(c, binding);
}

static bool is_only_weights(const Composer *c, const Binding *binding)
{
    bool weights = false;
    for (size_t i = 0; i < c->command->steps.count && !binding->out && !binding->encoding; i++) {
        const Value *step = c->command->steps.at[i];
        for (size_t k = 0; k < step->operands.count; k++) {
            if (step_operand(step, k) != binding->value)
                continue;
            if (k > 0 || !op_is_product(step->ops.at[0]))
                return false;
            weights = true;
        }
    }
    return weights;
}

void check_binding_types(Composer *c)
{
    for (size_t i = 0; i < c->command->bindings.count; i++)
        if (!is_only_weights(c, &c->command->bindings.at[i]))
            check_types(c, &c->command->bindings.at[i]);
}

void check_index_types(Composer *c, const Binding *binding)
{
    const TypeSpan types = stored_types(binding);
    for (size_t i = 0; i < types.count && !c->failed; i++)
        if (!type_is_index(types.at[i]))
            refuse(c, binding,
                   arena_format(c->arena, "as indices of type %s", types.at[i]->name.text),
                   arena_format(c->arena, "bind it as 'in %s: i32' or 'i32|i64'", binding->name));
}

/* Whether the port can only be the identity, if its array is as large as the domain. A stage over
 * groups has all of its ports behind the same map. */
static bool keeps_order(const Port *port)
{
    for (; port; port = port->outer)
        if (port->kind == ADDRESS_SLICE || port->kind == ADDRESS_ANYWHERE ||
            (port->kind == ADDRESS_WINDOW && !map_is_of_groups(port)) ||
            (port->kind == ADDRESS_AXES && strcmp(port->axes, "0123") != 0))
            return false;
    return true;
}

bool may_overwrite(const Port *target, const Port *source)
{
    if (port_may_be_quantized(target) && port_may_be_quantized(source))
        return false;
    if (target->domain == DOMAIN_ROWS && source->domain == DOMAIN_ELEMENTS)
        return source->kind == ADDRESS_IN_ORDER && !source->outer;
    return keeps_order(target) && keeps_order(source);
}

bool store_may_reuse(const Store *store, const Port *source)
{
    const TextList *reuses = &store->port->array->binding->reuses;
    for (size_t i = 0; i < reuses->count && source->array && !source->is_map; i++)
        if (strcmp(reuses->at[i], source->array->binding->name) == 0)
            return true;
    return false;
}

void refuse_reuse(Composer *c, const Binding *out, const char *input)
{
    refuse(c, out, arena_format(c->arena, "in the place of '%s'", input),
           "one element's result would overwrite what another has yet to read; take it out of "
           "'reuses'");
}

static void check_store(Composer *c, const Store *store)
{
    const Binding *out = store->port->array->binding;
    if (out->overlaps.count > 0)
        refuse(c, out, arena_format(c->arena, "over just any part of '%s'", out->overlaps.at[0]),
               "its blocks run in any order; 'reuses' allows exactly the same bytes");
    for (size_t i = 0; i < c->ir->ports.count; i++) {
        const Port *source = c->ir->ports.at[i];
        if (!store_may_reuse(store, source) || may_overwrite(store->port, source))
            continue;
        if (port_may_be_quantized(store->port) && port_may_be_quantized(source))
            refuse(c, out, arena_format(c->arena, "in the place of '%s'", source->array->name),
                   "both may be quantized, and a block cannot be read while it is rewritten; such "
                   "a kernel must be written by hand");
        else
            refuse_reuse(c, out, source->array->name);
    }
}

void check_sharing_is_safe(Composer *c)
{
    for (size_t i = 0; i < c->ir->stores.count; i++)
        check_store(c, &c->ir->stores.at[i]);
}
