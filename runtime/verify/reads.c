/* Pairs each group's read bindings with the reads of the nodes that it covers, which gives every
 * binding its time in the graph. */
#include "runtime/verify/verifier.h"

/* Bytes of a read that a node of the same group wrote. */
typedef struct {
    solder_id node;
    Span span;
} OwnPart;

typedef struct {
    Verifier *v;
    int32_t group;
    const GroupFacts *facts;
    /* Where the bytes of the latest read that was traced come from. */
    Spans outside;
    VECTOR(OwnPart) own;
} Pairing;

/* How well a binding stands for a read. */
typedef enum { UNRELATED, SAME_BYTES, SAME_VALUE, SAME_TENSOR } Fit;

/* ---- Where a read's bytes come from ---- */

/* Bounds the walk back, which would otherwise pass every earlier write to a cache. */
static solder_id first_own_writer(const Pairing *p, const Access *read)
{
    const Verifier *v = p->v;
    const solder_tensor *window = &v->tensors[read->tensor];
    solder_id node = p->facts->first_member;
    while (node < read->node && (v->tensors[node].base != window->base ||
                                 !spans_meet(span_of(&v->tensors[node]), span_of(window))))
        node = v->nodes[node].next_member;
    return node;
}

/* Takes from the outside bytes those that a node of the group has certainly replaced. */
static void take_own_write(Pairing *p, const Access *read, const Access *write)
{
    Verifier *v = p->v;
    const solder_tensor *written = &v->tensors[write->tensor];
    const OwnPart part = {write->node,
                          span_common(span_of(written), span_of(&v->tensors[read->tensor]))};
    APPEND(v, &p->own, part);
    if (write->kind != WRITES)
        return;
    if (solder_bytes_within(v->graph, read->tensor, write->tensor))
        p->outside.count = 0;
    else if (written->flags & SOLDER_DENSE)
        solder_verify_has_memory(v, solder_spans_remove(&v->pool, &p->outside, part.span));
}

static void trace(Pairing *p, const Access *read)
{
    Verifier *v = p->v;
    const solder_id oldest = first_own_writer(p, read);
    p->own.count = p->outside.count = 0;
    APPEND(v, &p->outside, span_of(&v->tensors[read->tensor]));
    for (int32_t time = read->previous_write; time != SOLDER_NONE && p->outside.count > 0;) {
        const Access *write = &v->accesses.at[time];
        time = write->previous_write;
        if (write->node < oldest)
            return;
        if (span_is_empty(solder_spans_find(&p->outside, span_of(&v->tensors[write->tensor]))))
            continue;
        if (v->nodes[write->node].group != p->group)
            return;
        take_own_write(p, read, write);
    }
}

/* ---- Reads ---- */

/* The tensor that a binding reads, directly or in a second encoding; else SOLDER_NONE. */
static solder_id tensor_read_by(const Verifier *v, int32_t binding)
{
    const solder_binding *bound = binding_at(v, binding);
    if (binding_writes(v, binding))
        return SOLDER_NONE;
    return bound->scratch == SOLDER_NONE ? bound->tensor
                                         : v->plan->scratch.at[bound->scratch].encodes;
}

static Fit fit_of(const Verifier *v, int32_t binding, const Access *read, Span span)
{
    const solder_id id = tensor_read_by(v, binding);
    if (id == SOLDER_NONE || v->tensors[id].base != v->tensors[read->tensor].base ||
        (v->tensors[read->node].writes && binding_at(v, binding)->scratch != SOLDER_NONE))
        return UNRELATED;
    if (id == read->tensor)
        return SAME_TENSOR;
    const solder_tensor *bound = &v->tensors[id];
    const bool holds_span = bound->flags & SOLDER_DENSE && bound->offset <= span.first &&
                            span.end <= span_of(bound).end;
    if (!holds_span && !solder_bytes_within(v->graph, read->tensor, id))
        return UNRELATED;
    return bound->origin == v->tensors[read->tensor].origin ? SAME_VALUE : SAME_BYTES;
}

/* An encoding written beside a value holds what that one node wrote, and nothing else. */
static void check_encoding_is_fresh(Verifier *v, int32_t binding, const Access *read, Span span)
{
    const solder_id origin = v->tensors[tensor_read_by(v, binding)].origin;
    int32_t time = read->previous_write;
    while (time != SOLDER_NONE &&
           !spans_meet(span_of(&v->tensors[v->accesses.at[time].tensor]), span))
        time = v->accesses.at[time].previous_write;
    const Access *write = time == SOLDER_NONE ? NULL : &v->accesses.at[time];
    if (write && write->tensor == origin && write->kind == WRITES &&
        solder_bytes_within(v->graph, read->tensor, origin))
        return;
    const solder_fault fault = solder_fault_on_binding(v, SOLDER_FAULT_SCRATCH, binding);
    const int32_t other = write ? command_of_node(v, write->node) : SOLDER_NONE;
    solder_report(
        v, with_other(fault, other, read->tensor),
        "encodes what node %d wrote, which is not what tensor %d holds when node %d reads it",
        origin, read->tensor, read->node);
}

