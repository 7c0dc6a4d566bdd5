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

static bool list_bound(Subject *subject)
{
    const solder_plan *plan = subject->outcome.plan;
    const size_t group = solder_outcome_group(&subject->outcome, subject->match);
    for (uint32_t i = 0; i < plan->commands.count; i++) {
        const solder_command *command = &plan->commands.at[i];
        for (size_t k = 0; command->group == group && k < command->bindings.count; k++) {
            const solder_binding *binding = solder_command_binding(command, k);
            const Bound bound = {binding->parameter, binding->tensor, i};
            if (bound.tensor != SOLDER_NONE &&
                !PUSH(&subject->outcome.pool, &subject->bound, bound))
                return false;
        }
    }
    return true;
}

/* The cases outlive the test that they come from. */
static const Answers *keep_answers(Pool *pool, const Answers *answers)
{
    Answers *copy = solder_pool_zeroed(pool, 1, sizeof *copy);
    for (uint32_t i = 0; copy && i < answers->count; i++)
        if (!PUSH(pool, copy, answers->at[i]))
            return NULL;
    return copy;
}

/* The rule plans alone and unplaced, so that each case differs from this plan by its change only.
 */
static bool find_subject(Subject *subject, Text *fault)
{
    if (!subject->question.answers ||
        !solder_outcome_plan(&subject->outcome, subject->graph, &subject->question, fault))
        return false;
    for (uint32_t i = 0; i < subject->outcome.events.count && !subject->match; i++)
        if (subject->outcome.events.at[i].outcome == SOLDER_FIRED)
            subject->match = &subject->outcome.events.at[i];
    return subject->match && list_bound(subject) &&
           solder_draft_open(&subject->draft, subject->graph, &subject->outcome.pool);
}

void solder_derive_cases(solder_session *session, const solder_graph *graph, const Answers *answers,
                         size_t rule, Text *fault)
{
    Subject subject = {
        .session = session,
        .question = {.suite = session->suite,
                     .rule = rule,
                     .answers = keep_answers(&session->pool, answers)},
        .claims = session->suite->claims[rule],
        .graph = graph,
        .tensors = graph->tensors.at,
    };
    if (find_subject(&subject, fault)) {
        solder_derive_hazards(&subject);
        solder_derive_domain(&subject);
    } else
        solder_say(fault, "cannot derive cases for %s\n",
                   solder_rules_name(session->suite->rules, rule));
    solder_outcome_release(&subject.outcome);
}
