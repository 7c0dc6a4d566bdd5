/* The outcome of a trial, as an observer sees it. */
#include "runtime/graph/window.h"
#include "runtime/plan/select.h"

static int32_t slot_of(const solder_event *event)
{
    for (size_t slot = 0; slot < event->value_count; slot++)
        if (event->values[slot] == event->node)
            return (int32_t)slot;
    return SOLDER_NONE;
}

/* The window through which the witness of an outside-reader refusal reads. */
static const solder_tensor *window_read(const Trial *trial)
{
    const Refusal *refusal = &trial->refusal;
    FOR_EACH_EDGE (edge, &trial->units->flow, refusal->node, AFTER)
        if (edge->node[AFTER] == refusal->witness && edge->tensor >= 0)
            return &trial->group.scene.tensors[edge->tensor];
    return &trial->group.scene.tensors[refusal->node];
}

/* Narrows the event's bytes to those of another window, which may be on another storage. */
static void narrow(solder_event *event, const solder_graph *graph, const solder_tensor *other)
{
    const TensorDetails *details = graph->details.at;
    const int64_t start = other->offset + details[other->base].address -
                          details[graph->tensors.at[event->node].base].address;
    if (start >= event->end_byte || start + other->bytes <= event->first_byte)
        return;
    if (start > event->first_byte)
        event->first_byte = start;
    if (start + other->bytes < event->end_byte)
        event->end_byte = start + other->bytes;
}

static void describe_refusal(solder_event *event, const Trial *trial)
{
    const solder_graph *graph = trial->group.scene.graph;
    const Refusal *refusal = &trial->refusal;
    event->outcome = refusal->over_budget ? SOLDER_OVER_BUDGET : SOLDER_REFUSED;
    event->guard = refusal->guard;
    event->site = refusal->site;
    event->node = refusal->node;
    event->witness = refusal->witness;
    event->kernel = refusal->kernel;
    event->why = refusal->why;
    event->slot = refusal->node == SOLDER_NONE ? SOLDER_NONE : slot_of(event);
    if (refusal->guard == SOLDER_GUARD_ORDERING && !refusal->over_budget) {
        event->cycle = trial->move.cycle.at;
        event->cycle_length = trial->move.cycle.count;
    }
    if (refusal->guard != SOLDER_GUARD_OUTSIDE_READER &&
        refusal->guard != SOLDER_GUARD_LOST_WRITE && refusal->guard != SOLDER_GUARD_OVERLAP)
        return;
    event->first_byte = graph->tensors.at[refusal->node].offset;
    event->end_byte = solder_window_end(&graph->tensors.at[refusal->node]);
    if (refusal->guard == SOLDER_GUARD_OUTSIDE_READER)
        narrow(event, graph, window_read(trial));
    if (refusal->guard == SOLDER_GUARD_OVERLAP)
        narrow(event, graph, &graph->tensors.at[refusal->witness]);
}

void solder_report_trial(const Selection *selection, const Candidate *candidate, bool fired)
{
    const Trial *trial = &selection->trial;
    solder_event event = {
        .size = sizeof event,
        .outcome = SOLDER_FIRED,
        .rule = candidate->rule->index,
        .site = SOLDER_NONE,
        .slot = SOLDER_NONE,
        .node = trial->covers[trial->size - 1],
        .witness = SOLDER_NONE,
        .covers = trial->covers,
        .cover_count = trial->size,
        .values = candidate_form(candidate),
        .names = candidate->rule->rule->slot_names,
        .value_count = candidate->rule->rule->slot_count,
    };
    if (!fired)
        describe_refusal(&event, trial);
    if (selection->search.explains == (event.outcome == SOLDER_REFUSED))
        selection->options->observe(selection->options->observer, &event);
}
