#include "tests/runtime/sched/protocol/model.h"
#include "tests/support/test.h"

TEST(every_interleaving_stages_and_releases_each_consumer_once)
{
    const Exploration exploration = explore(&real_model);
    ck_assert_pstr_eq(exploration.fault, NULL);
    ck_assert_uint_gt(exploration.states, 1000);
}
END_TEST

TEST(a_claim_before_the_lock_counts_an_edge_twice)
{
    ck_assert_pstr_eq(explore(&claim_before_lock_model).fault, "an edge counted twice");
}
END_TEST

TEST(a_claim_after_the_lock_loses_an_early_dispatch)
{
    ck_assert_pstr_eq(explore(&claim_after_lock_model).fault, "lost its early dispatch");
}
END_TEST

TEST(wiring_without_credit_loses_an_early_dispatch)
{
    ck_assert_pstr_eq(explore(&no_credit_model).fault, "lost its early dispatch");
}
END_TEST
