#include "gen/target/vulkan/shader.h"

#include "gen/kernel/loop/expr.h"

#include <ctype.h>
#include <string.h>

/* ---- Names ---- */

/* GLSL's keywords that C++ lacks, and what the printer calls. Each stands between spaces. */
static const char RESERVED[] =
    " active atomic_uint attribute buffer cast centroid coherent common demote devicecoherent"
    " discard external filter fixed flat half highp in inout input interface invariant layout lowp"
    " mediump noinline nonprivate noperspective out output packed partition patch precise precision"
    " queuefamilycoherent readonly resource sample shadercallcoherent shared smooth "
    "subgroupcoherent"
    " subroutine superp uint uniform varying workgroupcoherent writeonly VULKAN"
    " abs ceil exp floor log max min sqrt trunc barrier equal groupMemoryBarrier"
    " args starts length run_vectors run_strided run_any bitfieldExtract intBitsToFloat "
    "floatBitsToInt ";

/* There are hundreds of names like dvec3, sampler2DShadow and rayQueryEXT, and more in each
 * release. Nearly all have a capital after their first letter, as most built-in functions do. */
static bool may_be_built_in(const char *name)
{
    for (const char *c = name; *c; c++)
        if ((isupper((unsigned char)*c) && !isupper((unsigned char)name[0])) ||
            ((strncmp(c, "vec", 3) == 0 || strncmp(c, "mat", 3) == 0) &&
             isdigit((unsigned char)c[3])))
            return true;
    return strncmp(name, "spirv_", strlen("spirv_")) == 0 || strcmp(name, "sampler") == 0;
}

const char *glsl_identifier(Arena *arena, const char *name)
{
    if (strncmp(name, "gl_", 3) == 0 || strncmp(name, "GL_", 3) == 0 ||
        strncmp(name, "solder_", strlen("solder_")) == 0)
        return arena_format(arena, "v%s", name);
    if (strstr(RESERVED, arena_format(arena, " %s ", name)) || may_be_built_in(name))
        return arena_format(arena, "%s_", name);
    return c_identifier(arena, name);
}

const char *view_format(Arena *arena, solder_format format, bool is_vector)
{
    static const char *const names[SOLDER_BLOCKS] = {
        "f32", "f16", "bf16", "i32", "i64", [SOLDER_U8] = "u8", "i8", "u16"};
    return arena_format(arena, "%s%s", names[format], is_vector ? "x4" : "");
}

/* ---- Looking up ---- */

/* Which of an array of addresses has the binding, or NULL. The slices of a tensor share one. */
static LoopExpr bound_element(LoopExpr address)
{
    return address->argument->is_sliced ? NULL : address->operands[0];
}

/* Then the whole array has one binding, with a descriptor for each. */
static bool is_picked(LoopExpr address)
{
    return bound_element(address) && !loop_is_constant(bound_element(address));
}

static uint32_t place_of(LoopExpr address)
{
    const int64_t element =
        bound_element(address) && !is_picked(address) ? bound_element(address)->integer : 0;
    return (uint32_t)(address->argument->offset + loop_argument_offset(address, element, 0));
}

ShaderBuffer *shader_buffer(const Shader *shader, LoopExpr address)
{
    for (size_t i = 0; i < shader->buffers.count && address->kind == LOOP_ARGUMENT; i++)
        if (shader->buffers.at[i].binding.address == place_of(address) &&
            shader->buffers.at[i].is_array == is_picked(address))
            return &shader->buffers.at[i];
    return NULL;
}

static const ShaderGlobalList *list_for(const Shader *shader, LoopExpr e)
{
    if (e->kind == LOOP_ARGUMENT && (e->type.scalar != LOOP_BUFFER || e->argument->is_sliced))
        return &shader->arguments;
    if (e->kind == LOOP_CONSTANT && e->name && !isdigit((unsigned char)e->name[0]))
        return &shader->constants;
    return e->kind == LOOP_VARIABLE && e->variable->is_shared ? &shader->arrays : NULL;
}

static bool is_same_global(LoopExpr a, LoopExpr b)
{
    return a->kind == LOOP_ARGUMENT   ? a->argument->offset == b->argument->offset
           : a->kind == LOOP_CONSTANT ? strcmp(a->name, b->name) == 0
                                      : a->variable == b->variable;
}

const char *shader_global(const Shader *shader, LoopExpr e)
{
    const ShaderGlobalList *list = list_for(shader, e);
    for (size_t i = 0; list && i < list->count; i++)
        if (is_same_global(list->at[i].model, e))
            return list->at[i].name;
    return NULL;
}

/* ---- Collecting ---- */

typedef struct {
    Arena *arena;
    Shader *shader;
    Names globals, starts, members;
} Collector;

static const char *claim(Collector *c, const char *wish)
{
    const char *name = names_claim(&c->globals, wish);
    c->shader->reserved = arena_format(c->arena, "%s%s ", c->shader->reserved, name);
    return name;
}

