/* .ci/layers, on a tree of one file. */
#include "tests/support/command.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static Outcome check_include(const char *file, const char *header)
{
    static const char *const TOP[] = {"grammar", "gen", "rules", "runtime"};
    for (size_t i = 0; i < COUNT_OF(TOP); i++)
        scratch_file(TEXT("%s/README.md", TOP[i]), "");
    scratch_file(file, TEXT("#include <stdio.h>\n#include %s\n", header));

    char script[PATH_MAX];
    ck_assert_ptr_nonnull(realpath(".ci/layers", script));
    return SOLDER_WITH(((Setup){.program = script, .folder = scratch_path("")}), NULL);
}

static const struct {
    const char *file, *allowed, *barred;
} CASES[] = {
    {"grammar/a.c", "\"grammar/a.h\"", "\"gen/generate.h\""},
    {"gen/match/emit/a.c", "\"gen/match/ir/a.h\"", "<solder/base.h>"},
    {"gen/match/emit/a.c", "\"grammar/a.h\"", "\"gen/tools/a.h\""},
    {"gen/tools/plan/a.c", "\"runtime/graph/a.h\"", "\"gen/cli/cli.h\""},
    {"runtime/verify/a.c", "\"runtime/graph/a.h\"", "\"runtime/plan/a.h\""},
    {"runtime/verify/a.c", "\"runtime/verify/a.h\"", "\"runtime/verify/../plan/a.h\""},
    {"gen/tools/run/plugin/a.c", "\"rules/kernels/a.h\"", "\"gen/check/a.h\""},
    {"gen/table/a.c", "\"gen/expr/a.h\"", "\"gen/check/a.h\""},
    {"runtime/host/ggml/a.c", "<ggml.h>", "\"rules/kernels/a.h\""},
    {"runtime/plan/a.c", "<solder/plan.h>", "<jansson.h>"},
    {"rules/kernels/a.c", "<ggml.h>", "\"runtime/base/a.h\""},
};

TEST_EACH(an_include_across_layers_is_named, COUNT_OF(CASES))
{
    output_of(check_include(CASES[_i].file, CASES[_i].allowed));
    assert_fails(check_include(CASES[_i].file, CASES[_i].barred), 1,
                 TEXT("%s:2: error: this folder may not include", CASES[_i].file));
}
END_TEST
