/* The refusals of the runtime's six guards. */
#include "gen/tools/explain/scene.h"
#include "runtime/graph/window.h"

#include <inttypes.h>

static const char *bytes_of(const Scene *scene)
{
    return SAY(scene, "bytes [%" PRId64 ", %" PRId64 ")", scene->event->first_byte,
               scene->event->end_byte);
}

static Span span_of(const Scene *scene, solder_id tensor)
{
    const Value *value = value_of(scene, tensor);
    return value ? value->span : NOWHERE;
}

/* `add?(a, b)` may be just `a`, which no kernel can store. */
static bool is_always_a_step(const Value *value)
{
    for (size_t i = 0; i < value->operands.count && value_passes_through(value); i++)
        if (!is_always_a_step(value->operands.at[i].value))
            return false;
    return value_passes_through(value) || value_is_covered(value);
}

static const char *advise_out(const Scene *scene, const char *purpose)
{
    const Value *value = value_of(scene, scene->event->node);
    if (value && matched_by(scene, value) != scene->event->node)
        return NULL; /* a chain stores only its last sum */
    if (value && !is_always_a_step(value))
        return SAY(scene,
                   "give the step a name of its own, as in `t = %s(...)` and `%s = t or ...`, and "
                   "add `out t`",
                   tensor_op(scene->graph, scene->event->node), value->name);
    if (value && value->named)
        return SAY(scene, "add `out %s`, so that the kernel %s", value->name, purpose);
    return SAY(scene, "name this step and bind it with `out`, so that the kernel %s", purpose);
}

/* The operand through which a node reads another's value, or SOLDER_NONE. */
static solder_id window_of(const Scene *scene, solder_id reader, solder_id value)
{
    const solder_tensor *node = tensor_at(scene->graph, reader);
    for (uint32_t i = 0; i < node->src_count; i++)
        if (node->reads >> i & 1U && solder_windows_overlap(tensor_at(scene->graph, node->src[i]),
                                                            tensor_at(scene->graph, value)))
            return node->src[i];
    return SOLDER_NONE;
}

static Reason outside_reader(const Scene *scene)
{
    const solder_id node = scene->event->node, reader = scene->event->witness;
    Reason reason = {span_of(scene, node), .advice = advise_out(scene, "stores it")};
    const char *value = named(scene, node);
    if (reader == SOLDER_NONE) {
        const bool is_state =
            tensor_at(scene->graph, tensor_at(scene->graph, node)->base)->op == SOLDER_OP_LEAF;
        reason.text = SAY(scene, "%s %s", value,
                          is_state ? "is written to a leaf, which outlasts the run"
                                   : "is an output of the graph, itself or through a view");
        return reason;
    }
    const solder_id window = window_of(scene, reader, node);
    const bool overwrites = window == SOLDER_NONE || event_covers(scene->event, reader);
    reason.kind = overwrites ? "overwritten" : "read";
    if (overwrites)
        reason.text = SAY(scene, "%s is only partly overwritten by %s, so the rest counts as read",
                          value, named(scene, reader));
    else if (window == node)
        reason.text = SAY(scene, "%s is also read by %s", value, named(scene, reader));
    else
        reason.text = SAY(scene, "%s is also read by %s, which takes %s through %s", value,
                          named(scene, reader), bytes_of(scene), named(scene, window));
    return reason;
}

static Reason lost_write(const Scene *scene)
{
    const solder_event *event = scene->event;
    return (Reason){span_of(scene, event->node),
                    SAY(scene, "%s writes %s of %s, and no `out` makes that write",
                        named(scene, event->node), bytes_of(scene), named(scene, event->witness)),
                    .advice = advise_out(scene, "makes it")};
}

/* The last node before the event's own to write bytes of an operand, if not the operand's own. */
static solder_id find_overwriter(const Scene *scene, const solder_tensor *operand)
{
    for (solder_id id = scene->event->node - 1; id > operand->origin; id--) {
        const solder_tensor *node = tensor_at(scene->graph, id);
        if (node->flags & SOLDER_COMPUTES && solder_windows_overlap(node, operand))
            return id;
    }
    return SOLDER_NONE;
}

static Reason wiring(const Scene *scene)
{
    const solder_event *event = scene->event;
    const solder_tensor *operand = tensor_at(scene->graph, event->witness);
    const Binding *in = binding_of(scene, event->witness, false);
    const bool is_inner = event_covers(event, operand->origin);
    const char *reader = named(scene, event->node);
    const solder_id overwriter = find_overwriter(scene, operand);
    Reason reason = {.span = in ? in->span : span_of(scene, event->node)};
    if (in && is_inner) {
        reason.text = SAY(scene, "`in %s` would read %s, which the match itself computes", in->name,
                          named(scene, operand->origin));
        reason.advice = SAY(scene, "write a rule that has the step in the place of %s", in->name);
    } else if (overwriter != SOLDER_NONE) {
        reason.text = SAY(scene, "by the time that %s runs, %s has overwritten %s", reader,
                          named(scene, overwriter), named(scene, event->witness));
        reason.kind = tensor_op(scene->graph, overwriter);
    } else if (is_inner) {
        reason.text = SAY(scene, "%s takes bytes that %s did not write", reader,
                          named(scene, operand->origin));
    } else {
        reason.text = SAY(scene, "the bindings do not give %s exactly what it takes from %s",
                          reader, named(scene, event->witness));
    }
    return reason;
}

