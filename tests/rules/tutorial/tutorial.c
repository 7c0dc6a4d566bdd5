/* Follows rules/TUTORIAL.md. A `solder` block is saved under the name in its first line. Each
 * command of a `console` block must succeed and print what is shown, where … stands for any text.
 */
#include "tests/support/command.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define PAGE "rules/TUTORIAL.md"
#define ANYTHING "…"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *next_line(const char *text)
{
    return strchr(text, '\n') + 1;
}

static bool is_as_shown(const char *shown, const char *text)
{
    for (; !starts_with(shown, ANYTHING); shown++, text++)
        if (*shown != *text || !*shown)
            return *shown == *text;
    for (shown += strlen(ANYTHING); *text; text++)
        if (is_as_shown(shown, text))
            return true;
    return !*shown;
}

/* Returns the line after the command's output. */
static const char *run_shown(const char *line)
{
    const char *shown = next_line(line), *end = shown;
    while (!starts_with(end, "$ ") && !starts_with(end, "```"))
        end = next_line(end);
    const Setup shell = {.program = "/bin/sh", .folder = scratch_path("")};
    const char *script = TEXT("exec 2>&1; %.*s", (int)(shown - line) - 2, line + 2);
    const Outcome outcome = SOLDER_WITH(shell, "-c", script);
    ck_assert_msg(outcome.status == 0 &&
                      is_as_shown(TEXT("%.*s", (int)(end - shown), shown), outcome.out),
                  "%sexited with %d, and printed:\n%.1500s", script, outcome.status, outcome.out);
    return end;
}

static void save_block(const char *first)
{
    const char *name = first + strlen("// ");
    scratch_file(TEXT("%.*s", (int)strcspn(name, "\n"), name),
                 TEXT("%.*s", (int)(strstr(first, "```") - first), first));
}

TEST(the_tutorial_runs_as_shown)
{
    char build[PATH_MAX];
    ck_assert_ptr_nonnull(realpath(BUILD_DIR, build));
    setenv("PATH", TEXT("%s:%s/lib/solder/ggml/bin:%s", build, build, getenv("PATH")), 1);
    const Setup maker = {.program = BUILD_DIR "/tests/llama/random_model"};
    output_of(SOLDER_WITH(maker, "dense", "q8_0", scratch_path("model.gguf")));

    size_t commands = 0;
    for (const char *line = file_text(PAGE); *line;) {
        if (starts_with(line, "```solder\n"))
            save_block(next_line(line));
        commands += starts_with(line, "$ ");
        line = starts_with(line, "$ ") ? run_shown(line) : next_line(line);
    }
    ck_assert_uint_ge(commands, 7);
}
END_TEST

TEST(the_table_lists_every_rule)
{
    const char *page = file_text("rules/README.md");
    glob_t files;
    ck_assert_int_eq(glob("rules/*.solder", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        for (const char *at = file_text(files.gl_pathv[i]); (at = strstr(at, "\nrule "));) {
            at += strlen("\nrule ");
            assert_contains(page, TEXT("`%.*s`", (int)strcspn(at, " "), at));
        }
    globfree(&files);
}
END_TEST
