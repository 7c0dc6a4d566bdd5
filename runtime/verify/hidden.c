/* A value that its group does not store exists only inside the group's kernels. Until the graph
 * overwrites those bytes, nobody else may look at them. */
#include "runtime/verify/verifier.h"

typedef struct {
    Verifier *v;
    solder_id node;
    Spans missing;   /* bytes that are neither stored nor overwritten */
    IdVector sound;  /* windows with gaps, whose own bytes are stored or overwritten */
    bool intermixed; /* another group has written among the missing bytes */
} Secret;

static void exempt(Secret *secret, solder_id window)
{
    Verifier *v = secret->v;
    const solder_tensor *tensor = &v->tensors[window];
    if (solder_bytes_within(v->graph, secret->node, window))
        secret->missing.count = 0;
    else if (tensor->flags & SOLDER_DENSE)
        solder_verify_has_memory(v,
                                 solder_spans_remove(&v->pool, &secret->missing, span_of(tensor)));
    else
        APPEND(v, &secret->sound, window);
}

static void find_missing(Secret *secret)
{
    Verifier *v = secret->v;
    const GroupFacts *group = &v->groups[v->nodes[secret->node].group];
    APPEND(v, &secret->missing, span_of(&v->tensors[secret->node]));
    for (int32_t b = group->first_binding; b != SOLDER_NONE; b = v->bindings[b].next)
        if (v->bindings[b].stores == secret->node)
            exempt(secret, binding_at(v, b)->tensor);
}

static bool is_sound(const Secret *secret, solder_id window)
{
    for (uint32_t i = secret->sound.count; i-- > 0;)
        if (solder_bytes_within(secret->v->graph, window, secret->sound.at[i]))
            return true;
    return false;
}

static bool is_insider(const Secret *secret, const Access *access)
{
    return secret->v->nodes[access->node].group == secret->v->nodes[secret->node].group;
}

/* A read with no binding stays in its kernel, takes an encoding, or has been reported. */
static void check_no_outside_reader(Secret *secret, const Access *read, Span span)
{
    if (read->binding != SOLDER_NONE && (!is_insider(secret, read) || secret->intermixed))
        solder_report_early_read(secret->v, read->binding, span,
                                 command_of_node(secret->v, secret->node), false);
}

static void check_world_sees_value(Secret *secret, const Access *read, Span span)
{
    Verifier *v = secret->v;
    const solder_fault fault = solder_fault_on_tensor(
        SOLDER_FAULT_LOST_WRITE, command_of_node(v, secret->node), secret->node);
    solder_report(v, with_other(with_span(fault, span), SOLDER_NONE, read->tensor),
                  "is never written, but %s %d holds it after the run",
                  v->tensors[read->tensor].flags & SOLDER_OUTPUT ? "output" : "leaf", read->tensor);
    secret->missing.count = 0;
}

static void meet(Secret *secret, const Access *access)
{
    const Span window = span_of(&secret->v->tensors[access->tensor]);
    const Span span = solder_spans_find(&secret->missing, window);
    if (span_is_empty(span) || is_sound(secret, access->tensor))
        return;
    if (access->kind != READS) {
        if (access->kind == WRITES)
            exempt(secret, access->tensor);
        secret->intermixed |= !is_insider(secret, access) &&
                              !span_is_empty(solder_spans_find(&secret->missing, window));
    } else if (access->node == SOLDER_NONE) {
        check_world_sees_value(secret, access, span);
    } else {
        check_no_outside_reader(secret, access, span);
    }
}

static void follow_value(Secret *secret)
{
    Verifier *v = secret->v;
    secret->missing.count = secret->sound.count = 0;
    secret->intermixed = false;
    find_missing(secret);
    for (int32_t time = v->accesses.at[time_of_result(v, secret->node)].next;
         time != SOLDER_NONE && secret->missing.count > 0; time = v->accesses.at[time].next)
        meet(secret, &v->accesses.at[time]);
}

void solder_verify_hidden(Verifier *v)
{
    Secret secret = {.v = v};
    for (; (uint32_t)secret.node < v->graph->tensors.count && !v->halted; secret.node++)
        if (v->nodes[secret.node].group != SOLDER_NONE)
            follow_value(&secret);
}
