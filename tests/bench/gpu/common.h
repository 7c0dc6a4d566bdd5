/* What the benchmarks on any GPU share. Any fault ends the program with a message. */
#ifndef TESTS_BENCH_GPU_COMMON_H
#define TESTS_BENCH_GPU_COMMON_H

#include "gen/generate.h"

#include <solder/planner.h>

enum { ROUNDS = 15, REPLAYS = 10 };

extern const solder_rules fusion_rules;
extern solder_error error;

void need(bool fine, const char *otherwise);
void check(solder_status status);

/* Those of the folder `rules`, which must be the rules that are linked. */
const KernelList *library_kernels(Arena *arena);

/* Of ROUNDS times, which it sorts. */
float median(float *microseconds);

#endif
