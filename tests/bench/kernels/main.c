/* The library's generated kernels against ggml with its defaults, and against memcpy(). */
#include "tests/bench/kernels/contest.h"

#include <ggml-cpu.h>
#include <math.h>
#include <solder/width.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int64_t row_counts[] = {1, 16, 256, 8192};
enum { SIZES = sizeof row_counts / sizeof *row_counts };

typedef struct {
    bool compares; /* ggml uses this CPU's vectors, so a ratio means something */
    double log_sum, worst, least_share;
    int count;
} Score;

static bool is_chosen(const Case *contest, char **names)
{
    for (char **name = names; *name; name++)
        if (strcmp(*name, contest->name) == 0)
            return true;
    return !*names;
}

static void measure(const Case *contest, int threads, Score *score)
{
    for (size_t i = 0; i < SIZES; i++) {
        const Result result = run_contest(contest, row_counts[i], threads);
        const double ratio = result.ggml / result.solder;
        printf("%-14s %5d %11.2f %11.2f", contest->name, (int)row_counts[i], 1e6 * result.ggml,
               1e6 * result.solder);
        if (score->compares)
            printf(" %6.2f", ratio);
        if (i + 1 == SIZES) {
            const double bandwidth = copy_bandwidth(threads); /* afresh, since it drifts */
            const double share = result.bytes / result.solder / bandwidth;
            printf(" %*.1f %7.0f%%", score->compares ? 10 : 17, 1e-9 * bandwidth, 100 * share);
            score->least_share = fmin(score->least_share, share);
        }
        printf("\n");
        score->log_sum += log(ratio);
        score->worst = fmin(score->worst, ratio);
        score->count++;
    }
}

static void measure_all(char **names, int threads, Score *score)
{
    printf("\n%d thread%s, %d lanes\n", threads, threads > 1 ? "s" : "", solder_widest_lanes());
    printf("%-14s %5s %11s %11s %6s %10s %8s\n", "case", "rows", "ggml us", "Solder us", "ratio",
           "copy GB/s", "of copy");
    for (const Case *contest = cases; contest->name; contest++)
        if (is_chosen(contest, names))
            measure(contest, threads, score);
}

/* kernels THREADS [CASE...], where 0 threads means one for each core, up to 8. */
int main(int argc, char **argv)
{
    ggml_cpu_init();
    const long cores = sysconf(_SC_NPROCESSORS_ONLN),
               asked = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    const int threads = (int)(asked > 0 && asked <= cores ? asked : cores < 8 ? cores : 8);
    char **names = argv + (argc > 1 ? 2 : 1);
    Score score = {.compares = solder_widest_lanes() == 4 || ggml_cpu_has_avx2(),
                   .worst = INFINITY,
                   .least_share = INFINITY};
    measure_all(names, 1, &score);
    if (threads > 1)
        measure_all(names, threads, &score);
    if (score.count == 0) {
        fprintf(stderr, "kernels: no case has such a name\n");
        return 2;
    }

    printf("\nOn large rows, the least share of copy bandwidth is %.0f%%.\n",
           100 * score.least_share);
    if (!score.compares) {
        printf(
            "kernels: no ratio, since this ggml lacks AVX2; name a native build in GGML_PREFIX\n");
        return 0;
    }
    printf("The geometric mean is %.2f; the ratio is the worst row.\n",
           exp(score.log_sum / score.count));
    printf("kernels: ratio %.2f\n", score.worst);
    return 0;
}
