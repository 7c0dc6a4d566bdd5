#include "gen/tools/plan/pictures/survey.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Events of one rule with the same key are of one kind. */
typedef struct {
    const char *key;
    Kind kind;
} KeyedEvent;
typedef LIST(KeyedEvent) KeyedEventList;

static int by_place(const Kind *a, const Kind *b)
{
    return a->first->covers[0] - b->first->covers[0];
}

static int by_key(const void *left, const void *right)
{
    const KeyedEvent *a = left, *b = right;
    const int order = strcmp(a->key, b->key);
    return order != 0 ? order : by_place(&a->kind, &b->kind);
}

static int by_count(const void *left, const void *right)
{
    const Kind *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : by_place(a, b);
}

static int by_activity(const void *left, const void *right)
{
    const RuleSurvey *a = left, *b = right;
    if (a->fired != b->fired)
        return a->fired < b->fired ? 1 : -1;
    if (a->refused != b->refused)
        return a->refused < b->refused ? 1 : -1;
    return strcmp(a->name, b->name);
}

static KindList kinds_of(Arena *arena, KeyedEventList events)
{
    KindList kinds = {arena_alloc(arena, events.count, sizeof(Kind)), 0};
    if (events.count == 0)
        return kinds;
    qsort(events.at, events.count, sizeof *events.at, by_key);
    for (size_t i = 0; i < events.count; i++) {
        if (i == 0 || strcmp(events.at[i].key, events.at[i - 1].key) != 0)
            kinds.at[kinds.count++] = events.at[i].kind;
        kinds.at[kinds.count - 1].count++;
    }
    qsort(kinds.at, kinds.count, sizeof *kinds.at, by_count);
    return kinds;
}

static void survey_fires(const PlanIndex *index, const Outcomes *outcomes, RuleSurvey *rules)
{
    const size_t count = solder_rules_count(outcomes->rules);
    KeyedEventList *events = arena_alloc(index->arena, count, sizeof *events);
    for (size_t i = 0; i < outcomes->fired.count; i++) {
        const solder_event *event = outcomes->fired.at[i];
        const uint64_t identity = group_identity_hash(index, index->nodes[event->covers[0]].group);
        APPEND(index->arena, &events[event->rule],
               (KeyedEvent){arena_format(index->arena, "%" PRIx64, identity), {.first = event}});
        rules[event->rule].fired++;
        rules[event->rule].nodes += event->cover_count;
    }
    for (size_t i = 0; i < solder_plan_count(index->plan); i++) {
        const solder_id node = solder_command_node_id(solder_plan_at(index->plan, i));
        if (outcomes->owners[node])
            rules[outcomes->owners[node]->rule].commands++;
    }
    for (size_t i = 0; i < count; i++)
        rules[i].groups = kinds_of(index->arena, events[i]);
}

static void survey_refusals(const Generated *generated, const Outcomes *outcomes, RuleSurvey *rules)
{
    const size_t count = solder_rules_count(outcomes->rules);
    KeyedEventList *events = arena_alloc(outcomes->arena, count, sizeof *events);
    for (size_t i = 0; i < outcomes->refused.count; i++) {
        const solder_event *event = outcomes->refused.at[i];
        const Reason reason = find_reason(generated, outcomes, event);
        APPEND(outcomes->arena, &events[event->rule],
               (KeyedEvent){reason.kind, {.first = event, .reason = reason}});
        rules[event->rule].refused++;
        rules[event->rule].refused_by[event->guard]++;
    }
    for (size_t i = 0; i < count; i++)
        rules[i].refusals = kinds_of(outcomes->arena, events[i]);
}

const RuleSurvey *survey_rules(const PlanIndex *index, const Generated *generated,
                               const Outcomes *outcomes)
{
    const size_t count = solder_rules_count(outcomes->rules);
    RuleSurvey *rules = arena_alloc(index->arena, count, sizeof *rules);
    for (size_t i = 0; i < count; i++)
        rules[i] = (RuleSurvey){.rule = i, .name = solder_rules_name(outcomes->rules, i)};
    survey_fires(index, outcomes, rules);
    survey_refusals(generated, outcomes, rules);
    qsort(rules, count, sizeof *rules, by_activity);
    return rules;
}
