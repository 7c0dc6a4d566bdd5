/* The planner's own command, which writes a value again as q8_1. A warp takes a block of it. */
#include "rules/kernels/cuda/command.cuh"

namespace solder_library
{
namespace
{

enum { WARPS = 4 };

struct Encoding {
    Operand value;
    EncodedBlock *blocks;
    int32_t count, size[3]; /* of blocks: in all, and along the first three axes */
};

__global__ void encode_blocks(Encoding const __grid_constant__ work)
{
    solder_let_consumers_start();
    const int32_t block = blockIdx.x * WARPS + threadIdx.y;
    const int32_t row = block / work.size[0], plane = row / work.size[1];
    const bool has_block = block < work.count;
    const Cursor value = work.value.from(block % work.size[0] * WARP + threadIdx.x,
                                         row % work.size[1], has_block ? plane / work.size[2] : 0);
    solder_wait_for_producers();
    if (has_block)
        encode_block(work.blocks + block, value(0, plane % work.size[2]));
}

/* This kernel serves any rules, and their op table may number its types differently. */
bool has_type(const solder_call *call, const solder_window *window, const char *name)
{
    const solder_graph *graph = solder_plan_graph(solder_command_plan(call->command));
    return window->type == solder_dialect_find_type(solder_graph_dialect(graph), name);
}

} // namespace

void start_encode(Command &command)
{
    const solder_call *call = command.call;
    const solder_window *value = &call->windows[0], *encoded = &call->windows[1];
    const int64_t *ne = value->ne, count = window_count(value) / WARP;
    if (command.require(has_type(call, value, "f32") && has_type(call, encoded, "q8_1") &&
                            ne[0] % WARP == 0,
                        "it encodes only f32 as q8_1"))
        command.start(encode_blocks, divide_up(count, WARPS), WARPS, 1,
                      Encoding{command.operand(value, ne),
                               (EncodedBlock *)encoded->data,
                               (int32_t)count,
                               {(int32_t)(ne[0] / WARP), (int32_t)ne[1], (int32_t)ne[2]}});
}

} // namespace solder_library