/* The binding that takes the bytes from the storage: for an encoding, the read that it was
 * converted from, or SOLDER_NONE if it never went through the storage. */
static int32_t storage_reader(Verifier *v, int32_t binding, const Access *read, Span span)
{
    const int32_t scratch = binding_at(v, binding)->scratch;
    v->bindings[binding].serves = true;
    if (scratch == SOLDER_NONE)
        return binding;
    const Encoding *encoding = &v->encodings[scratch];
    if (encoding->source == SOLDER_NONE && encoding->writer != SOLDER_NONE)
        check_encoding_is_fresh(v, binding, read, span);
    return encoding->source;
}

/* An op that may write an operand does so through the binding that reads it. */
static void add_operand_writes(Verifier *v, int32_t binding, const Access *read)
{
    const uint32_t end = time_of_result(v, read->node);
    for (uint32_t time = v->nodes[read->node].accesses.first; time < end; time++) {
        if (v->accesses.at[time].kind != READS && v->accesses.at[time].tensor == read->tensor) {
            v->bindings[binding].dirties = true;
            solder_verify_add_value(v, binding, time, span_of(&v->tensors[read->tensor]));
        }
    }
}

static void serve(Verifier *v, int32_t binding, uint32_t time, Span span)
{
    Access *read = &v->accesses.at[time];
    const int32_t reader = storage_reader(v, binding, read, span);
    if (reader == SOLDER_NONE)
        return;
    v->bindings[reader].serves = true;
    read->binding = reader;
    solder_verify_add_value(v, reader, time, span);
    if (v->tensors[read->node].writes)
        add_operand_writes(v, reader, read);
}

static void check_read_is_bound(Verifier *v, const Access *read, Span span, Fit best)
{
    const int32_t command = command_of_node(v, read->node);
    if (best != UNRELATED || command == SOLDER_NONE)
        return;
    const solder_fault fault =
        solder_fault_on_tensor(SOLDER_FAULT_UNBOUND_READ, command, read->tensor);
    solder_report(v, with_other(with_span(fault, span), SOLDER_NONE, read->node),
                  "node %d reads it, but its group does not bind it", read->node);
}

/* Which command reads for which node is not written down, so every best fit must be right, and so
 * must a wider binding of the same value in an earlier command. Returns the first command that
 * reads. */
static int32_t bind_span(Pairing *p, uint32_t time, Span span)
{
    Verifier *v = p->v;
    const Access *read = &v->accesses.at[time];
    Fit best = UNRELATED;
    int32_t first = SOLDER_NONE;
    for (int32_t b = p->facts->first_binding; b != SOLDER_NONE; b = v->bindings[b].next) {
        const Fit fit = fit_of(v, b, read, span);
        if (fit <= best)
            continue;
        if (best < SAME_VALUE || v->bindings[first].command == v->bindings[b].command)
            first = b;
        best = fit;
    }
    check_read_is_bound(v, read, span, best);
    for (int32_t b = first; b != SOLDER_NONE; b = v->bindings[b].next)
        if (b == first || fit_of(v, b, read, span) == best)
            serve(v, b, time, span);
    return first == SOLDER_NONE ? SOLDER_NONE : v->bindings[first].command;
}

/* The first command of the group that stores that part of its own value, or SOLDER_NONE. */
static int32_t first_store(const Pairing *p, const Access *read, const OwnPart *part)
{
    const Verifier *v = p->v;
    for (int32_t b = p->facts->first_binding; b != SOLDER_NONE; b = v->bindings[b].next)
        if (v->bindings[b].stores == part->node &&
            (solder_bytes_within(v->graph, read->tensor, binding_at(v, b)->tensor) ||
             solder_bytes_within(v->graph, part->node, binding_at(v, b)->tensor)))
            return v->bindings[b].command;
    return SOLDER_NONE;
}

/* A kernel passes values along the graph's edges. If the group changes an operand's bytes behind
 * that edge, the new ones can only come through memory, from an earlier command. */
static void check_change_is_read_back(Pairing *p, uint32_t time, const OwnPart *part)
{
    Verifier *v = p->v;
    const Access *read = &v->accesses.at[time];
    if (part->node <= v->tensors[read->tensor].origin)
        return;
    const int32_t store = first_store(p, read, part);
    for (int32_t b = p->facts->first_binding; b != SOLDER_NONE; b = v->bindings[b].next) {
        if (store != SOLDER_NONE && v->bindings[b].command > store &&
            fit_of(v, b, read, part->span) != UNRELATED) {
            serve(v, b, time, part->span);
            return;
        }
    }
    const solder_fault fault =
        solder_fault_on_tensor(SOLDER_FAULT_EARLY_READ, p->facts->last_command, read->tensor);
    solder_report(v, with_other(with_span(fault, part->span), store, part->node),
                  "node %d changes it before node %d reads it, and no later command of their group "
                  "reads the change back",
                  part->node, read->node);
}

