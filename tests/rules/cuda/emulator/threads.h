/* Runs a kernel's threads as fibers, and watches their loads and stores. */
#ifndef TESTS_RULES_CUDA_EMULATOR_THREADS_H
#define TESTS_RULES_CUDA_EMULATOR_THREADS_H

#include <stddef.h>
#include <stdint.h>
#include <vector>

struct Region {
    const char *first;
    size_t bytes;
    bool is_writable;
};

struct Launch {
    void (*kernel)(const void *arguments);
    const void *arguments;
    const uint32_t *blocks, *threads;
    const std::vector<Region> *regions; /* all that it may touch, once it has waited */
    bool backward;                      /* the order of blocks, of warps and of a warp's threads */
};

/* A warp runs as far ahead of the others as barriers allow. For one caller at a time. It aborts,
 * with a message, if the kernel does what a GPU would not forgive. */
void run_threads(const Launch &given);

#endif
