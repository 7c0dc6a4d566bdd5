/* A planner that emits as it matches roots a small group at the early gather (2) and emits its
 * cache copy (22). The large group then takes over the producer (19), and the copy is left behind.
 */
#include "tests/runtime/verify/fixture.h"

#include <solder/json.h>

#define LEAD_IN                                                   \
    "unfused 8: run(in 7, out 8); unfused 10: run(in 9, out 10);" \
    "unfused 12: run(in 11, out 12); unfused 14: run(in 13, out 14);"
#define THE_REST "unfused 16: run(in 15, out 16); unfused 28: run(in 27, out 28);"
#define STALE_COPY "unfused 22: copy(source 20, out 22);"
#define OPERANDS "in 0, in 1, in 8, in 10, in 12, in 14, in 16, in 25, in 28, out 30"
#define WAITS "after 0 after 1 after 2 after 3 after 4 after 5"

static void start_case(void)
{
    solder_graph *loaded;
    FILE *file = fopen("tests/cases/delta-net-takeover.json", "rb");
    ck_assert_ptr_nonnull(file);
    ck_assert_int_eq(solder_json_read_graph(file, &toy_dialect, NULL, &loaded, NULL), SOLDER_OK);
    fclose(file);
    start_graph(loaded);
}

TEST(takeover_with_the_copy_withdrawn_is_sound)
{
    start_case();
    assert_sound(plan_of(LEAD_IN THE_REST "fused 2 19 22 24 26 29 30: run(" OPERANDS
                                          ", out 22 overlaps)" WAITS));
}
END_TEST

TEST(stale_copy_before_the_kernel_that_writes_its_source_is_rejected)
{
    start_case();
    const Verdict *verdict =
        judge(plan_of(LEAD_IN STALE_COPY THE_REST "fused 2 19 24 26 29 30: run(" OPERANDS
                                                  ", out 20)" WAITS " after 6"));
    assert_contains(verdict->text,
                    "early-read: command 4 (copy) binding source, tensor 20, bytes [128, 2176): "
                    "reads a transient value before it is written; command 7 writes it\n");
    const solder_fault *first = &verdict->faults[0];
    ck_assert_int_eq(first->kind, SOLDER_FAULT_EARLY_READ);
    ck_assert_int_eq(first->command, 4);
    ck_assert_int_eq(first->binding, 0);
    ck_assert_int_eq(first->tensor, 20);
    ck_assert_int_eq(first->first_byte, 128);
    ck_assert_int_eq(first->end_byte, 2176);
    ck_assert_int_eq(first->other_command, 7);
}
END_TEST

TEST(stale_copy_before_the_kernel_that_writes_the_cache_itself_is_rejected)
{
    start_case();
    const Verdict *verdict =
        judge(plan_of(LEAD_IN STALE_COPY THE_REST "fused 2 19 22 24 26 29 30: run(" OPERANDS
                                                  ", out 22 overlaps)" WAITS " after 6"));
    assert_contains(verdict->text,
                    "command 4 (copy) binding source, tensor 20, bytes [128, 2176): reads a "
                    "transient value before it is written; command 7 computes it and does not");
    assert_contains(verdict->text, "tensor 22: is covered twice");
}
END_TEST
