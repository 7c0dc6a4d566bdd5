/* SETS, GRAPHS and FIRST_SET in the environment choose how many rule sets are tried, with how many
 * graphs each, and the seed of the first. */
#include "tests/property/example.h"
#include "tests/support/test.h"

#include <stdlib.h>

enum { DEFAULT_SETS = 2, DEFAULT_GRAPHS = 1500 };

static long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static void fail_with(Example *example, Finding *finding, long set, long graph)
{
    shrink_example(example, finding);
    for (int i = 0; i < example->active.count; i++)
        rule_print(example->active.at[i], stderr);
    graph_print(&example->graph, stderr);
    ck_abort_msg("it is not true that %s: %s\nreplay: make soak FIRST_SET=%ld SETS=1 GRAPHS=%ld",
                 finding->property, finding->detail, set, graph + 1);
}

/* Returns how many rules the compiler rejected. */
static long try_set(long number, long graphs, Tally *tally)
{
    static Example example;
    RuleSet *set = rule_set_create((uint64_t)number);
    const long rejected = set->rejected;
    for (long graph = 0; graph < graphs; graph++) {
        Finding finding;
        random_example(&example, set, mix((uint64_t)number, (uint64_t)graph));
        if (!check_example(&example, tally, &finding))
            fail_with(&example, &finding, number, graph);
    }
    rule_set_destroy(set);
    return rejected;
}

static void print_tally(const Tally *t, long sets, long rejected)
{
    printf("%ld rules (and %ld that the compiler rejected), %ld graphs, %ld tensors, %ld runs\n",
           sets * RULES_IN_A_SET, rejected, t->graphs, t->tensors, t->runs);
    printf("agreed with the naive planner: %ld fires", t->verdicts[FIRES]);
    for (int guard = 0; guard < SOLDER_GUARD_COUNT; guard++)
        printf(", %ld %s", t->verdicts[guard], solder_guard_name((solder_guard)guard));
    printf("\nnot compared with it: %ld crowded graphs, %ld with too many forms\n", t->crowded,
           t->too_many_forms);
    printf("%ld mutated plans: %ld accepted and right, %ld wrong and rejected\n", t->mutants,
           t->accepted_mutants, t->wrong_mutants);
}

static void assert_enough(const char *what, long count, const Tally *tally, long per_thousand)
{
    ck_assert_msg(count * 1000 >= tally->graphs * per_thousand, "only %ld %s in %ld graphs", count,
                  what, tally->graphs);
}

static void assert_all_was_tried(const Tally *t)
{
    assert_enough("fires", t->verdicts[FIRES], t, 1000);
    for (int guard = 0; guard < SOLDER_GUARD_COUNT; guard++)
        assert_enough(solder_guard_name((solder_guard)guard), t->verdicts[guard], t, 50);
    for (int kind = 0; kind <= PLANES; kind++)
        assert_enough("fires with one kind of step", t->fired_with[kind], t, 1);
    assert_enough("commuted fires", t->commuted, t, 50);
    assert_enough("groups that lie far apart", t->far_apart, t, 20);
    assert_enough("groups of two commands", t->two_commands, t, 10);
    assert_enough("encode commands", t->encodes, t, 10);
    assert_enough("encodings that a kernel wrote", t->shared_encodings, t, 1);
    assert_enough("crowded graphs", t->crowded, t, 3);
    assert_enough("graphs compared", t->graphs - t->crowded - t->too_many_forms, t, 950);
    assert_enough("accepted mutants", t->accepted_mutants, t, 100);
    assert_enough("wrong mutants", t->wrong_mutants, t, 100);
}

TEST(no_random_rule_yields_a_wrong_plan_or_misses_a_fusion)
{
    const long first = setting("FIRST_SET", 0);
    const long sets = setting("SETS", DEFAULT_SETS);
    const long graphs = setting("GRAPHS", DEFAULT_GRAPHS);
    Tally tally = {0};
    long rejected = 0;
    for (long set = first; set < first + sets; set++)
        rejected += try_set(set, graphs, &tally);
    print_tally(&tally, sets, rejected);
    if (sets >= DEFAULT_SETS)
        assert_all_was_tried(&tally);
}
END_TEST
