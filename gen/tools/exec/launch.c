#include "gen/tools/exec/launch.h"

#include "gen/tools/home.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

const ExecModule *exec_module_load(Arena *arena, const char **why_not)
{
    const char *path = home_path(arena, HOME_LIBRARIES "/solder-exec.so");
    if (access(path, F_OK) != 0) {
        *why_not =
            "this solder was built without ggml; run make setup and make, or set GGML_PREFIX";
        return NULL;
    }
    /* A user's kernels find ggml's functions through it. */
    void *handle = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    const ExecModule *module = handle ? dlsym(handle, "solder_exec_module") : NULL;
    if (module)
        module->initialize();
    else
        *why_not = arena_format(arena, "cannot load ggml: %s", dlerror());
    return module;
}

static void show_progress(FILE *terminal, const ExecReport *report)
{
    static const char *const STAGES[] = {
        [STAGE_FILLING] = "filling tensors",    [STAGE_REFERENCE] = "running ggml",
        [STAGE_CHECKING] = "checking commands", [STAGE_RUNNING] = "timing the plan",
        [STAGE_TIMING] = "timing ggml",
    };
    fprintf(terminal, "\r%s: %zu of %zu\033[K", STAGES[report->stage], (size_t)report->done,
            (size_t)report->total);
    fflush(terminal);
}

static int wait_for(pid_t child, FILE *terminal, const ExecReport *report)
{
    const struct timespec pause = {.tv_nsec = 100000000};
    int status = 0;
    for (pid_t ended; (ended = waitpid(child, &status, terminal ? WNOHANG : 0)) != child;) {
        if (ended < 0 && errno != EINTR)
            break;
        if (terminal) {
            show_progress(terminal, report);
            nanosleep(&pause, NULL);
        }
    }
    if (terminal)
        fputs("\r\033[K", terminal);
    return status;
}

_Noreturn static void be_the_child(const ExecModule *module, const ExecRequest *request,
                                   ExecReport *report)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* its gigabytes would take minutes to dump */
    module->run(request, report);
    fflush(NULL);
    _exit(0);
}

static void note_death(ExecReport *report, int status)
{
    if (report->verdict != VERDICT_CRASHED || report->error.status != SOLDER_OK)
        return;
    if (WIFSIGNALED(status))
        snprintf(report->error.message, sizeof report->error.message, "%s",
                 strsignal(WTERMSIG(status)));
    else
        snprintf(report->error.message, sizeof report->error.message, "exit status %d",
                 WEXITSTATUS(status));
}

static ExecReport *map_shared_report(void)
{
    const int zeros = open("/dev/zero", O_RDWR);
    void *shared = mmap(NULL, sizeof(ExecReport), PROT_READ | PROT_WRITE, MAP_SHARED, zeros, 0);
    if (zeros >= 0)
        close(zeros);
    return shared == MAP_FAILED ? NULL : shared;
}

void exec_launch(const ExecModule *module, const ExecRequest *request, FILE *terminal,
                 ExecReport *report)
{
    ExecReport *shared = map_shared_report();
    fflush(NULL);
    const pid_t child = shared ? fork() : -1;
    if (child == 0)
        be_the_child(module, request, shared);

    if (child < 0) {
        *report = (ExecReport){.verdict = VERDICT_FAILED};
        snprintf(report->error.message, sizeof report->error.message, "cannot start a process: %s",
                 strerror(errno));
    } else {
        const int status = wait_for(child, terminal, shared);
        memcpy(report, shared, sizeof *report);
        note_death(report, status);
    }
    if (shared)
        munmap(shared, sizeof *shared);
}
