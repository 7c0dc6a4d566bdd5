/* Stock llama.cpp under `solder run`, on a pretended GPU. */
#include "tests/gen/tools/preload/llama/models.h"
#include "tests/gen/tools/preload/llama/planted.h"

static const char LOGITS[] = BUILD_DIR "/tests/llama/logits";
static const char PRETEND[] = BUILD_DIR "/tests/gen/tools/preload/gpu/pretend.so";
static const char IMPOSTOR[] = BUILD_DIR "/tests/gen/tools/preload/impostor.so";

/* For `sh -c`. `settings` are for the environment. */
static const char *on_gpu(const char *settings, const char *model, const char *scenario)
{
    return TEXT("ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 "
                "LD_PRELOAD=%s:$LD_PRELOAD:%s %s exec %s %s %s %s",
                PRETEND, IMPOSTOR, settings, LOGITS, model, scenario, scratch_path("got"));
}

#define RUN(script, ...) SOLDER("run", __VA_ARGS__, "--", "sh", "-c", script)

static double difference_from_stock(const char *model, const char *scenario)
{
    report_of(SOLDER_WITH((Setup){.program = LOGITS}, model, scenario, scratch_path("stock")));
    return difference(scratch_path("stock"), scratch_path("got"));
}

static const struct {
    const char *model, *scenario;
    double tolerance;
} TRIALS[] = {
    {"dense", "one", F16_NOISE},         {"dense", "contexts", F16_NOISE},
    {"dense", "several+q8_0", Q8_NOISE}, {"experts", "several", F16_NOISE},
    {"delta-net", "several", F16_NOISE}, {"delta-net", "contexts", F16_NOISE},
    {"mamba2", "several", F16_NOISE},    {"dense", "models+lora", F16_NOISE},
};

TEST_EACH(the_logits_agree_and_each_plan_is_sound_where_its_tensors_were_moved, COUNT_OF(TRIALS))
{
    const char *model = random_model(TRIALS[_i].model, "f32"), *scenario = TRIALS[_i].scenario;
    const char *report = report_of(RUN(on_gpu("", model, scenario), "--verify"));
    ck_assert_double_le(difference_from_stock(model, scenario), TRIALS[_i].tolerance);
    assert_contains(report, " start early, verified");
    assert_contains(report, "on CUDA0 left to ggml: more tokens than --batch");
    ck_assert_msg(!strstr(report, "warning"), "%s", report);
}
END_TEST

static const char *buffer_size_in(Outcome outcome)
{
    report_of(outcome);
    ck_assert_str_ne(outcome.out, "");
    return outcome.out;
}

TEST(nothing_is_kept_alive_for_the_nodes_that_a_gpu_takes)
{
    const char *model = random_model("delta-net", "f32");
    const char *script = on_gpu("PRINT_BUFFER=1", model, "several");
    const char *stock = buffer_size_in(SOLDER_WITH((Setup){.program = "/bin/sh"}, "-c", script));
    ck_assert_str_eq(buffer_size_in(RUN(script, "--verify")), stock);

    script = on_gpu("PRINT_BUFFER=1 PRETEND=no-ops", model, "several");
    ck_assert_str_ne(buffer_size_in(RUN(script, "--verify")), stock);
}
END_TEST

TEST(one_recording_is_updated_as_the_cache_grows)
{
    const char *model = random_model("dense", "f32");
    const char *report =
        report_of(RUN(on_gpu("", model, "long"), "--show", "--disable", "lone_attention"));
    ck_assert_double_le(difference_from_stock(model, "long"), F16_NOISE);
    assert_contains(report, "520 graphs on CUDA0 from 3 recordings");
    ck_assert_uint_eq(occurrences(report, "recorded a graph"), 1);
    ck_assert_uint_eq(occurrences(report, "updated a graph"), 2);
    ck_assert_uint_eq(occurrences(report, " after ggml: "), 2);
    assert_contains(report, "flash_attn_ext 1040");
}
END_TEST

/* ggml's sums in f16 drift over a long cache, so each command is compared, and not the logits. */
TEST(attention_is_solders_own_and_starts_early)
{
    const char *script = on_gpu("", random_model("dense", "f32"), "long");
    const char *report = report_of(RUN(script, "--show"));
    ck_assert_uint_eq(occurrences(report, " early attend "), 2);
    ck_assert_uint_eq(occurrences(report, "flash_attn_ext"), 0);
    assert_contains(report_of(RUN(script, "--check")), "all agree with ggml");
}
END_TEST

