/* The shaders of a set of rules, or of an op table, as <solder/vulkan_kernels.h> lists them. */
#ifndef GEN_TARGET_VULKAN_TABLE_H
#define GEN_TARGET_VULKAN_TABLE_H

#include "gen/kernel/staged.h"
#include "gen/target/vulkan/shader.h"

typedef struct {
    solder_vulkan_table table; /* each solder_vulkan_shader in it starts a Shader */
    KernelList kernels;        /* by row */
    LIST(const Shader *) shaders;
} ShaderTable;

/* These report a schedule that is wrong, and return NULL then. */
const ShaderTable *shaders_of_kernels(Diagnostics *diagnostics, const KernelList *kernels,
                                      const char *prefix);
const ShaderTable *shaders_of_ops(Diagnostics *diagnostics, const OpTable *table,
                                  const char *prefix);

#endif
