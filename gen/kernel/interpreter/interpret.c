#include "gen/kernel/interpreter/interpret.h"

#include "gen/kernel/interpreter/machine.h"

const char BAD_INDEX[] = "an index is out of range";

typedef struct {
    Arena *arena;
    LIST(MemoryRegion) regions;
    int32_t *fault;
} Run;

static void add_tensors(Run *run, const OpTable *table, const solder_call *call)
{
    for (size_t i = 0; i < solder_command_binding_count(call->command); i++) {
        const solder_binding *binding = solder_command_binding(call->command, i);
        const solder_window *window = &call->windows[i];
        const TensorType *type = &table->types.at[window->type];
        MemoryRegion region = {solder_binding_name(binding), window->data, type->block_bytes,
                               .is_written = solder_binding_access(binding) == SOLDER_WRITE,
                               .is_constant = solder_command_reads_constant(call->command, i)};
        memcpy(region.ne, window->ne, sizeof region.ne);
        memcpy(region.nb, window->nb, sizeof region.nb);
        region.ne[0] /= type->block_elements;
        APPEND(run->arena, &run->regions, region);
    }
}

/* The result lasts until the next one is added. */
static MemoryRegion *add_region(Run *run, const char *name, size_t bytes)
{
    char *data = arena_alloc(run->arena, 1, bytes + 256);
    data += -(uintptr_t)data % 256;
    APPEND(run->arena, &run->regions,
           (MemoryRegion){
               name, data, (int64_t)bytes, {1, 1, 1, 1}, .is_written = true, .starts_blank = true});
    return &run->regions.at[run->regions.count - 1];
}

static void *allocate(void *run, size_t bytes)
{
    return add_region(run, "scratch memory", bytes)->data;
}

/* What earlier launches have written is there for all threads. */
static const char *run_launch(const Run *run, GlobalMemory *memory, char *shared,
                              const GpuLaunch *launch, Tamper tamper)
{
    LoopFunction *function = gpu_launch_function(run->arena, launch);
    const char *fault = loop_verify(function);
    if (fault)
        return arena_format(run->arena, "internal error: it %s", fault);
    if (tamper)
        tamper(function);
    for (size_t i = 0; i < launch->calls.count; i++) {
        launch->calls.at[i]->fault = run->fault;
        launch->calls.at[i]->command = 1;
    }
    Machine m = {run->arena,
                 function,
                 launch->arguments,
                 memory,
                 arena_alloc(run->arena, function->variables.count, sizeof(Storage)),
                 .thread_count = launch->threads[0] * launch->threads[1] * launch->threads[2]};
    m.shared = shared;
    memcpy(m.threads, launch->threads, sizeof m.threads);
    if (m.thread_count > (uint32_t)function->most_threads)
        return "it is launched with more threads than it was written for";
    execute_groups(&m, launch->groups);
    memory_end_launch(memory);
    return m.fault;
}

const char *interpret_call(Arena *arena, const StagedKernel *kernel, const solder_call *call,
                           GpuOptions options, Tamper tamper)
{
    Run run = {.arena = arena};
    GpuLaunchList launches;
    options.allocate = allocate;
    options.context = &run;
    add_tensors(&run, kernel->table, call);
    const char *fault = gpu_launches(arena, kernel, call, &options, &launches);
    if (fault || launches.count == 0)
        return fault;

    MemoryRegion *region = add_region(&run, "the fault flag", sizeof *run.fault);
    region->allows_races = true;
    run.fault = (int32_t *)(void *)region->data;
    region = add_region(&run, "shared memory", launches.at[0].shared_bytes + COPY_SLOT_BYTES);
    char *shared = region->data;
    region->is_shared = true;
    region->data += COPY_SLOT_BYTES;
    region->element_bytes = launches.at[0].shared_bytes > 0
                                ? (int64_t)launches.at[0].shared_bytes - COPY_SLOT_BYTES
                                : 0;

    GlobalMemory *memory = memory_open(arena, run.regions.at, run.regions.count);
    if (!memory)
        return "the interpreter is out of memory";
    for (size_t i = 0; i < launches.count && !fault; i++)
        fault = run_launch(&run, memory, shared, &launches.at[i], tamper);
    memory_close(memory);
    return fault ? fault : *run.fault ? BAD_INDEX : NULL;
}
