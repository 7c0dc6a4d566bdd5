#include "runtime/testing/outcome.h"

#include <solder/verify.h>
#include <string.h>

static bool has_miss(const Outcome *outcome, const solder_event *miss)
{
    for (uint32_t i = 0; i < outcome->events.count; i++) {
        const solder_event *event = &outcome->events.at[i];
        if (event->outcome == SOLDER_MISSED && event->rule == miss->rule &&
            event->site == miss->site)
            return true;
    }
    return false;
}

static const solder_id *keep_ids(Outcome *outcome, const solder_id *ids, size_t count)
{
    const solder_id *copy =
        count ? solder_pool_copy(&outcome->pool, ids, count * sizeof *ids) : NULL;
    outcome->exhausted |= count && !copy;
    return copy;
}

static void record(void *observer, const solder_event *event)
{
    Outcome *outcome = observer;
    if (event->outcome == SOLDER_MISSED && has_miss(outcome, event))
        return;
    solder_event copy = *event;
    copy.covers = keep_ids(outcome, event->covers, event->cover_count);
    copy.values = keep_ids(outcome, event->values, event->value_count);
    copy.cycle = keep_ids(outcome, event->cycle, event->cycle_length);
    outcome->exhausted |= !PUSH(&outcome->pool, &outcome->events, copy);
}

static solder_status plan_graph(Outcome *outcome, const solder_graph *graph,
                                const Question *question, solder_error *error)
{
    const solder_suite *suite = question->suite;
    solder_planner *planner = NULL;
    solder_status status = solder_planner_create(suite->rules, NULL, &planner, error);
    if (status != SOLDER_OK)
        return status;
    for (size_t rule = 0; rule < suite->rules->count; rule++)
        if (question->file ? strcmp(question->file, suite->claims[rule]->file) != 0
                           : rule != question->rule)
            solder_planner_enable(planner, solder_rules_name(suite->rules, rule), false);

    const solder_plan_options options = {.size = sizeof options,
                                         .placed = question->placed,
                                         .host = (void *)question->answers,
                                         .observe = record,
                                         .observer = outcome};
    status = solder_planner_plan(planner, graph, &options, &outcome->plan, error);
    solder_planner_destroy(planner);
    return outcome->exhausted ? solder_fail_memory(error) : status;
}

int64_t solder_test_extern(void *host, const char *name)
{
    const Answers *answers = host;
    for (uint32_t i = 0; i < answers->count; i++)
        if (!strcmp(answers->at[i].name, name))
            return answers->at[i].answer;
    return 1;
}

bool solder_outcome_plan(Outcome *outcome, const solder_graph *graph, const Question *question,
                         Text *fault)
{
    solder_error error;
    *outcome = (Outcome){.pool = solder_pool(NULL), .suite = question->suite};
    if (plan_graph(outcome, graph, question, &error) != SOLDER_OK)
        solder_say(fault, "planning failed: %s\n", error.message);
    else if (solder_verify(outcome->plan, NULL, NULL, &error) != SOLDER_OK)
        solder_say(fault, "the verifier rejects the plan: %s\n", error.message);
    else
        return true;
    return false;
}

void solder_outcome_release(Outcome *outcome)
{
    solder_plan_destroy(outcome->plan);
    solder_pool_release(&outcome->pool);
}

size_t solder_outcome_count(const Outcome *outcome, size_t rule, solder_outcome kind)
{
    size_t count = 0;
    for (uint32_t i = 0; i < outcome->events.count; i++)
        count += outcome->events.at[i].rule == rule && outcome->events.at[i].outcome == kind;
    return count;
}

size_t solder_outcome_group(const Outcome *outcome, const solder_event *fired)
{
    size_t group = 0;
    size_t count;
    while (*solder_plan_group_covers(outcome->plan, group, &count) != fired->covers[0])
        group++;
    return group;
}

solder_id solder_event_value(const solder_event *event, const char *name)
{
    for (size_t slot = 0; slot < event->value_count; slot++)
        if (!strcmp(event->names[slot], name))
            return event->values[slot];
    return SOLDER_NONE;
}

