#include "tests/grammar/fixture.h"

static const char TEXT_WITH_SLIPS[] = "use ggml\n"
                                      "rule a {\n"
                                      "    n = f(x y)\n"
                                      "    when n {\n"
                                      "        emit k(x)\n"
                                      "    } else {\n"
                                      "        emit k(in x);\n"
                                      "    }\n"
                                      "}\n"
                                      "rule b { y = f(x) }\n"
                                      "pattern c(x) {\n"
                                      "    y = f(x)\n"
                                      "rule d { where 1e999 }\n"
                                      "test \"e\" { output y }\n";

TEST(every_slip_is_reported_once_and_the_other_items_are_kept)
{
    Diagnostics *diagnostics = new_diagnostics();
    const File *file = parse_with_recovery(diagnostics, source_of(TEXT_WITH_SLIPS));
    const char *const places[] = {"3:13", "5:16", "7:21", "13:1", "13:16"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        assert_contains(printed(diagnostics), TEXT("t.solder:%s: error", places[i]));
    ck_assert_uint_eq(diagnostics->errors, COUNT_OF(places));

    const char *items = "";
    for (size_t i = 0; i < file->items.count; i++)
        items = TEXT("%s %s%s", items, file->items.at[i]->name.text,
                     file->items.at[i]->broken ? "!" : "");
    ck_assert_str_eq(items, " ggml a! b c! d! e");
    ck_assert(file->broken && !file->incomplete);
}
END_TEST

TEST(a_missing_opening_brace_is_one_error)
{
    syntax_error_in(source_of("rule r {\n  when a\n    emit k()\n  }\n  emit l()\n}\nrule s {}"));
}
END_TEST

TEST(a_lost_declaration_is_known_to_be_missing)
{
    const char *text = "rule a {}\nextern f(tensor) bool\nrule b {}";
    const File *file = parse_with_recovery(new_diagnostics(), source_of(text));
    ck_assert(file->incomplete);
    ck_assert_uint_eq(file->items.count, 2);
}
END_TEST

TEST(a_file_of_errors_is_given_up)
{
    Diagnostics *diagnostics = new_diagnostics();
    parse_with_recovery(diagnostics, source_of(repeated("rule r {\n y = )\n z = )\n", 20000)));
    ck_assert_uint_eq(diagnostics->errors, MAX_REPORTS + 1);
}
END_TEST
