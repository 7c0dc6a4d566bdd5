#include "runtime/device/cuda/workspaces.h"

#include "tests/support/random.h"
#include "tests/support/test.h"

enum { COMMANDS = 60 };

typedef struct {
    WorkspaceClock latest, clocks[COMMANDS];
    uint64_t before[COMMANDS]; /* a mask of all that each command comes after */
    int64_t wait_for;
} Workspaces;

static void follow(Workspaces *l, uint32_t command, int64_t earlier)
{
    solder_workspaces_follow(&l->clocks[command], &l->clocks[earlier]);
    l->before[command] |= l->before[earlier] | (uint64_t)1 << earlier;
}

static size_t take(Workspaces *l, uint32_t command)
{
    const size_t workspace = solder_workspaces_take(&l->latest, l->clocks, command, &l->wait_for);
    if (l->wait_for >= 0)
        follow(l, command, l->wait_for);
    return workspace;
}

TEST(a_workspace_passes_down_a_chain_but_not_to_a_sibling)
{
    Workspaces l = {0};
    ck_assert_uint_eq(take(&l, 0), 0);
    follow(&l, 1, 0);
    follow(&l, 2, 1);
    follow(&l, 3, 1);
    ck_assert_uint_eq(take(&l, 2), 0);
    ck_assert_uint_eq(take(&l, 3), 1);
    ck_assert_int_eq(l.wait_for, -1);
}
END_TEST

TEST(with_every_workspace_taken_a_command_waits_for_the_oldest_user)
{
    Workspaces l = {0};
    for (uint32_t i = 0; i < WORKSPACE_COUNT; i++)
        ck_assert(take(&l, i) == i && l.wait_for == -1);
    ck_assert_uint_eq(take(&l, WORKSPACE_COUNT), 0);
    ck_assert_int_eq(l.wait_for, 0);
}
END_TEST

TEST(commands_that_share_a_workspace_are_always_ordered)
{
    Random random = {1};
    for (int round = 0; round < 200; round++) {
        Workspaces l = {0};
        uint64_t users[WORKSPACE_COUNT] = {0};
        for (uint32_t i = 0; i < COMMANDS; i++) {
            for (int k = 0; k < round % 4 && i > 0; k++)
                follow(&l, i, unsigned_below(&random, i));
            if (i % 3 == 0)
                continue;
            const size_t workspace = take(&l, i);
            ck_assert_uint_eq(users[workspace] & ~l.before[i], 0);
            users[workspace] |= (uint64_t)1 << i;
        }
    }
}
END_TEST
