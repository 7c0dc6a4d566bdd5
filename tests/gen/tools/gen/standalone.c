#include "tests/support/command.h"

#include <string.h>

/* Runs in the scratch folder. */
static Outcome shell(const char *script)
{
    const Setup setup = {.program = "/bin/sh", .folder = scratch_path("")};
    return SOLDER_WITH(setup, "-c", script);
}

static void generate(const char *rules, const char *prefix)
{
    output_of(SOLDER("gen", rules, "--standalone", "--prefix", prefix, "-o", scratch_path("")));
}

#define STRICT "-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror"

TEST(a_host_with_its_own_ir_runs_a_fused_plan)
{
    const Setup setup = {.program = BUILD_DIR "/examples/own_ir/main"};
    ck_assert_str_eq(output_of(SOLDER_WITH(setup, NULL)), "multiply_add\ntimes\n8 28\n");
}
END_TEST

TEST(the_whole_library_is_two_files_that_need_only_libc_and_export_only_the_prefix)
{
    generate("rules", "all");
    ck_assert_str_eq(output_of(shell("echo all*")), "all.c all.h\n");
    output_of(shell("cc -std=c11 " STRICT " -DSOLDER_LANES_LIMIT=4 -c all.c"));
    const char *exported = output_of(shell("nm -g --defined-only all.o | cut -c20-"));
    assert_contains(exported, "all_solder_planner_plan\n");
    assert_contains(exported, "all_cpu_kernels\n");
    for (const char *name = exported; *name; name = strchr(name, '\n') + 1)
        ck_assert_msg(strncmp(name, "all_", 4) == 0, "%.60s", name);

    const char *needed = output_of(shell("nm -u all.o"));
    assert_contains(needed, "realloc");
    ck_assert(!strstr(needed, "pthread") && !strstr(needed, "json") && !strstr(needed, "solder"));
}
END_TEST

/* The extern has the name of a function that is private to a file of the runtime. */
static const char CLASHING[] = "use ggml\n"
                               "extern reject(tensor) -> bool\n"
                               "rule twice { y = neg(neg(x)) where reject(x)\n"
                               "             emit twice(in x, out y) }\n";

static const char TWO_HOSTS[] =
    "#include \"one.h\"\n"
    "#include \"two.h\"\n"
    "#include <cstdio>\n"
    "bool reject(void *, const ggml_tensor *) { return true; }\n"
    "int main() {\n"
    "    for (const solder_rules *rules : {&one_rules, &two_rules}) {\n"
    "        solder_planner *planner;\n"
    "        if (solder_planner_create(rules, nullptr, &planner, nullptr) == SOLDER_OK)\n"
    "            std::puts(solder_rules_name(rules, 0));\n"
    "        solder_planner_destroy(planner);\n"
    "    }\n"
    "}\n";

TEST(two_prefixes_link_into_one_cxx_program)
{
    generate(scratch_file("clashing.solder", CLASHING), "one");
    generate("tests/examples/own_ir/calc.solder", "two");
    scratch_file("main.cpp", TEXT("#include <initializer_list>\n%s", TWO_HOSTS));
    const char *script = "cc -std=c11 " STRICT " -c one.c two.c && "
                         "c++ -std=c++11 " STRICT " main.cpp one.o two.o && ./a.out";
    ck_assert_str_eq(output_of(shell(script)), "twice\nmultiply_add\n");
}
END_TEST

TEST(a_header_of_another_version_does_not_compile)
{
    generate("tests/examples/own_ir/calc.solder", "one");
    generate("tests/examples/own_ir/calc.solder", "two");
    scratch_file("both.c", "#include \"one.h\"\n#include \"two.h\"\n");
    output_of(shell("cc -E both.c two.c >/dev/null"));
    output_of(shell("sed -i -E 's/(SOLDER_STANDALONE (!= )?)0x[0-9a-f]+/\\11/' two.h"));
    assert_fails(shell("cc -E both.c >/dev/null"), 1, "another version of Solder");
    assert_fails(shell("cc -E two.c >/dev/null"), 1, "another version of Solder");
}
END_TEST

TEST(the_ggml_calls_come_only_with_standalone)
{
    assert_fails(SOLDER("gen", "rules", "--with-ggml", "-o", scratch_path("")), 2,
                 "--with-ggml needs --standalone");
}
END_TEST

/* ---- A backend's own files ---- */

static void generate_backend(const char *rules, const char *folder)
{
    output_of(SOLDER("gen", rules, "--backend", "--prefix", "my", "-o", scratch_path(folder)));
}

TEST(a_changed_rule_changes_neither_the_runtime_nor_the_table)
{
    static const char RULE[] = "use ggml extern fits(tensor) -> bool\n"
                               "rule twice { y = neg(%s(x)) where fits(x) emit k(in x, out y) }\n";
    generate_backend(scratch_file("one.solder", TEXT(RULE, "neg")), "one");
    generate_backend(scratch_file("two.solder", TEXT(RULE, "abs")), "two");
    ck_assert_str_eq(output_of(shell("diff -rq one two | cut -d' ' -f2")), "one/my.c\n");
    ck_assert_str_eq(output_of(shell("cd one && echo *")),
                     "my.c my.h my_runtime.c my_runtime.h my_table.c\n");
    assert_contains(file_text(scratch_path("one/my.h")), "bool my_extern_fits(");
    const char *runtime = file_text(scratch_path("one/my_runtime.c"));
    assert_contains(runtime, "solder_guard_overlap(");
    ck_assert(!strstr(runtime, "solder_plan_assign_memory") && !strstr(runtime, "provider_find"));
    ck_assert(!strstr(runtime, "Packer") && !strstr(runtime, "GraphHead"));
}
END_TEST

TEST(a_backend_gets_no_generated_kernel)
{
    const char *rules =
        scratch_file("g.solder", "use ggml rule g { y = neg(neg(x)) generate(in x, out y) }");
    assert_fails(SOLDER("gen", rules, "--backend", "-o", scratch_path("")), 1,
                 "a rule cannot say 'generate'");
}
END_TEST
