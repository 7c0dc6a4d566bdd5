/* What one compute shader declares around its functions. Vulkan has no pointers that every device
 * offers, so each address among the arguments becomes a binding, and a buffer an offset in it. */
#ifndef GEN_TARGET_VULKAN_SHADER_H
#define GEN_TARGET_VULKAN_SHADER_H

#include "gen/kernel/loop/ir.h"
#include "gen/text/names.h"
#include "grammar/source.h"

#include <solder/generated/gpu_schedule.h>
#include <solder/vulkan_kernels.h>

typedef struct {
    solder_vulkan_binding binding;
    bool is_array, is_read;
    const char *views[SOLDER_BLOCKS][2]; /* by format and `is_vector`: those that are used */
} ShaderBuffer;

typedef struct {
    const char *name;
    LoopExpr model; /* one use of it */
} ShaderGlobal;
typedef LIST(ShaderGlobal) ShaderGlobalList;

typedef struct {
    solder_vulkan_shader info;
    Span rule; /* to quote; or NOWHERE */

    /* By solder_gpu_variant, or only the first. They take the same arguments. */
    const LoopFunction *functions[SOLDER_GPU_VARIANTS];
    bool has_variants;

    LIST(ShaderBuffer) buffers;
    ShaderGlobalList arguments, constants, arrays; /* the last are shared by a workgroup */
    size_t shared_bytes;                           /* of BUILTIN_SHARED */
    bool exchanges;                                /* it has a LOOP_SUBGROUP */
    const char *reserved;                          /* as in Syntax */
} Shader;

/* The functions must have passed loop_verify(). Any of several may be NULL. */
Shader *make_shader(Arena *arena, const char *name, Span rule, const LoopFunction *const *functions,
                    size_t count);

/* What the shader declares for an argument that is an address; and for any other argument, a named
 * constant or a shared array. NULL if there is nothing. */
ShaderBuffer *shader_buffer(const Shader *shader, LoopExpr address);
const char *shader_global(const Shader *shader, LoopExpr e);

/* "f32x4" */
const char *view_format(Arena *arena, solder_format format, bool is_vector);

/* As c_identifier(), and nothing that GLSL reserves either. */
const char *glsl_identifier(Arena *arena, const char *name);

#endif
