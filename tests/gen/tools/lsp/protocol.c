#include "tests/gen/tools/lsp/fixture.h"

#include <string.h>

static const char *const MALFORMED[][2] = {
    {"{\"id\":3,", "\"id\":null,\"error\":{\"code\":-32700"},
    {"\"\xff\"", "-32700"},
    {"", "-32700"},
    {"[]", "-32600"},
    {"{\"id\":3}", "\"id\":3,\"error\":{\"code\":-32600"},
    {"{\"id\":{},\"method\":\"shutdown\"}", "\"id\":null,\"error\":{\"code\":-32600"},
    {"{\"id\":\"a\",\"method\":\"dance\"}", "\"id\":\"a\",\"error\":{\"code\":-32601"},
    {"{\"id\":3,\"method\":\"textDocument/hover\",\"params\":7}", "-32602"},
    {"{\"method\":\"textDocument/didOpen\",\"params\":{\"textDocument\":{\"uri\":1}}}",
     "window/logMessage"},
    {"{\"method\":\"textDocument/didChange\"}", "does not name an open document"},
};

TEST_EACH(a_malformed_message_gets_an_error_and_the_session_goes_on, COUNT_OF(MALFORMED))
{
    assert_contains(answers_to(framed(MALFORMED[_i][0])), MALFORMED[_i][1]);
}
END_TEST

static const char *const HEADERS[] = {"Content-Length: -5", "Content-Length: x", "Content-Type: a",
                                      "Content-Length: 99999999999999999999"};

TEST_EACH(the_next_message_is_found_after_a_faulty_header, COUNT_OF(HEADERS))
{
    assert_contains(answers_to(TEXT("%s\r\n\r\n{%s}", HEADERS[_i], repeated("x", 1000))), "-32700");
}
END_TEST

TEST(an_unknown_notification_is_ignored)
{
    ck_assert_str_eq(answers_to(framed("{\"method\":\"$/cancelRequest\"}")), "");
}
END_TEST

TEST(a_position_may_lie_past_the_end_but_not_before_the_start)
{
    const char *open = opened("a.solder", "use ggml");
    assert_contains(answers_to(TEXT("%s%s", open, asked("hover", "a.solder", 9, 99))),
                    "ggml.solder");
    assert_contains(answers_to(TEXT("%s%s", open, asked("hover", "a.solder", -1, 0))), "-32602");
}
END_TEST

TEST(a_document_has_a_largest_size)
{
    const char *answers = answers_to(opened("a.solder", repeated(" ", MAX_SOURCE_BYTES + 1)));
    assert_contains(answers, "larger than the limit of 4 MiB");
    ck_assert_uint_eq(occurrences(answers, "severity"), 1);
}
END_TEST

TEST(leaving_without_a_shutdown_is_a_failure)
{
    const Setup early = {.input = TEXT("%sContent-Length: 50\r\n\r\n{", asked("hover", "a", 0, 0))};
    const Outcome outcome = SOLDER_WITH(early, "lsp");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.out, "-32002");
}
END_TEST
