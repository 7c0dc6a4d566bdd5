/* Written by `solder gen`. Edit the rules, not this file. */

#include "example.h"

const solder_cpu_kernel example_cpu_kernels[] = {
    {NULL, NULL, NULL, NULL},
};
