#include "gen/tools/explain/answer.h"

#include "gen/tools/explain/scene.h"

#include <stdlib.h>
#include <string.h>

/* How many kinds of miss are told of a rule that was named, and of how many rules at a node. */
enum { MOST_MISSES = 3 };

solder_id event_place(const solder_event *event)
{
    solder_id last = SOLDER_NONE;
    for (size_t i = 0; i < event->cover_count; i++)
        last = event->covers[i] > last ? event->covers[i] : last;
    return last;
}

static bool is_superseded(const Outcomes *outcomes, const solder_event *event)
{
    bool all_taken = true;
    for (size_t i = 0; i < event->cover_count; i++) {
        const solder_event *owner = outcomes->owners[event->covers[i]];
        all_taken &= owner && owner->rule != event->rule;
    }
    return event->outcome == SOLDER_REFUSED && (all_taken || event->guard == SOLDER_GUARD_COVERAGE);
}

static void add_event(const Inquiry *inquiry, EntryList *entries, solder_event *event)
{
    Arena *arena = inquiry->outcomes->arena;
    const Entry entry = {find_reason(inquiry->generated, inquiry->outcomes, event),
                         .is_superseded = is_superseded(inquiry->outcomes, event)};
    size_t i = 0;
    while (i < entries->count && (entries->at[i].is_superseded != entry.is_superseded ||
                                  strcmp(entries->at[i].reason.kind, entry.reason.kind) != 0))
        i++;
    if (i == entries->count)
        APPEND(arena, entries, entry);
    APPEND(arena, &entries->at[i].events, event);
}

static int compare(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

/* What is superseded comes last, and there the loss to a rival is the answer. */
static int by_interest(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    const solder_event *x = a->events.at[0], *y = b->events.at[0];
    const int order[] = {
        compare(a->is_superseded, b->is_superseded),
        compare(y->guard == SOLDER_GUARD_COVERAGE, x->guard == SOLDER_GUARD_COVERAGE),
        compare(y->cover_count, x->cover_count),
        x->outcome == SOLDER_MISSED ? y->site - x->site : 0,
        compare(b->events.count, a->events.count),
    };
    for (size_t i = 0; i < sizeof order / sizeof *order; i++)
        if (order[i] != 0)
            return order[i];
    return strcmp(a->reason.kind, b->reason.kind);
}

static void sort_entries(EntryList *entries)
{
    if (entries->count > 1)
        qsort(entries->at, entries->count, sizeof *entries->at, by_interest);
}

static bool graph_has(const solder_graph *graph, const Value *step)
{
    for (solder_id id = 0; (size_t)id < solder_graph_count(graph); id++)
        if (step_has_op(step, graph, id))
            return true;
    return false;
}

/* The nearest miss of a chain, if no run of its op is long enough; else NULL. */
static const char *find_short_chain(const Outcomes *outcomes, const Value *chain)
{
    const solder_graph *graph = outcomes->graph;
    const uint32_t sides = value_commutes(chain, chain->ops.at[0]) ? 2 : 1;
    int *lengths = arena_alloc(outcomes->arena, solder_graph_count(graph), sizeof *lengths);
    solder_id longest = 0;
    for (solder_id id = 0; (size_t)id < solder_graph_count(graph); id++) {
        if (!step_has_op(chain, graph, id))
            continue;
        const solder_tensor *link = tensor_at(graph, id);
        for (uint32_t i = 0; i < sides && i < link->src_count; i++)
            if (link->src[i] != SOLDER_NONE && lengths[link->src[i]] > lengths[id])
                lengths[id] = lengths[link->src[i]];
        if (++lengths[id] >= chain->fewest)
            return NULL;
        longest = lengths[id] > lengths[longest] ? id : longest;
    }
    return arena_format(
        outcomes->arena, "it needs a chain of at least %d, but the longest has %d and ends in %s",
        chain->fewest, lengths[longest], tensor_phrase(outcomes->arena, graph, longest));
}

static const char *find_lacking(const Outcomes *outcomes, const Rule *rule)
{
    for (size_t i = 0; i < rule->values.count; i++) {
        const Value *step = rule->values.at[i];
        if (step->present != ALWAYS || step->ops.count == 0 || step->kind == VALUE_VIEWS)
            continue;
        if (!graph_has(outcomes->graph, step))
            return arena_format(outcomes->arena, "the graph has no %s",
                                value_op_names(outcomes->arena, step));
        const char *shortfall = step->kind == VALUE_CHAIN ? find_short_chain(outcomes, step) : NULL;
        if (shortfall)
            return shortfall;
    }
    return NULL;
}

static const char *list_readers(const Outcomes *outcomes, solder_id node)
{
    enum { MOST_READERS = 4 };
    const solder_graph *graph = outcomes->graph;
    const char *list = NULL;
    size_t count = 0;
    for (solder_id id = node + 1; (size_t)id < solder_graph_count(graph); id++) {
        const solder_tensor *reader = tensor_at(graph, id);
        bool reads = false;
        for (uint32_t i = 0; i < reader->src_count; i++)
            reads |= reader->src[i] == node;
        if (reads && count++ < MOST_READERS)
            list = joined(outcomes->arena, list, ", ", tensor_phrase(outcomes->arena, graph, id));
    }
    return count > MOST_READERS ? joined(outcomes->arena, list, " ", "and more")
           : list               ? list
                                : "nothing";
}

static const char *why_unreached(const Outcomes *outcomes, const Rule *rule, solder_id node)
{
    Arena *arena = outcomes->arena;
    for (size_t i = 0; i < rule->values.count; i++) {
        const Value *step = rule->values.at[i];
        if (!step_has_op(step, outcomes->graph, node))
            continue;
        const Value *user = step->uses.count ? step->uses.at[0].user : NULL;
        while (user && user->kind == VALUE_EITHER)
            user = user->uses.count ? user->uses.at[0].user : NULL;
        return user ? arena_format(arena, "it needs %s to be read by %s, but it is read by %s",
                                   step->name, value_op_names(arena, user),
                                   list_readers(outcomes, node))
                    : "no search for the rest of its pattern led here";
    }
    return arena_format(arena, "none of its steps is %s", tensor_op(outcomes->graph, node));
}

/* A lone node of the right op is no near miss of a rule that has more to show. */
static void add_misses(const Inquiry *inquiry, const EventList *misses, Verdict *verdict)
{
    const Question *question = &inquiry->question;
    const bool has_matched = verdict->fired + verdict->refused > 0;
    if (has_matched && question->rule == ANY_RULE && question->node == SOLDER_NONE)
        return;
    EntryList entries = {0};
    for (size_t i = 0; i < misses->count; i++)
        if (!outcomes_account_for(inquiry->outcomes, misses->at[i]) &&
            (!has_matched || misses->at[i]->cover_count > 1))
            add_event(inquiry, &entries, misses->at[i]);
    sort_entries(&entries);
    const bool is_broad = question->rule == ANY_RULE || question->node != SOLDER_NONE;
    for (size_t i = 0; i < entries.count && i < (is_broad ? 1 : MOST_MISSES); i++)
        APPEND(inquiry->outcomes->arena, &verdict->entries, entries.at[i]);
}

static EventList *split_by_rule(const Inquiry *inquiry, const EventList *events)
{
    Arena *arena = inquiry->outcomes->arena;
    EventList *lists = arena_alloc(arena, inquiry->generated->program->rules.count, sizeof *lists);
    for (size_t i = 0; i < events->count; i++)
        if (inquiry_concerns(inquiry, events->at[i]))
            APPEND(arena, &lists[events->at[i]->rule], events->at[i]);
    return lists;
}

static Verdict judge(const Inquiry *inquiry, size_t rule, size_t fired, const EventList *refusals,
                     const EventList *misses)
{
    const Question *question = &inquiry->question;
    Verdict verdict = {inquiry->generated->program->rules.at[rule], fired,
                       .refused = refusals->count};
    if (question->disabled[rule])
        verdict.remark = "it is disabled";
    else if (fired + refusals->count == 0 && question->node == SOLDER_NONE)
        verdict.remark = find_lacking(inquiry->outcomes, verdict.rule);
    if (verdict.remark && question->rule == ANY_RULE)
        return verdict;
    for (size_t i = 0; i < refusals->count; i++)
        add_event(inquiry, &verdict.entries, refusals->at[i]);
    sort_entries(&verdict.entries);
    add_misses(inquiry, misses, &verdict);
    if (!verdict.remark && fired + verdict.entries.count == 0)
        verdict.remark = question->node != SOLDER_NONE && question->rule == rule
                             ? why_unreached(inquiry->outcomes, verdict.rule, question->node)
                             : "the graph has its ops, but nowhere in its pattern";
    return verdict;
}

static size_t nearness(const Verdict *verdict)
{
    return verdict->entries.count ? verdict->entries.at[0].events.at[0]->cover_count : 0;
}

static int by_nearness(const void *left, const void *right)
{
    const Verdict *a = left, *b = right;
    const int order[] = {compare(b->fired, a->fired), compare(b->refused > 0, a->refused > 0),
                         compare(nearness(b), nearness(a))};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++)
        if (order[i] != 0)
            return order[i];
    return strcmp(a->rule->syntax->name.text, b->rule->syntax->name.text);
}

