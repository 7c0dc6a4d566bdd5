#include "gen/tools/compile/plugin/vulkan/compiler.h"

#include "gen/kernel/specialize.h"
#include "gen/target/vulkan/syntax.h"
#include "gen/tools/compile/spirv.h"
#include "runtime/base/error.h"

#include <solder/vulkan.h>
#include <stdlib.h>

/* The description is the start of a Shader. */
static solder_status compile_shader(void *context, const solder_vulkan_shader *shader,
                                    uint32_t features, uint32_t **code, size_t *bytes,
                                    solder_error *error)
{
    (void)context;
    Arena arena = {.exhausted = abort};
    Diagnostics diagnostics = {.arena = &arena};
    const BinaryFile spirv =
        compile_spirv(&diagnostics, glsl_source(&arena, (const Shader *)shader), features);
    solder_status status = SOLDER_OK;
    if (!spirv.data)
        status = solder_fail(error, SOLDER_FAILED, "cannot compile the shader %s: %s", shader->name,
                             diagnostics.all.at[0].message);
    else if (!(*code = malloc(spirv.bytes)))
        status = solder_fail_memory(error);
    else
        memcpy(*code, spirv.data, *bytes = spirv.bytes);
    arena_release(&arena);
    return status;
}

static const solder_vulkan_loader COMPILER = {compile_shader, NULL};

solder_provider *solder_vulkan_general(Arena *arena, const ShaderTable *table,
                                       const solder_vulkan_limits *limits)
{
    solder_vulkan_library *library = NEW(arena, solder_vulkan_library);
    solder_provider *provider = NEW(arena, solder_provider);
    *library = (solder_vulkan_library){sizeof *library, &table->table, limits, COMPILER};
    provider->size = sizeof *provider;
    solder_provide_vulkan_library(provider, library);
    return provider;
}

/* ---- Specialized kernels ---- */

typedef struct {
    uint64_t key;
    const Shader *shader; /* NULL if its schedule is wrong, and then */
    const char *fault;
} Written;

typedef struct {
    solder_provider provider;
    Arena *arena;
    const KernelList *kernels;
    const solder_vulkan_limits *limits;
    LIST(Written) written;
} Specializer;

static void *allocate(void *launch, size_t bytes)
{
    return solder_vulkan_temporary(launch, bytes);
}

static const Written *find_written(Specializer *s, const StagedKernel *kernel,
                                   const GpuLaunch *launch)
{
    for (size_t i = 0; i < s->written.count; i++)
        if (s->written.at[i].key == launch->key)
            return &s->written.at[i];
    const LoopFunction *function = gpu_launch_function(s->arena, launch);
    Written written = {launch->key, .fault = loop_verify(function)};
    if (written.fault)
        written.fault = arena_format(s->arena, "internal error: it %s", written.fault);
    else
        written.shader = make_shader(s->arena, kernel->name, NOWHERE, &function, 1);
    APPEND(s->arena, &s->written, written);
    return &s->written.at[s->written.count - 1];
}

static solder_status start_one(const Written *written, const GpuLaunch *gpu,
                               solder_vulkan_launch *launch)
{
    if (!written->shader) /* it is no reason to decline, which would hide it */
        return launch->program ? solder_fail(launch->error, SOLDER_FAILED, "%s", written->fault)
                               : SOLDER_OK;
    solder_vulkan_work work = {&written->shader->info, COMPILER, .arguments = gpu->arguments};
    memcpy(work.groups, gpu->groups, sizeof work.groups);
    memcpy(work.threads, gpu->threads, sizeof work.threads);
    for (size_t i = 0; i < gpu->calls.count; i++)
        gpu->calls.at[i]->fault = solder_vulkan_fault(launch);
    return solder_vulkan_start(launch, &work);
}

static solder_status start(Specializer *s, solder_vulkan_launch *launch)
{
    const StagedKernel *kernel = find_kernel(s->kernels, launch->call->command);
    if (!kernel)
        return SOLDER_INVALID;
    /* The threads' exchanges need shared memory too. */
    const solder_vulkan_limits *limits = s->limits;
    const GpuOptions options = {
        true,
        {.multiprocessors = (int)limits->multiprocessors,
         .shared_bytes = (int)(limits->shared_bytes - SOLDER_GPU_MOST_THREADS * sizeof(int32_t))},
        allocate,
        launch};
    Arena arena = {.exhausted = abort};
    GpuLaunchList launches;
    const char *obstacle = gpu_launches(&arena, kernel, launch->call, &options, &launches);
    launch->obstacle = launch->obstacle ? launch->obstacle : obstacle;
    solder_status status =
        obstacle ? solder_fail(launch->error, SOLDER_TOO_LARGE, "%s", launch->obstacle) : SOLDER_OK;
    for (size_t i = 0; i < launches.count && status == SOLDER_OK; i++)
        status = start_one(find_written(s, kernel, &launches.at[i]), &launches.at[i], launch);
    arena_release(&arena);
    return status;
}

static bool accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    Specializer *s = self->context;
    solder_vulkan_launch launch = {sizeof launch, call, .limits = s->limits};
    const bool fits = start(s, &launch) == SOLDER_OK;
    *why = launch.obstacle ? launch.obstacle : *why;
    return fits;
}

static int enqueue(const solder_provider *self, const solder_dispatch *dispatch)
{
    return (int)start(self->context, (solder_vulkan_launch *)dispatch->launch);
}

solder_provider *solder_vulkan_specializer(Arena *arena, const KernelList *kernels,
                                           const solder_vulkan_limits *limits)
{
    Specializer *s = NEW(arena, Specializer);
    *s = (Specializer){{sizeof s->provider, s, .accepts = accepts, .enqueue = enqueue},
                       arena,
                       kernels,
                       .limits = limits};
    return &s->provider;
}
