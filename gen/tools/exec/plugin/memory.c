#include "gen/tools/exec/plugin/memory.h"

#include "runtime/base/error.h"

#include <math.h>
#include <solder/memory.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GIB (1024.0 * 1024 * 1024)

/* The system limits how many regions a process has. */
enum { MOST_FENCES = 1 << 14 };

void memory_reserve(Memory *memory, char **place, int64_t bytes)
{
    if (!PUSH(memory->pool, &memory->reservations, (Reservation){place, bytes, NULL}))
        memory->exhausted = true;
}

/* The number after `label` at the start of a line, or infinity if there is none. */
static double read_limit(const char *path, const char *label)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return INFINITY;
    double limit = 0;
    for (char line[128]; limit <= 0 && fgets(line, sizeof line, file);)
        if (strncmp(line, label, strlen(label)) == 0)
            limit = strtod(line + strlen(label), NULL);
    fclose(file);
    return limit > 0 ? limit : INFINITY;
}

/* The system grants more than it has and kills the process later, so trying would not tell. */
static double spare_bytes(void)
{
    const double container = fmin(read_limit("/sys/fs/cgroup/memory.max", ""),
                                  read_limit("/sys/fs/cgroup/memory/memory.limit_in_bytes", ""));
    return 0.9 * fmin(container, 1024 * read_limit("/proc/meminfo", "MemAvailable:"));
}

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* A reservation's bytes end where a unit does, and its fence takes one unit more. */
static size_t unit_of(size_t index)
{
    return index < MOST_FENCES ? (size_t)sysconf(_SC_PAGESIZE) : SOLDER_ARENA_ALIGNMENT;
}

static void hand_out(Memory *memory, char *block)
{
    block += -(uintptr_t)block % unit_of(0);
    for (size_t i = 0; i < memory->reservations.count; i++) {
        Reservation *wanted = &memory->reservations.at[i];
        char *end = block + round_up((size_t)wanted->bytes, unit_of(i));
        *wanted->place = end - round_up((size_t)wanted->bytes, SOLDER_ARENA_ALIGNMENT);
        memory_poison(block, *wanted->place - block);
        memory_poison(*wanted->place + wanted->bytes, end - *wanted->place - wanted->bytes);
        if (i < MOST_FENCES && mprotect(end, unit_of(i), PROT_NONE) == 0)
            wanted->fence = end;
        block = end + unit_of(i);
    }
}

solder_status memory_allocate(Memory *memory, solder_error *error)
{
    if (memory->exhausted)
        return solder_fail_memory(error);

    double needed = (double)unit_of(0);
    for (size_t i = 0; i < memory->reservations.count; i++)
        needed += (double)memory->reservations.at[i].bytes + 2 * (double)unit_of(i);
    const double spare = needed > GIB / 64 ? spare_bytes() : needed; /* asking takes a while */
    if (needed > spare)
        return solder_fail(error, SOLDER_TOO_LARGE,
                           "the graph will not fit in memory: it needs %.1f GiB, and there are "
                           "%.1f GiB to spare",
                           needed / GIB, spare / GIB);

    char *block = solder_pool_alloc(memory->pool, 1, (size_t)needed);
    if (!block)
        return solder_fail_memory(error);
    hand_out(memory, block);
    return SOLDER_OK;
}

void memory_release(Memory *memory)
{
    for (size_t i = 0; i < memory->reservations.count; i++)
        if (memory->reservations.at[i].fence)
            mprotect(memory->reservations.at[i].fence, unit_of(i), PROT_READ | PROT_WRITE);
}

ExecBytes memory_with_slack(char *data, int64_t bytes)
{
    const size_t before = (uintptr_t)data % unit_of(0);
    return (ExecBytes){data - before, before + round_up((size_t)bytes, SOLDER_ARENA_ALIGNMENT)};
}

void memory_poison(char *data, int64_t bytes)
{
    memset(data, 0xff, (size_t)bytes);
}
