/* A GPU's driver that runs the CPU's kernels. Its recording is the script itself. */
#include "gen/tools/run/plugin/gpu/driver.h"

#include "tests/gen/tools/preload/gpu/pretend/pretend.h"

struct Gpu {
    unsigned replays;
    int32_t fault;
};

struct Recording {
    Script *script;
};

static solder_status fail_if(const char *fault, solder_error *error)
{
    if (!pretends(fault))
        return SOLDER_OK;
    snprintf(error->message, sizeof error->message, "a pretended fault in %s", fault);
    return error->status = SOLDER_FAILED;
}

static const solder_provider *open_kernels(const LoadedRules *loaded, const solder_provider *last,
                                           solder_error *error)
{
    static solder_provider users, generated;
    static LibraryProvider library;
    users = loaded->users;
    generated = loaded->generated;
    library = loaded->library;
    users.next = &generated;
    generated.next = &library.provider;
    library.provider.next = last;
    return fail_if("kernels", error) == SOLDER_OK ? &users : NULL;
}

static solder_status open_gpu(ggml_backend_t backend, const void *memory, Gpu **gpu,
                              solder_error *error)
{
    (void)backend, (void)memory;
    if (!(*gpu = malloc(sizeof **gpu)))
        abort();
    **gpu = (Gpu){.fault = SOLDER_NONE};
    return fail_if("open", error);
}

static void close_gpu(Gpu *gpu)
{
    free(gpu);
}

static solder_status select_gpu(Gpu *gpu, solder_error *error)
{
    (void)gpu;
    return fail_if("select", error);
}

static solder_status finish_kernel(const ReadyKernel *kernel, solder_error *error)
{
    (void)kernel;
    return fail_if("compiling", error);
}

static solder_status record(Gpu *gpu, Script *script, Recording **recording, RecordingFacts *facts,
                            solder_error *error)
{
    (void)gpu;
    facts->was_updated = *recording != NULL;
    if (!*recording && !(*recording = malloc(sizeof **recording)))
        abort();
    (*recording)->script = script;
    for (uint32_t i = 0; i < script->steps.count; i++)
        facts->enters_early[i] =
            script->plan->commands.at[script->steps.at[i].commands.first].early;
    return fail_if("record", error);
}

static void discard(Recording *recording)
{
    free(recording);
}

static solder_status run_command(Gpu *gpu, const Script *script, size_t command,
                                 solder_error *error)
{
    const ReadyKernel *kernel = &script->commands[command].kernel;
    solder_call call = script->commands[command].call;
    call.temporary = aligned_alloc(64, (kernel->prepared.temporary_bytes / 64 + 1) * 64);
    for (size_t block = 0; block < kernel->prepared.blocks; block++)
        if (solder_kernel_enqueue(kernel, &call, block, kernel->prepared.blocks, NULL) != 0 ||
            pretends("index"))
            gpu->fault = script->first_label + (int32_t)command;
    free(call.temporary);
    (void)error;
    return SOLDER_OK;
}

/* The first few succeed, so that a fault comes when the caches are in use. */
static solder_status replay(Gpu *gpu, Recording *recording, bool *started, solder_error *error)
{
    Script *script = recording->script;
    if (++gpu->replays > 2 && fail_if("replay", error) != SOLDER_OK)
        return error->status;
    *started = true;
    for (const Step *step = script->steps.at; step < script->steps.at + script->steps.count; step++)
        if (step->is_fused)
            run_command(gpu, script, step->commands.first, error);
        else
            script->hand_over(script, step);
    for (uint32_t i = 0; i < script->copies.count; i++)
        memcpy(script->copies.at[i].to, script->copies.at[i].from, script->copies.at[i].bytes);
    return SOLDER_OK;
}

static int32_t take_fault(Gpu *gpu)
{
    const int32_t label = gpu->fault;
    gpu->fault = SOLDER_NONE;
    return label;
}

const GpuDriver solder_gpu_driver = {open_kernels, open_gpu, close_gpu, select_gpu,  finish_kernel,
                                     record,       discard,  replay,    run_command, take_fault};
