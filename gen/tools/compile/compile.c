#include "gen/tools/compile/compile.h"

#include "gen/tools/compile/cache.h"
#include "gen/tools/system/home.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The user is waiting, so compiling quickly matters more than the last of the speed. */
#define COMMON_FLAGS "-std=gnu11 -O1"

static const Compiler C_COMPILER = {
    .language = "C",
    .suffix = ".c",
    .variable = "CC",
    .usual = "cc",
    .quoted_folder = "-iquote",
    .preprocess = "-E -P -w",
    /* A module's own definitions must win over any of the same name in the process. */
    .product_flags[PRODUCT_MODULE] = COMMON_FLAGS " -fPIC -shared -Wl,-Bsymbolic",
    /* The build defines SANITIZER_FLAGS as those that its libraries need. */
    .product_flags[PRODUCT_PROGRAM] = COMMON_FLAGS " -pthread " SANITIZER_FLAGS,
};

typedef struct {
    Diagnostics *diagnostics;
    Arena *arena;
    const CompileJob *job;
    const Compiler *compiler;
    WordList command; /* the compiler and all flags */
    const char *cache;
    const char *work_folder; /* NULL until something must be written */
} Build;

static bool choose_command(Build *build)
{
    const char *chosen = getenv(build->compiler->variable);
    if (!append_words(build->arena, &build->command, chosen ? chosen : "")) {
        report_error(build->diagnostics, NOWHERE,
                     "%s must be a compiler and its arguments, but is '%s'",
                     build->compiler->variable, chosen);
        return false;
    }
    if (build->command.count == 0)
        APPEND(build->arena, &build->command, build->compiler->usual);
    append_words(build->arena, &build->command,
                 build->compiler->product_flags[build->job->product]);
    APPEND(build->arena, &build->command, "-I");
    APPEND(build->arena, &build->command, home_path(build->arena, HOME_HEADERS));
    APPEND_ALL(build->arena, &build->command, &build->job->flags);
    return true;
}

/* ---- Running the compiler ---- */

static const char *in_work_folder(const Build *build, const char *name)
{
    return arena_format(build->arena, "%s/%s", build->work_folder, name);
}

static bool open_work_folder(Build *build)
{
    if (build->work_folder)
        return true;
    build->work_folder = cache_work_folder(build->diagnostics, build->cache);
    if (!build->work_folder)
        return false;

    TextFileList files = {0};
    for (size_t i = 0; i < build->job->texts.count; i++) {
        const TextFile text = build->job->texts.at[i];
        APPEND(build->arena, &files, (TextFile){in_work_folder(build, text.path), text.text});
    }
    return write_files(build->diagnostics, files.at, files.count);
}

static bool run_compiler(const Build *build, const WordList *inputs, const char *output)
{
    WordList words = {0};
    APPEND_ALL(build->arena, &words, &build->command);
    APPEND(build->arena, &words, build->compiler->quoted_folder);
    APPEND(build->arena, &words, build->work_folder);
    APPEND(build->arena, &words, "-o");
    APPEND(build->arena, &words, output);
    APPEND_ALL(build->arena, &words, inputs);

    const int status = run_process(build->diagnostics, &words, stderr);
    if (status > 0)
        report_error(build->diagnostics, NOWHERE, "the %s compiler, %s, failed with status %d",
                     build->compiler->language, words.at[0], status);
    else if (status == PROCESS_NOT_STARTED)
        report_note(build->diagnostics, NOWHERE, "this needs a %s compiler; name one in %s",
                    build->compiler->language, build->compiler->variable);
    return status == 0;
}

/* A compiler would take a file named -x for an option, and @x for a list of them. */
static const char *as_input(Arena *arena, const char *path)
{
    return path[0] == '/' ? path : arena_format(arena, "./%s", path);
}

static bool make_entry(Build *build, const char *entry)
{
    if (!open_work_folder(build))
        return false;

    WordList inputs = {0};
    for (size_t i = 0; i < build->job->texts.count; i++) {
        const char *name = build->job->texts.at[i].path, *suffix = strrchr(name, '.');
        if (suffix && strcmp(suffix, build->compiler->suffix) == 0)
            APPEND(build->arena, &inputs, in_work_folder(build, name));
    }
    for (size_t i = 0; i < build->job->files.count; i++)
        APPEND(build->arena, &inputs, as_input(build->arena, build->job->files.at[i]));
    APPEND_ALL(build->arena, &inputs, &build->job->libraries);
    APPEND(build->arena, &inputs, "-lm");

    const char *product = in_work_folder(build, "product");
    if (!run_compiler(build, &inputs, product))
        return false;
    if (!cache_store(entry, product)) {
        report_error(build->diagnostics, NOWHERE, "cannot keep the output of %s: %s",
                     build->command.at[0], strerror(errno));
        return false;
    }
    cache_prune(build->arena, build->cache);
    return true;
}

/* ---- The key ---- */

static void add_tree(Digest *key, Arena *arena, const char *path)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        digest_add_file(key, path);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            add_tree(key, arena, arena_format(arena, "%s/%s", path, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}

/* Only the preprocessor knows which headers a user's file includes. */
static bool add_preprocessed(Digest *key, Build *build, const char *path)
{
    if (!open_work_folder(build))
        return false;
    WordList inputs = {0};
    append_words(build->arena, &inputs, build->compiler->preprocess);
    APPEND(build->arena, &inputs, as_input(build->arena, path));

    const char *output = in_work_folder(build, "preprocessed");
    if (!run_compiler(build, &inputs, output))
        return false;
    digest_add_file(key, output);
    return true;
}

static bool find_key(Digest *key, Build *build)
{
    const CompileJob *job = build->job;
    digest_add_command(key, build->arena, &build->command);
    add_tree(key, build->arena, home_path(build->arena, HOME_HEADERS "/solder"));
    for (size_t i = 0; i < job->texts.count; i++) {
        digest_add_text(key, job->texts.at[i].path);
        digest_add_text(key, job->texts.at[i].text);
    }
    for (size_t i = 0; i < job->libraries.count; i++) {
        digest_add_text(key, job->libraries.at[i]);
        digest_add_file(key, job->libraries.at[i]);
    }
    for (size_t i = 0; i < job->files.count; i++)
        if (!add_preprocessed(key, build, job->files.at[i]))
            return false;
    return true;
}

static const char *find_or_make(Build *build)
{
    Digest key = EMPTY_DIGEST;
    if (!find_key(&key, build))
        return NULL;
    const char *entry = cache_entry(build->arena, build->cache, key);
    return cache_use(entry) || make_entry(build, entry) ? entry : NULL;
}

const char *compile(Diagnostics *diagnostics, const CompileJob *job)
{
    Build build = {diagnostics, diagnostics->arena, job,
                   job->compiler ? job->compiler : &C_COMPILER, .cache = cache_open(diagnostics)};
    if (!build.cache || !choose_command(&build))
        return NULL;
    const char *entry = find_or_make(&build);
    if (build.work_folder)
        remove_tree(build.work_folder);
    return entry;
}

/* An entry may need a library that the system no longer has, so it is made once more. */
void *compile_and_load(Diagnostics *diagnostics, const CompileJob *job)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        const char *entry = compile(diagnostics, job);
        if (!entry)
            return NULL;
        void *module = dlopen(entry, RTLD_NOW | RTLD_LOCAL);
        if (module)
            return module;
        unlink(entry);
    }
    report_error(diagnostics, NOWHERE, "cannot load the compiled code: %s", dlerror());
    return NULL;
}
