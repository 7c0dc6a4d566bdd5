#include "runtime/device/cuda/product.h"

#include <solder/cuda_walk.cuh>

struct convert_ports {
    solder_tensor_port<SOLDER_F32, SOLDER_F16, SOLDER_BF16> from, to;
};

template <class Walk>
static SOLDER_KERNEL void convert(const __grid_constant__ solder_cuda_grid grid,
                                  const __grid_constant__ convert_ports in)
{
    Walk walk(grid);
    const auto from = walk.open(in.from);
    const auto to = walk.aim(in.to);
    for (bool more = walk.start(); more; more = walk.next())
        walk.store(walk.load(from), to);
}

solder_status solder_cuda_convert(const solder_cuda_launch *launch, const solder_array *from,
                                  const solder_array *to)
{
    static const void *const kernels[] = SOLDER_ELEMENT_WALKS(convert);
    solder_port source, target;
    solder_open(&source, from, NULL, from, "0123");
    solder_open(&target, to, NULL, to, "0123");
    convert_ports in;
    const solder_cuda_use uses[] = {{&source, &in.from, NULL, 1, SOLDER_EACH_ELEMENT},
                                    {&target, &in.to, NULL, 1, SOLDER_EACH_ELEMENT}};
    return solder_cuda_start_walk(launch, {kernels, {solder_array_count(from), 0}, uses, 2, 0},
                                  &in);
}
