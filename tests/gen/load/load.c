#include "gen/check/load.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <unistd.h>

#define PATHS(...) \
    (&(PathList){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))})

static const char *table(const char *path, const char *name)
{
    return scratch_file(
        path, TEXT("dialect %s { release = \"1.0.0\" } type f32 { bytes = 4 } op neg(x)", name));
}

static const Library *loaded(const PathList *paths, const PathList *folders)
{
    Diagnostics *diagnostics = new_diagnostics();
    const Library *library = load_library(diagnostics, paths, folders);
    ck_assert_msg(library, "%s", printed(diagnostics));
    return library;
}

static const char *refusal(const PathList *paths)
{
    Diagnostics *diagnostics = new_diagnostics();
    ck_assert_ptr_null(load_library(diagnostics, paths, &(PathList){0}));
    return printed(diagnostics);
}

TEST(use_looks_beside_the_file_and_then_in_each_folder)
{
    const PathList *paths = PATHS(scratch_file("own/a.solder", "use toy"));
    const PathList *folders = PATHS(scratch_path("first"), scratch_path("second"));
    table("second/toy.solder", "second");
    ck_assert_str_eq(loaded(paths, folders)->table->name.text, "second");
    table("first/toy.solder", "first");
    ck_assert_str_eq(loaded(paths, folders)->table->name.text, "first");
    table("own/toy.solder", "own");
    ck_assert_str_eq(loaded(paths, folders)->table->name.text, "own");
}
END_TEST

TEST(a_file_may_use_another_of_its_own_name)
{
    table("installed/toy.solder", "installed");
    const PathList *paths = PATHS(scratch_file("toy.solder", "use toy"));
    ck_assert_str_eq(loaded(paths, PATHS(scratch_path("installed")))->table->name.text,
                     "installed");
}
END_TEST

TEST(a_folder_stands_for_its_rule_files_in_order_of_name)
{
    table("rules/toy.solder", "toy");
    scratch_file("rules/b.solder", "use toy");
    scratch_file("rules/a.solder", "// nothing yet");
    scratch_file("rules/.hidden.solder", "?");
    scratch_file("rules/a.solder~", "?");
    const Library *library = loaded(PATHS(scratch_path("rules/")), &(PathList){0});
    ck_assert_uint_eq(library->units.count, 3);
    ck_assert_str_eq(library->units.at[0].file->source->path, scratch_path("rules/a.solder"));
    ck_assert_str_eq(library->units.at[1].file->source->path, scratch_path("rules/b.solder"));
}
END_TEST

TEST(a_file_is_read_once_under_any_name)
{
    const char *path = table("toy.solder", "toy"), *link = scratch_path("link.solder");
    ck_assert_int_eq(symlink(path, link), 0);
    const Library *library =
        loaded(PATHS(path, link, scratch_path("./toy.solder")), &(PathList){0});
    ck_assert_uint_eq(library->sources.count, 1);
    ck_assert_uint_eq(library->units.count, 1);
}
END_TEST

TEST(a_unit_sees_the_patterns_and_externs_that_it_reaches_even_round_a_cycle)
{
    table("toy.solder", "toy");
    scratch_file("b.solder", "use c pattern from_b(x) = neg(x) rule hidden {}");
    scratch_file("c.solder", "use toy use a use b extern from_c() -> bool");
    const char *a = scratch_file("a.solder", "use b");
    const char *other = scratch_file("other.solder", "use toy");
    const Library *library = loaded(PATHS(a, other), &(PathList){0});

    ck_assert_uint_eq(library->units.count, 2);
    ck_assert_uint_eq(library->units.at[0].visible.count, 2);
    ck_assert_str_eq(library->units.at[0].visible.at[1]->name.text, "from_c");
    ck_assert_uint_eq(library->units.at[1].visible.count, 0);
}
END_TEST

TEST(a_file_may_add_ops_after_those_of_the_table)
{
    table("toy.solder", "toy");
    const OpTable *ops =
        loaded(PATHS(scratch_file("a.solder", "use toy op mine(x)")), &(PathList){0})->table;
    ck_assert_str_eq(ops->ops.at[0].name.text, "neg");
    ck_assert_str_eq(ops->ops.at[1].name.text, "mine");
}
END_TEST

TEST(exact_copies_of_an_op_table_are_one_table)
{
    const PathList *paths =
        PATHS(scratch_file("a/r.solder", "use toy"), scratch_file("b/r.solder", "use toy"));
    table("a/toy.solder", "toy");
    table("b/toy.solder", "toy");
    ck_assert_uint_eq(loaded(paths, &(PathList){0})->units.count, 2);
    table("b/toy.solder", "edited");
    assert_contains(refusal(paths), "must use one op table");
}
END_TEST

TEST(a_mistyped_use_gets_a_suggestion)
{
    table("ggml.solder", "toy");
    const char *message = refusal(PATHS(scratch_file("a.solder", "use gmgl")));
    assert_contains(message, "a.solder:1:5: error: cannot find gmgl.solder");
    assert_contains(message, "did you mean 'ggml'?");
}
END_TEST

TEST(the_search_ends_once_no_more_faults_can_be_shown)
{
    Diagnostics *diagnostics = new_diagnostics();
    const char *path = scratch_file("a.solder", repeated("use absent\n", 5000));
    ck_assert_ptr_null(load_library(diagnostics, PATHS(path), &(PathList){0}));
    ck_assert_uint_eq(diagnostics->errors, MAX_REPORTS + 1);
}
END_TEST

TEST(the_faults_of_all_files_are_reported_in_one_run)
{
    scratch_file("empty/README", "");
    const char *message =
        refusal(PATHS(scratch_path("absent.solder"), scratch_path("empty"),
                      scratch_file("a.solder", "rule"), scratch_file("b.solder", "?")));
    assert_contains(message, "absent.solder: No such file");
    assert_contains(message, "empty holds no .solder file");
    assert_contains(message, "a.solder:1:5: error");
    assert_contains(message, "b.solder:1:1: error");
}
END_TEST

TEST(each_file_needs_the_one_op_table)
{
    const char *one = table("one.solder", "one"), *two = table("two.solder", "two");
    assert_contains(refusal(PATHS(one, scratch_file("a.solder", "rule r {}"))),
                    "a.solder:1:6: error: this file uses no op table");
    assert_contains(refusal(PATHS(scratch_file("b.solder", ""))), "uses no op table");
    assert_contains(refusal(PATHS(one, two)), "must use one op table");
}
END_TEST
