/* Reads a subcommand's arguments, and writes its --help, from one table of options. */
#include "gen/cli/cli.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>

/* What getopt_long() returns for an operand, and for the first long option. */
enum { OPERAND = 1, FIRST_LONG = 256 };

typedef struct {
    LIST(Option) options;
    struct option *longs;
    const char *letters;
} OptionTable;

static OptionTable tabulate(Arena *arena, const Option *options, const Option *more)
{
    /* Operands come back in order, and getopt_long() prints nothing itself. */
    OptionTable table = {.letters = "-:"};
    for (const Option *option = options; option->name; option++)
        APPEND(arena, &table.options, *option);
    for (const Option *option = more; option->name; option++)
        APPEND(arena, &table.options, *option);

    table.longs = arena_alloc(arena, table.options.count + 1, sizeof *table.longs);
    for (size_t i = 0; i < table.options.count; i++) {
        const Option *option = &table.options.at[i];
        table.longs[i] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            FIRST_LONG + (int)i};
        if (option->letter)
            table.letters = arena_format(arena, "%s%c%s", table.letters, option->letter,
                                         option->value ? ":" : "");
    }
    return table;
}

static const Option *find_option(const OptionTable *table, int code)
{
    for (size_t i = 0; i < table->options.count; i++)
        if (table->options.at[i].letter == code || FIRST_LONG + (int)i == code)
            return &table->options.at[i];
    return NULL;
}

_Noreturn static void print_help(Cli *cli, const OptionTable *table)
{
    const Subcommand *subcommand = cli->subcommand;
    printf("Usage: solder %s [OPTION]...%s%s\n\n%s\nOptions:\n", subcommand->name,
           *subcommand->operands ? " " : "", subcommand->operands, subcommand->details);
    for (size_t i = 0; i < table->options.count; i++) {
        const Option *option = &table->options.at[i];
        const char *letter = option->letter ? arena_format(cli->arena, "-%c,", option->letter) : "";
        const char *name =
            arena_format(cli->arena, "%s %s", option->name, option->value ? option->value : "");
        printf("  %3s --%-14s %s\n", letter, name, option->help);
    }
    printf("\nExample:\n  %s\n", subcommand->example);
    leave(cli, STATUS_FINE);
}

_Noreturn static void refuse_option(Cli *cli, const OptionTable *table)
{
    const Option *known = optopt ? find_option(table, optopt) : NULL;
    if (known && known->value)
        usage_error(cli, "--%s needs a value, %s", known->name, known->value);
    if (known)
        usage_error(cli, "--%s takes no value", known->name);

    const char *written = cli->argv[optind - 1];
    Spelling spelling = {.word = optopt ? arena_format(cli->arena, "-%c", optopt)
                                        : arena_text(cli->arena, written, strcspn(written, "="))};
    for (size_t i = 0; i < table->options.count; i++)
        spelling_consider(&spelling, arena_format(cli->arena, "--%s", table->options.at[i].name));
    unknown_word(cli, "option", &spelling);
}

static Count read_count(Cli *cli, const Option *option, const char *text)
{
    errno = 0;
    const uintmax_t value = strtoumax(text, NULL, 10);
    if (!*text || text[strspn(text, "0123456789")])
        usage_error(cli, "--%s needs a whole number, not '%s'", option->name, text);
    if (errno == ERANGE || value != (size_t)value)
        usage_error(cli, "--%s %s is too large", option->name, text);
    return (Count){true, (size_t)value};
}

static void store(Cli *cli, const Option *option, const char *value)
{
    if (option->flag)
        *option->flag = true;
    else if (option->count)
        *option->count = read_count(cli, option, value);
    else if (!*value)
        usage_error(cli, "--%s needs a value, %s", option->name, option->value);
    else if (option->list)
        APPEND(cli->arena, option->list, value);
    else
        *option->text = value;
}

static size_t count_dashes(const PathList *paths)
{
    size_t count = 0;
    for (size_t i = 0; paths && i < paths->count; i++)
        count += strcmp(paths->at[i], "-") == 0;
    return count;
}

static void check_operands(Cli *cli, const Option *options, const PathList *operands)
{
    const Subcommand *subcommand = cli->subcommand;
    if (operands->count < subcommand->fewest)
        usage_error(cli, "%s needs %s", subcommand->name, subcommand->operands);
    if (operands->count > subcommand->most)
        usage_error(cli, "unexpected argument '%s'", operands->at[subcommand->most]);

    size_t dashes = count_dashes(operands);
    for (const Option *option = options; option->name; option++)
        dashes += count_dashes(option->list);
    if (dashes > 1)
        usage_error(cli, "only one file can be '-', the standard input");
}

PathList parse_arguments(Cli *cli, const Option *options)
{
    bool help = false;
    PathList operands = {0};
    const Option more[] = {
        {"rules", "PATH", "one more of the RULES: a file, a folder or built-in", .list = &operands},
        {"help", NULL, "show this", 'h', .flag = &help},
        {0},
    };
    const OptionTable table = tabulate(cli->arena, options, more + !cli->subcommand->compiles);

    for (int code;
         (code = getopt_long(cli->argc, cli->argv, table.letters, table.longs, NULL)) > 0;) {
        const Option *option = find_option(&table, code);
        if (code == OPERAND)
            APPEND(cli->arena, &operands, optarg);
        else if (option)
            store(cli, option, optarg);
        else
            refuse_option(cli, &table);
        if (help)
            print_help(cli, &table);
    }
    for (int i = optind; i < cli->argc; i++) /* those after `--` */
        APPEND(cli->arena, &operands, cli->argv[i]);
    check_operands(cli, options, &operands);
    return operands;
}