static ShaderBuffer *add_buffer(Collector *c, LoopExpr address)
{
    if (shader_buffer(c->shader, address))
        return shader_buffer(c->shader, address);
    const char *name = address->field ? address->field->name : address->argument->name;
    if (bound_element(address) && !is_picked(address))
        name = arena_format(c->arena, "%s%d", name, (int)address->operands[0]->integer);
    const solder_vulkan_binding binding = {
        names_claim(&c->starts, glsl_identifier(c->arena, name)), place_of(address),
        .count = is_picked(address) ? (uint32_t)address->argument->count : 1};
    APPEND(c->arena, &c->shader->buffers, (ShaderBuffer){binding, .is_array = is_picked(address)});
    return shader_buffer(c->shader, address);
}

static void add_access(Collector *c, LoopExpr place, bool writes)
{
    const LoopExpr root = loop_buffer_root(place->operands[0]);
    if (root->kind != LOOP_ARGUMENT)
        return;
    ShaderBuffer *buffer = add_buffer(c, root);
    const char **view = &buffer->views[place->format][place->type.is_vector];
    *(writes ? &buffer->binding.is_written : &buffer->is_read) = true;
    if (!*view)
        *view = claim(c, arena_format(c->arena, "%s_%s", buffer->binding.name,
                                      view_format(c->arena, place->format, place->type.is_vector)));
}

static void add_global(Collector *c, LoopExpr e)
{
    ShaderGlobalList *list = (ShaderGlobalList *)list_for(c->shader, e);
    if (!list || shader_global(c->shader, e))
        return;
    const char *name;
    if (e->kind == LOOP_ARGUMENT) {
        name = names_claim(&c->members, glsl_identifier(c->arena, e->argument->name));
    } else if (e->kind == LOOP_CONSTANT) {
        name = claim(c, strncmp(e->name, "GL_", 3) == 0 ? glsl_identifier(c->arena, e->name)
                                                        : e->name);
    } else {
        name = claim(c, glsl_identifier(c->arena, e->variable->name));
        c->shader->info.shared_bytes += (uint32_t)e->variable->count * (e->type.is_vector ? 16 : 4);
    }
    APPEND(c->arena, list, (ShaderGlobal){name, e});
}

static void collect_expr(Collector *c, LoopExpr e, bool is_stored)
{
    if (!e)
        return;
    for (size_t i = 0; i < MAX_LOOP_OPERANDS; i++)
        collect_expr(c, e->operands[i], false);
    if (e->kind == LOOP_LOAD)
        add_access(c, e, is_stored);
    else if (e->kind == LOOP_ARGUMENT && e->type.scalar == LOOP_BUFFER)
        add_buffer(c, e);
    add_global(c, e);
}

static void collect_block(Collector *c, const LoopBlock *block)
{
    for (size_t i = 0; i < block->count; i++) {
        const LoopStatement *s = block->at[i];
        const LoopExpr parts[] = {s->value, s->test, s->end, s->step};
        for (size_t k = 0; k < sizeof parts / sizeof *parts; k++)
            collect_expr(c, parts[k], false);
        collect_expr(c, s->target, s->action == LOOP_STORE);
        c->shader->exchanges |= s->action == LOOP_SUBGROUP;
        collect_block(c, &s->body);
        collect_block(c, &s->otherwise);
    }
}

static uint32_t argument_bytes(const LoopFunction *function)
{
    const LoopArgument *last = function->arguments.at[function->arguments.count - 1];
    return (uint32_t)(last->offset +
                      loop_argument_stride(last) * (size_t)(last->count ? last->count : 1));
}

Shader *make_shader(Arena *arena, const char *name, Span rule, const LoopFunction *const *functions,
                    size_t count)
{
    Shader *shader = NEW(arena, Shader);
    *shader = (Shader){.info.name = name, .rule = rule, .has_variants = count > 1, .reserved = " "};
    Collector c = {arena, shader, {.arena = arena}, {.arena = arena}, {.arena = arena}};
    for (size_t i = 0; i < count; i++) {
        if (!(shader->functions[i] = functions[i]))
            continue;
        collect_block(&c, &functions[i]->body);
        shader->info.argument_bytes = argument_bytes(functions[i]);
        shader->shared_bytes = functions[i]->shared_bytes;
    }
    solder_vulkan_binding *bindings = arena_alloc(arena, shader->buffers.count, sizeof *bindings);
    for (size_t i = 0; i < shader->buffers.count; i++)
        bindings[i] = shader->buffers.at[i].binding;
    shader->info.bindings = bindings;
    shader->info.binding_count = (uint32_t)shader->buffers.count;
    shader->info.shared_bytes += (uint32_t)shader->shared_bytes;
    shader->info.shared_bytes_per_thread = shader->exchanges ? sizeof(int32_t) : 0;
    return shader;
}
