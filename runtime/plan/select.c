#include "runtime/plan/select.h"

#include "runtime/base/error.h"

/* The ordering guard's opening budget, in edges followed. */
enum { OPENING_BUDGET = 1 << 16, BUDGET_PER_EDGE = 16 };

enum { RUNTIME_GUARDS = (1 << SOLDER_GUARD_DOMAIN) - 1 };

/* How long the lists were before a trial. */
typedef struct {
    uint32_t commands, bindings, scalars, scratch;
} Bookmark;

static Bookmark open_trial(Trial *trial, const Candidate *candidate)
{
    const solder_plan *plan = trial->plan;
    const uint32_t serial = ++trial->serial;
    const solder_id *covers = trial->covers = candidate_covers(candidate);
    trial->size = candidate_size(candidate);
    for (size_t i = trial->size; i-- > 0;)
        trial->marks[covers[i]] = serial;
    trial->ins.count = trial->outs.count = trial->passed = 0;
    trial->impossible = false;
    return (Bookmark){trial->commands.count, plan->bindings.count, plan->scalars.count,
                      plan->scratch.count};
}

static void withdraw(Trial *trial, Bookmark bookmark)
{
    trial->commands.count = bookmark.commands;
    trial->plan->bindings.count = bookmark.bindings;
    trial->plan->scalars.count = bookmark.scalars;
    trial->plan->scratch.count = bookmark.scratch;
    solder_ordering_withdraw(trial);
}

static bool accept(Selection *s, const solder_rule *rule, Bookmark bookmark)
{
    const Accepted accepted = {rule->name,
                               {bookmark.commands, s->trial.commands.count - bookmark.commands}};
    return solder_ordering_commit(&s->trial, (int32_t)s->accepted.count) &&
           PUSH(s->trial.units->pool, &s->accepted, accepted);
}

static solder_status try_candidate(Selection *s, const Candidate *candidate, solder_error *error)
{
    Trial *trial = &s->trial;
    const solder_rule *rule = candidate->rule->rule;
    const Bookmark bookmark = open_trial(trial, candidate);
    bool passed = rule->plan(&trial->group, candidate->form);
    if (trial->out_of_memory)
        return solder_fail_memory(error);
    if (passed && (trial->passed != RUNTIME_GUARDS || trial->commands.count == bookmark.commands))
        return solder_fail(error, SOLDER_MISMATCH,
                           "rule %s skips a guard or has no command: run `solder gen` again",
                           rule->name);
    if (passed && trial->impossible)
        passed = solder_refuse_domain(&trial->group, SOLDER_NONE, trial->covers[trial->size - 1]);

    if (s->options->observe)
        solder_report_trial(s, candidate, passed);
    if (passed)
        return accept(s, rule, bookmark) ? SOLDER_OK : solder_fail_memory(error);
    withdraw(trial, bookmark);
    return SOLDER_OK;
}

/* A candidate that has lost a node is tried only so that an observer learns why. */
static bool is_worth_trying(const Selection *s, const Candidate *candidate)
{
    const Node *nodes = s->trial.units->nodes;
    const solder_id *covers = candidate_covers(candidate);
    for (size_t i = 0, size = candidate_size(candidate); i < size; i++)
        if (nodes[covers[i]].group != SOLDER_NONE)
            return s->options->observe != NULL;
    return true;
}

static bool has_room(const Selection *s)
{
    return !s->options->limited || s->accepted.count < s->options->limit;
}

static solder_status try_tied(Selection *s, Candidate *tied, size_t count, solder_error *error)
{
    size_t live = 0;
    for (size_t i = 0; i < count; i++)
        if (is_worth_trying(s, &tied[i]))
            tied[live++] = tied[i];
    if (live > 1 && !solder_break_ties(s->trial.units->pool, tied, live))
        return solder_fail_memory(error);

    solder_status status = SOLDER_OK;
    for (size_t i = 0; i < live && status == SOLDER_OK && has_room(s); i++)
        if (i == 0 || is_worth_trying(s, &tied[i]))
            status = try_candidate(s, &tied[i], error);
    return status;
}

solder_status solder_select(Selection *selection, Units *units, solder_plan *plan,
                            const solder_scene *scene, const solder_plan_options *options,
                            Candidates *candidates, solder_error *error)
{
    *selection =
        (Selection){.trial = {.group = {*scene}, .units = units, .plan = plan}, .options = options};
    Trial *trial = &selection->trial;
    trial->move.budget = OPENING_BUDGET + (int64_t)units->flow.edges.count * BUDGET_PER_EDGE;
    trial->marks = solder_pool_zeroed(units->pool, plan->graph->tensors.count, sizeof(uint32_t));
    if (!trial->marks || !RESERVE(units->pool, &trial->ins, 1U))
        return solder_fail_memory(error);

    solder_status status = SOLDER_OK;
    for (uint32_t first = 0, end = 0; first < candidates->count && status == SOLDER_OK;
         first = end) {
        while (end < candidates->count && candidates->at[end].key == candidates->at[first].key)
            end++;
        status = try_tied(selection, &candidates->at[first], end - first, error);
    }
    return status;
}
