#include "gen/tools/exec/vulkan/kernels.h"

#include "gen/target/vulkan/syntax.h"
#include "gen/target/vulkan/table.h"
#include "gen/tools/compile/spirv.h"

#include <dlfcn.h>
#include <string.h>

/* Only the plug-in links Vulkan. */
static void *find_in_plugin(const char *name)
{
    return dlsym(dlopen(NULL, RTLD_NOW), name);
}

/* The answer is a letter for each half of each byte of the limits, or else why there are none. */
static bool tell_limits(void *arena, WordList *answer)
{
    solder_status (*find_limits)(solder_vulkan_limits *, solder_error *);
    *(void **)&find_limits = find_in_plugin("solder_exec_vulkan_limits");
    solder_vulkan_limits limits = {0};
    solder_error error;
    const bool found = find_limits(&limits, &error) == SOLDER_OK;
    char letters[2 * sizeof limits + 1] = "";
    for (size_t i = 0; i < 2 * sizeof limits; i++)
        letters[i] = (char)('a' + (((unsigned char *)&limits)[i / 2] >> i % 2 * 4 & 15));
    APPEND(arena, answer, arena_format(arena, "%s", found ? letters : error.message));
    return found;
}

/* A GPU's driver does not survive a fork, so a child asks it. */
static const solder_vulkan_limits *ask_for_limits(Diagnostics *diagnostics)
{
    WordList answer = {0};
    if (!call_in_child(diagnostics->arena, tell_limits, diagnostics->arena, &answer)) {
        report_error(diagnostics, NOWHERE, "%s",
                     answer.count > 0 ? answer.at[0] : "the Vulkan driver crashed as it started");
        return NULL;
    }
    solder_vulkan_limits *limits = NEW(diagnostics->arena, solder_vulkan_limits);
    for (size_t i = 0; i < 2 * sizeof *limits; i++)
        ((unsigned char *)limits)[i / 2] |= (unsigned char)((answer.at[0][i] - 'a') << i % 2 * 4);
    return limits;
}

/* Shaders are compiled as they are needed, where a missing compiler would pass for a wrong kernel.
 */
static bool can_compile(Diagnostics *diagnostics, const solder_vulkan_limits *limits)
{
    static const char EMPTY[] = "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
                                "#include \"" GLSL_LIBRARY_NAME "\"\nvoid main() {}\n";
    return compile_spirv(diagnostics, EMPTY, limits->features).data != NULL;
}

static bool add_general(KernelSet *set, const ShaderTable *table,
                        const solder_vulkan_limits *limits)
{
    solder_provider *(*create)(Arena *, const ShaderTable *, const solder_vulkan_limits *);
    *(void **)&create = find_in_plugin("solder_vulkan_general");
    if (table)
        kernel_set_add(set, create(set->arena, table, limits));
    return table != NULL;
}

static bool add_specializer(KernelSet *set, const KernelList *kernels,
                            const solder_vulkan_limits *limits)
{
    solder_provider *(*create)(Arena *, const KernelList *, const solder_vulkan_limits *);
    *(void **)&create = find_in_plugin("solder_vulkan_specializer");
    kernel_set_add(set, create(set->arena, kernels, limits));
    return true;
}

bool add_vulkan_kernels(Diagnostics *diagnostics, const KernelSources *sources, KernelSet *set)
{
    if (sources->user_file) {
        report_error(diagnostics, NOWHERE, "Vulkan runs only generated kernels, not those of %s",
                     sources->user_file);
        return false;
    }
    const solder_vulkan_limits *limits = ask_for_limits(diagnostics);
    const Generated *rules =
        limits && can_compile(diagnostics, limits) ? kernel_set_rules(diagnostics, set) : NULL;
    if (!rules)
        return false;
    const KernelList *kernels = &rules->kernel_irs;
    for (size_t i = 0; i < kernels->count; i++)
        APPEND(set->arena, &set->names, kernels->at[i]->name);
    return (sources->specialized
                ? add_specializer(set, kernels, limits)
                : add_general(set, shaders_of_kernels(diagnostics, kernels, rules->prefix),
                              limits)) &&
           add_general(set, shaders_of_ops(diagnostics, rules->program->table, rules->prefix),
                       limits);
}
