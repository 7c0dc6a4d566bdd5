#include "tests/grammar/fixture.h"

static Span place_of(const Source *source, const char *word)
{
    const uint32_t start = (uint32_t)(strstr(source->text, word) - source->text);
    return (Span){source, start, start + (uint32_t)strlen(word)};
}

TEST(a_report_shows_its_line_with_a_caret_under_the_place)
{
    Diagnostics *diagnostics = new_diagnostics();
    report_error(diagnostics, place_of(source_of("first\n\té = wörd(x)\nlast"), "wörd"), "no %s",
                 "good");
    report_note(diagnostics, NOWHERE, "mend it");
    ck_assert_str_eq(printed(diagnostics), "t.solder:2:6: error: no good\n"
                                           "    2 | \té = wörd(x)\n"
                                           "      | \t    ^~~~\n"
                                           "note: mend it\n");
}
END_TEST

TEST(a_report_may_have_a_file_but_no_line_or_no_place_at_all)
{
    Diagnostics *diagnostics = new_diagnostics();
    report_warning(diagnostics, whole_file(test_arena(), "-"), "odd");
    report_error(diagnostics, NOWHERE, "bad");
    ck_assert_str_eq(printed(diagnostics), "solder: error: bad\n<stdin>: warning: odd\n");
    ck_assert_uint_eq(diagnostics->errors, 1);
}
END_TEST

TEST(reports_come_in_order_of_place_and_keep_their_notes)
{
    Diagnostics *diagnostics = new_diagnostics();
    const Source *source = source_of("a\nb");
    report_error(diagnostics, place_of(source, "b"), "second");
    report_note(diagnostics, NOWHERE, "on the second");
    report_error(diagnostics, place_of(source, "a"), "first");
    ck_assert_str_eq(printed(diagnostics), "t.solder:1:1: error: first\n    1 | a\n      | ^\n"
                                           "t.solder:2:1: error: second\n    2 | b\n      | ^\n"
                                           "note: on the second\n");
}
END_TEST

TEST(a_repeated_report_is_counted_but_shown_once)
{
    Diagnostics *diagnostics = new_diagnostics();
    for (int i = 0; i < 2; i++) {
        report_error(diagnostics, NOWHERE, "bad");
        report_note(diagnostics, NOWHERE, "mend it");
    }
    ck_assert_str_eq(printed(diagnostics), "solder: error: bad\nnote: mend it\n");
    ck_assert_uint_eq(diagnostics->errors, 2);
}
END_TEST

TEST(a_flood_of_warnings_is_cut_short_and_hides_no_error)
{
    Diagnostics *diagnostics = new_diagnostics();
    for (int i = 0; i < 10 * MAX_REPORTS; i++)
        report_warning(diagnostics, NOWHERE, "odd %d", i);
    report_error(diagnostics, NOWHERE, "bad");
    ck_assert_uint_le(diagnostics->all.count, MAX_REPORTS);
    assert_contains(printed(diagnostics), "error: bad\nnote: there are more");
}
END_TEST

TEST(only_the_near_part_of_a_long_line_is_shown)
{
    Diagnostics *diagnostics = new_diagnostics();
    const char *filler = repeated("a ", 5000);
    report_error(diagnostics, place_of(source_of(TEXT("%sb %s", filler, filler)), "b"), "bad");
    assert_contains(printed(diagnostics), "t.solder:1:10001: error");
    assert_contains(printed(diagnostics), "a b a");
    ck_assert_uint_lt(strlen(printed(diagnostics)), 500);
}
END_TEST

TEST(control_characters_never_reach_the_terminal)
{
    Diagnostics *diagnostics = new_diagnostics();
    const char *hostile = "\033[2J\xc2\x9b";
    const Source *source = source_from_text(test_arena(), hostile, hostile, strlen(hostile));
    report_error(diagnostics, place_of(source, "J"), "%s\n", hostile);
    ck_assert_str_eq(printed(diagnostics),
                     "\\x1b[2J\\xc2\\x9b:1:4: error: \\x1b[2J\\xc2\\x9b\\x0a\n"
                     "    1 | ?[2J?\n"
                     "      |    ^\n");
}
END_TEST

static const char *const MISTYPED[][2] = {
    {"rms_nrom", "rms_norm"}, {"RMS_NORM", "rms_norm"}, {"rmsnorm", "rms_norm"},
    {"mul_mt", "mul_mat"},    {"mull", "mul"},          {"attention", "nothing"},
    {"x", "nothing"},
};

TEST_EACH(the_nearest_word_is_suggested_if_it_is_near, COUNT_OF(MISTYPED))
{
    static const char *const WORDS[] = {"norm", "rms_norm", "mul", "mul_mat", "y"};
    Spelling spelling = {.word = MISTYPED[_i][0]};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        spelling_consider(&spelling, WORDS[i]);
    ck_assert_str_eq(spelling.best ? spelling.best : "nothing", MISTYPED[_i][1]);
}
END_TEST
