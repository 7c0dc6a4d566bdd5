/* The library's CUDA kernels as a table of CPU kernels, with what they call of libsolder-cuda.
 *
 * $EMULATOR_LOG names a file that gets a line for each command that ran, faulted as it should,
 * gathered its states, or was declined. If $EMULATOR_BACKWARD is set, threads run in the other
 * order. */
#include "rules/kernels/cuda/kernels.h"
#include "tests/rules/cuda/emulator/threads.h"

#include <mutex>
#include <solder/cuda_layout.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COMMAND = 7 };

struct solder_cuda_program {
    std::vector<Region> regions;
    std::vector<char> temporary;
    int32_t *fault;
};

namespace
{

solder_provider library;
std::mutex device;

void note(const char *event, const solder_call *call, const char *why)
{
    const char *path = getenv("EMULATOR_LOG");
    if (FILE *log = path ? fopen(path, "a") : nullptr) {
        fprintf(log, "%s %s%s%s\n", event, solder_command_kernel_name(call->command),
                why ? ": " : "", why ? why : "");
        fclose(log);
    }
}

size_t bytes_of(const solder_call *call, const solder_window &window)
{
    const solder_graph *graph = solder_plan_graph(solder_command_plan(call->command));
    const char *type = solder_dialect_type_name(solder_graph_dialect(graph), window.type);
    const int64_t element = strcmp(type, "f16") == 0 ? 2 : 4;
    int64_t bytes = strcmp(type, "q8_1") == 0 ? window.ne[0] / 32 * 36
                                              : element + (window.ne[0] - 1) * window.nb[0];
    for (int i = 1; i < 4; i++)
        bytes += (window.ne[i] - 1) * window.nb[i];
    return (size_t)bytes;
}

/* Returns the command that a kernel named as faulty, or SOLDER_NONE. */
int32_t run_on_device(const solder_call *call, bool may_write)
{
    static int32_t fault;
    fault = SOLDER_NONE;
    solder_cuda_program program = {{}, {}, &fault};
    for (size_t i = 0; i < solder_command_binding_count(call->command); i++) {
        const solder_binding *binding = solder_command_binding(call->command, i);
        program.regions.push_back({(const char *)call->windows[i].data,
                                   bytes_of(call, call->windows[i]),
                                   may_write && solder_binding_access(binding) == SOLDER_WRITE});
    }
    solder_error error = {};
    const solder_cuda_launch launch = {sizeof launch, call, nullptr, &error, &program};
    const solder_dispatch dispatch = {sizeof dispatch, call, nullptr, 0, 1, &launch};
    if (library.enqueue(&library, &dispatch) != SOLDER_OK)
        abort();
    return fault;
}

/* The table is the binding before `ids` or, in a scan, the first. The cache is the last. */
int32_t first_bad_index(const solder_call *call, size_t ids)
{
    const size_t cache = solder_command_binding_count(call->command) - 1;
    const bool is_scan = strncmp(solder_command_kernel_name(call->command), "scan", 4) == 0;
    return (int32_t)(bytes_of(call, call->windows[is_scan ? 0 : ids - 1]) /
                     (bytes_of(call, call->windows[cache]) / (size_t)call->windows[ids].ne[0]));
}

/* With the last sequence's index just outside the table, nothing may be written. */
bool survives_bad_indices(const solder_call *call, size_t ids)
{
    std::vector<solder_window> windows(call->windows,
                                       call->windows + solder_command_binding_count(call->command));
    const auto *given = (const int32_t *)windows[ids].data;
    std::vector<int32_t> indices(given, given + windows[ids].ne[0]);
    windows[ids].data = indices.data();
    solder_call spoiled = *call;
    spoiled.windows = windows.data();
    for (const int32_t index : {-1, first_bad_index(call, ids)}) {
        indices.back() = index;
        if (run_on_device(&spoiled, false) != COMMAND)
            return false;
    }
    note("faulted", call, nullptr);
    return true;
}

size_t split(const solder_call *call, size_t /* workers */)
{
    const char *why = nullptr;
    if (library.accepts(&library, call, &why))
        return 1;
    note("declined", call, why);
    return 0;
}

int run(const solder_call *call, size_t /* block */, size_t /* blocks */)
{
    const std::lock_guard<std::mutex> lock(device);
    for (size_t i = 0; i < solder_command_binding_count(call->command); i++) {
        const solder_binding *binding = solder_command_binding(call->command, i);
        if (strcmp(solder_binding_name(binding), "ids") == 0 &&
            solder_binding_access(binding) == SOLDER_READ && !survives_bad_indices(call, i))
            return SOLDER_FAILED;
    }
    note("ran", call, nullptr);
    return run_on_device(call, true) == SOLDER_NONE ? SOLDER_OK : SOLDER_INVALID;
}

} // namespace

solder_status solder_cuda_start(const solder_cuda_launch *launch, const void *kernel,
                                const uint32_t blocks[3], const uint32_t threads[3],
                                void **arguments)
{
    run_threads({(void (*)(const void *))kernel, arguments[0], blocks, threads,
                 &launch->program->regions, getenv("EMULATOR_BACKWARD") != nullptr});
    return SOLDER_OK;
}

void *solder_cuda_temporary(const solder_cuda_launch *launch, size_t bytes)
{
    solder_cuda_program *program = launch->program;
    program->temporary.assign(bytes, -1); /* NaNs */
    program->regions.push_back({program->temporary.data(), bytes, true});
    note("gathered", launch->call, nullptr);
    return program->temporary.data();
}

int32_t *solder_cuda_fault(const solder_cuda_launch *launch, int32_t *command)
{
    *command = COMMAND;
    return launch->program->fault;
}

/* Fills in a row for each kernel. */
extern "C" __attribute__((visibility("default"))) void emulate_kernels(solder_cpu_kernel *rows);

void emulate_kernels(solder_cpu_kernel *rows)
{
    library.size = sizeof library;
    solder_provide_cuda_library(&library);
    for (const char *const *name = solder_cuda_library_names; *name; name++)
        *rows++ = {*name, split, run, nullptr};
}
