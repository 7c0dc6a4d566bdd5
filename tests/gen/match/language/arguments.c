/* The generated header, as a host's dispatcher and kernels use it. */
#include "tests/gen/match/language/fixture.h"

#define SUM "a = input f32[8] b = input f32[8] c = input f32[8] y = add(add(a, b), c)"

TEST(arguments_are_the_hosts_own_tensors_and_typed_scalars)
{
    const solder_command *command =
        solder_plan_at(plan_with("tail", "a = input f32[8] b = input f32[8] s = add(a, b)"), 0);
    ck_assert_uint_eq(solder_command_kernel(command), LANGUAGE_KERNEL_TAIL);
    const language_tail_tensors args = language_tail_args(command);
    ck_assert_str_eq(args.b->name, "b");
    ck_assert_str_eq(args.s->name, "s");
    ck_assert_ptr_null(args.w);
    ck_assert_ptr_null(args.y);
}
END_TEST

TEST(a_list_comes_with_its_length)
{
    const language_sum_of_tensors args =
        language_sum_of_args(solder_plan_at(plan_with("sum_of", SUM), 0));
    ck_assert_uint_eq(args.terms_count, 2);
    ck_assert_str_eq(args.terms[1]->name, "c");
    ck_assert_ptr_null(args.terms[2]);
    ck_assert_str_eq(args.y->name, "y");
    ck_assert_int_eq(args.count, 2);
}
END_TEST

TEST(a_cpu_kernel_gets_one_window_for_each_binding)
{
    const solder_window windows[4] = {{0}};
    const solder_call call = {.size = sizeof call,
                              .command = solder_plan_at(plan_with("sum_of", SUM), 0),
                              .windows = windows};
    const language_sum_of_windows data = language_sum_of_data(&call);
    ck_assert_ptr_eq(data.a, &windows[0]);
    ck_assert_ptr_eq(data.terms, &windows[1]);
    ck_assert_uint_eq(data.terms_count, 2);
    ck_assert_ptr_eq(data.y, &windows[3]);
}
END_TEST

TEST(commands_of_a_group_get_the_same_scratch)
{
    const solder_plan *plan =
        plan_with("two_passes", "a = input f32[8] y = rms_norm(add(a, a), eps = 0.5)");
    const language_finish_tensors finish = language_finish_args(solder_plan_at(plan, 1));
    ck_assert_int_eq(language_partial_args(solder_plan_at(plan, 0)).sums, 0);
    ck_assert_int_eq(finish.sums, 0);
    ck_assert_float_eq(finish.eps, 0.5F);
}
END_TEST

TEST(names_that_c_reserves_still_work)
{
    const solder_plan *plan =
        plan_with("class", "a = input f32[8] b = input f32[8] y = sub(mul(add(neg(a), b), b), b)");
    const language_new_tensors args = language_new_args(solder_plan_at(plan, 0));
    ck_assert_str_eq(args.int_->name, "a");
    ck_assert_str_eq(args.NULL_->name, "b");
    ck_assert_str_eq(args.errno_->name, "y");
    ck_assert_int_eq(args.this_, 1);
    ck_assert_int_eq(args.this__2, LANGUAGE_TYPE_F32);
}
END_TEST

#define NORMED "x = input f32[8] w = input f32[8] n = norm(x, eps = 0.5) "

TEST(a_covered_node_is_handed_over_by_name_and_an_absent_one_is_null)
{
    language_by_node_tensors args =
        language_by_node_args(solder_plan_at(plan_with("by_node", NORMED "m = mul(n, w)"), 0));
    ck_assert_str_eq(args.norm->name, "n");
    ck_assert_str_eq(args.product->name, "m");
    ck_assert_ptr_null(args.scale);

    const solder_plan *plan = plan_with("by_node", NORMED "y = scale(mul(n, w), factor = 2)");
    ck_assert_str_eq(language_by_node_args(solder_plan_at(plan, 0)).scale->name, "y");
    ck_assert_uint_eq(solder_command_binding_count(solder_plan_at(plan, 0)), 3);
}
END_TEST

TEST(a_node_that_is_handed_over_keeps_its_strict_defaults)
{
    const solder_plan *plan =
        plan_with("by_node", NORMED "y = scale(mul(n, w), factor = 2, bias = 1)");
    ck_assert_uint_eq(solder_plan_count(plan), 2);
    ck_assert_ptr_null(language_by_node_args(solder_plan_at(plan, 0)).scale);
}
END_TEST

TEST(a_step_or_a_chain_that_may_not_commute_matches_only_as_written)
{
    assert_outcome("by_node", NORMED "m = mul(w, n)", "miss: n is rms_norm|norm");
    ck_assert_uint_eq(solder_plan_count(plan_with("sum_as_written", SUM)), 1);
    const char *commuted = "a = input f32[8] b = input f32[8] y = add(a, add(a, b))";
    ck_assert_uint_eq(solder_plan_count(plan_with("sum_as_written", commuted)), 2);
    ck_assert_uint_eq(solder_plan_count(plan_with("sum_of", commuted)), 1);
}
END_TEST
