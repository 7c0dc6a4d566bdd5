#include "gen/tools/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

extern char **environ;

enum { END_OF_ANSWER = '.' };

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

/* The answer is a letter for the result, and then the words. Each ends in a zero. */
_Noreturn static void answer_parent(bool (*work)(void *, WordList *), void *context, int file)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    WordList words = {0};
    const bool result = work(context, &words);
    dprintf(file, "%c%c", result ? 'y' : 'n', '\0');
    for (size_t i = 0; i < words.count; i++)
        dprintf(file, "%s%c", words.at[i], '\0');
    dprintf(file, "%c", END_OF_ANSWER);
    fflush(NULL);
    _exit(0);
}

/* Returns false for an answer that is cut short. */
static bool read_answer(Arena *arena, FILE *file, WordList *answer)
{
    char *word = NULL;
    size_t size = 0;
    ssize_t length;
    while ((length = getdelim(&word, &size, '\0', file)) > 0 && word[length - 1] == '\0')
        APPEND(arena, answer, arena_format(arena, "%s", word));
    const bool whole = length == 1 && word[0] == END_OF_ANSWER;
    free(word);
    return whole;
}

bool call_in_child(Arena *arena, bool (*work)(void *context, WordList *words), void *context,
                   WordList *words)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    fcntl(ends[1], F_SETFD, FD_CLOEXEC); /* a compiler may leave a server running */
    fflush(NULL);
    const pid_t child = fork();
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0)
        answer_parent(work, context, ends[1]);

    FILE *file = fdopen(ends[0], "rb");
    WordList answer = {0};
    const bool answered = file && read_answer(arena, file, &answer) && answer.count > 0;
    if (file)
        fclose(file);
    else
        close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    for (size_t i = 1; answered && i < answer.count; i++)
        APPEND(arena, words, answer.at[i]);
    return answered && answer.at[0][0] == 'y';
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

/* Any word may be a program, as in `ccache gcc`, and an upgrade changes its size or its date. */
void digest_add_command(Digest *key, Arena *arena, const WordList *command)
{
    for (size_t i = 0; i < command->count; i++) {
        const char *program = find_program(arena, command->at[i]);
        struct stat status;
        digest_add_text(key, command->at[i]);
        if (program && stat(program, &status) == 0 && S_ISREG(status.st_mode))
            digest_add_text(key,
                            arena_format(arena, "%s %jd %jd.%ld", program, (intmax_t)status.st_size,
                                         (intmax_t)status.st_mtime, status.st_mtim.tv_nsec));
    }
}
