#include "gen/cli/kernels.h"

#include "gen/tools/exec/launch.h"

#include <string.h>

/* "a, b or c" */
static const char *list_devices(Arena *arena, const Device *first)
{
    const char *list = first->name;
    for (const Device *device = first + 1; device->name; device++)
        list = arena_format(arena, "%s%s%s", list, device[1].name ? ", " : " or ", device->name);
    return list;
}

const char *describe_devices(Cli *cli)
{
    return arena_format(cli->arena, "run on %s, the default, or on %s", CPU_DEVICE->name,
                        list_devices(cli->arena, CPU_DEVICE + 1));
}

const Device *find_device(Cli *cli, const char *name)
{
    for (const Device *device = DEVICES; device->name; device++)
        if (!name || strcmp(device->name, name) == 0)
            return device;
    usage_error(cli, "--device is %s, not '%s'", list_devices(cli->arena, DEVICES), name);
}

static bool load_module(Cli *cli, Kernels *kernels, const Device *device, const solder_graph *graph,
                        const char *path)
{
    const char *why_not;
    const GgmlList ggmls = find_ggmls(cli->diagnostics, kernels->ggml_prefix, &why_not);
    Span place = NOWHERE;
    if (ggmls.count > 0 && !(kernels->ggml = choose_ggml(cli->arena, &ggmls, graph, &why_not)))
        place = whole_file(cli->arena, path);
    if (kernels->ggml)
        kernels->module = exec_module_load(cli->arena, device, kernels->ggml->prefix, &why_not);
    if (!kernels->module)
        report_error(cli->diagnostics, place, "%s", why_not);
    return kernels->module != NULL;
}

bool kernels_open(Cli *cli, Kernels *kernels, Planning *planning, const solder_graph *graph,
                  const char *path)
{
    const Device *device = find_device(cli, kernels->device_name);
    if (!load_module(cli, kernels, device, graph, path))
        return false;
    const bool is_built_in = !planning->module.handle;
    const KernelSources sources = {.module = kernels->module,
                                   .generated = is_built_in ? NULL : planning->generated,
                                   .user_file = planning->kernel_file,
                                   .ggml = kernels->ggml->prefix,
                                   .specialized = kernels->specialized};
    flush_diagnostics(cli);
    if (!kernel_set_open(cli->diagnostics, device->add_kernels, &sources, &kernels->set))
        return false;
    planning->provider = kernel_set_provider_for(&kernels->set, graph);
    return true;
}
