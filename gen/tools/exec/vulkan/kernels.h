/* The shaders that a set of rules can run with. */
#ifndef GEN_TOOLS_EXEC_VULKAN_KERNELS_H
#define GEN_TOOLS_EXEC_VULKAN_KERNELS_H

#include "gen/tools/exec/kernels.h"

/* The rules' generated kernels, and the single ops'. The plug-in must be loaded. */
AddKernels add_vulkan_kernels;

#endif
