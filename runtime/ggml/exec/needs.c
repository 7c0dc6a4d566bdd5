#include "runtime/ggml/exec/needs.h"

/* Beyond this, the rounding of a rope's angles would pass for a fault. */
enum { POSITIONS = 128, NO_AXIS = -1 };

/* An op needs that kind of data in an operand. The size is an axis of another operand. */
typedef struct {
    enum ggml_op op;
    int operand;
    NeedKind kind;
    int sized_by, axis;
} Demand;

static const Demand DEMANDS[] = {
    {GGML_OP_GET_ROWS, 1, NEED_INDEX, 0, 1},
    {GGML_OP_SET_ROWS, 1, NEED_INDEX, 2, 1},
    {GGML_OP_ADD_ID, 2, NEED_INDEX, 1, 1},
    {GGML_OP_MUL_MAT_ID, 2, NEED_INDEX, 0, 2},
    {GGML_OP_SSM_SCAN, 6, NEED_INDEX, 0, 3},
    {GGML_OP_ROPE, 1, NEED_INDEX, 0, NO_AXIS},
    {GGML_OP_ROPE_BACK, 1, NEED_INDEX, 0, NO_AXIS},
    {GGML_OP_SOFT_MAX, 1, NEED_MASK, 0, 0},
    {GGML_OP_FLASH_ATTN_EXT, 3, NEED_MASK, 0, 0},
    {GGML_OP_MUL_MAT, 0, NEED_SMALL, 0, 0},
    {GGML_OP_MUL_MAT_ID, 0, NEED_SMALL, 0, 0},
    {GGML_OP_SSM_CONV, 1, NEED_SMALL, 1, 0},
    {GGML_OP_SSM_SCAN, 3, NEED_NEGATIVE, 0, 0},
    {GGML_OP_GATED_DELTA_NET, 1, NEED_SMALL, 1, 0},
    {GGML_OP_GATED_DELTA_NET, 3, NEED_NEGATIVE, 0, 0},
    {GGML_OP_GATED_DELTA_NET, 4, NEED_FRACTION, 0, 0},
    {GGML_OP_RWKV_WKV6, 4, NEED_FRACTION, 0, 0},
    {GGML_OP_RWKV_WKV7, 1, NEED_FRACTION, 0, 0},
    {GGML_OP_GATED_LINEAR_ATTN, 3, NEED_FRACTION, 0, 0},
    {GGML_OP_SOLVE_TRI, 0, NEED_POSITIVE, 0, 0},
    {GGML_OP_ROPE, 2, NEED_POSITIVE, 0, 0},
    {GGML_OP_DIV, 1, NEED_POSITIVE, 0, 0},
    {GGML_OP_SQRT, 0, NEED_POSITIVE, 0, 0},
    {GGML_OP_LOG, 0, NEED_POSITIVE, 0, 0},
    {GGML_OP_OPT_STEP_ADAMW, 3, NEED_POSITIVE, 0, 0},
    {GGML_OP_OPT_STEP_ADAMW, 4, NEED_FRACTION, 0, 0},
};

static void require(const Model *model, Need *needs, const struct ggml_tensor *tensor, Need need)
{
    if (!tensor)
        return;
    Need *known = &needs[model->facts[model_id(model, tensor)].base];
    const bool stricter =
        need.kind == NEED_INDEX ? need.size < known->size : need.size > known->size;
    if (need.kind > known->kind || (need.kind == known->kind && stricter))
        *known = need;
}

static void add_demands(const Model *model, Need *needs, const struct ggml_tensor *node)
{
    for (size_t i = 0; i < sizeof DEMANDS / sizeof *DEMANDS; i++) {
        const Demand *demand = &DEMANDS[i];
        if (demand->op != node->op)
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
    switch (node->op) {
    case GGML_OP_CONCAT:
        require(model, needs, node->src[1], need);
        /* fall through */
    case GGML_OP_CPY:
    case GGML_OP_CONT:
    case GGML_OP_DUP:
    case GGML_OP_REPEAT:
    case GGML_OP_GET_ROWS:
    case GGML_OP_SCALE:
    case GGML_OP_CLAMP:
    case GGML_OP_SQRT:
    case GGML_OP_SUM_ROWS:
    case GGML_OP_MEAN:
        require(model, needs, node->src[0], need);
        break;
    case GGML_OP_ADD:
    case GGML_OP_MUL:
    case GGML_OP_DIV:
        if (is_sign) {
            /* Of a negative product, the leaf is the negative factor. */
            const int carrier = node->src[1]->op == GGML_OP_NONE ? 1 : 0;
            const Need other = node->op == GGML_OP_ADD ? need : (Need){NEED_POSITIVE, 0};
            require(model, needs, node->src[carrier], need);
            require(model, needs, node->src[1 - carrier], other);
        }
        break;
    default:
        break;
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
