#include "gen/cli/cli.h"
#include "gen/tools/lsp/server.h"
#include "gen/tools/system/home.h"

static int run(Cli *cli)
{
    PathList folders = {0};
    bool stdio = false;
    const Option options[] = {
        INCLUDE_OPTION(&folders),
        {"stdio", NULL, "changes nothing; some clients pass it", .flag = &stdio},
        {0},
    };
    parse_arguments(cli, options);
    APPEND(cli->arena, &folders, home_path(cli->arena, HOME_RULES));
    return serve_editor(stdin, stdout, &folders, cli->arena->exhausted) ? STATUS_FINE
                                                                        : STATUS_FAULTS;
}

const Subcommand LSP_SUBCOMMAND = {
    .name = "lsp",
    .summary = "serve an editor, as a language server",
    .operands = "",
    .details =
        "Speaks the Language Server Protocol on the standard input and output: diagnostics as\n"
        "you type, completion, hover, go to definition and formatting. An editor starts it.\n"
        "The files for VS Code, Vim and Neovim are installed in share/solder/editors.\n",
    .example = "solder lsp -I my/tables",
    .run = run,
};
