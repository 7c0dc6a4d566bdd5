#include "tests/gen/cli/fixture.h"

#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

static time_t date_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_mtime;
}

static void assert_compiles(const char *source)
{
    output_of(SOLDER_WITH((Setup){.program = "cc"}, "-std=c11", "-Wall", "-Wextra", "-Wconversion",
                          "-fsyntax-only", "-Iruntime/include", source));
}

TEST(it_writes_a_header_matchers_and_kernels_under_the_prefix)
{
    const char *out = scratch_path("new/folder");
    output_of(SOLDER_WITH((Setup){.input = RMS_MUL("")}, "gen", "-", "-o", out, "--prefix", "my"));
    ck_assert_uint_eq(entry_count(out), 3);
    assert_contains(file_text(TEXT("%s/my.h", out)), "MY_KERNEL_RMS_MUL");
    assert_contains(file_text(TEXT("%s/my.c", out)), "my_rules");
    assert_compiles(TEXT("%s/my.c", out));
    assert_compiles(TEXT("%s/my_kernels.c", out));
}
END_TEST

TEST(only_a_file_that_changes_gets_a_new_date)
{
    const char *rules = scratch_file("r.solder", RMS_MUL("")),
               *source = scratch_path("out/fusion.c");
    output_of(SOLDER("gen", rules, "-o", scratch_path("out")));
    ck_assert_int_eq(utime(source, &(struct utimbuf){0}), 0);
    output_of(SOLDER("gen", rules, "-o", scratch_path("out")));
    ck_assert_int_eq(date_of(source), 0);

    scratch_file("r.solder", RMS_MUL("where x.ne[0] > 1\n"));
    output_of(SOLDER("gen", rules, "-o", scratch_path("out")));
    ck_assert_int_gt(date_of(source), 0);
}
END_TEST

TEST(check_fails_on_missing_or_stale_files_and_writes_nothing)
{
    const char *rules = scratch_file("r.solder", RMS_MUL("")), *out = scratch_path("out");
    assert_fails(SOLDER("gen", rules, "-o", out, "--check"), 1,
                 "fusion.h: error: this file is missing");
    ck_assert_int_ne(access(out, F_OK), 0);

    output_of(SOLDER("gen", rules, "-o", out));
    output_of(SOLDER("gen", rules, "-o", out, "--check"));
    scratch_file("r.solder", RMS_MUL("where x.ne[0] > 1\n"));
    assert_fails(SOLDER("gen", rules, "-o", out, "--check"), 1,
                 "fusion.c: error: this file is stale");
}
END_TEST

TEST(the_output_depends_on_neither_the_path_nor_the_line_ends)
{
    const char *saved = "\xef\xbb\xbf";
    for (const char *c = RMS_MUL(""); *c; c++)
        saved = TEXT("%s%s%c", saved, *c == '\n' ? "\r" : "", *c);
    output_of(SOLDER("gen", scratch_file("one/r.solder", RMS_MUL("")), "-o", scratch_path("out")));
    output_of(
        SOLDER("gen", scratch_file("two/r.solder", saved), "-o", scratch_path("out"), "--check"));
}
END_TEST

TEST(faulty_rules_leave_the_old_output_alone)
{
    const char *old = scratch_file("out/fusion.c", "old");
    const char *rules = scratch_file("r.solder", replaced(RMS_MUL(""), "rms_norm", "rms_nrom"));
    assert_fails(SOLDER("gen", rules, "-o", scratch_path("out")), 1, "r.solder:4:9: error:");
    ck_assert_str_eq(file_text(old), "old");
    ck_assert_uint_eq(entry_count(scratch_path("out")), 1);
}
END_TEST

TEST(an_output_folder_that_cannot_be_made_is_named)
{
    assert_fails(SOLDER("gen", CASE_RULES, "-o", scratch_file("file", "")), 1,
                 "file: Not a directory");
}
END_TEST

TEST(include_folders_are_searched)
{
    scratch_file("shared/our_parts.solder", "use ggml pattern twice(x) = neg(neg(x))");
    const char *rules =
        scratch_file("r.solder", "use our_parts rule r { y = twice(x) emit r(in x, out y) }");
    assert_fails(SOLDER("gen", rules, "-o", scratch_path("out")), 1,
                 "cannot find our_parts.solder");
    output_of(SOLDER("gen", rules, "-o", scratch_path("out"), "-I", scratch_path("shared")));
}
END_TEST

TEST(a_hostile_file_name_stays_text_in_line_directives)
{
    const char *name = "-a \"b\" $(c) *\\\n#error ?\?=.solder";
    scratch_file(name, RMS_MUL(""));
    const Setup there = {.folder = scratch_path("")};
    output_of(SOLDER_WITH(there, "gen", "-o", "plain", "--", name));
    output_of(SOLDER_WITH(there, "gen", "-o", "lined", "--line", "--", name));
    ck_assert_ptr_null(strstr(file_text(scratch_path("plain/fusion.c")), "#line"));
    assert_contains(file_text(scratch_path("lined/fusion.c")), "#line 4");
    assert_compiles(scratch_path("plain/fusion.c"));
    assert_compiles(scratch_path("lined/fusion.c"));
}
END_TEST

/* Returns how many there were. */
static size_t compile_examples(const char *page)
{
    static const char FENCE[] = "```solder\n";
    const char *folder = TEXT("%.*s", (int)(strrchr(page, '/') - page), page);
    size_t count = 0;
    for (const char *at = file_text(page); (at = strstr(at, FENCE)); count++) {
        at += strlen(FENCE);
        const Setup example = {.input = TEXT("%.*s", (int)(strstr(at, "```") - at), at)};
        const Outcome outcome =
            SOLDER_WITH(example, "gen", "-", "-I", folder, "-o", scratch_path("out"));
        ck_assert_msg(outcome.status == 0, "example %zu of %s:\n%.1500s", count + 1, page,
                      outcome.err);
        assert_compiles(scratch_path("out/fusion.c"));
    }
    return count;
}

TEST(every_example_in_the_manual_compiles)
{
    const char *pages = output_of(SOLDER_WITH((Setup){.program = "find"}, ".", "-name", "build",
                                              "-prune", "-o", "-name", "*.md", "-print"));
    size_t count = 0;
    for (const char *end; (end = strchr(pages, '\n')); pages = end + 1)
        count += compile_examples(TEXT("%.*s", (int)(end - pages), pages));
    ck_assert_uint_ge(count, 4);
}
END_TEST
