/* Steps that are composed agree with the same steps one at a time. */
#include "gen/kernel/loop/expr.h"
#include "tests/gen/kernel/lab.h"
#include "tests/support/test.h"

static const int64_t widths[] = {1, 7, 33, 128, 1043};
#define EACH_WIDTH(name) TEST_EACH(name, COUNT_OF(widths))

static Tensor *f32(int64_t a, int64_t b, int64_t c)
{
    return input("f32", SHAPE(a, b, c, 1));
}

static Tensor *normed(const char *op, Tensor *x)
{
    return NODE(op, .src = {x}, .params = {1e-3F});
}

EACH_WIDTH(each_form_of_a_rule_with_options_is_right_in_place)
{
    static const char *const ops[] = {"rms_norm", "norm", "l2_norm"};
    const int64_t n = widths[_i];
    for (int form = 0; form < 18; form++) {
        const int sum = form / 3 % 3; /* absent, fused away, or stored */
        Tensor *x = f32(n, 2, 1), *residual = f32(n, 2, 1);
        Tensor *s = sum ? OP("add", residual, x) : x;
        Tensor *w = input(form % 2 ? "f16" : "f32", SHAPE(n, 1, 1, 1));
        Tensor *y = OP("mul", normed(ops[form % 3], s), w);
        output(form < 9 ? y : OP("add", y, f32(1, 2, 1)))->in_place_of = x;
        if (sum == 2)
            output(s)->in_place_of = residual;
        expect_agreement("norms");
    }
}
END_TEST

/* Only a plain variant has a variable that is its workgroup's row. */
static bool take_one_row(LoopStatement *s)
{
    const bool is_row = s->action == LOOP_DEFINE && strcmp(s->target->variable->name, "row") == 0 &&
                        s->value->kind == LOOP_BUILTIN && s->value->builtin == BUILTIN_GROUP_Y;
    if (is_row)
        s->value = like(s->value, 0);
    return is_row;
}

static const struct {
    const char *rule;
    int64_t width;
} PLAIN_ROWS[] = {{"binary", 512}, {"binary", 5120}, {"norms", 256}, {"norms", 2048}};

static void add_plain_rows(const char *rule, int64_t n)
{
    Tensor *x = f32(n, 2, 1);
    if (strcmp(rule, "norms") == 0)
        x = normed("norm", output(OP("add", x, f32(n, 2, 1))));
    output(OP("mul", x, f32(n, 1, 1)));
}

TEST_EACH(rows_that_whole_workgroups_cover_take_a_plain_variant, COUNT_OF(PLAIN_ROWS))
{
    const char *rule = PLAIN_ROWS[_i].rule;
    add_plain_rows(rule, PLAIN_ROWS[_i].width);
    expect_agreement(rule);
    add_plain_rows(rule, PLAIN_ROWS[_i].width);
    ck_assert_str_ne(fault_of_mutant(rule, false, take_one_row), "");
}
END_TEST

static const struct {
    const char *op;
    int64_t width;
    double mean, spread;
} HARD_ROWS[] = {
    {"norm", 768, 100, 0.003}, {"norm", 3000, 1000.1, 0},   {"norm", 5, 1e5, 1},
    {"norm", 1000, 0, 1e18},   {"rms_norm", 1000, 0, 5e18},
};

TEST_EACH(a_norm_keeps_its_precision_beside_a_large_mean_and_near_overflow, COUNT_OF(HARD_ROWS))
{
    const int64_t n = HARD_ROWS[_i].width;
    Tensor *x = f32(n, 1, 1);
    for (int64_t i = 0; i < n; i++)
        set_element(x, i, HARD_ROWS[_i].mean + HARD_ROWS[_i].spread * (double)(i * i % 7 - 3));
    output(OP("mul", NODE(HARD_ROWS[_i].op, .src = {x}, .params = {1e-6F}), f32(n, 1, 1)));
    expect_agreement("norms");
}
END_TEST

EACH_WIDTH(an_input_that_an_early_result_overwrites_is_not_read_again)
{
    Tensor *x = f32(widths[_i], 3, 1);
    output(OP("neg", x))->in_place_of = x;
    output(normed("rms_norm", x));
    expect_agreement("overwritten_between_passes");
}
END_TEST

