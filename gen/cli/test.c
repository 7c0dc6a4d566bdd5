#include "gen/tools/test/program.h"

#include "gen/cli/kernels.h"
#include "gen/tools/exec/upgrade.h"
#include "gen/tools/system/home.h"
#include "gen/tools/system/process.h"
#include "gen/tools/test/examples.h"

#include <unistd.h>

/* The test program takes the options that were given here, but for the first seven. */
static WordList command_line(Arena *arena, const char *program, const Option *options)
{
    WordList words = {0};
    APPEND(arena, &words, program);
    for (const Option *option = options + 7; option->name; option++) {
        const char *text = option->text ? *option->text : NULL;
        if (text || (option->flag && *option->flag))
            APPEND(arena, &words, arena_format(arena, "--%s", option->name));
        if (text)
            APPEND(arena, &words, text);
    }
    return words;
}

static int run(Cli *cli)
{
    PathList folders = {0};
    const char *filter = NULL, *junit = NULL, *kernels = NULL, *device_name = NULL, *ggml = NULL;
    bool specialized = false, written_only = false, require_coverage = false, verbose = false,
         tap = false, thorough = false;
    Count seed = {.value = 1};
    const Option options[] = {
        INCLUDE_OPTION(&folders),
        KERNELS_OPTION(&kernels),
        DEVICE_OPTION(cli, &device_name),
        SPECIALIZE_OPTION(&specialized),
        GGML_OPTION(&ggml),
        {"thorough", NULL, "repeat every trial for every test, and add harder data",
         .flag = &thorough},
        {"seed", "N", "other data for the kernels; the default is 1", .count = &seed},
        {"filter", "TEXT", "run only the tests whose names hold this text", .text = &filter},
        {"written-only", NULL, "derive no cases from the tests", .flag = &written_only},
        {"require-coverage", NULL, "fail if a rule, option or condition is untested",
         .flag = &require_coverage},
        {"verbose", NULL, "also list the tests that pass", 'v', .flag = &verbose},
        {"tap", NULL, "print the results as TAP", .flag = &tap},
        {"junit", "FILE", "also write the results as JUnit XML", .text = &junit},
        {0},
    };
    const PathList paths = parse_arguments(cli, options);
    const Device *device = find_device(cli, device_name);
    if (filter && require_coverage)
        usage_error(cli, "--require-coverage needs all the tests, so it cannot go with --filter");
    if (thorough && written_only)
        usage_error(cli, "--thorough derives more cases, so it cannot go with --written-only");

    const Library *library = load_with_installed(cli->diagnostics, &paths, &folders);
    if (!library)
        return STATUS_FAULTS;
    const Generated *generated = generate(cli->diagnostics, library, &(GenerateOptions){0});
    const ExampleList *examples = check_examples(cli->diagnostics, library);
    const char *program =
        generated && examples ? build_tests(cli->diagnostics, generated, examples) : NULL;
    if (!program)
        return STATUS_FAULTS;
    WordList words = command_line(cli->arena, program, options);
    const Library *upgraded = upgrade_released_rules(cli->arena, library, kernels);
    if (upgraded != library) {
        generated = generate(cli->diagnostics, upgraded, &(GenerateOptions){0});
        examples = check_examples(cli->diagnostics, upgraded);
    }
    if (!generated || !examples)
        return STATUS_FAULTS;
    const Effort effort = written_only ? EFFORT_WRITTEN : thorough ? EFFORT_THOROUGH : EFFORT_USUAL;
    const ExampleRun comparison = {generated,
                                   examples,
                                   filter,
                                   kernels,
                                   ggml,
                                   device,
                                   specialized,
                                   effort,
                                   seed.value,
                                   isatty(STDERR_FILENO) ? stderr : NULL,
                                   wants_color(stderr),
                                   require_coverage};
    flush_diagnostics(cli);
    if (!compare_examples(cli->diagnostics, &comparison, &words))
        return STATUS_FAULTS;
    flush_diagnostics(cli);
    const int status = run_process(cli->diagnostics, &words, stdout);
    if (status > PROCESS_KILLED)
        report_error(cli->diagnostics, NOWHERE, "the tests were ended by signal %d",
                     status - PROCESS_KILLED);
    return status == 0 ? STATUS_FINE : STATUS_FAULTS;
}

const Subcommand TEST_SUBCOMMAND = {
    .name = "test",
    .summary = "run the tests of rule files",
    .operands = "RULES...",
    .fewest = 1,
    .most = ANY_NUMBER,
    .compiles = true,
    .details =
        "Compiles the rules and their test blocks with $CC and runs them under Check. From each\n"
        "test in which a rule fires it derives more: outside readers, overwrites, a cycle,\n"
        "overlaps, and other types, layouts and attributes. It runs each rule's kernel on such\n"
        "graphs, in awkward sizes and on telling data too, against ggml and double precision.\n"
        "Then it lists what no test reached.\n",
    .example = "solder test norm.solder --filter residual --verbose",
    .run = run,
};
