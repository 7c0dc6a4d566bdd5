/* Turns shaders into SPIR-V with glslang, once for each content. */
#ifndef GEN_TOOLS_COMPILE_SPIRV_H
#define GEN_TOOLS_COMPILE_SPIRV_H

#include "gen/tools/system/files.h"

/* `shader` is a glsl_source(), and `features` are those of <solder/vulkan_kernels.h>. The result
 * has no path, and after a fault is reported no data. $GLSLANG may name the compiler. */
BinaryFile compile_spirv(Diagnostics *diagnostics, const char *shader, uint32_t features);

/* Adds NAME.spv and NAME.fast.spv for each NAME.comp among the files, using all cores. Returns
 * false after reporting a fault. */
bool add_spirv_files(Diagnostics *diagnostics, BinaryFileList *files);

#endif
