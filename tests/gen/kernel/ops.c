/* Each op's kernel agrees with a plain evaluation, in each type and layout. */
#include "tests/gen/kernel/lab.h"
#include "tests/support/rules.h"
#include "tests/support/test.h"

#include <math.h>

static const Tensor unary[] = {{.op = "sqr"},
                               {.op = "sqrt"},
                               {.op = "log"},
                               {.op = "sin"},
                               {.op = "cos"},
                               {.op = "abs"},
                               {.op = "sgn"},
                               {.op = "neg"},
                               {.op = "step"},
                               {.op = "floor"},
                               {.op = "ceil"},
                               {.op = "round"},
                               {.op = "trunc"},
                               {.op = "exp"},
                               {.op = "expm1"},
                               {.op = "tanh"},
                               {.op = "elu"},
                               {.op = "relu"},
                               {.op = "sigmoid"},
                               {.op = "silu"},
                               {.op = "softplus"},
                               {.op = "hardsigmoid"},
                               {.op = "hardswish"},
                               {.op = "gelu_quick"},
                               {.op = "gelu_erf"},
                               {.op = "gelu"},
                               {.op = "scale", .params = {0.5F, 2}},
                               {.op = "leaky_relu", .params = {0.1F}},
                               {.op = "xielu", .params = {0, 0.8F, 0.7F, 0.5F, -0.01F}},
                               {.op = "fill", .params = {7}}};
static const char *const binary[] = {"add", "sub", "mul", "div"};
static const char *const gated[] = {"reglu",  "geglu",      "geglu_erf",   "geglu_quick",
                                    "swiglu", "swiglu_oai", "swiglu_clamp"};
static const char *const floats[] = {"f32", "f16", "bf16"};

static bool is_named_in(const char *text, const char *op)
{
    for (const char *at = strstr(text, op); at; at = strstr(at + 1, op))
        if (strchr(" |(", at[-1]) && strchr("|(?{", at[strlen(op)]))
            return true;
    return false;
}

TEST(every_op_with_a_formula_is_in_a_rule_here)
{
    const OpTable *table = generated_from("", (GenerateOptions){0})->program->table;
    const char *rules = TEXT("%s%s%s", file_text("tests/gen/kernel/lab.solder"),
                             file_text("tests/gen/kernel/shapes.solder"),
                             file_text("tests/gen/kernel/products.solder"));
    ck_assert(!is_named_in(rules, "argsort"));
    for (size_t i = 0; i < table->ops.count; i++) {
        const Op *op = &table->ops.at[i];
        ck_assert_msg(!op->formula || is_named_in(rules, op->name.text), "%s", op->name.text);
    }
}
END_TEST

TEST_EACH(a_unary_op_is_right_in_each_type_and_far_from_zero, COUNT_OF(unary))
{
    static const double odd[] = {0, -0.0, 0.5, -2.5, 30, -30, 200, -200, NAN, INFINITY, -INFINITY};
    for (size_t type = 0; type < COUNT_OF(floats); type++) {
        Tensor wish = unary[_i];
        wish.src[0] = input(floats[type], SHAPE(37, 3, 1, 1));
        for (size_t i = 0; i < COUNT_OF(odd); i++)
            set_element(wish.src[0], (int64_t)i, odd[i]);
        output(node(wish));
        expect_agreement("unary");
    }
}
END_TEST

TEST(softplus_keeps_its_digits_far_below_zero)
{
    Tensor *x = input("f32", SHAPE(60, 1, 1, 1));
    for (int64_t i = 0; i < 60; i++)
        set_element(x, i, -0.5 * (double)i);
    output(OP("log", OP("softplus", x)));
    expect_agreement("log_softplus");
}
END_TEST

TEST(every_width_has_its_tail)
{
    for (int64_t width = 1; width <= 50; width++) {
        output(OP("exp", padded_input(floats[width % 3], SHAPE(width, 3, 1, 1))));
        expect_agreement("unary");
    }
}
END_TEST

TEST_EACH(an_operand_repeats_along_any_axes, COUNT_OF(binary))
{
    static const Shape whole = {{36, 4, 2, 2}};
    for (unsigned axes = 0; axes < 16; axes++) {
        Shape part = whole;
        for (unsigned axis = 0; axis < 4; axis++)
            if (axes >> axis & 1U)
                part.ne[axis] = _i % 2 ? 1 : whole.ne[axis] / 2;
        Tensor *b = (axes % 3 ? input : transposed_input)(floats[axes % 5 == 0], part);
        output(OP(binary[_i], input("f32", whole), b));
        expect_agreement("binary");
    }
}
END_TEST

