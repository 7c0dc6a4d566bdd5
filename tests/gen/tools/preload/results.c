/* Programs that treat their graphs in unusual ways get ggml's results all the same. */
#include "tests/gen/tools/preload/programs.h"

static const char EDITS[] = BUILD_DIR "/tests/gen/tools/preload/edits";
static const char FEATURES[] = BUILD_DIR "/tests/gen/tools/preload/features";
static const char SECOND_GGML[] = BUILD_DIR "/tests/gen/tools/preload/second_ggml.so";
static const char SLICES[] = BUILD_DIR "/tests/gen/tools/preload/slices";

static const char *const EDIT_NAMES[] = {
    "param", "op",        "activation",     "operand",   "shape",           "stride", "type",
    "view",  "view-data", "view-elsewhere", "leaf-data", "store-onto-read", "node",   "threads"};

TEST_EACH(an_edit_between_runs_takes_effect, 2 * COUNT_OF(EDIT_NAMES))
{
    const char *way = _i % 2 ? "scheduler" : "allocator", *edit = EDIT_NAMES[_i / 2];
    const char *unedited = scratch_path("unedited"), *stock = scratch_path("stock");
    const char *fused = scratch_path("fused");
    report_of(SOLDER_WITH((Setup){.program = EDITS}, way, "none", unedited));
    report_of(SOLDER_WITH((Setup){.program = EDITS}, way, edit, stock));
    ck_assert_msg(difference(stock, unedited) > 0.1, "the edit of %s changes nothing", edit);

    assert_contains(report_of(SOLDER("run", "--verify", "--", EDITS, way, edit, fused)), " fired ");
    ck_assert_double_le(difference(stock, fused), 1e-5);
}
END_TEST

static const char *const CUTS[] = {"by-hand", "half", "truncated", "whole"};

TEST_EACH(a_value_that_a_later_part_reads_is_stored, 2 * COUNT_OF(CUTS))
{
    const char *way = _i % 2 ? "scheduler" : "backend", *cut = CUTS[_i / 2];
    const char *stock = scratch_path("stock"), *fused = scratch_path("fused");
    report_of(SOLDER_WITH((Setup){.program = SLICES}, cut, way, stock));
    const char *report = report_of(SOLDER("run", "--verify", "--", SLICES, cut, way, fused));
    ck_assert_double_le(difference(stock, fused), 1e-5);
    assert_contains(report, "cannot tell who else reads");
    if (strcmp(cut, "whole") == 0)
        assert_contains(report, "4 compute nodes -> 2 commands");
}
END_TEST

TEST(the_capture_of_a_part_says_what_the_rest_reads)
{
    for (int whole = 0; whole < 2; whole++) {
        const char *folder = scratch_path(TEXT("graphs%d", whole));
        report_of(SOLDER("capture", "-o", folder, "--", SLICES, whole ? "whole" : "truncated",
                         "backend", scratch_path("result")));
        ck_assert_uint_eq(occurrences(file_text(first_graph(folder)), "\"output\":true"),
                          whole ? 1 : 2);
    }
}
END_TEST

/* Asserts that the results are ggml's, with no warning. */
static Outcome run_feature(const char *feature)
{
    const char *stock = scratch_path("stock"), *fused = scratch_path("fused");
    report_of(SOLDER_WITH((Setup){.program = FEATURES}, feature, stock));
    const Outcome outcome = SOLDER("run", "--verify", "--", FEATURES, feature, fused);
    ck_assert_msg(!strstr(report_of(outcome), "warning"), "%s", outcome.err);
    ck_assert_double_le(difference(stock, fused), 1e-4);
    return outcome;
}

TEST(a_product_fuses_with_weights_of_every_type_of_this_ggml)
{
    const Outcome outcome = run_feature("types");
    const size_t types = occurrences(outcome.out, "\n");
    ck_assert_uint_ge(types, 15);
    assert_contains(outcome.err, TEXT("product_tail  fired %zu\n", types));
}
END_TEST

TEST(skipped_experts_and_yarn_fuse)
{
    assert_contains(run_feature("experts").err, "gate_up ");
    assert_contains(run_feature("yarn").err, "rope_");
}
END_TEST

TEST(a_leaf_among_the_nodes_is_no_sign_of_a_cut)
{
    assert_contains(run_feature("leaf").err, "3 compute nodes -> 2 commands");
}
END_TEST

TEST(an_input_that_ggml_spares_is_spared)
{
    assert_contains(run_feature("twice").err, " fired ");
}
END_TEST

TEST(a_result_in_the_programs_own_buffer_is_written)
{
    assert_contains(run_feature("placed").err, "no rule fired");
}
END_TEST

TEST(graphs_inside_a_custom_op_leave_the_outer_plan_alone)
{
    assert_contains(run_feature("nested").err, "norm_scale  fired 1\n");
}
END_TEST

TEST(the_check_counts_each_run_of_a_scheduler_once)
{
    assert_contains(report_of(SOLDER("run", "--check", "--tokens", "1", "--", FEATURES, "twice",
                                     scratch_path("fused"))),
                    " in 1 batch, ");
}
END_TEST

TEST(an_abort_is_no_fault_of_the_check)
{
    assert_contains(
        report_of(SOLDER("run", "--check", "--", FEATURES, "aborted", scratch_path("fused"))),
        "checked 1 group in 2 batches");
}
END_TEST

TEST(a_second_release_in_the_process_is_an_error_that_names_it)
{
    const Outcome outcome = SOLDER("run", "--", "env", TEXT("SECOND=%s", SECOND_GGML), FEATURES,
                                   "second", scratch_path("fused"));
    ck_assert_int_eq(outcome.status, 1);
    ck_assert_uint_eq(occurrences(outcome.err, " and ggml 0.10.99 ("), 1);
    assert_contains(outcome.err, "second_ggml.so), which Solder cannot keep apart");
}
END_TEST

TEST(random_graphs_agree_however_they_were_allocated)
{
    const char *stock = scratch_path("stock"), *fused = scratch_path("fused");
    report_of(SOLDER_WITH((Setup){.program = RANDOM_GRAPHS}, "400", stock));
    const char *report = report_of(SOLDER("run", "--verify", "--", RANDOM_GRAPHS, "400", fused));
    ck_assert_double_le(difference(stock, fused), 1e-3);
    ck_assert_uint_ge(occurrences(report, " fired "), 4);
    ck_assert_msg(!strstr(report, "warning"), "%s", report);
}
END_TEST
