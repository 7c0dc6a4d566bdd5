/* What the plug-in for Vulkan offers beside its ExecModule. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_VULKAN_MODULE_H
#define GEN_TOOLS_EXEC_PLUGIN_VULKAN_MODULE_H

#include <solder/vulkan_kernels.h>

/* Opens the device that runs will use, so the process must not fork afterwards. */
solder_status solder_exec_vulkan_limits(solder_vulkan_limits *limits, solder_error *error);

#endif
