#include "gen/kernel/loop/expr.h"

#include <assert.h>
#include <string.h>

static LoopExpr make(LoopFunction *f, LoopNode wish)
{
    LoopNode *node = NEW(f->arena, LoopNode);
    *node = wish;
    node->function = f;
    return node;
}

/* ---- Leaves ---- */

LoopExpr loop_integer(LoopFunction *f, LoopScalar scalar, int64_t integer)
{
    return make(f, (LoopNode){LOOP_CONSTANT, SCALAR_OF(scalar), .integer = integer});
}

LoopExpr loop_named_integer(LoopFunction *f, int32_t integer, const char *name)
{
    return make(f,
                (LoopNode){LOOP_CONSTANT, SCALAR_OF(LOOP_I32), .integer = integer, .name = name});
}

LoopExpr loop_real(LoopFunction *f, float real)
{
    return make(f, (LoopNode){LOOP_CONSTANT, SCALAR_OF(LOOP_F32), .real = real});
}

LoopExpr loop_truth(LoopFunction *f, bool truth)
{
    return loop_integer(f, LOOP_BOOL, truth);
}

const char *format_constant(solder_format format)
{
    static const char *const names[] = {"SOLDER_F32",    "SOLDER_F16",   "SOLDER_BF16",
                                        "SOLDER_I32",    "SOLDER_I64",   "SOLDER_POSITION",
                                        "SOLDER_ABSENT", "SOLDER_U8",    "SOLDER_I8",
                                        "SOLDER_U16",    "SOLDER_BLOCKS"};
    return names[format];
}

LoopExpr loop_format(LoopFunction *f, solder_format format)
{
    return loop_named_integer(f, (int32_t)format, format_constant(format));
}

LoopExpr like(LoopExpr model, int64_t integer)
{
    return model->type.scalar == LOOP_F32
               ? loop_real(model->function, (float)integer)
               : loop_integer(model->function, model->type.scalar, integer);
}

LoopExpr loop_builtin(LoopFunction *f, LoopBuiltin builtin)
{
    if (builtin == BUILTIN_LANES && f->lanes > 0)
        return loop_integer(f, LOOP_I32, f->lanes);
    const LoopType type = builtin == BUILTIN_LANE_NUMBERS
                              ? VECTOR_OF(LOOP_F32)
                              : SCALAR_OF(builtin == BUILTIN_SHARED ? LOOP_BUFFER : LOOP_I32);
    return make(f, (LoopNode){LOOP_BUILTIN, type, .builtin = builtin});
}

bool loop_is(LoopExpr e, int64_t integer)
{
    return loop_is_constant(e) && e->type.scalar != LOOP_F32 && e->integer == integer;
}

LoopExpr loop_element(LoopExpr variable, LoopExpr index)
{
    if (variable->kind != LOOP_VARIABLE || variable->variable->count == 0)
        return variable;
    LoopNode wish = *variable;
    wish.operands[0] = index;
    return make(variable->function, wish);
}

/* ---- Arguments ---- */

size_t loop_scalar_bytes(LoopScalar scalar)
{
    return scalar == LOOP_BUFFER ? sizeof(void *) : scalar == LOOP_I64 ? 8 : 4;
}

size_t loop_argument_stride(const LoopArgument *argument)
{
    return argument->record ? argument->record->bytes : loop_scalar_bytes(argument->scalar);
}

static size_t bytes_of(const LoopArgument *argument)
{
    return loop_argument_stride(argument) * (size_t)(argument->count ? argument->count : 1);
}

const LoopArgument *loop_declare(LoopFunction *f, LoopArgument wish)
{
    LoopArgument *argument = NEW(f->arena, LoopArgument);
    *argument = wish;
    argument->known = wish.varies ? NULL : f->known;
    f->known = f->known ? f->known + bytes_of(argument) : NULL;
    if (argument->known && wish.record)
        return argument;
    if (f->arguments.count > 0) {
        const LoopArgument *last = f->arguments.at[f->arguments.count - 1];
        const size_t alignment =
            wish.record ? wish.record->alignment : loop_scalar_bytes(wish.scalar);
        argument->offset = (last->offset + bytes_of(last) + alignment - 1) / alignment * alignment;
    }
    APPEND(f->arena, &f->arguments, argument);
    return argument;
}

