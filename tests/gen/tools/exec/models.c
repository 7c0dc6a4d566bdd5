/* `solder exec` with the built-in rules. */
#include "tests/gen/tools/exec/fixtures.h"

#include <stdlib.h>

#define GPT2 "tests/graphs/gpt2.decode.json"
#define MAMBA "tests/graphs/mamba2-130m.decode.json"

static double figure(const char *output, const char *label)
{
    assert_contains(output, label);
    return strtod(strstr(output, label) + strlen(label), NULL);
}

static const struct {
    const char *graph, *threads, *option;
} RUNS[] = {{GPT2, "1", "--placed"}, {MAMBA, "8", NULL}};

TEST_EACH(a_real_model_agrees_with_ggml, COUNT_OF(RUNS))
{
    const char *output =
        output_of(SOLDER("exec", RUNS[_i].graph, "--threads", RUNS[_i].threads, RUNS[_i].option));
    assert_contains(output, "the plan agrees with ggml\n");
    ck_assert_ptr_null(strstr(output, "so skipped"));
    ck_assert_ptr_null(strstr(output, " 0 of them fused"));
    ck_assert(figure(output, "error ") > 0); /* so it was not compared with itself */
    ck_assert(figure(output, "\nsolder ") > 0 && figure(output, "\nggml ") > 0);
}

static const char *norm_graph(void)
{
    const char *input = matrix("NONE", "\"input\": true");
    return graph_file(TEXT("%s, %s, %s, %s", input, input, matrix("RMS_NORM", "\"src\": [0]"),
                           matrix("MUL", "\"src\": [2, 1], \"output\": true")));
}

/* A wrong kernel makes the command print one of ggml's values. */
static double a_value_from(const char *seed)
{
    const Outcome outcome = SOLDER("exec", two_sums(), "--rules", USER_RULES, "--kernels",
                                   kernel_file("y[i] = 100;"), "--seed", seed);
    return figure(outcome.err, "where ggml has ");
}

TEST(the_seed_decides_the_data)
{
    const double first = a_value_from("7");
    ck_assert(a_value_from("7") == first);
    ck_assert(a_value_from("8") != first);
}

TEST(a_limit_of_zero_leaves_everything_to_ggml)
{
    assert_contains(output_of(SOLDER("exec", norm_graph())), "1 of them fused");
    const char *output = output_of(SOLDER("exec", norm_graph(), "--limit", "0"));
    assert_contains(output, "2 commands, 0 of them fused");
    ck_assert(figure(output, "error ") == 0);
}

TEST(a_trace_holds_one_run)
{
    const char *path = scratch_path("trace.json");
    output_of(SOLDER("exec", norm_graph(), "--threads", "1", "--trace", path));
    const char *event = strstr(file_text(path), "\"norm_scale\"");
    ck_assert_ptr_nonnull(event);
    ck_assert_ptr_null(strstr(event + 1, "\"norm_scale\""));
}

TEST(a_graph_that_will_not_fit_is_refused)
{
    const char *graph =
        graph_file("{\"op\": \"NONE\", \"type\": \"f32\", \"ne\": [1099511627776,1,1,1],"
                   " \"nb\": [4,4,4,4], \"output\": true}");
    assert_fails(SOLDER("exec", graph), 1, "will not fit in memory: it needs 4096.0 GiB");
}

static const struct {
    const char *op, *rest, *message;
} BEYOND_GGML[] = {
    {"FROBNICATE", "\"src\": [0]", "tensor 1 (FROBNICATE, \"t\"): this ggml has no such op"},
    {"CUSTOM", "\"src\": [0]", "has the code of a custom op"},
    {"RMS_NORM", "\"src\": [0], \"params\": [-1082130432]",
     "ggml cannot compute tensor 1 (rms_norm, \"t\"): GGML_ASSERT(eps >= 0.0f) failed"},
    {"SCALE", "\"src\": [0], \"params\": [2143289344], \"output\": true", "no finite value"},
};

TEST_EACH(what_ggml_cannot_compute_is_named, COUNT_OF(BEYOND_GGML))
{
    const char *graph = graph_file(TEXT("%s, %s", matrix("NONE", "\"input\": true"),
                                        matrix(BEYOND_GGML[_i].op, BEYOND_GGML[_i].rest)));
    assert_fails(SOLDER("exec", graph), 1, BEYOND_GGML[_i].message);
}

TEST(no_threads_is_wrong_usage)
{
    assert_fails(SOLDER("exec", GPT2, "--threads", "0"), 2, "--threads needs a number from 1");
}
