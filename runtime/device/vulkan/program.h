/* A plan made ready for a Vulkan device. Providers add dispatches through launch.c, record.c puts
 * them in a command buffer, and program.c owns it all. */
#ifndef SOLDER_DEVICE_VULKAN_PROGRAM_H
#define SOLDER_DEVICE_VULKAN_PROGRAM_H

#include "runtime/device/gpu/commands.h"
#include "runtime/device/vulkan/device.h"
#include "runtime/sched/windows.h"

/* It is the most that Vulkan may ask of the offset of any binding. */
enum { BLOCK_ALIGNMENT = 256 };

/* A command's temporaries have addresses from this buffer's on, until their place is known. */
#define TEMPORARIES ((char *)solder_vulkan_address(1 << 20))

/* The bytes that a descriptor must cover. */
typedef struct {
    const char *first, *end;
} Reach;

typedef struct {
    Pipeline pipeline;
    uint32_t groups[3];
    size_t arguments; /* where they start among the program's */
    Range reaches;
    VkDescriptorSet set;
} Dispatch;

typedef struct {
    ReadyKernel kernel;
    Range dispatches;
    size_t temporary_bytes, temporary_offset;
    uint32_t wave; /* one more than the latest of its deps' */
} ReadyCommand;

struct solder_vulkan_program {
    Pool pool;
    solder_vulkan_device *device;
    const solder_plan *plan;
    solder_vulkan_host host;
    Windows windows;
    ReadyCommand *commands;
    uint32_t *order; /* the commands, by wave */
    size_t rounds;

    VECTOR(Dispatch) dispatches;
    VECTOR(Reach) reaches;
    int32_t *starts; /* by reach: its push constant */
    VECTOR(char) arguments;
    VECTOR(Reach) temporaries; /* of the command that is being enqueued */

    char *own_arena, *temporary_memory, *argument_memory; /* on the device */
    char *faults, *mapped_faults; /* a slot for each command, so that no two write the same */
    VkDescriptorPool descriptors;
    VkCommandBuffer replay;
};

static inline size_t solder_vulkan_whole_blocks(size_t bytes)
{
    return (bytes + BLOCK_ALIGNMENT - 1) / BLOCK_ALIGNMENT * BLOCK_ALIGNMENT;
}

/* ---- launch.c ---- */

/* Notes why the launch is declined, unless `obstacle` is NULL. */
solder_status solder_vulkan_decline(solder_vulkan_launch *launch, const char *obstacle);

/* ---- record.c ---- */

/* Once all commands are enqueued: gives them their order, memory and descriptors, and `replay`. */
solder_status solder_vulkan_build_replay(solder_vulkan_program *program, solder_error *error);

/* Records the commands of one wave, and returns in how many rounds. A barrier must come before. */
size_t solder_vulkan_record_wave(const solder_vulkan_program *program, const uint32_t *wave,
                                 size_t count, VkCommandBuffer commands);

#endif