TEST(the_options_limit_what_is_taken_and_what_starts_early)
{
    const char *script = on_gpu("", random_model("dense", "f32"), "several");
    assert_contains(report_of(RUN(script, "--no-early")), "of which 0 start early");
    assert_contains(report_of(RUN(script, "--batch", "0")), "no rule fired");
    assert_contains(report_of(RUN(script, "--limit", "0")), "no rule fired");
}
END_TEST

static const struct {
    const char *settings, *warning;
} FAULTS[] = {
    {"PRETEND=kernels", "all work on CUDA0 is left to ggml: a pretended fault in kernels"},
    {"PRETEND=open", "all work on CUDA0 is left to ggml: a pretended fault in open"},
    {"PRETEND=memory", "all work on CUDA0 is left to ggml: the GPU has no 1 MiB to spare"},
    {"PRETEND=select", "a graph on CUDA0 is left to ggml: a pretended fault in select"},
    {"PRETEND=compiling", "a graph on CUDA0 is left to ggml: a pretended fault in compiling"},
    {"PRETEND=record", "a graph on CUDA0 is left to ggml: a pretended fault in record"},
    {"PRETEND=replay", "a graph on CUDA0 is left to ggml: a pretended fault in replay"},
    {"GGML_CUDA_GRAPH_OPT=1", "left to ggml: GGML_CUDA_GRAPH_OPT"},
    {"IMPOSTOR=0.11.0", "left to ggml: ggml 0.11.0 is older than 0.12"},
};

/* A recurrent state that was updated twice, or in part, would show in all later logits. */
TEST_EACH(a_fault_leaves_the_graph_to_ggml_with_one_warning, COUNT_OF(FAULTS))
{
    const char *model = random_model("mamba2", "f32");
    const char *report = report_of(RUN(on_gpu(FAULTS[_i].settings, model, "several"), "--verify"));
    ck_assert_double_le(difference_from_stock(model, "several"), F16_NOISE);
    assert_contains(report, FAULTS[_i].warning);
    ck_assert_uint_eq(occurrences(report, "warning:"), 1);
}
END_TEST

TEST(a_kernel_that_does_not_compile_leaves_the_graph_to_ggml_under_the_check_too)
{
    const char *model = random_model("mamba2", "f32");
    const Outcome outcome = RUN(on_gpu("PRETEND=compiling", model, "several"), "--check");
    ck_assert_double_le(difference_from_stock(model, "several"), F16_NOISE);
    assert_contains(outcome.err,
                    "a graph on CUDA0 is left to ggml: a pretended fault in compiling");
    ck_assert_msg(!strstr(outcome.err, " graphs on CUDA0 from "), "%s", outcome.err);
}
END_TEST

TEST(a_graph_that_solder_may_not_touch_is_left_and_the_report_says_why)
{
    const char *model = random_model("experts", "f32");
    assert_contains(report_of(RUN(on_gpu("", model, "watched"), "--verify")),
                    "left to ggml: the program's eval callback");
    assert_contains(report_of(RUN(on_gpu("PRETEND=foreign", model, "one"), "--verify")),
                    "left to ggml: some tensors are not in that GPU's plain memory");
    assert_contains(report_of(RUN(on_gpu("", model, "several"), "--limit", "1")),
                    "left to ggml: an unfused mul_mat_id");
}
END_TEST

TEST(a_bad_index_is_an_error_that_names_its_kernel)
{
    const Outcome outcome =
        RUN(on_gpu("PRETEND=index", random_model("dense", "f32"), "several"), "--verify");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, "met an index out of range at node 'result_output'");
}
END_TEST

TEST(the_check_passes_the_library_and_names_a_wrong_kernel)
{
    const char *model = random_model("delta-net", "f32"), *script = on_gpu("", model, "several");
    assert_contains(report_of(RUN(script, "--check")), "all agree with ggml");
    ck_assert_double_le(difference_from_stock(model, "several"), F16_NOISE);

    const Outcome wrong = RUN(script, "--check", "--rules", planted_rules(SOFTPLUS_AS_RELU),
                              "--kernels", planted_kernels(SOFTPLUS_AS_RELU));
    ck_assert_int_eq(wrong.status, 1);
    assert_contains(wrong.err, " on CUDA0, command ");
    ck_assert_uint_eq(occurrences(wrong.err, "(rule planted) differs from ggml"), 1);
}
END_TEST
