/* A program under `solder run` sees what it would alone. As the control, each test also runs on the
 * program alone. */
#include "tests/support/command.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PUPPET BUILD_DIR "/tests/gen/tools/preload/supervise/puppet"
#define TEST_ALONE_AND_WRAPPED(name) TEST_EACH(name, 2)

typedef struct {
    pid_t process; /* that was started, and leads its group */
    pid_t program;
    int input, output;
} Job;

static int next_number(Job job)
{
    int number = 0;
    return read(job.output, &number, sizeof number) == sizeof number ? number : EOF;
}

static void send_order(Job job, char order)
{
    ck_assert_int_eq(write(job.input, &order, 1), 1);
}

static void obey(Job job, char order)
{
    send_order(job, order);
    ck_assert_int_eq(next_number(job), job.program);
}

/* With a terminal, the job is a session's foreground. */
static Job start_on(const char *terminal, bool wrapped)
{
    int input[2], output[2];
    ck_assert(pipe(input) == 0 && pipe(output) == 0);
    Job job = {fork(), 0, input[1], output[0]};
    if (job.process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        if (terminal ? setsid() < 0 || open(terminal, O_RDWR) < 0 : setpgid(0, 0) < 0)
            _exit(1);
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        close(input[1]);
        close(output[1]);
        if (wrapped)
            execl(BUILD_DIR "/solder", "solder", "run", "--", PUPPET, NULL);
        else
            execl(PUPPET, PUPPET, NULL);
        _exit(1);
    }
    close(input[0]);
    close(output[1]);
    send_order(job, ' ');
    job.program = next_number(job);
    ck_assert_int_eq(job.program != job.process, wrapped);
    return job;
}

/* Signals are taken in the order of their numbers, so any stray one comes before this. */
static void assert_no_more_signals(Job job)
{
    kill(job.process, SIGRTMAX);
    ck_assert_int_eq(next_number(job), SIGRTMAX);
}

static Job start_catching(const char *terminal, bool wrapped)
{
    const Job job = start_on(terminal, wrapped);
    obey(job, 'c');
    assert_no_more_signals(job); /* so the wrapper has settled */
    return job;
}

static void assert_arrives_once(Job job, int number)
{
    ck_assert_int_eq(next_number(job), number);
    assert_no_more_signals(job);
}

static int next_status(Job job, int also)
{
    int status;
    ck_assert_int_eq(waitpid(job.process, &status, also), job.process);
    return status;
}

static void finish(Job job)
{
    close(job.input);
    ck_assert_int_eq(next_status(job, 0), 0);
}

static void wait_until_stopped(pid_t process)
{
    for (char state = 0; state != 'T'; nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL)) {
        FILE *file = fopen(TEXT("/proc/%d/stat", process), "r");
        ck_assert(file && fscanf(file, "%*s %*s %c", &state) == 1);
        fclose(file);
    }
}

TEST_ALONE_AND_WRAPPED(a_signal_to_the_process_or_to_its_group_arrives_once)
{
    const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
                           SIGALRM, SIGPIPE, SIGWINCH, SIGRTMIN};
    const Job job = start_catching(NULL, _i);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        killpg(job.process, numbers[i]);
        assert_arrives_once(job, numbers[i]);
        kill(job.process, numbers[i]);
        assert_arrives_once(job, numbers[i]);
    }
    finish(job);
}

TEST_ALONE_AND_WRAPPED(a_signal_from_the_program_to_its_group_does_not_come_back)
{
    const Job job = start_catching(NULL, _i);
    send_order(job, 'k');
    ck_assert_int_eq(next_number(job), SIGUSR1);
    assert_arrives_once(job, job.program);
    finish(job);
}

TEST_ALONE_AND_WRAPPED(a_program_that_makes_a_group_of_its_own_still_gets_the_jobs_signals)
{
    const Job job = start_catching(NULL, _i);
    obey(job, 'g');
    killpg(job.process, SIGINT);
    assert_arrives_once(job, SIGINT);
    finish(job);
}

TEST_ALONE_AND_WRAPPED(the_job_dies_of_the_signal_that_kills_the_program)
{
    const int numbers[] = {SIGINT, SIGTERM, SIGQUIT, SIGPIPE, SIGXFSZ, SIGKILL};
    for (size_t i = 0; i < 2 * COUNT_OF(numbers); i++) {
        const Job job = start_on(NULL, _i);
        kill(i % 2 ? job.process : job.program, numbers[i / 2]);
        const int status = next_status(job, 0);
        ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == numbers[i / 2]);
        ck_assert_int_eq(next_number(job), EOF); /* so the program is gone too */
    }
}

TEST_ALONE_AND_WRAPPED(the_job_and_the_program_stop_and_go_on_together)
{
    const Job job = start_catching(NULL, _i);
    const pid_t addressees[] = {-job.process, job.process, job.program};
    for (size_t i = 0; i < 2 * COUNT_OF(addressees); i++) {
        const int number = i % 2 ? SIGSTOP : SIGTSTP;
        kill(addressees[i / 2], number);
        const int status = next_status(job, WUNTRACED);
        ck_assert(WIFSTOPPED(status) && WSTOPSIG(status) == number);
        wait_until_stopped(job.program);

        kill(addressees[i / 2], SIGCONT);
        ck_assert(WIFCONTINUED(next_status(job, WCONTINUED)));
        assert_no_more_signals(job);
    }
    finish(job);
}

TEST_ALONE_AND_WRAPPED(the_program_reads_the_terminal_and_is_interrupted_by_it_once)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const Job job = start_catching(ptsname(terminal), _i);
    for (int round = 0; round < 2; round++) {
        ck_assert_int_eq(write(terminal, "\003", 1), 1);
        assert_arrives_once(job, SIGINT);
        ck_assert_int_eq(write(terminal, "x\n", 2), 2);
        send_order(job, 't');
        ck_assert_int_eq(next_number(job), 'x');
        ck_assert_int_eq(next_number(job), job.program);
        obey(job, 'g'); /* and again from a group of its own */
    }
    finish(job);
}

TEST_ALONE_AND_WRAPPED(a_reader_sees_the_program_close_its_output)
{
    const Job job = start_on(NULL, _i);
    send_order(job, 'o');
    ck_assert_int_eq(next_number(job), EOF);
    kill(job.process, SIGTERM);
    ck_assert_int_eq(WTERMSIG(next_status(job, 0)), SIGTERM);
}

TEST(ignored_and_blocked_signals_are_inherited_as_they_were)
{
    const Setup env = {.program = "env"};
    const char *const settings[] = {"--default-signal", "--ignore-signal=HUP,CHLD,XFSZ,PIPE",
                                    "--block-signal=TERM,CHLD"};
    const char *before = "";
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
#define SHOW "grep", "^Sig[BI]", "/proc/self/status"
        const char *alone = output_of(SOLDER_WITH(env, settings[i], SHOW));
        ck_assert_str_eq(
            SOLDER_WITH(env, settings[i], (BUILD_DIR "/solder"), "run", "--", SHOW).out, alone);
        ck_assert_str_ne(alone, before);
        before = alone;
    }
}
