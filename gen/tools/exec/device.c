#include "gen/tools/exec/device.h"

#include "gen/tools/exec/cpu/kernels.h"
#include "gen/tools/exec/cuda/kernels.h"
#include "gen/tools/exec/interpreter/kernels.h"
#include "gen/tools/exec/vulkan/kernels.h"

const Device DEVICES[] = {
    {.name = "cpu", .plugin = CPU_PLUGIN, .add_kernels = add_cpu_kernels},
    {.name = "cuda",
     .plugin = "solder-exec-cuda.so",
     .unbuilt = "this solder was built without a CUDA toolkit; put nvcc on PATH, and run make",
     .processor = "the GPU",
     .add_kernels = add_cuda_kernels},
    {.name = "vulkan",
     .plugin = "solder-exec-vulkan.so",
     .unbuilt = "this solder was built without Vulkan; run make setup and make",
     .processor = "the Vulkan device",
     .add_kernels = add_vulkan_kernels},
    {.name = "interpreter",
     .plugin = CPU_PLUGIN,
     .add_kernels = add_interpreted_kernels,
     .is_slow = true},
    {0},
};
