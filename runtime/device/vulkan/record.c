/* A barrier holds up the whole queue, so commands are recorded in waves: each as early as its deps
 * allow, and with no barrier between two of one wave. */
#include "runtime/base/error.h"
#include "runtime/device/vulkan/program.h"

/* ---- Waves ---- */

static bool sort_into_waves(solder_vulkan_program *program)
{
    const uint32_t count = program->plan->commands.count;
    uint32_t *places = solder_pool_zeroed(&program->pool, (size_t)count + 1, sizeof *places);
    program->order = solder_pool_alloc(&program->pool, count, sizeof *program->order);
    if (!places || !program->order)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        ReadyCommand *command = &program->commands[i];
        size_t dep_count;
        const uint32_t *deps = solder_command_deps(&program->plan->commands.at[i], &dep_count);
        for (size_t k = 0; k < dep_count; k++)
            if (program->commands[deps[k]].wave >= command->wave)
                command->wave = program->commands[deps[k]].wave + 1;
        places[command->wave + 1]++;
    }
    for (uint32_t wave = 1; wave < count; wave++)
        places[wave] += places[wave - 1];
    for (uint32_t i = 0; i < count; i++)
        program->order[places[program->commands[i].wave]++] = i;
    return true;
}

/* Each wave has the whole memory to itself. Returns its size. */
static size_t place_temporaries(const solder_vulkan_program *program)
{
    size_t most = 0, used = 0;
    for (uint32_t i = 0, wave = 0; i < program->plan->commands.count; i++) {
        ReadyCommand *command = &program->commands[program->order[i]];
        command->temporary_offset = command->wave == wave ? used : 0;
        used = command->temporary_offset + command->temporary_bytes;
        most = used > most ? used : most;
        wave = command->wave;
    }
    return most;
}

/* ---- Descriptors ---- */

/* Returns false if the bytes are not all within one buffer. */
static bool cover(const solder_vulkan_program *program, const ReadyCommand *command,
                  uint32_t number, VkDescriptorBufferInfo *descriptor)
{
    const Reach reach = program->reaches.at[number];
    const uintptr_t into = (uintptr_t)reach.first - (uintptr_t)TEMPORARIES;
    const char *address = into < command->temporary_bytes
                              ? program->temporary_memory + command->temporary_offset + into
                              : reach.first;
    VkDeviceSize offset;
    const DeviceBuffer *buffer = solder_vulkan_find(program->device, address, &offset);
    const VkDeviceSize start = offset % program->device->limits.alignment,
                       range = (start + (VkDeviceSize)(reach.end - reach.first) + 3) / 4 * 4;
    if (!buffer || offset - start + range > buffer->bytes)
        return false;
    *descriptor = (VkDescriptorBufferInfo){buffer->handle, offset - start, range};
    program->starts[number] = (int32_t)start;
    return true;
}

static void write_descriptor(const solder_vulkan_program *program, const Dispatch *dispatch,
                             uint32_t binding, uint32_t element, const VkDescriptorBufferInfo *info)
{
    const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        NULL,
                                        dispatch->set,
                                        binding,
                                        element,
                                        1,
                                        VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                        .pBufferInfo = info};
    vkUpdateDescriptorSets(program->device->handle, 1, &write, 0, NULL);
}

static solder_status fill_set(const solder_vulkan_program *program, const ReadyCommand *command,
                              Dispatch *dispatch, solder_error *error)
{
    solder_vulkan_device *device = program->device;
    const solder_vulkan_shader *shader = dispatch->pipeline.loaded.shader;
    const VkDescriptorSetAllocateInfo wish = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              program->descriptors, 1,
                                              &dispatch->pipeline.loaded.set_layout};
    const solder_status status = solder_vulkan_status(
        device, vkAllocateDescriptorSets(device->handle, &wish, &dispatch->set),
        "make its descriptors", error);
    if (status != SOLDER_OK)
        return status;
    VkDescriptorBufferInfo info = {.range = solder_vulkan_whole_blocks(
                                       shader->argument_bytes > 0 ? shader->argument_bytes : 1)};
    info.buffer =
        solder_vulkan_buffer(device, program->argument_memory + dispatch->arguments, &info.offset);
    write_descriptor(program, dispatch, 0, 0, &info);
    for (uint32_t i = 0, reach = dispatch->reaches.first; i < shader->binding_count; i++)
        for (uint32_t element = 0; element < shader->bindings[i].count; element++) {
            if (!cover(program, command, reach++, &info))
                return solder_fail(error, SOLDER_INVALID,
                                   "its operand %s does not lie within a buffer of the device",
                                   shader->bindings[i].name);
            write_descriptor(program, dispatch, i + 1, element, &info);
        }
    return solder_vulkan_status(device, VK_SUCCESS, "bind its buffers", error);
}

