/* Python loads llama.cpp late, from the package's own folder. */
#include "tests/gen/tools/preload/llama/models.h"
#include "tests/gen/tools/preload/llama/planted.h"

static const char PYTHON[] = "build/python/bin/python";
static const char SCRIPT[] = "tests/llama/logits.py";

TEST(a_script_gets_the_same_logits_and_would_not_with_a_wrong_kernel)
{
    const char *model = random_model("delta-net", "f32");
    const char *stock = scratch_path("stock"), *got = scratch_path("got");
    report_of(SOLDER_WITH((Setup){.program = PYTHON}, SCRIPT, model, stock));

    const char *report = report_of(SOLDER("run", "--verify", "--", PYTHON, SCRIPT, model, got));
    ck_assert_double_le(difference(stock, got), F16_NOISE);
    assert_contains(report, "delta_net_layer");
    assert_contains(report, ", verified");
    ck_assert_msg(!strstr(report, "warning"), "%s", report);

    report_of(SOLDER("run", "--rules", planted_rules(SILU_AS_RELU), "--kernels",
                     planted_kernels(SILU_AS_RELU), "--", PYTHON, SCRIPT, model, got));
    ck_assert_double_gt(difference(stock, got), 2 * F16_NOISE);
}
END_TEST

TEST(a_scripts_graphs_are_captured)
{
    const char *folder = scratch_path("graphs");
    report_of(SOLDER("capture", "-o", folder, "--", PYTHON, SCRIPT, random_model("dense", "f32"),
                     scratch_path("logits")));
    ck_assert_uint_eq(plan_all(folder), 2);
}
END_TEST
