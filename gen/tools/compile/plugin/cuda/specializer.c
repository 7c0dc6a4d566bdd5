#include "gen/tools/compile/plugin/cuda/specializer.h"

#include "gen/kernel/specialize.h"
#include "gen/target/cuda/files.h"
#include "gen/tools/compile/plugin/cuda/nvrtc.h"
#include "runtime/base/error.h"
#include "runtime/device/cuda/program.h"

#include <pthread.h>
#include <solder/cuda_layout.h>
#include <stdlib.h>

enum { FIRST_WITH_BULK_COPY = 90 };

typedef struct {
    uint64_t key;
    int device;
    cudaKernel_t function;
} Loaded;

typedef struct {
    solder_provider provider;
    const KernelList *kernels;
    pthread_mutex_t lock; /* over the next two */
    Arena *arena;
    LIST(Loaded) loaded;
} Specializer;

/* One command. */
typedef struct {
    Arena arena;
    int device, capability;
    GpuLaunchList launches;
    cudaKernel_t *functions;
    LIST(void *) memory;
} Ready;

static bool accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    const Specializer *s = self->context;
    return gpu_accepts(s->kernels, call, why);
}

static void *allocate(void *context, size_t bytes)
{
    Ready *ready = context;
    void *memory = NULL;
    if (solder_cuda_status(cudaMalloc(&memory, bytes), "allocate", NULL) != SOLDER_OK)
        return NULL;
    APPEND(&ready->arena, &ready->memory, memory);
    return memory;
}

static void release(const solder_provider *self, void *state)
{
    Ready *ready = state;
    (void)self;
    for (size_t i = 0; i < ready->memory.count; i++)
        cudaFree(ready->memory.at[i]);
    arena_release(&ready->arena);
    free(ready);
}

static solder_status describe_device(Ready *ready, GpuDevice *device, solder_error *error)
{
    int major = 0, minor = 0;
    const struct {
        enum cudaDeviceAttr attribute;
        int *value;
    } questions[] = {{cudaDevAttrComputeCapabilityMajor, &major},
                     {cudaDevAttrComputeCapabilityMinor, &minor},
                     {cudaDevAttrMultiProcessorCount, &device->multiprocessors},
                     {cudaDevAttrMaxSharedMemoryPerBlockOptin, &device->shared_bytes}};
    cudaError_t code = cudaGetDevice(&ready->device);
    for (size_t i = 0; i < sizeof questions / sizeof *questions && code == cudaSuccess; i++)
        code = cudaDeviceGetAttribute(questions[i].value, questions[i].attribute, ready->device);
    ready->capability = 10 * major + minor;
    device->has_bulk_copy =
        ready->capability >= FIRST_WITH_BULK_COPY && !portable_path_is_asked_for();
    return solder_cuda_status(code, "describe the GPU", error);
}

/* With one division of memory for all kernels, a multiprocessor need not drain between them. */
static cudaError_t load_cubin(const void *cubin, const char *name, const GpuLaunch *launch,
                              cudaKernel_t *function)
{
    cudaLibrary_t library;
    cudaError_t code = cudaLibraryLoadData(&library, cubin, NULL, NULL, 0, NULL, NULL, 0);
    if (code == cudaSuccess)
        code = cudaLibraryGetKernel(function, library, name);
    if (code == cudaSuccess && launch->shared_bytes > 0)
        code = cudaFuncSetAttribute(*function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    (int)launch->shared_bytes);
    if (code == cudaSuccess && launch->tiling && launch->tiling->copies)
        code = cudaFuncSetAttribute(*function, cudaFuncAttributePreferredSharedMemoryCarveout,
                                    cudaSharedmemCarveoutMaxShared);
    return code;
}

