/* The refusals of the domain guard: what is off its strict default, and how a rule allows that. */
#include "gen/tools/explain/scene.h"

#include <inttypes.h>
#include <solder/shapes.h>
#include <string.h>

/* The binding that the site checks, or NULL if it checks a step. */
static const Binding *checked_binding(const Scene *scene)
{
    for (int out = 0; out < 2; out++) {
        const Binding *binding = binding_of(scene, scene->event->node, out);
        if (binding && binding->span.start == scene->site->span.start)
            return binding;
    }
    return NULL;
}

static void word_type(const Scene *scene, Reason *reason)
{
    const char *type = tensor_type(scene->graph, scene->event->node);
    const Binding *binding = checked_binding(scene);
    reason->text = SAY(scene, "is %s", type);
    reason->kind = type;
    if (binding)
        reason->advice = SAY(scene, "if the kernel takes %s, add that to the types of `%s %s`",
                             type, binding->out ? "out" : "in", binding->name);
}

static void word_layout(const Scene *scene, Reason *reason)
{
    const solder_tensor *tensor = tensor_at(scene->graph, scene->event->node);
    const Binding *binding = checked_binding(scene);
    reason->text =
        SAY(scene, "has shape %s and strides [%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "]",
            shape_phrase(scene->arena, tensor->ne), tensor->nb[0], tensor->nb[1], tensor->nb[2],
            tensor->nb[3]);
    if (binding)
        reason->advice = SAY(scene, "if the kernel follows strides, add `%s` to `%s %s`",
                             solder_has_contiguous_rows(tensor) ? "rows" : "strided",
                             binding->out ? "out" : "in", binding->name);
}

/* The step that takes the site's value at the site's place, or SOLDER_NONE. */
static solder_id find_repeater(const Scene *scene)
{
    const Value *value = scene->site->value;
    for (size_t i = 0; value && i < value->uses.count; i++) {
        const Use use = value->uses.at[i];
        if (use.user->operands.at[use.operand].span.start == scene->site->span.start)
            return matched_by(scene, use.user);
    }
    return SOLDER_NONE;
}

static void word_shape(const Scene *scene, Reason *reason)
{
    const solder_id node = scene->event->node, repeater = find_repeater(scene);
    const Binding *in = binding_of(scene, node, false);
    reason->text =
        SAY(scene, "has shape %s", shape_phrase(scene->arena, tensor_at(scene->graph, node)->ne));
    if (repeater == SOLDER_NONE)
        return;
    reason->text = SAY(scene, "%s, repeated to %s", reason->text,
                       shape_phrase(scene->arena, tensor_at(scene->graph, repeater)->ne));
    if (in)
        reason->advice =
            SAY(scene, "if the kernel can repeat it, add `broadcast` to `in %s`", in->name);
}

static const char *list_params(const Scene *scene, const solder_tensor *tensor)
{
    const char *params = "";
    for (unsigned slot = 0; slot < SOLDER_MAX_PARAMS; slot++)
        if (solder_param_int(tensor, slot))
            params = joined(scene->arena, params, ", ",
                            SAY(scene, "%" PRId32 " in slot %u", tensor->params[slot], slot));
    return params;
}

static void word_field(const Scene *scene, const char *field, Reason *reason)
{
    const solder_id node = scene->event->node;
    const char *attribute = attribute_text(scene, node, field);
    if (attribute)
        reason->text = SAY(scene, "has %s = %s", field, attribute);
    else if (strcmp(field, "type") == 0)
        word_type(scene, reason);
    else if (strcmp(field, "nb") == 0)
        word_layout(scene, reason);
    else if (strcmp(field, "ne") == 0)
        word_shape(scene, reason);
    else if (strcmp(field, "offset") == 0)
        reason->text =
            SAY(scene, "is at offset %" PRId64, solder_view_offset(scene->graph->tensors.at, node));
    else if (strcmp(field, "params") == 0)
        reason->text = SAY(scene, "has %s", list_params(scene, tensor_at(scene->graph, node)));
    else
        reason->text = "has one";
}

static Reason kernel_reason(const Scene *scene)
{
    const char *kernel = scene->event->kernel, *why = scene->event->why;
    if (why) {
        const char *text = SAY(scene, "the kernel %s declines this match: %s", kernel, why);
        return (Reason){.text = text, .kind = text};
    }
    return (Reason){.text = SAY(scene, "the device has no kernel %s for this rule", kernel),
                    .advice = "supply one with --kernels, or use `generate`",
                    .kind = kernel};
}

Reason domain_reason(const Scene *scene)
{
    if (scene->event->kernel)
        return kernel_reason(scene);
    const Site *site = scene->site;
    if (!site)
        return (Reason){.text =
                            "a scratch or a second encoding cannot have the shape that it needs "
                            "here, or an optional operand is there and not bound"};
    Reason reason = {site->span, SAY(scene, "the rule assumes that %s", site->claim), site->advice,
                     site->claim};
    if (!site->field || scene->event->node == SOLDER_NONE)
        return reason;
    const char *assumption = reason.text;
    word_field(scene, site->field, &reason);
    reason.text = SAY(scene, "%s, but %s %s", assumption,
                      tensor_phrase(scene->arena, scene->graph, scene->event->node), reason.text);
    return reason;
}
