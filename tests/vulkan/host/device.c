#include "tests/vulkan/host/fixture.h"

static VkResult submission_fault;

/* NOLINTBEGIN: the names are the linker's */
VkResult __real_vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *all,
                              VkFence fence);
VkResult __wrap_vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *all,
                              VkFence fence);

VkResult __wrap_vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *all, VkFence fence)
{
    return submission_fault ? submission_fault : __real_vkQueueSubmit(queue, count, all, fence);
}
/* NOLINTEND */

TEST(a_missing_driver_or_device_is_named)
{
    Fixture f = {0};
    ck_assert_int_eq(solder_vulkan_open(NULL, &f.device, &f.error), SOLDER_FAILED);
    assert_contains(f.error.message, "no Vulkan driver is installed");
    use_lavapipe();
    const solder_vulkan_options options = {sizeof options, .name = "Voodoo"};
    ck_assert_int_eq(solder_vulkan_open(&options, &f.device, &f.error), SOLDER_FAILED);
    ck_assert_str_eq(f.error.message, "no Vulkan device has 'Voodoo' in its name");
    ck_assert_ptr_null(f.device);
}
END_TEST

TEST(a_lost_device_and_exhausted_memory_are_named)
{
    Fixture f = {0};
    open_fixture(&f, 0);
    ck_assert_ptr_null(solder_vulkan_allocate(f.device, (size_t)1 << 39, &f.error));
    ck_assert_int_eq(f.error.status, SOLDER_NO_MEMORY);
    assert_contains(f.error.message, "cannot allocate 524288 MiB: llvmpipe");

    assert_ok(&f, prepare(&f));
    submission_fault = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    ck_assert_int_eq(run(&f), SOLDER_NO_MEMORY);
    assert_contains(f.error.message, "the device is out of memory");
    submission_fault = VK_ERROR_DEVICE_LOST;
    ck_assert_int_eq(run(&f), SOLDER_FAILED);
    assert_contains(f.error.message, "the device was lost");
    close_fixture(&f);
}
END_TEST

/* ---- A host that has its own of everything, on Vulkan 1.2 ---- */

typedef struct {
    VkInstance instance;
    solder_vulkan_options options;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkCommandPool pool;
} Engine;

static Engine start_engine(void)
{
    Engine e = {.options = {sizeof e.options, SOLDER_VULKAN_NARROW_STORAGE,
                            .api_version = VK_API_VERSION_1_2}};
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = e.options.api_version};
    const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application};
    ck_assert(!vkCreateInstance(&instance, NULL, &e.instance));
    ck_assert(!vkEnumeratePhysicalDevices(e.instance, &(uint32_t){1}, &e.options.physical));
    const VkPhysicalDeviceFeatures features = {.shaderStorageBufferArrayDynamicIndexing = true};
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1, &(float){1}};
    const VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, NULL, 0, 1, &queue,
                                       .pEnabledFeatures = &features};
    ck_assert(!vkCreateDevice(e.options.physical, &device, NULL, &e.options.device));
    vkGetDeviceQueue(e.options.device, 0, 0, &e.options.queue);

    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = LEAF_BYTES,
                                       VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    const VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                         .allocationSize = LEAF_BYTES};
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    ck_assert(!vkCreateBuffer(e.options.device, &buffer, NULL, &e.buffer));
    ck_assert(!vkAllocateMemory(e.options.device, &memory, NULL, &e.memory));
    ck_assert(!vkBindBufferMemory(e.options.device, e.buffer, e.memory, 0));
    ck_assert(!vkCreateCommandPool(e.options.device, &pool, NULL, &e.pool));
    return e;
}

static void run_in_own_commands(const Engine *e, const solder_vulkan_program *program)
{
    VkCommandBuffer commands;
    const VkCommandBufferAllocateInfo wish = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              e->pool, .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, &commands};
    ck_assert(!vkAllocateCommandBuffers(e->options.device, &wish, &commands));
    ck_assert(!vkBeginCommandBuffer(commands, &begin));
    solder_vulkan_record(program, commands);
    ck_assert(!vkEndCommandBuffer(commands));
    ck_assert(!vkQueueSubmit(e->options.queue, 1, &submit, VK_NULL_HANDLE));
}

TEST(a_host_brings_its_device_queue_buffer_and_command_buffer_and_keeps_them)
{
    use_lavapipe();
    const Engine e = start_engine();
    Fixture f = {0};
    assert_ok(&f, solder_vulkan_open(&e.options, &f.device, &f.error));
    ck_assert_uint_eq(solder_vulkan_limits_of(f.device)->features,
                      SOLDER_VULKAN_BUFFER_ARRAYS | SOLDER_VULKAN_SPECIAL_VALUES);
    f.leaves = solder_vulkan_import(f.device, e.buffer, LEAF_BYTES, &f.error);
    VkDeviceSize offset;
    ck_assert(solder_vulkan_buffer(f.device, f.leaves + 8, &offset) == e.buffer && offset == 8);

    open_fixture(&f, 0);
    assert_ok(&f, prepare(&f));
    pick(&f, 2);
    run_in_own_commands(&e, f.program);
    assert_ok(&f, solder_vulkan_wait(f.program, &f.error));
    expect_row(&f, 2);
    close_fixture(&f);

    vkDestroyCommandPool(e.options.device, e.pool, NULL);
    vkDestroyBuffer(e.options.device, e.buffer, NULL);
    vkFreeMemory(e.options.device, e.memory, NULL);
    vkDestroyDevice(e.options.device, NULL);
    vkDestroyInstance(e.instance, NULL);
}
END_TEST
