/* Shaders for <solder/vulkan.h>, or for a backend's own pipelines, as text. */
#ifndef GEN_TARGET_VULKAN_FILES_H
#define GEN_TARGET_VULKAN_FILES_H

#include "gen/generate.h"

#define SHADER_SUFFIX ".comp"

/* Adds a shader for each stage of each `generate` and for each type of their weights, solder.glsl,
 * and PREFIX_vulkan.h and .c, which describe them and define the table PREFIX_vulkan. */
bool write_vulkan_files(Diagnostics *diagnostics, const Generated *generated,
                        GeneratedFileList *files);

/* The same for unfused nodes, with the table PREFIX_vulkan_ops. */
bool write_vulkan_op_files(Diagnostics *diagnostics, const Generated *generated,
                           GeneratedFileList *files);

#endif
