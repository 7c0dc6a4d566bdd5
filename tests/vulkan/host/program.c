#include "runtime/graph/plan.h"
#include "tests/vulkan/host/fixture.h"

TEST_EACH(a_plan_is_replayed_on_new_inputs_with_the_optional_features_and_without, 2)
{
    Fixture f = {0};
    open_fixture(&f, _i ? SOLDER_VULKAN_FAST | SOLDER_VULKAN_INTEGER_DOT : 0);
    ck_assert_int_eq(solder_vulkan_limits_of(f.device)->subgroup == 1, _i);
    assert_ok(&f, prepare(&f));
    for (int32_t row = 0; row < ROWS; row++) {
        pick(&f, row);
        assert_ok(&f, run(&f));
        expect_row(&f, row);
    }
    close_fixture(&f);
}
END_TEST

TEST(branches_have_no_barrier_between_them)
{
    Fixture f = {0};
    open_fixture(&f, 0);
    assert_ok(&f, prepare(&f));
    ck_assert_uint_eq(solder_plan_count(f.plan), 4);
    ck_assert_uint_eq(solder_vulkan_round_count(f.program), 3);
    close_fixture(&f);
}
END_TEST

/* So the layer's silence in all other tests means something. */
TEST(the_validation_layer_notices_a_missing_barrier)
{
    Fixture f = {0};
    open_fixture(&f, 0);
    f.plan->commands.at[1].deps.count = 0;
    ck_assert_int_eq(prepare(&f), SOLDER_FAILED);
    assert_contains(f.error.message, "SYNC-HAZARD");
    close_fixture(&f);
}
END_TEST

TEST(a_bad_index_names_its_command_and_leaves_the_program_usable)
{
    Fixture f = {0};
    open_fixture(&f, 0);
    assert_ok(&f, prepare(&f));
    pick(&f, ROWS);
    ck_assert_int_eq(run(&f), SOLDER_FAILED);
    ck_assert_str_eq(f.error.message, "command 0 (pick): an index is out of range");
    ck_assert_int_eq(solder_vulkan_step(f.program, 0, &f.error), SOLDER_FAILED);
    pick(&f, 1);
    assert_ok(&f, run(&f));
    expect_row(&f, 1);
    close_fixture(&f);
}
END_TEST

#define LIMIT(field) offsetof(solder_vulkan_limits, field)

static const struct {
    size_t field;
    uint32_t value;
    const char *why;
} TIGHT[] = {
    {LIMIT(groups[0]), 0, "more workgroups than the device allows"},
    {LIMIT(threads), 64, "more threads in a workgroup"},
    {LIMIT(shared_bytes), 256, "more shared memory"},
    {LIMIT(descriptors), 3, "more buffers than the device allows"},
    {LIMIT(features), 0, "an array of buffers"},
    {LIMIT(range), sizeof(float[ROWS][WIDTH]), "range of a binding"},
};

TEST_EACH(past_a_limit_the_kernel_declines, COUNT_OF(TIGHT))
{
    Fixture f = {0};
    open_fixture(&f, 0);
    solder_vulkan_limits limits = *f.library.limits;
    f.library.limits = &limits;
    assert_ok(&f, solder_vulkan_check(f.plan, &f.provider, &f.error));
    memcpy((char *)&limits + TIGHT[_i].field, &TIGHT[_i].value, sizeof TIGHT[_i].value);
    ck_assert_int_eq(solder_vulkan_check(f.plan, &f.provider, &f.error), SOLDER_INVALID);
    assert_contains(f.error.message, TIGHT[_i].why);
    close_fixture(&f);
}
END_TEST

static solder_status check_table_of(Fixture *f, long rows)
{
    const char *json =
        TEXT("{\"format\":\"solder-graph\",\"version\":1,\"dialect\":\"ggml\",\"name\":\"big\","
             "\"tensors\":["
             "{\"op\":\"NONE\",\"type\":\"q4_0\",\"ne\":[32,%ld,1,1],\"nb\":[18,18,%ld,%ld]},"
             "{\"op\":\"NONE\",\"type\":\"i32\",\"ne\":[1,1,1,1],\"nb\":[4,4,4,4]},"
             "{\"op\":\"GET_ROWS\",\"type\":\"f32\",\"ne\":[32,1,1,1],\"nb\":[4,128,128,128],"
             "\"src\":[0,1],\"output\":true}]}",
             rows, 18 * rows, 18 * rows);
    return solder_vulkan_check(plan_of(f, json, NULL), &f->provider, &f->error);
}

TEST(blocks_whose_bytes_fit_a_binding_are_declined_if_their_elements_overflow_an_int)
{
    Fixture f = {0};
    open_fixture(&f, 0);
    solder_vulkan_limits limits = *f.library.limits;
    limits.range = INT32_MAX;
    f.library.limits = &limits;
    assert_ok(&f, check_table_of(&f, (1 << 26) - 1));
    ck_assert_int_eq(check_table_of(&f, 1 << 26), SOLDER_INVALID);
    assert_contains(f.error.message, "spans 2^31 elements");
    close_fixture(&f);
}
END_TEST

TEST(a_tensor_that_runs_past_its_buffer_is_refused)
{
    Fixture f = {0};
    open_fixture(&f, 0);
    f.leaves += LEAF_BYTES - 64;
    ck_assert_int_eq(prepare(&f), SOLDER_INVALID);
    assert_contains(f.error.message, "command 0 (pick): its operand ");
    assert_contains(f.error.message, "does not lie within a buffer");
    ck_assert_int_eq(solder_vulkan_write(f.device, f.leaves, (char[68]){0}, 68, &f.error),
                     SOLDER_INVALID);
    close_fixture(&f);
}
END_TEST

TEST(a_missing_or_spoiled_shader_is_named)
{
    Fixture f = {0};
    open_fixture(&f, 0);
    f.library.loader.context = (void *)scratch_path("shaders");
    ck_assert_int_eq(prepare(&f), SOLDER_FAILED);
    assert_contains(f.error.message, "/shaders/fork.pick.fast.spv: No such file");
    scratch_file("shaders/fork.pick.fast.spv", "twenty bytes of text");
    ck_assert_int_eq(prepare(&f), SOLDER_INVALID);
    assert_contains(f.error.message, "the shader fork.pick is not SPIR-V");
    close_fixture(&f);
}
END_TEST