EACH_WIDTH(a_row_total_is_stored_and_repeated)
{
    const int64_t k = widths[_i];
    for (int form = 0; form < 4; form++) {
        Tensor *p = f32(1, 9, 3);
        for (int64_t i = 0; i < 27; i++)
            set_element(p, i, (double)(i + 1) / 32);
        Tensor *all = indices("i32", SHAPE(k + 2, 3, 1, 1), 9);
        Tensor *ids = view(all, SHAPE(k, 3, 1, 1), all->nb, 0);
        Tensor *picked =
            reshaped(NODE("get_rows", .src = {p, ids}, .shape = SHAPE(1, k, 3, 1)), ids->shape);
        Tensor *total =
            NODE(form % 2 ? "mean" : "sum_rows", .src = {picked}, .shape = SHAPE(1, 3, 1, 1));
        total = NODE("clamp", .src = {total}, .base = total, .params = {0.3F, 1000});
        total->is_output = form >= 2;
        output(OP("div", picked, total));
        expect_agreement("shares");
    }
}
END_TEST

static Tensor *stored_rows(int64_t n, const char *index, const char *type, Tensor **at)
{
    Tensor *y = OP("relu", f32(n, 2, 3));
    Tensor *flat = view(y, SHAPE(2 * n, 3, 1, 1), (int64_t[]){4, 8 * n, 24 * n, 24 * n}, 0);
    Tensor *cache = padded_input(type, SHAPE(2 * n, 7, 1, 1));
    *at = indices(index, SHAPE(3, 1, 1, 1), 7);
    NODE("set_rows", .src = {flat, *at, cache}, .base = cache);
    return y;
}

EACH_WIDTH(a_store_writes_its_cache_rows_and_no_others)
{
    Tensor *at = NULL;
    stored_rows(widths[_i], "i64", "f16", &at);
    expect_agreement("store");
    output(stored_rows(widths[_i], "i32", "f32", &at));
    expect_agreement("store");
    stored_rows(widths[_i], "i32", "bf16", &at);
    expect_agreement("store");
    output(OP("relu", f32(widths[_i], 2, 3)));
    expect_agreement("store");
}
END_TEST

TEST(a_row_that_the_cache_lacks_is_an_error)
{
    Tensor *at = NULL;
    stored_rows(40, "i64", "f32", &at);
    ck_assert_int_eq(run_status("store"), SOLDER_OK);
    set_element(at, 1, 7);
    ck_assert_int_eq(run_status("store"), SOLDER_FAILED);
    set_element(at, 1, -1);
    ck_assert_int_eq(run_status("store"), SOLDER_FAILED);
}
END_TEST

static Tensor *embedding(int64_t n, const char *type)
{
    Tensor *table = padded_input(type, SHAPE(n, 5, 2, 1));
    Tensor *tokens = indices("i32", SHAPE(3, 2, 1, 1), 5);
    Tensor *x = NODE("get_rows", .src = {table, tokens}, .shape = SHAPE(n, 3, 2, 1), .type = "f32");
    output(OP("add_id", x, f32(n, 4, 1), indices("i32", SHAPE(3, 2, 1, 1), 4)));
    return tokens;
}

EACH_WIDTH(rows_are_gathered)
{
    embedding(widths[_i], "f32");
    expect_agreement("embed");
    embedding(widths[_i], "f16");
    expect_agreement("embed");
}
END_TEST

TEST(a_row_that_the_table_lacks_is_an_error)
{
    Tensor *tokens = embedding(40, "f16");
    ck_assert_int_eq(run_status("embed"), SOLDER_OK);
    set_element(tokens, 4, 5);
    ck_assert_int_eq(run_status("embed"), SOLDER_FAILED);
}
END_TEST

EACH_WIDTH(a_chain_adds_as_many_terms_as_it_has)
{
    const int64_t n = widths[_i];
    for (int length = 2; length <= 8; length += 3) {
        Tensor *last = f32(n, 2, 1), *y = f32(n, 2, 1);
        for (int i = 1; i < length; i++)
            y = OP("add", y,
                   padded_input(i == 2 ? "f16" : "f32", SHAPE(i == 3 ? 1 : n, i % 2 + 1, 1, 1)));
        output(OP("add", y, last))->in_place_of = last;
        expect_agreement("chain");
    }
}
END_TEST

EACH_WIDTH(slices_of_a_product_are_summed)
{
    const int64_t n = widths[_i];
    for (int form = 0; form < 4; form++) {
        const int64_t k = form % 2 ? 8 : 2, tokens = form == 1 ? 1 : 3;
        Tensor *m = OP("mul", f32(n, k, tokens), f32(1, k, tokens)), *s = NULL;
        const int64_t nb[] = {4, m->nb[2], m->nb[3], m->nb[3]};
        for (int64_t i = 0; i < k; i++) {
            Tensor *slice = view(m, SHAPE(n, tokens, 1, 1), nb, i * m->nb[1]);
            s = s ? OP("add", s, slice) : slice;
        }
        s = output(form >= 1 ? OP("add", s, f32(n, tokens, 1)) : s);
        if (form >= 2)
            output(normed("rms_norm", s));
        expect_agreement("experts");
    }
}
END_TEST

