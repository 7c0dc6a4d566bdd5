#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/executor.h"
#include "rules/fusion.h"
#include "rules/kernels/kernels.h"

static void run(const ExecRequest *request, ExecReport *report)
{
    exec_on_device(&CPU_EXECUTOR, request, report);
}

__attribute__((visibility("default")))
const ExecModule solder_exec_module = {engine_initialize,      engine_release,     run,
                                       solder_library_kernels, fusion_cpu_kernels, .probe = NULL};