static solder_status fill_sets(solder_vulkan_program *program, solder_error *error)
{
    const uint32_t sets = program->dispatches.count + 1;
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                       sets + program->reaches.count};
    const VkDescriptorPoolCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = sets, 1, &size};
    const solder_status status = solder_vulkan_status(
        program->device,
        vkCreateDescriptorPool(program->device->handle, &info, NULL, &program->descriptors),
        "make a pool of descriptors", error);
    for (size_t i = 0; i < program->plan->commands.count && status == SOLDER_OK; i++) {
        const ReadyCommand *command = &program->commands[i];
        for (uint32_t k = 0; k < command->dispatches.count; k++)
            if (fill_set(program, command, &program->dispatches.at[command->dispatches.first + k],
                         error) != SOLDER_OK)
                return solder_gpu_blame(program->plan, i, error);
    }
    return status;
}

/* ---- Recording ---- */

static void record_dispatch(const solder_vulkan_program *program, const Dispatch *dispatch,
                            VkCommandBuffer commands)
{
    VkPipelineLayout layout = dispatch->pipeline.loaded.layout;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch->pipeline.handle);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &dispatch->set,
                            0, NULL);
    if (dispatch->reaches.count > 0)
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                           dispatch->reaches.count * 4, &program->starts[dispatch->reaches.first]);
    vkCmdDispatch(commands, dispatch->groups[0], dispatch->groups[1], dispatch->groups[2]);
}

static void record_barrier(VkCommandBuffer commands)
{
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_SHADER_WRITE_BIT,
                                     VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

/* Round n has dispatch n of each command. */
size_t solder_vulkan_record_wave(const solder_vulkan_program *program, const uint32_t *wave,
                                 size_t count, VkCommandBuffer commands)
{
    uint32_t rounds = 0;
    for (size_t i = 0; i < count; i++)
        if (program->commands[wave[i]].dispatches.count > rounds)
            rounds = program->commands[wave[i]].dispatches.count;
    for (uint32_t round = 0; round < rounds; round++) {
        if (round > 0)
            record_barrier(commands);
        for (size_t i = 0; i < count; i++) {
            const Range dispatches = program->commands[wave[i]].dispatches;
            if (round < dispatches.count)
                record_dispatch(program, &program->dispatches.at[dispatches.first + round],
                                commands);
        }
    }
    return rounds;
}

static size_t record_run(const solder_vulkan_program *program, VkCommandBuffer commands)
{
    const uint32_t *order = program->order, count = program->plan->commands.count;
    size_t rounds = 0;
    solder_vulkan_fence_off(commands);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count &&
               program->commands[order[end]].wave == program->commands[order[first]].wave)
            end++;
        const size_t added =
            solder_vulkan_record_wave(program, order + first, end - first, commands);
        if (added > 0 && end < count)
            record_barrier(commands);
        rounds += added;
    }
    solder_vulkan_fence_off(commands);
    return rounds;
}

void solder_vulkan_record(const solder_vulkan_program *program, VkCommandBuffer commands)
{
    record_run(program, commands);
}

static solder_status record_replay(solder_vulkan_program *program, solder_error *error)
{
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    const solder_status status =
        solder_vulkan_new_commands(program->device, &program->replay, error);
    if (status != SOLDER_OK)
        return status;
    VkResult result = vkBeginCommandBuffer(program->replay, &info);
    if (result == VK_SUCCESS) {
        program->rounds = record_run(program, program->replay);
        result = vkEndCommandBuffer(program->replay);
    }
    return solder_vulkan_status(program->device, result, "record the plan", error);
}

solder_status solder_vulkan_build_replay(solder_vulkan_program *program, solder_error *error)
{
    solder_vulkan_device *device = program->device;
    program->starts = solder_pool_alloc(&program->pool, program->reaches.count, sizeof(int32_t));
    if (!program->starts || !sort_into_waves(program))
        return solder_fail_memory(error);
    const size_t temporary_bytes = place_temporaries(program);
    if (temporary_bytes > 0 &&
        !(program->temporary_memory = solder_vulkan_allocate(device, temporary_bytes, error)))
        return error->status;
    program->argument_memory = solder_vulkan_allocate(device, program->arguments.count, error);
    solder_status status =
        program->argument_memory
            ? solder_vulkan_write(device, program->argument_memory, program->arguments.at,
                                  program->arguments.count, error)
            : error->status;
    if (status == SOLDER_OK)
        status = fill_sets(program, error);
    return status == SOLDER_OK ? record_replay(program, error) : status;
}
