/* The domain guard: whatever a variant does not mention must be at its strict default. */
#include "gen/match/lower/frame.h"

#include <inttypes.h>

#define TEXT(d, ...) arena_format((d)->frame->arena, __VA_ARGS__)

typedef struct {
    Frame *frame;
    const Variant *variant;
    const BoundList *bound;
    bool **shows;       /* by binding and value: the binding may be that value, or a view of it */
    unsigned *repeated; /* by value: the axes along which its bindings let it be repeated */
    Names written;      /* the checks so far, since two bindings often ask for the same */
} Domain;

/* A value, the tensor to check for it, and the condition for there being one. */
typedef struct {
    const Value *value;
    const Code *id;
    const Code *there;
} Subject;

static int add_domain_site(Frame *frame, Site site)
{
    site.kind = SITE_DOMAIN;
    return add_site(frame, site);
}

Instruction *refuse_if(Frame *frame, const Code *failed, const Code *tensor, Site site)
{
    Instruction *check = ir_do(frame->f, CODE(frame, "SOLDER_REFUSE_IF($, %d, $, $)", frame->handle,
                                              add_domain_site(frame, site), tensor, failed));
    check->span = site.span;
    return check;
}

static bool is_new(Domain *d, Subject subject, const Code *failed)
{
    const char *text = both(d->frame, subject.there, failed)->text;
    return names_claim(&d->written, text) == text;
}

/* Returns NULL if it has been demanded already. */
static Instruction *demand(Domain *d, Subject subject, const Code *failed, Site site)
{
    if (!is_new(d, subject, failed))
        return NULL;
    site.value = subject.value;
    if (!site.span.source)
        site.span = subject.value->span;
    return refuse_if(d->frame, both(d->frame, subject.there, failed), subject.id, site);
}

static Subject subject_of(Domain *d, const Value *value)
{
    return (Subject){value, id_of(d->frame, value), if_there(d->frame, value)};
}

/* ---- Bindings ---- */

/* NULL if it takes any. */
static const Code *has_other_type(Frame *frame, const Code *id, const Binding *binding)
{
    const Code *other = NULL;
    for (size_t i = 0; i < binding->types.count; i++)
        other = both(
            frame, other,
            CODE(frame, "$[$].type != $", frame->t, id, type_code(frame, binding->types.at[i])));
    return other;
}

static Site type_site(Domain *d, const Binding *binding)
{
    const char *names = "";
    for (size_t i = 0; i < binding->types.count; i++)
        names = TEXT(d, "%s%s%s", names, i ? "|" : "", binding->types.at[i]->name.text);
    return (Site){
        .span = binding->span,
        .claim = TEXT(d, "%s is %s", binding->value->name, names),
        .advice = binding->says_any
                      ? "in 'generate', 'any' means the types whose elements the op table describes"
                      : "list the types that the kernel takes, as in ': f16|f32' or ': any'",
        .value = binding->value,
        .field = "type"};
}

/* NULL if it takes any. */
static const Code *has_other_layout(Frame *frame, const Code *id, const Binding *binding)
{
    if (binding->layout == LAYOUT_STRIDED)
        return NULL;
    return CODE(frame, "!solder_%s(&$[$])",
                binding->layout == LAYOUT_ROWS ? "has_contiguous_rows" : "is_contiguous", frame->t,
                id);
}

static Site layout_site(Domain *d, const Binding *binding)
{
    return (Site){
        .span = binding->span,
        .claim = TEXT(d, "%s %s", binding->value->name,
                      binding->layout == LAYOUT_ROWS ? "has contiguous rows" : "is contiguous"),
        .advice = "if the kernel follows strides, say so with ': rows' or ': strided'",
        .value = binding->value,
        .field = "nb"};
}

