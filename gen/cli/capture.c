#include "gen/cli/cli.h"
#include "gen/tools/preload/wrap.h"
#include "gen/tools/system/files.h"
#include "grammar/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The program may change its working folder. */
static bool choose_folder(Cli *cli, SharedState *shared, const char *folder)
{
    if (make_folders(cli->arena, folder, 0777) && realpath(folder, shared->folder) &&
        access(folder, W_OK | X_OK) == 0)
        return true;
    report_error(cli->diagnostics, NOWHERE, "cannot write in %s: %s", folder, strerror(errno));
    return false;
}

static void print_count(const SharedState *shared, const char *folder)
{
    const unsigned long long saved = shared->saved, before = shared->saved_before;
    fprintf(stderr, "solder: saved %llu graph%s in %s", saved, plural(saved), folder);
    if (before > 0)
        fprintf(stderr, "; %llu %s there already", before, before == 1 ? "was" : "were");
    fputc('\n', stderr);
}

static int run(Cli *cli)
{
    const char *folder = NULL;
    const Option options[] = {
        {"output", "DIR", "the folder to save in (required)", 'o', .text = &folder},
        {0},
    };
    const PathList command = parse_arguments(cli, options);
    if (!folder)
        usage_error(cli, "capture needs a folder to save in: -o DIR");

    SharedMapping mapping;
    const char *module = find_preload_part(cli->diagnostics, "solder-capture.so");
    if (!module || !shared_state_open(cli->diagnostics, module, 0, &mapping) ||
        !choose_folder(cli, mapping.shared, folder))
        return STATUS_FAULTS;
    const Ending ending = run_wrapped(cli->diagnostics, &mapping, &command);
    if (mapping.shared->reached)
        print_count(mapping.shared, folder);
    cli->fatal_signal = ending.signal;
    return ending.status;
}

const Subcommand CAPTURE_SUBCOMMAND = {
    .name = "capture",
    .summary = "save the graphs that a ggml program computes",
    .operands = "-o DIR -- COMMAND...",
    .fewest = 1,
    .most = ANY_NUMBER,
    .details =
        "Runs an unmodified program that links ggml dynamically, and saves each distinct graph\n"
        "once, numbered in the order of its first run. No weights or other data are saved.\n"
        "The exit status is the program's.\n",
    .example = "solder capture -o graphs -- llama-completion -m model.gguf -p Hello -n 2",
    .run = run,
};
