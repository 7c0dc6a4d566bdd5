#include "runtime/device/vulkan/program.h"

#include "runtime/base/error.h"
#include "runtime/base/sized.h"

static int32_t *fault_of(const solder_vulkan_program *program, size_t command)
{
    return (int32_t *)(void *)(program->mapped_faults +
                               command * program->device->limits.alignment);
}

static solder_status find_memory(solder_vulkan_program *program, solder_error *error)
{
    solder_vulkan_device *device = program->device;
    const solder_plan *plan = program->plan;
    const solder_vulkan_host *host = &program->host;
    program->faults = solder_vulkan_allocate_mapped(
        device, (size_t)plan->commands.count * device->limits.alignment, &program->mapped_faults,
        error);
    if (program->faults && !host->arena)
        program->own_arena = solder_vulkan_allocate(device, (size_t)plan->arena_bytes, error);
    const Storages storages = {host->arena ? host->arena : program->own_arena, host->locate,
                               host->context};
    if (!program->faults || !storages.arena)
        return error->status;
    for (size_t i = 0; i < plan->commands.count; i++)
        *fault_of(program, i) = SOLDER_NONE;
    return solder_windows_find(&program->windows, plan, &storages, &program->pool, error);
}

static solder_status enqueue(solder_vulkan_program *program, size_t number, solder_error *error)
{
    const solder_command *command = &program->plan->commands.at[number];
    const solder_call call = {sizeof call, command, &program->windows.at[command->bindings.first],
                              program->host.context, .workers = 1};
    const char *why;
    const solder_provider *provider = solder_provider_find(program->host.provider, &call, &why);
    if (!provider)
        return solder_fail(error, SOLDER_INVALID, "at these addresses, %s",
                           why ? why : "its provider no longer accepts it");
    ReadyCommand *ready = &program->commands[number];
    const solder_status status = solder_kernel_prepare(&ready->kernel, provider, &call, error);
    if (status != SOLDER_OK)
        return status;
    solder_vulkan_launch launch = {sizeof launch, &call, &program->device->limits, program,
                                   .error = error};
    ready->dispatches.first = program->dispatches.count;
    program->temporaries.count = 0;
    solder_fail(error, SOLDER_FAILED, "its provider failed");
    return error->status =
               (solder_status)solder_kernel_enqueue(&ready->kernel, &call, 0, 1, &launch);
}

static solder_status build(solder_vulkan_program *program, solder_error *error)
{
    const size_t count = program->plan->commands.count;
    program->commands = solder_pool_zeroed(&program->pool, count, sizeof *program->commands);
    const solder_status status =
        program->commands ? find_memory(program, error) : solder_fail_memory(error);
    if (status != SOLDER_OK)
        return status;
    for (size_t i = 0; i < count; i++)
        if (enqueue(program, i, error) != SOLDER_OK)
            return solder_gpu_blame(program->plan, i, error);
    return solder_vulkan_build_replay(program, error);
}

solder_status solder_vulkan_check(const solder_plan *plan, const solder_provider *provider,
                                  solder_error *error)
{
    const solder_status status = solder_provider_check(provider, error);
    return status == SOLDER_OK ? solder_gpu_check_plan(plan, provider, "Vulkan", error) : status;
}

solder_status solder_vulkan_prepare(solder_vulkan_device *device, const solder_plan *plan,
                                    const solder_vulkan_host *host, solder_vulkan_program **program,
                                    solder_error *error)
{
    *program = NULL;
    solder_vulkan_host widened;
    host = SOLDER_WIDEN(solder_vulkan_host, host, arena, &widened);
    if (!host)
        return solder_fail(error, SOLDER_INVALID, "solder_vulkan_host.size is not set");
    solder_status status = solder_vulkan_check(plan, host->provider, error);
    if (status != SOLDER_OK)
        return status;
    Pool pool = solder_pool(&plan->pool.allocator);
    solder_vulkan_program *prepared = solder_pool_alloc(&pool, 1, sizeof *prepared);
    if (!prepared)
        return solder_fail_memory(error);
    *prepared = (solder_vulkan_program){pool, device, plan, .host = *host};

    solder_error cause;
    status = build(prepared, &cause);
    if (status == SOLDER_OK) {
        *program = prepared;
        return SOLDER_OK;
    }
    solder_vulkan_destroy(prepared);
    return solder_fail(error, status, "%s", cause.message);
}

void solder_vulkan_destroy(solder_vulkan_program *program)
{
    if (!program)
        return;
    solder_vulkan_device *device = program->device;
    vkQueueWaitIdle(device->queue);
    vkFreeCommandBuffers(device->handle, device->command_pool, 1, &program->replay);
    vkDestroyDescriptorPool(device->handle, program->descriptors, NULL);
    for (size_t i = 0; program->commands && i < program->plan->commands.count; i++)
        solder_kernel_release(&program->commands[i].kernel);
    solder_vulkan_free(device, program->own_arena);
    solder_vulkan_free(device, program->temporary_memory);
    solder_vulkan_free(device, program->argument_memory);
    solder_vulkan_free(device, program->faults);
    solder_pool_release(&program->pool);
}

void *solder_vulkan_data(const solder_vulkan_program *program, solder_id tensor)
{
    return solder_windows_data(&program->windows, program->plan, tensor);
}

size_t solder_vulkan_round_count(const solder_vulkan_program *program)
{
    return program->rounds;
}

solder_status solder_vulkan_submit(solder_vulkan_program *program, solder_error *error)
{
    const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                               &program->replay};
    return solder_vulkan_status(program->device,
                                vkQueueSubmit(program->device->queue, 1, &info, VK_NULL_HANDLE),
                                "start the plan", error);
}

static solder_status report_faults(const solder_vulkan_program *program, size_t first, size_t end,
                                   solder_error *error)
{
    size_t culprit = end;
    for (size_t i = end; i-- > first; *fault_of(program, i) = SOLDER_NONE)
        culprit = *fault_of(program, i) == SOLDER_NONE ? culprit : i;
    if (culprit == end)
        return SOLDER_OK;
    solder_fail(error, SOLDER_FAILED, "an index is out of range");
    return error ? solder_gpu_blame(program->plan, culprit, error) : SOLDER_FAILED;
}

solder_status solder_vulkan_wait(solder_vulkan_program *program, solder_error *error)
{
    const solder_status status = solder_vulkan_status(
        program->device, vkQueueWaitIdle(program->device->queue), "finish the plan", error);
    return status == SOLDER_OK ? report_faults(program, 0, program->plan->commands.count, error)
                               : status;
}

solder_status solder_vulkan_step(solder_vulkan_program *program, size_t command,
                                 solder_error *error)
{
    if (command >= program->plan->commands.count)
        return solder_fail(error, SOLDER_INVALID, "the plan has no command %zu", command);
    solder_status status = solder_vulkan_begin_errand(program->device, error);
    if (status != SOLDER_OK)
        return status;
    solder_vulkan_record_wave(program, &(uint32_t){(uint32_t)command}, 1, program->device->errand);
    status = solder_vulkan_run_errand(program->device, error);
    if (status == SOLDER_OK)
        return report_faults(program, command, command + 1, error);
    return error ? solder_gpu_blame(program->plan, command, error) : status;
}
