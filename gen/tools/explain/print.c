/* An answer, for people. */
#include "gen/tools/explain/answer.h"
#include "gen/tools/plan/phrases.h"
#include "grammar/text.h"

typedef struct {
    FILE *stream;
    Arena *arena;
    const Answer *answer;
    const char *bold, *marker, *plain;
} Page;

static void print_line(const Page *page, const char *label, const char *text)
{
    fputs(label, page->stream);
    print_text(page->stream, text);
    fputc('\n', page->stream);
}

static const char *list_nodes(const Page *page, const solder_event *event)
{
    const char *list = NULL;
    for (size_t i = 0; i < event->cover_count; i++)
        list = joined(page->arena, list, ", ",
                      arena_format(page->arena, "%s %d",
                                   tensor_op(page->answer->outcomes->graph, event->covers[i]),
                                   event->covers[i]));
    return list;
}

static const char *list_places(const Page *page, const EventList *events)
{
    enum { SHOWN = 4 };
    const char *list = list_nodes(page, events->at[0]);
    for (size_t i = 1; i < events->count && i <= SHOWN; i++)
        list = arena_format(page->arena, "%s%s%d", list, i == 1 ? "; likewise at " : ", ",
                            event_place(events->at[i]));
    if (events->count > SHOWN + 1)
        list = arena_format(page->arena, "%s and %zu more", list, events->count - SHOWN - 1);
    return list;
}

/* The rule's own group among the nodes of a match that it did not get, or NULL. */
static const solder_event *smaller_form(const Page *page, const solder_event *event)
{
    for (size_t i = 0; i < event->cover_count; i++) {
        const solder_event *owner = page->answer->outcomes->owners[event->covers[i]];
        if (owner && owner->rule == event->rule && event_holds(event, owner))
            return owner;
    }
    return NULL;
}

/* Among all the rules, what is superseded takes one line. */
static void print_entry(const Page *page, const Entry *entry)
{
    const solder_event *event = entry->events.at[0];
    const Reason *reason = &entry->reason;
    const char *count = times(page->arena, entry->events.count);
    const bool missed = event->outcome == SOLDER_MISSED;
    const char *what = missed ? arena_format(page->arena, "missed %s", count)
                              : arena_format(page->arena, "refused %s by %s", count,
                                             solder_guard_name(event->guard));
    if (entry->is_superseded && page->answer->question.rule == ANY_RULE) {
        print_line(page, arena_format(page->arena, "  %s: ", what), reason->text);
        return;
    }
    const Position at = span_position(reason->span);
    print_line(page, "  ",
               arena_format(page->arena, "%s:%u:%u: %s", reason->span.source->path, at.line,
                            at.column, what));
    print_marked_line(page->stream, reason->span, page->marker);
    print_line(page, "    why:  ", reason->text);
    print_line(page, "    at:   ", list_places(page, &entry->events));
    const solder_event *smaller = smaller_form(page, event);
    if (smaller)
        print_line(page, "    note: a smaller form fired there, on ", list_nodes(page, smaller));
    if (entry->is_superseded && event->guard != SOLDER_GUARD_COVERAGE)
        print_line(page, "    note: ", "other rules have fused all these nodes");
    if (reason->advice)
        print_line(page, "    mend: ", reason->advice);
}

static void print_verdict(const Page *page, const Verdict *verdict)
{
    fprintf(page->stream, "%s%s%s ", page->bold, verdict->rule->syntax->name.text, page->plain);
    if (page->answer->question.node != SOLDER_NONE)
        fputs(verdict->fired ? "fired here" : "did not fire here", page->stream);
    else if (verdict->fired)
        fprintf(page->stream, "fired %s", times(page->arena, verdict->fired));
    else
        fputs("did not fire", page->stream);
    print_line(page, verdict->remark ? ": " : "", verdict->remark ? verdict->remark : "");
    for (size_t i = 0; i < verdict->entries.count; i++)
        print_entry(page, &verdict->entries.at[i]);
}

static void print_node(const Page *page, solder_id node)
{
    const Outcomes *outcomes = page->answer->outcomes;
    const solder_tensor *tensor = tensor_at(outcomes->graph, node);
    const solder_event *owner = outcomes->owners[node];
    const char *fate = tensor->flags & SOLDER_COMPUTES ? "is not fused" : "computes nothing";
    if (tensor->flags & SOLDER_COMPUTES && tensor->match_op == SOLDER_OP_LEAF)
        fate = arena_format(page->arena, "is not fused: it %s",
                            why_unmatchable(outcomes->graph, node));
    if (tensor->origin != node)
        fate = arena_format(page->arena, "computes nothing: it is a view of %s",
                            tensor_phrase(page->arena, outcomes->graph, tensor->origin));
    if (owner)
        fate =
            arena_format(page->arena, "is fused by %s, which covers %s",
                         solder_rules_name(outcomes->rules, owner->rule), list_nodes(page, owner));
    print_line(page, "",
               arena_format(page->arena, "%s, %s%s, %s",
                            tensor_phrase(page->arena, outcomes->graph, node),
                            tensor_type(outcomes->graph, node),
                            shape_phrase(page->arena, tensor->ne), fate));
    if (page->answer->verdicts.count == 0)
        fputs("no rule came near it\n", page->stream);
}

void print_answer(FILE *stream, const Answer *answer, bool color)
{
    const Page page = {stream,
                       answer->outcomes->arena,
                       answer,
                       color ? "\033[1m" : "",
                       color ? "\033[1;36m" : "",
                       color ? "\033[0m" : ""};
    const bool at_node = answer->question.node != SOLDER_NONE;
    if (at_node)
        print_node(&page, answer->question.node);
    else if (answer->verdicts.count == 0)
        fputs("there are no rules\n", stream);
    for (size_t i = 0; i < answer->verdicts.count; i++) {
        const Verdict *verdict = &answer->verdicts.at[i];
        if (i == 0 ? at_node : verdict[-1].entries.count + verdict->entries.count > 0)
            fputc('\n', stream);
        print_verdict(&page, verdict);
    }
}
