#include "tests/support/toy_dialect.h"

static const char *const letters[] = {"a", "b", "c", "d", "e", "f", "g"};

#define OP(text, count) .name = (text), .operand_count = (count), .operands = letters
#define AT(op) [(op)-SOLDER_OP_FIRST]

static const solder_op_info ops[] = {
    AT(TOY_VIEW) = {OP("view", 1), .flags = SOLDER_OP_IS_VIEW},
    AT(TOY_RESHAPE) = {OP("reshape", 1), .flags = SOLDER_OP_IS_VIEW},
    AT(TOY_PERMUTE) = {OP("permute", 1), .flags = SOLDER_OP_IS_VIEW},
    AT(TOY_TRANSPOSE) = {OP("transpose", 1), .flags = SOLDER_OP_IS_VIEW},
    AT(TOY_CPY) = {OP("cpy", 2), .destination = 1 << 1},
    AT(TOY_SET_ROWS) = {OP("set_rows", 3), .flags = SOLDER_OP_IS_PARTIAL, .destination = 1 << 2},
    AT(TOY_OPT_STEP_SGD) = {OP("opt_step_sgd", 3)},
    AT(TOY_OPT_STEP_ADAMW) = {OP("opt_step_adamw", 5), .written = 1 << 2 | 1 << 3},
    AT(TOY_CUSTOM) = {OP("custom", 0), .flags = SOLDER_OP_IS_OPAQUE},
    AT(TOY_NEG) = {OP("neg", 1)},
    AT(TOY_SQR) = {OP("sqr", 1)},
    AT(TOY_RELU) = {OP("relu", 1)},
    AT(TOY_SILU) = {OP("silu", 1)},
    AT(TOY_SCALE) = {OP("scale", 1)},
    AT(TOY_RMS_NORM) = {OP("rms_norm", 1)},
    AT(TOY_ADD) = {OP("add", 2)},
    AT(TOY_MUL) = {OP("mul", 2)},
    AT(TOY_MUL_MAT) = {OP("mul_mat", 2)},
    AT(TOY_GET_ROWS) = {OP("get_rows", 2)},
    AT(TOY_SOFT_MAX) = {OP("soft_max", 3), .optional = 1 << 1 | 1 << 2},
    {OP("add_id", 3)},
    {OP("argsort", 1)},
    {OP("clamp", 1)},
    {OP("concat", 2)},
    {OP("cont", 1)},
    {OP("cos", 1)},
    {OP("div", 2)},
    {OP("flash_attn_ext", 5), .optional = 1 << 3 | 1 << 4},
    {OP("gated_delta_net", 6)},
    {OP("geglu", 2), .optional = 1 << 1},
    {OP("gelu", 1)},
    {OP("l2_norm", 1)},
    {OP("mul_mat_id", 3)},
    {OP("norm", 1)},
    {OP("rope", 3), .optional = 1 << 2},
    {OP("sigmoid", 1)},
    {OP("sin", 1)},
    {OP("softplus", 1)},
    {OP("ssm_conv", 2)},
    {OP("ssm_scan", 7)},
    {OP("sum_rows", 1)},
    {OP("swiglu", 2), .optional = 1 << 1},
    {OP("swiglu_oai", 2), .optional = 1 << 1},
    {OP("tanh", 1)},
};

static const solder_type_info types[] = {
    [TOY_F32] = {"f32", 1, 4},       [TOY_F16] = {"f16", 1, 2},     [TOY_I32] = {"i32", 1, 4},
    [TOY_I64] = {"i64", 1, 8},       [TOY_Q8_0] = {"q8_0", 32, 34}, [TOY_Q8_1] = {"q8_1", 32, 36},
    [TOY_Q4_K] = {"q4_K", 256, 144},
};

const solder_dialect toy_dialect = {
    .name = "ggml",
    .release = SOLDER_RELEASE(0, 12, 0),
    .ops = ops,
    .op_count = sizeof ops / sizeof *ops,
    .types = types,
    .type_count = sizeof types / sizeof *types,
};
