#include "gen/cli/cli.h"
#include "gen/tools/ops/describe.h"
#include "gen/tools/system/home.h"
#include "grammar/text.h"

#include <string.h>

static void print_lines(Arena *arena, const char *text)
{
    for (size_t length; *text; text += length + 1) {
        length = strcspn(text, "\n");
        print_text(stdout, arena_text(arena, text, length));
        putchar('\n');
    }
}

static const Op *find_op(Cli *cli, const OpTable *table, const char *name)
{
    const Op *op = table_find_op(table, name);
    if (op)
        return op;
    Spelling spelling = {.word = name};
    table_suggest_ops(table, &spelling);
    unknown_word(cli, "op", &spelling);
}

static int run(Cli *cli)
{
    PathList paths = {0}, folders = {0};
    const Option options[] = {
        {"rules", "PATH", "list the op table that these rules use", .list = &paths},
        INCLUDE_OPTION(&folders),
        {0},
    };
    const PathList names = parse_arguments(cli, options);
    if (paths.count == 0)
        APPEND(cli->arena, &paths, BUILT_IN);
    const Library *library = load_with_installed(cli->diagnostics, &paths, &folders);
    if (!library)
        return STATUS_FAULTS;

    const char *text = "";
    for (size_t i = 0; i < names.count; i++)
        text = arena_format(cli->arena, "%s%s%s", text, i ? "\n" : "",
                            describe_op(cli->arena, find_op(cli, library->table, names.at[i])));
    print_lines(cli->arena, text);
    if (names.count == 0)
        print_op_table(stdout, cli->arena, library->table);
    return STATUS_FINE;
}

const Subcommand OPS_SUBCOMMAND = {
    .name = "ops",
    .summary = "list the ops, with their operands and attributes",
    .operands = "[OP]...",
    .most = ANY_NUMBER,
    .details =
        "Lists the op table, or tells all about some of its ops. The column `use` says what a\n"
        "rule can do with an op: generate its kernel, emit a kernel of yours, see through it\n"
        "as a view, have it as context, or none of these.\n",
    .example = "solder ops rope soft_max",
    .run = run,
};
