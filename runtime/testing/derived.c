#include "runtime/testing/derived.h"

#include "runtime/graph/plan.h"
#include "runtime/testing/coverage.h"

int64_t solder_stored_bytes(const Outcome *outcome, const solder_event *fired, solder_id node)
{
    const solder_plan *plan = outcome->plan;
    const size_t group = solder_outcome_group(outcome, fired);
    int64_t bytes = 0;
    for (uint32_t i = 0; i < plan->commands.count; i++) {
        const solder_command *command = &plan->commands.at[i];
        for (size_t k = 0; command->group == group && k < command->bindings.count; k++) {
            const solder_binding *binding = solder_command_binding(command, k);
            if (binding->parameter->access == SOLDER_WRITE && binding->tensor != SOLDER_NONE &&
                plan->graph->tensors.at[binding->tensor].origin == node)
                bytes += plan->graph->tensors.at[binding->tensor].bytes;
        }
    }
    return bytes;
}

uint64_t solder_digest_scalars(const Outcome *outcome, const solder_event *fired)
{
    const solder_plan *plan = outcome->plan;
    const size_t group = solder_outcome_group(outcome, fired);
    uint64_t digest = 0;
    for (uint32_t i = 0; i < plan->commands.count; i++) {
        const solder_command *command = &plan->commands.at[i];
        for (size_t k = 0; command->group == group && k < command->scalars.count; k++)
            digest =
                digest * 31 + (uint64_t)plan->scalars.at[command->scalars.first + k].value.integer;
    }
    return digest;
}

static const solder_event *find_match(const Outcome *outcome, const DerivedCase *derived)
{
    for (uint32_t i = 0; i < outcome->events.count; i++) {
        const solder_event *event = &outcome->events.at[i];
        if ((event->outcome == SOLDER_FIRED || event->outcome == SOLDER_REFUSED) &&
            !memcmp(event->values, derived->values, event->value_count * sizeof *event->values))
            return event;
    }
    return NULL;
}

static bool is_met(const DerivedCase *derived, const Outcome *outcome, const solder_event *match)
{
    const Demand *demand = &derived->demand;
    if (!match)
        return demand->may_miss;
    if (match->outcome == SOLDER_REFUSED)
        /* A change that a condition can see may also let another form of the rule win. */
        return demand->guards >> match->guard & 1U ||
               (demand->may_miss && match->guard == SOLDER_GUARD_COVERAGE);
    if (demand->unless_stored)
        return solder_stored_bytes(outcome, match, demand->value) >=
               solder_graph_bytes(derived->graph, demand->value);
    if (demand->unless_passed)
        return solder_digest_scalars(outcome, match) != derived->scalars;
    return demand->guards == 0;
}

static void say_demand(Text *text, const DerivedCase *derived)
{
    const Demand *demand = &derived->demand;
    solder_say(text, "expected %s to %s",
               solder_rules_name(derived->question.suite->rules, derived->question.rule),
               demand->guards ? "be refused" : "fire");
    for (unsigned guard = 0; guard < SOLDER_GUARD_COUNT; guard++)
        if (demand->guards >> guard & 1U)
            solder_say(text, "%s %s", demand->guards & ((1U << guard) - 1) ? " or" : "",
                       solder_guard_name((solder_guard)guard));
    if (demand->unless_stored)
        solder_say(text, ", or to store the value");
    if (demand->unless_passed)
        solder_say(text, ", or to pass the new value");
}

void solder_test_derived(solder_session *session, int index)
{
    const DerivedCase *derived = session->cases.at[index];
    Outcome outcome;
    Text failure = {0};
    if (solder_outcome_plan(&outcome, derived->graph, &derived->question, &failure) &&
        !is_met(derived, &outcome, find_match(&outcome, derived))) {
        say_demand(&failure, derived);
        solder_say(&failure, ", but\n");
        solder_say_rule(&failure, &outcome, derived->question.rule);
    }
    if (failure.length == 0)
        solder_coverage_mark(session, &outcome, true);
    solder_outcome_release(&outcome);
    ck_assert_msg(failure.length == 0, "%s:%d: %s", session->current->file, session->current->line,
                  failure.at);
}