static int32_t later_of(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static void bind_reads(Pairing *p, solder_id node)
{
    Verifier *v = p->v;
    int32_t ready = SOLDER_NONE;
    for (uint32_t time = v->nodes[node].accesses.first; v->accesses.at[time].kind == READS;
         time++) {
        trace(p, &v->accesses.at[time]);
        for (uint32_t i = 0; i < p->outside.count; i++)
            ready = later_of(ready, bind_span(p, time, p->outside.at[i]));
        for (uint32_t i = 0; i < p->own.count; i++) {
            check_change_is_read_back(p, time, &p->own.at[i]);
            ready = later_of(ready, v->nodes[p->own.at[i].node].ready);
        }
    }
    v->nodes[node].ready = ready;
}

/* ---- Bindings that no outside byte called for ---- */

/* A group may read its own value back, but only once an earlier command has stored it. */
static void check_own_value_is_stored(Pairing *p, int32_t binding, const Access *read)
{
    Verifier *v = p->v;
    for (uint32_t i = 0; i < p->own.count; i++) {
        const int32_t store = first_store(p, read, &p->own.at[i]);
        if (store == SOLDER_NONE)
            solder_report_early_read(v, binding, p->own.at[i].span, p->facts->last_command, false);
        else if (store >= v->bindings[binding].command)
            solder_report_early_read(v, binding, p->own.at[i].span, store, true);
    }
}

/* The first of the group's reads that names the binding's value, or SOLDER_NONE. */
static int32_t find_namesake(const Pairing *p, int32_t binding)
{
    const Verifier *v = p->v;
    Fit best = SAME_BYTES;
    int32_t found = SOLDER_NONE;
    for (solder_id n = p->facts->first_member; n != SOLDER_NONE; n = v->nodes[n].next_member) {
        for (uint32_t time = v->nodes[n].accesses.first; v->accesses.at[time].kind == READS;
             time++) {
            const Access *read = &v->accesses.at[time];
            const Fit fit = fit_of(v, binding, read, span_of(&v->tensors[read->tensor]));
            if (fit > best) {
                best = fit;
                found = (int32_t)time;
            }
        }
    }
    return found;
}

static void bind_spare_read(Pairing *p, int32_t binding)
{
    Verifier *v = p->v;
    const int32_t time = find_namesake(p, binding);
    if (time == SOLDER_NONE)
        return;
    Access *read = &v->accesses.at[time];
    const Span span = span_of(&v->tensors[read->tensor]);
    const int32_t reader = storage_reader(v, binding, read, span);
    if (reader == SOLDER_NONE)
        return;
    trace(p, read);
    check_own_value_is_stored(p, reader, read);
    read->binding = reader;
    solder_verify_add_value(v, reader, (uint32_t)time, span);
}

/* ---- Whole groups ---- */

/* A command may leave a first draft of a value, if a later one of the group writes it again. */
static void check_inputs_come_first(Verifier *v, int32_t binding)
{
    const solder_id node = v->bindings[binding].stores;
    const int32_t ready = v->nodes[node].ready;
    if (ready <= v->bindings[binding].command)
        return;
    for (int32_t b = v->bindings[binding].next; b != SOLDER_NONE; b = v->bindings[b].next)
        if (binding_writes(v, b) && binding_at(v, b)->tensor == binding_at(v, binding)->tensor)
            return;
    const solder_fault fault = solder_fault_on_binding(v, SOLDER_FAULT_WRITE_ORDER, binding);
    solder_report(v, with_other(fault, ready, SOLDER_NONE),
                  "stores node %d before its inputs are read; command %d reads them", node, ready);
}

void solder_verify_reads(Verifier *v)
{
    Pairing p = {.v = v};
    for (; (uint32_t)p.group < v->plan->groups.count && !v->halted; p.group++) {
        p.facts = &v->groups[p.group];
        for (solder_id n = p.facts->first_member; n != SOLDER_NONE; n = v->nodes[n].next_member)
            bind_reads(&p, n);
        for (int32_t b = p.facts->first_binding; b != SOLDER_NONE; b = v->bindings[b].next) {
            if (v->bindings[b].stores != SOLDER_NONE)
                check_inputs_come_first(v, b);
            else if (!binding_writes(v, b) && !v->bindings[b].serves)
                bind_spare_read(&p, b);
        }
    }
}
