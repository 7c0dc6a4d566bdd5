#include "gen/tools/exec/launch.h"

#include "gen/tools/system/home.h"
#include "runtime/sched/system.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_LANES = 8,
    KEPT_BYTES = 32 << 20 /* a child uses again, since fresh pages cost more than a trial */
};

static const char *plugin_path(Arena *arena, const char *plugin)
{
    return home_path(arena, arena_format(arena, HOME_MODULES "/%s", plugin));
}

static bool is_built(Arena *arena, const char *plugin)
{
    return access(plugin_path(arena, plugin), F_OK) == 0;
}

/* A package that is not for developers has only names with a version, such as NAME.so.0. */
static const char *library_in(Arena *arena, const char *folder, const char *name)
{
    const char *path = NULL, *start = arena_format(arena, "%s.so", name);
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (!path && strncmp(entries[i]->d_name, start, strlen(start)) == 0)
            path = arena_format(arena, "%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return path;
}

/* Returns NULL, or why it cannot. The modules and a user's kernels find ggml in the global scope.
 * Its base comes first, so that no search path can put another release's in its place. */
static const char *load_ggml(Arena *arena, const char *prefix)
{
    /* The last two are for a build that was not installed, and for the libraries' own folder. */
    static const char *const FOLDERS[] = {"lib", "lib64", "bin", "."};
    for (size_t i = 0; i < sizeof FOLDERS / sizeof *FOLDERS; i++) {
        const char *folder = arena_format(arena, "%s/%s", prefix, FOLDERS[i]);
        const char *base = library_in(arena, folder, "libggml-base");
        const char *cpu = library_in(arena, folder, "libggml-cpu");
        if (!base || !cpu)
            continue;
        if (dlopen(base, RTLD_NOW | RTLD_GLOBAL) && dlopen(cpu, RTLD_NOW | RTLD_GLOBAL))
            return NULL;
        return arena_format(arena, "cannot load ggml: %s", dlerror());
    }
    return arena_format(arena, "%s has no lib/libggml-base.so and lib/libggml-cpu.so", prefix);
}

static const ExecModule *open_module(Arena *arena, const Device *device, const char *ggml,
                                     const char **why_not)
{
    if (!is_built(arena, CPU_PLUGIN))
        *why_not =
            "this solder was built without ggml; run make setup and make, or set GGML_PREFIX";
    else
        *why_not = is_built(arena, device->plugin) ? load_ggml(arena, ggml) : device->unbuilt;
    if (*why_not)
        return NULL;
    void *handle = dlopen(plugin_path(arena, device->plugin), RTLD_NOW | RTLD_GLOBAL);
    const ExecModule *module = handle ? dlsym(handle, "solder_exec_module") : NULL;
    solder_error error;
    if (module && module->initialize(&error) == SOLDER_OK)
        return module;
    *why_not = arena_format(arena, "cannot load %s with the ggml in %s: %s", device->plugin, ggml,
                            module ? error.message : dlerror());
    return NULL;
}

/* A GPU's driver does not survive a fork, so only children may ask it anything. */
const ExecModule *exec_module_load(Arena *arena, const Device *device, const char *ggml,
                                   const char **why_not)
{
    const ExecModule *module = open_module(arena, device, ggml, why_not);
    if (!module || !module->probe)
        return module;
    ExecReport report = {0};
    exec_launch(&(ExecModule){.run = module->probe}, &(ExecRequest){0}, &report, 1, NULL);
    *why_not = arena_format(arena, "%s", report.error.message);
    return report.verdict == VERDICT_AGREES ? module : NULL;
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

static pid_t wait_for_any(FILE *terminal, const ExecReport *report, int *status)
{
    const struct timespec pause = {.tv_nsec = 100000000};
    pid_t ended;
    while ((ended = waitpid(-1, status, terminal ? WNOHANG : 0)) == 0 ||
           (ended < 0 && errno == EINTR)) {
        if (terminal) {
            show_progress(terminal, report);
            nanosleep(&pause, NULL);
        }
    }
    if (terminal)
        fputs("\r\033[K", terminal);
    return ended;
}

bool is_beyond_ggml(const ExecReport *report)
{
    return report->verdict == VERDICT_REFUSED ||
           (report->verdict == VERDICT_CRASHED && report->stage <= STAGE_REFERENCE);
}

bool shows_a_fault(const ExecReport *report)
{
    return report->verdict != VERDICT_AGREES && !is_beyond_ggml(report);
}

/* What the parent and its children share. */
typedef struct {
    atomic_size_t end; /* of the requests that are still wanted */
    atomic_size_t current[MOST_LANES];
    ExecReport reports[];
} Board;

/* A lane is every so many requests, which one child at a time works through. */
typedef struct {
    const ExecModule *module;
    const ExecRequest *requests;
    Board *board;
    size_t lanes, running;
    pid_t children[MOST_LANES]; /* 0 for none */
} Launch;

static bool ends_the_trials(const Launch *launch, size_t i)
{
    return launch->requests[i].is_trial && shows_a_fault(&launch->board->reports[i]);
}

_Noreturn static void be_the_child(const Launch *launch, size_t lane)
{
    Board *board = launch->board;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* its gigabytes would take minutes to dump */
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * KEPT_BYTES);
    for (size_t i = board->current[lane];; i += launch->lanes) {
        board->current[lane] = i;
        if (i >= board->end)
            break;
        const ExecRequest *request = &launch->requests[i];
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = request->most_seconds}, NULL);
        launch->module->run(request, &board->reports[i]);
        if (ends_the_trials(launch, i))
            break;
    }
    fflush(NULL);
    _exit(0);
}

