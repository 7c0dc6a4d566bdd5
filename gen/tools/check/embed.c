#include "gen/tools/check/embed.h"

#include <string.h>

enum { MOST_TRIES = 2000 };

typedef struct {
    Arena *arena;
    Embedding embedding;
    EmbeddingTest test;
    size_t tries;
} EmbeddingSearch;

static bool shares_an_op(const Value *a, const Value *b)
{
    for (size_t i = 0; i < a->ops.count; i++)
        for (size_t k = 0; k < b->ops.count; k++)
            if (a->ops.at[i] == b->ops.at[k])
                return true;
    return false;
}

static bool commutes(const Value *step)
{
    for (size_t i = 0; i < step->ops.count; i++)
        if (!value_commutes(step, step->ops.at[i]))
            return false;
    return step->kind == VALUE_NODE;
}

static bool is_alike(const Value *ours, const Value *theirs)
{
    if (ours->kind != theirs->kind || ours->context != theirs->context ||
        (ours->as_written && commutes(theirs)) || !shares_an_op(ours, theirs))
        return false;
    return ours->window == theirs->window && ours->axis == theirs->axis;
}

/* Two steps on one node, or an `in` on a covered node, would be refused. */
static bool land(const Embedding *e, const Value *ours, const Value *theirs)
{
    if (!ours || !theirs)
        return !ours && !theirs;
    if (e->image[ours->index])
        return e->image[ours->index] == theirs;
    for (size_t i = 0; i < e->small->rule->values.count; i++)
        if (e->image[i] == theirs && value_is_covered(theirs))
            return false;
    e->image[ours->index] = theirs;
    return ours->kind == VALUE_FREE || ours->kind == VALUE_LIST || is_alike(ours, theirs);
}

static bool land_operands(const Embedding *e, const Value *ours, const Value *theirs, bool commuted)
{
    e->commuted[ours->index] = commuted;
    for (size_t i = 0; i < ours->operands.count || i < theirs->operands.count; i++)
        if (!land(e, form_operand(e->small, ours, i),
                  form_operand(e->large, theirs, commuted && i < 2 ? 1 - i : i)))
            return false;
    return true;
}

static bool finish(EmbeddingSearch *s)
{
    const Embedding *e = &s->embedding;
    for (size_t i = 0; i < e->small->rule->values.count; i++)
        if (e->small->meaning[i])
            e->image[i] = e->image[e->small->meaning[i]->index];
    return s->test(s->arena, e);
}

/* Users come first, so only a sink has to be tried everywhere. */
static bool place(EmbeddingSearch *s, size_t left)
{
    const Embedding *e = &s->embedding;
    const ValueList *values = &e->small->rule->values, *targets = &e->large->rule->values;
    while (left > 0 &&
           (!form_has(e->small, values->at[left - 1]) || values->at[left - 1]->ops.count == 0))
        left--;
    if (left == 0)
        return finish(s);

    const Value *ours = values->at[left - 1];
    const size_t bytes = values->count * sizeof *e->image;
    Meaning before = memcpy(arena_alloc(s->arena, 1, bytes), e->image, bytes);
    for (size_t i = 0; i < targets->count && s->tries < MOST_TRIES; i++) {
        const Value *theirs = targets->at[i];
        if (!form_has(e->large, theirs) || !is_alike(ours, theirs) ||
            (before[ours->index] && before[ours->index] != theirs))
            continue;
        for (int commuted = 0; commuted <= commutes(ours); commuted++, s->tries++) {
            memcpy(e->image, before, bytes);
            if (land(e, ours, theirs) && land_operands(e, ours, theirs, commuted) &&
                place(s, left - 1))
                return true;
        }
    }
    return false;
}

bool find_embedding(Arena *arena, const Form *small, const Form *large, EmbeddingTest test)
{
    Arena scratch = {.exhausted = arena->exhausted};
    const size_t count = small->rule->values.count;
    EmbeddingSearch s = {&scratch,
                         {small, large, arena_alloc(&scratch, count, sizeof(Value *)),
                          arena_alloc(&scratch, count, sizeof(bool))},
                         test,
                         0};
    const bool found = place(&s, count);
    arena_release(&scratch);
    return found;
}
