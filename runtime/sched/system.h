/* What the scheduler asks of the machine. */
#ifndef SOLDER_SCHED_SYSTEM_H
#define SOLDER_SCHED_SYSTEM_H

#include "runtime/base/pool.h"

#include <stdatomic.h>

enum { CACHE_LINE = 64 };

/* How many cores this process may use; at least 1. */
size_t solder_system_cores(void);

/* Nanoseconds on a clock that never goes back. */
uint64_t solder_system_now(void);

static inline double solder_system_seconds(void)
{
    return (double)solder_system_now() * 1e-9;
}

/* Gives up the core for at least so many nanoseconds, less than a second. */
void solder_system_nap(uint64_t nanoseconds);

/* One turn of a spinning loop. `crowded` offers the core to another thread. */
void solder_system_relax(bool crowded);

/* Spins, and soon yields, until it has seen the flag false. */
void solder_system_await_false(const atomic_bool *flag);

/* Returns count * size bytes of the pool's that share no cache line with any others, or NULL. */
void *solder_system_lines(Pool *pool, size_t count, size_t size);

#endif
