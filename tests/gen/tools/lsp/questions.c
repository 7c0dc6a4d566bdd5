#include "tests/gen/tools/lsp/fixture.h"

#include <string.h>

#define START "use ggml\nuse parts\nrule r {\n    n = rms_norm(x)\n"

/* A text, a word that is offered there, and one that is not. */
static const char *const COMPLETIONS[][3] = {
    {START "    y = " CURSOR, "mul_mat", "where"},
    {START "    y = no" CURSOR "\n}", "normed", "no"},
    {START "    y = scale(" CURSOR, "n", "eps"},
    {START "    y = scale|relu?(n, " CURSOR ")\n}", "factor", "eps"},
    {START "    y = argsort(n, order = " CURSOR, "desc", "mul"},
    {START "    y = argsort(n, order = " CURSOR, "asc", "neox"},
    {START "    y = mul(n, w, " CURSOR, "commutes", "eps"},
    {START "    y = sub(n, w, " CURSOR, "n", "commutes"},
    {START "    " CURSOR "\n}", "generate", "mul"},
    {START "    where n." CURSOR, "eps", "factor"},
    {START "    where x." CURSOR, "ne", "eps"},
    {START "    where has(x), " CURSOR, "is_weight", "mul"},
    {START "    where x.type == " CURSOR, "q4_K", "mul"},
    {START "    h = normed(n, w, inner)\n    emit k(e = inner.e" CURSOR, "eps", "x"},
    {START "    m = product(w, n)\n    where m." CURSOR, "prec", "eps"},
    {START "    generate(in x, " CURSOR, "out", "x"},
    {START "    generate(in " CURSOR, "x", "rms_norm"},
    {START "    generate(in x: f16 " CURSOR, "broadcast", "x"},
    {START "}\ntest \"t\" { x = input " CURSOR, "f32", "mul"},
    {START "}\ntest \"t\" { expect " CURSOR, "r", "normed"},
    {START "}\ntest \"t\" { expect r refused " CURSOR, "outside-reader", "r"},
    {START "}\n" CURSOR, "pattern", "where"},
    {"use ggml\nop f(\nrule r { y = " CURSOR, "mul", "f"},
};

TEST_EACH(completion_offers_what_fits_the_place, COUNT_OF(COMPLETIONS))
{
    const char *answer = answer_at("completion", COMPLETIONS[_i][0]);
    assert_contains(answer, TEXT("\"label\":\"%s\"", COMPLETIONS[_i][1]));
    ck_assert_ptr_null(strstr(answer, TEXT("\"label\":\"%s\"", COMPLETIONS[_i][2])));
}
END_TEST

TEST(nothing_is_offered_in_a_comment_or_a_string)
{
    assert_contains(answer_at("completion", START "    // " CURSOR "\n}"), "\"result\":[]");
    assert_contains(answer_at("completion", "test \"a " CURSOR "b\" {}"), "\"result\":[]");
}
END_TEST

/* A text, part of the hover, and the file of the definition. */
static const char *const WORDS[][3] = {
    {START "    y = soft_" CURSOR "max(n)", "soft_max(x, mask?, sinks?)", "ggml.solder"},
    {START "    y = " CURSOR "silu|relu?(n)", "formula    x / (1 + exp(-x))", "ggml.solder"},
    {START "    y = normed" CURSOR "(n)", "An RMS norm with its scale", "parts.solder"},
    {START "    y = scale(n, bi" CURSOR "as = 0)", "an attribute of scale: f32, default 0",
     "ggml.solder"},
    {START "    where n.e" CURSOR "ps > 0", "an attribute of rms_norm", "ggml.solder"},
    {START "    generate(in x: q8" CURSOR "_0", "34 bytes for 32 elements", "ggml.solder"},
    {START "    y = mul(n, scale" CURSOR ")", "which no step here defines", "a.solder"},
    {START "    generate(out " CURSOR "n)", "n = rms_norm(x)", "a.solder"},
    {START "}\ntest \"t\" { expect " CURSOR "r fires }", "rule r {", "a.solder"},
    {"use pa" CURSOR "rts", "parts.solder", "parts.solder"},
};

TEST_EACH(a_word_has_a_meaning_and_a_definition, COUNT_OF(WORDS))
{
    assert_contains(answer_at("hover", WORDS[_i][0]), WORDS[_i][1]);
    assert_contains(answer_at("definition", WORDS[_i][0]), TEXT("/%s\"", WORDS[_i][2]));
}
END_TEST

TEST(a_name_is_defined_by_its_own_rule)
{
    const char *text = START "}\nrule s {\n  y = neg(" CURSOR "n)\n  n = abs(x)\n}";
    assert_contains(answer_at("definition", text), range(7, 2, 3));
    assert_contains(answer_at("definition", START "    y = " CURSOR "nag(n)"), "\"result\":null");
}
END_TEST