EACH_WIDTH(steps_on_either_side_of_a_reshape_keep_their_own_shapes)
{
    const int64_t n = widths[_i];
    const Shape merged = SHAPE(3 * n, 2, 1, 1);
    Tensor *x = OP("mul", normed("rms_norm", f32(n, 3, 2)), f32(n, 1, 2));
    Tensor *g = NODE("cont", .src = {padded_input("f32", SHAPE(2 * n, 3, 1, 1))}, .shape = merged);
    output(OP("mul", reshaped(x, merged), OP("sigmoid", g)));
    expect_agreement("reshaped");
}
END_TEST

EACH_WIDTH(an_intermediate_is_repeated)
{
    const int64_t n = widths[_i];
    for (int64_t rows = 1; rows <= 2; rows++) {
        Tensor *x = NODE("repeat", .src = {f32(n, 1, 2)}, .shape = SHAPE(2 * n, 4, 6, 1));
        const int64_t width = rows == 1 ? n : 1;
        Tensor *g = OP("sub", f32(3, rows * width, 1), f32(3, 1, 1));
        output(OP("mul", x, OP("tanh", reshaped(g, SHAPE(width, rows, 3, 1)))));
        expect_agreement("repeated");
    }
}
END_TEST

static void rounding_error(const char *type)
{
    Tensor *x = f32(41, 2, 1);
    Tensor *cast = NODE("cpy", .src = {x}, .type = type);
    cast->src[1] = cast;
    output(OP("sub", x, cast));
}

TEST(an_intermediate_rounds_to_its_type)
{
    rounding_error("f16");
    expect_agreement("rounding");
    rounding_error("bf16");
    expect_agreement("rounding");
    rounding_error("i32");
    ck_assert_str_eq(refusal_of("rounding"), "domain");
}
END_TEST

static void siblings(Shape second)
{
    Tensor *w = f32(1, 1, 1);
    output(OP("div", f32(12, 4, 1), w));
    output(OP("sub", input("f32", second), w));
}

TEST(results_with_no_step_in_common_may_differ_in_size)
{
    siblings(SHAPE(16, 3, 1, 1));
    expect_agreement("siblings");
    siblings(SHAPE(16, 4, 1, 1));
    expect_agreement("siblings");
}
END_TEST

TEST(a_few_elements_are_tiled_along_short_and_long_rows)
{
    for (int64_t period = 2; period < 40; period += 7) {
        Tensor *w = f32(period, 1, 1);
        output(OP("div", f32(period * 3, 4, 1), w));
        output(OP("sub", f32(period * 301, 2, 1), w));
        expect_agreement("siblings");
    }
}
END_TEST

TEST(reductions_along_different_rows_are_refused)
{
    output(normed("rms_norm", reshaped(normed("norm", f32(20, 6, 1)), SHAPE(20, 2, 3, 1))));
    expect_agreement("twice");
    output(normed("rms_norm", reshaped(normed("norm", f32(20, 6, 1)), SHAPE(40, 3, 1, 1))));
    ck_assert_str_eq(refusal_of("twice"), "domain");
}
END_TEST

TEST(only_work_that_pays_is_split_and_a_reduced_row_never)
{
    output(OP("add", f32(512, 1, 1), f32(512, 1, 1)));
    ck_assert_uint_eq(blocks_for("binary", 4), 1);
    new_graph();
    Tensor *x = f32(200000, 1, 1);
    output(OP("add", x, x));
    ck_assert_uint_ge(blocks_for("binary", 4), 4);
    ck_assert_uint_eq(blocks_for("binary", 1), 1);
    new_graph();
    output(NODE("soft_max", .src = {f32(200000, 1, 1)}, .params = {1}));
    ck_assert_uint_eq(blocks_for("attention_weights", 4), 1);
}
END_TEST

/* Every other row starts off a vector's alignment, which a store past the caches needs. */
TEST(a_result_larger_than_the_caches_is_right)
{
    Tensor *x = f32(4100, 1, 1), *w = f32(1, 2, 1);
    Tensor *large = NODE("repeat", .src = {x}, .shape = SHAPE(4100, 2, 1024, 1));
    output(OP("mul", large, OP("tanh", reshaped(OP("sub", w, f32(1, 1, 1)), w->shape))));
    expect_repeats_of_first("repeated", 2 * 4100L);
}
END_TEST
