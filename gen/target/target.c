#include "gen/target/target.h"

#include "gen/target/c/files.h"
#include "gen/target/cuda/files.h"

const Target TARGETS[] = {
    {"cpu", true, write_c_files},
    {"cuda", false, write_cuda_files},
    {NULL, false, NULL},
};
