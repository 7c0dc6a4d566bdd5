/* Written by `solder gen`. Edit the rules, not this file. */
#ifndef EXAMPLE_SOLDER_RULES_H
#define EXAMPLE_SOLDER_RULES_H

#include <solder/kernel.h>
#include <solder/planner.h>

#ifdef __cplusplus
extern "C" {
#endif

struct small_tensor;

extern const solder_rules example_rules;
extern const solder_cpu_kernel example_cpu_kernels[]; /* in example_kernels.c */

/* The small op table: values of solder_op, then of solder_type. */
extern const solder_dialect example_dialect;

enum {
    EXAMPLE_OP_ADD = SOLDER_OP_FIRST,
    EXAMPLE_OP_MUL,
    EXAMPLE_OP_MUL_MAT,
    EXAMPLE_OP_RMS_NORM,
};

enum {
    EXAMPLE_TYPE_F32,
    EXAMPLE_TYPE_F16,
};

/* What solder_command_kernel() returns for a fused command. */
enum {
    EXAMPLE_KERNEL_RMS_MUL = SOLDER_KERNEL_FIRST,
    EXAMPLE_KERNEL_PRODUCT_BIAS,
    EXAMPLE_KERNELS_END,
};

/* NAME_args() gives a kernel the host's own tensors, and NULL for what is absent. Scratch and
 * second encodings have none, so it gives their numbers, or SOLDER_NONE.
 * NAME_data() gives a CPU kernel its windows. */

static inline const solder_window *example_window(const solder_call *call, size_t parameter)
{
    size_t count;
    const size_t first = solder_command_find(call->command, parameter, &count);
    return count ? &call->windows[first] : NULL;
}

static inline int32_t example_scratch(const solder_command *command, size_t parameter)
{
    size_t count;
    const size_t first = solder_command_find(command, parameter, &count);
    return count ? solder_binding_scratch(solder_command_binding(command, first)) : SOLDER_NONE;
}

/* ---- rms_mul ---- */

typedef struct {
    const struct small_tensor *x;
    const struct small_tensor *w;
    struct small_tensor *y;
    float eps;
} example_rms_mul_tensors;

static inline example_rms_mul_tensors example_rms_mul_args(const solder_command *command)
{
    example_rms_mul_tensors args;
    args.x = (const struct small_tensor *)solder_command_host(command, 0, 0);
    args.w = (const struct small_tensor *)solder_command_host(command, 1, 0);
    args.y = (struct small_tensor *)solder_command_host(command, 2, 0);
    args.eps = (float)solder_command_float(command, 0);
    return args;
}

typedef struct {
    const solder_window *x;
    const solder_window *w;
    const solder_window *y;
    float eps;
} example_rms_mul_windows;

static inline example_rms_mul_windows example_rms_mul_data(const solder_call *call)
{
    const solder_command *command = call->command;
    example_rms_mul_windows args;
    args.x = example_window(call, 0);
    args.w = example_window(call, 1);
    args.y = example_window(call, 2);
    args.eps = (float)solder_command_float(command, 0);
    return args;
}

/* ---- product_bias ---- */

typedef struct {
    const struct small_tensor *w;
    const struct small_tensor *x;
    const struct small_tensor *b;
    struct small_tensor *s;
    struct small_tensor *n;
    float eps;
} example_product_bias_tensors;

static inline example_product_bias_tensors example_product_bias_args(const solder_command *command)
{
    example_product_bias_tensors args;
    args.w = (const struct small_tensor *)solder_command_host(command, 0, 0);
    args.x = (const struct small_tensor *)solder_command_host(command, 1, 0);
    args.b = (const struct small_tensor *)solder_command_host(command, 2, 0);
    args.s = (struct small_tensor *)solder_command_host(command, 3, 0);
    args.n = (struct small_tensor *)solder_command_host(command, 4, 0);
    args.eps = (float)solder_command_float(command, 0);
    return args;
}

typedef struct {
    const solder_window *w;
    const solder_window *x;
    const solder_window *b;
    const solder_window *s;
    const solder_window *n;
    float eps;
} example_product_bias_windows;

static inline example_product_bias_windows example_product_bias_data(const solder_call *call)
{
    const solder_command *command = call->command;
    example_product_bias_windows args;
    args.w = example_window(call, 0);
    args.x = example_window(call, 1);
    args.b = example_window(call, 2);
    args.s = example_window(call, 3);
    args.n = example_window(call, 4);
    args.eps = (float)solder_command_float(command, 0);
    return args;
}

#ifdef __cplusplus
}
#endif

#endif
