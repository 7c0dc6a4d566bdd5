/* A value that its group does not store exists only inside the group's kernels. Until the graph
 * overwrites those bytes, nobody else may look at them. */
#include "runtime/verify/verifier.h"

typedef struct {
    Verifier *v;
    solder_id node;
    Spans missing;   /* bytes that are neither stored nor overwritten */
    IdVector sound;  /* windows with gaps, whose own bytes are stored or overwritten */
    bool intermixed; /* another group has written among the missing bytes */
} HiddenValue;

static void exempt(HiddenValue *hidden, solder_id window)
{
    Verifier *v = hidden->v;
    const solder_tensor *tensor = &v->tensors[window];
    if (solder_bytes_within(v->graph, hidden->node, window))
        hidden->missing.count = 0;
    else if (tensor->flags & SOLDER_DENSE)
        solder_verify_has_memory(v,
                                 solder_spans_remove(&v->pool, &hidden->missing, span_of(tensor)));
    else
        APPEND(v, &hidden->sound, window);
}

static void find_missing(HiddenValue *hidden)
{
    Verifier *v = hidden->v;
    const GroupFacts *group = &v->groups[v->nodes[hidden->node].group];
    APPEND(v, &hidden->missing, span_of(&v->tensors[hidden->node]));
    for (int32_t b = group->first_binding; b != SOLDER_NONE; b = v->bindings[b].next)
        if (v->bindings[b].stores == hidden->node)
            exempt(hidden, binding_at(v, b)->tensor);
}

static bool is_sound(const HiddenValue *hidden, solder_id window)
{
    for (uint32_t i = hidden->sound.count; i-- > 0;)
        if (solder_bytes_within(hidden->v->graph, window, hidden->sound.at[i]))
            return true;
    return false;
}

static bool is_insider(const HiddenValue *hidden, const Access *access)
{
    return hidden->v->nodes[access->node].group == hidden->v->nodes[hidden->node].group;
}

/* A read with no binding stays in its kernel, takes an encoding, or has been reported. */
static void check_no_outside_reader(HiddenValue *hidden, const Access *read, Span span)
{
    if (read->binding != SOLDER_NONE && (!is_insider(hidden, read) || hidden->intermixed))
        solder_report_early_read(hidden->v, read->binding, span,
                                 command_of_node(hidden->v, hidden->node), false);
}

static void check_world_sees_value(HiddenValue *hidden, const Access *read, Span span)
{
    Verifier *v = hidden->v;
    const solder_fault fault = solder_fault_on_tensor(
        SOLDER_FAULT_LOST_WRITE, command_of_node(v, hidden->node), hidden->node);
    solder_report(v, with_other(with_span(fault, span), SOLDER_NONE, read->tensor),
                  "is never written, but %s %d holds it after the run",
                  v->tensors[read->tensor].flags & SOLDER_OUTPUT ? "output" : "leaf", read->tensor);
    hidden->missing.count = 0;
}

static void meet(HiddenValue *hidden, const Access *access)
{
    const Span window = span_of(&hidden->v->tensors[access->tensor]);
    const Span span = solder_spans_find(&hidden->missing, window);
    if (span_is_empty(span) || is_sound(hidden, access->tensor))
        return;
    if (access->kind != READS) {
        if (access->kind == WRITES)
            exempt(hidden, access->tensor);
        hidden->intermixed |= !is_insider(hidden, access) &&
                              !span_is_empty(solder_spans_find(&hidden->missing, window));
    } else if (access->node == SOLDER_NONE) {
        check_world_sees_value(hidden, access, span);
    } else {
        check_no_outside_reader(hidden, access, span);
    }
}

static void follow_value(HiddenValue *hidden)
{
    Verifier *v = hidden->v;
    hidden->missing.count = hidden->sound.count = 0;
    hidden->intermixed = false;
    find_missing(hidden);
    for (int32_t time = v->accesses.at[time_of_result(v, hidden->node)].next;
         time != SOLDER_NONE && hidden->missing.count > 0; time = v->accesses.at[time].next)
        meet(hidden, &v->accesses.at[time]);
}

void solder_verify_hidden(Verifier *v)
{
    HiddenValue hidden = {.v = v};
    for (; (uint32_t)hidden.node < v->graph->tensors.count && !v->halted; hidden.node++)
        if (v->nodes[hidden.node].group != SOLDER_NONE)
            follow_value(&hidden);
}
