/* A schedule defines freely, and specializing leaves branches that cannot be taken. */
#include "gen/kernel/loop/expr.h"

typedef struct {
    Arena *arena;
    bool *read; /* by variable: something that matters reads it */
    bool changed;
} Pruner;

static void mark_reads(Pruner *p, LoopExpr e)
{
    if (!e)
        return;
    if (e->kind == LOOP_VARIABLE && !p->read[e->variable->index])
        p->read[e->variable->index] = p->changed = true;
    for (size_t i = 0; i < MAX_LOOP_OPERANDS; i++)
        mark_reads(p, e->operands[i]);
}

/* The arm that a branch always takes, or NULL. */
static LoopBlock *certain_arm(LoopStatement *s)
{
    if (s->action != LOOP_IF || !loop_is_constant(s->test))
        return NULL;
    return s->test->integer ? &s->body : &s->otherwise;
}

static bool mark_block(Pruner *p, const LoopBlock *block);

/* Returns whether the statement matters. */
static bool mark(Pruner *p, LoopStatement *s)
{
    if (certain_arm(s))
        return mark_block(p, certain_arm(s));
    bool matters = true;
    if (s->action == LOOP_IF || s->action == LOOP_FOR) {
        const bool otherwise = mark_block(p, &s->otherwise);
        matters = mark_block(p, &s->body) || otherwise;
    } else if (s->action != LOOP_COPY && s->target && s->target->kind == LOOP_VARIABLE) {
        matters = p->read[s->target->variable->index];
    }
    const LoopExpr parts[] = {s->target, s->value, s->test, s->end, s->step};
    for (size_t i = 0; matters && i < sizeof parts / sizeof *parts; i++)
        mark_reads(p, parts[i]);
    return matters;
}

static bool mark_block(Pruner *p, const LoopBlock *block)
{
    bool matters = false;
    for (size_t i = block->count; i-- > 0;)
        matters |= mark(p, block->at[i]);
    return matters;
}

static LoopBlock swept(Pruner *p, const LoopBlock *block);

/* A comment passes to the first statement of its paragraph that is kept. */
static void keep_live(Pruner *p, const LoopBlock *from, LoopBlock *to, const char **comment)
{
    for (size_t i = 0; i < from->count; i++) {
        LoopStatement *s = from->at[i];
        *comment = s->comment ? s->comment : *comment;
        if (certain_arm(s)) {
            keep_live(p, certain_arm(s), to, comment);
        } else if (mark(p, s)) {
            s->comment = *comment;
            *comment = NULL;
            s->body = swept(p, &s->body);
            s->otherwise = swept(p, &s->otherwise);
            APPEND(p->arena, to, s);
        }
    }
}

static LoopBlock swept(Pruner *p, const LoopBlock *block)
{
    LoopBlock live = {0};
    const char *comment = NULL;
    keep_live(p, block, &live, &comment);
    return live;
}

void loop_prune(LoopFunction *function)
{
    Pruner p = {function->arena, arena_alloc(function->arena, function->variables.count, 1), true};
    while (p.changed) {
        p.changed = false;
        mark_block(&p, &function->body);
    }
    function->body = swept(&p, &function->body);
}
