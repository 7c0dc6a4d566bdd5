#include "runtime/testing/coverage.h"

#include "runtime/graph/plan.h"
#include "runtime/testing/report.h"

bool solder_coverage_begin(solder_session *session)
{
    const solder_suite *suite = session->suite;
    session->reached = solder_pool_zeroed(&session->pool, suite->rules->count + 1, sizeof(bool *));
    for (size_t rule = 0; session->reached && rule < suite->rules->count; rule++) {
        size_t goals = 0;
        while (suite->claims[rule]->goals[goals].unreached)
            goals++;
        session->reached[rule] = solder_pool_zeroed(&session->pool, goals + 1, sizeof(bool));
        if (!session->reached[rule])
            return false;
    }
    return session->reached != NULL;
}

static bool emits(const Outcome *outcome, const solder_event *fired, const char *kernel)
{
    const size_t group = solder_outcome_group(outcome, fired);
    for (size_t i = 0; i < solder_plan_count(outcome->plan); i++) {
        const solder_command *command = solder_plan_at(outcome->plan, i);
        if (command->group == group && !strcmp(command->kernel_name, kernel))
            return true;
    }
    return false;
}

static bool reaches(const Outcome *outcome, const solder_event *event, const solder_goal *goal)
{
    const solder_test_site *sites = outcome->suite->claims[event->rule]->sites;
    if (goal->kind == SOLDER_GOAL_CONDITION)
        return event->site != SOLDER_NONE && sites[event->site].condition == goal->number;
    if (event->outcome != SOLDER_FIRED)
        return false;
    if (goal->kind == SOLDER_GOAL_RULE)
        return true;
    if (goal->kind == SOLDER_GOAL_KERNEL)
        return emits(outcome, event, goal->name);

    const solder_id value = solder_event_value(event, goal->name);
    if (goal->kind == SOLDER_GOAL_OP)
        return value != SOLDER_NONE && outcome->plan->graph->tensors.at[value].op == goal->number;
    return (value != SOLDER_NONE) == (goal->kind == SOLDER_GOAL_WITH);
}

void solder_coverage_mark(solder_session *session, const Outcome *outcome, bool derived)
{
    for (uint32_t i = 0; i < outcome->events.count; i++) {
        const solder_event *event = &outcome->events.at[i];
        const solder_goal *goals = session->suite->claims[event->rule]->goals;
        bool *reached = session->reached[event->rule];
        for (size_t goal = 0; goals[goal].unreached; goal++)
            if (!reached[goal] && (!derived || goals[goal].kind == SOLDER_GOAL_CONDITION))
                reached[goal] = reaches(outcome, event, &goals[goal]);
    }
}

typedef struct {
    size_t reached, all;
} Share;

size_t solder_coverage_print(const solder_session *session, FILE *out, const char *margin)
{
    Share rules = {0};
    Share options = {0};
    Share conditions = {0};
    for (size_t rule = 0; rule < session->suite->rules->count; rule++) {
        const solder_rule_claims *claims = session->suite->claims[rule];
        const bool *reached = session->reached[rule];
        for (size_t i = 0; claims->goals[i].unreached; i++) {
            const solder_goal *goal = &claims->goals[i];
            Share *share = goal->kind == SOLDER_GOAL_RULE        ? &rules
                           : goal->kind == SOLDER_GOAL_CONDITION ? &conditions
                                                                 : &options;
            share->all++;
            share->reached += reached[i];
            if (reached[i] || (i > 0 && !reached[0]))
                continue;
            Text line = {0};
            solder_say(&line, "%s:%d: untested: %s", claims->file, goal->line, goal->unreached);
            solder_print_lines(out, margin, line.at);
        }
    }
    fprintf(out, "%sreached %zu of %zu rules, %zu of %zu options, %zu of %zu conditions\n", margin,
            rules.reached, rules.all, options.reached, options.all, conditions.reached,
            conditions.all);
    return rules.all + options.all + conditions.all - rules.reached - options.reached -
           conditions.reached;
}
