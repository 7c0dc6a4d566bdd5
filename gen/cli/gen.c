#include "gen/cli/cli.h"
#include "gen/examples/suite.h"
#include "gen/target/target.h"
#include "gen/tools/compile/spirv.h"
#include "gen/tools/compile/stubs.h"
#include "gen/tools/gen/backend.h"
#include "gen/tools/gen/standalone.h"
#include "gen/tools/system/files.h"
#include "gen/tools/system/home.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    PathList paths, folders;
    const char *output;
    GenerateOptions settings;
    const Target *target;
    bool standalone, with_ggml, with_ops, stubs, tests, check;
} Request;

/* It starts file names as well as C names. */
static void check_prefix(Cli *cli, const char *prefix)
{
    bool valid = isalpha((unsigned char)prefix[0]);
    for (const char *c = prefix; *c; c++)
        valid = valid && (isalnum((unsigned char)*c) || *c == '_');
    if (!valid)
        usage_error(cli, "--prefix must be a C name that starts with a letter, not '%s'", prefix);
}

static void add_file(Cli *cli, const Request *request, BinaryFileList *files, GeneratedFile file)
{
    const char *folder = request->output, *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    const char *path = arena_format(cli->arena, "%s%s%s", folder, slash, file.name);
    APPEND(cli->arena, files, as_binary((TextFile){path, file.text}));
}

static int check_output(Cli *cli, const BinaryFileList *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (!binary_file_is_current(files->at[i]))
            report_error(cli->diagnostics, whole_file(cli->arena, files->at[i].path),
                         "this file is %s; run solder gen without --check",
                         access(files->at[i].path, F_OK) == 0 ? "stale" : "missing");
    return cli->diagnostics->errors ? STATUS_FAULTS : STATUS_FINE;
}

static int write_output(Cli *cli, const char *folder, const BinaryFileList *files)
{
    if (!make_folders(cli->arena, folder, 0777)) {
        report_error(cli->diagnostics, NOWHERE, "cannot make %s: %s", folder, strerror(errno));
        return STATUS_FAULTS;
    }
    return write_binary_files(cli->diagnostics, files->at, files->count) ? STATUS_FINE
                                                                         : STATUS_FAULTS;
}

static bool add_backend_files(Cli *cli, const Request *request, const Generated *generated,
                              BinaryFileList *files)
{
    GeneratedFileList written = {0};
    if (!make_backend_files(cli->diagnostics, generated, &written))
        return false;
    for (size_t i = 0; i < written.count; i++)
        add_file(cli, request, files, written.at[i]);
    return true;
}

static bool add_sources(Cli *cli, const Request *request, const Generated *generated,
                        BinaryFileList *files)
{
    if (request->settings.for_backend)
        return add_backend_files(cli, request, generated, files);
    Standalone pair = {generated->header, generated->source};
    if (request->standalone &&
        !make_standalone(cli->diagnostics, generated, request->with_ggml, &pair))
        return false;
    add_file(cli, request, files, pair.header);
    add_file(cli, request, files, pair.source);
    GeneratedFileList kernels = {0};
    if (!request->standalone &&
        !request->target->write_files(cli->diagnostics, generated, &kernels))
        return false;
    if (request->with_ops &&
        !request->target->write_op_files(cli->diagnostics, generated, &kernels))
        return false;
    for (size_t i = 0; i < kernels.count; i++)
        add_file(cli, request, files, kernels.at[i]);
    return add_spirv_files(cli->diagnostics, files);
}

static const Target *find_target(Cli *cli, const char *name)
{
    const char *known = TARGETS[0].name;
    for (const Target *target = TARGETS; target->name; target++) {
        if (!name || strcmp(target->name, name) == 0)
            return target;
        if (target > TARGETS)
            known = arena_format(cli->arena, "%s%s%s", known, target[1].name ? ", " : " or ",
                                 target->name);
    }
    usage_error(cli, "--target is %s, not '%s'", known, name);
}

