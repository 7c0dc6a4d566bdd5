/* The verifier's geometry, reachability and sweep, each against a naive answer. */
#include "runtime/verify/reach.h"
#include "runtime/verify/sweep.h"
#include "tests/runtime/verify/fixture.h"
#include "tests/support/random.h"

enum { ELEMENTS = 256, COMMANDS = 60, TOUCHES = 40, BYTES = 24 };

static solder_id random_window(Random *random, bool *holds)
{
    int64_t ne[3], nb[3];
    const int64_t first = unsigned_below(random, 4);
    for (int axis = 0; axis < 3; axis++) {
        ne[axis] = 1 + unsigned_below(random, 4);
        nb[axis] = (int64_t)4 << unsigned_below(random, 5);
    }
    for (int64_t i = 0; i < ne[0] * ne[1] * ne[2]; i++)
        holds[first + (i % ne[0] * nb[0] + i / ne[0] % ne[1] * nb[1] + i / ne[0] / ne[1] * nb[2]) /
                          4] = true;
    return toy_tensor(graph, (solder_tensor_info){.op = TOY_VIEW,
                                                  .flags = SOLDER_VIEW,
                                                  .rank = 3,
                                                  .ne = ne,
                                                  .nb = nb,
                                                  .src = (solder_id[]){0},
                                                  .src_count = 1,
                                                  .offset = 4 * first});
}

TEST(within_never_claims_a_byte_that_the_outer_window_lacks)
{
    Random random = {1};
    int with_gaps = 0;
    start_graph(toy_graph());
    toy_input(graph, ELEMENTS, 1);
    for (int round = 0; round < 20000; round++) {
        bool in[ELEMENTS] = {0}, out[ELEMENTS] = {0};
        const solder_id inner = random_window(&random, in), outer = random_window(&random, out);
        if (!solder_bytes_within(graph, inner, outer))
            continue;
        with_gaps += !(graph->tensors.at[outer].flags & SOLDER_DENSE);
        for (int i = 0; i < ELEMENTS; i++)
            if (in[i] && !out[i])
                ck_abort_msg("round %d, element %d", round, i);
    }
    ck_assert_int_gt(with_gaps, 100);
}
END_TEST

TEST_EACH(reach_agrees_with_the_transitive_closure, 40)
{
    Random random = {(uint64_t)_i};
    uint64_t ancestors[COMMANDS] = {0};
    start_chain();
    solder_plan *plan = plan_of("fused 1");
    for (uint32_t command = 0; command < COMMANDS; command++) {
        toy_command(plan, "k");
        ancestors[command] = (uint64_t)1 << command;
        for (uint32_t n = command ? unsigned_below(&random, 4) : 0; n > 0; n--) {
            const int32_t dep = (int32_t)unsigned_below(&random, command);
            toy_after(plan, dep);
            ancestors[command] |= ancestors[dep];
        }
    }
    Reach reach = {0};
    ck_assert(solder_reach_build(&reach, &plan->pool, plan));
    for (uint32_t later = 0; later < COMMANDS; later++) {
        uint64_t found = 0;
        for (uint32_t earlier = 0; earlier < COMMANDS; earlier++)
            found |= (uint64_t)solder_reach_waits(&reach, earlier, later, SIZE_MAX) << earlier;
        ck_assert_uint_eq(found, ancestors[later]);
    }
}
END_TEST

typedef struct {
    uint64_t ancestors[TOUCHES];
    uint32_t first_conflict;
} Order;

static bool follows(void *context, const Touch *earlier, const Touch *later, size_t effort)
{
    (void)effort;
    return ((const Order *)context)->ancestors[later->time] >> earlier->time & 1U;
}

static bool stop_at(void *context, const Touch *earlier, const Touch *later)
{
    (void)earlier;
    ((Order *)context)->first_conflict = later->time;
    return false;
}

/* Orders the touch after those that it conflicts with, but now and then forgets one. Returns
 * whether it follows them all even so. */
static bool order_touch(Order *order, const Touch *touches, uint32_t time, Random *random)
{
    uint64_t needed = 0;
    order->ancestors[time] = (uint64_t)1 << time;
    for (uint32_t i = 0; i < time; i++) {
        if (!(touches[i].writes || touches[time].writes) ||
            !spans_meet(touches[i].span, touches[time].span))
            continue;
        needed |= (uint64_t)1 << i;
        if (unsigned_below(random, 50) > 0)
            order->ancestors[time] |= order->ancestors[i];
    }
    return (needed & ~order->ancestors[time]) == 0;
}

TEST(sweep_finds_the_first_unordered_conflict_and_no_other)
{
    static const SweepRule rule = {follows, stop_at, .reads_only = false};
    Random random = {1};
    int clean = 0;
    for (int round = 0; round < 4000; round++) {
        Touch touches[TOUCHES];
        Order order = {.first_conflict = TOUCHES};
        uint32_t expected = TOUCHES;
        for (uint32_t time = 0; time < TOUCHES; time++) {
            const bool writes = unsigned_below(&random, 2);
            const int64_t first = unsigned_below(&random, BYTES) >> unsigned_below(&random, 5);
            const int64_t length =
                1 + (unsigned_below(&random, 2 * BYTES) >> unsigned_below(&random, 6));
            touches[time] =
                (Touch){.span = {first, first + length}, .time = time, .writes = writes};
            if (!order_touch(&order, touches, time, &random) && expected == TOUCHES)
                expected = time;
        }
        if (!solder_sweep(NULL, &(Touches){touches, TOUCHES, TOUCHES}, &rule, &order) ||
            order.first_conflict != expected)
            ck_abort_msg("round %d: found %u, not %u", round, order.first_conflict, expected);
        clean += expected == TOUCHES;
    }
    ck_assert(clean > 400 && clean < 3600);
}
END_TEST