/* Of the rules that only missed a node, the nearest few; and only those that came near to doing
 * better than the group that has it. */
static void keep_nearest(Answer *answer)
{
    const solder_event *owner = answer->outcomes->owners[answer->question.node];
    size_t kept = 0, misses = 0;
    for (size_t i = 0; i < answer->verdicts.count; i++) {
        const Verdict verdict = answer->verdicts.at[i];
        if (verdict.fired + verdict.refused > 0 ||
            (nearness(&verdict) > (owner ? owner->cover_count : 0) && misses++ < MOST_MISSES))
            answer->verdicts.at[kept++] = verdict;
    }
    answer->verdicts.count = kept;
}

Answer answer_inquiry(const Inquiry *inquiry)
{
    const Outcomes *outcomes = inquiry->outcomes;
    const Question question = inquiry->question;
    const EventList *fired = split_by_rule(inquiry, &outcomes->fired);
    const EventList *refused = split_by_rule(inquiry, &outcomes->refused);
    const EventList *missed = split_by_rule(inquiry, &inquiry->misses);
    Answer answer = {outcomes, .question = question};
    for (size_t i = 0; i < inquiry->generated->program->rules.count; i++)
        if (question.rule == ANY_RULE || question.rule == i)
            APPEND(outcomes->arena, &answer.verdicts,
                   judge(inquiry, i, fired[i].count, &refused[i], &missed[i]));
    if (answer.verdicts.count > 1)
        qsort(answer.verdicts.at, answer.verdicts.count, sizeof(Verdict), by_nearness);
    if (question.node != SOLDER_NONE && question.rule == ANY_RULE)
        keep_nearest(&answer);
    return answer;
}
