#include "gen/tools/explain/scene.h"

#include <string.h>

static bool is_slot_of(const char *slot, const Value *value)
{
    const size_t length = strcspn(slot, "[");
    return strncmp(slot, value->name, length) == 0 && value->name[length] == '\0';
}

const Value *slot_value(const Rule *rule, const char *slot)
{
    for (size_t i = 0; i < rule->values.count; i++)
        if (is_slot_of(slot, rule->values.at[i]))
            return rule->values.at[i];
    return NULL;
}

bool step_has_op(const Value *step, const solder_graph *graph, solder_id tensor)
{
    for (size_t i = 0; i < step->ops.count; i++)
        if (strcmp(step->ops.at[i]->name.text, tensor_op(graph, tensor)) == 0)
            return true;
    return false;
}

solder_id matched_by(const Scene *scene, const Value *value)
{
    const solder_event *event = scene->event;
    if (value->kind == VALUE_LIST) /* a site reports the element at fault */
        return scene->site && scene->site->value == value ? event->node : SOLDER_NONE;
    for (size_t i = 0; i < event->value_count; i++)
        if (strcmp(event->names[i], value->name) == 0)
            return event->values[i];
    return SOLDER_NONE;
}

size_t matched_length(const Scene *scene, const Value *value)
{
    const solder_event *event = scene->event;
    size_t length = 0;
    for (size_t i = 0; i < event->value_count; i++)
        length += event->values[i] != SOLDER_NONE && is_slot_of(event->names[i], value) &&
                  strchr(event->names[i], '[');
    return length;
}

static int prominence(const Value *value)
{
    return 2 * value->named + value_is_covered(value);
}

const Value *value_of(const Scene *scene, solder_id tensor)
{
    const solder_event *event = scene->event;
    const Value *best = NULL;
    for (size_t i = 0; i < event->value_count && tensor != SOLDER_NONE; i++) {
        const Value *value =
            event->values[i] == tensor ? slot_value(scene->rule, event->names[i]) : NULL;
        if (value && (!best || prominence(value) > prominence(best) ||
                      (prominence(value) == prominence(best) && value->index < best->index)))
            best = value;
    }
    return best;
}

static bool has_matched(const Scene *scene, const Value *value, solder_id tensor)
{
    const solder_event *event = scene->event;
    if (value->kind != VALUE_LIST)
        return matched_by(scene, value) == tensor;
    for (size_t i = 0; i < event->value_count; i++)
        if (event->values[i] == tensor && is_slot_of(event->names[i], value))
            return true;
    return false;
}

const Binding *binding_of(const Scene *scene, solder_id tensor, bool out)
{
    for (size_t v = 0; v < scene->rule->variants.count; v++) {
        const Variant *variant = scene->rule->variants.at[v];
        for (size_t c = 0; c < variant->commands.count; c++)
            for (size_t b = 0; b < variant->commands.at[c]->bindings.count; b++) {
                const Binding *binding = &variant->commands.at[c]->bindings.at[b];
                if (binding->out == out && binding->value &&
                    has_matched(scene, binding->value, tensor))
                    return binding;
            }
    }
    return NULL;
}

const char *named(const Scene *scene, solder_id tensor)
{
    const Value *value = value_of(scene, tensor);
    const char *phrase = tensor_phrase(scene->arena, scene->graph, tensor);
    const bool is_it = value && value->named && matched_by(scene, value) == tensor;
    return is_it ? SAY(scene, "%s = %s", value->name, phrase) : phrase;
}
