#include "gen/tools/preload/supervise.h"

#include "gen/tools/preload/witness.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the program would have inherited, and a supervisor must change. */
typedef struct {
    sigset_t mask;
    struct sigaction on_child;
} SavedSignals;

static SavedSignals take_over_signals(void)
{
    SavedSignals former;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &former.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &former.on_child);
    return former;
}

_Noreturn static void be_the_program(char *const *arguments, const SavedSignals *saved,
                                     pid_t supervisor, int failure)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != supervisor)
        raise(SIGKILL);
    sigaction(SIGCHLD, &saved->on_child, NULL);
    sigprocmask(SIG_SETMASK, &saved->mask, NULL);
    execvp(arguments[0], arguments);
    const int cause = errno;
    _exit(write(failure, &cause, sizeof cause) < 0);
}

/* Returns 0 or an error number. */
static int start(char *const *arguments, pid_t *program)
{
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return errno;
    const SavedSignals saved = take_over_signals();
    const pid_t supervisor = getpid();
    *program = fork();
    if (*program == 0)
        be_the_program(arguments, &saved, supervisor, failure[1]);
    int cause = *program < 0 ? errno : 0;
    close(failure[1]);
    if (read(failure[0], &cause, sizeof cause) > 0)
        waitpid(*program, NULL, 0);
    close(failure[0]);
    return cause;
}

/* The other end of a pipe learns that the program has closed it only if no copy stays open here. */
static void close_inherited_files(void)
{
    DIR *files = opendir("/proc/self/fd");
    if (!files)
        return;
    for (const struct dirent *entry; (entry = readdir(files));) {
        const int file = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && file != STDERR_FILENO && fcntl(file, F_GETFD) == 0)
            close(file);
    }
    closedir(files);
}

/* Alone the program would have led the job, and so stayed in it by making a group of its own, as
 * `timeout` and shells do. */
static bool has_left_its_job(pid_t program)
{
    return getpgrp() == getpid() && getpgid(program) == program;
}

static void pass_on(pid_t program, Witness witness, const siginfo_t *signal)
{
    const bool is_from_a_process = signal->si_code <= 0;
    const int number = signal->si_signo;
    if (is_from_a_process ? signal->si_pid == witness.process : number == SIGCHLD)
        return;
    if (witness_also_received(witness, signal)) {
        if (has_left_its_job(program))
            killpg(program, number);
        return;
    }
    const pid_t addressee = is_from_a_process && signal->si_pid == program ? getppid() : program;
    if (addressee <= 0)
        return; /* a parent outside this container has no number in it */
    if (signal->si_code == SI_QUEUE)
        sigqueue(addressee, number, signal->si_value);
    else
        kill(addressee, number);
}

/* Returns whether the job has the terminal, and the program's own group now has it instead. */
static bool hand_over_terminal(pid_t program)
{
    const int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0)
        return false;
    const bool done = tcgetpgrp(terminal) == getpgrp() && tcsetpgrp(terminal, program) == 0;
    close(terminal);
    return done;
}

static void stop_by(int number)
{
    struct sigaction former;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    const bool changed =
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &former) == 0;
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    if (changed)
        sigaction(number, &former, NULL);
}

/* A shell learns of a stop only from its own child. A pending SIGCONT makes it old news. */
static void follow_stop(pid_t program, Witness witness, int number)
{
    const bool wants_terminal = number == SIGTTIN || number == SIGTTOU;
    if (wants_terminal && has_left_its_job(program) && hand_over_terminal(program)) {
        killpg(program, SIGCONT);
        return;
    }
    witness_expect_stop(witness, true);
    sigset_t pending;
    if (sigpending(&pending) == 0 && !sigismember(&pending, SIGCONT))
        stop_by(number);
    witness_expect_stop(witness, false);
}

static int wait_for_end(pid_t program, Witness witness)
{
    sigset_t all;
    sigfillset(&all);
    for (;;) {
        siginfo_t signal;
        int status = 0;
        if (waitpid(program, &status, WNOHANG | WUNTRACED) == 0) {
            if (sigwaitinfo(&all, &signal) > 0)
                pass_on(program, witness, &signal);
        } else if (WIFSTOPPED(status)) {
            follow_stop(program, witness, WSTOPSIG(status));
        } else {
            return status;
        }
    }
}

int supervise(char *const *arguments, int *status)
{
    pid_t program = 0;
    const int cause = start(arguments, &program);
    if (cause != 0)
        return cause;
    close_inherited_files();
    const Witness witness = witness_start(program);
    *status = wait_for_end(program, witness);
    witness_end(witness);
    return 0;
}
