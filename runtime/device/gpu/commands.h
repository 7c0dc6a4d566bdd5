/* What every GPU asks and says about a plan's commands. */
#ifndef SOLDER_DEVICE_GPU_COMMANDS_H
#define SOLDER_DEVICE_GPU_COMMANDS_H

#include "runtime/graph/provider.h"

#include <solder/generated/arguments.h>

/* Fills in the dialect's type for each format up to SOLDER_I64. */
void solder_gpu_formats(const solder_command *command, solder_type *formats);

/* Whether the kernel of a single op suits an unfused node. The masks are of the params that it
 * knows, the operands that are integers, and those whose type the caller checks. */
bool solder_gpu_node_fits(const solder_command *command, uint32_t slots, uint32_t indices,
                          uint32_t others);

/* These refuse, by name, a command that no provider of the chain accepts. `api` is "CUDA". */
solder_status solder_gpu_check_command(const solder_command *command, const solder_provider *first,
                                       const char *api, solder_window *windows,
                                       solder_error *error);
solder_status solder_gpu_check_plan(const solder_plan *plan, const solder_provider *first,
                                    const char *api, solder_error *error);

/* Puts "command 3 (add): " before the error's message. */
solder_status solder_gpu_blame(const solder_plan *plan, size_t command, solder_error *error);

#endif
