#include "gen/target/vulkan/syntax.h"

#include "gen/kernel/loop/expr.h"
#include "gen/kernel/loop/print.h"

#include <stdlib.h>

typedef struct {
    Syntax syntax;
    Arena *arena;
    const Shader *shader;
} Glsl;

#define FORMAT(g, ...) arena_format((g)->arena, __VA_ARGS__)

/* ---- Expressions ---- */

/* An I64 is only ever an offset or an index, and a buffer is an offset in bytes. */
static const char *type_name(LoopType type)
{
    if (type.scalar == LOOP_BOOL)
        return type.is_vector ? "bvec4" : "bool";
    if (type.scalar == LOOP_F32)
        return type.is_vector ? "vec4" : "float";
    return type.is_vector ? "ivec4" : "int";
}

static const char *function_name(Arena *arena, Operator op, LoopType type)
{
    const bool is_exact_enough = op == OPERATOR_ABS || op == OPERATOR_CEIL || op == OPERATOR_EXP ||
                                 op == OPERATOR_FLOOR || op == OPERATOR_LOG ||
                                 op == OPERATOR_SQRT || op == OPERATOR_TRUNC;
    return arena_format(arena, type.scalar != LOOP_F32 || is_exact_enough ? "%s" : "solder_%s",
                        operator_info(op)->spelling);
}

static const char *rounding(Arena *arena, const char *value, LoopType type, solder_format format)
{
    (void)type;
    return arena_format(arena, "solder_round_%s(%s)", view_format(arena, format, false), value);
}

static const char *indexed(const Glsl *g, Printer *p, const char *text, LoopExpr index)
{
    return index ? FORMAT(g, "%s[%s]", text, print_expression(p, index)) : text;
}

/* A slice lies as far into its binding as its address does past the first one's. */
static const char *address_text(const Glsl *g, Printer *p, LoopExpr e)
{
    const ShaderBuffer *buffer = shader_buffer(g->shader, e);
    const char *start = FORMAT(g, "starts.%s", buffer->binding.name),
               *slices = shader_global(g->shader, e);
    if (slices)
        return FORMAT(g, "solder_slice(%s, args.%s, %s)", start, slices,
                      print_expression(p, e->operands[0]));
    return indexed(g, p, start, buffer->is_array ? e->operands[0] : NULL);
}

static const char *argument_text(const Glsl *g, Printer *p, LoopExpr e)
{
    if (e->type.scalar == LOOP_BUFFER)
        return address_text(g, p, e);
    const char *text =
        indexed(g, p, FORMAT(g, "args.%s", shader_global(g->shader, e)), e->operands[0]);
    if (e->field)
        text = indexed(g, p, FORMAT(g, "%s.%s", text, e->field->name), e->operands[1]);
    return e->type.scalar == LOOP_I64 ? FORMAT(g, "%s.x", text) : text;
}

/* An I64 comes as an ivec2. */
static const char *access_text(const Glsl *g, Printer *p, LoopExpr e, LoopExpr stored)
{
    const LoopExpr root = loop_buffer_root(e->operands[0]);
    const ShaderBuffer *buffer = shader_buffer(g->shader, root);
    const char *view = buffer ? indexed(g, p, buffer->views[e->format][e->type.is_vector],
                                        buffer->is_array ? root->operands[0] : NULL)
                              : NULL;
    return FORMAT(g, "solder_%s_%s%s(%s%s%s, %s%s%s)", stored ? "store" : "load",
                  view ? "" : "shared_", view_format(g->arena, e->format, e->type.is_vector),
                  view ? view : "", view ? ", " : "", print_expression(p, e->operands[0]),
                  print_expression(p, e->operands[1]), stored ? ", " : "",
                  stored ? print_expression(p, stored) : "");
}

static bool loads_i64(LoopExpr e)
{
    return e->kind == LOOP_LOAD && e->format == SOLDER_I64;
}

static const char *conversion_text(const Glsl *g, Printer *p, LoopExpr e)
{
    const LoopExpr from = e->operands[0];
    if (loads_i64(from) && e->type.scalar == LOOP_F32)
        return FORMAT(g, "solder_to_float(%s)", access_text(g, p, from, NULL));
    if (from->kind == LOOP_VARIABLE && type_name(from->type)[0] == 'i' && !e->type.is_vector &&
        e->type.scalar != LOOP_F32 && e->type.scalar != LOOP_BOOL)
        return print_expression(p, from);
    return FORMAT(g, "%s(%s)", type_name(e->type), print_expression(p, from));
}

