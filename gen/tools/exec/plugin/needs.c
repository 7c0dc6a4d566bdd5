#include "gen/tools/exec/plugin/needs.h"

#include <math.h>

enum { NO_AXIS = -1 };

/* An op needs that kind of data in an operand. The size is an axis of another operand. */
typedef struct {
    const char *op;
    int operand;
    NeedKind kind;
    int sized_by, axis;
} Demand;

static const Demand DEMANDS[] = {
    {"GET_ROWS", 1, NEED_INDEX, 0, 1},
    {"SET_ROWS", 1, NEED_INDEX, 2, 1},
    {"ADD_ID", 2, NEED_EXPERT, 1, 1},
    {"MUL_MAT_ID", 2, NEED_EXPERT, 0, 2},
    {"SSM_SCAN", 6, NEED_INDEX, 0, 3},
    {"ROPE", 1, NEED_INDEX, 0, NO_AXIS},
    {"ROPE_BACK", 1, NEED_INDEX, 0, NO_AXIS},
    {"SOFT_MAX", 1, NEED_MASK, 0, 0},
    {"FLASH_ATTN_EXT", 3, NEED_MASK, 0, 0},
    {"LIGHTNING_INDEXER", 3, NEED_MASK, 0, 0},
    {"TOP_K_MASK", 0, NEED_MASK, 0, 0},
    {"TOP_K_MASK", 1, NEED_INDEX, 0, 0},
    {"TOP_K_MASK", 3, NEED_INDEX, 0, 0},
    {"TOP_K_MASK", 4, NEED_INDEX, 0, 0},
    {"MUL_MAT", 0, NEED_SMALL, 0, 0},
    {"MUL_MAT_ID", 0, NEED_SMALL, 0, 0},
    {"SSM_CONV", 1, NEED_SMALL, 1, 0},
    {"SSM_SCAN", 3, NEED_NEGATIVE, 0, 0},
    {"GATED_DELTA_NET", 1, NEED_SMALL, 1, 0},
    {"GATED_DELTA_NET", 3, NEED_NEGATIVE, 0, 0},
    {"GATED_DELTA_NET", 4, NEED_FRACTION, 0, 0},
    {"RWKV_WKV6", 4, NEED_FRACTION, 0, 0},
    {"RWKV_WKV7", 1, NEED_FRACTION, 0, 0},
    {"GATED_LINEAR_ATTN", 3, NEED_FRACTION, 0, 0},
    {"SOLVE_TRI", 0, NEED_POSITIVE, 0, 0},
    {"ROPE", 2, NEED_POSITIVE, 0, 0},
    {"DIV", 1, NEED_POSITIVE, 0, 0},
    {"SQRT", 0, NEED_POSITIVE, 0, 0},
    {"LOG", 0, NEED_POSITIVE, 0, 0},
    {"OPT_STEP_ADAMW", 3, NEED_POSITIVE, 0, 0},
    {"OPT_STEP_ADAMW", 4, NEED_FRACTION, 0, 0},
};

static void require(const Model *model, Need *needs, const struct ggml_tensor *tensor, Need need)
{
    if (!tensor)
        return;
    Need *known = &needs[model->facts[model_id(model, tensor)].base];
    if (need.kind >= NEED_EXPERT && known->kind >= NEED_EXPERT)
        *known = (Need){need.kind > known->kind ? need.kind : known->kind,
                        need.size < known->size ? need.size : known->size};
    else if (need.kind > known->kind || (need.kind == known->kind && need.size > known->size))
        *known = need;
}

static void add_demands(const Model *model, Need *needs, const struct ggml_tensor *node,
                        int64_t positions)
{
    for (size_t i = 0; i < sizeof DEMANDS / sizeof *DEMANDS; i++) {
        const Demand *demand = &DEMANDS[i];
        if (!node_is(node, demand->op))
            continue;
        const int64_t size =
            demand->axis == NO_AXIS ? positions : node->src[demand->sized_by]->ne[demand->axis];
        require(model, needs, node->src[demand->operand], (Need){demand->kind, size});
    }
}

/* The most that a computed index can be, or NaN if that depends on a leaf's data. */
static double largest_index(const Model *model, const struct ggml_tensor *tensor, int depth)
{
    const struct ggml_tensor *node = &model->tensors[model->facts[model_id(model, tensor)].origin];
    if (depth == 0 || node->op == GGML_OP_NONE)
        return NAN;
    if (node_is(node, "ARGSORT TOP_K ARGMAX"))
        return (double)node->src[0]->ne[0] - 1;
    if (node_is(node, "ARANGE"))
        return node_param(node, 0) + (double)(node->ne[0] - 1) * node_param(node, 2);
    if (node_is(node, "FILL"))
        return node_param(node, 0);
    if (node_is(node, "SCALE"))
        return largest_index(model, node->src[0], depth - 1) * node_param(node, 0) +
               node_param(node, 1);
    if (node_is(node, "ADD"))
        return largest_index(model, node->src[0], depth - 1) +
               largest_index(model, node->src[1], depth - 1);
    return node_is(node, "CPY CONT DUP REPEAT GET_ROWS")
               ? largest_index(model, node->src[0], depth - 1)
               : NAN;
}

static Need index_up_to(double largest)
{
    return (Need){NEED_INDEX, largest >= 0 && largest < INT32_MAX ? (int64_t)largest + 1 : 1};
}

/* Some models compute an index, such as 2 * cell + head, in floats. */
static void pass_back_index(const Model *model, Need *needs, const struct ggml_tensor *node,
                            Need need)
{
    enum { DEPTH = 8 };
    const double largest = (double)need.size - 1;
    if (node_is(node, "SCALE")) {
        require(model, needs, node->src[0],
                index_up_to((largest - node_param(node, 1)) / node_param(node, 0)));
        return;
    }
    for (int i = 0; i < 2; i++) {
        const double other = largest_index(model, node->src[1 - i], DEPTH);
        const double sum = isnan(other) ? largest / 2 : largest - other;
        const double product = isnan(other) ? sqrt(largest) : largest / fmax(other, 1);
        require(model, needs, node->src[i], index_up_to(node_is(node, "ADD") ? sum : product));
    }
}

/* Asks of a node's operands what gives its result the data that later nodes need. */
static void pass_back(const Model *model, Need *needs, const struct ggml_tensor *node, Need need)
{
    const bool is_sign = need.kind == NEED_POSITIVE || need.kind == NEED_NEGATIVE;
    if (node_is(node, "CONCAT"))
        require(model, needs, node->src[1], need);
    if (need.kind >= NEED_EXPERT && node_is(node, "SCALE ADD MUL")) {
        pass_back_index(model, needs, node, need);
    } else if (node_is(node,
                       "CONCAT CPY CONT DUP REPEAT GET_ROWS SCALE CLAMP SQRT SUM_ROWS MEAN")) {
        require(model, needs, node->src[0], need);
    } else if (is_sign && node_is(node, "ADD MUL DIV")) {
        /* Of a negative product, the leaf is the negative factor. */
        const int carrier = node->src[1]->op == GGML_OP_NONE ? 1 : 0;
        const Need other = node_is(node, "ADD") ? need : (Need){NEED_POSITIVE, 0};
        require(model, needs, node->src[carrier], need);
        require(model, needs, node->src[1 - carrier], other);
    }
}

void find_needs(const Model *model, int64_t positions, Need *needs)
{
    for (solder_id id = model->count - 1; id >= 0; id--)
        if (model_computes(model, id)) {
            pass_back(model, needs, &model->tensors[id], needs[model->facts[id].base]);
            add_demands(model, needs, &model->tensors[id], positions);
        }
}
