/* Shaders become pipelines when they are first needed, and last as long as the device. */
#include "runtime/base/error.h"
#include "runtime/device/vulkan/device.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CONSTANT_COUNT = SOLDER_VULKAN_SUBGROUP_ID + 1,
    SPIRV_HEADER_BYTES = 20,
    LONGEST_PATH = 4096
};

#define SPIRV_MAGIC 0x07230203U

solder_status solder_vulkan_load_file(void *folder, const solder_vulkan_shader *shader,
                                      uint32_t features, uint32_t **code, size_t *bytes,
                                      solder_error *error)
{
    char path[LONGEST_PATH];
    snprintf(path, sizeof path, "%s/%s%s.spv", (const char *)folder, shader->name,
             (features & SOLDER_VULKAN_FAST) == SOLDER_VULKAN_FAST ? ".fast" : "");
    FILE *file = fopen(path, "rb");
    const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    *bytes = size > 0 ? (size_t)size : 0;
    *code = size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc(*bytes + 1) : NULL;
    solder_status status = SOLDER_OK;
    if (!*code || fread(*code, 1, *bytes, file) != *bytes) {
        status = solder_fail(error, SOLDER_FAILED, "cannot read %s: %s", path, strerror(errno));
        free(*code);
        *code = NULL;
    }
    if (file)
        fclose(file);
    return status;
}

/* ---- Shaders ---- */

static solder_status make_module(solder_vulkan_device *device, const solder_vulkan_work *work,
                                 VkShaderModule *module, solder_error *error)
{
    uint32_t *code = NULL;
    size_t bytes = 0;
    solder_status status = work->loader.load(work->loader.context, work->shader,
                                             device->limits.features, &code, &bytes, error);
    if (status != SOLDER_OK)
        return status;
    const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = bytes, code};
    if (bytes < SPIRV_HEADER_BYTES || bytes % 4 != 0 || code[0] != SPIRV_MAGIC)
        status = solder_fail(error, SOLDER_INVALID, "the code of the shader %s is not SPIR-V",
                             work->shader->name);
    else
        status =
            solder_vulkan_status(device, vkCreateShaderModule(device->handle, &info, NULL, module),
                                 "load its shader", error);
    free(code);
    return status;
}

static VkResult make_layouts(const solder_vulkan_device *device, LoadedShader *loaded)
{
    const solder_vulkan_shader *shader = loaded->shader;
    VkDescriptorSetLayoutBinding *bindings =
        calloc((size_t)shader->binding_count + 1, sizeof *bindings);
    if (!bindings)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i <= shader->binding_count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                                     i > 0 ? shader->bindings[i - 1].count : 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo set = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = shader->binding_count + 1, bindings};
    const VkResult result =
        vkCreateDescriptorSetLayout(device->handle, &set, NULL, &loaded->set_layout);
    free(bindings);
    const VkPushConstantRange starts = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                        solder_vulkan_descriptor_count(shader) * 4};
    const VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = 1, &loaded->set_layout,
                                             starts.size > 0, &starts};
    return result == VK_SUCCESS
               ? vkCreatePipelineLayout(device->handle, &info, NULL, &loaded->layout)
               : result;
}

static void unload(const solder_vulkan_device *device, const LoadedShader *loaded)
{
    vkDestroyPipelineLayout(device->handle, loaded->layout, NULL);
    vkDestroyDescriptorSetLayout(device->handle, loaded->set_layout, NULL);
    vkDestroyShaderModule(device->handle, loaded->module, NULL);
}

static solder_status load(solder_vulkan_device *device, const solder_vulkan_work *work,
                          LoadedShader *loaded, solder_error *error)
{
    for (uint32_t i = 0; i < device->shaders.count; i++)
        if (device->shaders.at[i].shader == work->shader) {
            *loaded = device->shaders.at[i];
            return SOLDER_OK;
        }
    *loaded = (LoadedShader){.shader = work->shader};
    solder_status status = make_module(device, work, &loaded->module, error);
    if (status == SOLDER_OK)
        status =
            solder_vulkan_status(device, make_layouts(device, loaded), "lay out its shader", error);
    if (status == SOLDER_OK && !PUSH(&device->pool, &device->shaders, *loaded))
        status = solder_fail_memory(error);
    if (status != SOLDER_OK)
        unload(device, loaded);
    return status;
}

/* ---- Pipelines ---- */

static VkResult make_pipeline(const solder_vulkan_device *device, Pipeline *pipeline)
{
    VkSpecializationMapEntry entries[CONSTANT_COUNT];
    for (uint32_t id = 0; id < CONSTANT_COUNT; id++)
        entries[id] = (VkSpecializationMapEntry){id, id * 4, 4};
    const VkSpecializationInfo constants = {CONSTANT_COUNT, entries, sizeof pipeline->constants,
                                            pipeline->constants};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, NULL,
        pipeline->constants[SOLDER_VULKAN_SUBGROUP_ID]};
    const bool is_full = subgroup.requiredSubgroupSize > 1;
    const VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, is_full ? &subgroup : NULL,
                  is_full ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0,
                  VK_SHADER_STAGE_COMPUTE_BIT, pipeline->loaded.module, "main", &constants},
        .layout = pipeline->loaded.layout};
    return vkCreateComputePipelines(device->handle, VK_NULL_HANDLE, 1, &info, NULL,
                                    &pipeline->handle);
}

solder_status solder_vulkan_find_pipeline(solder_vulkan_device *device,
                                          const solder_vulkan_work *work, Pipeline *pipeline,
                                          solder_error *error)
{
    const uint32_t threads = work->threads[0] * work->threads[1] * work->threads[2];
    const uint32_t size = device->limits.subgroup,
                   subgroup =
                       threads % size == 0 && threads / size <= device->limits.subgroups ? size : 1;
    *pipeline = (Pipeline){.constants = {threads, work->threads[0], work->variant, subgroup}};
    for (uint32_t i = 0; i < device->pipelines.count; i++) {
        const Pipeline *old = &device->pipelines.at[i];
        if (old->loaded.shader == work->shader &&
            memcmp(old->constants, pipeline->constants, sizeof old->constants) == 0) {
            *pipeline = *old;
            return SOLDER_OK;
        }
    }
    solder_status status = load(device, work, &pipeline->loaded, error);
    if (status == SOLDER_OK)
        status = solder_vulkan_status(device, make_pipeline(device, pipeline), "build its pipeline",
                                      error);
    if (status == SOLDER_OK && !PUSH(&device->pool, &device->pipelines, *pipeline))
        status = solder_fail_memory(error);
    if (status != SOLDER_OK)
        vkDestroyPipeline(device->handle, pipeline->handle, NULL);
    return status;
}

void solder_vulkan_destroy_pipelines(solder_vulkan_device *device)
{
    for (uint32_t i = 0; i < device->pipelines.count; i++)
        vkDestroyPipeline(device->handle, device->pipelines.at[i].handle, NULL);
    for (uint32_t i = 0; i < device->shaders.count; i++)
        unload(device, &device->shaders.at[i]);
}
