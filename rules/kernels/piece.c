#include "rules/kernels/piece.h"

#include "rules/fusion.h"
#include "rules/kernels/types.h"

#include <math.h>
#include <string.h>

/* The operand's elements for the piece from `done` on. `*count` of them lie side by side, or are
 * all one element if the operand's rows have just one. */
static const float *find_run(Piece piece, int64_t done, const solder_window *operand,
                             int64_t *count)
{
    const int64_t *shape = piece.shape, *ne = operand->ne;
    const int64_t column = (piece.first + done) % shape[0], row = (piece.first + done) / shape[0];
    const int64_t plane = row / shape[1];
    const float *start = window_at(operand, row % shape[1] % ne[1], plane % shape[2] % ne[2],
                                   plane / shape[2] % ne[3]);
    *count = lesser(piece.count - done, ne[0] == 1 ? shape[0] - column : ne[0] - column % ne[0]);
    return start + column % ne[0];
}

/* An operand that is not repeated at all is one run, however short its rows are. */
static bool is_one_run(Piece piece, const solder_window *operand)
{
    int64_t stride = sizeof(float);
    for (int axis = 0; axis < SOLDER_MAX_RANK; stride *= operand->ne[axis++])
        if (operand->ne[axis] != piece.shape[axis] ||
            (operand->ne[axis] > 1 && operand->nb[axis] != stride))
            return false;
    return true;
}

static void combine(Piece piece, const solder_window *operand, bool adds)
{
    const Loops *wide = loops();
    void (*const both)(float *, const float *, const float *, int64_t) =
        adds ? wide->add : wide->multiply;
    if (is_one_run(piece, operand)) {
        both(piece.values, piece.values, (const float *)operand->data + piece.first, piece.count);
        return;
    }
    for (int64_t done = 0, count; done < piece.count; done += count) {
        const float *run = find_run(piece, done, operand, &count);
        float *values = piece.values + done;
        if (operand->ne[0] > 1)
            both(values, values, run, count);
        else
            wide->affine(values, values, adds ? 1 : *run, adds ? *run : 0, count);
    }
}

void piece_add(Piece piece, const solder_window *operand)
{
    if (operand)
        combine(piece, operand, true);
}

void piece_multiply(Piece piece, const solder_window *operand)
{
    if (operand)
        combine(piece, operand, false);
}

void piece_load(Piece piece, const solder_window *window)
{
    piece.shape = window->ne;
    for (int64_t done = 0, count; done < piece.count; done += count) {
        const float *run = find_run(piece, done, window, &count);
        memcpy(piece.values + done, run, (size_t)count * sizeof *run);
    }
}

void piece_store(Piece piece, const solder_window *window)
{
    if (window)
        store_floats(window, window->data, piece.first, piece.values, piece.count);
}

static Activation activation_of(solder_op op)
{
    switch (op) {
    case FUSION_OP_SILU:
    case FUSION_OP_SWIGLU:
    case FUSION_OP_SWIGLU_CLAMP:
        return ACTIVATION_SILU;
    case FUSION_OP_GELU:
    case FUSION_OP_GEGLU:
        return ACTIVATION_GELU;
    case FUSION_OP_SIGMOID:
        return ACTIVATION_SIGMOID;
    case FUSION_OP_RELU:
    case FUSION_OP_REGLU:
        return ACTIVATION_RELU;
    case FUSION_OP_TANH:
        return ACTIVATION_TANH;
    default:
        return ACTIVATION_NONE;
    }
}

static float gelu_erf(float x)
{
    return 0.5F * x * (1 + erff(0.70710678F * x));
}

static float gelu_quick(float x)
{
    return x * sigmoid(1.702F * x);
}

static void apply_to_each(Piece piece, float (*function)(float))
{
    for (int64_t i = 0; i < piece.count; i++)
        piece.values[i] = function(piece.values[i]);
}

void piece_activate(Piece piece, solder_op op)
{
    const Activation activation = activation_of(op);
    if (activation != ACTIVATION_NONE)
        loops()->activate(activation, piece.values, piece.count);
    else if (op == FUSION_OP_GELU_ERF)
        apply_to_each(piece, gelu_erf);
    else if (op == FUSION_OP_GELU_QUICK)
        apply_to_each(piece, gelu_quick);
    else if (op == FUSION_OP_SOFTPLUS)
        apply_to_each(piece, softplus);
}

void piece_gate(Piece piece, const solder_window *gate, solder_op op)
{
    enum { AT_ONCE = 256 };
    float gates[AT_ONCE];
    for (int64_t done = 0; done < piece.count; done += AT_ONCE) {
        const Piece part = {gates, piece.shape, piece.first + done,
                            lesser(AT_ONCE, piece.count - done)};
        piece_load(part, gate);
        piece_activate(part, op);
        loops()->multiply(piece.values + done, piece.values + done, gates, part.count);
    }
}

void piece_normalize(Piece piece, const float *x, float eps, const solder_window *scale)
{
    const float mean = loops()->dot(x, x, piece.count) / (float)piece.count;
    loops()->affine(piece.values, x, 1 / sqrtf(mean + eps), 0, piece.count);
    piece_multiply(piece, scale);
}

float softplus(float x)
{
    return x > 20 ? x : logf(1 + expf(x));
}

float sigmoid(float x)
{
    return 1 / (1 + expf(-x));
}
