#include "gen/tools/preload/witness.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only a parent is told of a stop, so the witness must look. */
enum { MILLISECONDS_BETWEEN_LOOKS = 100 };

typedef struct {
    int signal; /* asks whether it came from `sender`; or 0, to set `expect_stop` */
    pid_t sender;
    bool expect_stop;
} Message;

bool take_pending(int number, siginfo_t *signal)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return sigtimedwait(&set, signal, &(struct timespec){0}) == number;
}

/* ---- In the witness ---- */

/* Returns the length of the text, which is empty if there is no such file. */
static size_t read_about(pid_t process, const char *name, char *text, size_t size)
{
    snprintf(text, size, "/proc/%jd/%s", (intmax_t)process, name);
    FILE *file = fopen(text, "r");
    const size_t length = file ? fread(text, 1, size - 1, file) : 0;
    if (file)
        fclose(file);
    text[length] = '\0';
    return length;
}

static bool is_stopped(pid_t process)
{
    char status[128];
    read_about(process, "stat", status, sizeof status);
    const char *name_end = strrchr(status, ')');
    return name_end && strncmp(name_end, ") T", 3) == 0;
}

/* If `pkill solder` found the witness too, its signal would pass for one to the group. */
static void change_name(void)
{
    static const char NAME[] = "witness";
    char line[4096];
    const size_t length = read_about(getpid(), "cmdline", line, sizeof line);
    prctl(PR_SET_NAME, NAME);
    if (length >= sizeof NAME)
        strncpy(program_invocation_name, NAME, length);
}

static bool received(const Message *message)
{
    /* The kernel signals a group's members one by one, under a lock that this call waits for. */
    setpgid(0, getpgrp());
    siginfo_t signal;
    return take_pending(message->signal, &signal) && signal.si_pid == message->sender;
}

static void keep_in_step(pid_t supervisor, pid_t program, bool expect_stop)
{
    if (!is_stopped(supervisor) || is_stopped(program))
        return;
    if (expect_stop) {
        kill(supervisor, SIGCONT);
    } else {
        kill(program, SIGSTOP);
        if (!is_stopped(supervisor))
            kill(program, SIGCONT);
    }
}

_Noreturn static void be_the_witness(int socket, pid_t supervisor, pid_t program)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    change_name();
    for (bool expect_stop = false;;) {
        Message message;
        if (poll(&(struct pollfd){socket, POLLIN, 0}, 1, MILLISECONDS_BETWEEN_LOOKS) <= 0) {
            keep_in_step(supervisor, program, expect_stop);
            continue;
        }
        if (recv(socket, &message, sizeof message, 0) != sizeof message)
            _exit(0);
        if (message.signal == 0)
            expect_stop = message.expect_stop;
        const char answer = (char)(message.signal != 0 && received(&message));
        send(socket, &answer, 1, MSG_NOSIGNAL);
    }
}

/* ---- In the supervisor ---- */

Witness witness_start(pid_t program)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (Witness){-1, -1};
    const pid_t supervisor = getpid(), process = fork();
    close(ends[process == 0 ? 0 : 1]);
    if (process == 0)
        be_the_witness(ends[1], supervisor, program);
    return (Witness){process, ends[0]};
}

void witness_end(Witness witness)
{
    if (witness.socket >= 0)
        close(witness.socket);
    if (witness.process > 0) {
        kill(witness.process, SIGKILL);
        waitpid(witness.process, NULL, 0);
    }
}

static bool ask(Witness witness, int signal, pid_t sender, bool expect_stop)
{
    Message message;
    memset(&message, 0, sizeof message); /* its padding is sent too */
    message.signal = signal;
    message.sender = sender;
    message.expect_stop = expect_stop;

    /* A SIGSTOP to the group stops the witness, and only the supervisor may be continued. */
    if (witness.process > 0 && is_stopped(witness.process))
        kill(witness.process, SIGCONT);
    char answer = 0;
    return send(witness.socket, &message, sizeof message, MSG_NOSIGNAL) == sizeof message &&
           recv(witness.socket, &answer, 1, 0) == 1 && answer;
}

bool witness_also_received(Witness witness, const siginfo_t *signal)
{
    const int number = signal->si_signo;
    if (!ask(witness, number, signal->si_pid, false))
        return false;
    /* An ordinary signal is pending once however often it was sent, so the witness may have just
     * answered for a second one too. */
    for (siginfo_t again; number < SIGRTMIN && take_pending(number, &again);)
        ask(witness, number, again.si_pid, false);
    return true;
}

void witness_expect_stop(Witness witness, bool expected)
{
    ask(witness, 0, 0, expected);
}
