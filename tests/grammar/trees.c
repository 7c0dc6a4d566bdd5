#include "grammar/vocabulary.h"
#include "tests/grammar/fixture.h"

static const Item *first_item(const char *text)
{
    return parsed(text)->items.at[0];
}

static const Statement *statement(const char *text)
{
    const Block body = first_item(TEXT("rule r { %s }", text))->body;
    ck_assert_uint_eq(body.count, 1);
    return body.at[0];
}

static const Pattern *pattern(const char *text)
{
    return statement(TEXT("y = %s", text))->patterns.at[0];
}

static const char *quoted(Span span)
{
    return span_text(test_arena(), span);
}

/* In prefix form: (+ a b). */
static const char *shown(const Expr *expr)
{
    static const char *const HEADS[] = {
        [EXPR_LIST] = "list", [EXPR_INDEX] = "at", [EXPR_CHOICE] = "if"};
    if (expr->kind == EXPR_INT)
        return TEXT("%jd", (intmax_t)expr->integer);
    if (expr->kind == EXPR_FLOAT)
        return TEXT("%#.3g", expr->real);
    if (expr->kind == EXPR_NAME || expr->kind == EXPR_STRING || expr->kind == EXPR_WILDCARD)
        return expr->name.text;

    const char *text = expr->name.text ? expr->name.text : HEADS[expr->kind];
    for (size_t i = 0; i < expr->operands.count; i++)
        text = TEXT("%s %s", text, shown(expr->operands.at[i]));
    return TEXT("(%s)", text);
}

static const char *const EXPRESSIONS[][2] = {
    {"a + b * c", "(+ a (* b c))"},
    {"a - b - c", "(- (- a b) c)"},
    {"(a + b) % c / d", "(/ (% (+ a b) c) d)"},
    {"a || b && c == d < e", "(|| a (&& b (== c (< d e))))"},
    {"a && b | c ^ d & e == f", "(&& a (| b (^ c (& d (== e f)))))"},
    {"a < b << c + d >> e", "(< a (>> (<< b (+ c d)) e))"},
    {"-x.ne[0] * 2", "(* (- (at (ne x) 0)) 2)"},
    {"!has(b) != len(t, u)", "(!= (! (has b)) (len t u))"},
    {"a || b ? c : d ? e : f", "(if (|| a b) c (if d e f))"},
    {"[1, _, []]", "(list 1 _ (list))"},
    {"0x2A + 9223372036854775807", "(+ 42 9223372036854775807)"},
    {"1e-6 + .5 + 2. + 1.5E+1", "(+ (+ (+ 1.00e-06 0.500) 2.00) 15.0)"},
    {"\"a \\\"b\\\" \\\\ // c\"", "a \"b\" \\ // c"},
};

TEST_EACH(expressions_group_as_in_c, COUNT_OF(EXPRESSIONS))
{
    const Expr *expr = statement(TEXT("where %s", EXPRESSIONS[_i][0]))->values.at[0];
    ck_assert_str_eq(shown(expr), EXPRESSIONS[_i][1]);
    ck_assert_str_eq(quoted(expr->span), EXPRESSIONS[_i][0]);
}
END_TEST

static const struct {
    const char *text;
    PatternKind kind;
    Repeat repeat;
    size_t names, operands, settings, values;
} PATTERNS[] = {
    {"x", PATTERN_NAME, REPEAT_ONCE, 1, 0, 0, 0},
    {"freq?", PATTERN_NAME, REPEAT_OPTIONAL, 1, 0, 0, 0},
    {"mul(rms_norm(x), w)", PATTERN_CALL, REPEAT_ONCE, 1, 2, 0, 0},
    {"scale(x, bias = _, factor = 2)", PATTERN_CALL, REPEAT_ONCE, 1, 1, 2, 0},
    {"arange(step = 1)", PATTERN_CALL, REPEAT_ONCE, 1, 0, 1, 0},
    {"silu|sigmoid|softplus(x)", PATTERN_CALL, REPEAT_ONCE, 3, 1, 0, 0},
    {"silu|sigmoid?(x)", PATTERN_CALL, REPEAT_OPTIONAL, 2, 1, 0, 0},
    {"add?(y, b)", PATTERN_CALL, REPEAT_OPTIONAL, 1, 2, 0, 0},
    {"reshape|view*(m)", PATTERN_CALL, REPEAT_ANY, 2, 1, 0, 0},
    {"add{2,8}(a, terms)", PATTERN_CALL, REPEAT_CHAIN, 1, 2, 0, 0},
    {"slice(o, 1, _, n * 2)", PATTERN_SLICE, REPEAT_ONCE, 1, 1, 0, 3},
    {"slices(m, 1)", PATTERN_SLICE, REPEAT_ONCE, 1, 1, 0, 1},
    {"soft_max(l) or sigmoid(l) or l", PATTERN_OR, REPEAT_ONCE, 0, 3, 0, 0},
    {"context mul_mat(w, x)", PATTERN_CONTEXT, REPEAT_ONCE, 0, 1, 0, 0},
    {"inplace add(a, b)", PATTERN_INPLACE, REPEAT_ONCE, 0, 1, 0, 0},
    {"broadcast[0, 1] total", PATTERN_BROADCAST, REPEAT_ONCE, 0, 1, 0, 2},
    {"broadcast total", PATTERN_BROADCAST, REPEAT_ONCE, 0, 1, 0, 0},
    {"state f16[64, 4]", PATTERN_LEAF, REPEAT_ONCE, 2, 0, 0, 2},
};