static const char *why_it_won(const Scene *scene, const solder_event *winner)
{
    const int64_t theirs = scene->program->rules.at[winner->rule]->syntax->priority;
    const int64_t ours = scene->rule->syntax->priority;
    if (theirs != ours)
        return SAY(scene, "has priority %" PRId64 " against %" PRId64, theirs, ours);
    if (winner->cover_count != scene->event->cover_count)
        return SAY(scene, "covers %zu nodes against %zu", winner->cover_count,
                   scene->event->cover_count);
    return event_holds(winner, scene->event) ? "covers the same nodes and is first by name"
                                             : "covers as many nodes and is earlier in the graph";
}

static Reason coverage(const Scene *scene)
{
    const solder_event *event = scene->event;
    const solder_event *winner = scene->outcomes->owners[event->node];
    const char *node = named(scene, event->node);
    Reason reason = {.span = span_of(scene, event->node)};
    if (event->witness == SOLDER_NONE || !winner) {
        reason.text = SAY(scene, "two steps both landed on %s", node);
        return reason;
    }
    const Item *rival = scene->program->rules.at[winner->rule]->syntax;
    const bool is_own = winner->rule == event->rule;
    reason.text =
        SAY(scene, "%s went to %s %s, which %s", node, is_own ? "another match of" : "rule",
            rival->name.text, why_it_won(scene, winner));
    reason.kind = rival->name.text;
    if (!is_own)
        reason.advice =
            SAY(scene, "to prefer this rule, give it `priority %" PRId64 "`", rival->priority + 1);
    return reason;
}

static Reason ordering(const Scene *scene)
{
    enum { SHOWN_AT_EACH_END = 4 };
    const solder_event *event = scene->event;
    const char *path = "the match";
    for (size_t i = 0; i < event->cycle_length; i++) {
        const solder_event *group = scene->outcomes->owners[event->cycle[i]];
        const char *stop = named(scene, event->cycle[i]);
        if (group)
            stop = SAY(scene, "%s in a group of %s", stop,
                       solder_rules_name(scene->outcomes->rules, group->rule));
        if (i < SHOWN_AT_EACH_END || event->cycle_length - i <= SHOWN_AT_EACH_END)
            path = joined(scene->arena, path, " -> ", stop);
        else if (i == SHOWN_AT_EACH_END)
            path = SAY(scene, "%s -> %zu more", path, event->cycle_length - 2 * i);
    }
    return (Reason){span_of(scene, event->node),
                    SAY(scene,
                        "one kernel would wait for itself, since each of these must run before the "
                        "next: %s -> %s",
                        path, named(scene, event->node)),
                    .advice = "cover the nodes on that path too, or leave this step out"};
}

static int64_t address_of(const Scene *scene, const solder_tensor *tensor)
{
    return scene->graph->details.at[tensor->base].address + tensor->offset;
}

static Reason overlap(const Scene *scene)
{
    const solder_event *event = scene->event;
    const solder_tensor *ours = tensor_at(scene->graph, event->node);
    const solder_tensor *theirs = tensor_at(scene->graph, event->witness);
    const Binding *out = binding_of(scene, event->node, true);
    const Binding *in = binding_of(scene, event->witness, false);
    const bool exact = address_of(scene, ours) == address_of(scene, theirs) &&
                       solder_windows_congruent(ours, theirs);
    Reason reason = {.span = out ? out->span : NOWHERE};
    reason.text =
        SAY(scene, "%s shares its %s with %s%s", named(scene, event->node), bytes_of(scene),
            named(scene, event->witness), ours->base == theirs->base ? "" : ", by their addresses");
    if (in && out && exact)
        reason.advice = SAY(scene, "if the kernel can work in place, add `reuses(%s)` to `out %s`",
                            in->name, out->name);
    else if (in && out)
        reason.advice = SAY(
            scene, "if the kernel reads all of %s before it writes, add `overlaps(%s)` to `out %s`",
            in->name, in->name, out->name);
    return reason;
}

Reason refusal_reason(const Scene *scene)
{
    static Reason (*const by_guard[])(const Scene *) = {
        [SOLDER_GUARD_OUTSIDE_READER] = outside_reader,
        [SOLDER_GUARD_LOST_WRITE] = lost_write,
        [SOLDER_GUARD_WIRING] = wiring,
        [SOLDER_GUARD_COVERAGE] = coverage,
        [SOLDER_GUARD_ORDERING] = ordering,
        [SOLDER_GUARD_OVERLAP] = overlap,
    };
    return by_guard[scene->event->guard](scene);
}