/* One line does both, with a site for each. */
static void check_type_and_layout(Domain *d, Subject subject, const Binding *binding)
{
    Frame *frame = d->frame;
    const Code *type = has_other_type(frame, subject.id, binding);
    const Code *layout = has_other_layout(frame, subject.id, binding);
    type = type && is_new(d, subject, type) ? type : NULL;
    layout = layout && is_new(d, subject, layout) ? layout : NULL;
    if (type && layout) {
        const int site = add_domain_site(frame, type_site(d, binding));
        add_domain_site(frame, layout_site(d, binding));
        ir_do(frame->f,
              CODE(frame, "SOLDER_CHECK_%s($, %d, $, $, SOLDER_%s)",
                   subject.there ? "OPTIONAL" : "BINDING", frame->handle, site, subject.id, type,
                   binding->layout == LAYOUT_ROWS ? "ROWS" : "CONTIGUOUS"))
            ->span = binding->span;
    } else if (type || layout) {
        refuse_if(frame, both(frame, subject.there, type ? type : layout), subject.id,
                  type ? type_site(d, binding) : layout_site(d, binding));
    }
}

static void check_bound(Domain *d, const Bound *bound)
{
    const Binding *binding = bound->binding;
    if (binding->types.count == 0 && binding->layout == LAYOUT_STRIDED)
        return;
    const bool is_list = binding->value->kind == VALUE_LIST;
    Subject subject = {binding->value, bound->id, NULL};
    if (is_list)
        subject.id = open_each(d->frame, binding->value);
    else if (binding->if_needed || value_may_be_absent(binding->value))
        subject.there = CODE(d->frame, "$ != SOLDER_NONE", bound->id);
    check_type_and_layout(d, subject, binding);
    if (is_list)
        ir_end(d->frame->f);
}

static bool binds_whenever_there(Domain *d, const Binding *binding, const Value *value)
{
    return !binding->if_needed &&
           logic_implies(d->frame->rule->logic, value->present, binding->value->present);
}

/* ---- Steps ---- */

static void check_step_type(Domain *d, Subject step, const Code *unless_bound)
{
    Frame *frame = d->frame;
    const TensorType *type = value_default_type(frame->table, step.value);
    demand(d, step,
           both(frame, CODE(frame, "$[$].type != $", frame->t, step.id, type_code(frame, type)),
                unless_bound),
           (Site){.claim = TEXT(d, "%s is %s", step.value->name, type->name.text),
                  .advice = "state its type in a condition, or pass its .type to the kernel",
                  .field = "type"});
}

static void check_result_type(Domain *d, Subject step)
{
    if (variant_mentions(d->variant, step.value, "type"))
        return;
    const Code *unless_bound = NULL;
    for (size_t i = 0; i < d->bound->count; i++) {
        const Binding *binding = d->bound->at[i].binding;
        if (!d->shows[i][step.value->index])
            continue;
        if (value_beneath_views(binding->value) == step.value &&
            binds_whenever_there(d, binding, step.value))
            return;
        if (binding->types.count != 1 ||
            binding->types.at[0] != value_default_type(d->frame->table, step.value))
            unless_bound = both(
                d->frame, unless_bound,
                CODE(d->frame, "!solder_shows($, $, $)", d->frame->t, d->bound->at[i].id, step.id));
    }
    check_step_type(d, step, unless_bound);
}

static const Code *axes_code(Frame *frame, unsigned axes)
{
    const Code *mask = NULL;
    for (int axis = 0; axis < RANK; axis++)
        if (axes >> axis & 1U)
            mask = ir_join(frame->f, mask, " | ", CODE(frame, "SOLDER_AXIS(%d)", axis));
    return mask;
}

static void check_repetition(Domain *d, Subject operand, Subject step, unsigned axes, Span span)
{
    Frame *frame = d->frame;
    const Code *pair = CODE(frame, "&$[$], &$[$]", frame->t, operand.id, frame->t, step.id);
    demand(
        d, operand,
        axes ? CODE(frame, "!solder_repeats_along($, $)", pair, axes_code(frame, axes))
             : CODE(frame, "!solder_same_shape($)", pair),
        (Site){.span = span,
               .claim = TEXT(d, "%s does not repeat %s%s", step.value->name, operand.value->name,
                             axes ? " along other axes" : ""),
               .advice = "if the kernel can repeat it, mark its binding or the operand 'broadcast'",
               .field = "ne"});
}

