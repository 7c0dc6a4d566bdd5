/* The solder command: picks a subcommand and runs it. */
#include "gen/cli/cli.h"

#include <signal.h>
#include <solder/base.h>
#include <stdlib.h>
#include <string.h>

static void out_of_memory(void)
{
    fputs("solder: error: out of memory\n", stderr);
    exit(STATUS_FAULTS);
}

static void print_overview(FILE *stream)
{
    fputs("Usage: solder COMMAND [OPTION]... [FILE]...\n\n"
          "Turns fusion rules into C matchers that cannot fuse wrongly.\n\n"
          "Commands:\n",
          stream);
    for (const Subcommand *const *each = SUBCOMMANDS; *each; each++)
        fprintf(stream, "  %-9s %s\n", (*each)->name, (*each)->summary);
    fputs("\n'solder COMMAND --help' gives its options and an example, and 'solder --version' the\n"
          "version. A file named - is the standard input. The exit status is 0 if all is fine,\n"
          "1 if the input has faults, and 2 for wrong usage.\n",
          stream);
}

static bool is_either(const char *word, const char *one, const char *other)
{
    return strcmp(word, one) == 0 || strcmp(word, other) == 0;
}

static int run_subcommand(Cli *cli)
{
    Spelling spelling = {.word = cli->argv[0]};
    for (const Subcommand *const *each = SUBCOMMANDS; *each; each++) {
        if (strcmp((*each)->name, spelling.word) == 0) {
            cli->subcommand = *each;
            return (*each)->run(cli);
        }
        spelling_consider(&spelling, (*each)->name);
    }
    spelling_consider(&spelling, "--help");
    spelling_consider(&spelling, "--version");
    unknown_word(cli, spelling.word[0] == '-' ? "option" : "command", &spelling);
}

static int dispatch(Cli *cli)
{
    if (cli->argc <= 0) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    const char *word = cli->argv[0];
    if (strcmp(word, "help") == 0 && cli->argc == 2) {
        cli->argv[0] = cli->argv[1];
        cli->argv[1] = "--help";
        return run_subcommand(cli);
    }
    if (is_either(word, "--help", "-h") || strcmp(word, "help") == 0)
        print_overview(stdout);
    else if (is_either(word, "--version", "-V"))
        puts("solder " SOLDER_VERSION);
    else
        return run_subcommand(cli);
    return STATUS_FINE;
}

static void do_nothing(int number)
{
    (void)number;
}

/* A write past the limit on file sizes should fail, and be reported like any other. Unlike ignoring
 * the signal, a handler is not passed on to the programs that this one starts. */
static void survive_large_files(void)
{
    struct sigaction inherited;
    if (sigaction(SIGXFSZ, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing}, NULL);
}

int main(int argc, char **argv)
{
    survive_large_files();
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

    Arena arena = {.exhausted = out_of_memory};
    Diagnostics diagnostics = {.arena = &arena};
    Cli cli = {&arena, &diagnostics, .argc = argc - 1, .argv = argv + 1};
    leave(&cli, dispatch(&cli));
}