TEST_EACH(each_form_of_pattern_has_its_parts, COUNT_OF(PATTERNS))
{
    const Pattern *found = pattern(PATTERNS[_i].text);
    ck_assert_int_eq(found->kind, PATTERNS[_i].kind);
    ck_assert_int_eq(found->repeat, PATTERNS[_i].repeat);
    ck_assert_uint_eq(found->names.count, PATTERNS[_i].names);
    ck_assert_uint_eq(found->operands.count, PATTERNS[_i].operands);
    ck_assert_uint_eq(found->settings.count, PATTERNS[_i].settings);
    ck_assert_uint_eq(found->values.count, PATTERNS[_i].values);
    ck_assert_str_eq(quoted(found->span), PATTERNS[_i].text);
}
END_TEST

TEST(a_chain_keeps_its_bounds)
{
    ck_assert_int_eq(pattern("add{2,8}(a, t)")->fewest, 2);
    ck_assert_int_eq(pattern("add{2,8}(a, t)")->most, 8);
}
END_TEST

static const struct {
    const char *text;
    StatementKind kind;
} STATEMENTS[] = {
    {"x: [D, H, _]", STATEMENT_SHAPE},
    {"optional { y = f(x) where a }", STATEMENT_OPTIONAL},
    {"where a, b", STATEMENT_WHERE},
    {"scratch t = f32[n / 2]", STATEMENT_SCRATCH},
    {"emit k()", STATEMENT_EMIT},
    {"generate(in x, out y)", STATEMENT_GENERATE},
    {"when a { emit k(in x) }", STATEMENT_WHEN},
    {"output mul(n, w), n", STATEMENT_OUTPUT},
    {"place x = 0, y = 64", STATEMENT_PLACE},
    {"graph \"model.json\"", STATEMENT_GRAPH},
    {"release \"1.0\"", STATEMENT_RELEASE},
    {"extern fits = false", STATEMENT_EXTERN},
    {"expect r fires", STATEMENT_EXPECT},
    {"expect r absent", STATEMENT_EXPECT},
};

TEST_EACH(statements_need_no_terminator, COUNT_OF(STATEMENTS))
{
    for (size_t next = 0; next < COUNT_OF(STATEMENTS); next++) {
        const Block body =
            first_item(TEXT("rule r { %s %s }", STATEMENTS[_i].text, STATEMENTS[next].text))->body;
        ck_assert_uint_eq(body.count, 2);
        ck_assert_int_eq(body.at[0]->kind, STATEMENTS[_i].kind);
        ck_assert_str_eq(quoted(body.at[0]->span), STATEMENTS[_i].text);
    }
}
END_TEST

TEST(expectations_carry_a_count_or_a_guard)
{
    ck_assert_int_eq(statement("expect r fires 2")->values.at[0]->integer, 2);
    ck_assert_str_eq(statement("expect r refused outside-reader")->guard.text, "outside-reader");
    ck_assert_str_eq(statement("expect r refused domain")->guard.text, "domain");
}
END_TEST

TEST(else_when_nests)
{
    const Statement *inner =
        statement("when a {} else when b {} else { emit k() }")->otherwise.at[0];
    ck_assert_str_eq(shown(inner->values.at[0]), "b");
    ck_assert_int_eq(inner->otherwise.at[0]->kind, STATEMENT_EMIT);
}
END_TEST

