/* Stock llama.cpp gives the same logits with Solder as without. */
#include "tests/gen/tools/preload/llama/models.h"

#include "tests/gen/tools/preload/llama/planted.h"

typedef struct {
    const char *model, *type, *scenario;
    const char *rule; /* one that must fire */
    double tolerance;
    Mistake control;
    bool forced;
} Trial;

static const Trial TRIALS[] = {
    {"dense", "f32", "one", "attention_inputs", F16_NOISE, ROPE_BACKWARDS, false},
    {"dense", "f32", "several", "attention_inputs", F16_NOISE, ROPE_BACKWARDS, false},
    {"dense", "f32", "contexts", "attention_inputs", F16_NOISE, ROPE_BACKWARDS, false},
    {"dense", "f32", "one", "attention_inputs", F16_NOISE, ROPE_BACKWARDS, true},
    {"dense", "f16", "one", "attention_inputs", F16_NOISE, ROPE_BACKWARDS, true},
    {"dense", "f32", "one+yarn", "attention_inputs", F16_NOISE, ROPE_WITHOUT_YARN, false},
    {"dense", "f32", "several+yarn+q8_0", "rope_", Q8_NOISE, ROPE_WITHOUT_YARN, false},
    {"experts", "f32", "one", "route ", F16_NOISE, EXPERTS_NOT_NORMALIZED, false},
    {"experts", "f32", "several", "route ", F16_NOISE, EXPERTS_NOT_NORMALIZED, false},
    {"experts", "f32", "contexts", "route ", F16_NOISE, EXPERTS_NOT_NORMALIZED, false},
    {"experts", "f32", "one", "route ", F16_NOISE, EXPERTS_NOT_NORMALIZED, true},
    {"experts", "f32", "several+yarn+q8_0", "route ", Q8_NOISE, ROPE_WITHOUT_YARN, false},
    {"delta-net", "f32", "one", "delta_net_layer", F16_NOISE, SOFTPLUS_AS_RELU, false},
    {"delta-net", "f32", "several", "delta_net_layer", F16_NOISE, SOFTPLUS_AS_RELU, false},
    {"delta-net", "f32", "contexts", "delta_net_layer", F16_NOISE, SOFTPLUS_AS_RELU, false},
    {"delta-net", "f32", "one", "delta_net_layer", F16_NOISE, SOFTPLUS_AS_RELU, true},
    {"delta-net", "f32", "several+yarn+q8_0", "delta_net_layer", Q8_NOISE, SILU_AS_RELU, false},
    {"delta-net", "q8_0", "several", "delta_net_layer", Q8_NOISE, SILU_AS_RELU, false},
    {"mamba2", "f32", "one", "scan_layer", F16_NOISE, SILU_AS_RELU, false},
    {"mamba2", "f32", "several", "scan_layer", F16_NOISE, SILU_AS_RELU, false},
    {"mamba2", "f32", "contexts", "scan_layer", F16_NOISE, SILU_AS_RELU, false},
    {"mamba2", "f32", "one", "scan_layer", F16_NOISE, SILU_AS_RELU, true},
    {"mamba2", "q4_K", "several", "scan_layer", Q8_NOISE, SILU_AS_RELU, false},
};

static const char LOGITS[] = BUILD_DIR "/tests/llama/logits";

static const char *stock_logits(const char *model, const char *scenario)
{
    report_of(SOLDER_WITH((Setup){.program = LOGITS}, model, scenario, scratch_path("stock")));
    return scratch_path("stock");
}

static double planted_difference(const char *model, const char *scenario, Mistake mistake,
                                 const char *stock)
{
    const char *got = scratch_path("planted");
    assert_contains(report_of(SOLDER("run", "--rules", planted_rules(mistake), "--kernels",
                                     planted_kernels(mistake), "--", LOGITS, model, scenario, got)),
                    "planted  fired");
    return difference(stock, got);
}

