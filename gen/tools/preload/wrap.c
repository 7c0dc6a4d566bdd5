#include "gen/tools/preload/wrap.h"

#include "gen/tools/preload/supervise.h"
#include "gen/tools/system/home.h"
#include "gen/tools/system/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

const char *find_preload_part(Diagnostics *diagnostics, const char *name)
{
    Arena *arena = diagnostics->arena;
    const char *path = home_path(arena, arena_format(arena, HOME_MODULES "/%s", name));
    if (access(path, R_OK) == 0)
        return path;
    report_error(diagnostics, NOWHERE, "cannot read %s: %s", path, strerror(errno));
    report_note(diagnostics, NOWHERE,
                "it is built only where there is a ggml: run make setup, or set GGML_PREFIX");
    return NULL;
}

bool shared_state_open(Diagnostics *diagnostics, const char *module, size_t rule_count,
                       SharedMapping *mapping)
{
    const size_t size = sizeof(SharedState) + rule_count * sizeof(SharedRule);
    FILE *stream = tmpfile();
    const int file = stream ? fcntl(fileno(stream), F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    SharedState *shared = MAP_FAILED;
    if (file >= 0 && (errno = posix_fallocate(file, 0, (off_t)size)) == 0)
        shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED) {
        report_error(diagnostics, NOWHERE, "cannot make a temporary file: %s", strerror(errno));
    } else {
        memcpy(shared->mark, SHARED_STATE_MARK, sizeof shared->mark);
        snprintf(shared->module, sizeof shared->module, "%s", module);
        *mapping = (SharedMapping){shared, file};
    }
    if (stream)
        fclose(stream);
    return shared != MAP_FAILED;
}

void name_loaded_file(char path[PATH_MAX], void *handle)
{
    const struct link_map *object;
    if (handle && dlinfo(handle, RTLD_DI_LINKMAP, &object) == 0 && !realpath(object->l_name, path))
        snprintf(path, PATH_MAX, "%s", object->l_name);
}

/* ---- The environment ---- */

/* It holds even for a process that has closed the files that it inherited. */
static const char *name_open_file(Arena *arena, int file)
{
    return arena_format(arena, "/proc/%jd/fd/%d", (intmax_t)getpid(), file);
}

static bool prepend(Arena *arena, const char *variable, const char *item)
{
    const char *rest = getenv(variable);
    return setenv(variable, rest && *rest ? arena_format(arena, "%s:%s", item, rest) : item, 1) ==
           0;
}

static bool set_environment(Diagnostics *diagnostics, const SharedMapping *mapping)
{
    Arena *arena = diagnostics->arena;
    const char *library = find_preload_part(diagnostics, "libsolder-preload.so");
    if (!library)
        return false;
    /* LD_PRELOAD has no way to quote. */
    if (strpbrk(library, " :$"))
        library = name_open_file(arena, open(library, O_RDONLY | O_CLOEXEC));

    /* AddressSanitizer wants to be loaded first, lest another library take over malloc(). */
    if (prepend(arena, "LD_PRELOAD", library) &&
        prepend(arena, "ASAN_OPTIONS", "verify_asan_link_order=0") &&
        setenv(SHARED_STATE_VARIABLE, name_open_file(arena, mapping->file), 1) == 0)
        return true;
    report_error(diagnostics, NOWHERE, "cannot set the environment: %s", strerror(errno));
    return false;
}

/* ---- The process ---- */

static Ending run_to_end(Diagnostics *diagnostics, const PathList *command)
{
    char **arguments = arena_alloc(diagnostics->arena, command->count + 1, sizeof *arguments);
    memcpy(arguments, command->at, command->count * sizeof *arguments);
    int status = 0;
    const int cause = supervise(arguments, &status);
    if (cause != 0) {
        report_error(diagnostics, NOWHERE, "cannot run %s: %s", command->at[0], strerror(cause));
        return (Ending){.status = cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN};
    }
    if (WIFSIGNALED(status))
        return (Ending){true, PROCESS_KILLED + WTERMSIG(status), WTERMSIG(status)};
    return (Ending){true, .status = WEXITSTATUS(status)};
}

Ending run_wrapped(Diagnostics *diagnostics, const SharedMapping *mapping, const PathList *command)
{
    if (!set_environment(diagnostics, mapping))
        return (Ending){.status = EXIT_FAILURE};
    Ending ending = run_to_end(diagnostics, command);
    if (ending.started && !mapping->shared->reached) {
        report_warning(diagnostics, NOWHERE, "%s never reached ggml", command->at[0]);
        report_note(diagnostics, NOWHERE,
                    "it must compute a graph, and have ggml as shared libraries");
    }
    if (ending.status == 0 && mapping->shared->faults > 0)
        ending.status = EXIT_FAILURE;
    return ending;
}
