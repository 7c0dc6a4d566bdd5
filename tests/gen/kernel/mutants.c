/* The interpreter notices the faults that a GPU would hide. Each kernel is right before it is
 * mutated. */
#include "gen/kernel/loop/expr.h"
#include "tests/gen/kernel/lab.h"
#include "tests/support/test.h"

static bool erase(LoopStatement *s)
{
    *s = (LoopStatement){.action = LOOP_PREFETCH};
    return true;
}

static bool defines(const LoopStatement *s, const char *name)
{
    return s->action == LOOP_DEFINE && strcmp(s->target->variable->name, name) == 0;
}

static bool drop_barrier(LoopStatement *s)
{
    return s->action == LOOP_BARRIER && erase(s);
}

static bool drop_wait(LoopStatement *s)
{
    return s->action == LOOP_WAIT && erase(s);
}

static bool drop_shared_store(LoopStatement *s)
{
    return s->action == LOOP_ASSIGN && s->target->variable->is_shared && erase(s);
}

static bool drop_scratch_store(LoopStatement *s)
{
    return s->action == LOOP_STORE && s->target->operands[0]->field && erase(s);
}

static bool shift_loop_bound(LoopStatement *s)
{
    if (s->action == LOOP_FOR)
        s->end = plus(s->end, like(s->end, 1));
    return s->action == LOOP_FOR;
}

static bool forget_the_last_row(LoopStatement *s)
{
    if (defines(s, "live"))
        s->value = loop_truth(s->value->function, true);
    return defines(s, "live");
}

static bool give_all_groups_one_row(LoopStatement *s)
{
    if (defines(s, "group"))
        s->value = like(s->value, 0);
    return defines(s, "group");
}

static bool shift_column(LoopStatement *s)
{
    if (defines(s, "column"))
        s->value = plus(s->value, like(s->value, 1));
    return defines(s, "column");
}

/* Only the first threads reach it. */
static bool diverge_at(LoopStatement *s, LoopAction action, int threads)
{
    static LoopFunction *function;
    static LoopStatement inner, *body = &inner;
    function = s->target ? s->target->function : function;
    if (s->action != action)
        return false;
    inner = *s;
    const LoopExpr thread = loop_builtin(function, BUILTIN_THREAD_X);
    *s = (LoopStatement){LOOP_IF, .test = below(thread, like(thread, threads)), .body = {&body, 1}};
    return true;
}

static bool diverge_at_barrier(LoopStatement *s)
{
    return diverge_at(s, LOOP_BARRIER, 32);
}

static bool diverge_at_subgroup(LoopStatement *s)
{
    return diverge_at(s, LOOP_SUBGROUP, 16);
}

static const struct {
    Mutation mutation;
    int64_t columns; /* past 8,192 a thread loops along the row */
    const char *fault;
} mutants[] = {
    {drop_barrier, 1024, "a race on norm_sum_parts["},
    {drop_barrier, 8200, "a race on norm_sum_parts["},
    {drop_wait, 64, "before it has waited"},
    {drop_shared_store, 1024, "an uninitialized read of norm_sum_parts"},
    {drop_scratch_store, 8200, "an uninitialized read of scratch memory"},
    {shift_loop_bound, 8201, "a stray read of 4 bytes, 98412 bytes into x"},
    {forget_the_last_row, 64, "a stray read"},
    {give_all_groups_one_row, 1000, "a race on y, at byte 0, with a write by another workgroup"},
    {shift_column, 1024, "a misaligned read of 16 bytes"},
    {diverge_at_barrier, 1024, "a barrier that only a part of its workgroup reaches"},
    {diverge_at_subgroup, 1024, "a reduction that only a part of its subgroup reaches"},
};

TEST_EACH(a_mutant_is_caught_for_its_cause, 2 * COUNT_OF(mutants))
{
    const Shape shape = SHAPE(mutants[_i / 2].columns, 3, 1, 1);
    Tensor *centered = NODE("norm", .src = {input("f32", shape)}, .params = {1e-3F});
    output(NODE("rms_norm", .src = {reshaped(centered, shape)}, .params = {1e-3F}));
    ck_assert_str_eq(fault_of_mutant("twice", _i % 2, NULL), "");
    assert_contains(fault_of_mutant("twice", _i % 2, mutants[_i / 2].mutation),
                    mutants[_i / 2].fault);
}
END_TEST