static const char *comparison_text(const Glsl *g, Printer *p, LoopExpr e)
{
    static const char *const names[OPERATOR_COUNT] = {
        [OPERATOR_LESS] = "lessThan",       [OPERATOR_AT_MOST] = "lessThanEqual",
        [OPERATOR_GREATER] = "greaterThan", [OPERATOR_AT_LEAST] = "greaterThanEqual",
        [OPERATOR_EQUAL] = "equal",         [OPERATOR_UNEQUAL] = "notEqual"};
    if (!e->type.is_vector || !names[e->op])
        return NULL;
    return FORMAT(g, "%s(%s, %s)", names[e->op], print_expression(p, e->operands[0]),
                  print_expression(p, e->operands[1]));
}

static const char *own_text(const Syntax *syntax, Printer *p, LoopExpr e, LoopExpr stored)
{
    const Glsl *g = (const Glsl *)syntax;
    switch (e->kind) {
    case LOOP_CONSTANT:
        /* A stride that large is one that no element within a binding is reached by. */
        if (e->type.scalar == LOOP_I64 && e->integer != (int32_t)e->integer)
            return "0";
        return shader_global(g->shader, e);
    case LOOP_VARIABLE:
        return e->variable->is_shared ? indexed(g, p, shader_global(g->shader, e), e->operands[0])
                                      : NULL;
    case LOOP_ARGUMENT:
        return argument_text(g, p, e);
    case LOOP_OPERATION:
        return comparison_text(g, p, e);
    case LOOP_CONVERT:
        return conversion_text(g, p, e);
    case LOOP_LOAD:
        return FORMAT(g, loads_i64(e) ? "solder_saturate(%s)" : "%s", access_text(g, p, e, stored));
    default:
        return NULL;
    }
}

static const Syntax GLSL_SYNTAX = {
    .builtins = {[BUILTIN_LANE_NUMBERS] = "vec4(0, 1, 2, 3)",
                 [BUILTIN_THREAD_X] = "solder_member()",
                 [BUILTIN_THREAD_Y] = "solder_team()",
                 [BUILTIN_GROUP_X] = "int(gl_WorkGroupID.x)",
                 [BUILTIN_GROUP_Y] = "int(gl_WorkGroupID.y)",
                 [BUILTIN_GROUP_Z] = "int(gl_WorkGroupID.z)",
                 [BUILTIN_SHARED] = "0"},
    .barrier = "barrier()",
    .function = function_name,
    .round = rounding,
    .type = type_name,
    .identifier = glsl_identifier,
    .own_text = own_text,
};

/* ---- Declarations ---- */

static const char *extent(Arena *arena, int count)
{
    return count > 0 ? arena_format(arena, "[%d]", count) : "";
}

static int by_offset(const void *a, const void *b)
{
    const size_t x = ((const ShaderGlobal *)a)->model->argument->offset,
                 y = ((const ShaderGlobal *)b)->model->argument->offset;
    return (x > y) - (x < y);
}

static void declare_arguments(Writer *writer, const Shader *shader)
{
    ShaderGlobalList sorted = {0};
    APPEND_ALL(writer->arena, &sorted, &shader->arguments);
    if (sorted.count == 0)
        return;
    qsort(sorted.at, sorted.count, sizeof *sorted.at, by_offset);
    write_gap(writer);
    write_open(writer, "layout(std430, binding = 0) readonly buffer solder_arguments {");
    for (const ShaderGlobal *global = sorted.at; global < sorted.at + sorted.count; global++) {
        const LoopArgument *argument = global->model->argument;
        const char *type = argument->record ? argument->record->name
                           : argument->scalar == LOOP_BUFFER
                               ? "uvec2"
                               : type_name(SCALAR_OF(argument->scalar));
        write_line(writer, "layout(offset = %zu) %s %s%s;", argument->offset, type, global->name,
                   extent(writer->arena, argument->count));
    }
    write_close(writer, "} args;");
}

/* One thread may then read what another has written. */
static bool is_coherent(const ShaderBuffer *buffer)
{
    return buffer->is_read && buffer->binding.is_written;
}

static const char *buffer_extent(Arena *arena, const ShaderBuffer *buffer)
{
    return extent(arena, buffer->is_array ? (int)buffer->binding.count : 0);
}

