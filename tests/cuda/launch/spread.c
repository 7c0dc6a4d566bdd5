/* How much shared memory launches ask for. These take the place of the CUDA calls, so no GPU is
 * needed. */
#include "runtime/device/cuda/program.h"
#include "tests/support/test.h"

#include <solder/cuda_layout.h>

enum { NEEDED = 1000, OVER_HALF = 120000, MOST_NODES = 8 };

static const uint32_t ONE[3] = {1, 1, 1};

/* The stream's captured launches. A node is the address of the bytes that it asked for. */
static size_t asked[MOST_NODES], launched;
static cudaGraphNode_t tail;

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args)
{
    (void)func, (void)args;
    asked[launched] = config->dynamicSmemBytes;
    tail = (cudaGraphNode_t)&asked[launched++];
    return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                     enum cudaStreamCaptureStatus *captureStatus_out,
                                     unsigned long long *id_out, cudaGraph_t *graph_out,
                                     const cudaGraphNode_t **dependencies_out,
                                     const cudaGraphEdgeData **edgeData_out,
                                     size_t *numDependencies_out)
{
    (void)stream, (void)graph_out, (void)edgeData_out;
    if (id_out)
        *id_out = 1;
    *captureStatus_out = cudaStreamCaptureStatusActive;
    *dependencies_out = &tail;
    *numDependencies_out = launched > 0;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
{
    (void)func;
    attr->ptxVersion = 90;
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *pType)
{
    (void)node;
    *pType = cudaGraphNodeTypeKernel;
    return cudaSuccess;
}

/* In `kinds`, s is a launch that is spread, and - is any other. The result has a letter for each: H
 * if it asked for over half, and n if for what it needs. */
static const char *launch_in_turn(const char *kinds, bool early)
{
    static char result[MOST_NODES + 1];
    solder_error error;
    solder_cuda_program program = {.launches_early = early};
    const solder_cuda_launch launch = {sizeof launch, .error = &error, .program = &program};
    for (launched = 0; *kinds; kinds++) {
        ck_assert(!(*kinds == 's'
                        ? solder_cuda_start_spread(&launch, NULL, ONE, ONE, NEEDED, OVER_HALF, NULL)
                        : solder_cuda_start_sharing(&launch, NULL, ONE, ONE, NEEDED, NULL)));
        const size_t bytes = asked[launched - 1];
        ck_assert(bytes == NEEDED || bytes == OVER_HALF);
        result[launched - 1] = bytes == NEEDED ? 'n' : 'H';
    }
    result[launched] = '\0';
    return result;
}

TEST(neighbors_never_both_ask_for_over_half_a_multiprocessor)
{
    ck_assert_str_eq(launch_in_turn("sssss", true), "HnHnH");
}
END_TEST

TEST(a_launch_after_any_other_kernel_asks_for_over_half)
{
    ck_assert_str_eq(launch_in_turn("s-sss-s", true), "HnHnHnH");
    ck_assert_str_eq(launch_in_turn("-ss--s", true), "nHnnnH");
}
END_TEST

TEST(without_early_launch_none_asks_for_more_than_it_needs)
{
    ck_assert_str_eq(launch_in_turn("ss-s", false), "nnnn");
}
END_TEST
