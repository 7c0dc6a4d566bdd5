/* Solder is built against one ggml and runs with another, so it may use only what ggml keeps. */
#include "tests/support/command.h"

#include <dlfcn.h>
#include <ggml-cpu.h>
#include <string.h>

#define LISTS "tests/runtime/host/ggml/symbols/needs"

static const char PUBLIC_HEADERS[] = BUILD_DIR "/tests/ggml/include";
static const char *const MODULES[] = {"libsolder-ggml", "solder-exec", "libsolder-preload",
                                      "solder-capture", "solder-run"};

TEST_EACH(a_module_needs_what_its_list_says, COUNT_OF(MODULES))
{
    const char *list = TEXT(LISTS "/%s.txt", MODULES[_i]);
    const Outcome diff = SOLDER_WITH((Setup){.program = "diff"}, list, TEXT(BUILD_DIR "/%s", list));
    ck_assert_msg(diff.status == 0,
                  "%s differs; if every ggml from 0.9 on has these, make update-ggml-symbols\n%s",
                  list, diff.out);
}
END_TEST

static bool is_exported(const char *function)
{
    ggml_cpu_init(); /* or the linker drops that library */
    return dlsym(RTLD_DEFAULT, function) != NULL;
}

/* Compiles a use of each function, against ggml's public headers alone. */
static Outcome compile_uses(const char *uses)
{
    const char *text = TEXT("#include <ggml-cpu.h>\nvoid use(void) { %s }\n", uses);
    return SOLDER_WITH(((Setup){.program = "cc", .input = text}), "-xc", "-fsyntax-only",
                       "-Werror=deprecated-declarations", "-I", PUBLIC_HEADERS, "-");
}

/* One that the module seeks at run time may be missing. */
TEST_EACH(each_function_is_public_in_this_ggml_and_not_deprecated, COUNT_OF(MODULES))
{
    const char *uses = "";
    char *lines = TEXT("%s", file_text(TEXT(LISTS "/%s.txt", MODULES[_i])));
    for (const char *line; (line = strsep(&lines, "\n")) && *line;) {
        const char *function = strchr(line, ' ') + 1;
        if (is_exported(function))
            uses = TEXT("%s(void)%s;\n", uses, function);
        else
            ck_assert_msg(strncmp(line, "seeks", 5) == 0, "this ggml lacks %s", function);
    }
    assert_contains(uses, "ggml_version");
    output_of(compile_uses(uses));
}
END_TEST

TEST(a_private_function_would_be_noticed_though_it_is_exported)
{
    ck_assert(is_exported("ggml_aligned_malloc"));
    assert_fails(compile_uses("(void)ggml_aligned_malloc;"), 1, "ggml_aligned_malloc");
}
END_TEST

/* ---- Numbers ---- */

/* These have not changed since 0.9. Any other op, type or flag is found at run time. */
#define NAMED(constant) #constant, constant
static const struct {
    const char *name;
    int here, everywhere;
} KEPT_NUMBERS[] = {
    {NAMED(GGML_OP_NONE), 0},         {NAMED(GGML_TYPE_F32), 0},
    {NAMED(GGML_STATUS_SUCCESS), 0},  {NAMED(GGML_STATUS_FAILED), -1},
    {NAMED(GGML_N_TASKS_MAX), -1},    {NAMED(GGML_MAX_DIMS), 4},
    {NAMED(GGML_MAX_SRC), 10},        {NAMED(GGML_MAX_OP_PARAMS), 64},
    {NAMED(GGML_MAX_N_THREADS), 512},
};

TEST(the_kept_numbers_are_the_same_in_this_ggml)
{
    for (size_t i = 0; i < COUNT_OF(KEPT_NUMBERS); i++)
        ck_assert_msg(KEPT_NUMBERS[i].here == KEPT_NUMBERS[i].everywhere, "%s is now %d",
                      KEPT_NUMBERS[i].name, KEPT_NUMBERS[i].here);
}
END_TEST

static bool is_kept(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(KEPT_NUMBERS); i++)
        if (strcmp(KEPT_NUMBERS[i].name, name) == 0)
            return true;
    return false;
}

/* Returns FILE:NAME for the first other constant of ggml.h in a folder's sources, or "". */
static const char *first_unkept_number(const char *folder)
{
    const char *header = file_text(TEXT("%s/ggml.h", PUBLIC_HEADERS));
    const Outcome found = SOLDER_WITH((Setup){.program = "grep"}, "-rowE", "--include=*.[ch]",
                                      "GGML_[A-Z0-9_]+", folder);
    ck_assert_str_eq(found.err, "");
    char *lines = TEXT("%s", found.out);
    for (const char *line; (line = strsep(&lines, "\n")) && *line;) {
        const char *name = strrchr(line, ':') + 1;
        if (!is_kept(name) && strstr(header, name))
            return line;
    }
    return "";
}

TEST(no_other_number_is_compiled_in)
{
    ck_assert_str_eq(first_unkept_number("runtime"), "");
    ck_assert_str_eq(first_unkept_number("rules"), "");
    ck_assert_str_eq(first_unkept_number("gen"), "");

    scratch_file("careless/op.c", "int ops[] = {GGML_OP_NONE, GGML_OP_ROPE};\n");
    assert_contains(first_unkept_number(scratch_path("careless")), "op.c:GGML_OP_ROPE");
}
END_TEST
