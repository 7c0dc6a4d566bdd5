#include "tests/grammar/fixture.h"

static const char *const FAULTS[][2] = {
    {"rule r { y = mul(a b) }",
     "1:20: error: expected 'or', '=', ',', '(', ')', '{', '?', '|' or '*', but found 'b'"},
    {"rule r { y = f(x) ) }", "expected 'or', '}' or a statement, but found ')'"},
    {"rule r { if x.ne[0] > 4 }", "1:10: error: no statement starts with 'if'"},
    {"rule r { let y = neg(x) }", "1:10: error: no statement starts with 'let'"},
    {"rule r { emit k(n.eps) }", "1:17: error: this scalar needs a name, as in eps = n.eps"},
    {"rule r { where a b c }", "1:18: error: 'b' follows a complete statement"},
    {"rule r {\n y }", "expected '=' or ':', but found '}'"},
    {"rule r {\n neg(x) }", "2:2: error: this step needs a name, as in y = neg(...)"},
    {"rule r { where a and b }", "1:18: error: in an expression, 'and' is written '&&'"},
    {"rule r { when a or (b) {} }", "1:17: error: in an expression, 'or' is written '||'"},
    {"rule r { where (a and b) }", "'and' is written '&&'"},
    {"rule r { where not has(x) }", "1:16: error: in an expression, 'not' is written '!'"},
    {"rule r { y = scale(x, 0.5) }", "an attribute is given by its name"},
    {"rule r { y = a or 3 }", "expected an op or an operand"},
    {"rule r { where a = 1 }", "to compare, write '=='"},
    {"rule r { generate(a, y) }", "1:19: error: 'a' needs 'in' or 'out' before it"},
    {"rule r { emit k(in a, b) }", "1:23: error: 'b' needs 'in' or 'out' before it"},
    {"rule r { emit k(input a) }", "a binding starts with 'in' or 'out', not 'input'"},
    {"rule r { emit k(in w: f16, broadcast) }", "the qualifier 'broadcast' cannot follow a comma"},
    {"rule r { emit k(in w: rows, q4_K, out y) }", "the qualifier 'q4_K' cannot follow a comma"},
    {"rule r { y = f(x)\nrule s {}", "2:1: error: a '}' is missing before this 'rule'"},
    {"op f(x) { commutes\nop g(x)", "2:1: error: a '}' is missing before this 'op'"},
    {"rule r {\n  optional {\n    y = f(x)\n}\ntest \"t\" {}",
     "2:12: note: this '{' is still open"},
    {"rule r { where a = 1 }", "expected ',', '(', '}', an operator or a statement, but found '='"},
    {"rule r { where (a }", "expected '(', ')' or an operator, but found '}'"},
    {"rule r { where }", "expected an expression, but found '}'"},
    {"rule r { y = 3 }", "expected an op or an operand, but found '3'"},
    {"rule r { emit k(in x,) }", "expected a name, 'in' or 'out', but found ')'"},
    {"rule r [", "expected 'priority' or '{', but found '['"},
    {"rule r priority high {}", "expected a whole number or '-', but found 'high'"},
    {"test t {}", "expected a string, but found 't'"},
    {"test \"t\" { expect r fire }", "expected 'fires', 'refused' or 'absent', but found 'fire'"},
    {"}",
     "expected 'use', 'rule', 'pattern', 'test', 'extern' or an op table's entry, but found '}'"},
    {"ruel r {}", "did you mean 'rule'?"},
    {"rule r { emitt k(in x) }", "did you mean 'emit'?"},
    {"rule r { y = f(x)\n\n",
     "1:18: error: expected 'or', '}' or a statement, but found the end of the file"},
    {"rule r { y = f(x)\n\n", "1:8: note: this '{' is still open"},
    {"rule r {\n y = f(g(x), w\n emit k() }",
     "2:15: error: a ')' is missing at the end of this line"},
    {"rule r {\n emit k(in x\n}", "2:13: error: a ')' is missing at the end of this line"},
    {"rule r {\n y = f(g(x)\n       w) }", "but found 'w'"},
    {"rule r { y = f(g(x)\n z = y }", "1:15: note: this '(' is still open"},
    {"rule r { where 1e }", "1:16: error: malformed number"},
    {"rule r { where 1.0f }", "malformed number"},
    {"rule r { where 1.2.3 }", "malformed number"},
    {"rule r { where 010 }", "malformed number"},
    {"rule r { where 0x }", "malformed number"},
    {"rule r { where 9223372036854775808 }", "does not fit in 64 bits"},
    {"rule r priority 99999999999999999999 {}", "does not fit in 64 bits"},
    {"rule r { where 1e999 }", "too large for a float"},
    {"rule r { where 1e-999 }", "too small for a float"},
    {"test \"open {}\n\"", "1:6: error: this string has no closing quote"},
    {"test \"open\\", "no closing quote"},
    {"test \"a\\qb\" {}", "1:8: error: unknown escape"},
    {"/* c */", "a comment starts with '//'"},
    {"# c", "a comment starts with '//'"},
    {"use ggml;", "statements have no terminator"},
    {"rule r { where a @ b }", "unexpected character '@'"},
    {"use\xc2\xa0ggml", "1:4: error: unexpected character U+00A0"},
    {"// caf\xe9\n", "1:7: error: byte 0xe9 is not valid UTF-8"},
    {"// \xc0\xaf", "not valid UTF-8"},
    {"// \xed\xa0\x80", "not valid UTF-8"},
    {"// \xe2\x82", "not valid UTF-8"},
};

