/* What a provider calls to add a command's dispatches, or to see whether the device allows them. */
#include "runtime/base/error.h"
#include "runtime/device/vulkan/program.h"

#include <string.h>

static const char PAST_RANGE[] = "an operand of it is larger than the device's range of a binding";

static size_t number_of(const solder_vulkan_launch *launch)
{
    return (size_t)(launch->call->command - launch->program->plan->commands.at);
}

solder_status solder_vulkan_decline(solder_vulkan_launch *launch, const char *obstacle)
{
    if (!obstacle)
        return SOLDER_OK;
    launch->obstacle = launch->obstacle ? launch->obstacle : obstacle;
    return solder_fail(launch->error, SOLDER_TOO_LARGE, "%s", obstacle);
}

/* ---- Limits ---- */

/* A binding starts at an aligned offset, and ends with a whole word. */
static bool fits_binding(const solder_vulkan_limits *limits, uint64_t bytes)
{
    return bytes <= limits->range - limits->alignment - sizeof(int32_t);
}

static int64_t window_bytes(const solder_command *command, size_t index)
{
    const solder_binding *binding = solder_command_binding(command, index);
    return binding->scratch != SOLDER_NONE
               ? solder_plan_scratch_bytes(command->plan, binding->scratch)
               : command->plan->graph->tensors.at[binding->tensor].bytes;
}

/* A shader counts the elements of blocks one by one, in an int. */
static bool has_few_elements(const solder_call *call, size_t index)
{
    const solder_dialect *dialect = call->command->plan->graph->dialect;
    const solder_type type = call->windows[index].type;
    return type >= dialect->type_count || window_bytes(call->command, index) /
                                                  dialect->types[type].block_bytes *
                                                  dialect->types[type].block_elements <=
                                              INT32_MAX;
}

static const char *find_obstacle(const solder_vulkan_launch *launch, const solder_vulkan_work *work)
{
    const solder_vulkan_limits *limits = launch->limits;
    const solder_vulkan_shader *shader = work->shader;
    const uint32_t threads = work->threads[0] * work->threads[1] * work->threads[2];
    const uint32_t descriptors = solder_vulkan_descriptor_count(shader);
    for (size_t i = 0; i < launch->call->command->bindings.count; i++) {
        if (!fits_binding(limits, (uint64_t)window_bytes(launch->call->command, i)))
            return PAST_RANGE;
        if (!has_few_elements(launch->call, i))
            return "an operand of it spans 2^31 elements or more";
    }
    for (int axis = 0; axis < 3; axis++)
        if (work->groups[axis] > limits->groups[axis])
            return "it needs more workgroups than the device allows";
    if (threads > limits->threads)
        return "it needs more threads in a workgroup than the device allows";
    if (shader->shared_bytes + threads * shader->shared_bytes_per_thread > limits->shared_bytes)
        return "it needs more shared memory than the device has";
    if (descriptors > limits->descriptors)
        return "it binds more buffers than the device allows";
    if (descriptors > shader->binding_count && !(limits->features & SOLDER_VULKAN_BUFFER_ARRAYS))
        return "it picks from an array of buffers, which the device does not allow";
    return NULL;
}

/* ---- Memory ---- */

void *solder_vulkan_temporary(solder_vulkan_launch *launch, size_t bytes)
{
    solder_vulkan_program *program = launch->program;
    if (!fits_binding(launch->limits, bytes)) {
        solder_vulkan_decline(launch, PAST_RANGE);
        return NULL;
    }
    if (!program)
        return TEMPORARIES;
    ReadyCommand *command = &program->commands[number_of(launch)];
    char *first = TEMPORARIES + command->temporary_bytes;
    command->temporary_bytes += solder_vulkan_whole_blocks(bytes);
    if (PUSH(&program->pool, &program->temporaries, (Reach){first, first + bytes}))
        return first;
    solder_fail_memory(launch->error);
    return NULL;
}

int32_t *solder_vulkan_fault(const solder_vulkan_launch *launch)
{
    return launch->program ? (int32_t *)(void *)(launch->program->faults +
                                                 number_of(launch) * launch->limits->alignment)
                           : NULL;
}

static void extend(Reach *reach, Reach over)
{
    if ((uintptr_t)over.first <= (uintptr_t)reach->first &&
        (uintptr_t)over.end > (uintptr_t)reach->end)
        reach->end = over.end;
}

/* Strides are never negative, so a shader reaches from an address to the end of what holds it. An
 * operand that is absent or empty is never touched, but must have a descriptor. */
static Reach find_reach(const solder_vulkan_launch *launch, const char *address, bool is_written)
{
    const solder_vulkan_program *program = launch->program;
    const solder_command *command = launch->call->command;
    const char *fault = (const char *)solder_vulkan_fault(launch);
    Reach reach = {address, address};
    for (size_t i = 0; i < command->bindings.count; i++) {
        const char *data = launch->call->windows[i].data;
        if (data && (!is_written ||
                     solder_binding_access(solder_command_binding(command, i)) == SOLDER_WRITE))
            extend(&reach, (Reach){data, data + window_bytes(command, i)});
    }
    for (uint32_t i = 0; i < program->temporaries.count; i++)
        extend(&reach, program->temporaries.at[i]);
    return reach.end != address ? reach : (Reach){fault, fault + sizeof(int32_t)};
}

/* ---- Dispatches ---- */

static bool add_reaches(const solder_vulkan_launch *launch, const solder_vulkan_work *work)
{
    solder_vulkan_program *program = launch->program;
    const solder_vulkan_shader *shader = work->shader;
    for (const solder_vulkan_binding *binding = shader->bindings;
         binding < shader->bindings + shader->binding_count; binding++)
        for (uint32_t i = 0; i < binding->count; i++) {
            const char *address;
            memcpy(&address, (const char *)work->arguments + binding->address + i * sizeof address,
                   sizeof address);
            if (!PUSH(&program->pool, &program->reaches,
                      find_reach(launch, address, binding->is_written)))
                return false;
        }
    return true;
}

static bool add_arguments(solder_vulkan_program *program, const solder_vulkan_work *work)
{
    const uint32_t bytes = work->shader->argument_bytes,
                   padded = (uint32_t)solder_vulkan_whole_blocks(bytes > 0 ? bytes : 1);
    if (!RESERVE(&program->pool, &program->arguments, padded))
        return false;
    memcpy(memset(program->arguments.at + program->arguments.count, 0, padded), work->arguments,
           bytes);
    program->arguments.count += padded;
    return true;
}

solder_status solder_vulkan_start(solder_vulkan_launch *launch, const solder_vulkan_work *work)
{
    solder_vulkan_program *program = launch->program;
    solder_status status = solder_vulkan_decline(launch, find_obstacle(launch, work));
    if (status != SOLDER_OK || !program)
        return status;
    Dispatch dispatch = {
        .arguments = program->arguments.count,
        .reaches = {program->reaches.count, solder_vulkan_descriptor_count(work->shader)}};
    memcpy(dispatch.groups, work->groups, sizeof dispatch.groups);
    status = solder_vulkan_find_pipeline(program->device, work, &dispatch.pipeline, launch->error);
    if (status != SOLDER_OK)
        return status;
    if (!add_reaches(launch, work) || !add_arguments(program, work) ||
        !PUSH(&program->pool, &program->dispatches, dispatch))
        return solder_fail_memory(launch->error);
    program->commands[number_of(launch)].dispatches.count++;
    return SOLDER_OK;
}
