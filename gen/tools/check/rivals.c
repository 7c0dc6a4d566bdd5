/* Rules that can never win, and rules that tie. */
#include "gen/tools/check/check.h"
#include "gen/tools/check/embed.h"
#include "gen/tools/check/solver.h"

#include <inttypes.h>
#include <string.h>

/* Of forms whose ops are alike, so that thousands of near copies are checked in seconds. */
enum { MOST_COMPARISONS = 200000 };

/* ---- Whether the guards pass the small form wherever they pass the large ---- */

static unsigned repeated_axes(const Form *form, const Value *step, size_t index)
{
    const Binding *in = form_binding(form, form_operand(form, step, index), false);
    return step->operands.at[index].broadcast | (in ? in->broadcast : 0);
}

static bool allows_as_much(const Embedding *e, const Value *ours, const Value *theirs)
{
    for (size_t i = 0; i < ours->operands.count && value_is_covered(ours); i++) {
        const size_t other = e->commuted[ours->index] && i < 2 ? 1 - i : i;
        if (form_operand(e->small, ours, i) && operand_may_repeat(ours->ops.at[0], i) &&
            repeated_axes(e->large, theirs, other) & ~repeated_axes(e->small, ours, i))
            return false;
    }
    for (int out = 0; out < 2; out++) {
        const Binding *a = form_binding(e->small, ours, out);
        const Binding *b = form_binding(e->large, theirs, out);
        if (a && b && a->layout < b->layout)
            return false;
    }
    return ours->kind != VALUE_VIEW ||
           (form_mentions(e->small, ours, "offset") >= form_mentions(e->large, theirs, "offset") &&
            form_mentions(e->small, ours, "nb") >= form_mentions(e->large, theirs, "nb"));
}

/* The step of the small form that lands on one of the large, or NULL. */
static const Value *preimage(const Embedding *e, const Value *theirs)
{
    for (size_t i = 0; i < e->small->rule->values.count; i++)
        if (e->image[i] == theirs && form_has(e->small, e->small->rule->values.at[i]))
            return e->small->rule->values.at[i];
    return NULL;
}

static bool is_read_beyond(const Embedding *e, const Value *theirs)
{
    for (size_t i = 0; i < e->large->rule->values.count; i++) {
        const Value *user = e->large->rule->values.at[i];
        const Value *ours = form_has(e->large, user) ? preimage(e, user) : NULL;
        const bool is_within = ours && ours->kind != VALUE_FREE;
        for (size_t k = 0; form_has(e->large, user) && !is_within && k < user->operands.count; k++)
            if (form_operand(e->large, user, k) == theirs)
                return true;
    }
    return false;
}

/* 0 if an `out` may not share the bytes of an `in`, 1 if exactly, 2 if in any way. */
static int sharing(const Binding *out, const Binding *in)
{
    const TextList *lists[] = {&out->reuses, &out->overlaps};
    int freedom = 0;
    for (int k = 0; k < 2; k++)
        for (size_t i = 0; i < lists[k]->count; i++)
            freedom = strcmp(lists[k]->at[i], in->name) == 0 ? k + 1 : freedom;
    return freedom;
}

static bool stores_as_much(const Embedding *e, const Value *ours, const Value *theirs)
{
    const Binding *a = form_binding(e->small, ours, true),
                  *b = form_binding(e->large, theirs, true);
    if (!a)
        return ours->ops.count == 0 || ours->context || (!b && !is_read_beyond(e, theirs));
    if (!b) /* a needless store may land on an input, where the host has placed it */
        return a->if_needed || is_read_beyond(e, theirs);
    for (size_t i = 0; i < e->small->rule->values.count; i++) {
        const Value *source = e->small->rule->values.at[i];
        const Binding *a_in = form_binding(e->small, source, false);
        const Binding *b_in = a_in ? form_binding(e->large, e->image[i], false) : NULL;
        if (b_in && sharing(a, a_in) < sharing(b, b_in))
            return false;
    }
    return true;
}

static bool accepts_all(Arena *arena, const Embedding *e)
{
    for (size_t i = 0; i < e->small->rule->values.count; i++) {
        const Value *ours = e->small->rule->values.at[i];
        if (form_has(e->small, ours) &&
            (!allows_as_much(e, ours, e->image[i]) || !stores_as_much(e, ours, e->image[i])))
            return false;
    }
    for (size_t i = e->small->claims.count; i-- > 0;) {
        Claim opposite = e->small->claims.at[i];
        opposite.meaning = e->image;
        opposite.denied = true;
        if (!claims_rule_out(arena, e->large, e->large->claims.at, e->large->claims.count,
                             opposite))
            return false;
    }
    return true;
}

/* ---- Whether some graph suits both ---- */

static bool depends_on_host(const Form *form)
{
    for (size_t i = 0; i < form->claims.count; i++)
        if (form->claims.at[i].term && term_contains(form->claims.at[i].term, TERM_EXTERN))
            return true;
    return false;
}

/* The host may well see to it that two of its externs never agree. */
static bool accepts_some(Arena *arena, const Embedding *e)
{
    if (depends_on_host(e->small) && depends_on_host(e->large))
        return accepts_all(arena, e);
    ClaimList both = {0};
    for (size_t i = 0; i < e->large->claims.count; i++)
        APPEND(arena, &both, e->large->claims.at[i]);
    for (size_t i = 0; i < e->small->claims.count; i++) {
        APPEND(arena, &both, e->small->claims.at[i]);
        both.at[both.count - 1].meaning = e->image;
    }
    return claims_have_example(arena, e->large, &both);
}

/* ---- Pairs of rules ---- */

