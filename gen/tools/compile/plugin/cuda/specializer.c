#include "gen/tools/compile/plugin/cuda/specializer.h"

#include "gen/kernel/specialize.h"
#include "gen/target/cuda/files.h"
#include "gen/tools/compile/plugin/cuda/nvrtc.h"
#include "runtime/base/error.h"
#include "runtime/device/cuda/program.h"
#include "runtime/sched/system.h"

#include <pthread.h>
#include <semaphore.h>
#include <solder/cuda_layout.h>
#include <stdlib.h>

enum { FIRST_WITH_BULK_COPY = 90, TEMPORARY_ALIGNMENT = 256, SHARED_GRANULE = 128 };

/* One kernel for one device. */
typedef struct {
    uint64_t key;
    int device, capability;
    size_t shared_bytes, over_half; /* that is 0 unless the workgroups are spread */
    bool copies_in_bulk;

    /* While it is compiled, these belong to its thread. */
    Arena arena;
    Diagnostics diagnostics;
    const char *name, *source;
    const void *cubin;
    sem_t *cores;
    pthread_t thread;

    enum { COMPILING, COMPILED, SETTLED } state;
    cudaKernel_t function; /* once settled: NULL after a failure */
    solder_error failure;
} Build;

typedef struct {
    solder_provider provider;
    const KernelList *kernels;
    sem_t cores;          /* that are free to compile */
    pthread_mutex_t lock; /* over the next two, and the builds */
    Arena *arena;
    LIST(Build *) builds;
} Specializer;

/* One command. */
typedef struct {
    Arena arena;
    int device, capability;
    int multiprocessor_bytes; /* of shared memory */
    int reserved_bytes;       /* that the driver adds to each workgroup's */
    const StagedKernel *kernel;
    GpuOptions options;
    uintptr_t temporaries; /* where the launches expect them */
    size_t temporary_bytes;
    GpuLaunchList launches;
    Build **builds;
} Ready;

static bool accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    const Specializer *s = self->context;
    return gpu_accepts(s->kernels, call, why);
}

/* ---- Building a kernel ---- */

static void *compile(void *context)
{
    Build *build = context;
    while (sem_wait(build->cores) != 0)
        continue;
    build->cubin = compile_cubin(&build->diagnostics, build->source, build->capability);
    sem_post(build->cores);
    return NULL;
}

/* The least shared memory of which a multiprocessor has no room for two, or 0 if the launch is not
 * to be spread. */
static size_t shared_over_half(const Ready *ready, const GpuLaunch *launch)
{
    const Tiling *t = launch->tiling;
    const size_t half = (size_t)(ready->multiprocessor_bytes / 2 - ready->reserved_bytes);
    return t && t->copies && t->resident_groups > 1 && launch->shared_bytes <= half &&
                   t->groups * t->batches <= ready->options.device.multiprocessors
               ? half + SHARED_GRANULE
               : 0;
}

static Build *start_build(Specializer *s, const Ready *ready, const GpuLaunch *launch)
{
    Build *build = NEW(s->arena, Build);
    *build = (Build){launch->key,
                     ready->device,
                     ready->capability,
                     launch->shared_bytes,
                     shared_over_half(ready, launch),
                     launch->tiling && launch->tiling->copies,
                     .arena.exhausted = abort,
                     .diagnostics.arena = &build->arena,
                     .cores = &s->cores,
                     .state = COMPILED};
    APPEND(s->arena, &s->builds, build);
    const LoopFunction *code = gpu_launch_function(&build->arena, launch);
    if (!verify_schedule(&build->diagnostics, ready->kernel->kernel, code))
        return build;
    build->name = arena_format(&build->arena, "solder_fused_%s", ready->kernel->name);
    build->source = specialized_cuda_source(&build->arena, build->name, code);
    if (pthread_create(&build->thread, NULL, compile, build) == 0)
        build->state = COMPILING;
    else
        compile(build);
    return build;
}

