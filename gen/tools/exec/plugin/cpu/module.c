#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/executor.h"
#include "rules/fusion.h"
#include "rules/kernels/kernels.h"

static void run(const ExecRequest *request, ExecReport *report)
{
    exec_on_device(&CPU_EXECUTOR, request, report);
}

__attribute__((visibility("default"))) const ExecModule solder_exec_module = {
    .initialize = engine_initialize,
    .release = engine_release,
    .has_type = engine_has_type,
    .run = run,
    .library_kernels = solder_library_kernels,
    .generated_kernels = fusion_cpu_kernels,
};