size_t loop_argument_offset(LoopExpr argument, int64_t element, int64_t index)
{
    const LoopField *field = argument->field;
    return (size_t)element * loop_argument_stride(argument->argument) +
           (field ? field->offset + (size_t)index * loop_scalar_bytes(field->scalar) : 0);
}

static LoopExpr known_value(LoopExpr e)
{
    if (!e->argument->known)
        return e;
    const LoopExpr element = e->operands[0], index = e->operands[1];
    assert((!element || loop_is_constant(element)) && (!index || loop_is_constant(index)));
    const size_t offset =
        loop_argument_offset(e, element ? element->integer : 0, index ? index->integer : 0);
    union {
        solder_scalar narrow;
        int64_t wide;
    } value;
    memcpy(&value, e->argument->known + offset, loop_scalar_bytes(e->type.scalar));
    if (e->type.scalar == LOOP_F32)
        return loop_real(e->function, value.narrow.real);
    return like(e, e->type.scalar == LOOP_I64 ? value.wide : value.narrow.integer);
}

LoopExpr loop_argument(LoopFunction *f, const LoopArgument *argument, LoopExpr element,
                       const LoopField *field, LoopExpr index)
{
    const LoopType type = SCALAR_OF(field ? field->scalar : argument->scalar);
    return known_value(make(f, (LoopNode){LOOP_ARGUMENT,
                                          type,
                                          {argument->count > 0 ? element : NULL, index},
                                          .argument = argument,
                                          .field = field}));
}

/* ---- Conversions ---- */

static LoopExpr convert_constant(LoopExpr e, LoopScalar scalar)
{
    if (scalar == LOOP_F32)
        return loop_real(e->function, (float)e->integer);
    return loop_integer(e->function, scalar, e->integer);
}

LoopExpr loop_convert(LoopExpr e, LoopType type)
{
    LoopFunction *f = e->function;
    if (e->type.scalar != type.scalar) {
        const LoopType converted = {type.scalar, e->type.is_vector};
        e = loop_is_constant(e) && e->type.scalar != LOOP_F32
                ? convert_constant(e, type.scalar)
                : make(f, (LoopNode){LOOP_CONVERT, converted, .operands = {e}});
    }
    if (type.is_vector && !e->type.is_vector && f->lanes != 1)
        e = make(f, (LoopNode){LOOP_CONVERT, type, .operands = {e}});
    return e;
}

static void unify(LoopExpr *a, LoopExpr *b)
{
    const LoopType x = (*a)->type, y = (*b)->type;
    const LoopType type = {x.scalar > y.scalar ? x.scalar : y.scalar, x.is_vector || y.is_vector};
    if (type.scalar == LOOP_BUFFER)
        return;
    *a = loop_convert(*a, type);
    *b = loop_convert(*b, type);
}

/* ---- Operations ---- */

static LoopExpr fold_constants(Operator op, LoopExpr a, LoopExpr b, LoopScalar result)
{
    LoopFunction *f = a->function;
    int64_t integer = 0;
    if (a->type.scalar == LOOP_F32) {
        const double real = apply_to_reals(op, (double)a->real, b ? (double)b->real : 0);
        return result == LOOP_F32 ? loop_real(f, (float)real) : loop_truth(f, real != 0);
    }
    const bool exists = apply_to_integers(op, a->integer, b ? b->integer : 0, &integer);
    return exists && (result == LOOP_I64 || integer == (int32_t)integer)
               ? loop_integer(f, result, integer)
               : NULL;
}

