#include "tests/gen/cli/fixture.h"

#include <fcntl.h>
#include <solder/base.h>
#include <stdlib.h>
#include <unistd.h>

TEST(it_tells_its_version)
{
    ck_assert_str_eq(output_of(SOLDER("--version")), "solder " SOLDER_VERSION "\n");
}
END_TEST

TEST(every_listed_command_has_help_with_an_example)
{
    const char *overview = output_of(SOLDER("--help"));
    size_t count = 0;
    for (const char *row = overview; (row = strstr(row, "\n  ")); count++) {
        row += strlen("\n  ");
        const char *name = TEXT("%.*s", (int)strcspn(row, " "), row);
        const char *help = output_of(SOLDER(name, "--help"));
        assert_contains(help, TEXT("Usage: solder %s ", name));
        assert_contains(help, "\nExample:\n");
        assert_contains(strstr(help, "\nExample:\n"), TEXT("solder %s ", name));
        ck_assert(strcmp(output_of(SOLDER("help", name)), help) == 0);
    }
    ck_assert_uint_ge(count, 4);
}
END_TEST

static const struct {
    const char *arguments[6], *message;
} MISTAKES[] = {
    {{NULL}, "Usage: solder COMMAND"},
    {{"paln"}, "did you mean 'plan'?"},
    {{"--verison"}, "did you mean '--version'?"},
    {{"plan"}, "plan needs GRAPH"},
    {{"plan", PLAIN, "more"}, "unexpected argument 'more'"},
    {{"plan", PLAIN, "--plcaed"}, "did you mean '--placed'?"},
    {{"plan", PLAIN, "-x"}, "there is no option '-x'"},
    {{"plan", PLAIN, "--json=1"}, "--json takes no value"},
    {{"plan", PLAIN, "--rules"}, "--rules needs a value"},
    {{"plan", PLAIN, "--rules="}, "--rules needs a value"},
    {{"plan", PLAIN, "--limit", "-1"}, "--limit needs a whole number, not '-1'"},
    {{"plan", PLAIN, "--limit", "3x"}, "--limit needs a whole number"},
    {{"plan", PLAIN, "--limit", "99999999999999999999"}, "too large"},
    {{"plan", PLAIN, "--repeat", "0"}, "--repeat needs at least 1"},
    {{"plan", PLAIN, "--json", "--commands"}, "choose one"},
    {{"plan", "-", "--rules", "-"}, "only one file can be '-'"},
    {{"verify", PLAIN}, "verify needs GRAPH PLAN"},
    {{"gen", CASE_RULES}, "-o DIR"},
    {{"gen", CASE_RULES, "-o/dev/null/x", "--prefix", "../a"}, "--prefix must be a C name"},
};

TEST_EACH(wrong_usage_is_named_and_exits_with_2, COUNT_OF(MISTAKES))
{
    assert_fails(finish_command(start_command((Setup){0}, MISTAKES[_i].arguments)), 2,
                 MISTAKES[_i].message);
}
END_TEST

TEST(output_that_cannot_be_written_is_a_fault)
{
    const Setup full = {.output = "/dev/full"};
    assert_fails(SOLDER_WITH(full, "--help"), 1, "No space left");
    assert_fails(SOLDER_WITH(full, "plan", PLAIN), 1, "No space left");
    assert_fails(SOLDER_WITH(full, "plan", PLAIN, "--json"), 1, "No space left");
}
END_TEST

/* What a mistyped command prints on a terminal of the test's own. */
static const char *on_terminal(void)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const Setup setup = {.program = "sh", .output = ptsname(terminal)};
    SOLDER_WITH(setup, "-c", "\"$0\" paln 2>&1", BUILD_DIR "/solder");

    char *text = arena_alloc(test_arena(), BUFSIZ + 1, 1);
    ck_assert_int_gt(read(terminal, text, BUFSIZ), 0);
    close(terminal);
    return text;
}

TEST(color_is_for_terminals_that_want_it)
{
    setenv("TERM", "xterm", true);
    unsetenv("NO_COLOR");
    assert_contains(on_terminal(), "solder: \033[1;31merror:");
    assert_contains(SOLDER("paln").err, "solder: error:");
    setenv("NO_COLOR", "1", true);
    assert_contains(on_terminal(), "solder: error:");
}
END_TEST

TEST(it_finds_its_files_under_a_prefix_through_a_link_from_any_folder)
{
    const Setup copy = {.program = "cp"};
    scratch_file("a prefix/bin/other", "");
    output_of(SOLDER_WITH(copy, BUILD_DIR "/solder", scratch_path("a prefix/bin")));
    output_of(SOLDER_WITH(copy, "-R", BUILD_DIR "/include", BUILD_DIR "/share",
                          scratch_path("a prefix")));
    ck_assert_int_eq(symlink(scratch_path("a prefix/bin/solder"), scratch_path("link")), 0);
    scratch_file("work/own.solder", RMS_MUL(""));
    setenv("SOLDER_CACHE", scratch_path("cache"), true);

    const Setup installed = {scratch_path("link"), scratch_path("work"), .input = file_text(PLAIN)};
    assert_contains(output_of(SOLDER_WITH(installed, "plan", "-", "--rules", "own.solder")),
                    "-> 1 command,");
    ck_assert_int_eq(unlink(scratch_path("a prefix/share/solder/ggml.solder")), 0);
    assert_fails(SOLDER_WITH(installed, "plan", "-", "--rules", "own.solder"), 1,
                 "cannot find ggml.solder");
}
END_TEST