static solder_status build(const Ready *ready, const StagedKernel *kernel, const GpuLaunch *launch,
                           cudaKernel_t *function, solder_error *error)
{
    Arena arena = {.exhausted = abort};
    Diagnostics diagnostics = {.arena = &arena};
    const LoopFunction *code = gpu_launch_function(&arena, launch);
    const char *name = arena_format(&arena, "solder_%s", kernel->name);
    const void *cubin =
        verify_schedule(&diagnostics, kernel->kernel, code)
            ? compile_cubin(&diagnostics, specialized_cuda_source(&arena, name, code),
                            ready->capability)
            : NULL;
    const solder_status status =
        cubin ? solder_cuda_status(load_cubin(cubin, name, launch, function), "load its kernel",
                                   error)
              : solder_fail(error, SOLDER_FAILED, "%s", diagnostics.all.at[0].message);
    arena_release(&arena);
    return status;
}

static solder_status find_function(Specializer *s, const Ready *ready, const StagedKernel *kernel,
                                   const GpuLaunch *launch, cudaKernel_t *function,
                                   solder_error *error)
{
    solder_status status = SOLDER_OK;
    pthread_mutex_lock(&s->lock);
    for (const Loaded *old = s->loaded.at; old < s->loaded.at + s->loaded.count; old++)
        if (old->key == launch->key && old->device == ready->device)
            *function = old->function;
    if (!*function && (status = build(ready, kernel, launch, function, error)) == SOLDER_OK)
        APPEND(s->arena, &s->loaded, (Loaded){launch->key, ready->device, *function});
    pthread_mutex_unlock(&s->lock);
    return status;
}

static solder_status make_ready(Specializer *s, Ready *ready, const solder_call *call,
                                solder_error *error)
{
    const StagedKernel *kernel = find_kernel(s->kernels, call->command);
    GpuOptions options = {true, .allocate = allocate, .context = ready};
    solder_status status = describe_device(ready, &options.device, error);
    if (status != SOLDER_OK)
        return status;
    const char *obstacle = gpu_launches(&ready->arena, kernel, call, &options, &ready->launches);
    if (obstacle)
        return solder_fail(error, SOLDER_FAILED, "%s", obstacle);
    ready->functions = arena_alloc(&ready->arena, ready->launches.count, sizeof(cudaKernel_t));
    for (size_t i = 0; i < ready->launches.count && status == SOLDER_OK; i++)
        status =
            find_function(s, ready, kernel, &ready->launches.at[i], &ready->functions[i], error);
    return status;
}

static solder_status prepare(const solder_provider *self, const solder_call *call,
                             solder_prepared *prepared, solder_error *error)
{
    Ready *ready = malloc(sizeof *ready);
    if (!ready)
        return solder_fail_memory(error);
    *ready = (Ready){.arena.exhausted = abort};
    const solder_status status = make_ready(self->context, ready, call, error);
    if (status == SOLDER_OK)
        prepared->state = ready;
    else
        release(self, ready);
    return status;
}

static int enqueue(const solder_provider *self, const solder_dispatch *dispatch)
{
    const Ready *ready = dispatch->state;
    solder_status status = SOLDER_OK;
    (void)self;
    for (size_t i = 0; i < ready->launches.count && status == SOLDER_OK; i++) {
        const GpuLaunch *launch = &ready->launches.at[i];
        for (size_t k = 0; k < launch->calls.count; k++)
            launch->calls.at[k]->fault =
                solder_cuda_fault(dispatch->launch, &launch->calls.at[k]->command);
        status = solder_cuda_start_sharing(dispatch->launch, ready->functions[i], launch->groups,
                                           launch->threads, launch->shared_bytes,
                                           (void *[]){launch->arguments});
    }
    return status;
}

solder_provider *solder_cuda_specializer(Arena *arena, const KernelList *kernels)
{
    Specializer *s = NEW(arena, Specializer);
    *s = (Specializer){
        {sizeof s->provider, s, NULL, accepts, prepare, enqueue, release}, kernels, .arena = arena};
    pthread_mutex_init(&s->lock, NULL);
    return &s->provider;
}
