#include "tests/compat/host/output.h"
#include "tests/install/installed.h"

/* pkg-config escapes the space in the prefix, and xargs undoes that. */
#define BUILD_HOST(flags)                                              \
    "solder gen \"$tests/compat/host/toy.solder\" --prefix toy -o .\n" \
    "pkg-config --cflags --libs solder-json " flags " |\n"             \
    "    xargs cc -I. -o host \"$tests/compat/host/main.c\" toy*.c"

TEST(pkg_config_links_the_shared_libraries_by_version)
{
    assert_contains(
        output_of(use(FROM_TARBALL, BUILD_HOST("") "\nLD_LIBRARY_PATH=$prefix/lib ./host")),
        HOST_OUTPUT);
    assert_contains(output_of(use(FROM_TARBALL, "readelf --dynamic host")), "[libsolder.so.0]");
}
END_TEST

TEST(pkg_config_links_the_archives)
{
    assert_contains(output_of(use(FROM_CLONE, BUILD_HOST("--static") " -static\n./host")),
                    HOST_OUTPUT);
}
END_TEST

TEST(pkg_config_links_generated_tests)
{
    const char *script = "solder gen \"$tests/install/own.solder\" --tests -o .\n"
                         "pkg-config --cflags --libs solder-testing |\n"
                         "    xargs cc fusion.c fusion-tests.c\n"
                         "./a.out";
    assert_contains(output_of(use(FROM_CLONE, script)), " passed, 0 failed");
}
END_TEST

TEST_EACH(an_outside_cmake_project_builds_and_follows_its_rules, INSTALLATIONS)
{
    output_of(use(_i, "cp -r \"$tests\"/{install/project/*,compat/host,examples/own_ir} .\n"
                      "cmake -B out -DCMAKE_PREFIX_PATH=\"$prefix\"\n"
                      "cmake --build out --parallel 2"));
    assert_contains(output_of(use(_i, "out/host-shared")), HOST_OUTPUT);
    assert_contains(output_of(use(_i, "out/host-static")), HOST_OUTPUT);
    assert_contains(output_of(use(_i, "out/calc")), "multiply_add\n");
    ck_assert_ptr_null(strstr(output_of(use(_i, "cmake --build out")), "Turning rules"));

    output_of(use(_i, "sed -i 's/x [*] factor/x + factor/' host/toy.solder\n"
                      "cmake --build out --target host-shared"));
    assert_contains(output_of(use(_i, "out/host-shared")), "result 15 17 19\n");
}
END_TEST
