#include "gen/tools/process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

extern char **environ;

bool append_words(Arena *arena, WordList *words, const char *text)
{
    wordexp_t expansion;
    if (wordexp(text, &expansion, WRDE_NOCMD) != 0)
        return false;
    for (size_t i = 0; i < expansion.we_wordc; i++)
        APPEND(arena, words, arena_format(arena, "%s", expansion.we_wordv[i]));
    wordfree(&expansion);
    return true;
}

/* Returns 0 or an error number. */
static int spawn(Arena *arena, const WordList *words, FILE *output, pid_t *child)
{
    char **arguments = arena_alloc(arena, words->count + 1, sizeof *arguments);
    memcpy(arguments, words->at, words->count * sizeof *arguments);

    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause != 0)
        return cause;
    cause = posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    if (cause == 0)
        cause = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

int run_process(Diagnostics *diagnostics, const WordList *words, FILE *output)
{
    fflush(output);
    pid_t child = 0;
    int status = 0;
    /* Where SIGCHLD was inherited as ignored, no status would be kept. */
    struct sigaction inherited;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    int cause = spawn(diagnostics->arena, words, output, &child);
    while (cause == 0 && waitpid(child, &status, 0) < 0)
        cause = errno == EINTR ? 0 : errno;
    sigaction(SIGCHLD, &inherited, NULL);
    if (cause != 0) {
        report_error(diagnostics, NOWHERE, "cannot run %s: %s", words->at[0], strerror(cause));
        return PROCESS_NOT_STARTED;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : PROCESS_KILLED + WTERMSIG(status);
}

const char *find_program(Arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? name : NULL;
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        const size_t length = strcspn(folder, ":");
        const char *path = arena_format(arena, "%.*s/%s", (int)length, folder, name);
        if (access(path, X_OK) == 0)
            return path;
        folder += length + (folder[length] == ':');
    }
    return NULL;
}
