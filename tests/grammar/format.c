#include "grammar/format.h"

#include "grammar/lexer.h"
#include "tests/grammar/fixture.h"

static const char *formatted(const char *text)
{
    Diagnostics *diagnostics = new_diagnostics();
    const char *result = format_source(diagnostics, source_of(text));
    ck_assert_msg(result, "%s", printed(diagnostics));
    return result;
}

static const char STANDARD[] =
    "use ggml\n"
    "\n"
    "extern fits(tensor, int) -> bool\n"
    "\n"
    "pattern lane(w, x) = add?(mul_mat(w, x), b) or reshape|view*(x)\n"
    "\n"
    "rule r priority -1 {\n"
    "    x: [D, -1, _]\n"
    "    inner = add{2,8}(slices(m, 1), freq?)\n"
    "    y     = div(context f(w), broadcast[0] total, eps = -1e-6)\n"
    "    where (a + b) * -c < x.ne[0], !has(b) ? (1) : [2][0]\n"
    "    where (a >> 4 & 15 | b << 2) == (c ^ -1)\n"
    "    optional {}\n"
    "    when (a) {\n"
    "        scratch t = f32[2]\n"
    "        emit a_kernel(in x: f16|f32 rows broadcast[1, 2], in w as q8_1, out? y: reuses(x, "
    "w),\n"
    "                      out first_of_many: overlaps(x), eps = n.eps)\n"
    "    } else when b {\n"
    "        generate(in x)\n"
    "    } else {\n"
    "        where a_rather_long_name.ne[0] * another_long_name.ne[1] == yet_another_name.ne[2]\n"
    "              || something_else.ne[0] == 1\n"
    "    }\n"
    "}\n"
    "\n"
    "test \"é\" {\n"
    "    release \"1.0\"\n"
    "    x = input f32[64, 4]\n"
    "    place x = 0, y = 64\n"
    "    expect r refused outside-reader\n"
    "}\n"
    "\n"
    "op f(x, cache: destination, freq?) {\n"
    "    commutes\n"
    "    attr bias: f32(slot = 1)\n"
    "}\n"
    "\n"
    "extend op f {\n"
    "    attr gain: f32(slot = 2, default = 1)\n"
    "    old = until(\"1.0\")\n"
    "}\n";

/* The same tokens on one line, with a tab after each. */
static const char *tokens_of(const char *text)
{
    const TokenList tokens = tokenize(new_diagnostics(), source_of(text));
    char *line = arena_alloc(test_arena(), strlen(text) + tokens.count + 1, 1), *end = line;
    for (size_t i = 0; i < tokens.count; i++)
        end = stpcpy(stpcpy(end, span_text(test_arena(), tokens.at[i].span)), "\t");
    return line;
}

TEST(the_standard_layout_is_kept)
{
    ck_assert_str_eq(formatted(STANDARD), STANDARD);
}
END_TEST

TEST(the_standard_layout_is_restored_from_one_long_line)
{
    /* The one blank line that is the author's own choice. */
    const char *split = strstr(STANDARD, "\npattern");
    const char *expected = TEXT("%.*s%s", (int)(split - STANDARD), STANDARD, split + 1);
    ck_assert_str_eq(formatted(tokens_of(STANDARD)), expected);
}
END_TEST

TEST(the_guard_cases_are_in_the_standard_layout)
{
    const char *cases = file_text("tests/cases/cases.solder");
    ck_assert(strcmp(formatted(cases), cases) == 0);
}
END_TEST

static const char *const LAYOUTS[][2] = {
    {"", ""},
    {"\n\n// alone  ", "// alone\n"},
    {"rule r{\n\n\na=f(x)\n\n\n\nlong=g(a)\n// c\nb=a\n\n}",
     "rule r {\n    a = f(x)\n\n    long = g(a)\n    // c\n    b    = a\n}\n"},
    {"rule a{}rule b{x=y}/// after\n/// doc\nrule c{x=y}",
     "rule a {}\n\nrule b {\n    x = y\n} /// after\n\n/// doc\nrule c {\n    x = y\n}\n"},
    {"rule r {\n// last\n}", "rule r {\n    // last\n}\n"},
    {"rule r {\n    x=y      // kept\n}", "rule r {\n    x = y    // kept\n}\n"},
    {"rule r { emit k(in x, // why\nout y) }",
     "rule r {\n    emit k(in x, // why\n           out y)\n}\n"},
    {"op f(x) { ne = [\n1, 2] }", "op f(x) {\n    ne = [\n        1,\n        2\n    ]\n}\n"},
    {"type t{block=32   bytes=34}", "type t { block = 32 bytes = 34 }\n"},
    {"rule r { where 1 .ne }", "rule r {\n    where 1 .ne\n}\n"},
};

TEST_EACH(comments_and_paragraphs_stay_where_the_author_put_them, COUNT_OF(LAYOUTS))
{
    ck_assert_str_eq(formatted(LAYOUTS[_i][0]), LAYOUTS[_i][1]);
}
END_TEST

static const char *const INTRUSIONS[] = {" // note\n", "\n// note\n", "\n\n// note\n\n", "\n",
                                         "\n\n"};

TEST_EACH(a_comment_or_break_after_any_token_changes_no_token_and_settles_at_once,
          COUNT_OF(INTRUSIONS))
{
    const char *tokens = tokens_of(STANDARD);
    const TokenList places = tokenize(new_diagnostics(), source_of(STANDARD));
    for (size_t i = 0; i < places.count; i++) {
        const int end = (int)places.at[i].span.end;
        const char *once =
            formatted(TEXT("%.*s%s%s", end, STANDARD, INTRUSIONS[_i], STANDARD + end));
        ck_assert_str_eq(tokens_of(once), tokens);
        ck_assert_int_eq(strstr(once, "// note\n") != NULL, strchr(INTRUSIONS[_i], '/') != NULL);
        ck_assert_msg(strcmp(formatted(once), once) == 0, "unsettled:\n%s", once);
    }
}
END_TEST

TEST(a_file_with_a_syntax_error_is_not_formatted)
{
    Diagnostics *diagnostics = new_diagnostics();
    ck_assert_ptr_null(format_source(diagnostics, source_of("rule r {")));
    assert_contains(printed(diagnostics), "the end of the file");
}
END_TEST
