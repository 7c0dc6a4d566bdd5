#include "gen/target/c/syntax.h"

#include <string.h>

#include "gen/kernel/loop/expr.h"

static const char *function_name(Arena *arena, Operator op, LoopType type)
{
    const char *name = operator_info(op)->spelling;
    if (type.is_vector)
        return arena_format(arena, "solder_%s", name);
    if (type.scalar != LOOP_F32)
        return "solder_least"; /* no schedule has another function of integers */
    const bool prefixed = op == OPERATOR_ABS || op == OPERATOR_MIN || op == OPERATOR_MAX;
    return arena_format(arena, "%s%sf", prefixed ? "f" : "", name);
}

static const char *rounding(Arena *arena, const char *value, LoopType type, solder_format format)
{
    return arena_format(arena, "solder_round_%s(%s, %s)", type.is_vector ? "to" : "one", value,
                        format_constant(format));
}

/* The driver has made every operand floats. */
static const char *memory_access(Arena *arena, const PrintedAccess *a)
{
    if (!a->is_vector)
        return arena_format(arena, "%s[%s]%s%s",
                            strchr(a->buffer, ' ') ? arena_format(arena, "(%s)", a->buffer)
                                                   : a->buffer,
                            a->offset, a->value ? " = " : "", a->value ? a->value : "");
    const char *name = a->streams ? "put" : a->value ? "store" : "load";
    const char *last = a->streams ? a->streams : a->count;
    return arena_format(arena, "solder_%s%s(%s + %s%s%s%s%s)", name, a->count ? "_first" : "",
                        a->buffer, a->offset, a->value ? ", " : "", a->value ? a->value : "",
                        last ? ", " : "", last ? last : "");
}

/* A block is bytes. */
static const char *block_access(Arena *arena, const PrintedAccess *a)
{
    if (a->format == SOLDER_F32)
        return memory_access(arena, a);
    if (a->format == SOLDER_U16)
        return arena_format(arena, "((uint16_t *)(void *)%s)[%s] = (uint16_t)(%s)", a->buffer,
                            a->offset, a->value);
    if (a->format != SOLDER_F16)
        return arena_format(arena, "((const %s *)(%s))[%s]",
                            a->format == SOLDER_I8 ? "int8_t" : "uint8_t", a->buffer, a->offset);
    return arena_format(arena, "solder_%s(%s, %s, %s)", a->value ? "write_half" : "read_element",
                        a->buffer, a->offset, a->value ? a->value : "SOLDER_F16");
}

#define MATH_FUNCTIONS                                                                          \
    " fabsf ceilf cosf erff expf exp2f expm1f floorf logf log2f fmaxf fminf roundf sinf sqrtf " \
    "tanhf truncf "

const Syntax C_SYNTAX = {
    .buffer_type = "float *",
    .arguments = "in->",
    .builtins = {[BUILTIN_LANES] = "SOLDER_LANES"},
    .unroll = "GCC unroll",
    .reserved = " in arguments" MATH_FUNCTIONS,
    .function = function_name,
    .round = rounding,
    .access = memory_access,
};

const Syntax C_BLOCK_SYNTAX = {
    .buffer_type = "char *",
    .arguments = "",
    .builtins =
        {[BUILTIN_LANES] = "SOLDER_LANES", [BUILTIN_LANE_NUMBERS] = "solder_lane_numbers()"},
    .unroll = "GCC unroll",
    .reserved = " block floats" MATH_FUNCTIONS,
    .function = function_name,
    .round = rounding,
    .access = block_access,
};
