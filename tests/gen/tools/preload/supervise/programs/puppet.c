/* Does as each letter of its input says, and answers with its process id. For each signal that it
 * catches, it writes the signal's number. Both are written as an int. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static void say(int number)
{
    if (write(STDOUT_FILENO, &number, sizeof number) < 0)
        _exit(1);
}

static void catch_signals(void)
{
    const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM,  SIGUSR1, SIGUSR2,
                           SIGALRM, SIGPIPE, SIGWINCH, SIGRTMIN, SIGRTMAX};
    struct sigaction action = {.sa_handler = say, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
}

static void read_the_terminal(void)
{
    char typed = 0;
    say(read(open("/dev/tty", O_RDONLY), &typed, 1) == 1 ? typed : -errno);
}

int main(void)
{
    for (char order; read(STDIN_FILENO, &order, 1) == 1; say(getpid())) {
        if (order == 'c')
            catch_signals();
        else if (order == 'g')
            setpgid(0, 0);
        else if (order == 'k')
            kill(0, SIGUSR1);
        else if (order == 't')
            read_the_terminal();
        else if (order == 'o' && close(STDOUT_FILENO) == 0)
            pause();
    }
    return 0;
}
