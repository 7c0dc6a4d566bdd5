/* What a physical device offers. */
#include "runtime/base/error.h"
#include "runtime/device/vulkan/device.h"

#include <solder/generated/gpu_schedule.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_MULTIPROCESSORS = 32, CPU_MULTIPROCESSORS = 4 };

typedef struct {
    VkPhysicalDeviceProperties2 all;
    VkPhysicalDeviceVulkan11Properties of_11;
    VkPhysicalDeviceVulkan12Properties of_12;
    VkPhysicalDeviceVulkan13Properties of_13; /* all zeros before that version */
} Properties;

static uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static void chain_features(Features *f, bool has_13)
{
    *f = (Features){
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &f->of_11},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &f->of_12},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = has_13 ? &f->of_13 : NULL},
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES}};
}

void solder_vulkan_want_features(Features *features, uint32_t wanted)
{
    chain_features(features, wanted & (SOLDER_VULKAN_SUBGROUPS | SOLDER_VULKAN_INTEGER_DOT));
    features->all.features.shaderStorageBufferArrayDynamicIndexing =
        (wanted & SOLDER_VULKAN_BUFFER_ARRAYS) != 0;
    features->of_11.storageBuffer16BitAccess = features->of_12.storageBuffer8BitAccess =
        (wanted & SOLDER_VULKAN_NARROW_STORAGE) != 0;
    features->of_13.subgroupSizeControl = features->of_13.computeFullSubgroups =
        (wanted & SOLDER_VULKAN_SUBGROUPS) != 0;
    features->of_13.shaderIntegerDotProduct = (wanted & SOLDER_VULKAN_INTEGER_DOT) != 0;
}

static uint32_t offered_features(const Features *f, const Properties *p)
{
    const bool has_subgroups =
        f->of_13.subgroupSizeControl && f->of_13.computeFullSubgroups &&
        p->of_11.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT &&
        p->of_11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT &&
        p->of_13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
    const bool is_narrow = f->of_11.storageBuffer16BitAccess && f->of_12.storageBuffer8BitAccess;
    return (has_subgroups ? SOLDER_VULKAN_SUBGROUPS : 0U) |
           (is_narrow ? SOLDER_VULKAN_NARROW_STORAGE : 0U) |
           (f->of_13.shaderIntegerDotProduct ? SOLDER_VULKAN_INTEGER_DOT : 0U) |
           (p->of_12.shaderSignedZeroInfNanPreserveFloat32 ? SOLDER_VULKAN_SPECIAL_VALUES : 0U) |
           (f->all.features.shaderStorageBufferArrayDynamicIndexing ? SOLDER_VULKAN_BUFFER_ARRAYS
                                                                    : 0U);
}

static bool has_extension(VkPhysicalDevice physical, const char *name)
{
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL);
    VkExtensionProperties *all = calloc((size_t)count + 1, sizeof *all);
    bool found = false;
    if (all && vkEnumerateDeviceExtensionProperties(physical, NULL, &count, all) >= VK_SUCCESS)
        for (uint32_t i = 0; i < count; i++)
            found |= strcmp(all[i].extensionName, name) == 0;
    free(all);
    return found;
}

/* Only speed depends on it. */
static uint32_t count_multiprocessors(VkPhysicalDevice physical)
{
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
    VkPhysicalDeviceShaderCoreProperties2AMD amd = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    if (has_extension(physical, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME))
        all.pNext = &nvidia;
    else if (has_extension(physical, VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME))
        all.pNext = &amd;
    vkGetPhysicalDeviceProperties2(physical, &all);
    if (nvidia.shaderSMCount + amd.activeComputeUnitCount > 0)
        return nvidia.shaderSMCount + amd.activeComputeUnitCount;
    return all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? CPU_MULTIPROCESSORS
                                                                    : USUAL_MULTIPROCESSORS;
}

/* The subgroup is the nearest to the runs of threads that the schedules reduce over. */
static void choose_subgroup(solder_vulkan_limits *limits, const Properties *p)
{
    limits->subgroup = 1;
    if (!(limits->features & SOLDER_VULKAN_SUBGROUPS))
        return;
    limits->subgroup = p->of_13.minSubgroupSize > SOLDER_GPU_SUBGROUP
                           ? p->of_13.minSubgroupSize
                           : lesser(p->of_13.maxSubgroupSize, SOLDER_GPU_SUBGROUP);
    limits->subgroups = p->of_13.maxComputeWorkgroupSubgroups;
}

static solder_vulkan_limits limits_of(const VkPhysicalDeviceLimits *from)
{
    /* The arguments take up one storage buffer, and each descriptor a push constant. */
    const uint32_t descriptors =
        lesser(lesser(from->maxPerStageDescriptorStorageBuffers, from->maxPerStageResources) - 1,
               from->maxPushConstantsSize / sizeof(int32_t));
    const uint32_t alignment = (uint32_t)from->minStorageBufferOffsetAlignment;
    return (solder_vulkan_limits){
        .size = sizeof(solder_vulkan_limits),
        .threads = lesser(from->maxComputeWorkGroupInvocations, from->maxComputeWorkGroupSize[0]),
        .shared_bytes = from->maxComputeSharedMemorySize,
        .groups = {from->maxComputeWorkGroupCount[0], from->maxComputeWorkGroupCount[1],
                   from->maxComputeWorkGroupCount[2]},
        .descriptors = descriptors,
        .range = lesser(from->maxStorageBufferRange, INT32_MAX),
        .alignment = alignment > 16 ? alignment : 16};
}

solder_status solder_vulkan_describe(solder_vulkan_device *device, uint32_t api_version,
                                     uint32_t without, solder_error *error)
{
    Properties p = {{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &p.of_11},
                    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, .pNext = &p.of_12},
                    {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES},
                    {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES}};
    vkGetPhysicalDeviceProperties(device->physical, &p.all.properties);
    memcpy(device->name, p.all.properties.deviceName, sizeof device->name);
    const uint32_t version = lesser(api_version, p.all.properties.apiVersion);
    if (version < VK_API_VERSION_1_2)
        return solder_fail(error, SOLDER_FAILED, "%s has Vulkan %u.%u, and Solder needs 1.2",
                           device->name, VK_API_VERSION_MAJOR(version),
                           VK_API_VERSION_MINOR(version));
    Features features;
    chain_features(&features, version >= VK_API_VERSION_1_3);
    p.of_12.pNext = version >= VK_API_VERSION_1_3 ? &p.of_13 : NULL;
    vkGetPhysicalDeviceFeatures2(device->physical, &features.all);
    vkGetPhysicalDeviceProperties2(device->physical, &p.all);

    device->largest_allocation = p.of_11.maxMemoryAllocationSize;
    device->limits = limits_of(&p.all.properties.limits);
    device->limits.features = offered_features(&features, &p) & ~without;
    device->limits.multiprocessors = count_multiprocessors(device->physical);
    choose_subgroup(&device->limits, &p);
    return SOLDER_OK;
}
