#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#include "runtime/sched/system.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>

/* A lock that stays shut for this many turns has a holder that lost its core. */
enum { TURNS_BEFORE_YIELD = 128 };

size_t solder_system_cores(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

uint64_t solder_system_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

void solder_system_nap(uint64_t nanoseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)nanoseconds}, NULL);
}

void solder_system_relax(bool crowded)
{
    if (crowded)
        sched_yield();
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

void solder_system_await_false(const atomic_bool *flag)
{
    for (size_t turn = 0; atomic_load_explicit(flag, memory_order_relaxed); turn++)
        solder_system_relax(turn >= TURNS_BEFORE_YIELD);
}

void *solder_system_lines(Pool *pool, size_t count, size_t size)
{
    if (size > 0 && count > SIZE_MAX / 2 / size)
        return NULL;
    char *block = solder_pool_alloc(pool, count * size / CACHE_LINE + 2, CACHE_LINE);
    return block ? block + (CACHE_LINE - (uintptr_t)block % CACHE_LINE) % CACHE_LINE : NULL;
}
