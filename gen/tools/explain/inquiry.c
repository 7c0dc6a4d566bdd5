#include "gen/tools/explain/inquiry.h"

#include "gen/tools/explain/scene.h"

Inquiry *inquiry_new(const Generated *generated, Outcomes *outcomes, Question question)
{
    Inquiry *inquiry = NEW(outcomes->arena, Inquiry);
    *inquiry = (Inquiry){.generated = generated, .question = question, .outcomes = outcomes};
    inquiry->slots =
        arena_alloc(outcomes->arena, generated->program->rules.count, sizeof *inquiry->slots);
    return inquiry;
}

/* A node that the search only stumbled on is of interest to one who names the rule. */
bool inquiry_concerns(const Inquiry *inquiry, const solder_event *event)
{
    const Question *question = &inquiry->question;
    if (question->rule != ANY_RULE && question->rule != event->rule)
        return false;
    if (question->node == SOLDER_NONE || event_covers(event, question->node))
        return true;
    const solder_graph *graph = inquiry->outcomes->graph;
    const bool computes = tensor_at(graph, question->node)->flags & SOLDER_COMPUTES;
    if (event->outcome == SOLDER_MISSED && event->node != SOLDER_NONE &&
        (question->rule != ANY_RULE || event->cover_count > 1)) {
        const solder_tensor *obstacle = tensor_at(graph, event->node);
        if (event->node == question->node || obstacle->origin == question->node)
            return true;
        for (uint32_t i = 0; i < obstacle->src_count && question->rule != ANY_RULE; i++)
            if (obstacle->src[i] == question->node)
                return true;
    }
    for (size_t i = 0; i < event->value_count && !computes; i++)
        if (event->values[i] == question->node)
            return true;
    return false;
}

static const SlotValues *slots_of(Inquiry *inquiry, const solder_event *event)
{
    SlotValues *slots = &inquiry->slots[event->rule];
    const Rule *rule = inquiry->generated->program->rules.at[event->rule];
    while (slots->count < event->value_count)
        APPEND(inquiry->outcomes->arena, slots, slot_value(rule, event->names[slots->count]));
    return slots;
}

static void list_matched(Inquiry *inquiry, solder_event *miss, solder_id *covers)
{
    const SlotValues *slots = slots_of(inquiry, miss);
    miss->covers = covers;
    for (size_t i = 0; i < miss->value_count && miss->cover_count < SOLDER_MAX_COVERS; i++) {
        const Value *step = slots->at[i];
        const solder_id id = miss->values[i];
        if (id != SOLDER_NONE && step && value_is_covered(step) && !event_covers(miss, id) &&
            step_has_op(step, inquiry->outcomes->graph, id))
            covers[miss->cover_count++] = id;
    }
}

static void note_miss(Inquiry *inquiry, solder_event miss)
{
    Arena *arena = inquiry->outcomes->arena;
    solder_id covers[SOLDER_MAX_COVERS];
    list_matched(inquiry, &miss, covers);
    if (miss.cover_count == 0 || !inquiry_concerns(inquiry, &miss))
        return;
    EventList *misses = &inquiry->misses;
    solder_event **last = misses->count ? &misses->at[misses->count - 1] : NULL;
    if (!last || (*last)->rule != miss.rule || (*last)->witness != miss.witness)
        APPEND(arena, misses, event_copy(arena, &miss));
    else if (miss.cover_count != (*last)->cover_count ? miss.cover_count > (*last)->cover_count
                                                      : miss.site > (*last)->site)
        *last = event_copy(arena, &miss);
}

void inquiry_observe(void *observer, const solder_event *event)
{
    Inquiry *inquiry = observer;
    if (event->outcome != SOLDER_MISSED)
        outcomes_observe(inquiry->outcomes, event);
    else if (inquiry->question.rule == ANY_RULE || inquiry->question.rule == event->rule)
        note_miss(inquiry, *event);
}