/* With one division of memory for all kernels, a multiprocessor need not drain between them. */
static cudaError_t load_cubin(const Build *build, cudaKernel_t *function)
{
    cudaLibrary_t library;
    cudaError_t code = cudaLibraryLoadData(&library, build->cubin, NULL, NULL, 0, NULL, NULL, 0);
    if (code == cudaSuccess)
        code = cudaLibraryGetKernel(function, library, build->name);
    if (code == cudaSuccess && build->shared_bytes > 0)
        code =
            cudaFuncSetAttribute(*function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 (int)(build->over_half ? build->over_half : build->shared_bytes));
    if (code == cudaSuccess && build->copies_in_bulk)
        code = cudaFuncSetAttribute(*function, cudaFuncAttributePreferredSharedMemoryCarveout,
                                    cudaSharedmemCarveoutMaxShared);
    return code;
}

static void await(Build *build)
{
    if (build->state != COMPILING)
        return;
    pthread_join(build->thread, NULL);
    build->state = COMPILED;
}

/* Its device must be the current one. */
static void settle(Build *build)
{
    await(build);
    if (build->state == SETTLED)
        return;
    cudaKernel_t function = NULL;
    if (!build->cubin)
        solder_fail(&build->failure, SOLDER_FAILED, "%s", build->diagnostics.all.at[0].message);
    else if (solder_cuda_status(load_cubin(build, &function), "load its kernel", &build->failure) ==
             SOLDER_OK)
        build->function = function;
    arena_release(&build->arena);
    build->state = SETTLED;
}

static Build *find_build(Specializer *s, const Ready *ready, const GpuLaunch *launch)
{
    Build *found = NULL;
    pthread_mutex_lock(&s->lock);
    for (size_t i = 0; i < s->builds.count && !found; i++)
        if (s->builds.at[i]->key == launch->key && s->builds.at[i]->device == ready->device)
            found = s->builds.at[i];
    found = found ? found : start_build(s, ready, launch);
    pthread_mutex_unlock(&s->lock);
    return found;
}

solder_status solder_cuda_specializer_finish(const solder_provider *specializer, void *state,
                                             solder_error *error)
{
    Specializer *s = specializer->context;
    const Ready *ready = state;
    const Build *failed = NULL;
    pthread_mutex_lock(&s->lock);
    for (size_t i = 0; i < ready->launches.count; i++) {
        settle(ready->builds[i]);
        failed = failed || ready->builds[i]->function ? failed : ready->builds[i];
    }
    pthread_mutex_unlock(&s->lock);
    return failed ? (*error = failed->failure).status : SOLDER_OK;
}

/* ---- One command ---- */

static void *allocate(void *context, size_t bytes)
{
    Ready *ready = context;
    const uintptr_t address = ready->temporaries + ready->temporary_bytes;
    ready->temporary_bytes +=
        (bytes + TEMPORARY_ALIGNMENT - 1) / TEMPORARY_ALIGNMENT * TEMPORARY_ALIGNMENT;
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): the device's */
}

/* The launches have the same keys wherever the temporaries lie. */
static solder_status lay_out(Ready *ready, const solder_call *call, uintptr_t temporaries,
                             solder_error *error)
{
    ready->temporaries = temporaries;
    ready->temporary_bytes = 0;
    const char *obstacle =
        gpu_launches(&ready->arena, ready->kernel, call, &ready->options, &ready->launches);
    return obstacle ? solder_fail(error, SOLDER_FAILED, "%s", obstacle) : SOLDER_OK;
}

/* No thread outlasts the commands that wanted its kernel. */
static void release(const solder_provider *self, void *state)
{
    Specializer *s = self->context;
    Ready *ready = state;
    pthread_mutex_lock(&s->lock);
    for (size_t i = 0; ready->builds && i < ready->launches.count; i++)
        await(ready->builds[i]);
    pthread_mutex_unlock(&s->lock);
    arena_release(&ready->arena);
    free(ready);
}