static void declare_views(Writer *writer, const ShaderBuffer *buffer, size_t number)
{
    const char *access = is_coherent(buffer)          ? "coherent"
                         : buffer->binding.is_written ? "SOLDER_WRITTEN"
                                                      : "readonly";
    for (int format = 0; format < SOLDER_BLOCKS; format++)
        for (int is_vector = 0; is_vector < 2; is_vector++)
            if (buffer->views[format][is_vector])
                write_line(writer, "SOLDER_VIEW(%zu, %s, %s, %s)%s;", number, access,
                           view_format(writer->arena, (solder_format)format, is_vector),
                           buffer->views[format][is_vector], buffer_extent(writer->arena, buffer));
}

static void declare_buffers(Writer *writer, const Shader *shader)
{
    const ShaderBuffer *buffers = shader->buffers.at;
    if (shader->buffers.count == 0)
        return;
    write_gap(writer);
    for (size_t i = 0; i < shader->buffers.count; i++)
        declare_views(writer, &buffers[i], i + 1);
    write_gap(writer);
    write_open(writer, "layout(push_constant) uniform solder_push_constants {");
    for (size_t i = 0; i < shader->buffers.count; i++)
        write_line(writer, "int %s%s;", buffers[i].binding.name,
                   buffer_extent(writer->arena, &buffers[i]));
    write_close(writer, "} starts;");
}

static void declare_globals(Writer *writer, const Shader *shader)
{
    write_gap(writer);
    for (size_t i = 0; i < shader->constants.count; i++)
        write_line(writer, "const int %s = %d;", shader->constants.at[i].name,
                   (int)shader->constants.at[i].model->integer);
    declare_arguments(writer, shader);
    declare_buffers(writer, shader);
    write_gap(writer);
    for (size_t i = 0; i < shader->arrays.count; i++) {
        const LoopVariable *array = shader->arrays.at[i].model->variable;
        write_line(writer, "shared %s %s%s;", type_name(array->type), shader->arrays.at[i].name,
                   extent(writer->arena, array->count));
    }
}

/* ---- The file ---- */

static void write_function(Writer *writer, const Shader *shader, const char *name,
                           const LoopFunction *function)
{
    Glsl g = {GLSL_SYNTAX, writer->arena, shader};
    g.syntax.reserved = shader->reserved;
    for (size_t i = 0; i < shader->buffers.count; i++)
        if (is_coherent(&shader->buffers.at[i]))
            g.syntax.barrier = "groupMemoryBarrier(), barrier()";
    write_gap(writer);
    write_line(writer, "void %s()", name);
    write_open(writer, "{");
    print_statements(writer, &g.syntax, function);
    write_close(writer, "}");
}

static void write_variants(Writer *writer, const Shader *shader)
{
    static const char *const names[SOLDER_GPU_VARIANTS] = {"run_vectors", "run_strided", "run_any"};
    for (int i = 0; i < SOLDER_GPU_VARIANTS; i++)
        if (shader->functions[i])
            write_function(writer, shader, names[i], shader->functions[i]);
    write_gap(writer);
    write_line(writer, "void main()");
    write_open(writer, "{");
    for (int i = 0; i < SOLDER_GPU_VARIANTS; i++)
        if (shader->functions[i])
            write_line(writer, "if (SOLDER_VARIANT == %d) %s();", i, names[i]);
    write_close(writer, "}");
}

const char *glsl_source(Arena *arena, const Shader *shader)
{
    Writer writer = {.arena = arena};
    write_line(&writer, "/* Written by `solder gen`. Edit the rules, not this file. */");
    write_line(&writer, "#version 450");
    write_line(&writer, "#extension GL_GOOGLE_include_directive : require");
    if (shader->exchanges)
        write_line(&writer, "#define SOLDER_EXCHANGES");
    if (shader->shared_bytes > 0)
        write_line(&writer, "#define SOLDER_SHARED_WORDS %zu", shader->shared_bytes / 4);
    write_line(&writer, "#include \"" GLSL_LIBRARY_NAME "\"");
    write_gap(&writer);
    if (shader->rule.source)
        write_quote(&writer, shader->rule);
    declare_globals(&writer, shader);
    if (shader->has_variants)
        write_variants(&writer, shader);
    else
        write_function(&writer, shader, "main", shader->functions[0]);
    return writer_text(&writer);
}
