#include "gen/tools/compile/spirv.h"

#include "gen/target/vulkan/files.h"
#include "gen/target/vulkan/syntax.h"
#include "gen/tools/compile/cache.h"
#include "gen/tools/system/process.h"
#include "runtime/sched/system.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- One shader ---- */

static bool choose_command(Diagnostics *diagnostics, uint32_t features, WordList *words)
{
    Arena *arena = diagnostics->arena;
    const char *chosen = getenv("GLSLANG");
    if (!append_words(arena, words, chosen ? chosen : "")) {
        report_error(diagnostics, NOWHERE,
                     "GLSLANG must be a compiler and its arguments, but is '%s'", chosen);
        return false;
    }
    if (words->count == 0)
        APPEND(arena, words, find_program(arena, "glslang") ? "glslang" : "glslangValidator");
    append_words(arena, words, "--quiet --target-env vulkan1.2");
    if (features & SOLDER_VULKAN_NARROW_STORAGE)
        APPEND(arena, words, "-DSOLDER_NARROW_STORAGE");
    if (features & SOLDER_VULKAN_SUBGROUPS)
        APPEND(arena, words, "-DSOLDER_SUBGROUPS");
    if (features & SOLDER_VULKAN_INTEGER_DOT)
        APPEND(arena, words, "-DSOLDER_INTEGER_DOT");
    if (features & SOLDER_VULKAN_SPECIAL_VALUES)
        APPEND(arena, words, "-DSOLDER_SPECIAL_VALUES");
    return true;
}

static bool run_glslang(Diagnostics *diagnostics, WordList *words, const char *shader,
                        const char *folder, const char *entry)
{
    Arena *arena = diagnostics->arena;
    const char *output = arena_format(arena, "%s/shader.spv", folder);
    const TextFile inputs[] = {
        {arena_format(arena, "%s/shader" SHADER_SUFFIX, folder), shader},
        {arena_format(arena, "%s/" GLSL_LIBRARY_NAME, folder), (const char *)GLSL_LIBRARY}};
    if (!write_files(diagnostics, inputs, 2))
        return false;
    APPEND(arena, words, "-o");
    APPEND(arena, words, output);
    APPEND(arena, words, inputs[0].path);
    const int status = run_process(diagnostics, words, stderr);
    if (status == PROCESS_NOT_STARTED)
        report_note(diagnostics, NOWHERE,
                    "shaders need glslang; install glslang-tools, or name it in GLSLANG");
    else if (status != 0)
        report_error(diagnostics, NOWHERE, "the GLSL compiler, %s, failed with status %d",
                     words->at[0], status);
    else if (!cache_store(entry, output))
        report_error(diagnostics, NOWHERE, "cannot keep the output of %s: %s", words->at[0],
                     strerror(errno));
    else
        return true;
    return false;
}

BinaryFile compile_spirv(Diagnostics *diagnostics, const char *shader, uint32_t features)
{
    Arena *arena = diagnostics->arena;
    BinaryFile code = {0};
    WordList words = {0};
    const char *cache = cache_open(diagnostics);
    if (!cache || !choose_command(diagnostics, features, &words))
        return code;
    Digest key = EMPTY_DIGEST;
    digest_add_command(&key, arena, &words);
    digest_add_text(&key, shader);
    digest_add_text(&key, (const char *)GLSL_LIBRARY);
    const char *entry = cache_entry(arena, cache, key);
    if ((code.data = cache_read(arena, entry, &code.bytes)))
        return code;

    const char *folder = cache_work_folder(diagnostics, cache);
    if (!folder)
        return code;
    if (run_glslang(diagnostics, &words, shader, folder, entry) &&
        !(code.data = cache_read(arena, entry, &code.bytes)))
        report_error(diagnostics, NOWHERE, "cannot read back the output of %s", words.at[0]);
    remove_tree(folder);
    cache_prune(arena, cache);
    return code;
}

/* ---- Many ---- */

static const char *shader_suffix(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && strcmp(suffix, SHADER_SUFFIX) == 0 ? suffix : NULL;
}

/* Those whose number leaves `share` when divided by `shares`. */
static bool compile_share(Diagnostics *diagnostics, BinaryFileList *files, size_t share,
                          size_t shares)
{
    for (size_t i = share, count = files->count; i < count; i += shares) {
        const BinaryFile shader = files->at[i];
        const char *suffix = shader_suffix(shader.path);
        for (int fast = 0; fast < 2 && suffix; fast++) {
            BinaryFile code =
                compile_spirv(diagnostics, shader.data, fast ? SOLDER_VULKAN_FAST : 0);
            if (!code.data)
                return false;
            code.path = arena_format(diagnostics->arena, "%.*s%s.spv", (int)(suffix - shader.path),
                                     shader.path, fast ? ".fast" : "");
            APPEND(diagnostics->arena, files, code);
        }
    }
    return true;
}

/* Children fill the cache, and leave it to their parent to meet any fault again and report it. */
bool add_spirv_files(Diagnostics *diagnostics, BinaryFileList *files)
{
    bool has_shaders = false;
    for (size_t i = 0; i < files->count; i++)
        has_shaders |= shader_suffix(files->at[i].path) != NULL;
    const size_t cores = solder_system_cores();
    const size_t shares = has_shaders && cores > 1 ? cores : 0;
    pid_t *children = arena_alloc(diagnostics->arena, shares, sizeof *children);
    fflush(NULL);
    for (size_t i = 0; i < shares; i++)
        if ((children[i] = fork()) == 0)
            _exit(freopen("/dev/null", "w", stderr) && compile_share(diagnostics, files, i, shares)
                      ? EXIT_SUCCESS
                      : EXIT_FAILURE);
    for (size_t i = 0; i < shares; i++)
        while (children[i] > 0 && waitpid(children[i], NULL, 0) < 0 && errno == EINTR)
            continue;
    return compile_share(diagnostics, files, 0, 1);
}
