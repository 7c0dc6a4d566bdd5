/* A device's buffers, their addresses, and copies to and from them. */
#include "runtime/base/error.h"
#include "runtime/device/vulkan/device.h"

#include <string.h>

enum { STAGING_BYTES = 1 << 24 };

#define MIB (1024.0 * 1024)

/* ---- Addresses ---- */

const DeviceBuffer *solder_vulkan_find(const solder_vulkan_device *device, const void *address,
                                       VkDeviceSize *offset)
{
    const uintptr_t number = ((uintptr_t)address >> OFFSET_BITS) - 1;
    const DeviceBuffer *buffer =
        number < device->buffers.count ? &device->buffers.at[number] : NULL;
    *offset = (uintptr_t)address & (((uintptr_t)1 << OFFSET_BITS) - 1);
    return buffer && buffer->handle && *offset <= buffer->bytes ? buffer : NULL;
}

VkBuffer solder_vulkan_buffer(const solder_vulkan_device *device, const void *address,
                              VkDeviceSize *offset)
{
    const DeviceBuffer *buffer = solder_vulkan_find(device, address, offset);
    return buffer ? buffer->handle : VK_NULL_HANDLE;
}

static void *enter(solder_vulkan_device *device, DeviceBuffer buffer, solder_error *error)
{
    uint32_t number = 0;
    while (number < device->buffers.count && device->buffers.at[number].handle)
        number++;
    if (number == device->buffers.count && !PUSH(&device->pool, &device->buffers, buffer)) {
        solder_fail_memory(error);
        return NULL;
    }
    device->buffers.at[number] = buffer;
    return solder_vulkan_address(number);
}

void *solder_vulkan_import(solder_vulkan_device *device, VkBuffer buffer, size_t bytes,
                           solder_error *error)
{
    if (buffer && bytes % 4 == 0 && bytes >> OFFSET_BITS == 0)
        return enter(device, (DeviceBuffer){buffer, .bytes = bytes}, error);
    solder_fail(error, SOLDER_INVALID,
                "a host's buffer needs a handle, and a size that is a multiple of 4 below 1 TiB");
    return NULL;
}

/* ---- Buffers of Solder's own ---- */

static void destroy(const solder_vulkan_device *device, const DeviceBuffer *buffer)
{
    vkDestroyBuffer(device->handle, buffer->handle, NULL);
    vkFreeMemory(device->handle, buffer->memory, NULL);
}

/* Drivers list the types with fewer properties, and among equals the faster, first. */
static uint32_t find_memory_type(const solder_vulkan_device *device, uint32_t allowed,
                                 VkMemoryPropertyFlags wanted)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device->physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if (allowed >> i & 1 && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return i;
    return VK_MAX_MEMORY_TYPES;
}

/* Vulkan promises a type of either kind for every buffer, but not a cached one. */
static VkResult back(const solder_vulkan_device *device, DeviceBuffer *buffer, bool is_mapped)
{
    const VkMemoryPropertyFlags visible =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device->handle, buffer->handle, &needs);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                 find_memory_type(device, needs.memoryTypeBits,
                                                  is_mapped
                                                      ? visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                                      : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)};
    if (info.memoryTypeIndex == VK_MAX_MEMORY_TYPES)
        info.memoryTypeIndex = find_memory_type(device, needs.memoryTypeBits, visible);
    VkDeviceMemory memory;
    VkResult result = vkAllocateMemory(device->handle, &info, NULL, &memory);
    if (result != VK_SUCCESS)
        return result;
    buffer->memory = memory;
    result = vkBindBufferMemory(device->handle, buffer->handle, memory, 0);
    if (result == VK_SUCCESS && is_mapped)
        result = vkMapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, (void **)&buffer->mapped);
    return result;
}

