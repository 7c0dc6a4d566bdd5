/* The generated files, as a reviewer and a compiler see them. */
#include "gen/text/writer.h"
#include "tests/support/command.h"
#include "tests/support/rules.h"

#include <stdlib.h>

static const Generated *generate_file(const char *path, GenerateOptions options)
{
    const char *folder = "rules";
    Diagnostics *diagnostics = new_diagnostics();
    const Library *library =
        load_library(diagnostics, &(PathList){&path, 1}, &(PathList){&folder, 1});
    const Generated *generated = library ? generate(diagnostics, library, &options) : NULL;
    ck_assert_msg(generated, "%s", printed(diagnostics));
    return generated;
}

TEST(output_is_its_golden_copy)
{
    const Generated *generated =
        generate_file("tests/gen/golden/example.solder", (GenerateOptions){.prefix = "example"});
    const GeneratedFile files[] = {generated->header, generated->source};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        ck_assert_msg(
            strcmp(files[i].text, file_text(TEXT("tests/gen/golden/%s", files[i].name))) == 0,
            "%s has changed; if that is meant, run `make golden`", files[i].name);
}
END_TEST

static const char *const compilers[] = {"cc -std=c11 -Wstrict-prototypes", "c++ -std=c++11 -x c++"};

TEST_EACH(every_form_compiles_without_a_warning, COUNT_OF(compilers))
{
    const Generated *generated = generate_file("tests/gen/match/language/language.solder",
                                               (GenerateOptions){.line_directives = _i == 1});
    scratch_file(generated->header.name, generated->header.text);
    const char *source = scratch_file(generated->source.name, generated->source.text);
    const char *command = TEXT(
        "%s -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Iruntime/include -fsyntax-only \"$0\"",
        compilers[_i]);
    ck_assert_str_eq(output_of(SOLDER_WITH((Setup){.program = "/bin/sh"}, "-c", command, source)),
                     "");
}
END_TEST

#define LAST "rule last { y = abs(neg(x)) where x.ne[0] > 1 emit last(in x, out y) }"

TEST(editing_one_rule_changes_only_its_own_lines)
{
    const char *before =
        generated_from("rule first { y = neg(x) emit a(in x, out y) }\n" LAST, (GenerateOptions){0})
            ->source.text;
    const char *after =
        generated_from("rule first { y = add(neg(x), x) emit b(in x, out y) emit c(in y) }\n" LAST,
                       (GenerateOptions){0})
            ->source.text;
    ck_assert(strcmp(before, after) != 0);
    ck_assert(strcmp(strstr(before, " * rule last"), strstr(after, " * rule last")) == 0);
    ck_assert(strncmp(before, after, (size_t)(strstr(before, " * rule first") - before)) == 0);
}
END_TEST

TEST(line_directives_point_at_the_rule_and_then_back)
{
    const char *rule = "rule r {\n y = neg(x)\n where x.ne[0] > 1\n emit k(in x, out y) }";
    ck_assert_ptr_null(strstr(generated_from(rule, (GenerateOptions){0})->source.text, "#line"));
    const char *text =
        generated_from(rule, (GenerateOptions){.line_directives = true})->source.text;
    ck_assert_ptr_nonnull(
        strstr(text, "#line 3 \"test.solder\"\n    if (match->sized && !(t[x].ne[0] > 1))"));

    const char *back = strstr(text, "}\n#line ") + 2;
    long line = 1;
    for (const char *c = text; c < back; c++)
        line += *c == '\n';
    ck_assert_int_eq(strtol(back + strlen("#line "), NULL, 10), line + 1);
}
END_TEST

TEST(a_long_line_folds_at_its_loosest_operator_and_never_in_a_string)
{
    Writer writer = {.arena = test_arena()};
    const char *name = repeated("a", 40);
    write_line(&writer, "if (f(%s, 1) && g(\"x, %s\", %s))", name, name, name);
    ck_assert_str_eq(
        writer_text(&writer),
        TEXT("if (f(%s, 1)\n        && g(\"x, %s\",\n        %s))\n", name, name, name));
}
END_TEST
