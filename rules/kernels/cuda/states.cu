#include "rules/kernels/cuda/states.cuh"

#include <solder/cuda_layout.h>

namespace solder_library
{
namespace
{

struct Gather {
    States states;
    float *copies;
};

/* The kernel that follows reports a bad index. */
__global__ void gather_states(Gather const __grid_constant__ work)
{
    solder_let_consumers_start();
    solder_wait_for_producers();
    const int32_t i = (blockIdx.x * blockDim.y + threadIdx.y) * WARP + threadIdx.x;
    const float *old = work.states.old(threadIdx.z);
    if (old && i < work.states.floats)
        work.copies[(int32_t)threadIdx.z * work.states.floats + i] = old[i];
}

bool any_parts_may_collide(const States &states)
{
    const int64_t bytes = states.floats * (int64_t)sizeof(float);
    const int64_t apart = (intptr_t)states.cache - (intptr_t)states.table;
    return apart % bytes != 0 && apart < states.known * bytes && -apart < states.sequences * bytes;
}

void gather(Command &command, States &states)
{
    float *copies = command.temporary((size_t)states.sequences * (size_t)states.floats);
    const int64_t warps = warps_for_each(states.sequences, 8);
    command.start(gather_states, divide_up(states.floats, warps * WARP), warps, states.sequences,
                  Gather{states, copies});
    states.table = copies;
    states.are_gathered = true;
}

} // namespace

States open_states(Command &command, const solder_window *table, const solder_window *ids,
                   const solder_window *cache, int64_t sequences, int64_t floats)
{
    States states = {};
    states.table = (const float *)table->data;
    states.cache = (float *)cache->data;
    states.ids = ids ? (const int32_t *)ids->data : nullptr;
    states.sequences = (int32_t)sequences;
    states.known = (int32_t)(window_count(table) / floats);
    states.floats = (int32_t)floats;
    require_few_sequences(command, sequences);
    if (command.is_starting()) {
        states.fault = solder_cuda_fault(command.launch, &states.command);
        if (any_parts_may_collide(states))
            gather(command, states);
    }
    return states;
}

} // namespace solder_library
