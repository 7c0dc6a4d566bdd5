#include "runtime/testing/derive.h"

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
