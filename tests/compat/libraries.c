#include "tests/compat/host/output.h"
#include "tests/support/command.h"

#include <glob.h>
#include <string.h>

static glob_t files_like(const char *pattern)
{
    glob_t files;
    ck_assert_int_eq(glob(pattern, 0, NULL, &files), 0);
    return files;
}

TEST(each_shared_library_exports_what_its_listing_says)
{
    glob_t built = files_like(BUILD_DIR "/tests/compat/symbols/*.txt");
    for (size_t i = 0; i < built.gl_pathc; i++) {
        const char *listing = TEXT("tests/compat/symbols%s", strrchr(built.gl_pathv[i], '/'));
        const Outcome diff = SOLDER_WITH((Setup){.program = "diff"}, listing, built.gl_pathv[i]);
        ck_assert_msg(diff.status == 0, "%s differs; if it should, make update-symbols\n%.1500s",
                      listing, diff.out);
    }
    globfree(&built);
}
END_TEST

TEST(an_internal_function_is_not_exported)
{
    assert_contains(output_of(SOLDER_WITH((Setup){.program = "nm"}, BUILD_DIR "/libsolder.a")),
                    " T solder_fail\n");
    const char *exported = file_text(BUILD_DIR "/tests/compat/symbols/libsolder.txt");
    assert_contains(exported, "solder_offer\n");
    ck_assert_ptr_null(strstr(exported, "solder_fail\n"));
}
END_TEST

TEST(a_host_of_the_first_release_builds_and_runs)
{
    const Setup host = {.program = BUILD_DIR "/tests/compat/host"};
    assert_contains(output_of(SOLDER_WITH(host, NULL)), HOST_OUTPUT);
}
END_TEST

static const char *const HOST_HEADERS[] = {"base",   "graph",  "plan",  "planner", "verify",
                                           "memory", "kernel", "sched", "json",    "ggml"};

TEST_EACH(a_hosts_header_stands_alone_in_c_and_cpp_and_hides_the_tables, COUNT_OF(HOST_HEADERS))
{
    const char *text = TEXT("#include <solder/%s.h>\n"
                            "#ifdef SOLDER_ABI\n#error the tables show through\n#endif\n",
                            HOST_HEADERS[_i]);
    output_of(SOLDER_WITH(((Setup){.program = "cc", .input = text}), "-xc", "-std=c99", "-pedantic",
                          "-Wall", "-fsyntax-only", "-Iruntime/include", "-"));
    output_of(SOLDER_WITH(((Setup){.program = "c++", .input = text}), "-xc++", "-std=c++11",
                          "-pedantic", "-Wall", "-fsyntax-only", "-Iruntime/include", "-"));
}
END_TEST
