#include "tests/install/installed.h"

#include <limits.h>
#include <stdlib.h>

/* Runs a subcommand on a program that uses llama.cpp, and returns its report. */
static const char *wrap_llama(int installation, const char *subcommand)
{
    char programs[PATH_MAX];
    ck_assert_ptr_nonnull(realpath(BUILD_DIR "/tests/llama", programs));
    setenv("programs", programs, true);
    return output_of(
        use(installation, TEXT("\"$programs/random_model\" dense f32 model.gguf\n"
                               "solder %s -- \"$programs/logits\" model.gguf one logits 2>&1",
                               subcommand)));
}

TEST_EACH(it_captures_llama_cpp, INSTALLATIONS)
{
    wrap_llama(_i, "capture -o graphs");
    assert_contains(output_of(use(_i, "set -- graphs/*; solder plan \"$1\"")),
                    " commands, verified");
}
END_TEST

TEST_EACH(it_runs_llama_cpp_on_a_users_rules, INSTALLATIONS)
{
    const char *report =
        wrap_llama(_i, "run --verify --force --rules \"$tests/install/own.solder\"");
    assert_contains(report, "my_norm");
    assert_contains(report, ", verified");
}
END_TEST

TEST_EACH(a_users_kernels_find_ggml, INSTALLATIONS)
{
    scratch_file("kernels.c", "#include <ggml.h>\n#include <solder/kernel.h>\n"
                              "const solder_cpu_kernel solder_kernels[] = {{0}};\n");
    const char *script = "solder test \"$tests/install/own.solder\" --kernels kernels.c";
    const char *report = output_of(use(_i, script));
    assert_contains(report, " passed, 0 failed");
    ck_assert_ptr_null(strstr(report, "matching only"));
}
END_TEST

TEST(a_ggml_in_the_source_is_copied_and_another_is_linked)
{
    const char *script = "stat --format=%F \"$prefix/lib/solder/ggml\"";
    ck_assert_str_eq(output_of(use(FROM_TARBALL, script)), "directory\n");
    ck_assert_str_eq(output_of(use(FROM_CLONE, script)), "symbolic link\n");
}
END_TEST

TEST(a_backend_links_the_shared_library)
{
    const char *script =
        "ggml=$prefix/lib/solder/ggml; export LD_LIBRARY_PATH=$prefix/lib:$ggml/lib\n"
        "solder gen \"$tests/examples/ggml/my.solder\" --prefix my -o .\n"
        "pkg-config --cflags --libs solder-ggml | xargs cc -I. -include solder/ggml.h \\\n"
        "    \"$tests/examples/ggml/main.c\" my.c -I\"$ggml/include\" -L\"$ggml/lib\" \\\n"
        "    -lggml-cpu -lggml-base\n"
        "./a.out";
    assert_contains(output_of(use(FROM_CLONE, script)), "rms_mul");
}
END_TEST

TEST(a_copied_ggml_brings_the_libraries_that_it_needs)
{
    const char *script = "ldd \"$prefix\"/lib/solder/ggml/lib/libggml-cpu.so.? | grep solder/ggml/ "
                         "| cut -d' ' -f1 | sort";
    const char *of_original = output_of(use(FROM_CLONE, script));
    assert_contains(of_original, "libggml-base");
    ck_assert_str_eq(output_of(use(FROM_TARBALL, script)), of_original);
}
END_TEST
