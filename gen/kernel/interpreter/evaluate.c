/* The value of an expression, for one thread. */
#include "gen/kernel/interpreter/machine.h"
#include "gen/kernel/loop/expr.h"

#include <assert.h>
#include <inttypes.h>
#include <solder/port.h>

#define SOLDER_LANES 4
#include <solder/vector.h>

void machine_fail(Machine *m, const char *format, ...)
{
    if (m->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    m->fault = arena_format(m->arena, "thread %u of workgroup (%u, %u, %u) meets %s",
                            m->accessor.thread, m->group[0], m->group[1], m->group[2],
                            arena_vformat(m->arena, format, arguments));
    va_end(arguments);
}

static int lanes_of(const Machine *m, LoopExpr e)
{
    return e->type.is_vector ? m->function->lanes : 1;
}

/* An element of an array, which is 0 if there is no index or it is out of range. */
static int64_t evaluate_index(Machine *m, LoopExpr index, int count, const char *name)
{
    const int64_t value = index ? machine_value(m, index).integer : 0;
    if (value == 0 || (value > 0 && value < count))
        return value;
    machine_fail(m, "a stray access to %s[%" PRId64 "]", name, value);
    return 0;
}

/* ---- Variables and arguments ---- */

static Slot *touch_variable(Machine *m, LoopExpr e, bool writes)
{
    const LoopVariable *variable = e->variable;
    const Storage *storage = &m->variables[variable->index];
    const int64_t element = evaluate_index(m, e->operands[0], variable->count, variable->name);
    if (!variable->is_shared)
        return &storage
                    ->slots[m->accessor.thread * (int64_t)(variable->count ? variable->count : 1) +
                            element];
    const char *rival = history_add(&storage->history[element], m->accessor, writes);
    if (rival)
        machine_fail(m, "a race on %s[%" PRId64 "], with %s", variable->name, element, rival);
    return &storage->slots[element];
}

static Register read_variable(Machine *m, LoopExpr e)
{
    const Slot *slot = touch_variable(m, e, false);
    if (!slot->is_set)
        machine_fail(m, "an uninitialized read of %s", e->variable->name);
    return slot->value;
}

static Register read_argument(Machine *m, LoopExpr e)
{
    const LoopArgument *argument = e->argument;
    const int64_t element = evaluate_index(m, e->operands[0], argument->count, argument->name);
    const int fields = (int)((loop_argument_stride(argument) - (e->field ? e->field->offset : 0)) /
                             loop_scalar_bytes(e->type.scalar));
    const int64_t index = evaluate_index(m, e->operands[1], fields, argument->name);
    const char *place = m->arguments + argument->offset + loop_argument_offset(e, element, index);
    Register value = {0};
    int32_t narrow;
    memcpy(&value, place, loop_scalar_bytes(e->type.scalar));
    memcpy(&narrow, place, sizeof narrow);
    return e->type.scalar == LOOP_I32 ? (Register){narrow} : value;
}

static Register read_builtin(const Machine *m, LoopBuiltin builtin)
{
    switch (builtin) {
    case BUILTIN_LANE_NUMBERS:
        return (Register){.real = {0, 1, 2, 3}};
    case BUILTIN_SHARED:
        return (Register){.buffer = m->shared};
    case BUILTIN_THREAD_X:
        return (Register){m->accessor.thread % m->threads[0]};
    case BUILTIN_THREAD_Y:
        return (Register){m->accessor.thread / m->threads[0]};
    default:
        return (Register){m->group[builtin - BUILTIN_GROUP_X]};
    }
}

/* ---- Memory ---- */

static solder_halves narrowed(Register value, solder_format format)
{
    const solder_vec x = solder_load(value.real);
    return format == SOLDER_F16 ? solder_to_f16(x) : solder_to_bf16(x);
}

static Register widened(solder_halves halves, solder_format format)
{
    Register value;
    solder_store(value.real,
                 format == SOLDER_F16 ? solder_from_f16(halves) : solder_from_bf16(halves));
    return value;
}

static size_t bytes_of(const Machine *m, LoopExpr load)
{
    return (size_t)(solder_format_bytes(load->format) * lanes_of(m, load));
}

/* Returns NULL after a fault. */
static char *touch_memory(Machine *m, LoopExpr load, bool writes)
{
    char *buffer = machine_value(m, load->operands[0]).buffer;
    const int64_t offset =
        machine_value(m, load->operands[1]).integer * solder_format_bytes(load->format);
    const char *fault =
        memory_touch(m->memory, buffer, offset, (int64_t)bytes_of(m, load), m->accessor, writes);
    if (fault)
        machine_fail(m, "%s", fault);
    return m->fault ? NULL : buffer + offset;
}

static Register read_memory(Machine *m, LoopExpr load)
{
    const char *place = touch_memory(m, load, false);
    union {
        Register whole;
        solder_halves halves;
        int32_t narrow;
    } bits = {.whole.real = {0}};
    if (place)
        memcpy(&bits, place, bytes_of(m, load));
    if (load->format == SOLDER_F16 || load->format == SOLDER_BF16)
        return widened(bits.halves, load->format);
    if (load->format == SOLDER_I8)
        return (Register){(bits.narrow ^ 128) - 128};
    return load->type.scalar == LOOP_I32 && !load->type.is_vector ? (Register){bits.narrow}
                                                                  : bits.whole;
}

void machine_put(Machine *m, LoopExpr target, Register value)
{
    if (target->kind == LOOP_VARIABLE) {
        *touch_variable(m, target, true) = (Slot){value, true};
        return;
    }
    char *place = touch_memory(m, target, true);
    const solder_halves halves = narrowed(value, target->format);
    const int32_t narrow = (int32_t)value.integer;
    const void *bits = target->format == SOLDER_I32 ? (const void *)&narrow
                       : target->format == SOLDER_F16 || target->format == SOLDER_BF16
                           ? (const void *)&halves
                           : &value;
    if (place)
        memcpy(place, bits, bytes_of(m, target));
}

/* ---- Arithmetic ---- */

float combine_reals(Operator op, float a, float b)
{
    return (float)apply_to_reals(op, (double)a, (double)b);
}

static Register checked_integer(Machine *m, LoopExpr e, bool exists, int64_t integer)
{
    if (!exists || (e->type.scalar == LOOP_I32 && integer != (int32_t)integer))
        machine_fail(m, "an integer that overflows, or is divided by zero");
    return (Register){m->fault ? 0 : integer};
}

static Register operate(Machine *m, LoopExpr e)
{
    const Register a = machine_value(m, e->operands[0]);
    if ((e->op == OPERATOR_AND && !a.integer) || (e->op == OPERATOR_OR && a.integer))
        return a;
    const Register b = e->operands[1] ? machine_value(m, e->operands[1]) : a;
    Register result = {.real = {0}};
    if (e->type.scalar == LOOP_BUFFER)
        return (Register){.buffer = a.buffer + b.integer};
    if (e->operands[0]->type.scalar != LOOP_F32) {
        const bool exists = apply_to_integers(e->op, a.integer, b.integer, &result.integer);
        return checked_integer(m, e, exists, result.integer);
    }
    for (int lane = 0; lane < lanes_of(m, e); lane++) {
        const float real = combine_reals(e->op, a.real[lane], b.real[lane]);
        if (e->type.scalar == LOOP_BOOL)
            result.integer |= (int64_t)(real != 0) << lane;
        else
            result.real[lane] = real;
    }
    return result;
}

static Register choose(Machine *m, LoopExpr e)
{
    const int64_t test = machine_value(m, e->operands[0]).integer;
    if (!e->operands[0]->type.is_vector)
        return machine_value(m, e->operands[test ? 1 : 2]);
    const Register yes = machine_value(m, e->operands[1]);
    Register result = machine_value(m, e->operands[2]);
    for (int lane = 0; lane < MOST_LANES; lane++)
        if (test >> lane & 1)
            result.real[lane] = yes.real[lane];
    return result;
}

static Register convert(Machine *m, LoopExpr e)
{
    const Register from = machine_value(m, e->operands[0]);
    const bool from_real = e->operands[0]->type.scalar == LOOP_F32;
    if (e->type.scalar != LOOP_F32) {
        const bool exists = !from_real || fabsf(from.real[0]) < 0x1p63F;
        return checked_integer(m, e, exists,
                               from_real && exists ? (int64_t)from.real[0] : from.integer);
    }
    const float real = from_real ? from.real[0] : (float)from.integer;
    return (Register){.real = {real, real, real, real}};
}

static Register reduce_lanes(Machine *m, LoopExpr e)
{
    Register value = machine_value(m, e->operands[0]);
    for (int lane = 1; lane < m->function->lanes; lane++)
        value.real[0] = combine_reals(e->op, value.real[0], value.real[lane]);
    return value;
}

static Register apply_intrinsic(Machine *m, LoopExpr e)
{
    Register of[3] = {{0}};
    for (size_t i = 0; i < 3 && e->operands[i]; i++)
        of[i] = machine_value(m, e->operands[i]);
    if (e->intrinsic == INTRINSIC_HOLD)
        return of[0];
    const int32_t words[2] = {(int32_t)of[0].integer, (int32_t)of[1].integer};
    if (e->intrinsic == INTRINSIC_SHIFT_WORDS) {
        const uint64_t pair = (uint64_t)(uint32_t)words[1] << 32 | (uint32_t)words[0];
        return checked_integer(m, e, true, (int32_t)(uint32_t)(pair >> (of[2].integer & 31)));
    }
    int8_t bytes[sizeof words], result[4];
    int64_t sum = of[2].integer;
    memcpy(bytes, words, sizeof words);
    for (int i = 0; i < 4; i++) {
        const int64_t digit = of[2].integer >> 4 * i & 15;
        sum += (int64_t)bytes[i] * bytes[4 + i];
        if (e->intrinsic == INTRINSIC_PICK_BYTES && digit >= 8)
            machine_fail(m, "a choice among eight bytes that is %d", (int)digit);
        if (e->intrinsic == INTRINSIC_PICK_BYTES)
            result[i] = bytes[digit % 8];
        else
            result[i] = (int8_t)(fabsf(of[0].real[i]) < 127.5F ? rintf(of[0].real[i]) : 0);
    }
    int32_t word;
    memcpy(&word, result, sizeof word);
    return checked_integer(m, e, true, e->intrinsic == INTRINSIC_DOT_BYTES ? sum : word);
}

static Register pick_lane(Machine *m, LoopExpr e)
{
    const Register vector = machine_value(m, e->operands[0]);
    return e->type.scalar == LOOP_F32 ? (Register){.real = {vector.real[e->integer]}}
                                      : (Register){vector.words[e->integer]};
}

Register machine_value(Machine *m, LoopExpr e)
{
    switch (e->kind) {
    case LOOP_CONSTANT:
        return e->type.scalar == LOOP_F32 ? (Register){.real = {e->real}} : (Register){e->integer};
    case LOOP_VARIABLE:
        return read_variable(m, e);
    case LOOP_ARGUMENT:
        return read_argument(m, e);
    case LOOP_BUILTIN:
        return read_builtin(m, e->builtin);
    case LOOP_OPERATION:
        return operate(m, e);
    case LOOP_SELECT:
        return choose(m, e);
    case LOOP_CONVERT:
        return convert(m, e);
    case LOOP_ROUND:
        return widened(narrowed(machine_value(m, e->operands[0]), e->format), e->format);
    case LOOP_LOAD:
        return read_memory(m, e);
    case LOOP_INTRINSIC:
        return apply_intrinsic(m, e);
    case LOOP_LANE:
        return pick_lane(m, e);
    default:
        assert(e->kind == LOOP_ACROSS_LANES);
        return reduce_lanes(m, e);
    }
}
