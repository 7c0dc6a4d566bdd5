/* What every subcommand shares. To add one, define a Subcommand in a file of its own, and give it
 * a row in subcommands.c. */
#ifndef GEN_CLI_CLI_H
#define GEN_CLI_CLI_H

#include "gen/check/load.h"

enum { STATUS_FINE = 0, STATUS_FAULTS = 1, STATUS_USAGE = 2 };

typedef struct Subcommand Subcommand;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics; /* printed on the way out */
    const Subcommand *subcommand;
    int argc; /* from the subcommand's name on */
    char **argv;
    bool warned_of_release; /* of one that is newer than the op table */
    int fatal_signal;       /* if not 0, the command leaves by dying of it */
} Cli;

#define ANY_NUMBER SIZE_MAX

struct Subcommand {
    const char *name;
    const char *summary;  /* one short line, for the list of subcommands */
    const char *operands; /* as the usage line shows them: "GRAPH PLAN" */
    size_t fewest, most;  /* operands */
    bool compiles;        /* its operands are rules to compile, which --rules may name too */
    const char *details;  /* for --help; each line ends in a newline */
    const char *example;
    int (*run)(Cli *cli); /* returns the exit status */
};

/* Ends in NULL. The boot compiler has a list of its own. */
extern const Subcommand *const SUBCOMMANDS[];

typedef struct {
    bool given;
    size_t value;
} Count;

/* One of the four pointers says what kind of option it is, and where its value goes. */
typedef struct {
    const char *name;  /* "rules", for --rules */
    const char *value; /* as --help shows it: "PATH"; NULL for a flag */
    const char *help;
    char letter; /* or 0 */
    bool *flag;
    const char **text;
    PathList *list; /* it may be repeated */
    Count *count;
} Option;

/* clang-format off */
#define INCLUDE_OPTION(folders) \
    {"include", "DIR", "also look here for the files that 'use' names", 'I', .list = (folders)}
/* clang-format on */

/* Fills in the options, whose list ends in {0}, and returns the operands. Does not return after
 * --help or a mistake. */
PathList parse_arguments(Cli *cli, const Option *options);

_Noreturn void usage_error(Cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same, for a word that is not among those that `spelling` has considered. */
_Noreturn void unknown_word(Cli *cli, const char *what, const Spelling *spelling);

/* Prints the diagnostics so far, and forgets them. Call it before long or noisy work. */
void flush_diagnostics(Cli *cli);

/* Whether a stream is a terminal that wants color. */
bool wants_color(FILE *stream);

/* Prints the diagnostics and exits. An error among them, or in writing the output, is a fault. */
_Noreturn void leave(Cli *cli, int status);

#endif