typedef struct {
    const Form *form;
    uint64_t needed, offered; /* hashes of ops: of steps that have one, and of all */
} Contender;
typedef LIST(Contender) ContenderList;

typedef struct {
    Diagnostics *diagnostics;
    const Forms *forms;
    ContenderList *contenders; /* by rule: the forms that may match */
    size_t count;
    size_t comparisons;
} Contest;

static bool may_match(const Arena *arena, const Form *form)
{
    for (size_t i = 0; i < form->claims.count; i++)
        if (!form->claims.at[i].implied &&
            claims_rule_out(arena, form, form->claims.at, i, form->claims.at[i]))
            return false;
    return true;
}

static Contender new_contender(const Form *form)
{
    Contender contender = {.form = form};
    for (size_t i = 0; i < form->rule->values.count; i++) {
        const Value *step = form->rule->values.at[i];
        for (size_t k = 0; form_has(form, step) && value_is_covered(step) && k < step->ops.count;
             k++) {
            const uint64_t bit = (uint64_t)1 << (step->ops.at[k] - form->table->ops.at) % 64;
            contender.offered |= bit;
            contender.needed |= step->ops.count == 1 ? bit : 0;
        }
    }
    return contender;
}

static bool embeds(Contest *c, const Contender *small, const Contender *large, EmbeddingTest test)
{
    return (small->needed & ~large->offered) == 0 && c->comparisons++ < MOST_COMPARISONS &&
           find_embedding(c->diagnostics->arena, small->form, large->form, test);
}

static bool outranks(const Form *a, const Form *b)
{
    const Item *ours = a->rule->syntax, *theirs = b->rule->syntax;
    if (ours->priority != theirs->priority)
        return ours->priority > theirs->priority && a->steps <= b->steps;
    return a->steps == b->steps && strcmp(ours->name.text, theirs->name.text) < 0;
}

static const Rule *find_master(Contest *c, const Contender *loser)
{
    for (size_t r = 0; r < c->count; r++)
        for (size_t i = 0; i < c->contenders[r].count; i++) {
            const Contender *rival = &c->contenders[r].at[i];
            if ((rival->needed & ~loser->offered) == 0 && outranks(rival->form, loser->form) &&
                embeds(c, rival, loser, accepts_all))
                return rival->form->rule;
        }
    return NULL;
}

static void note_master(Diagnostics *diagnostics, const Item *loser, const Item *master)
{
    if (master->priority > loser->priority)
        report_note(diagnostics, master->name.span,
                    "rule '%s' takes its nodes first, with priority %" PRId64 " against %" PRId64,
                    master->name.text, master->priority, loser->priority);
    else
        report_note(diagnostics, master->name.span,
                    "rule '%s' ties with it on every match, and is first by name",
                    master->name.text);
}

static bool report_if_hopeless(Contest *c, size_t rule)
{
    const ContenderList *forms = &c->contenders[rule];
    const Rule **masters = arena_alloc(c->diagnostics->arena, forms->count, sizeof *masters);
    if (forms->count == 0 || !c->forms[rule].complete)
        return false;
    for (size_t i = 0; i < forms->count; i++)
        if (!(masters[i] = find_master(c, &forms->at[i])))
            return false;
    const Item *loser = c->forms[rule].rule->syntax;
    report_warning(c->diagnostics, loser->name.span, "rule '%s' can never win", loser->name.text);
    for (size_t i = 0; i < forms->count; i++) {
        size_t first = 0;
        while (masters[first] != masters[i])
            first++;
        if (first == i)
            note_master(c->diagnostics, loser, masters[i]->syntax);
    }
    return true;
}

static bool can_tie(Contest *c, const ContenderList *ours, const ContenderList *theirs)
{
    for (size_t i = 0; i < ours->count; i++)
        for (size_t k = 0; k < theirs->count; k++) {
            const Contender *a = &ours->at[i], *b = &theirs->at[k];
            if (a->form->steps == b->form->steps &&
                (embeds(c, a, b, accepts_some) || embeds(c, b, a, accepts_some)))
                return true;
        }
    return false;
}

static void report_first_tie(Contest *c, size_t rule, const bool *hopeless)
{
    const Item *ours = c->forms[rule].rule->syntax;
    for (size_t other = 0; other < rule; other++) {
        const Item *theirs = c->forms[other].rule->syntax;
        if (hopeless[other] || ours->priority != theirs->priority ||
            !can_tie(c, &c->contenders[rule], &c->contenders[other]))
            continue;
        report_warning(
            c->diagnostics, ours->name.span,
            "rules '%s' and '%s' can tie on the same nodes, and then the first by name wins",
            ours->name.text, theirs->name.text);
        report_note(c->diagnostics, theirs->name.span,
                    "give one of them a priority, or a condition that tells them apart");
        return;
    }
}

bool find_rivalries(Diagnostics *diagnostics, const Forms *forms, size_t count)
{
    Arena *arena = diagnostics->arena;
    Contest c = {diagnostics, forms, arena_alloc(arena, count, sizeof *c.contenders), count, 0};
    for (size_t r = 0; r < count; r++)
        for (size_t i = 0; i < forms[r].all.count; i++)
            if (may_match(arena, &forms[r].all.at[i]))
                APPEND(arena, &c.contenders[r], new_contender(&forms[r].all.at[i]));

    bool *hopeless = arena_alloc(arena, count, sizeof *hopeless);
    for (size_t r = 0; r < count; r++)
        hopeless[r] = report_if_hopeless(&c, r);
    for (size_t r = 0; r < count; r++)
        if (!hopeless[r])
            report_first_tie(&c, r, hopeless);
    return c.comparisons <= MOST_COMPARISONS;
}
