/* The real planner must see just the forms that the naive one does, and treat each alike. */
#include "tests/property/example.h"

#include <stdlib.h>
#include <string.h>

enum { FAR = 16 };

typedef struct {
    const Form *form;
    int verdict; /* the real planner's first, or NONE */
} Turn;

/* The slots "v3" and, for a list, "v3[1]". Links and unnamed steps count among the covers. */
static uint64_t slot_part(const solder_event *event, size_t slot)
{
    const char *name = event->names[slot];
    char *end;
    const int value = (int)strtol(name + 1, &end, 10);
    if (name[0] != 'v' || end == name + 1 || *end == '_')
        return 0;
    for (size_t other = 0; *end == '[' && other < event->value_count; other++)
        if (strlen(event->names[other]) == (size_t)(end - name) &&
            strncmp(event->names[other], name, (size_t)(end - name)) == 0)
            return 0;
    const int element = *end == '[' ? (int)strtol(end + 1, NULL, 10) : NONE;
    return fingerprint_part((int)event->rule, value, element, event->values[slot]);
}

void record_event(void *events, const solder_event *event)
{
    Events *e = events;
    e->incomplete |=
        event->outcome == SOLDER_OVER_BUDGET || e->count == sizeof e->at / sizeof *e->at;
    if (e->incomplete)
        return;
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < event->cover_count; i++)
        fingerprint += fingerprint_part((int)event->rule, NONE, (int)i, event->covers[i]);
    for (size_t slot = 0; slot < event->value_count; slot++)
        fingerprint += slot_part(event, slot);
    e->at[e->count].fingerprint = fingerprint;
    e->at[e->count].verdict = event->outcome == SOLDER_FIRED ? FIRES : (int)event->guard;
    e->at[e->count].rule = (int)event->rule;
    e->at[e->count++].last = event->covers[event->cover_count - 1];
}

static bool blame(Finding *finding, const char *property, const Form *form, const char *cause)
{
    char names[sizeof finding->detail / 2] = "";
    for (int v = 0; v < form->rule->count; v++)
        if (form->ids[v] != NONE)
            snprintf(names + strlen(names), sizeof names - strlen(names), " v%d=%d", v,
                     form->ids[v]);
    return violated(finding, property, "r%03d with%s: %s", form->rule->number, names, cause);
}

static bool pair_up(const Forms *forms, const Events *events, Turn *turns, Finding *finding)
{
    for (int i = 0; i < forms->count; i++)
        turns[i] = (Turn){&forms->at[i], NONE};
    for (int e = events->count; e-- > 0;) {
        int i = 0;
        while (i < forms->count && forms->at[i].fingerprint != events->at[e].fingerprint)
            i++;
        if (i == forms->count)
            return violated(finding, "every form is a match", "r%03d, ending at node %d",
                            events->at[e].rule, events->at[e].last);
        turns[i].verdict = events->at[e].verdict;
    }
    for (int i = 0; i < forms->count; i++)
        if (turns[i].verdict == NONE)
            return blame(finding, "every match is found", turns[i].form, "it is missed");
    return true;
}

/* Between forms of one rule on the same nodes the generated code decides, and its verdicts show
 * how.
 */
static int lateness(const Turn *turn)
{
    return turn->verdict == SOLDER_GUARD_COVERAGE ? 2 : turn->verdict == FIRES;
}

static int compare_turns(const void *left, const void *right)
{
    const Turn *a = left, *b = right;
    const int rank = naive_rank(a->form, b->form);
    return rank ? rank : lateness(a) - lateness(b);
}

static void count_fire(Tally *tally, const Graph *graph, const Form *form)
{
    for (int v = 0; v < form->rule->count; v++)
        tally->fired_with[form->rule->at[v].kind] += form->ids[v] != NONE;
    tally->fired_with[TERMS] += form->link_count > 1;
    tally->commuted += form->commuted;
    tally->two_commands += naive_variant(graph, form)->commands > 1;
    tally->far_apart += form->covers[form->size - 1] - form->covers[0] > FAR;
}

static bool has_context(const Rule *rule)
{
    for (int v = 0; v < rule->count; v++)
        if (rule->at[v].context)
            return true;
    return false;
}

/* An optional last step is found from the steps before it, so where they land is settled first. */
static bool part_before_an_optional_end(const Form *a, const Form *b)
{
    const Rule *rule = a->rule;
    const Value *last = &rule->at[rule->count - 1];
    if (last->kind != EITHER || !rule->at[last->operands[0]].unnamed)
        return false;
    for (int v = 0; v < rule->count; v++)
        if (rule->at[v].kind != FREE && rule->at[v].kind != TERMS && a->ids[v] != b->ids[v])
            return true;
    return false;
}

/* Other sinks and context steps may be found among a value's users, whose order in the graph comes
 * before that of operands. */
static bool is_as_written_first(Selection *selection, const Turn *fired, const Turn *end,
                                Finding *finding)
{
    if (rule_has_several_sinks(fired->form->rule) || has_context(fired->form->rule))
        return true;
    for (const Turn *tied = fired + 1; tied < end && !naive_rank(fired->form, tied->form); tied++)
        if (fired->form->commuted && fired->form->choices == tied->form->choices &&
            !tied->form->commuted && !part_before_an_optional_end(fired->form, tied->form) &&
            naive_try(selection, tied->form) == FIRES)
            return blame(finding, "as written comes before commuted", tied->form, "it loses");
    return true;
}

static const char *verdict_name(int verdict)
{
    return verdict == FIRES ? "fires" : solder_guard_name((solder_guard)verdict);
}

static bool has_same_groups(const Selection *selection, const solder_plan *plan, Finding *finding)
{
    for (size_t group = 0; group < solder_plan_group_count(plan); group++) {
        size_t count;
        const solder_id *covers = solder_plan_group_covers(plan, group, &count);
        for (size_t i = 0; i < count; i++)
            if (selection->unit[covers[i]] !=
                (solder_plan_group_rule(plan, group) ? covers[0] : NONE))
                return violated(finding, "the plan has the groups that fired", "node %d",
                                covers[i]);
    }
    return true;
}

bool agrees_with_naive(const Graph *graph, const Forms *forms, const Events *events,
                       const solder_plan *plan, Tally *tally, Finding *finding)
{
    static Selection selection;
    static Turn turns[MAX_FORMS];
    const bool placed = solder_plan_is_placed(plan);
    if (forms->overflowed || events->incomplete) {
        tally->too_many_forms += !placed;
        return true;
    }
    if (!pair_up(forms, events, turns, finding))
        return false;
    naive_start(&selection, graph, placed);
    if (selection.crowded) {
        tally->crowded += !placed;
        return true;
    }
    qsort(turns, (size_t)forms->count, sizeof *turns, compare_turns);
    for (const Turn *turn = turns; turn < turns + forms->count; turn++) {
        const int verdict = turn->verdict;
        if (verdict == FIRES &&
            !is_as_written_first(&selection, turn, turns + forms->count, finding))
            return false;
        const int expected = naive_try(&selection, turn->form);
        if (verdict != expected) {
            char cause[80];
            snprintf(cause, sizeof cause, "%s%s, and the manual says %s", placed ? "placed, " : "",
                     verdict_name(verdict), verdict_name(expected));
            return blame(finding, "the guards follow the manual", turn->form, cause);
        }
        tally->verdicts[verdict]++;
        if (verdict == FIRES)
            count_fire(tally, graph, turn->form);
    }
    return has_same_groups(&selection, plan, finding);
}