static void note_death(ExecReport *report, int status)
{
    if (report->error.status != SOLDER_OK)
        return;
    report->timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
    if (WIFSIGNALED(status))
        snprintf(report->error.message, sizeof report->error.message, "%s",
                 report->timed_out ? "it did not end in time" : strsignal(WTERMSIG(status)));
    else
        snprintf(report->error.message, sizeof report->error.message, "exit status %d",
                 WEXITSTATUS(status));
}

static void note_no_process(ExecReport *report)
{
    report->verdict = VERDICT_FAILED;
    snprintf(report->error.message, sizeof report->error.message, "cannot start a process: %s",
             strerror(errno));
}

static void start_child(Launch *launch, size_t lane, size_t first)
{
    fflush(NULL);
    for (size_t i = first; i < launch->board->end; i += launch->lanes) {
        launch->board->current[lane] = i;
        const pid_t child = fork();
        if (child == 0)
            be_the_child(launch, lane);
        if (child > 0) {
            launch->children[lane] = child;
            launch->running++;
            return;
        }
        note_no_process(&launch->board->reports[i]);
    }
}

/* A later trial may hang on the same fault, so none is waited for. */
static void drop_trials_after(const Launch *launch, size_t fault)
{
    launch->board->end = fault;
    for (size_t lane = 0; lane < launch->lanes; lane++)
        if (launch->children[lane] && launch->board->current[lane] > fault)
            kill(launch->children[lane], SIGKILL);
}

static void follow_child(Launch *launch, size_t lane, int status)
{
    const size_t last = launch->board->current[lane];
    launch->children[lane] = 0;
    launch->running--;
    if (last >= launch->board->end)
        return;
    if (launch->board->reports[last].verdict == VERDICT_CRASHED)
        note_death(&launch->board->reports[last], status);
    if (ends_the_trials(launch, last))
        drop_trials_after(launch, last);
    else
        start_child(launch, lane, last + launch->lanes);
}

/* A process costs about as much as a few trials, and far more if it must open a GPU. */
static size_t count_lanes(const ExecModule *module, size_t requests)
{
    enum { WORTH_A_PROCESS = 4 };
    const size_t wanted = module->probe ? 1 : (requests + WORTH_A_PROCESS - 1) / WORTH_A_PROCESS;
    const size_t cores = solder_system_cores(), most = cores < MOST_LANES ? cores : MOST_LANES;
    return wanted < most ? wanted : most;
}

static void run_lanes(Launch *launch, FILE *terminal)
{
    for (size_t lane = 0; lane < launch->lanes; lane++)
        start_child(launch, lane, lane);
    while (launch->running > 0) {
        int status = 0;
        const pid_t ended = wait_for_any(terminal, launch->board->reports, &status);
        for (size_t lane = 0; lane < launch->lanes; lane++)
            if (launch->children[lane] && (launch->children[lane] == ended || ended < 0))
                follow_child(launch, lane, status);
    }
}

void exec_launch(const ExecModule *module, const ExecRequest *requests, ExecReport *reports,
                 size_t count, FILE *terminal)
{
    const size_t bytes = sizeof(Board) + count * sizeof *reports;
    const int zeros = open("/dev/zero", O_RDWR);
    Board *board = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, zeros, 0);
    if (board == MAP_FAILED) {
        for (size_t i = 0; i < count; i++)
            note_no_process(&reports[i]);
    } else {
        board->end = count;
        run_lanes(&(Launch){module, requests, board, .lanes = count_lanes(module, count)},
                  terminal);
        memcpy(reports, board->reports, count * sizeof *reports);
        munmap(board, bytes);
    }
    if (zeros >= 0)
        close(zeros);
}
