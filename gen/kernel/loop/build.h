/* Adds statements to a function of the loop IR. */
#ifndef GEN_KERNEL_LOOP_BUILD_H
#define GEN_KERNEL_LOOP_BUILD_H

#include "gen/kernel/loop/expr.h"

LoopFunction *loop_function(Arena *arena, int lanes, int most_threads);

/* Closes the function, and prunes it. */
void loop_finish(LoopFunction *f);

/* Gives a value a name, unless it is a constant or has one. */
LoopExpr loop_let(const char *name, LoopExpr value);

/* The same at the top of the function, for a value that reads only what is there. */
LoopExpr loop_let_first(const char *name, LoopExpr value);

/* A variable that can be assigned, with `count` above 0 an array. `start` may be NULL. */
LoopExpr loop_variable(LoopFunction *f, const char *name, LoopType type, int count, LoopExpr start);

/* An array that a workgroup shares. */
LoopExpr loop_shared(LoopFunction *f, const char *name, LoopType type, int count);

void loop_assign(LoopExpr target, LoopExpr value);

/* `place` is a loop_load(). `streams` may be NULL. */
void loop_store(LoopExpr place, LoopExpr value, LoopExpr streams);
void loop_prefetch(LoopExpr place);
LoopExpr loop_subgroup(const char *name, Operator op, LoopExpr value, LoopExpr width);
LoopExpr loop_join_pair(const char *name, LoopExpr bits, LoopExpr distance);
void loop_barrier(LoopFunction *f);
void loop_wait(LoopFunction *f);
void loop_release(LoopFunction *f);
void loop_copy(LoopExpr to, LoopExpr from, LoopExpr bytes, LoopExpr slot, LoopExpr is_first);
void loop_await(LoopExpr slot, LoopExpr number);

/* The next statement starts a paragraph, under this comment unless it is empty. */
void loop_paragraph(LoopFunction *f, const char *comment);

/* These open a block, which loop_end() closes. loop_for() returns its counter. */
void loop_if(LoopExpr test);
void loop_else(LoopFunction *f);
LoopExpr loop_for(const char *name, LoopExpr start, LoopExpr end, LoopExpr step, int unroll);
void loop_end(LoopFunction *f);

/* Counts from 0. Where the count is a constant, the block is built for each value in turn, so that
 * what depends on it folds; otherwise it is built once, in a loop.
 *
 *     LOOP_REPEAT(term, "term", count)
 *         loop_assign(sum, plus(sum, load_term(term.index)));
 */
typedef struct {
    const char *name;
    LoopExpr count, index;
    int unroll; /* of that loop */
} LoopRepeat;

bool loop_repeat_next(LoopRepeat *repeat);

#define LOOP_REPEAT(repeat, name, count) \
    for (LoopRepeat repeat = {name, count, NULL, 0}; loop_repeat_next(&(repeat));)

#endif
