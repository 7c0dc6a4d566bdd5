#include "gen/tools/exec/plugin/cpu/unfused.h"

enum { ROWS_TOGETHER = 16, WORTH_A_BLOCK = 1 << 16 /* multiplications */ };

size_t unfused_split(const struct ggml_tensor *node, size_t workers)
{
    const bool has_hint = node->op_params[1] != 0; /* about the matrix as a whole */
    if (!node_is_matmul(node) || has_hint)
        return 1;
    const size_t by_rows = (size_t)node->ne[0] / ROWS_TOGETHER;
    const size_t by_work =
        (size_t)ggml_nelements(node) * (size_t)node->src[0]->ne[0] / WORTH_A_BLOCK;
    const size_t most = by_rows < by_work ? by_rows : by_work;
    return most < 1 ? 1 : most < workers ? most : workers;
}

static int64_t first_row(int64_t rows, size_t block, size_t blocks)
{
    const int64_t share = rows / ROWS_TOGETHER * (int64_t)block / (int64_t)blocks;
    return block == blocks ? rows : share * ROWS_TOGETHER;
}

static void narrow_product(struct ggml_tensor *product, size_t block, size_t blocks)
{
    struct ggml_tensor *weights = product->src[0];
    const int64_t first = first_row(product->ne[0], block, blocks);
    product->ne[0] = weights->ne[1] = first_row(product->ne[0], block + 1, blocks) - first;
    product->data = (char *)product->data + (size_t)first * product->nb[0];
    weights->data = (char *)weights->data + (size_t)first * weights->nb[1];
}

bool unfused_run(Engine *engine, const Model *model, const solder_program *program, solder_id node,
                 size_t block, size_t blocks)
{
    struct ggml_tensor result = model->tensors[node], operands[GGML_MAX_SRC];
    result.data = solder_program_data(program, node);
    for (size_t i = 0; i < GGML_MAX_SRC; i++)
        if (result.src[i]) {
            operands[i] = *result.src[i];
            operands[i].data = solder_program_data(program, model_id(model, result.src[i]));
            result.src[i] = &operands[i];
        }
    if (blocks > 1)
        narrow_product(&result, block, blocks);
    return engine_run_node(engine, &result, 1);
}
