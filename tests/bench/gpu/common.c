#include "tests/bench/gpu/common.h"

#include <stdio.h>
#include <stdlib.h>

solder_error error;

void need(bool fine, const char *otherwise)
{
    if (!fine) {
        fprintf(stderr, "%s\n", otherwise);
        exit(1);
    }
}

void check(solder_status status)
{
    need(status == SOLDER_OK, error.message);
}

const KernelList *library_kernels(Arena *arena)
{
    const char *folder = "rules";
    Diagnostics diagnostics = {.arena = arena};
    const Library *library = load_library(&diagnostics, &(PathList){&folder, 1}, &(PathList){0});
    const Generated *rules =
        library ? generate(&diagnostics, library, &(GenerateOptions){0}) : NULL;
    need(rules, "cannot read the folder 'rules'");
    return &rules->kernel_irs;
}

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

float median(float *microseconds)
{
    qsort(microseconds, ROUNDS, sizeof *microseconds, by_value);
    return microseconds[ROUNDS / 2];
}
