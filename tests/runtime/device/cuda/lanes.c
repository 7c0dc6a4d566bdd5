#include "runtime/device/cuda/lanes.h"

#include "tests/support/test.h"

enum { COMMANDS = 60 };

typedef struct {
    LaneClock latest, clocks[COMMANDS];
    uint64_t before[COMMANDS]; /* a mask of all that each command comes after */
    int64_t wait_for;
} Lanes;

static void follow(Lanes *l, uint32_t command, int64_t earlier)
{
    solder_lanes_follow(&l->clocks[command], &l->clocks[earlier]);
    l->before[command] |= l->before[earlier] | (uint64_t)1 << earlier;
}

static size_t take(Lanes *l, uint32_t command)
{
    const size_t lane = solder_lanes_take(&l->latest, l->clocks, command, &l->wait_for);
    if (l->wait_for >= 0)
        follow(l, command, l->wait_for);
    return lane;
}

TEST(a_lane_passes_down_a_chain_but_not_to_a_sibling)
{
    Lanes l = {0};
    ck_assert_uint_eq(take(&l, 0), 0);
    follow(&l, 1, 0);
    follow(&l, 2, 1);
    follow(&l, 3, 1);
    ck_assert_uint_eq(take(&l, 2), 0);
    ck_assert_uint_eq(take(&l, 3), 1);
    ck_assert_int_eq(l.wait_for, -1);
}
END_TEST

TEST(with_every_lane_taken_a_command_waits_for_the_oldest_user)
{
    Lanes l = {0};
    for (uint32_t i = 0; i < LANE_COUNT; i++)
        ck_assert(take(&l, i) == i && l.wait_for == -1);
    ck_assert_uint_eq(take(&l, LANE_COUNT), 0);
    ck_assert_int_eq(l.wait_for, 0);
}
END_TEST

TEST(commands_that_share_a_lane_are_always_ordered)
{
    uint32_t seed = 1;
    for (int round = 0; round < 200; round++) {
        Lanes l = {0};
        uint64_t users[LANE_COUNT] = {0};
        for (uint32_t i = 0; i < COMMANDS; i++) {
            for (int k = 0; k < round % 4 && i > 0; k++)
                follow(&l, i, ((seed = seed * 1664525 + 1013904223) >> 8) % i);
            if (i % 3 == 0)
                continue;
            const size_t lane = take(&l, i);
            ck_assert_uint_eq(users[lane] & ~l.before[i], 0);
            users[lane] |= (uint64_t)1 << i;
        }
    }
}
END_TEST
