#include "gen/tools/check/check.h"

#include "gen/cli/cli.h"
#include "gen/examples/example.h"
#include "gen/generate.h"
#include "gen/tools/plan/phrases.h"
#include "gen/tools/system/home.h"

static int run(Cli *cli)
{
    PathList folders = {0};
    const Option options[] = {INCLUDE_OPTION(&folders), {0}};
    const PathList paths = parse_arguments(cli, options);
    const Library *library = load_with_installed(cli->diagnostics, &paths, &folders);
    if (!library)
        return STATUS_FAULTS;
    flush_diagnostics(cli); /* a rule that replaces the library's is no finding */
    const Generated *generated = generate(cli->diagnostics, library, &(GenerateOptions){0});
    if (!check_examples(cli->diagnostics, library) || !generated)
        return STATUS_FAULTS;

    const bool compared_all = check_intent(cli->diagnostics, library, generated->program);
    const bool found = cli->diagnostics->all.count > 0;
    if (!compared_all)
        report_warning(cli->diagnostics, NOWHERE,
                       "too many rules are alike to compare them all; check fewer files at once");
    if (found)
        return STATUS_FAULTS;
    const size_t count = generated->program->rules.count;
    printf("%zu rule%s, nothing found\n", count, plural(count));
    return STATUS_FINE;
}

const Subcommand CHECK_SUBCOMMAND = {
    .name = "check",
    .summary = "find rules that compile but cannot do what was meant",
    .operands = "RULES...",
    .fewest = 1,
    .most = ANY_NUMBER,
    .compiles = true,
    .details = "Finds a rule that can never win, two rules that tie, a condition that is always\n"
               "false, an unused name, and an inner view whose shape nothing constrains.\n"
               "Exits with 1 if it finds any. It needs no graph and no C compiler.\n",
    .example = "solder check rules/",
    .run = run,
};