TEST_EACH(logits_agree_and_would_not_with_a_wrong_kernel, COUNT_OF(TRIALS))
{
    const Trial *trial = &TRIALS[_i];
    const char *model = random_model(trial->model, trial->type), *got = scratch_path("fused");
    const char *stock = stock_logits(model, trial->scenario);
    /* ggml's attention sums in f16, so forcing a better one would set the logits apart. */
    const char *report = report_of(SOLDER("run", "--verify", trial->forced ? "--force" : "--verify",
                                          trial->forced ? "--disable=lone_attention" : "--verify",
                                          "--", LOGITS, model, trial->scenario, got));
    ck_assert_double_le(difference(stock, got), trial->tolerance);
    assert_contains(report, trial->rule);
    assert_contains(report, ", verified");
    ck_assert_msg(!strstr(report, "warning"), "%s", report);
    ck_assert_double_gt(planted_difference(model, trial->scenario, trial->control, stock),
                        2 * trial->tolerance);
}
END_TEST

TEST(the_check_passes_the_library_and_names_a_wrong_kernel)
{
    const char *model = random_model("delta-net", "q8_0"), *got = scratch_path("fused");
    assert_contains(report_of(SOLDER("run", "--check", "--", LOGITS, model, "several+q8_0", got)),
                    "all agree with ggml");
    ck_assert_double_le(difference(stock_logits(model, "several+q8_0"), got), Q8_NOISE);
    assert_contains(
        report_of(SOLDER("run", "--check", "--tokens", "3", "--", LOGITS, model, "one", got)),
        " in 3 batches, ");

    const Outcome wrong =
        SOLDER("run", "--check", "--rules", planted_rules(SOFTPLUS_AS_RELU), "--kernels",
               planted_kernels(SOFTPLUS_AS_RELU), "--", LOGITS, model, "one", got);
    ck_assert_int_eq(wrong.status, 1);
    assert_contains(wrong.err, "in batch 1 on the CPU, command ");
    assert_contains(wrong.err, "(rule planted) differs from ggml");
}
END_TEST

/* So it is YaRN that makes this control fail elsewhere. */
TEST(the_rope_without_yarn_is_right_where_there_is_none)
{
    const char *model = random_model("dense", "f32");
    ck_assert_double_le(
        planted_difference(model, "one", ROPE_WITHOUT_YARN, stock_logits(model, "one")), F16_NOISE);
}
END_TEST

TEST(a_program_that_watches_its_tensors_sees_them_all)
{
    const char *model = random_model("dense", "f32"), *got = scratch_path("fused");
    const char *report = report_of(SOLDER("run", "--", LOGITS, model, "watched", got));
    ck_assert_double_le(difference(stock_logits(model, "watched"), got), 0);
    assert_contains(report, "eval callback");
    assert_contains(report, "no rule fired");
}
END_TEST

TEST(the_graphs_of_llama_cpp_plan_where_they_were_placed)
{
    const char *folder = scratch_path("graphs");
    report_of(SOLDER("capture", "-o", folder, "--", LOGITS, random_model("delta-net", "f32"), "one",
                     scratch_path("logits")));
    ck_assert_uint_eq(plan_all(folder), 6);
}
END_TEST

/* At this level ggml aborts whenever it must reserve again. */
TEST_EACH(mixed_batches_fit_the_memory_that_was_reserved, 4)
{
    static const char *const MODELS[] = {"dense", "experts", "delta-net", "mamba2"};
    const char *model = random_model(MODELS[_i], "f32"), *got = scratch_path("fused");
    const char *report = report_of(SOLDER("run", "--", "env", "GGML_SCHED_DEBUG_REALLOC=2",
                                          TEXT("%s_on_two", LOGITS), model, "mixed", got));
    assert_contains(report, " fired");
    ck_assert_double_le(difference(stock_logits(model, "mixed"), got), F16_NOISE);
}
END_TEST