/* Of integers and truths, where one side leaves nothing to compute. */
static LoopExpr simplify(Operator op, LoopExpr a, LoopExpr b)
{
    switch (op) {
    case OPERATOR_ADD:
    case OPERATOR_BIT_OR:
        return loop_is(b, 0) ? a : loop_is(a, 0) ? b : NULL;
    case OPERATOR_SUBTRACT:
    case OPERATOR_SHIFT_LEFT:
    case OPERATOR_SHIFT_RIGHT:
        return loop_is(b, 0) ? a : NULL;
    case OPERATOR_MULTIPLY:
    case OPERATOR_AND:
        return loop_is(a, 0) || loop_is(b, 1) ? a : loop_is(b, 0) || loop_is(a, 1) ? b : NULL;
    case OPERATOR_OR:
        return loop_is(a, 1) || loop_is(b, 0) ? a : loop_is(b, 1) || loop_is(a, 0) ? b : NULL;
    case OPERATOR_DIVIDE:
        return loop_is(b, 1) || loop_is(a, 0) ? a : NULL;
    case OPERATOR_REMAINDER:
        return loop_is(b, 1) || loop_is(a, 0) ? like(a, 0) : NULL;
    default:
        return NULL;
    }
}

LoopExpr loop_apply(Operator op, LoopExpr a, LoopExpr b)
{
    if (b)
        unify(&a, &b);
    LoopType type = a->type;
    if (operator_info(op)->gives_truth)
        type.scalar = LOOP_BOOL;
    LoopExpr simple = NULL;
    if (loop_is_constant(a) && (!b || loop_is_constant(b)))
        simple = fold_constants(op, a, b, type.scalar);
    else if (b)
        simple = simplify(op, a, b);
    return simple ? simple : make(a->function, (LoopNode){LOOP_OPERATION, type, {a, b}, .op = op});
}

LoopExpr loop_select(LoopExpr test, LoopExpr yes, LoopExpr no)
{
    if (test->type.is_vector)
        yes = loop_convert(yes, VECTOR_OF(yes->type.scalar));
    unify(&yes, &no);
    if (loop_is_constant(test))
        return test->integer ? yes : no;
    return make(test->function, (LoopNode){LOOP_SELECT, yes->type, .operands = {test, yes, no}});
}

LoopExpr loop_round(LoopExpr e, solder_format format)
{
    if (format == SOLDER_F32)
        return e;
    return make(e->function, (LoopNode){LOOP_ROUND, e->type, {e}, .format = format});
}

LoopExpr loop_intrinsic(LoopIntrinsic intrinsic, LoopExpr a, LoopExpr b, LoopExpr c, LoopExpr d)
{
    const LoopType type =
        intrinsic == INTRINSIC_LOOK_UP ? VECTOR_OF(LOOP_F32) : SCALAR_OF(LOOP_I32);
    return make(a->function,
                (LoopNode){LOOP_INTRINSIC, type, {a, b, c, d}, .intrinsic = intrinsic});
}

LoopExpr loop_lane(LoopExpr vector, int lane)
{
    return make(vector->function,
                (LoopNode){LOOP_LANE, SCALAR_OF(vector->type.scalar), {vector}, .integer = lane});
}

LoopExpr loop_first_lanes(LoopExpr count)
{
    return make(count->function,
                (LoopNode){LOOP_FIRST_LANES, VECTOR_OF(LOOP_BOOL),
                           .operands = {loop_convert(count, SCALAR_OF(LOOP_I32))}});
}

LoopExpr loop_across_lanes(Operator op, LoopExpr e)
{
    if (!e->type.is_vector)
        return e;
    return make(e->function,
                (LoopNode){LOOP_ACROSS_LANES, SCALAR_OF(e->type.scalar), {e}, .op = op});
}

LoopExpr loop_load(solder_format format, bool is_vector, LoopExpr buffer, LoopExpr offset,
                   LoopExpr count)
{
    LoopFunction *f = buffer->function;
    const LoopScalar scalar = format == SOLDER_I32 || format >= SOLDER_U8 ? LOOP_I32
                              : format == SOLDER_I64                      ? LOOP_I64
                                                                          : LOOP_F32;
    const LoopType type = {scalar, is_vector && f->lanes != 1};
    return make(f, (LoopNode){LOOP_LOAD, type, {buffer, offset, count}, .format = format});
}

LoopExpr loop_buffer_root(LoopExpr buffer)
{
    while (buffer->kind == LOOP_OPERATION)
        buffer = buffer->operands[0];
    return buffer->kind == LOOP_VARIABLE ? buffer->variable->root : buffer;
}