static void say_site(Text *text, const Outcome *outcome, const solder_event *event,
                     const char *joint)
{
    if (event->site == SOLDER_NONE)
        return;
    const solder_test_site *site = &outcome->suite->claims[event->rule]->sites[event->site];
    solder_say(text, " at line %d%s %s", site->line, joint, site->text);
}

static void say_domain(Text *text, const Outcome *outcome, const solder_event *event)
{
    const solder_graph *graph = solder_plan_graph(outcome->plan);
    solder_tensor_info info = {.size = sizeof info};
    if (event->node != SOLDER_NONE) {
        solder_graph_get(graph, event->node, &info);
        solder_say(text, ", of type %s,",
                   solder_dialect_type_name(solder_graph_dialect(graph), info.type));
    }
    solder_say(text, " fails the check");
    say_site(text, outcome, event, ", where the rule assumes that");
}

static void say_refusal(Text *text, const Outcome *outcome, const solder_event *event)
{
    static const char *const links[SOLDER_GUARD_COUNT] = {
        [SOLDER_GUARD_OUTSIDE_READER] = "is also read by",
        [SOLDER_GUARD_LOST_WRITE] = "has no 'out' for its write to",
        [SOLDER_GUARD_WIRING] = "would find the wrong bytes in",
        [SOLDER_GUARD_COVERAGE] = "belongs to the group that ends at",
        [SOLDER_GUARD_ORDERING] = "waits for its own group, by way of",
        [SOLDER_GUARD_OVERLAP] = "shares bytes with",
    };
    const solder_graph *graph = solder_plan_graph(outcome->plan);
    solder_say(text, "refused %s: ", solder_guard_name(event->guard));
    if (event->node != SOLDER_NONE)
        solder_say_tensor(text, graph, event->node);
    if (event->guard == SOLDER_GUARD_DOMAIN) {
        say_domain(text, outcome, event);
    } else if (event->witness != SOLDER_NONE) {
        solder_say(text, " %s ", links[event->guard]);
        solder_say_tensor(text, graph, event->witness);
    } else if (event->guard == SOLDER_GUARD_OUTSIDE_READER)
        solder_say(text, " is an output");
}

/* "refused outside-reader: n (rms_norm) is an output" */
static void say_event(Text *text, const Outcome *outcome, const solder_event *event)
{
    if (event->outcome == SOLDER_REFUSED)
        say_refusal(text, outcome, event);
    else if (event->outcome == SOLDER_OVER_BUDGET)
        solder_say(text, "ran out of its budget for searching");
    else if (event->outcome == SOLDER_MISSED) {
        solder_say(text, "did not match; it got as far as the check");
        say_site(text, outcome, event, ":");
    }
    for (size_t i = 0; event->outcome == SOLDER_FIRED && i < event->cover_count; i++) {
        solder_say(text, i ? ", " : "fired on ");
        solder_say_tensor(text, solder_plan_graph(outcome->plan), event->covers[i]);
    }
}

static void say_line(Text *text, const Outcome *outcome, const solder_event *event)
{
    solder_say(text, "    %s ", solder_rules_name(outcome->suite->rules, event->rule));
    say_event(text, outcome, event);
    solder_say(text, "\n");
}

void solder_say_rule(Text *text, const Outcome *outcome, size_t rule)
{
    enum { MOST_LINES = 4 };
    const solder_event *nearest = NULL;
    size_t matches = 0;
    for (uint32_t i = 0; i < outcome->events.count; i++) {
        const solder_event *event = &outcome->events.at[i];
        if (event->rule != rule)
            continue;
        if (event->outcome != SOLDER_MISSED && ++matches <= MOST_LINES)
            say_line(text, outcome, event);
        if (event->outcome == SOLDER_MISSED && (!nearest || event->site > nearest->site))
            nearest = event;
    }
    if (matches > MOST_LINES)
        solder_say(text, "    and %zu more matches\n", matches - MOST_LINES);
    else if (matches == 0 && nearest)
        say_line(text, outcome, nearest);
    else if (matches == 0)
        solder_say(text, "    %s did not match\n", solder_rules_name(outcome->suite->rules, rule));
}
