#include "tests/support/command.h"

TEST(the_example_runs_its_kernel_and_leaves_the_rest_to_ggml)
{
    const Setup setup = {.program = BUILD_DIR "/examples/ggml/main"};
    ck_assert_str_eq(output_of(SOLDER_WITH(setup, NULL)), "neg\nrms_mul\n-1 2 -3 4\n");
}
END_TEST

#define GGML BUILD_DIR "/tests/ggml"

/* Those that ggml builds itself with. */
#define WARNINGS                                                                         \
    "-Wall -Wextra -Wpedantic -Wcast-qual -Wshadow -Wstrict-prototypes -Wpointer-arith " \
    "-Wmissing-prototypes -Wdouble-promotion -Werror"

static const char *shell(const char *script)
{
    return output_of(SOLDER_WITH((Setup){.program = "/bin/sh"}, "-c", script));
}

static const char *backend_files(const char *rules)
{
    output_of(SOLDER("gen", rules, "--backend", "--prefix", "my", "-o", scratch_path("my")));
    return scratch_path("my");
}

TEST(the_example_does_the_same_with_a_backends_own_files_which_export_only_the_prefix)
{
    const char *my = backend_files("tests/examples/ggml/my.solder");
    ck_assert_str_eq(
        shell(TEXT("G=$(realpath " GGML ") M=$PWD/tests/examples/ggml/main.c; cd '%s' && "
                   "cc -std=c11 " WARNINGS " -isystem $G/include -c *.c && "
                   "! nm -gj --defined-only *.o | grep -v '^my\\|^$' && "
                   "cc -I. -I$G/include $M *.o -L$G/lib -Wl,-rpath,$G/lib -lggml-cpu "
                   "-lggml-base -lm && ./a.out",
                   my)),
        "neg\nrms_mul\n-1 2 -3 4\n");
}
END_TEST

TEST(the_rules_for_ggmls_cuda_backend_pass_their_tests)
{
    assert_contains(SOLDER("test", "tests/examples/cuda_backend/cuda.solder").out, ", 0 failed");
}
END_TEST

/* The second has scratch, and so more of the runtime. */
TEST_EACH(a_backends_files_have_none_of_ggmls_warnings, 2)
{
    const char *rules =
        _i == 0 ? "tests/examples/cuda_backend/cuda.solder"
                : scratch_file("s.solder", "use ggml rule r { y = neg(x) scratch s = f32[4] "
                                           "emit a(in x, out s) emit b(in x, in s, out y) }");
    shell(TEXT("G=$(realpath " GGML "); cd '%s' && for cc in gcc clang; do "
               "$cc -std=c11 " WARNINGS
               " -Wno-unused-function -isystem $G/include -fsyntax-only *.c || exit; done && "
               "c++ -std=c++17 -Wall -Wextra -Wpedantic -Wcast-qual -Wextra-semi -Werror "
               "-fsyntax-only -xc++ my.h",
               backend_files(rules)));
}
END_TEST
