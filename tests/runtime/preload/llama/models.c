/* Stock llama.cpp gives the same logits with Solder as without. */
#include "tests/runtime/preload/programs.h"

#include <math.h>
#include <stdio.h>

static const struct {
    const char *name;
    const char *rule; /* one that must fire */
} MODELS[] = {
    {"dense", "attention_inputs"},
    {"experts", "route "},
    {"delta-net", "delta_net_layer"},
    {"mamba2", "scan_layer"},
};
static const char *const SCENARIOS[] = {"one", "several", "contexts"};

static const char LOGITS[] = BUILD_DIR "/tests/llama/logits";

/* Writes a small model in the scratch folder, and returns its path. */
static const char *random_model(const char *name, const char *type)
{
    const Setup setup = {.program = BUILD_DIR "/tests/llama/random_model"};
    output_of(SOLDER_WITH(setup, name, type, scratch_path("model.gguf")));
    return scratch_path("model.gguf");
}

/* `option` is for `solder run`, whose report is returned. */
static const char *compare(const char *model, const char *scenario, const char *option,
                           double tolerance)
{
    const char *expected = scratch_path("expected"), *got = scratch_path("got");
    report_of(SOLDER_WITH((Setup){.program = LOGITS}, model, scenario, expected));
    const char *report =
        report_of(SOLDER("run", "--verify", option, "--", LOGITS, model, scenario, got));
    ck_assert_double_le(difference(expected, got), tolerance);
    return report;
}

/* An f16 cache rounds, and a fused kernel's last bit can tip it the other way. */
TEST_EACH(logits_agree_over_prefill_and_decode, COUNT_OF(MODELS) * COUNT_OF(SCENARIOS))
{
    const size_t model = (size_t)_i / COUNT_OF(SCENARIOS);
    const char *report = compare(random_model(MODELS[model].name, "f32"),
                                 SCENARIOS[(size_t)_i % COUNT_OF(SCENARIOS)], "--verify", 1e-2);
    assert_contains(report, MODELS[model].rule);
    assert_contains(report, ", verified");
    ck_assert_msg(!strstr(report, "warning"), "%s", report);
}
END_TEST

TEST_EACH(logits_agree_with_every_kernel_forced, COUNT_OF(MODELS))
{
    const char *report = compare(random_model(MODELS[_i].name, "f32"), "one", "--force", 1e-2);
    assert_contains(report, MODELS[_i].rule);
}
END_TEST

/* Activations are rounded to 8 bits for each product. Unrelated logits are about 5 apart. */
TEST_EACH(logits_agree_with_quantized_weights, 2)
{
    const char *model = random_model(_i ? "mamba2" : "delta-net", _i ? "q4_K" : "q8_0");
    assert_contains(compare(model, "several", "--verify", 0.25), "fired");
}
END_TEST

TEST(a_program_that_watches_its_tensors_sees_them_all)
{
    const char *report = compare(random_model("dense", "f32"), "watched", "--verify", 0);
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
