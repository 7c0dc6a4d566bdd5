/* It shares nothing with the builder, whose work it checks. */
#include "gen/kernel/loop/ir.h"
#include "gen/match/ir/dominance.h"

typedef struct {
    const LoopFunction *f;
    Dominance dominance;
    const char *fault;
} Verifier;

static void require(Verifier *v, bool holds, const char *otherwise)
{
    if (!holds && !v->fault)
        v->fault = otherwise;
}

static bool same_type(LoopType a, LoopType b)
{
    return a.scalar == b.scalar && a.is_vector == b.is_vector;
}

static bool is_index(LoopExpr e)
{
    return e && !e->type.is_vector && (e->type.scalar == LOOP_I32 || e->type.scalar == LOOP_I64);
}

static bool is_test(LoopExpr e)
{
    return same_type(e->type, SCALAR_OF(LOOP_BOOL));
}

static bool operation_fits(LoopExpr e)
{
    static const unsigned kinds[LOOP_SCALARS] = {TAKES_TRUTHS, TAKES_INTEGERS, TAKES_INTEGERS,
                                                 TAKES_REALS};
    const OperatorInfo *info = operator_info(e->op);
    const LoopExpr a = e->operands[0], b = e->operands[1];
    if (a->type.scalar == LOOP_BUFFER)
        return e->op == OPERATOR_ADD && is_index(b);
    const LoopType result = {info->gives_truth ? LOOP_BOOL : a->type.scalar, a->type.is_vector};
    return info->takes & kinds[a->type.scalar] && same_type(e->type, result) &&
           (info->arity == 1 ? !b : b && same_type(a->type, b->type));
}

static bool types_fit(LoopExpr e)
{
    const LoopExpr *of = e->operands;
    switch (e->kind) {
    case LOOP_VARIABLE:
        return e->variable->count > 0 ? is_index(of[0]) : !of[0];
    case LOOP_ARGUMENT:
        return (e->argument->count > 0 ? is_index(of[0]) : !of[0]) && (!of[1] || is_index(of[1])) &&
               !e->field == !e->argument->record;
    case LOOP_OPERATION:
        return operation_fits(e);
    case LOOP_SELECT:
        return of[0]->type.scalar == LOOP_BOOL && of[0]->type.is_vector <= e->type.is_vector &&
               same_type(of[1]->type, e->type) && same_type(of[2]->type, e->type);
    case LOOP_CONVERT:
        return !of[0]->type.is_vector && e->type.scalar != LOOP_BUFFER;
    case LOOP_ROUND:
    case LOOP_ACROSS_LANES:
        return of[0]->type.scalar == LOOP_F32;
    case LOOP_LOAD:
        return of[0]->type.scalar == LOOP_BUFFER && is_index(of[1]) && (!of[2] || is_index(of[2]));
    case LOOP_LANE:
        return of[0]->type.is_vector;
    case LOOP_INTRINSIC:
        return e->intrinsic == INTRINSIC_PACK_BYTES ? same_type(of[0]->type, VECTOR_OF(LOOP_F32))
               : e->intrinsic == INTRINSIC_HOLD     ? is_index(of[0])
               : e->intrinsic == INTRINSIC_LOOK_UP
                   ? of[0]->type.scalar == LOOP_BUFFER && of[1]->type.is_vector
                   : is_index(of[0]) && is_index(of[1]) && is_index(of[2]);
    case LOOP_FIRST_LANES:
        return is_index(of[0]);
    default:
        return true;
    }
}

static void check_expr(Verifier *v, LoopExpr e)
{
    if (!e)
        return;
    for (size_t i = 0; i < MAX_LOOP_OPERANDS; i++)
        check_expr(v, e->operands[i]);
    require(v, types_fit(e), "has an expression whose operands do not fit it");
    if (e->kind == LOOP_VARIABLE && !dominance_sees(&v->dominance, e->variable->index))
        require(v, false,
                arena_format(v->f->arena, "would use '%s' where its definition does not dominate",
                             e->variable->name));
}

static bool statement_fits(const LoopStatement *s)
{
    if ((s->value && !same_type(s->target->type, s->value->type)) || (s->test && !is_test(s->test)))
        return false;
    switch (s->action) {
    case LOOP_ASSIGN:
        return s->target->kind == LOOP_VARIABLE && s->target->variable->is_mutable;
    case LOOP_STORE:
    case LOOP_PREFETCH:
        return s->target->kind == LOOP_LOAD;
    case LOOP_FOR:
        return is_index(s->target) && is_index(s->end) && is_index(s->step);
    case LOOP_COPY:
    case LOOP_AWAIT:
        return is_index(s->end) && is_index(s->step);
    case LOOP_SUBGROUP:
        return s->value && !s->value->type.is_vector && is_index(s->end);
    default:
        return true;
    }
}

static void check_block(Verifier *v, const LoopBlock *block);

static void check_statement(Verifier *v, const LoopStatement *s)
{
    const bool defines =
        s->action == LOOP_DEFINE || s->action == LOOP_FOR || s->action == LOOP_SUBGROUP;
    const LoopExpr reads[] = {defines ? NULL : s->target, s->value, s->test, s->end, s->step};
    for (size_t i = 0; i < sizeof reads / sizeof *reads; i++)
        check_expr(v, reads[i]);
    require(v, statement_fits(s), "has a statement whose parts do not fit it");

    const size_t outside = dominance_mark(&v->dominance);
    if (defines)
        require(v, dominance_define(&v->dominance, s->target->variable->index),
                "defines a variable twice");
    check_block(v, &s->body);
    check_block(v, &s->otherwise);
    if (s->action == LOOP_FOR)
        dominance_leave(&v->dominance, outside);
}

static void check_block(Verifier *v, const LoopBlock *block)
{
    const size_t outside = dominance_mark(&v->dominance);
    for (size_t i = 0; i < block->count; i++)
        check_statement(v, block->at[i]);
    dominance_leave(&v->dominance, outside);
}

const char *loop_verify(const LoopFunction *function)
{
    Verifier v = {function, dominance_start(function->arena, function->variables.count), NULL};
    check_block(&v, &function->body);
    return v.fault;
}