static void check_broadcast(Domain *d, Subject step, size_t index)
{
    const Edge *edge = &step.value->operands.at[index];
    bool may_repeat = false;
    for (size_t i = 0; i < step.value->ops.count; i++)
        may_repeat |= operand_may_repeat(step.value->ops.at[i], index);
    if (!edge->value || !may_repeat)
        return;
    const unsigned axes = edge->broadcast | d->repeated[edge->value->index];
    if (axes == ALL_AXES)
        return;
    if (edge->value->kind == VALUE_LIST) {
        check_repetition(d, (Subject){edge->value, open_each(d->frame, edge->value), NULL}, step,
                         axes, edge->span);
        ir_end(d->frame->f);
        return;
    }
    const Code *there =
        both(d->frame, step.there, edge->optional ? if_there(d->frame, edge->value) : NULL);
    check_repetition(d, (Subject){edge->value, id_of(d->frame, edge->value), there}, step, axes,
                     edge->span);
}

/* Limits a check to one op of a set, unless every op is alike in that. */
static const Code *for_op(Domain *d, Subject step, const Op *op, bool all_alike, const Code *failed)
{
    Frame *frame = d->frame;
    return all_alike
               ? failed
               : CODE(frame, "$[$].op == $ && $", frame->t, step.id, op_code(frame, op), failed);
}

static void check_left_out(Domain *d, Subject step, const Op *op)
{
    const Value *node = step.value;
    for (size_t i = 0; i < op->operands.count; i++) {
        if (i < node->operands.count && node->operands.at[i].value)
            continue;
        bool all_alike = true;
        for (size_t k = 0; k < node->ops.count; k++)
            all_alike &= i < node->ops.at[k]->operands.count;
        const char *name = op->operands.at[i].name.text;
        const Code *given =
            CODE(d->frame, "$[$].src[%d] != SOLDER_NONE", d->frame->t, step.id, (int)i);
        demand(d, step, for_op(d, step, op, all_alike, given),
               (Site){.claim = TEXT(d, "%s has no operand %s", node->name, name),
                      .advice = TEXT(d, "add the operand as '%s?', and bind it", name),
                      .field = "src"});
    }
}

static bool same_attributes(const Attribute *a, const Attribute *b)
{
    return b && a->slot == b->slot && a->is_float == b->is_float && a->since == b->since &&
           a->until == b->until && a->default_value == b->default_value;
}

/* In a release that lacks a constant, its number means something else or nothing. */
static void check_constants(Domain *d, Subject step, const Op *op, const Attribute *attribute)
{
    const Enum *enumeration = attribute->enumeration;
    for (size_t i = 0; enumeration && i < enumeration->constants.count; i++) {
        const EnumConstant *constant = &enumeration->constants.at[i];
        const Code *exists = releases_code(d->frame, constant->releases);
        for (size_t k = 0; exists && k < enumeration->constants.count; k++) {
            const EnumConstant *other = &enumeration->constants.at[k];
            if (k == i || other->value != constant->value)
                continue;
            const Code *also = releases_code(d->frame, other->releases);
            exists = also ? CODE(d->frame, "($) || ($)", exists, also) : NULL;
        }
        if (!exists)
            continue;
        const Code *failed =
            CODE(d->frame, "!($) && $ == %d", exists, attribute_code(d->frame, step.id, attribute),
                 (int)constant->value);
        demand(d, step, for_op(d, step, op, step.value->ops.count == 1, failed),
               (Site){.claim = TEXT(d, "%s.%s is not %s, in a release without it", step.value->name,
                                    attribute->name.text, constant->name.text),
                      .field = attribute->name.text});
    }
}