TEST(a_scalar_operand_and_a_gradient_are_right)
{
    output(OP("add1", input("f32", SHAPE(19, 2, 1, 1)), input("f32", SHAPE(1, 1, 1, 1))));
    expect_agreement("binary");
    output(OP("silu_back", input("f32", SHAPE(19, 2, 1, 1)), input("f32", SHAPE(19, 2, 1, 1))));
    expect_agreement("binary");
    output(OP("sigmoid_back", input("f32", SHAPE(19, 2, 1, 1)), input("f32", SHAPE(19, 2, 1, 1))));
    expect_agreement("binary");
}
END_TEST

TEST_EACH(a_gate_takes_two_operands_or_the_halves_of_one, COUNT_OF(gated))
{
    const Shape shape = SHAPE(45, 3, 2, 1);
    const bool sloped = strcmp(gated[_i], "swiglu_oai") == 0;
    const bool capped = sloped || strcmp(gated[_i], "swiglu_clamp") == 0;
    for (int form = 0; form < 4; form++) {
        Tensor *gate = padded_input("f32", form < 2 ? SHAPE(90 + _i % 2, 3, 2, 1) : shape);
        output(NODE(gated[_i], .src = {gate, form < 2 ? NULL : input("f32", shape)}, .shape = shape,
                    .swapped = form % 2, .params = {0, 0, sloped ? 1.7F : 0, capped ? 2 : 0}));
        expect_agreement("gated");
    }
}
END_TEST

TEST_EACH(a_gate_meets_nan_and_infinities_on_either_side, COUNT_OF(gated))
{
    static const double odd[] = {NAN, INFINITY, -INFINITY, -20, 1};
    const bool sloped = strcmp(gated[_i], "swiglu_oai") == 0;
    const bool capped = sloped || strcmp(gated[_i], "swiglu_clamp") == 0;
    Tensor *gate = input("f32", SHAPE(25, 1, 1, 1)), *up = input("f32", gate->shape);
    for (int64_t i = 0; i < 25; i++) {
        set_element(gate, i, odd[i / 5]);
        set_element(up, i, odd[i % 5]);
    }
    output(NODE(gated[_i], .src = {gate, up}, .params = {0, 0, sloped ? 1.7F : 0, capped ? 2 : 0}));
    expect_agreement("gated");
}
END_TEST

TEST_EACH(a_copy_converts_and_keeps_order_across_shapes, 9)
{
    const char *from = floats[_i / 3], *to = floats[_i % 3];
    Tensor *target = padded_input(to, SHAPE(70, 6, 1, 1));
    output(NODE("cpy", .src = {padded_input(from, SHAPE(42, 5, 2, 1)), target}, .base = target));
    expect_agreement("copy");
    target = transposed_input(to, SHAPE(4, 105, 1, 1));
    output(NODE("cpy", .src = {input(from, SHAPE(420, 1, 1, 1)), target}, .base = target));
    expect_agreement("copy");
    output(NODE(_i % 2 ? "cont" : "dup", .src = {transposed_input(from, SHAPE(42, 5, 2, 1))},
                .shape = SHAPE(20, 21, 1, 1)));
    expect_agreement("copy");
}
END_TEST

TEST(integers_are_cast_to_floats)
{
    Tensor *target = input("f32", SHAPE(21, 2, 1, 1));
    output(NODE("cpy", .src = {indices("i32", target->shape, 1000), target}, .base = target));
    expect_agreement("copy");
}
END_TEST

TEST_EACH(soft_max_heeds_mask_slopes_and_sinks, 8)
{
    const int64_t width = _i & 4 ? 1100 : 13;
    Tensor *x = input("f32", SHAPE(width, 2, 6, 1));
    Tensor *mask = _i & 1 ? input(floats[_i >> 2], SHAPE(width, 5, 1, 1)) : NULL;
    Tensor *sinks = _i & 2 ? input("f32", SHAPE(6, 1, 1, 1)) : NULL;
    for (int64_t i = 1; mask && i < 5 * width; i += 3)
        set_element(mask, i, -INFINITY);
    set_element(x, 4, 500);
    output(NODE("soft_max", .src = {x, mask, sinks}, .params = {0.5F, mask ? 8 : 0}))->in_place_of =
        x;
    expect_agreement("attention_weights");
}
END_TEST

TEST(soft_max_ignores_the_lanes_past_a_row)
{
    Tensor *x = input("f32", SHAPE(3, 1, 1, 1));
    for (int64_t i = 0; i < 3; i++)
        set_element(x, i, -1000 - (double)i);
    output(NODE("soft_max", .src = {x}, .params = {1}));
    expect_agreement("attention_weights");
}
END_TEST