static solder_status describe_device(Ready *ready, solder_error *error)
{
    GpuDevice *device = &ready->options.device;
    int major = 0, minor = 0;
    const struct {
        enum cudaDeviceAttr attribute;
        int *value;
    } questions[] = {{cudaDevAttrComputeCapabilityMajor, &major},
                     {cudaDevAttrComputeCapabilityMinor, &minor},
                     {cudaDevAttrMultiProcessorCount, &device->multiprocessors},
                     {cudaDevAttrMaxSharedMemoryPerMultiprocessor, &ready->multiprocessor_bytes},
                     {cudaDevAttrReservedSharedMemoryPerBlock, &ready->reserved_bytes},
                     {cudaDevAttrMaxSharedMemoryPerBlockOptin, &device->shared_bytes}};
    cudaError_t code = cudaGetDevice(&ready->device);
    for (size_t i = 0; i < sizeof questions / sizeof *questions && code == cudaSuccess; i++)
        code = cudaDeviceGetAttribute(questions[i].value, questions[i].attribute, ready->device);
    ready->capability = 10 * major + minor;
    device->has_bulk_copy =
        ready->capability >= FIRST_WITH_BULK_COPY && !portable_path_is_asked_for();
    return solder_cuda_status(code, "describe the GPU", error);
}

/* Temporaries get their place only when the command is enqueued, so any address does for now. */
static solder_status prepare(const solder_provider *self, const solder_call *call,
                             solder_prepared *prepared, solder_error *error)
{
    Specializer *s = self->context;
    Ready *ready = malloc(sizeof *ready);
    if (!ready)
        return solder_fail_memory(error);
    *ready = (Ready){.arena.exhausted = abort,
                     .kernel = find_kernel(s->kernels, call->command),
                     .options = {true, .allocate = allocate, .context = ready}};
    solder_status status = describe_device(ready, error);
    if (status == SOLDER_OK)
        status = lay_out(ready, call, TEMPORARY_ALIGNMENT, error);
    if (status != SOLDER_OK) {
        release(self, ready);
        return status;
    }
    ready->builds = arena_alloc(&ready->arena, ready->launches.count, sizeof(Build *));
    for (size_t i = 0; i < ready->launches.count; i++)
        ready->builds[i] = find_build(s, ready, &ready->launches.at[i]);
    prepared->state = ready;
    return SOLDER_OK;
}

static solder_status place_temporaries(Ready *ready, const solder_cuda_launch *launch)
{
    if (ready->temporary_bytes == 0)
        return SOLDER_OK;
    const uintptr_t memory = (uintptr_t)solder_cuda_temporary(launch, ready->temporary_bytes);
    if (!memory)
        return launch->error->status;
    return memory == ready->temporaries ? SOLDER_OK
                                        : lay_out(ready, launch->call, memory, launch->error);
}

static solder_status start(const Build *build, const GpuLaunch *launch,
                           const solder_cuda_launch *host)
{
    for (size_t i = 0; i < launch->calls.count; i++)
        launch->calls.at[i]->fault = solder_cuda_fault(host, &launch->calls.at[i]->command);
    if (build->over_half)
        return solder_cuda_start_spread(host, build->function, launch->groups, launch->threads,
                                        launch->shared_bytes, build->over_half,
                                        (void *[]){launch->arguments});
    return solder_cuda_start_sharing(host, build->function, launch->groups, launch->threads,
                                     launch->shared_bytes, (void *[]){launch->arguments});
}

static int enqueue(const solder_provider *self, const solder_dispatch *dispatch)
{
    Ready *ready = dispatch->state;
    const solder_cuda_launch *launch = dispatch->launch;
    solder_status status = solder_cuda_specializer_finish(self, ready, launch->error);
    if (status == SOLDER_OK)
        status = place_temporaries(ready, launch);
    for (size_t i = 0; i < ready->launches.count && status == SOLDER_OK; i++)
        status = start(ready->builds[i], &ready->launches.at[i], launch);
    return (int)status;
}

solder_provider *solder_cuda_specializer(Arena *arena, const KernelList *kernels)
{
    Specializer *s = NEW(arena, Specializer);
    *s = (Specializer){
        {sizeof s->provider, s, NULL, accepts, prepare, enqueue, release}, kernels, .arena = arena};
    sem_init(&s->cores, 0, (unsigned)solder_system_cores());
    pthread_mutex_init(&s->lock, NULL);
    return &s->provider;
}