static void check_defaults(Domain *d, Subject step, const Op *op)
{
    const Value *node = step.value;
    for (size_t i = 0; i < op->attributes.count; i++) {
        const Attribute *attribute = &op->attributes.at[i];
        const char *name = attribute->name.text;
        if (variant_mentions(d->variant, node, name)) {
            check_constants(d, step, op, attribute);
            continue;
        }
        bool all_alike = true;
        for (size_t k = 0; k < node->ops.count; k++)
            all_alike &= same_attributes(attribute, op_find_attribute(node->ops.at[k], name));
        const Code *differs = CODE(d->frame, "$ != $", attribute_code(d->frame, step.id, attribute),
                                   default_code(d->frame, attribute));
        demand(d, step, for_op(d, step, op, all_alike, differs),
               (Site){.claim = TEXT(d, "%s.%s is %g", node->name, name, attribute->default_value),
                      .advice = TEXT(d, "pass it to the kernel, or waive it with '%s = _'", name),
                      .field = name});
    }
}

static const Code *known_slots(Domain *d, const Op *op)
{
    uint32_t always = op->ignored_slots;
    const Code *newer = NULL;
    for (size_t i = 0; i < op->attributes.count; i++) {
        const Attribute *attribute = &op->attributes.at[i];
        const Code *exists = releases_code(d->frame, attribute_releases(attribute));
        if (exists)
            newer = ir_join(d->frame->f, newer, " | ",
                            CODE(d->frame, "($ ? 1U << %d : 0)", exists, (int)attribute->slot));
        else
            always |= 1U << attribute->slot;
    }
    const Code *mask = CODE(d->frame, "%s", TEXT(d, "0x%" PRIx32 "U", always));
    return newer ? CODE(d->frame, "($ | $)", mask, newer) : mask;
}

static void check_params(Domain *d, Subject step)
{
    Frame *frame = d->frame;
    const OpList *ops = &step.value->ops;
    const Code **masks = arena_alloc(frame->arena, ops->count, sizeof *masks);
    for (size_t i = 0; i < ops->count; i++) {
        check_defaults(d, step, ops->at[i]);
        masks[i] = known_slots(d, ops->at[i]);
    }
    demand(d, step,
           CODE(frame, "($[$].param_mask & ~$) != 0", frame->t, step.id,
                by_op(frame, step.value, step.id, masks)),
           (Site){.claim =
                      TEXT(d, "%s has no param that the op table does not name", step.value->name),
                  .advice = "add the attribute to the op table",
                  .field = "params"});
}

static void check_node(Domain *d, Subject step)
{
    check_result_type(d, step);
    for (size_t i = 0; i < step.value->operands.count; i++)
        check_broadcast(d, step, i);
    for (size_t i = 0; i < step.value->ops.count; i++)
        check_left_out(d, step, step.value->ops.at[i]);
    check_params(d, step);
}

static void check_chain(Domain *d, Subject chain)
{
    check_result_type(d, chain);
    for (size_t i = 0; chain_list(chain.value) && i < chain.value->operands.count; i++)
        check_broadcast(d, chain, i);
    const Subject link = {chain.value, open_each(d->frame, chain.value), NULL};
    check_step_type(d, link, CODE(d->frame, "$ != $", link.id, chain.id));
    check_repetition(d, link, chain, 0, chain.value->span);
    check_params(d, link);
    ir_end(d->frame->f);
}

/* ---- Views ---- */

static void check_view_layout(Domain *d, Subject view)
{
    const Code *failed = CODE(d->frame, "!solder_is_contiguous(&$[$])", d->frame->t, view.id);
    for (size_t i = 0; i < d->bound->count; i++) {
        const Binding *binding = d->bound->at[i].binding;
        if (binding->layout == LAYOUT_CONTIGUOUS || !d->shows[i][view.value->index])
            continue;
        if (binding->value == view.value && !binding->if_needed)
            return;
        failed = both(d->frame, failed, CODE(d->frame, "$ != $", d->bound->at[i].id, view.id));
    }
    demand(d, view, failed,
           (Site){.claim = TEXT(d, "%s is contiguous", view.value->name),
                  .advice = "state its .nb, bind it as 'rows' or 'strided', or write it as a slice",
                  .field = "nb"});
}