TEST(arguments_keep_their_qualifiers)
{
    const Argument *all = statement("emit k(in w: f16|f32 rows broadcast[1, 2], "
                                    "out? y as q8_1: reuses(a, b), eps = n.eps)")
                              ->arguments.at;
    ck_assert(all[0].kind == ARGUMENT_IN && !all[0].if_needed && !all[0].encoding.text);
    ck_assert_uint_eq(all[0].qualifiers.count, 3);
    ck_assert_str_eq(all[0].qualifiers.at[0].words.at[1].text, "f32");
    ck_assert_uint_eq(all[0].qualifiers.at[2].axes.count, 2);
    ck_assert(all[1].kind == ARGUMENT_OUT && all[1].if_needed);
    ck_assert_str_eq(all[1].encoding.text, "q8_1");
    ck_assert_str_eq(all[1].qualifiers.at[0].arguments.at[1].text, "b");
    ck_assert_str_eq(shown(all[2].value), "(eps n)");
}
END_TEST

TEST(items_keep_their_headings)
{
    ck_assert_int_eq(first_item("rule r {}")->priority, 0);
    ck_assert_int_eq(first_item("rule r priority -3 {}")->priority, -3);
    ck_assert_str_eq(first_item("test \"é \\\"\" {}")->name.text, "é \"");
    ck_assert_str_eq(first_item("extern f(tensor, int) -> bool")->result.text, "bool");
    ck_assert_ptr_null(first_item("pattern p(x) = neg(x)")->body.at[0]->name.text);
}
END_TEST

TEST(an_op_has_operands_flags_settings_and_attributes)
{
    const Item *op =
        first_item("op f(x, cache: destination written, freq?) {"
                   "  partial into = cache attr bias: f32(slot = 1, since = \"0.21\") commutes }");
    ck_assert_uint_eq(op->parameters.at[1].roles.count, 2);
    ck_assert(op->parameters.at[2].optional && !op->parameters.at[1].optional);
    ck_assert_uint_eq(op->settings.count, 3);
    ck_assert_ptr_null(op->settings.at[0].value);
    ck_assert_str_eq(shown(op->settings.at[1].value), "cache");
    ck_assert_str_eq(shown(op->attributes.at[0].settings.at[1].value), "0.21");
    ck_assert_uint_eq(parsed("op f(x) op g(x) type t enum e { a = 0 }")->items.count, 4);
}
END_TEST

TEST(only_the_lines_right_above_an_item_document_it)
{
    const ItemList items = parsed("/// far\n\n/// one\n  /// two\nrule a {} /// after\n"
                                  "rule b {}\n// plain\nrule c {}")
                               ->items;
    ck_assert_str_eq(quoted(items.at[0]->doc), "/// one\n  /// two");
    ck_assert_str_eq(quoted(items.at[1]->doc), "");
    ck_assert_str_eq(quoted(items.at[2]->doc), "");
}
END_TEST

TEST_EACH(every_keyword_is_usable_as_a_name, LAST_KEYWORD - FIRST_KEYWORD + 1)
{
    static const char *const USES[] = {
        "@ = neg(@)",
        "@: [@, 2]",
        "y = mul(@, @)",
        "y = rope(x, @?)",
        "y = @",
        "y = a or @",
        "y = scale(x, @ = 1)",
        "@ = weight f32[4]",
        "where @.ne[0] == @, x.@ > 1",
        "emit @(in @, out @: reuses(@), @ = @)",
        "emit k(in @ as q8_1, out? @)",
        "output @",
        "output @, @",
        "expect @ fires",
        "expect @ absent",
    };
    const char *word = token_spelling(FIRST_KEYWORD + _i);
    for (size_t i = 0; i < COUNT_OF(USES); i++) {
        const char *use = "";
        for (const char *c = USES[i]; *c; c++)
            use = *c == '@' ? TEXT("%s%s", use, word) : TEXT("%s%c", use, *c);
        const Block body = first_item(TEXT("rule %s { %s\n%s\nwhere b }", word, use, use))->body;
        ck_assert_msg(body.count == 3, "%s", use);
        ck_assert_str_eq(quoted(body.at[1]->span), use);
    }
}
END_TEST

static const char *const SAVED[] = {
    "// é\nrule r {\n    y = f(x)\n}",
    "// é\r\nrule r {\r\n    y = f(x)\r\n}\r\n",
    "// é\rrule r {\r    y = f(x)\r}\r",
    "\xef\xbb\xbf// é\nrule r {\n\t\t\t\ty\t=\tf(x)\n}\n// no newline",
};

TEST_EACH(a_file_reads_the_same_however_it_was_saved, COUNT_OF(SAVED))
{
    const Position at = span_position(first_item(SAVED[_i])->body.at[0]->patterns.at[0]->span);
    ck_assert_uint_eq(at.line, 3);
    ck_assert_uint_eq(at.column, 9);
}
END_TEST
