#include "tests/runtime/plan/rules.h"

#include "tests/support/toy_dialect.h"

#include <solder/match.h>

typedef struct {
    solder_id y, s, x, w;
} Form;

static const char *const slots[] = {"y", "s", "x", "w"};
static const char *const just_x[] = {"x", NULL};

static const solder_parameter in_x = {"x", 0, SOLDER_READ, NULL, NULL};
static const solder_parameter in_w = {"w", 1, SOLDER_READ, NULL, NULL};
static const solder_parameter in_s = {"s", 0, SOLDER_READ, NULL, NULL};
static const solder_parameter in_t = {"t", 2, SOLDER_READ, NULL, NULL};
static const solder_parameter out_s = {"s", 2, SOLDER_WRITE, NULL, NULL};
static const solder_parameter out_t = {"t", 3, SOLDER_WRITE, NULL, NULL};
static const solder_parameter out_y = {"y", 3, SOLDER_WRITE, NULL, NULL};
static const solder_parameter out_y_over_x = {"y", 3, SOLDER_WRITE, just_x, NULL};
static const solder_parameter out_encoded = {"y_q8_1", 4, SOLDER_WRITE, NULL, NULL};

static void match_pair(solder_match *match, solder_id y, solder_op inner)
{
    const solder_tensor *tensors = match->scene.tensors;
    const solder_id s = tensors[y].src[0];
    if (tensors[s].match_op == inner)
        solder_offer(match, &(Form){y, s, tensors[s].src[0], tensors[y].src[1]});
}

static void match_norm(solder_match *match, solder_id y)
{
    match_pair(match, y, TOY_RMS_NORM);
}

static void match_sqr(solder_match *match, solder_id y)
{
    match_pair(match, y, TOY_SQR);
}

static void match_neg(solder_match *match, solder_id y)
{
    match_pair(match, y, TOY_NEG);
}

static void match_relu(solder_match *match, solder_id y)
{
    match_pair(match, y, TOY_RELU);
}

static void match_single(solder_match *match, solder_id y)
{
    const solder_tensor *node = &match->scene.tensors[y];
    const solder_id w = node->src_count > 1 ? node->src[1] : SOLDER_NONE;
    solder_offer(match, &(Form){y, SOLDER_NONE, node->src[0], w});
}

static void match_endlessly(solder_match *match, solder_id y)
{
    (void)y;
    while (solder_spend(match))
        continue;
}

static void open_command(solder_group *group, const char *kernel, const Form *form)
{
    solder_emit(group, SOLDER_KERNEL_FIRST, kernel);
    solder_bind(group, &in_x, form->x);
}

static bool plan_result(solder_group *group, const void *data)
{
    const Form *form = data;
    open_command(group, "fused", form);
    solder_bind(group, &in_w, form->w);
    solder_bind(group, &out_y_over_x, form->y);
    solder_pass_float(group, "eps", 0.5);
    return solder_passes_guards(group);
}

static bool plan_both(solder_group *group, const void *data)
{
    const Form *form = data;
    open_command(group, "both", form);
    solder_bind(group, &in_w, form->w);
    solder_bind(group, &out_s, form->s);
    solder_bind(group, &out_y, form->y);
    return solder_passes_guards(group);
}

static bool plan_halves(solder_group *group, const void *data)
{
    const Form *form = data;
    const int64_t ne[] = {group->scene.tensors[form->x].ne[1] - 1};
    const int32_t t = solder_scratch(group, TOY_F32, ne, 1);
    open_command(group, "first", form);
    solder_bind(group, &out_s, form->s);
    solder_bind_scratch(group, &out_t, t);
    solder_emit(group, SOLDER_KERNEL_FIRST + 1, "second");
    solder_bind(group, &in_s, form->s);
    solder_bind(group, &in_w, form->w);
    solder_bind_scratch(group, &in_t, t);
    solder_bind(group, &out_y, form->y);
    return solder_passes_guards(group);
}

static bool plan_encoder(solder_group *group, const void *data)
{
    const Form *form = data;
    open_command(group, "silu_encoded", form);
    solder_bind(group, &out_y_over_x, form->y);
    solder_bind_encoded(group, &out_encoded, form->y, TOY_Q8_1);
    return solder_passes_guards(group);
}

static bool plan_product(solder_group *group, const void *data)
{
    const Form *form = data;
    open_command(group, "product", form);
    solder_bind_encoded(group, &in_w, form->w, TOY_Q8_1);
    solder_bind(group, &out_y, form->y);
    return solder_passes_guards(group);
}

static bool plan_carelessly(solder_group *group, const void *data)
{
    open_command(group, "careless", data);
    return true;
}

#define RULE(name, op, match, plan)                                                \
    &(const solder_rule)                                                           \
    {                                                                              \
        name, 0, (const solder_op[]){op, SOLDER_OP_LEAF}, slots, 4, 2, match, plan \
    }

static const solder_rule *const rules[] = {
    RULE("norm_mul", TOY_MUL, match_norm, plan_result),
    RULE("sqr_add", TOY_ADD, match_sqr, plan_both),
    RULE("neg_mul", TOY_MUL, match_neg, plan_halves),
    RULE("relu_store", TOY_SET_ROWS, match_relu, plan_result),
    RULE("silu_encoded", TOY_SILU, match_single, plan_encoder),
    RULE("product", TOY_MUL_MAT, match_single, plan_product),
    RULE("careless", TOY_SCALE, match_single, plan_carelessly),
    RULE("endless", TOY_SOFT_MAX, match_endlessly, plan_result),
};

const solder_rules toy_rules = {SOLDER_ABI, &toy_dialect, rules, sizeof rules / sizeof *rules};
