#include "gen/tools/plan/outcomes.h"

#include "gen/tools/plan/phrases.h"

#include <string.h>

/* How many of the latest refusals at a node are searched, so that counting stays linear. */
enum { LOOK_BACK = 256 };

Outcomes *outcomes_new(Arena *arena, const solder_rules *rules, const solder_graph *graph)
{
    const size_t tensors = solder_graph_count(graph);
    Outcomes *outcomes = NEW(arena, Outcomes);
    *outcomes = (Outcomes){
        .arena = arena,
        .rules = rules,
        .graph = graph,
        .owners = arena_alloc(arena, tensors, sizeof *outcomes->owners),
        .refused_at = arena_alloc(arena, tensors, sizeof *outcomes->refused_at),
        .cut_short = arena_alloc(arena, solder_rules_count(rules), sizeof *outcomes->cut_short),
    };
    return outcomes;
}

static const solder_id *copy_ids(Arena *arena, const solder_id *ids, size_t count)
{
    return count ? memcpy(arena_alloc(arena, count, sizeof *ids), ids, count * sizeof *ids) : NULL;
}

solder_event *event_copy(Arena *arena, const solder_event *event)
{
    solder_event *copy = NEW(arena, solder_event);
    *copy = *event;
    copy->covers = copy_ids(arena, event->covers, event->cover_count);
    copy->values = copy_ids(arena, event->values, event->value_count);
    copy->cycle = copy_ids(arena, event->cycle, event->cycle_length);
    return copy;
}

bool event_covers(const solder_event *event, solder_id node)
{
    for (size_t i = 0; i < event->cover_count; i++)
        if (event->covers[i] == node)
            return true;
    return false;
}

bool event_holds(const solder_event *outer, const solder_event *inner)
{
    for (size_t i = 0; i < inner->cover_count; i++)
        if (!event_covers(outer, inner->covers[i]))
            return false;
    return true;
}

static bool has_all_nodes(const Outcomes *outcomes, const solder_event *event)
{
    for (size_t i = 0; i < event->cover_count; i++) {
        const solder_event *owner = outcomes->owners[event->covers[i]];
        if (!owner || owner->rule != event->rule)
            return false;
    }
    return true;
}

static bool lost_to_a_rival(const solder_event *event)
{
    return event->outcome == SOLDER_REFUSED && event->guard == SOLDER_GUARD_COVERAGE &&
           event->witness != SOLDER_NONE;
}

/* The refusal of the same rule that speaks for this event, or NULL. */
static solder_event *find_representative(const Outcomes *outcomes, const solder_event *event)
{
    const EventList *nearby = &outcomes->refused_at[event->covers[0]];
    for (size_t i = nearby->count; i-- > 0 && nearby->count - i <= LOOK_BACK;) {
        solder_event *other = nearby->at[i];
        if (other->rule == event->rule && event_holds(other, event) &&
            (other->cover_count == event->cover_count || !lost_to_a_rival(event) ||
             lost_to_a_rival(other)))
            return other;
    }
    return NULL;
}

bool outcomes_account_for(const Outcomes *outcomes, const solder_event *event)
{
    return has_all_nodes(outcomes, event) || find_representative(outcomes, event);
}

/* Guards and sites are numbered in the order of their checks, and providers are asked last. */
static bool came_nearer(const solder_event *event, const solder_event *other)
{
    if (!event->kernel != !other->kernel)
        return event->kernel != NULL;
    return event->guard != other->guard ? event->guard > other->guard : event->site > other->site;
}

/* All fires come first, and then each rule's refusals from its largest forms down. */
static void note_refusal(Outcomes *outcomes, const solder_event *event)
{
    if (has_all_nodes(outcomes, event))
        return;
    solder_event *representative = find_representative(outcomes, event);
    if (representative) {
        if (event_holds(event, representative) && came_nearer(event, representative))
            *representative = *event_copy(outcomes->arena, event);
        return;
    }
    solder_event *copy = event_copy(outcomes->arena, event);
    APPEND(outcomes->arena, &outcomes->refused, copy);
    for (size_t i = 0; i < copy->cover_count; i++)
        APPEND(outcomes->arena, &outcomes->refused_at[copy->covers[i]], copy);
}

static void note_fire(Outcomes *outcomes, const solder_event *event)
{
    solder_event *copy = event_copy(outcomes->arena, event);
    APPEND(outcomes->arena, &outcomes->fired, copy);
    for (size_t i = 0; i < copy->cover_count; i++)
        outcomes->owners[copy->covers[i]] = copy;
}

void outcomes_observe(void *outcomes, const solder_event *event)
{
    CutShort *cut = &((Outcomes *)outcomes)->cut_short[event->rule];
    if (event->outcome == SOLDER_FIRED)
        note_fire(outcomes, event);
    else if (event->outcome == SOLDER_REFUSED)
        note_refusal(outcomes, event);
    else if (event->outcome == SOLDER_OVER_BUDGET && cut->count++ == 0)
        cut->first = event->node;
}

void outcomes_warn(const Outcomes *outcomes, Diagnostics *diagnostics, Span graph_file)
{
    for (size_t i = 0; i < solder_rules_count(outcomes->rules); i++) {
        const CutShort cut = outcomes->cut_short[i];
        if (cut.count > 0)
            report_warning(diagnostics, graph_file,
                           "rule %s went over its search budget %zu time%s, first at tensor %d, so "
                           "it may have missed matches",
                           solder_rules_name(outcomes->rules, i), cut.count, plural(cut.count),
                           cut.first);
    }
}
