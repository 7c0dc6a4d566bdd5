#include "tests/gen/tools/preload/programs.h"

static const char *const WAYS[] = {"context", "backend", "scheduler"};

TEST_EACH(each_distinct_graph_is_saved_once, COUNT_OF(WAYS))
{
    const char *folder = scratch_path("new/graphs");
    const Outcome first = SOLDER("capture", "-o", folder, "--", PLAIN, WAYS[_i]);
    assert_contains(report_of(first), "saved 2 graphs");
    ck_assert_str_eq(first.out, PLAIN_OUTPUT);
    assert_contains(report_of(SOLDER("capture", "-o", folder, "--", PLAIN, WAYS[_i])),
                    "2 were there already");
    ck_assert_uint_eq(plan_all(folder), 2);
}
END_TEST

TEST(tensors_without_a_buffer_are_saved_at_addresses_that_can_be_run)
{
    const char *folder = scratch_path("graphs");
    report_of(SOLDER("capture", "-o", folder, "--", PLAIN, "context"));
    const Outcome outcome = SOLDER("exec", "--placed", first_graph(folder));
    report_of(outcome);
    assert_contains(outcome.out, "the plan agrees with ggml");
}
END_TEST

TEST(a_relative_folder_holds_when_the_program_moves)
{
    const char *script = TEXT("here=$PWD; cd /; exec \"$here/%s\" context", PLAIN);
    const char *folder = TEXT(BUILD_DIR "/tests/gen/tools/preload/%s", "relative");
    report_of(SOLDER("capture", "-o", folder, "--", "sh", "-c", script));
    ck_assert_uint_eq(entry_count(folder), 2);
    output_of(SOLDER_WITH((Setup){.program = "/bin/rm"}, "-r", folder));
}
END_TEST

TEST(a_folder_that_cannot_be_written_is_named)
{
    assert_fails(SOLDER("capture", "-o", scratch_file("file", ""), "--", PLAIN, "context"), 1,
                 "cannot write in");
    assert_fails(SOLDER("capture", "--", PLAIN), 2, "-o DIR");

    const char *folder = scratch_path("graphs");
    const char *script = TEXT("rmdir '%s'; %s context", folder, PLAIN);
    const Outcome outcome = SOLDER("capture", "-o", folder, "--", "sh", "-c", script);
    ck_assert_int_eq(outcome.status, 1);
    ck_assert_str_eq(outcome.out, PLAIN_OUTPUT);
    assert_contains(outcome.err, TEXT("cannot open %s", folder));
}
END_TEST
