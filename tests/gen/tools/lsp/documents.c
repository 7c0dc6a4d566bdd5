#include "tests/gen/tools/lsp/fixture.h"

#include <string.h>

#define CLEAN "\"diagnostics\":[]"
#define RULE(name, op) "rule " name " { y = " op "(x) generate(in x, out y) }\n"

TEST(diagnostics_come_and_go_with_the_edits)
{
    const char *answers =
        answers_to(TEXT("%s%s", opened("a.solder", "use ggml\n" RULE("r", "rellu")),
                        changed("a.solder", "use ggml\n" RULE("r", "relu"))));
    assert_contains(answers, TEXT("%s,\"severity\":1", range(1, 13, 18)));
    assert_contains(answers, "unknown op 'rellu'\\ndid you mean 'relu'?");
    assert_contains(last_line(answers), "\"version\":2," CLEAN);
}
END_TEST

TEST(one_slip_hides_neither_other_rules_nor_tests)
{
    const char *answers = answers_to(
        opened("a.solder", "use ggml\nrule a { y = neg(x\n" RULE(
                               "b", "nag") "test \"t\" { y = input f31[4] expect a fires }\n"));
    assert_contains(answers, "unknown op 'nag'");
    assert_contains(answers, "f31");
    ck_assert_uint_eq(occurrences(answers, "\"severity\":1"), 3);
}
END_TEST

TEST(what_check_finds_is_a_warning)
{
    const char *text = "use ggml\npattern p(a) = neg(a)\n" RULE("r", "relu");
    assert_contains(answers_to(opened("a.solder", text)),
                    TEXT("%s,\"severity\":2", range(1, 8, 9)));
}
END_TEST

TEST(the_slow_checks_wait_for_a_save)
{
    const char *twins = "use ggml\n" RULE("a", "relu") RULE("b", "relu");
    const char *edit = TEXT("%s%s", opened("a.solder", "use ggml"), changed("a.solder", twins));
    assert_contains(last_line(answers_to(edit)), CLEAN);
    assert_contains(last_line(answers_to(TEXT("%s%s", edit, saved("a.solder")))), "\"severity\":2");
}
END_TEST

/* The face takes two units, and the mark one. */
TEST(positions_count_utf16_units_whatever_the_line_ends)
{
    const char *line = "test \"é😀\" { y = nag(input f32[4]) output neg(y) }";
    const char *answers =
        answers_to(TEXT("%s%s%s", opened("a.solder", TEXT("// ü\r\nuse ggml\r\n%s\r\n", line)),
                        opened("b.solder", TEXT("\xef\xbb\xbfuse ggml %s", line)),
                        asked("hover", "a.solder", 2, 42)));
    assert_contains(answers, range(2, 17, 20));
    assert_contains(answers, range(0, 27, 30));
    assert_contains(last_line(answers), range(2, 42, 45));
}
END_TEST

TEST(an_unsaved_file_stands_in_for_the_saved_one_until_it_is_closed)
{
    scratch_file("dé j/mine.solder", "use ggml\n");
    const char *user = opened("d%C3%A9%20j/a.solder", "use mine\n" RULE("r", "p"));
    const char *edit = opened("d%C3%A9%20j/mine.solder", "use ggml\npattern p(a) = neg(a)\n");
    assert_contains(answers_to(user), "unknown op 'p'");
    assert_contains(last_line(answers_to(TEXT("%s%s", user, edit))), "a.solder\"," CLEAN);
    assert_contains(last_line(answers_to(TEXT("%s%s%s", user, edit,
                                              asked("definition", "d%C3%A9%20j/a.solder", 1, 13)))),
                    TEXT("d%%C3%%A9%%20j/mine.solder\",%s", range(1, 8, 9)));
    assert_contains(
        last_line(answers_to(TEXT("%s%s%s", user, edit, closed("d%C3%A9%20j/mine.solder")))),
        "unknown op 'p'");
}
END_TEST

TEST(a_fault_in_a_used_file_shows_on_the_use)
{
    scratch_file("mine.solder", "use ggml\n// \xff\n");
    const char *answers = answers_to(opened("a.solder", "\nuse mine\n"));
    assert_contains(answers, range(1, 0, 8));
    assert_contains(answers, "mine.solder:2: byte 0xff is not valid UTF-8");
}
END_TEST

TEST_EACH(of_several_uses_the_one_that_leads_to_the_fault_shows_it, 2)
{
    scratch_file("broken.solder", "use ggml\n}\n");
    scratch_file("middle.solder", "use broken\n");
    const char *text = _i ? "use ggml\nuse middle\n" : "use ggml\nuse broken\n";
    assert_contains(answers_to(opened("a.solder", text)), TEXT("%s,\"severity", range(1, 0, 10)));
}
END_TEST

TEST_EACH(each_spelling_of_a_file_uri_finds_the_files_beside_it, 3)
{
    static const char *const STARTS[] = {"file:", "FILE://", "file://localhost"};
    scratch_file("mine.solder", "use ggml\n");
    const char *open = TEXT("{\"method\":\"textDocument/didOpen\",\"params\":{\"textDocument\":"
                            "{\"uri\":\"%s%s\",\"text\":\"use mine\"}}}",
                            STARTS[_i], uri_of("a.solder") + strlen("file://"));
    assert_contains(answers_to(framed(open)), CLEAN);
}
END_TEST

/* Half of a surrogate pair makes a whole message unreadable. */
TEST(formatting_never_brings_back_the_text_from_before_a_lost_edit)
{
    const char *lost = TEXT("%s%s", opened("a.solder", "use   ggml"), framed("[\"\\ud83d\"]"));
    const char *format = asked("formatting", "a.solder", 0, 0);
    assert_contains(last_line(answers_to(TEXT("%s%s", lost, format))), "-32803");
    const char *edit = changed("a.solder", "use  ggml");
    assert_contains(last_line(answers_to(TEXT("%s%s%s", lost, edit, format))), "newText");
}
END_TEST

TEST(formatting_replaces_the_text_unless_it_is_fine_or_broken)
{
    assert_contains(answer_at("formatting", "use   ggml" CURSOR),
                    TEXT("%s,\"newText\":\"use ggml\\n\"", range(0, 0, 10)));
    assert_contains(answer_at("formatting", CURSOR "use ggml\r\n"), "\"result\":[]");
    assert_contains(answer_at("formatting", CURSOR "use   ggml }"), "\"result\":[]");
}
END_TEST
