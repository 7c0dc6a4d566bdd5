#include "gen/cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

bool wants_color(FILE *stream)
{
    const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(no_color && *no_color) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

void flush_diagnostics(Cli *cli)
{
    diagnostics_print(cli->diagnostics, stderr, wants_color(stderr));
    fflush(stderr);
    *cli->diagnostics = (Diagnostics){.arena = cli->arena, .errors = cli->diagnostics->errors};
}

/* A shell ends a loop only if the command died of the interrupt, whatever its exit status. No core
 * is dumped, since it would replace that of the program which crashed. */
static void die_of(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}

void leave(Cli *cli, int status)
{
    errno = EIO;
    if (fflush(stdout) != 0 || ferror(stdout))
        report_error(cli->diagnostics, NOWHERE, "cannot write the output: %s", strerror(errno));
    if (status == STATUS_FINE && cli->diagnostics->errors > 0)
        status = STATUS_FAULTS;
    flush_diagnostics(cli);
    arena_release(cli->arena);
    if (cli->fatal_signal != 0)
        die_of(cli->fatal_signal);
    exit(status);
}

_Noreturn static void point_to_help(Cli *cli)
{
    const Subcommand *subcommand = cli->subcommand;
    if (subcommand)
        report_note(cli->diagnostics, NOWHERE, "usage: solder %s [OPTION]... %s; --help says more",
                    subcommand->name, subcommand->operands);
    else
        report_note(cli->diagnostics, NOWHERE, "'solder --help' lists the commands");
    leave(cli, STATUS_USAGE);
}

void usage_error(Cli *cli, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_error(cli->diagnostics, NOWHERE, "%s", arena_vformat(cli->arena, format, arguments));
    va_end(arguments);
    point_to_help(cli);
}

void unknown_word(Cli *cli, const char *what, const Spelling *spelling)
{
    report_error(cli->diagnostics, NOWHERE, "there is no %s '%s'", what, spelling->word);
    report_spelling(cli->diagnostics, spelling);
    point_to_help(cli);
}
