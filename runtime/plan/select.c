#include "runtime/plan/select.h"

#include "runtime/base/error.h"

/* The ordering guard's opening budget, in edges followed. */
enum { OPENING_BUDGET = 1 << 16, BUDGET_PER_EDGE = 16 };

enum { RUNTIME_GUARDS = (1 << SOLDER_GUARD_DOMAIN) - 1 };

/* How long the plan's lists were before a trial. */
typedef struct {
    uint32_t bindings, scalars, scratch;
} Bookmark;

static Bookmark open_trial(Trial *trial, const Candidate *candidate)
{
    const solder_plan *plan = trial->plan;
    const uint32_t serial = trial->serial += ROLE_COUNT;
    const solder_id *covers = trial->covers = candidate->covers;
    trial->size = candidate->size;
    for (size_t i = trial->size; i-- > 0;)
        trial->marks[covers[i]] = serial + COVERED;
    trial->first_command = trial->commands.count;
    trial->ins.count = trial->outs.count = trial->passed = 0;
    trial->impossible = trial->has_encodings = false;
    return (Bookmark){plan->bindings.count, plan->scalars.count, plan->scratch.count};
}

static void withdraw(Trial *trial, Bookmark bookmark)
{
    trial->commands.count = trial->first_command;
    trial->plan->bindings.count = bookmark.bindings;
    trial->plan->scalars.count = bookmark.scalars;
    trial->plan->scratch.count = bookmark.scratch;
    solder_ordering_withdraw(trial);
}

/* Each command's bindings and scalars end where the next one's begin. */
static void close_commands(Trial *trial)
{
    uint32_t bindings = trial->plan->bindings.count;
    uint32_t scalars = trial->plan->scalars.count;
    for (uint32_t i = trial->commands.count; i-- > trial->first_command;) {
        solder_command *command = &trial->commands.at[i];
        command->bindings.count = bindings - command->bindings.first;
        command->scalars.count = scalars - command->scalars.first;
        bindings = command->bindings.first;
        scalars = command->scalars.first;
    }
}

static bool accept(Selection *s, const Candidate *candidate)
{
    if (s->aim == TO_PLAN)
        solder_search_retire(&s->search, candidate);
    const uint32_t first = s->trial.first_command;
    const Accepted accepted = {candidate->rule->rule->name,
                               {first, s->trial.commands.count - first},
                               s->trial.has_encodings};
    return solder_ordering_commit(&s->trial, (int32_t)s->accepted.count) &&
           PUSH(s->trial.units->pool, &s->accepted, accepted);
}

static solder_status try_candidate(Selection *s, const Candidate *candidate, solder_error *error)
{
    Trial *trial = &s->trial;
    const solder_rule *rule = candidate->rule->rule;
    const Bookmark bookmark = open_trial(trial, candidate);
    bool passed = rule->plan(&trial->group, candidate_form(candidate));
    if (trial->out_of_memory)
        return solder_fail_memory(error);
    if (passed &&
        (trial->passed != RUNTIME_GUARDS || trial->commands.count == trial->first_command))
        return solder_fail(error, SOLDER_MISMATCH,
                           "rule %s skips a guard or has no command: run `solder gen` again",
                           rule->name);
    if (passed && trial->impossible)
        passed = solder_refuse_domain(&trial->group, SOLDER_NONE, trial->covers[trial->size - 1]);
    if (passed)
        close_commands(trial);
#ifndef SOLDER_WITHOUT_PROVIDERS
    if (passed && s->options->provider) {
        passed = solder_ask_providers(s, rule->name);
        if (trial->out_of_memory)
            return solder_fail_memory(error);
    }
#endif

#ifndef SOLDER_WITHOUT_OBSERVERS
    if (s->options->observe)
        solder_report_trial(s, candidate, passed);
#endif
    if (passed)
        return accept(s, candidate) ? SOLDER_OK : solder_fail_memory(error);
    withdraw(trial, bookmark);
    return SOLDER_OK;
}

