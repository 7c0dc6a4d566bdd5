#include "tests/gen/tools/preload/programs.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

static const char *const WAYS[] = {"context", "backend", "scheduler"};

static const char RULES[] = "use ggml\n"
                            "rule mine { n = rms_norm(x) y = mul(n, w)\n"
                            "            emit mine(in x, in w: broadcast, out y, eps = n.eps) }\n";

TEST_EACH(each_way_of_computing_is_fused_and_counted, COUNT_OF(WAYS))
{
    const Outcome outcome = SOLDER("run", "--verify", "--", PLAIN, WAYS[_i]);
    assert_contains(report_of(outcome), "fired 4\n");
    assert_contains(outcome.err, "4 graphs on the CPU, 8 compute nodes -> 4 commands, verified");
    ck_assert_str_eq(outcome.out, PLAIN_OUTPUT);
}
END_TEST

TEST(a_ggml_outside_the_global_scope_is_found)
{
    const Outcome outcome = SOLDER("run", "--", LOADER, PLAIN_LIBRARY, "scheduler");
    assert_contains(report_of(outcome), "fired 4\n");
    ck_assert_str_eq(outcome.out, PLAIN_OUTPUT);
}
END_TEST

TEST(the_counts_of_all_processes_add_up)
{
    const char *script = TEXT("%s context & %s backend; wait", PLAIN, PLAIN);
    assert_contains(report_of(SOLDER("run", "--", "sh", "-c", script)), "fired 8\n");
}
END_TEST

TEST(a_repacked_weight_is_left_to_ggml_even_by_force)
{
    assert_contains(report_of(SOLDER("run", "--force", "--", PLAIN, "repacked")), "no rule fired");
}
END_TEST

/* Its result is not ggml's, so that the test can tell who computed it. */
static const char *kernel_file(int code)
{
    return scratch_file(
        "kernels.c", TEXT("#include \"fusion.h\"\n"
                          "static int run(const solder_call *call, size_t block, size_t n) {\n"
                          "    *(float *)fusion_mine_data(call).y->data = 7;\n"
                          "    return %d;\n"
                          "}\n"
                          "const solder_cpu_kernel solder_kernels[] = {{\"mine\", 0, run}, {0}};",
                          code));
}

TEST(a_users_kernel_runs_unless_disabled_or_past_the_limit)
{
    const char *rules = scratch_file("mine.solder", RULES), *kernels = kernel_file(0);
    const char *const choices[][3] = {{"--limit", "1", "7 7 7 7 "},
                                      {"--limit", "0", PLAIN_OUTPUT},
                                      {"--disable", "mine", PLAIN_OUTPUT}};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const Outcome outcome = SOLDER("run", "--rules", rules, "--kernels", kernels, choices[i][0],
                                       choices[i][1], "--", PLAIN, "scheduler");
        assert_contains(report_of(outcome), i == 0 ? "mine  fired 4" : "no rule fired");
        ck_assert_str_eq(outcome.out, choices[i][2]);
    }
    assert_fails(SOLDER("run", "--rules", rules, "--disable", "mind", "--", PLAIN), 2, "'mine'");
}
END_TEST

TEST(a_kernels_error_fails_the_computation_and_is_named)
{
    const Outcome outcome = SOLDER("run", "--rules", scratch_file("mine.solder", RULES),
                                   "--kernels", kernel_file(42), "--", PLAIN, "backend");
    ck_assert_int_eq(outcome.status, 3);
    assert_contains(outcome.err, "kernel mine failed with code 42");
}
END_TEST

/* It would write 7 into every result, and it declines the wider of the two graphs. */
TEST(a_match_that_its_kernel_declines_is_left_to_ggml)
{
    const char *kernels = scratch_file(
        "kernels.c", "#include \"fusion.h\"\n"
                     "static size_t split(const solder_call *call, size_t workers) {\n"
                     "    return fusion_mine_data(call).y->ne[0] == 8;\n"
                     "}\n"
                     "static int run(const solder_call *call, size_t block, size_t n) {\n"
                     "    *(float *)fusion_mine_data(call).y->data = 7;\n"
                     "    return 0;\n"
                     "}\n"
                     "const solder_cpu_kernel solder_kernels[] = {{\"mine\", split, run}, {0}};");
    const Outcome outcome = SOLDER("run", "--verify", "--rules", scratch_file("mine.solder", RULES),
                                   "--kernels", kernels, "--", PLAIN, "scheduler");
    assert_contains(report_of(outcome), "mine  fired 2");
    assert_contains(outcome.err, "the rule mine declined some matches");
    ck_assert_str_eq(outcome.out, "7 7 10 20 ");
}
END_TEST

/* The second has a kernel of the library's name, which expects other arguments. */
TEST_EACH(a_rule_without_a_kernel_gives_way_to_a_generated_one, 2)
{
    const char *text = TEXT("use ggml\n"
                            "rule mine priority 1 { y = mul(rms_norm(x, eps = _), w)\n"
                            "                       emit %s(in x, in w: broadcast, out y) }\n"
                            "rule written { y = mul(rms_norm(x), w)\n"
                            "               generate(in x, in w: broadcast, out y) }\n",
                            _i ? "scan" : "mine");
    const Outcome outcome =
        SOLDER("run", "--rules", scratch_file("two.solder", text), "--", PLAIN, "scheduler");
    assert_contains(report_of(outcome), "written  fired 4");
    assert_contains(outcome.err, "the rule mine has no kernel");
    ck_assert_str_eq(outcome.out, PLAIN_OUTPUT);
}
END_TEST

/* The first 16 are planned, and then one in 64. */
TEST(small_graphs_that_never_repeat_are_left_to_ggml_unless_forced)
{
    const char *program = BUILD_DIR "/tests/gen/tools/preload/features", *got = scratch_path("got");
    const char *report = report_of(SOLDER("run", "--", program, "growing", got));
    assert_contains(report, "fired 17\n");
    assert_contains(report, "83 small graphs ran unfused");
    assert_contains(report_of(SOLDER("run", "--force", "--", program, "growing", got)),
                    "fired 100\n");
}
END_TEST

TEST(the_exit_status_is_the_programs)
{
    assert_fails(SOLDER("run", "--", "sh", "-c", "exit 5"), 5, "sh never reached ggml");
    assert_fails(SOLDER("run", "--", "true"), 0, "true never reached ggml");
    assert_fails(SOLDER("run", "--", scratch_path("absent")), 127, "cannot run");
    assert_fails(SOLDER("run"), 2, "COMMAND");

    const char *script = TEXT("%s context; kill -TERM $$", PLAIN);
    const Outcome killed = SOLDER_WITH((Setup){.program = "sh"}, "-c", "\"$@\"; exit $?", "sh",
                                       (BUILD_DIR "/solder"), "run", "--", "sh", "-c", script);
    ck_assert_int_eq(killed.status, 128 + SIGTERM);
    assert_contains(killed.err, "fired 4\n");
}
END_TEST

TEST(a_request_to_end_is_passed_on)
{
    const char *ready = scratch_path("ready");
    const char *script = TEXT("trap 'exit 9' TERM; : >'%s'; while :; do sleep 0.05; done", ready);
    const Running running = start_command((Setup){0}, ARGUMENTS("run", "--", "sh", "-c", script));
    while (access(ready, F_OK) != 0)
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    kill(running.process, SIGTERM);
    ck_assert_int_eq(finish_command(running).status, 9);
}
END_TEST
