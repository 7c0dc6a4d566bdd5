/* Providers that print and compile a shader when a Vulkan device first needs it. They last as long
 * as their arena, which must outlast the device, and are for one thread at a time. */
#ifndef GEN_TOOLS_COMPILE_PLUGIN_VULKAN_COMPILER_H
#define GEN_TOOLS_COMPILE_PLUGIN_VULKAN_COMPILER_H

#include "gen/target/vulkan/table.h"

#include <solder/provider.h>

/* For the shaders that `solder gen` would write. */
solder_provider *solder_vulkan_general(Arena *arena, const ShaderTable *table,
                                       const solder_vulkan_limits *limits);

/* Writes the kernels anew for each match. */
solder_provider *solder_vulkan_specializer(Arena *arena, const KernelList *kernels,
                                           const solder_vulkan_limits *limits);

#endif
