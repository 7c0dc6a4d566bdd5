#include "gen/cli/cli.h"
#include "gen/tests/suite.h"
#include "gen/tools/files.h"
#include "gen/tools/home.h"
#include "gen/tools/standalone/standalone.h"
#include "gen/tools/stubs.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

/* It starts file names as well as C names. */
static void check_prefix(Cli *cli, const char *prefix)
{
    bool valid = isalpha((unsigned char)prefix[0]);
    for (const char *c = prefix; *c; c++)
        valid = valid && (isalnum((unsigned char)*c) || *c == '_');
    if (!valid)
        usage_error(cli, "--prefix must be a C name that starts with a letter, not '%s'", prefix);
}

static TextFile in_folder(Arena *arena, const char *folder, GeneratedFile file)
{
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    return (TextFile){arena_format(arena, "%s%s%s", folder, slash, file.name), file.text};
}

static int check_output(Cli *cli, const TextFileList *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (!file_is_current(files->at[i]))
            report_error(cli->diagnostics, whole_file(cli->arena, files->at[i].path),
                         "this file is %s; run solder gen without --check",
                         access(files->at[i].path, F_OK) == 0 ? "stale" : "missing");
    return cli->diagnostics->errors ? STATUS_FAULTS : STATUS_FINE;
}

static int write_output(Cli *cli, const char *folder, const TextFileList *files)
{
    if (!make_folders(cli->arena, folder, 0777)) {
        report_error(cli->diagnostics, NOWHERE, "cannot make %s: %s", folder, strerror(errno));
        return STATUS_FAULTS;
    }
    return write_files(cli->diagnostics, files->at, files->count) ? STATUS_FINE : STATUS_FAULTS;
}

static bool add_cuda_files(Cli *cli, const Generated *generated, const char *folder,
                           TextFileList *files)
{
    const GeneratedCuda *cuda = generate_cuda(cli->diagnostics, generated);
    if (cuda) {
        APPEND(cli->arena, files, in_folder(cli->arena, folder, cuda->kernels));
        APPEND(cli->arena, files, in_folder(cli->arena, folder, cuda->ops));
    }
    return cuda;
}

static int run(Cli *cli)
{
    GenerateOptions settings = {.prefix = DEFAULT_PREFIX};
    PathList folders = {0};
    const char *output = NULL, *target = NULL;
    bool check = false, stubs = false, tests = false, standalone = false, with_ggml = false;
    const Option options[] = {
        {"output", "DIR", "the folder to write in (required)", 'o', .text = &output},
        {"prefix", "NAME", "starts the names of the files and all in them (" DEFAULT_PREFIX ")",
         .text = &settings.prefix},
        INCLUDE_OPTION(&folders),
        {"target", "NAME", "write the kernels for cpu, the default, or for cuda", .text = &target},
        {"standalone", NULL, "put the kernels and the planning runtime in NAME.c and NAME.h too",
         .flag = &standalone},
        {"with-ggml", NULL, "with --standalone: also the calls of <solder/ggml.h>",
         .flag = &with_ggml},
        {"check", NULL, "write nothing, and fail if the files in DIR are stale", .flag = &check},
        {"line", NULL, "point compilers and debuggers at the rules, with #line",
         .flag = &settings.line_directives},
        {"trace", NULL, "make each early exit report what had matched, as explain needs",
         .flag = &settings.traced},
        {"stubs", NULL, "also write stand-ins for the externs, in NAME-stubs.c", .flag = &stubs},
        {"tests", NULL, "also write the test blocks as a Check program, in NAME-tests.c",
         .flag = &tests},
        {0},
    };
    const PathList paths = parse_arguments(cli, options);
    if (!output)
        usage_error(cli, "gen needs a folder to write in: -o DIR");
    if (with_ggml && !standalone)
        usage_error(cli, "--with-ggml needs --standalone");
    if (tests && standalone)
        usage_error(cli, "--tests needs the whole runtime, which --standalone leaves out");
    const bool cuda = names_cuda(cli, "target", target);
    if (cuda && standalone)
        usage_error(cli, "--target cuda needs the whole runtime, which --standalone leaves out");
    check_prefix(cli, settings.prefix);

    const Library *library = load_with_installed(cli->diagnostics, &paths, &folders);
    const Generated *generated = library ? generate(cli->diagnostics, library, &settings) : NULL;
    const ExampleList *examples =
        library && tests ? check_examples(cli->diagnostics, library) : NULL;
    if (!generated || (tests && !examples))
        return STATUS_FAULTS;

    TextFileList files = {0};
    Standalone pair = {generated->header, generated->source};
    if (standalone && !make_standalone(cli->diagnostics, generated, with_ggml, &pair))
        return STATUS_FAULTS;
    APPEND(cli->arena, &files, in_folder(cli->arena, output, pair.header));
    APPEND(cli->arena, &files, in_folder(cli->arena, output, pair.source));
    if (cuda && !add_cuda_files(cli, generated, output, &files))
        return STATUS_FAULTS;
    if (!cuda && !standalone)
        APPEND(cli->arena, &files, in_folder(cli->arena, output, generated->kernels));
    if (stubs)
        APPEND(cli->arena, &files,
               in_folder(cli->arena, output, generate_stubs(cli->arena, generated)));
    if (tests)
        APPEND(cli->arena, &files,
               in_folder(cli->arena, output, generate_tests(cli->arena, generated, examples)));
    return check ? check_output(cli, &files) : write_output(cli, output, &files);
}

const Subcommand GEN_SUBCOMMAND = {
    .name = "gen",
    .summary = "turn rules into C",
    .operands = "RULES... -o DIR",
    .fewest = 1,
    .most = ANY_NUMBER,
    .details =
        "Writes the matchers to DIR/NAME.c, the kernels' argument structs to DIR/NAME.h, and the\n"
        "kernels that rules ask for with `generate` to DIR/NAME_kernels.c. For cuda they go to\n"
        "DIR/NAME_kernels.cu, and those of single ops to DIR/NAME_ops.cu.\n"
        "RULES are rule files, or folders of them. A file that would not change is left alone.\n",
    .example = "solder gen norm.solder -o generated --prefix my",
    .run = run,
};
