/* The choice of a ggml. GGML_PREFIX names the one under test, whatever its release. */
#include "tests/gen/tools/exec/fixtures.h"

#include <stdlib.h>
#include <unistd.h>

static const char *one_op(const char *release, const char *op, const char *rest)
{
    return scratch_file(
        "graph.json",
        TEXT("{\"format\": \"solder-graph\", \"version\": 1, \"dialect\": \"ggml\", "
             "\"dialect_version\": \"%s\", \"tensors\": [%s, {\"op\": \"NONE\", \"type\": \"f32\", "
             "\"ne\": [1,1,1,1], \"nb\": [4,4,4,4]}, %s]}",
             release, matrix("NONE", "\"input\": true"),
             matrix(op, TEXT("%s, \"output\": true", rest))));
}

/* The prefix of the ggml under test, behind a library that claims an earlier release. */
static const char *ggml_claiming(const char *release)
{
    const char *real = TEXT("%s/lib", getenv("GGML_PREFIX"));
    const char *source = scratch_file(
        "claim/lib/version.c", TEXT("const char *ggml_version(void) { return \"%s\"; }", release));
    output_of(SOLDER_WITH((Setup){.program = "cc"}, "-shared", "-fPIC", source, "-o",
                          scratch_path("claim/lib/libggml-base.so"), "-Wl,--no-as-needed",
                          TEXT("-L%s", real), TEXT("-Wl,-rpath,%s", real), "-lggml-base"));
    ck_assert_int_eq(
        symlink(TEXT("%s/libggml-cpu.so", real), scratch_path("claim/lib/libggml-cpu.so")), 0);
    return scratch_path("claim");
}

TEST(the_ggml_that_the_option_or_the_environment_names_is_used)
{
    const char *graph = one_op("0.12.0", "NEG", "\"src\": [0]"), *old = ggml_claiming("0.9.1");
    ck_assert_ptr_null(strstr(output_of(SOLDER("exec", graph)), "in ggml 0.9.1\n"));
    assert_contains(output_of(SOLDER("exec", graph, "--ggml", old)), "in ggml 0.9.1\n");
    setenv("GGML_PREFIX", old, true);
    assert_contains(output_of(SOLDER("exec", graph)), "in ggml 0.9.1\n");
}

TEST(a_ggml_that_reads_the_graph_otherwise_gives_way_unless_it_was_the_option)
{
    const char *graph = one_op("0.12.0", "CEIL", "\"src\": [0]"), *old = ggml_claiming("0.9.1");
    assert_fails(SOLDER("exec", graph, "--ggml", old), 1, "or later, not 0.9.1: tensor 2");
    setenv("GGML_PREFIX", old, true);
    const char *output = output_of(SOLDER("exec", graph));
    assert_contains(output, "the plan agrees with ggml");
    ck_assert_ptr_null(strstr(output, "0.9.1"));
}

/* One op went when the other came. */
TEST(a_graph_runs_or_the_release_that_it_needs_is_named)
{
    const char *ggml = getenv("GGML_PREFIX");
    const Outcome old = SOLDER("exec", one_op("0.12.0", "ADD1", "\"src\": [0, 1]"), "--ggml", ggml);
    const Outcome new = SOLDER(
        "exec", one_op("1.0.0", "SWIGLU_CLAMP", "\"src\": [0, 0], \"params\": [6,0,0,1065353216]"),
        "--ggml", ggml);
    assert_contains(output_of(old.status == 0 ? old : new), "the plan agrees with ggml");
    assert_fails(old.status == 0 ? new : old, 1, "the graph needs ggml ");
}

TEST(a_prefix_that_will_not_do_is_named)
{
    const char *graph = one_op("0.12.0", "NEG", "\"src\": [0]");
    assert_fails(SOLDER("exec", graph, "--ggml", ggml_claiming("0.8.0")), 1, "0.8.0 is too old");
    assert_fails(SOLDER("exec", graph, "--ggml", "nowhere"), 1, "nowhere has no lib/libggml-base");
    assert_fails(SOLDER("test", USER_RULES, "--ggml", "nowhere"), 1, "nowhere has no lib/");
    scratch_file("claim/lib/libggml-base.so", "not a library");
    assert_fails(SOLDER("exec", graph, "--ggml", scratch_path("claim")), 1, "cannot load ggml: ");

    setenv("GGML_PREFIX", "nowhere", true);
    const Outcome outcome = SOLDER("exec", graph);
    assert_contains(outcome.err, "warning: ignoring GGML_PREFIX: nowhere has no");
    assert_contains(outcome.out, "the plan agrees with ggml");
}

TEST(each_test_of_a_file_is_compared_on_a_ggml_that_suits_it)
{
    const char *rules =
        scratch_file("two.solder",
                     "use ggml\n"
                     "rule early { y = sqr(neg(x)) generate(in x, out y) }\n"
                     "rule late { y = sqr(softplus(x)) generate(in x, out y) }\n"
                     "test \"a\" { x = input f32[8] output sqr(neg(x)) expect early fires }\n"
                     "test \"b\" { x = input f32[8] output sqr(softplus(x)) expect late fires }\n");
    const char *old = ggml_claiming("0.9.1");
    const char *output = output_of(SOLDER("test", rules, "-v", "--written-only", "--ggml", old));
    assert_contains(output, "early agrees with ggml");
    assert_contains(output, "two.solder:5: tested for matching only: the graph needs ggml ");
    ck_assert_ptr_null(strstr(output, "late agrees"));

    setenv("GGML_PREFIX", old, true);
    output = output_of(SOLDER("test", rules, "-v", "--written-only"));
    assert_contains(output, "early agrees with ggml");
    assert_contains(output, "late agrees with ggml");
}

TEST(a_graph_with_nothing_to_compute_is_not_said_to_agree)
{
    assert_fails(SOLDER("exec", one_op("0.12.0", "NEG", "\"src\": [0], \"skip\": true")), 1,
                 "nothing to compute");
    output_of(SOLDER("exec", one_op("0.12.0", "NEG", "\"src\": [0]")));
}
