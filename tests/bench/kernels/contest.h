/* One case at one size, ready to run in ggml and in Solder. */
#ifndef TESTS_BENCH_KERNELS_CONTEST_H
#define TESTS_BENCH_KERNELS_CONTEST_H

#include "tests/bench/kernels/cases.h"

typedef struct {
    double ggml, solder; /* seconds */
    double bytes;        /* that the kernel must read and write */
} Result;

/* Each ends the program if something fails, or if the two sides' results differ. */
Result run_contest(const Case *contest, int64_t rows, int threads);

/* The bytes that memcpy() reads and writes in a second, on blocks far larger than any cache. */
double copy_bandwidth(int threads);

#endif
