#include "gen/cli/cli.h"
#include "gen/tools/system/files.h"
#include "grammar/format.h"

#include <string.h>

/* Line ends and byte-order marks belong to the checkout, so they are no fault of the file. */
static void check_file(Cli *cli, const Source *source, const char *formatted)
{
    uint32_t same = 0;
    while (formatted[same] && formatted[same] == source->text[same])
        same++;
    if (formatted[same] == source->text[same])
        return;
    report_error(cli->diagnostics, (Span){source, same, same},
                 "this file is not formatted; run solder fmt on it");
}

static void format_file(Cli *cli, const char *path, bool check)
{
    const char *cause;
    const Source *source = source_read(cli->arena, path, &cause);
    if (!source) {
        report_error(cli->diagnostics, NOWHERE, "cannot read %s: %s", path, cause);
        return;
    }
    const char *formatted = format_source(cli->diagnostics, source);
    if (!formatted)
        return;

    if (check)
        check_file(cli, source, formatted);
    else if (strcmp(path, "-") == 0)
        fputs(formatted, stdout);
    else if (strcmp(formatted, source->text) != 0)
        write_files(cli->diagnostics, &(TextFile){path, formatted}, 1);
}

static int run(Cli *cli)
{
    bool check = false;
    const Option options[] = {
        {"check", NULL, "change nothing, and fail if a file is not formatted", .flag = &check},
        {0},
    };
    const PathList operands = parse_arguments(cli, options);
    const PathList paths = expand_folders(cli->diagnostics, &operands);
    for (size_t i = 0; i < paths.count; i++)
        format_file(cli, paths.at[i], check);
    return cli->diagnostics->errors ? STATUS_FAULTS : STATUS_FINE;
}

const Subcommand FMT_SUBCOMMAND = {
    .name = "fmt",
    .summary = "lay rule files out in the standard way",
    .operands = "RULES...",
    .fewest = 1,
    .most = ANY_NUMBER,
    .details = "Rewrites rule files, or folders of them, in place; - goes to the standard output.\n"
               "Only white space changes. A file with a syntax error is left alone.\n",
    .example = "solder fmt --check rules",
    .run = run,
};