TEST_EACH(a_fault_is_reported_with_its_place_and_cause, COUNT_OF(FAULTS))
{
    assert_contains(syntax_error_in(source_of(FAULTS[_i][0])), FAULTS[_i][1]);
}
END_TEST

#define BYTES(literal) source_from_text(test_arena(), "t.solder", literal, sizeof(literal) - 1)

TEST(nothing_hides_behind_a_nul_byte)
{
    assert_contains(syntax_error_in(BYTES("use ggml\n\0rule")), "2:1: error: a rule file is text");
    assert_contains(syntax_error_in(BYTES("// a comment \0")), "NUL byte");
}
END_TEST

TEST(utf16_is_named_with_or_without_its_mark)
{
    assert_contains(syntax_error_in(BYTES("\xff\xfeu\0s\0e\0")), "UTF-16");
    assert_contains(syntax_error_in(BYTES("\xfe\xff\0u\0s")), "UTF-16");
    assert_contains(syntax_error_in(BYTES("u\0s\0e\0")), "UTF-16");
}
END_TEST

/* A statement is `start`, `before` some times, `middle`, and `after` as often. */
static const struct {
    const char *start, *before, *middle, *after;
} NESTS[] = {
    {"y = ", "f(", "x", ")"},         {"y = ", "f(a, b, c or d or ", "x", ")"},
    {"y = ", "context ", "x", ""},    {"where ", "(", "x", ")"},
    {"where ", "-", "x", ""},         {"where ", "x + ", "x", ""},
    {"where ", "", "x", ".ne"},       {"where ", "a ? b : ", "x", ""},
    {"", "optional {", "y = x", "}"}, {"", "when a {} else ", "{}", ""},
};

static const char *nested(int row, size_t times)
{
    return TEXT("rule r { %s%s%s%s }", NESTS[row].start, repeated(NESTS[row].before, times),
                NESTS[row].middle, repeated(NESTS[row].after, times));
}

TEST_EACH(nesting_is_refused_only_past_the_limit, COUNT_OF(NESTS))
{
    const bool two_levels = strstr(NESTS[_i].before, " or ") != NULL;
    parsed(nested(_i, two_levels ? MAX_NESTING / 2 - 1 : MAX_NESTING - 1));
    assert_contains(syntax_error_in(source_of(nested(_i, MAX_NESTING + 1))), "limit of 64 levels");
    assert_contains(syntax_error_in(source_of(nested(_i, 20000))), "limit of 64 levels");
}
END_TEST

TEST(a_long_list_is_not_nesting)
{
    const File *file = parsed(TEXT("rule r { where %sa }", repeated("a, ", 20000)));
    ck_assert_uint_eq(file->items.at[0]->body.at[0]->values.count, 20001);
}
END_TEST

TEST(a_name_has_a_longest_length)
{
    parsed(TEXT("use %s", repeated("a", 255)));
    assert_contains(syntax_error_in(source_of(TEXT("use %s", repeated("a", 256)))), "limit of 255");
}
END_TEST

TEST(a_file_has_a_largest_size)
{
    const char *cause;
    const char *largest = repeated(" ", MAX_SOURCE_BYTES);
    ck_assert_ptr_nonnull(source_read(test_arena(), scratch_file("fits", largest), &cause));
    ck_assert_ptr_null(source_read(test_arena(), "/dev/zero", &cause));
    assert_contains(cause, "larger than the limit of 4 MiB");
}
END_TEST
