/* Any GPU as a device, through Vulkan. */
#include "gen/tools/exec/plugin/vulkan/module.h"

#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/gpu/driver.h"
#include "runtime/base/error.h"

#include <solder/vulkan.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const GpuHost *host;
    solder_vulkan_program *program;
} Run;

/* A process keeps it to its end, so that its runs share their pipelines. */
static solder_vulkan_device *device;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool is_on(const char *name)
{
    return setting(name) && strcmp(setting(name), "0") != 0;
}

static solder_status open_device(solder_error *error)
{
    const solder_vulkan_options options = {
        sizeof options,
        is_on("SOLDER_PORTABLE") ? SOLDER_VULKAN_FAST | SOLDER_VULKAN_INTEGER_DOT : 0,
        setting("SOLDER_VULKAN_DEVICE"), .validate = is_on("SOLDER_VULKAN_VALIDATE")};
    return device ? SOLDER_OK : solder_vulkan_open(&options, &device, error);
}

__attribute__((visibility("default"))) solder_status
solder_exec_vulkan_limits(solder_vulkan_limits *limits, solder_error *error)
{
    const solder_status status = open_device(error);
    if (status == SOLDER_OK)
        *limits = *solder_vulkan_limits_of(device);
    return status;
}

static solder_status check(const ExecRequest *request, solder_error *error)
{
    return solder_vulkan_check(request->plan, request->provider, error);
}

static solder_status allocate(size_t bytes, char **address, solder_error *error)
{
    if (open_device(error) != SOLDER_OK ||
        !(*address = solder_vulkan_allocate(device, bytes, error)))
        return error->status;
    return SOLDER_OK;
}

static void release(char *address)
{
    solder_vulkan_free(device, address);
}

static solder_status copy(char *host, char *address, size_t bytes, bool to_device,
                          solder_error *error)
{
    return to_device ? solder_vulkan_write(device, address, host, bytes, error)
                     : solder_vulkan_read(device, address, host, bytes, error);
}

static solder_status prepare(const GpuHost *from, void **program, solder_error *error)
{
    Run *run = *program = calloc(1, sizeof *run);
    if (!run)
        return solder_fail_memory(error);
    run->host = from;
    const solder_vulkan_host host = {sizeof host, from->request->provider, from->locate,
                                     from->context, from->arena};
    const solder_status status = open_device(error);
    return status == SOLDER_OK
               ? solder_vulkan_prepare(device, from->request->plan, &host, &run->program, error)
               : status;
}

static solder_status run_program(void *program, bool in_steps, solder_error *error)
{
    const Run *run = program;
    const GpuHost *host = run->host;
    solder_status status = in_steps ? SOLDER_OK : solder_vulkan_submit(run->program, error);
    for (size_t i = 0;
         in_steps && i < solder_plan_count(host->request->plan) && status == SOLDER_OK; i++) {
        status = solder_vulkan_step(run->program, i, error);
        if (status == SOLDER_OK)
            status = host->stepped(host->context, i, error);
    }
    return status == SOLDER_OK ? solder_vulkan_wait(run->program, error) : status;
}

static char *data(const void *program, solder_id tensor)
{
    return solder_vulkan_data(((const Run *)program)->program, tensor);
}

static void destroy(void *program)
{
    solder_vulkan_destroy(((Run *)program)->program);
    free(program);
}

const GpuDriver GPU_DRIVER = {"the command buffer", check, allocate, release, copy, prepare,
                              run_program,          data,  destroy};

__attribute__((visibility("default"))) const ExecModule solder_exec_module = {
    engine_initialize, engine_release, engine_has_type, .run = exec_on_gpu};
