/* A spin lock, for critical sections of a few instructions. All zeros is an open one. */
#ifndef SOLDER_SCHED_LOCK_H
#define SOLDER_SCHED_LOCK_H

#include "runtime/sched/system.h"

#include <stdatomic.h>

typedef atomic_bool Lock;

static inline void lock_acquire(Lock *lock)
{
    while (atomic_exchange_explicit(lock, true, memory_order_acquire))
        solder_system_await_false(lock);
}

static inline void lock_release(Lock *lock)
{
    atomic_store_explicit(lock, false, memory_order_release);
}

#endif
