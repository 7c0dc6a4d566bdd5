#include "grammar/vocabulary.h"
#include "tests/support/command.h"

#include <string.h>

#define SAMPLES "tests/compat/samples/"

static const char *const GRAPH = SAMPLES "graph.json", *const PLAN = SAMPLES "plan.json";
static const char *const RULES = SAMPLES "rules.solder", *const TABLE = SAMPLES "table.solder";

TEST(stored_rules_pass_their_tests)
{
    const Outcome outcome = SOLDER("test", RULES, "--written-only");
    assert_contains(outcome.out, "12 passed, 0 failed");
    ck_assert_int_eq(outcome.status, 0);
}
END_TEST

TEST(a_stored_op_table_serves_its_rules)
{
    assert_contains(output_of(SOLDER("test", SAMPLES "own.solder", "--written-only")),
                    "1 passed, 0 failed");
}
END_TEST

TEST(a_stored_op_table_with_releases_serves_its_rules)
{
    assert_contains(output_of(SOLDER("test", SAMPLES "releases.solder", "--written-only")),
                    "2 passed, 0 failed");
}
END_TEST

TEST(stored_operators_on_bits_keep_their_precedence)
{
    assert_contains(output_of(SOLDER("test", SAMPLES "bits.solder", "--written-only")),
                    "1 passed, 0 failed");
}
END_TEST

static void note_tokens(const char *path, bool seen[TOKEN_KINDS])
{
    const char *cause;
    const TokenList tokens = tokenize(new_diagnostics(), source_read(test_arena(), path, &cause));
    for (size_t i = 0; i < tokens.count; i++)
        seen[token_kind_in_context(&tokens.at[i])] = true;
}

TEST(the_samples_use_every_keyword_and_symbol)
{
    bool seen[TOKEN_KINDS] = {false};
    note_tokens(RULES, seen);
    ck_assert(!seen[TOKEN_DIALECT]);

    note_tokens(TABLE, seen);
    note_tokens(SAMPLES "releases.solder", seen);
    note_tokens(SAMPLES "bits.solder", seen);
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        ck_assert_msg(seen[kind] || !token_spelling(kind), "no sample has '%s'",
                      token_spelling(kind));
}
END_TEST

TEST_EACH(a_stored_graph_keeps_its_meaning, 2)
{
    const Outcome outcome =
        SOLDER("plan", GRAPH, "--rules", RULES, "--json", _i ? "--placed" : "--arena");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, "\"groups\":[\n"
                                 "{\"rule\":\"core\",\"covers\":[5,6,7]},\n"
                                 "{\"rule\":\"variants\",\"covers\":[8,9]},\n"
                                 "{\"rule\":\"encoded\",\"covers\":[10,11,12]},\n"
                                 "{\"rule\":null,\"covers\":[14]},\n"
                                 "{\"rule\":null,\"covers\":[16]},\n"
                                 "{\"rule\":null,\"covers\":[17]}\n]");
}
END_TEST

TEST(a_stored_plan_verifies_until_a_dep_is_wrong)
{
    output_of(SOLDER("verify", GRAPH, PLAN));

    char *wrong = TEXT("%s", file_text(PLAN));
    *strchr(strstr(wrong, "\"deps\":[3]"), '3') = '0';
    const Outcome outcome = SOLDER_WITH((Setup){.input = wrong}, "verify", GRAPH, "-");
    assert_contains(outcome.err, "command 4 (cpy)");
    ck_assert_int_eq(outcome.status, 1);
}
END_TEST
