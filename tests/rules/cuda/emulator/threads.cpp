#include "tests/rules/cuda/emulator/threads.h"

#include "tests/rules/cuda/emulator/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

Index threadIdx, blockIdx, blockDim, gridDim;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): not our names */
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];

namespace
{

enum { WARP = 32, MOST_THREADS = 1024, STACK_BYTES = 32 << 10, MOST_ARGUMENT_BYTES = 4096 };

enum State { UNMADE, AT_EXCHANGE, AT_BARRIER, DONE };

/* swapcontext() makes a system call, so it only starts a fiber, which then serves every block. */
struct Thread {
    State state;
    bool has_waited;
    uint32_t offer;
    void *resume[5];
};

const Launch *launch;
Thread threads[MOST_THREADS], *current;
char stacks[MOST_THREADS][STACK_BYTES];
void *scheduler[5];
uint32_t exchanged[WARP];
bool barrier_result;

void require(bool holds, const char *fault)
{
    if (holds)
        return;
    fprintf(stderr, "thread (%u, %u, %u) of block %u %s\n", threadIdx.x, threadIdx.y, threadIdx.z,
            blockIdx.x, fault);
    abort();
}

__attribute__((noinline)) void jump(void **to)
{
    __builtin_longjmp(to, 1);
}

__attribute__((noinline)) void pause_at(State state, uint32_t offer)
{
    current->state = state;
    current->offer = offer;
    if (__builtin_setjmp(current->resume) == 0)
        jump(scheduler);
}

void serve_blocks()
{
    for (;;) {
        launch->kernel(launch->arguments);
        require(current->has_waited, "ends without waiting for its producers");
        pause_at(DONE, 0);
    }
}

__attribute__((noinline)) void start_fiber(char *stack)
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stack, 0, STACK_BYTES};
    makecontext(&context, serve_blocks, 0);
    setcontext(&context);
}

__attribute__((noinline)) void resume(uint32_t number)
{
    threadIdx = {number % WARP, number / WARP % blockDim.y, number / WARP / blockDim.y};
    current = &threads[number];
    if (__builtin_setjmp(scheduler) == 0) {
        if (current->state == UNMADE)
            start_fiber(stacks[current - threads]);
        jump(current->resume);
    }
    current = nullptr;
}

uint32_t in_turn(uint32_t i, uint32_t count)
{
    return launch->backward ? count - 1 - i : i;
}

/* Returns AT_BARRIER or DONE. */
State run_warp(uint32_t first)
{
    for (;;) {
        for (uint32_t i = 0; i < WARP; i++)
            resume(first + in_turn(i, WARP));
        for (uint32_t i = 0; i < WARP; i++) {
            require(threads[first + i].state == threads[first].state, "parts from its warp");
            exchanged[i] = threads[first + i].offer;
        }
        if (threads[first].state != AT_EXCHANGE)
            return threads[first].state;
    }
}

void run_block(uint32_t warps)
{
    for (uint32_t i = 0; i < warps * WARP; i++)
        threads[i].has_waited = false;
    for (uint32_t waiting = warps; waiting > 0;) {
        waiting = 0;
        for (uint32_t i = 0; i < warps; i++)
            waiting += run_warp(in_turn(i, warps) * WARP) == AT_BARRIER;
        require(waiting == 0 || waiting == warps, "misses a barrier");
        barrier_result = false;
        for (uint32_t i = 0; i < warps * WARP; i++)
            barrier_result |= threads[i].offer != 0;
    }
}

float reduce(float value, int32_t width, float (*combine)(float, float))
{
    require(width > 0 && WARP % width == 0, "reduces over teams that do not divide a warp");
    pause_at(AT_EXCHANGE, __float_as_uint(value));
    float all[WARP];
    memcpy(all, exchanged + (threadIdx.x - threadIdx.x % (uint32_t)width),
           (size_t)width * sizeof *all);
    for (int step = width / 2; step > 0; step /= 2)
        for (int i = 0; i < step; i++)
            all[i] = combine(all[i], all[i + step]);
    return all[0];
}

bool is_within(const char *address, size_t bytes, const void *first, size_t size)
{
    return (uintptr_t)address - (uintptr_t)first < size &&
           (uintptr_t)address + bytes - (uintptr_t)first <= size;
}

/* The stacks and shared memory are in this module's image. Other threads of the process may be in
 * the kernels' host code, which is told apart by its stack. */
void check_access(const char *address, size_t bytes, bool writes)
{
    if (!is_within((const char *)__builtin_frame_address(0), 1, stacks, sizeof stacks) ||
        is_within(address, bytes, __ehdr_start, (uintptr_t)_end - (uintptr_t)__ehdr_start) ||
        is_within(address, bytes, launch->arguments, MOST_ARGUMENT_BYTES))
        return;
    require(current->has_waited, "touches memory before it waits for its producers");
    for (const Region &region : *launch->regions)
        if (is_within(address, bytes, region.first, region.bytes) &&
            (region.is_writable || !writes))
            return;
    require(false, writes ? "writes where it may not" : "reads where it may not");
}

} // namespace

void run_threads(const Launch &given)
{
    launch = &given;
    gridDim = {given.blocks[0], given.blocks[1], given.blocks[2]};
    blockDim = {given.threads[0], given.threads[1], given.threads[2]};
    const uint32_t warps = blockDim.y * blockDim.z;
    require(blockDim.x == WARP && warps > 0 && warps * WARP <= MOST_THREADS && gridDim.x > 0 &&
                gridDim.y * gridDim.z == 1,
            "is of a launch of the wrong shape");
    for (uint32_t i = 0; i < gridDim.x; i++) {
        blockIdx.x = in_turn(i, gridDim.x);
        run_block(warps);
    }
    launch = nullptr;
}

void solder_wait_for_producers()
{
    current->has_waited = true;
}

int __syncthreads_or(int predicate)
{
    pause_at(AT_BARRIER, predicate != 0);
    return barrier_result;
}

uint32_t __shfl_xor_sync(uint32_t /* mask */, uint32_t value, int step)
{
    pause_at(AT_EXCHANGE, value);
    return exchanged[threadIdx.x ^ (uint32_t)step];
}

float solder_subgroup_sum(float value, int32_t width)
{
    return reduce(value, width, [](float a, float b) { return a + b; });
}

float solder_subgroup_peak(float value, int32_t width)
{
    return reduce(value, width, fmaxf);
}

/* The kernels are compiled as for ThreadSanitizer, which has them report each access here. */
/* NOLINTBEGIN(clang-diagnostic-missing-prototypes): only the compiler calls them */
#define WATCH(bytes)                                         \
    extern "C" void __tsan_read##bytes(const char *address)  \
    {                                                        \
        check_access(address, bytes, false);                 \
    }                                                        \
    extern "C" void __tsan_write##bytes(const char *address) \
    {                                                        \
        check_access(address, bytes, true);                  \
    }
WATCH(1)
WATCH(2)
WATCH(4)
WATCH(8)
WATCH(16)

extern "C" void __tsan_read_range(const char *address, size_t bytes)
{
    check_access(address, bytes, false);
}

extern "C" void __tsan_write_range(const char *address, size_t bytes)
{
    check_access(address, bytes, true);
}

extern "C" void __tsan_init()
{
}

extern "C" void __tsan_func_entry(void * /* caller */)
{
}

extern "C" void __tsan_func_exit()
{
}
/* NOLINTEND(clang-diagnostic-missing-prototypes) */
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
