/* A Vulkan device: device.c opens it, and the other files here keep its memory and pipelines. */
#ifndef SOLDER_DEVICE_VULKAN_DEVICE_H
#define SOLDER_DEVICE_VULKAN_DEVICE_H

#include "runtime/base/pool.h"

#include <solder/vulkan.h>

typedef struct {
    VkBuffer handle;       /* VK_NULL_HANDLE in a free entry */
    VkDeviceMemory memory; /* VK_NULL_HANDLE if it is the host's */
    VkDeviceSize bytes;
    char *mapped; /* or NULL */
} DeviceBuffer;

typedef struct {
    const solder_vulkan_shader *shader;
    VkShaderModule module;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
} LoadedShader;

typedef struct {
    LoadedShader loaded;
    uint32_t constants[SOLDER_VULKAN_SUBGROUP_ID + 1];
    VkPipeline handle;
} Pipeline;

struct solder_vulkan_device {
    Pool pool;
    VkInstance instance; /* VK_NULL_HANDLE if the device is the host's */
    VkDebugUtilsMessengerEXT messenger;
    solder_error complaint; /* the validation layer's first, since it was last reported */

    VkPhysicalDevice physical;
    VkDevice handle;
    VkQueue queue;
    uint32_t queue_family;
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
    solder_vulkan_limits limits;
    VkDeviceSize largest_allocation;

    VkCommandPool command_pool;
    VkCommandBuffer errand; /* for work that is waited for at once */
    void *staging;
    VECTOR(DeviceBuffer) buffers;
    VECTOR(LoadedShader) shaders;
    VECTOR(Pipeline) pipelines;
};

/* ---- device.c ---- */

/* Unless `result` is VK_SUCCESS and the validation layer is silent, fills in "cannot DOING: why".
 */
solder_status solder_vulkan_status(solder_vulkan_device *device, VkResult result, const char *doing,
                                   solder_error *error);

solder_status solder_vulkan_new_commands(solder_vulkan_device *device, VkCommandBuffer *commands,
                                         solder_error *error);

/* Orders all shaders and transfers before it with all after it, and with the host. */
void solder_vulkan_fence_off(VkCommandBuffer commands);

/* Between these two, commands go into `errand`. The second runs them, and waits. */
solder_status solder_vulkan_begin_errand(solder_vulkan_device *device, solder_error *error);
solder_status solder_vulkan_run_errand(solder_vulkan_device *device, solder_error *error);

/* ---- limits.c ---- */

/* The features that Solder uses, chained for vkCreateDevice(). It must not move. */
typedef struct {
    VkPhysicalDeviceFeatures2 all;
    VkPhysicalDeviceVulkan11Features of_11;
    VkPhysicalDeviceVulkan12Features of_12;
    VkPhysicalDeviceVulkan13Features of_13;
} Features;

/* Sets `name`, `limits` and `largest_allocation` from `physical`, or says what it lacks. */
solder_status solder_vulkan_describe(solder_vulkan_device *device, uint32_t api_version,
                                     uint32_t without, solder_error *error);

void solder_vulkan_want_features(Features *features, uint32_t wanted);

/* ---- memory.c ---- */

/* An address is one more than its buffer's number, above so many bits of offset. */
enum { OFFSET_BITS = 40 };

static inline void *solder_vulkan_address(uint32_t number)
{
    _Static_assert(sizeof(void *) == 8, "an address holds a buffer's number and an offset");
    return (void *)(((uintptr_t)number + 1) << OFFSET_BITS); /* NOLINT(performance-no-int-to-ptr) */
}

/* NULL if the address is not the device's. */
const DeviceBuffer *solder_vulkan_find(const solder_vulkan_device *device, const void *address,
                                       VkDeviceSize *offset);

/* As solder_vulkan_allocate(), of memory that the host sees at `mapped`. */
void *solder_vulkan_allocate_mapped(solder_vulkan_device *device, size_t bytes, char **mapped,
                                    solder_error *error);

/* ---- pipelines.c ---- */

/* Makes it, unless the device has it already. */
solder_status solder_vulkan_find_pipeline(solder_vulkan_device *device,
                                          const solder_vulkan_work *work, Pipeline *pipeline,
                                          solder_error *error);
void solder_vulkan_destroy_pipelines(solder_vulkan_device *device);

static inline uint32_t solder_vulkan_descriptor_count(const solder_vulkan_shader *shader)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < shader->binding_count; i++)
        count += shader->bindings[i].count;
    return count;
}

#endif