void *solder_vulkan_allocate_mapped(solder_vulkan_device *device, size_t bytes, char **mapped,
                                    solder_error *error)
{
    if (bytes >= device->largest_allocation || bytes >> OFFSET_BITS != 0) {
        solder_fail(error, SOLDER_NO_MEMORY,
                    "cannot allocate %.0f MiB: %s takes less than %.0f MiB at once",
                    (double)bytes / MIB, device->name, (double)device->largest_allocation / MIB);
        return NULL;
    }
    DeviceBuffer buffer = {.bytes = bytes > 0 ? (bytes + 3) / 4 * 4 : 4};
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = buffer.bytes,
                                     .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                              VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                              VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer handle;
    VkResult result = vkCreateBuffer(device->handle, &info, NULL, &handle);
    if (result == VK_SUCCESS) {
        buffer.handle = handle;
        result = back(device, &buffer, mapped != NULL);
    }
    void *address = solder_vulkan_status(device, result, "allocate memory", error) == SOLDER_OK
                        ? enter(device, buffer, error)
                        : NULL;
    if (!address)
        destroy(device, &buffer);
    else if (mapped)
        *mapped = buffer.mapped;
    return address;
}

void *solder_vulkan_allocate(solder_vulkan_device *device, size_t bytes, solder_error *error)
{
    return solder_vulkan_allocate_mapped(device, bytes, NULL, error);
}

void solder_vulkan_free(solder_vulkan_device *device, void *address)
{
    VkDeviceSize offset;
    DeviceBuffer *buffer = (DeviceBuffer *)solder_vulkan_find(device, address, &offset);
    if (buffer && buffer->memory)
        destroy(device, buffer);
    if (buffer)
        *buffer = (DeviceBuffer){0};
}

/* ---- Copies ---- */

/* One of `from` and `to` is NULL. */
static solder_status copy_part(solder_vulkan_device *device, const char *address, const char *from,
                               char *to, size_t bytes, solder_error *error)
{
    VkDeviceSize offset, zero;
    VkBuffer buffer = solder_vulkan_buffer(device, address, &offset);
    const DeviceBuffer *staging = solder_vulkan_find(device, device->staging, &zero);
    solder_status status = solder_vulkan_begin_errand(device, error);
    if (status != SOLDER_OK)
        return status;
    if (from) {
        memcpy(staging->mapped, from, bytes);
        vkCmdCopyBuffer(device->errand, staging->handle, buffer, 1,
                        &(VkBufferCopy){0, offset, bytes});
    } else {
        vkCmdCopyBuffer(device->errand, buffer, staging->handle, 1,
                        &(VkBufferCopy){offset, 0, bytes});
    }
    status = solder_vulkan_run_errand(device, error);
    if (status == SOLDER_OK && to)
        memcpy(to, staging->mapped, bytes);
    return status;
}

static solder_status copy(solder_vulkan_device *device, const char *address, const char *from,
                          char *to, size_t bytes, solder_error *error)
{
    VkDeviceSize offset;
    const DeviceBuffer *buffer = solder_vulkan_find(device, address, &offset);
    if (bytes > 0 && (!buffer || bytes > buffer->bytes - offset))
        return solder_fail(error, SOLDER_INVALID,
                           "cannot copy %zu bytes: they are not within a buffer of the device",
                           bytes);
    char *mapped;
    solder_error unheard;
    error = error ? error : &unheard;
    if (!device->staging)
        device->staging = solder_vulkan_allocate_mapped(device, STAGING_BYTES, &mapped, error);
    solder_status status = device->staging ? SOLDER_OK : error->status;
    for (size_t done = 0; done < bytes && status == SOLDER_OK; done += STAGING_BYTES)
        status = copy_part(device, address + done, from ? from + done : NULL, to ? to + done : NULL,
                           bytes - done < STAGING_BYTES ? bytes - done : STAGING_BYTES, error);
    return status;
}

solder_status solder_vulkan_write(solder_vulkan_device *device, void *address, const void *data,
                                  size_t bytes, solder_error *error)
{
    return copy(device, address, data, NULL, bytes, error);
}

solder_status solder_vulkan_read(solder_vulkan_device *device, const void *address, void *data,
                                 size_t bytes, solder_error *error)
{
    return copy(device, address, NULL, data, bytes, error);
}
