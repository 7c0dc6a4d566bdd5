/* Runs plans on any GPU, through Vulkan 1.2 or later. Link -lsolder-vulkan and -lvulkan.
 *
 * A device, and all that is made on it, is for one thread at a time. */
#ifndef SOLDER_VULKAN_H
#define SOLDER_VULKAN_H

#include <solder/provider.h>
#include <solder/vulkan_kernels.h>
#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Devices ---- */

typedef struct solder_vulkan_device solder_vulkan_device;

/* Zero it, set `size`, and fill in what applies. */
typedef struct solder_vulkan_options {
    size_t size;
    uint32_t without; /* optional features to leave unused */

    /* For a device of Solder's own. It takes the strongest, of those whose name holds `name`. */
    const char *name;
    bool validate; /* the validation layer's first message, synchronization included, is an error */

    /* Or the host's, with a queue that computes. Each optional feature that it offers must be
     * enabled, or be in `without`. */
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    uint32_t queue_family;
    uint32_t api_version; /* that its instance asked for */
} solder_vulkan_options;

/* Says what is missing, if a driver or a device is. `options` may be NULL. */
solder_status solder_vulkan_open(const solder_vulkan_options *options,
                                 solder_vulkan_device **device, solder_error *error);

/* Destroy its programs first. It frees what solder_vulkan_allocate() gave. Accepts NULL. */
void solder_vulkan_close(solder_vulkan_device *device);

const char *solder_vulkan_name(const solder_vulkan_device *device);
const solder_vulkan_limits *solder_vulkan_limits_of(const solder_vulkan_device *device);

/* ---- Memory. An address stands for a buffer and an offset. Add to it, but never follow it. ----
 */

/* These return NULL after filling in the error. A host's buffer needs the usage STORAGE_BUFFER, for
 * copies TRANSFER_SRC and TRANSFER_DST too, and a size that is a multiple of 4. */
void *solder_vulkan_allocate(solder_vulkan_device *device, size_t bytes, solder_error *error);
void *solder_vulkan_import(solder_vulkan_device *device, VkBuffer buffer, size_t bytes,
                           solder_error *error);

/* Frees the one, and forgets the other. No run may be using it. Accepts NULL. */
void solder_vulkan_free(solder_vulkan_device *device, void *address);

/* VK_NULL_HANDLE for an address that is not the device's. */
VkBuffer solder_vulkan_buffer(const solder_vulkan_device *device, const void *address,
                              VkDeviceSize *offset);

/* These come after all that is on the queue, and wait for it. */
solder_status solder_vulkan_write(solder_vulkan_device *device, void *address, const void *data,
                                  size_t bytes, solder_error *error);
solder_status solder_vulkan_read(solder_vulkan_device *device, const void *address, void *data,
                                 size_t bytes, solder_error *error);

/* ---- Kernels ---- */

/* Gives a shader's SPIR-V, which uses none but these features, in memory from malloc(). */
typedef struct solder_vulkan_loader {
    solder_status (*load)(void *context, const solder_vulkan_shader *shader, uint32_t features,
                          uint32_t **code, size_t *bytes, solder_error *error);
    void *context;
} solder_vulkan_loader;

/* A `load` whose context is the path of the folder that `solder gen` wrote. */
solder_status solder_vulkan_load_file(void *folder, const solder_vulkan_shader *shader,
                                      uint32_t features, uint32_t **code, size_t *bytes,
                                      solder_error *error);

typedef struct solder_vulkan_library {
    size_t size;
    const solder_vulkan_table *table; /* its shaders must outlast the device */
    const solder_vulkan_limits *limits;
    solder_vulkan_loader loader;
} solder_vulkan_library;

/* Makes `provider`, whose `size` and `next` the caller sets, serve a library that outlasts it. It
 * declines a command that is past the limits, so give it to the planner too. */
void solder_provide_vulkan_library(solder_provider *provider, const solder_vulkan_library *library);

/* ---- Programs ---- */

