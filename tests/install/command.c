#include "tests/install/installed.h"

TEST_EACH(it_plans_a_graph, INSTALLATIONS)
{
    assert_contains(output_of(use(_i, "solder plan \"$tests/graphs/qwen3-0.6b.decode.json\"")),
                    " commands, verified");
}
END_TEST

TEST_EACH(it_compiles_and_tests_a_users_rules, INSTALLATIONS)
{
    output_of(use(_i, "cp \"$tests/install/own.solder\" ."));
    assert_contains(
        output_of(
            use(_i, "solder plan \"$tests/graphs/qwen3-0.6b.decode.json\" --rules own.solder")),
        "my_norm");
    assert_contains(output_of(use(_i, "solder test own.solder")), " passed, 0 failed");

    const Outcome wrong = use(_i, "sed -i s/fires/absent/ own.solder; solder test own.solder");
    assert_contains(wrong.out, "1 failed");
    ck_assert_int_eq(wrong.status, 1);
}
END_TEST

TEST(the_man_page_is_clean_and_has_every_subcommands_options)
{
    const char *page =
        output_of(use(FROM_TARBALL, "groff -man -ww -Tascii -P-cbou -rLL=200n "
                                    "\"$prefix/share/man/man1/solder.1\" | tr -s ' \\n' ' '"));
    char *lines = TEXT(
        "%s", output_of(use(FROM_TARBALL,
                            "for command in $(solder --help | grep -oP '^  \\K\\w+'); do\n"
                            "    solder $command --help | grep -E '^ +(-|solder)' | tr -s ' '\n"
                            "done")));
    assert_contains(lines, "--standalone");
    for (const char *line = strtok(lines, "\n"); line; line = strtok(NULL, "\n"))
        assert_contains(page, line);
}
END_TEST
