#include "rules/kernels/kernels.h"

#include "rules/kernels/task.h"

static Task measure(int (*kernel)(Task *), const solder_call *call)
{
    Task task = {.call = call};
    kernel(&task);
    return task;
}

#define DEFINE_FUNCTIONS(name)                                                                   \
    static size_t name##_split(const solder_call *call, size_t workers)                          \
    {                                                                                            \
        return (size_t)solder_least(measure(name##_kernel, call).most_blocks, (int64_t)workers); \
    }                                                                                            \
    static size_t name##_temporary_bytes(const solder_call *call, size_t blocks)                 \
    {                                                                                            \
        (void)blocks;                                                                            \
        return (size_t)measure(name##_kernel, call).temporary_floats * sizeof(float);            \
    }                                                                                            \
    static int name##_run(const solder_call *call, size_t block, size_t blocks)                  \
    {                                                                                            \
        return name##_kernel(&(Task){call, block, .blocks = blocks});                            \
    }
EACH_KERNEL(DEFINE_FUNCTIONS)

#define ALIAS_ROW(alias, name) {#alias, name##_split, name##_run, name##_temporary_bytes},
#define OWN_ROW(name) ALIAS_ROW(name, name)

const solder_cpu_kernel solder_library_kernels[] = {EACH_KERNEL(OWN_ROW) EACH_ALIAS(ALIAS_ROW){0}};
