#include "gen/tools/compile/plugin/cuda/nvrtc.h"

#include "gen/tools/compile/cache.h"
#include "gen/tools/system/files.h"

#include <nvrtc.h>

/* The build makes these from the headers of those names. */
extern const unsigned char CUDA_DEVICE_HEADER[], ARGUMENTS_HEADER[];

static const char *const HEADERS[] = {(const char *)CUDA_DEVICE_HEADER,
                                      (const char *)ARGUMENTS_HEADER};
static const char *const HEADER_NAMES[] = {"solder/generated/cuda_device.cuh",
                                           "solder/generated/arguments.h"};

enum { HEADER_COUNT = 2, OPTION_COUNT = 5 };

typedef struct {
    char *data;
    size_t bytes;
} Cubin;

static Cubin run_nvrtc(Diagnostics *diagnostics, const char *source, const char *const *options)
{
    nvrtcProgram program = NULL;
    Cubin cubin = {0};
    nvrtcResult result =
        nvrtcCreateProgram(&program, source, "kernel.cu", HEADER_COUNT, HEADERS, HEADER_NAMES);
    if (result == NVRTC_SUCCESS)
        result = nvrtcCompileProgram(program, OPTION_COUNT, options);
    if (result == NVRTC_SUCCESS)
        result = nvrtcGetCUBINSize(program, &cubin.bytes);
    if (result == NVRTC_SUCCESS)
        result =
            nvrtcGetCUBIN(program, cubin.data = arena_alloc(diagnostics->arena, 1, cubin.bytes));
    if (result != NVRTC_SUCCESS) {
        size_t length = 0;
        nvrtcGetProgramLogSize(program, &length);
        char *log = arena_alloc(diagnostics->arena, 1, length + 1);
        nvrtcGetProgramLog(program, log);
        report_error(diagnostics, NOWHERE, "NVRTC gives %s: %s", nvrtcGetErrorString(result), log);
        cubin.data = NULL;
    }
    nvrtcDestroyProgram(&program);
    return cubin;
}

static void write_entry(Diagnostics *unheard, const char *cache, const char *entry, Cubin cubin)
{
    const char *folder = cache_work_folder(unheard, cache);
    if (!folder)
        return;
    const char *path = arena_format(unheard->arena, "%s/cubin", folder);
    FILE *file = fopen(path, "wb");
    const bool written = file && fwrite(cubin.data, cubin.bytes, 1, file) == 1;
    if (file && fclose(file) == 0 && written)
        cache_store(entry, path);
    remove_tree(folder);
    cache_prune(unheard->arena, cache);
}

const void *compile_cubin(Diagnostics *diagnostics, const char *source, int capability)
{
    Arena *arena = diagnostics->arena;
    const char *const options[OPTION_COUNT] = {arena_format(arena, "-arch=sm_%d", capability),
                                               "-std=c++17", "-ftz=true", "-prec-div=false",
                                               "-prec-sqrt=false"};
    int version[2] = {0};
    Digest key = EMPTY_DIGEST;
    nvrtcVersion(&version[0], &version[1]);
    digest_add(&key, version, sizeof version);
    digest_add_text(&key, source);
    for (int i = 0; i < OPTION_COUNT; i++)
        digest_add_text(&key, options[i]);
    for (int i = 0; i < HEADER_COUNT; i++)
        digest_add_text(&key, HEADERS[i]);

    Diagnostics unheard = {.arena = arena};
    const char *cache = cache_open(&unheard),
               *entry = cache ? cache_entry(arena, cache, key) : NULL;
    size_t bytes;
    const void *cached = entry ? cache_read(arena, entry, &bytes) : NULL;
    if (cached)
        return cached;
    const Cubin cubin = run_nvrtc(diagnostics, source, options);
    if (cubin.data && entry)
        write_entry(&unheard, cache, entry, cubin);
    return cubin.data;
}
