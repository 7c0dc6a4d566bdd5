#include "runtime/device/vulkan/device.h"

#include "runtime/base/error.h"
#include "runtime/base/sized.h"

#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"

enum { MOST_DEVICES = 64, MOST_FAMILIES = 32 };

/* ---- Errors ---- */

static const char *cause_of(VkResult result)
{
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return "the host is out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return "the device is out of memory";
    case VK_ERROR_TOO_MANY_OBJECTS:
        return "the device has too many allocations";
    case VK_ERROR_DEVICE_LOST:
        return "the device was lost, as after a reset or a shader that ran too long";
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return "no Vulkan driver is installed";
    case VK_ERROR_INITIALIZATION_FAILED:
        return "the Vulkan driver finds no device that it can start";
    case VK_ERROR_LAYER_NOT_PRESENT:
        return "the validation layer, " VALIDATION_LAYER ", is not installed";
    default:
        return "the driver reports an error";
    }
}

solder_status solder_vulkan_status(solder_vulkan_device *device, VkResult result, const char *doing,
                                   solder_error *error)
{
    const bool lacks_memory = result == VK_ERROR_OUT_OF_HOST_MEMORY ||
                              result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
                              result == VK_ERROR_TOO_MANY_OBJECTS;
    if (result < VK_SUCCESS)
        return solder_fail(error, lacks_memory ? SOLDER_NO_MEMORY : SOLDER_FAILED,
                           "cannot %s: %s (VkResult %d)", doing, cause_of(result), result);
    if (device->complaint.status == SOLDER_OK)
        return SOLDER_OK;
    device->complaint.status = SOLDER_OK;
    return solder_fail(error, SOLDER_FAILED, "cannot %s: %s", doing, device->complaint.message);
}

static VkBool32 note_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                               VkDebugUtilsMessageTypeFlagsEXT kind,
                               const VkDebugUtilsMessengerCallbackDataEXT *data, void *context)
{
    (void)severity, (void)kind;
    solder_vulkan_device *device = context;
    if (device->complaint.status == SOLDER_OK)
        solder_fail(&device->complaint, SOLDER_FAILED, "%s", data->pMessage);
    return VK_FALSE;
}

/* ---- A device of Solder's own ---- */

static solder_status start_instance(solder_vulkan_device *device, bool validate,
                                    solder_error *error)
{
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pEngineName = "Solder",
                                           .apiVersion = VK_API_VERSION_1_3};
    const char *const layer = VALIDATION_LAYER, *const extensions[] = {
                                                    VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                                    VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const VkValidationFeatureEnableEXT hazards =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT checks = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                            .enabledValidationFeatureCount = 1, &hazards};
    const VkInstanceCreateInfo plain = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application},
                               checked = {plain.sType, &checks, 0, &application,
                                          1,           &layer,  2, extensions};
    const VkResult result = vkCreateInstance(validate ? &checked : &plain, NULL, &device->instance);
    if (result != VK_SUCCESS)
        device->instance = VK_NULL_HANDLE;
    return solder_vulkan_status(device, result, "start Vulkan", error);
}

static solder_status listen_to_layer(solder_vulkan_device *device, solder_error *error)
{
    const VkDebugUtilsMessengerCreateInfoEXT listener = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, note_complaint, device};
    const PFN_vkCreateDebugUtilsMessengerEXT create =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(device->instance,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    return solder_vulkan_status(device,
                                create(device->instance, &listener, NULL, &device->messenger),
                                "hear the validation layer", error);
}

/* 0 for one that is not to be used. */
static int rank_of(VkPhysicalDevice physical, const char *name)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    if (name && !strstr(properties.deviceName, name))
        return 0;
    if (properties.apiVersion < VK_API_VERSION_1_2)
        return 1;
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 4
           : properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU        ? 2
                                                                         : 3;
}

static solder_status choose_physical(solder_vulkan_device *device, const char *name,
                                     solder_error *error)
{
    VkPhysicalDevice all[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    const solder_status status = solder_vulkan_status(
        device, vkEnumeratePhysicalDevices(device->instance, &count, all), "find a GPU", error);
    if (status != SOLDER_OK)
        return status;
    for (uint32_t i = 0; i < count; i++)
        if (rank_of(all[i], name) > (device->physical ? rank_of(device->physical, name) : 0))
            device->physical = all[i];
    if (device->physical)
        return SOLDER_OK;
    return count > 0
               ? solder_fail(error, SOLDER_FAILED, "no Vulkan device has '%s' in its name", name)
               : solder_fail(error, SOLDER_FAILED, "no Vulkan driver finds a device");
}

static solder_status create_device(solder_vulkan_device *device, solder_error *error)
{
    VkQueueFamilyProperties families[MOST_FAMILIES];
    uint32_t count = MOST_FAMILIES, family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    while (family < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        family++;
    if (family == count)
        return solder_fail(error, SOLDER_FAILED, "%s has no queue that computes", device->name);

    Features features;
    solder_vulkan_want_features(&features, device->limits.features);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = family, 1, &priority};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features.all,
                                     .queueCreateInfoCount = 1, &queue};
    VkDevice handle;
    const VkResult result = vkCreateDevice(device->physical, &info, NULL, &handle);
    if (result == VK_SUCCESS) {
        device->handle = handle;
        device->queue_family = family;
        vkGetDeviceQueue(handle, family, 0, &device->queue);
    }
    return solder_vulkan_status(device, result, "open the GPU", error);
}

