#include "runtime/ggml/exec/needs.h"

/* Beyond this, the rounding of a rope's angles would pass for a fault. */
enum { POSITIONS = 128, NO_AXIS = -1 };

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

static void add_demands(const Model *model, Need *needs, const struct ggml_tensor *node)
{
    for (size_t i = 0; i < sizeof DEMANDS / sizeof *DEMANDS; i++) {
        const Demand *demand = &DEMANDS[i];
        if (!node_is(node, demand->op))
            continue;
        const int64_t size =
            demand->axis == NO_AXIS ? POSITIONS : node->src[demand->sized_by]->ne[demand->axis];
        require(model, needs, node->src[demand->operand], (Need){demand->kind, size});
    }
}

/* Asks of a node's operands what gives its result the data that later nodes need. */
static void pass_back(const Model *model, Need *needs, const struct ggml_tensor *node, Need need)
{
    const bool is_sign = need.kind == NEED_POSITIVE || need.kind == NEED_NEGATIVE;
    if (node_is(node, "CONCAT"))
        require(model, needs, node->src[1], need);
    if (node_is(node, "CONCAT CPY CONT DUP REPEAT GET_ROWS SCALE CLAMP SQRT SUM_ROWS MEAN")) {
        require(model, needs, node->src[0], need);
    } else if (is_sign && node_is(node, "ADD MUL DIV")) {
        /* Of a negative product, the leaf is the negative factor. */
        const int carrier = node->src[1]->op == GGML_OP_NONE ? 1 : 0;
        const Need other = node_is(node, "ADD") ? need : (Need){NEED_POSITIVE, 0};
        require(model, needs, node->src[carrier], need);
        require(model, needs, node->src[1 - carrier], other);
    }
}

void find_needs(const Model *model, Need *needs)
{
    for (solder_id id = model->count - 1; id >= 0; id--)
        if (model_computes(model, id)) {
            pass_back(model, needs, &model->tensors[id], needs[model->facts[id].base]);
            add_demands(model, needs, &model->tensors[id]);
        }
}
