#include "gen/target/cuda/syntax.h"

#include "gen/kernel/loop/expr.h"

static const char *function_name(Arena *arena, Operator op, LoopType type)
{
    return arena_format(arena, type.scalar == LOOP_F32 ? "solder_%s" : "%s",
                        operator_info(op)->spelling);
}

static const char *rounding(Arena *arena, const char *value, LoopType type, solder_format format)
{
    (void)type;
    return arena_format(arena, "solder_round_to<%s>(%s)", format_constant(format), value);
}

static const char *memory_access(Arena *arena, const PrintedAccess *a)
{
    const char *name = a->value ? "store" : a->is_vector ? "load_vector" : "load";
    return arena_format(arena, "solder_%s<%s>(%s, %s%s%s)", name, format_constant(a->format),
                        a->buffer, a->offset, a->value ? ", " : "", a->value ? a->value : "");
}

static const Syntax CUDA_SYNTAX = {
    .buffer_type = "char *",
    .arguments = "in.",
    .builtins = {[BUILTIN_LANE_NUMBERS] = "solder_vec{0, 1, 2, 3}",
                 [BUILTIN_THREAD_X] = "(int32_t)threadIdx.x",
                 [BUILTIN_THREAD_Y] = "(int32_t)threadIdx.y",
                 [BUILTIN_GROUP_X] = "(int32_t)blockIdx.x",
                 [BUILTIN_GROUP_Y] = "(int32_t)blockIdx.y",
                 [BUILTIN_GROUP_Z] = "(int32_t)blockIdx.z",
                 [BUILTIN_SHARED] = "solder_shared"},
    .shared = "__shared__ __align__(16)",
    .barrier = "__syncthreads()",
    .wait = "solder_wait_for_producers()",
    .release = "solder_let_consumers_start()",
    .unroll = "unroll",
    .reserved = " in min max threadIdx blockIdx ",
    .function = function_name,
    .round = rounding,
    .access = memory_access,
};

void print_cuda_arguments(Writer *writer, const char *kernel, const LoopFunction *function)
{
    write_open(writer, "struct arguments_of_%s {", kernel);
    print_arguments(writer, &CUDA_SYNTAX, function);
    write_close(writer, "};");
}

void print_cuda_kernel(Writer *writer, const char *linkage, const char *name, const char *kernel,
                       const LoopFunction *function)
{
    write_gap(writer);
    write_line(
        writer, "%s __global__ void __launch_bounds__(%d%s)", linkage, function->most_threads,
        function->resident_groups ? arena_format(writer->arena, ", %d", function->resident_groups)
                                  : "");
    write_line(writer, "%s(const __grid_constant__ arguments_of_%s in)", name, kernel);
    write_open(writer, "{");
    print_statements(writer, &CUDA_SYNTAX, function);
    write_close(writer, "}");
}
