/* Cases in which the rest of the graph gets in a match's way. */
#include "runtime/graph/window.h"
#include "runtime/testing/derive.h"
#include "runtime/testing/reuse.h"

static bool is_written_after(const Subject *s, solder_id node)
{
    for (uint32_t id = (uint32_t)node + 1; id < s->graph->tensors.count; id++)
        if (s->tensors[id].flags & SOLDER_COMPUTES && s->tensors[id].base == s->tensors[node].base)
            return true;
    return false;
}

/* A value that is stored may be read; one that is fused away may not. */
static void derive_readers(Subject *s, solder_id node)
{
    const char *name = solder_subject_name(s, node);
    const bool stored = solder_stored_bytes(&s->outcome, s->match, node) >= s->tensors[node].bytes;
    const bool lasts = !is_written_after(s, node);
    Demand demand = {0};
    if (!stored)
        demand =
            (Demand){.guards = GUARD_BIT(OUTSIDE_READER), .unless_stored = true, .value = node};
    if (!stored && !lasts)
        demand.guards |= GUARD_BIT(ORDERING) | GUARD_BIT(OVERLAP); /* with `out?` */
    if (stored && !lasts)
        return;

    if (solder_draft_reader(&s->draft, node, node, SOLDER_NONE))
        solder_offer_case(s, demand, "another node reads %s", name);
    solder_draft_reset(&s->draft);

    const solder_id view = (solder_id)s->draft.count;
    if (solder_draft_view(&s->draft, node, node) &&
        solder_draft_reader(&s->draft, node, view, SOLDER_NONE))
        solder_offer_case(s, demand, "another node reads %s through a view", name);
    solder_draft_reset(&s->draft);

    if (lasts && !(s->tensors[node].flags & SOLDER_OUTPUT)) {
        s->draft.tensors[node].info.flags |= SOLDER_OUTPUT;
        solder_offer_case(s, demand, "%s is an output", name);
    }
}

static bool feeds_a_step(const Subject *s, solder_id node)
{
    for (size_t i = 0; i < s->match->cover_count; i++) {
        const solder_tensor *step = &s->tensors[s->match->covers[i]];
        for (uint32_t k = 0; k < step->src_count; k++)
            if (step->reads >> k & 1U && s->tensors[step->src[k]].origin == node)
                return true;
    }
    return false;
}

static void derive_overwrite(Subject *s, solder_id node)
{
    if (!feeds_a_step(s, node))
        return;
    solder_draft_writer(&s->draft, node, node);
    solder_offer_case(s, (Demand){.guards = GUARD_BIT(WIRING)},
                      "%s is overwritten between two steps", solder_subject_name(s, node));
}

static bool group_writes(const Subject *s, solder_id storage)
{
    for (size_t i = 0; i < s->match->cover_count; i++)
        if (s->tensors[s->match->covers[i]].base == storage)
            return true;
    return false;
}

/* An operand that a node reads from outside the group, or SOLDER_NONE. */
static solder_id input_of(const Subject *s, solder_id node)
{
    const solder_tensor *step = &s->tensors[node];
    for (uint32_t k = 0; k < step->src_count; k++)
        if (step->reads >> k & 1U && !group_writes(s, s->tensors[step->src[k]].base))
            return step->src[k];
    return SOLDER_NONE;
}

/* Outside nodes replace an early step's input, and make a late step's input from it. So they must
 * run after the one step and before the other. */
static void derive_cycle(Subject *s)
{
    solder_id first = SOLDER_NONE;
    solder_id last = SOLDER_NONE;
    for (size_t i = 0; i < s->match->cover_count; i++)
        if (input_of(s, s->match->covers[i]) != SOLDER_NONE)
            *(first == SOLDER_NONE ? &first : &last) = s->match->covers[i];
    if (last == SOLDER_NONE)
        return;
    const solder_id early = input_of(s, first);
    const solder_id late = input_of(s, last);
    const Demand demand = {.guards = GUARD_BIT(ORDERING) | GUARD_BIT(WIRING), .may_miss = true};
    solder_draft_writer(&s->draft, last - 1, early);
    if (solder_draft_reader(&s->draft, last - 1, early, late))
        solder_offer_case(s, demand, "a cycle leads from %s to %s", solder_subject_name(s, first),
                          solder_subject_name(s, last));
    solder_draft_reset(&s->draft);
}

/* Whether an allocator could hand the input's bytes to the result: nothing else binds them, and
 * nothing needs them afterwards. */
static bool can_give_way(const Subject *s, const Bound *in)
{
    const solder_id storage = s->tensors[in->tensor].base;
    for (uint32_t i = 0; i < s->bound.count; i++)
        if (&s->bound.at[i] != in && s->tensors[s->bound.at[i].tensor].base == storage)
            return false;
    return solder_input_is_spent(s->graph, s->match->covers, s->match->cover_count, in->tensor);
}

static void place_over(Subject *s, solder_id result, solder_id input, int64_t shift)
{
    solder_draft_spread(&s->draft);
    s->draft.tensors[result].info.address =
        s->draft.tensors[s->tensors[input].base].info.address + s->tensors[input].offset + shift;
}

static void derive_overlap(Subject *s, const Bound *out, const Bound *in)
{
    const solder_tensor *input = &s->tensors[in->tensor];
    const int64_t element = s->graph->dialect->types[input->type].block_bytes;
    const bool overlaps = names_include(out->parameter->overlaps, in->parameter->name);
    const bool reuses = names_include(out->parameter->reuses, in->parameter->name) &&
                        solder_windows_congruent(&s->tensors[out->tensor], input);
    const Demand refused = {.guards = GUARD_BIT(OVERLAP)};
    const Demand fires = {0};
    const char *result = solder_subject_name(s, out->tensor);
    const char *name = solder_subject_name(s, in->tensor);

    place_over(s, out->tensor, in->tensor, 0);
    solder_offer_case(s, overlaps || reuses ? fires : refused, "%s has the address of %s", result,
                      name);
    if (input->bytes > element) {
        place_over(s, out->tensor, in->tensor, element);
        solder_offer_case(s, overlaps ? fires : refused, "%s overlaps part of %s", result, name);
    }
}

/* Only the last step's result moves, since an earlier one would change what later steps read. */
static void derive_overlaps(Subject *s)
{
    const solder_id result = s->match->covers[s->match->cover_count - 1];
    for (const Bound *out = s->bound.at; out < s->bound.at + s->bound.count; out++) {
        if (out->tensor != result || out->parameter->access != SOLDER_WRITE ||
            s->tensors[result].base != result)
            continue;
        for (const Bound *in = s->bound.at; in < s->bound.at + s->bound.count; in++)
            if (in->command == out->command && in->parameter->access == SOLDER_READ &&
                s->tensors[in->tensor].bytes > 0 && can_give_way(s, in))
                derive_overlap(s, out, in);
    }
}

void solder_derive_hazards(Subject *subject)
{
    for (size_t i = 0; i < subject->match->cover_count; i++) {
        derive_readers(subject, subject->match->covers[i]);
        derive_overwrite(subject, subject->match->covers[i]);
    }
    derive_cycle(subject);
    derive_overlaps(subject);
}