/* A plan with its dispatches recorded. Valid while the plan and the device are. */
typedef struct solder_vulkan_program solder_vulkan_program;

/* What a host brings to a plan. Zero it, set `size`, and fill in what applies. */
typedef struct solder_vulkan_host {
    size_t size;
    const solder_provider *provider; /* a chain, which is asked about unfused nodes too */
    /* The address of a storage that is not in the arena: a leaf, or any storage if the plan is
     * placed or has no memory assigned. `tensor` is never a view. NULL refuses the plan. */
    void *(*locate)(void *context, solder_id tensor);
    void *context; /* for `locate`, and in every solder_call */
    /* solder_plan_arena_bytes() bytes on the device; or NULL, and the program allocates its own. */
    void *arena;
} solder_vulkan_host;

/* Refuses, by name, the first command that has no kernel. It needs no device. */
solder_status solder_vulkan_check(const solder_plan *plan, const solder_provider *provider,
                                  solder_error *error);

/* Checks the plan as above, and records it; nothing runs. The plan must be the planner's, or one
 * that the verifier has accepted; see <solder/memory.h> for its arena. */
solder_status solder_vulkan_prepare(solder_vulkan_device *device, const solder_plan *plan,
                                    const solder_vulkan_host *host, solder_vulkan_program **program,
                                    solder_error *error);

/* Waits for the queue. Accepts NULL. */
void solder_vulkan_destroy(solder_vulkan_program *program);

/* The address of a tensor's first byte, or NULL if no command binds its storage. */
void *solder_vulkan_data(const solder_vulkan_program *program, solder_id tensor);

/* A run is so many rounds of dispatches, with a barrier between each two. */
size_t solder_vulkan_round_count(const solder_vulkan_program *program);

/* Puts one run on the queue; or into a command buffer of the host's, where it changes the compute
 * pipeline, set 0 and the push constants. A run is ordered with the shaders and transfers around
 * it.
 */
solder_status solder_vulkan_submit(solder_vulkan_program *program, solder_error *error);
void solder_vulkan_record(const solder_vulkan_program *program, VkCommandBuffer commands);

/* Waits for the queue, and reports a fault of the runs since the last wait. An index that is out of
 * range is one: it names its command, touches nothing, and leaves the program usable. */
solder_status solder_vulkan_wait(solder_vulkan_program *program, solder_error *error);

/* Runs one command alone, and waits as above. */
solder_status solder_vulkan_step(solder_vulkan_program *program, size_t command,
                                 solder_error *error);

/* ---- For providers ---- */

/* What a provider's `enqueue` gets as its `launch`. To answer `accepts`, a provider may fill in one
 * without a program, with which the calls below only check the limits. */
typedef struct solder_vulkan_launch {
    size_t size;
    const solder_call *call;
    const solder_vulkan_limits *limits;
    solder_vulkan_program *program;
    const char *obstacle; /* a lasting phrase for the first limit that it is past, or NULL */
    solder_error
        *error; /* not NULL, with a program; the library puts the command's name in front */
} solder_vulkan_launch;

typedef struct solder_vulkan_work {
    const solder_vulkan_shader *shader; /* it must outlast the device */
    solder_vulkan_loader loader;
    const void *arguments; /* each address is NULL, or in a window or a temporary of the command */
    uint32_t groups[3], threads[3];
    uint32_t variant;
} solder_vulkan_work;

/* Adds a dispatch to the command, after its earlier ones. */
solder_status solder_vulkan_start(solder_vulkan_launch *launch, const solder_vulkan_work *work);

/* Memory, aligned to 256, that no command running beside this one uses. NULL is a failure. */
void *solder_vulkan_temporary(solder_vulkan_launch *launch, size_t bytes);

/* The address of an int32_t to which a shader writes 0 or more if an index is out of range. */
int32_t *solder_vulkan_fault(const solder_vulkan_launch *launch);

#ifdef __cplusplus
}
#endif

#endif