static void check_view(Domain *d, Subject view)
{
    Frame *frame = d->frame;
    const Value *value = view.value;
    if (value->window != WINDOW_ANY)
        return; /* the search has checked all there is to it */
    demand(d, view,
           CODE(frame, "$[$].type != $[$].type", frame->t, view.id, frame->t,
                id_of(frame, value->operands.at[0].value)),
           (Site){.claim = TEXT(d, "%s has its operand's type", value->name), .field = "type"});
    for (size_t i = 0; i < value->ops.count; i++) {
        const Op *op = value->ops.at[i];
        if (op->kind != OP_FREE_VIEW)
            continue;
        if (!variant_mentions(d->variant, value, "offset"))
            demand(d, view, CODE(frame, "solder_view_offset($, $) != 0", frame->t, view.id),
                   (Site){.claim = TEXT(d, "%s is at offset 0", value->name),
                          .advice = "state its .offset, or write it as a slice",
                          .field = "offset"});
        if (!variant_mentions(d->variant, value, "nb"))
            check_view_layout(d, view);
    }
}

/* ---- What the bindings say of the values beneath and above them ---- */

static bool *find_shown(Domain *d, const Binding *binding)
{
    const ValueList *values = &d->frame->rule->values;
    bool *shown = arena_alloc(d->frame->arena, values->count, sizeof *shown);
    shown[binding->value->index] = true;
    for (size_t i = binding->value->index + 1; i-- > 0;)
        for (size_t k = 0;
             shown[i] && value_passes_through(values->at[i]) && k < values->at[i]->operands.count;
             k++)
            shown[values->at[i]->operands.at[k].value->index] = true;
    return shown;
}

/* Every kernel that reads a value must agree to its being repeated. */
static unsigned find_repeated(const Domain *d, const Value *value)
{
    unsigned read = ALL_AXES;
    unsigned other = value_passes_through(value) ? ALL_AXES : 0;
    for (size_t i = 0; i < value->operands.count && other; i++)
        other &= d->repeated[value->operands.at[i].value->index];
    bool is_read = false;
    for (size_t i = 0; i < d->bound->count; i++) {
        const Binding *binding = d->bound->at[i].binding;
        if (binding->value == value && binding->out)
            other |= binding->broadcast;
        else if (binding->value == value)
            read &= binding->broadcast;
        is_read |= binding->value == value && !binding->out;
    }
    return is_read ? read : other;
}

static void check_assumptions(Domain *d, const Command *command)
{
    for (size_t i = 0; i < command->assumptions.count; i++) {
        const Assumption *assumption = &command->assumptions.at[i];
        Instruction *check =
            demand(d, (Subject){assumption->value, id_of(d->frame, assumption->value), NULL},
                   condition_code(d->frame, assumption->term, false),
                   (Site){.claim = assumption->text,
                          .advice = "a generated kernel needs this; one that you 'emit' need not",
                          .field = assumption->field});
        if (check)
            check->comment = assumption->text;
    }
}

void lower_domain(Frame *frame, const Variant *variant, const BoundList *bound)
{
    const ValueList *values = &frame->rule->values;
    Domain d = {.frame = frame, .variant = variant, .bound = bound, .written.arena = frame->arena};
    d.shows = arena_alloc(frame->arena, bound->count, sizeof *d.shows);
    d.repeated = arena_alloc(frame->arena, values->count, sizeof *d.repeated);
    for (size_t i = 0; i < bound->count; i++) {
        d.shows[i] = find_shown(&d, bound->at[i].binding);
        check_bound(&d, &bound->at[i]);
    }
    for (size_t i = 0; i < values->count; i++) {
        const Value *value = values->at[i];
        d.repeated[i] = find_repeated(&d, value);
        if (value->context)
            continue;
        if (value->kind == VALUE_NODE)
            check_node(&d, subject_of(&d, value));
        else if (value->kind == VALUE_CHAIN)
            check_chain(&d, subject_of(&d, value));
        else if (value->kind == VALUE_VIEW)
            check_view(&d, subject_of(&d, value));
    }
    for (size_t i = 0; i < variant->commands.count; i++)
        check_assumptions(&d, variant->commands.at[i]);
}