static solder_status sketch_candidate(Selection *s, const Candidate *candidate, solder_error *error)
{
    Trial *trial = &s->trial;
    if (!RESERVE(trial->units->pool, &s->tried, candidate->size + 1))
        return solder_fail_memory(error);
    bool is_free = true;
    for (uint32_t i = 0; i < candidate->size; i++) {
        s->tried.at[s->tried.count++] = candidate->covers[i];
        is_free &= trial->units->nodes[candidate->covers[i]].group == SOLDER_NONE;
    }
    s->tried.at[s->tried.count++] = is_free ? WAS_FREE : WAS_TAKEN;
    if (!is_free)
        return SOLDER_OK;
    open_trial(trial, candidate);
    const bool passed =
        solder_guard_coverage(&trial->group) && solder_guard_ordering(&trial->group);
    return trial->out_of_memory || (passed && !accept(s, candidate)) ? solder_fail_memory(error)
                                                                     : SOLDER_OK;
}

/* Nodes are retired only for a plan. */
static bool is_unretired(const CandidateSearch *search, const Candidate *candidate)
{
    const solder_op *op = search->op;
    for (const solder_id *id = candidate->covers, *end = id + candidate->size; id < end; id++)
        if (op[*id] == SOLDER_OP_LEAF)
            return false;
    return true;
}

static bool has_room(const Selection *s)
{
    return !s->options->limited || s->accepted.count < s->options->limit;
}

/* Tries, best first, all the waiting candidates that cover more than `size` nodes. */
static solder_status try_larger(Selection *s, uint32_t size, solder_error *error)
{
    CandidateSearch *search = &s->search;
    for (const Candidate *next; (next = solder_search_take(search, size));) {
        for (; next && has_room(s); next = next->next) {
            if (!is_unretired(search, next))
                continue;
            const solder_status status = s->aim == TO_OUTLINE ? sketch_candidate(s, next, error)
                                                              : try_candidate(s, next, error);
            if (status != SOLDER_OK)
                return status;
        }
    }
    return SOLDER_OK;
}

/* A rule is matched only when its largest form would be the next in rank, by which time better
 * groups have taken most of the nodes that it would be tried at. */
static solder_status try_rules(Selection *s, solder_error *error)
{
    CandidateSearch *search = &s->search;
    int32_t priority = 0;
    for (const RankedRule *next; (next = solder_search_next_rule(search));) {
        const uint32_t size = next->rule->priority == priority ? next->rule->step_count : 0;
        const solder_status status =
            search->largest > size ? try_larger(s, size, error) : SOLDER_OK;
        if (status != SOLDER_OK || !has_room(s))
            return status;
        if (!solder_search_match(search, next))
            return solder_fail_memory(error);
        priority = next->rule->priority;
    }
    return try_larger(s, 0, error);
}

/* Enough for most graphs, so that the lists seldom move. */
static bool reserve(Selection *s)
{
    Trial *trial = &s->trial;
    solder_plan *plan = trial->plan;
    const uint32_t nodes = plan->graph->compute_count;
    return RESERVE(&plan->pool, &plan->bindings, (size_t)nodes * 3) &&
           RESERVE(&plan->pool, &plan->scalars, (size_t)nodes * 10) &&
           RESERVE(trial->units->pool, &trial->commands, nodes / 3) &&
           RESERVE(trial->units->pool, &s->accepted, nodes / 3) &&
           RESERVE(trial->units->pool, &trial->ins, 1U);
}

solder_status solder_select(Selection *selection, Units *units, solder_plan *plan,
                            const solder_planner *planner, const solder_plan_options *options,
                            Aim aim, solder_error *error)
{
    const solder_graph *graph = plan->graph;
    const solder_scene scene = {graph->tensors.at, graph, graph->release, options->host};
    Trial *trial = &selection->trial;
    *selection = (Selection){
        .trial = {.group = {scene}, .units = units, .plan = plan}, .options = options, .aim = aim};
    trial->move.budget = OPENING_BUDGET + (int64_t)units->flow.edges.count * BUDGET_PER_EDGE;
    trial->marks = solder_pool_zeroed(units->pool, graph->tensors.count, sizeof *trial->marks);
    if (!trial->marks || (aim != TO_OUTLINE && !reserve(selection)))
        return solder_fail_memory(error);

    CandidateSearch *search = &selection->search;
    const solder_status status =
        solder_search_open(search, planner, &scene, &units->flow, options, aim == TO_EXPLAIN)
            ? try_rules(selection, error)
            : solder_fail_memory(error);
    solder_pool_release(&search->pool);
    return status;
}
