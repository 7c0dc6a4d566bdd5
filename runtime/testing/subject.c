/* What the families of derived cases share. */
#include "runtime/testing/derive.h"

#include <stdarg.h>

const char *solder_subject_name(const Subject *subject, solder_id tensor)
{
    const TensorDetails *details = &subject->graph->details.at[tensor];
    for (size_t slot = 0; !*details->name && slot < subject->match->value_count; slot++)
        if (subject->match->values[slot] == tensor)
            return subject->match->names[slot];
    return *details->name ? details->name : details->op_name;
}

bool solder_subject_covers(const Subject *subject, solder_id node)
{
    for (size_t i = 0; i < subject->match->cover_count; i++)
        if (subject->match->covers[i] == node)
            return true;
    return false;
}

static bool add_case(const Subject *subject, solder_graph *graph, Demand demand, const char *name)
{
    solder_session *session = subject->session;
    const solder_event *match = subject->match;
    const DraftTensor *tensors = subject->draft.tensors;
    DerivedCase *derived = solder_pool_alloc(&session->pool, 1, sizeof *derived);
    solder_id *values = solder_pool_alloc(&session->pool, match->value_count, sizeof *values);
    if (!derived || !values)
        return false;
    for (size_t slot = 0; slot < match->value_count; slot++)
        values[slot] =
            match->values[slot] == SOLDER_NONE ? SOLDER_NONE : tensors[match->values[slot]].built;
    *derived = (DerivedCase){.name = solder_pool_text(&session->pool, name),
                             .graph = graph,
                             .question = subject->question,
                             .values = values,
                             .scalars = solder_digest_scalars(&subject->outcome, match),
                             .demand = demand};
    derived->demand.value = tensors[demand.value].built;
    derived->question.placed = tensors[0].info.flags & SOLDER_PLACED;
    return derived->name && PUSH(&session->pool, &session->cases, derived);
}

void solder_offer_case(Subject *subject, Demand demand, const char *format, ...)
{
    char change[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(change, sizeof change, format, arguments);
    va_end(arguments);
    Text name = {0};
    solder_say(&name, "%s: %s",
               solder_rules_name(subject->question.suite->rules, subject->question.rule), change);

    solder_graph *graph;
    const solder_status status = solder_draft_build(&subject->draft, &graph);
    if (status == SOLDER_NO_MEMORY || (graph && !add_case(subject, graph, demand, name.at))) {
        subject->session->exhausted = true;
        solder_graph_destroy(graph);
    }
    solder_draft_reset(&subject->draft);
}
