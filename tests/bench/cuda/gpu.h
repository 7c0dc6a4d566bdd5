/* What the benchmarks for CUDA share. Any fault ends the program with a message. */
#ifndef TESTS_BENCH_CUDA_GPU_H
#define TESTS_BENCH_CUDA_GPU_H

#include "tests/bench/gpu/common.h"

#include <cuda_runtime_api.h>
#include <solder/cuda.h>

void check_cuda(cudaError_t code);

/* Specializes the kernels of the folder `rules`, which must be those that are linked. */
const solder_provider *library_specializer(void);

/* One way to run a graph. */
typedef struct {
    solder_plan *plan;
    solder_cuda_program *program;
    float microseconds[ROUNDS];
} Contender;

Contender prepare_contender(const solder_graph *graph, const solder_plan_options *options,
                            const solder_cuda_host *host);
void destroy_contender(Contender *contender);

/* The microseconds of one replay, as a mean over REPLAYS. */
float time_replays(solder_cuda_program *program);

#endif
