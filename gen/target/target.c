#include "gen/target/target.h"

#include "gen/target/c/files.h"
#include "gen/target/cuda/files.h"
#include "gen/target/vulkan/files.h"

const Target TARGETS[] = {
    {"cpu", true, write_c_files, NULL},
    {"cuda", false, write_cuda_files, NULL},
    {"vulkan", false, write_vulkan_files, write_vulkan_op_files},
    {NULL, false, NULL, NULL},
};
