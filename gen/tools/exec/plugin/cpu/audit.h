/* Runs a kernel's blocks on one thread, alone and in both orders, and watches what they touch. So a
 * race or an overrun shows in every run, and not only when threads happen to meet. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_CPU_AUDIT_H
#define GEN_TOOLS_EXEC_PLUGIN_CPU_AUDIT_H

#include "gen/tools/exec/plugin/cpu_memory.h"
#include "gen/tools/exec/plugin/exec.h"
#include "runtime/graph/provider.h"

/* Leaves the command's results in memory. `call` says for how many workers the kernel was prepared.
 * Fails, with the cause in `error`, if the kernel does or if it breaks a rule of <solder/kernel.h>.
 */
solder_status audit_kernel(const ReadyKernel *kernel, const solder_call *call,
                           const CpuMemory *memory, ExecOwnMemory *own_memory, solder_error *error);

#endif
