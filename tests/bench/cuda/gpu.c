#include "tests/bench/cuda/gpu.h"

#include "gen/tools/compile/plugin/cuda/specializer.h"

#include <solder/memory.h>
#include <solder/verify.h>
#include <stdlib.h>

void check_cuda(cudaError_t code)
{
    need(code == cudaSuccess, cudaGetErrorString(code));
}

const solder_provider *library_specializer(void)
{
    static Arena arena = {.exhausted = abort};
    static const solder_provider *provider;
    if (!provider)
        provider = solder_cuda_specializer(&arena, library_kernels(&arena));
    return provider;
}

Contender prepare_contender(const solder_graph *graph, const solder_plan_options *options,
                            const solder_cuda_host *host)
{
    Contender contender = {0};
    solder_planner *planner;
    check(solder_planner_create(&fusion_rules, NULL, &planner, &error));
    check(solder_cuda_plan(planner, graph, options, host, &contender.plan, &error));
    check(solder_plan_assign_memory(contender.plan, &error));
    check(solder_verify(contender.plan, NULL, NULL, &error));
    check(solder_cuda_prepare(contender.plan, host, &contender.program, &error));
    solder_planner_destroy(planner);
    return contender;
}

void destroy_contender(Contender *contender)
{
    solder_cuda_destroy(contender->program);
    solder_plan_destroy(contender->plan);
}

/* One replay goes first, so that the GPU is busy while the others are submitted. */
float time_replays(solder_cuda_program *program)
{
    cudaEvent_t start, end;
    float milliseconds = 0;
    check_cuda(cudaEventCreate(&start));
    check_cuda(cudaEventCreate(&end));
    check(solder_cuda_submit(program, NULL, &error));
    check_cuda(cudaEventRecord(start, NULL));
    for (int i = 0; i < REPLAYS; i++)
        check(solder_cuda_submit(program, NULL, &error));
    check_cuda(cudaEventRecord(end, NULL));
    check(solder_cuda_wait(program, NULL, &error));
    check_cuda(cudaEventElapsedTime(&milliseconds, start, end));
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    return milliseconds * 1000 / REPLAYS;
}