static solder_status open_own(solder_vulkan_device *device, const solder_vulkan_options *options,
                              solder_error *error)
{
    solder_status status = start_instance(device, options->validate, error);
    if (status == SOLDER_OK && options->validate)
        status = listen_to_layer(device, error);
    if (status == SOLDER_OK)
        status = choose_physical(device, options->name, error);
    if (status == SOLDER_OK)
        status = solder_vulkan_describe(device, VK_API_VERSION_1_3, options->without, error);
    return status == SOLDER_OK ? create_device(device, error) : status;
}

/* ---- Any device ---- */

static solder_status adopt(solder_vulkan_device *device, const solder_vulkan_options *options,
                           solder_error *error)
{
    if (!options->physical || !options->queue || !options->api_version)
        return solder_fail(error, SOLDER_INVALID,
                           "a host's device needs its physical device, queue and api_version too");
    device->physical = options->physical;
    device->handle = options->device;
    device->queue = options->queue;
    device->queue_family = options->queue_family;
    return solder_vulkan_describe(device, options->api_version, options->without, error);
}

solder_status solder_vulkan_new_commands(solder_vulkan_device *device, VkCommandBuffer *commands,
                                         solder_error *error)
{
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              device->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                              1};
    return solder_vulkan_status(device, vkAllocateCommandBuffers(device->handle, &info, commands),
                                "make a command buffer", error);
}

static solder_status make_command_pool(solder_vulkan_device *device, solder_error *error)
{
    const VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                          VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          device->queue_family};
    const solder_status status = solder_vulkan_status(
        device, vkCreateCommandPool(device->handle, &info, NULL, &device->command_pool),
        "make a command pool", error);
    return status == SOLDER_OK ? solder_vulkan_new_commands(device, &device->errand, error)
                               : status;
}

solder_status solder_vulkan_open(const solder_vulkan_options *options,
                                 solder_vulkan_device **device, solder_error *error)
{
    *device = NULL;
    solder_vulkan_options widened = {.size = sizeof widened};
    options =
        options ? SOLDER_WIDEN(solder_vulkan_options, options, api_version, &widened) : &widened;
    if (!options)
        return solder_fail(error, SOLDER_INVALID, "solder_vulkan_options.size is not set");
    Pool pool = solder_pool(NULL);
    solder_vulkan_device *opened = solder_pool_zeroed(&pool, 1, sizeof *opened);
    if (!opened)
        return solder_fail_memory(error);
    opened->pool = pool;
    solder_status status = (options->device ? adopt : open_own)(opened, options, error);
    if (status == SOLDER_OK)
        status = make_command_pool(opened, error);
    if (status == SOLDER_OK)
        *device = opened;
    else
        solder_vulkan_close(opened);
    return status;
}

void solder_vulkan_close(solder_vulkan_device *device)
{
    if (!device)
        return;
    if (device->handle) {
        vkQueueWaitIdle(device->queue);
        solder_vulkan_destroy_pipelines(device);
        for (uint32_t i = 0; i < device->buffers.count; i++)
            solder_vulkan_free(device, solder_vulkan_address(i));
        vkDestroyCommandPool(device->handle, device->command_pool, NULL);
    }
    if (device->instance)
        vkDestroyDevice(device->handle, NULL);
    if (device->messenger)
        ((PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
            device->instance, "vkDestroyDebugUtilsMessengerEXT"))(device->instance,
                                                                  device->messenger, NULL);
    vkDestroyInstance(device->instance, NULL);
    solder_pool_release(&device->pool);
}

const char *solder_vulkan_name(const solder_vulkan_device *device)
{
    return device->name;
}

const solder_vulkan_limits *solder_vulkan_limits_of(const solder_vulkan_device *device)
{
    return &device->limits;
}

/* ---- Errands ---- */

void solder_vulkan_fence_off(VkCommandBuffer commands)
{
    const VkPipelineStageFlags stages =
        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, writes,
                                     writes | VK_ACCESS_SHADER_READ_BIT |
                                         VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, stages, stages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         NULL, 0, NULL);
}

solder_status solder_vulkan_begin_errand(solder_vulkan_device *device, solder_error *error)
{
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    const VkResult result = vkBeginCommandBuffer(device->errand, &info);
    if (result != VK_SUCCESS)
        return solder_vulkan_status(device, result, "record commands", error);
    solder_vulkan_fence_off(device->errand);
    return SOLDER_OK;
}

solder_status solder_vulkan_run_errand(solder_vulkan_device *device, solder_error *error)
{
    const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                               &device->errand};
    solder_vulkan_fence_off(device->errand);
    VkResult result = vkEndCommandBuffer(device->errand);
    if (result == VK_SUCCESS)
        result = vkQueueSubmit(device->queue, 1, &info, VK_NULL_HANDLE);
    if (result == VK_SUCCESS)
        result = vkQueueWaitIdle(device->queue);
    return solder_vulkan_status(device, result, "run commands", error);
}