static Request read_request(Cli *cli)
{
    Request request = {.settings.prefix = DEFAULT_PREFIX};
    const char *target = NULL;
    const Option options[] = {
        {"output", "DIR", "the folder to write in (required)", 'o', .text = &request.output},
        {"prefix", "NAME", "starts the names of the files and all in them (" DEFAULT_PREFIX ")",
         .text = &request.settings.prefix},
        INCLUDE_OPTION(&request.folders),
        {"target", "NAME", "write the kernels for cpu, the default, or for cuda or vulkan",
         .text = &target},
        {"ops", NULL, "with --target vulkan: also write shaders for unfused nodes",
         .flag = &request.with_ops},
        {"standalone", NULL, "put the kernels and the planning runtime in NAME.c and NAME.h too",
         .flag = &request.standalone},
        {"with-ggml", NULL, "with --standalone: also the calls of <solder/ggml.h>",
         .flag = &request.with_ggml},
        {"backend", NULL, "write the files for a ggml backend's own tree, runtime included",
         .flag = &request.settings.for_backend},
        {"check", NULL, "write nothing, and fail if the files in DIR are stale",
         .flag = &request.check},
        {"line", NULL, "point compilers and debuggers at the rules, with #line",
         .flag = &request.settings.line_directives},
        {"trace", NULL, "make each early exit report what had matched, as explain needs",
         .flag = &request.settings.traced},
        {"stubs", NULL, "also write stand-ins for the externs, in NAME-stubs.c",
         .flag = &request.stubs},
        {"tests", NULL, "also write the test blocks as a Check program, in NAME-tests.c",
         .flag = &request.tests},
        {0},
    };
    request.paths = parse_arguments(cli, options);
    if (!request.output)
        usage_error(cli, "gen needs a folder to write in: -o DIR");
    if (request.settings.for_backend &&
        (request.standalone || request.tests || request.settings.traced || target))
        usage_error(cli, "--backend does not go with --standalone, --target, --tests or --trace");
    if (request.with_ggml && !request.standalone)
        usage_error(cli, "--with-ggml needs --standalone");
    if (request.tests && request.standalone)
        usage_error(cli, "--tests needs the whole runtime, which --standalone leaves out");
    request.target = find_target(cli, target);
    if (request.standalone && !request.target->stands_alone)
        usage_error(cli, "--target %s needs the whole runtime, which --standalone leaves out",
                    target);
    if (request.with_ops && !request.target->write_op_files)
        usage_error(cli, "--ops needs --target vulkan");
    check_prefix(cli, request.settings.prefix);
    return request;
}

static int run(Cli *cli)
{
    const Request request = read_request(cli);
    const Library *library =
        load_with_installed(cli->diagnostics, &request.paths, &request.folders);
    if (!library)
        return STATUS_FAULTS;
    const Generated *generated = generate(cli->diagnostics, library, &request.settings);
    const ExampleList *examples = request.tests ? check_examples(cli->diagnostics, library) : NULL;
    BinaryFileList files = {0};
    if (!generated || (request.tests && !examples) ||
        !add_sources(cli, &request, generated, &files))
        return STATUS_FAULTS;
    if (request.stubs)
        add_file(cli, &request, &files, generate_stubs(cli->arena, generated));
    if (request.tests)
        add_file(cli, &request, &files, generate_tests(cli->arena, generated, examples));
    return request.check ? check_output(cli, &files) : write_output(cli, request.output, &files);
}

const Subcommand GEN_SUBCOMMAND = {
    .name = "gen",
    .summary = "turn rules into C",
    .operands = "RULES... -o DIR",
    .fewest = 1,
    .most = ANY_NUMBER,
    .compiles = true,
    .details =
        "Writes the matchers to DIR/NAME.c, the kernels' argument structs to DIR/NAME.h, and the\n"
        "kernels that rules ask for with `generate` to DIR/NAME_kernels.c. For cuda they go to\n"
        "DIR/NAME_kernels.cu, and those of single ops to DIR/NAME_ops.cu. For vulkan each is a\n"
        "shader, DIR/NAME.*.comp, which $GLSLANG compiles, and DIR/NAME_vulkan.h describes them.\n"
        "RULES are rule files, or folders of them. A file that would not change is left alone.\n",
    .example = "solder gen norm.solder -o generated --prefix my",
    .run = run,
};
