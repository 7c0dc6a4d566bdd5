/* What `solder gen --target vulkan` says about its shaders, and what a device must offer them.
 * Unlike <solder/vulkan.h>, this header needs no Vulkan. */
#ifndef SOLDER_VULKAN_KERNELS_H
#define SOLDER_VULKAN_KERNELS_H

#include <solder/generated/kernel_info.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Optional features. A shader uses one if it is compiled with the macro of the same name, less
 * VULKAN_. */
enum {
    SOLDER_VULKAN_NARROW_STORAGE = 1, /* storageBuffer8BitAccess and storageBuffer16BitAccess */
    SOLDER_VULKAN_SUBGROUPS = 2,      /* shuffles, subgroupSizeControl and computeFullSubgroups */
    SOLDER_VULKAN_INTEGER_DOT = 4,    /* shaderIntegerDotProduct */
    SOLDER_VULKAN_BUFFER_ARRAYS = 8,  /* shaderStorageBufferArrayDynamicIndexing; it has no macro */
    SOLDER_VULKAN_SPECIAL_VALUES = 16, /* shaderSignedZeroInfNanPreserveFloat32 */
    SOLDER_VULKAN_ALL_FEATURES = 31,

    /* Those of NAME.fast.spv. NAME.spv needs none. */
    SOLDER_VULKAN_FAST =
        SOLDER_VULKAN_NARROW_STORAGE | SOLDER_VULKAN_SUBGROUPS | SOLDER_VULKAN_SPECIAL_VALUES
};

/* It holds no pointer, so it may be copied anywhere. Fields may be added at the end. */
typedef struct solder_vulkan_limits {
    size_t size;
    uint32_t features;
    uint32_t subgroup;              /* the size to ask for; 1 without SOLDER_VULKAN_SUBGROUPS */
    uint32_t subgroups;             /* a workgroup with more does without shuffles */
    uint32_t multiprocessors;       /* a guess, where the driver does not say */
    uint32_t threads, shared_bytes; /* of a workgroup */
    uint32_t groups[3];
    uint32_t descriptors; /* of one shader, beside that of its arguments */
    uint32_t range;       /* of a storage buffer; below 2^31 */
    uint32_t alignment;   /* of a binding's offset; at least 16 */
} solder_vulkan_limits;

/* A storage buffer, or an array of them. */
typedef struct solder_vulkan_binding {
    const char *name;
    uint32_t address; /* where among the arguments its first address lies, in bytes */
    uint32_t count;   /* of its descriptors */
    bool is_written;
} solder_vulkan_binding;

/* The ids of a shader's specialization constants, which have 32 bits. */
enum {
    SOLDER_VULKAN_THREADS_ID, /* the workgroup's size */
    SOLDER_VULKAN_TEAM_ID,    /* the threads along x, of which that is a multiple */
    SOLDER_VULKAN_VARIANT_ID, /* a solder_gpu_variant */
    SOLDER_VULKAN_SUBGROUP_ID /* the size of the pipeline's full subgroups, or 1 */
};

/* Binding 0 of set 0 is a storage buffer with the arguments, and `bindings` follow. The push
 * constants are an int32_t for each of their descriptors: the byte in it at which its tensor
 * starts.
 */
typedef struct solder_vulkan_shader {
    const char *name; /* of its files, without a suffix */
    const solder_vulkan_binding *bindings;
    uint32_t binding_count;
    uint32_t argument_bytes;
    uint32_t shared_bytes, shared_bytes_per_thread;
} solder_vulkan_shader;

typedef struct solder_vulkan_kernel {
    const char *name; /* a kernel's or an op's */
    const solder_staged_info *info;
    const solder_vulkan_shader *const *stages;

    /* Of an op, as masks: the params that it knows, its integer operands, those that are in blocks,
     * and the types that these may have. */
    uint32_t slots, indices, blocks;
    uint64_t block_types;
} solder_vulkan_kernel;

typedef struct solder_vulkan_product {
    solder_type type; /* of the weights */
    const solder_vulkan_shader *shader;
} solder_vulkan_product;

typedef struct solder_vulkan_table {
    const solder_vulkan_kernel *kernels;   /* they end in a NULL name */
    const solder_vulkan_product *products; /* they end in a NULL shader */
    bool has_ops;                          /* it is for unfused nodes, and for `encode` */
} solder_vulkan_table;

#ifdef __cplusplus
}
#endif

#endif
