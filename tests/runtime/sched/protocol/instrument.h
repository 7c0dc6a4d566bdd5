/* Stands in for lock.h and the atomics, so that the explorer can switch threads at each of them. */
#ifndef SOLDER_SCHED_LOCK_H
#define SOLDER_SCHED_LOCK_H

#include "tests/runtime/sched/protocol/explorer.h"

typedef bool Lock, atomic_bool;
typedef unsigned atomic_uint;

#define atomic_load_explicit(object, order) (explorer_yield(NULL), explorer_saw(*(object)))
#define atomic_store_explicit(object, value, order) (explorer_yield(NULL), *(object) = (value))
#define atomic_fetch_sub_explicit(object, amount, order) \
    (explorer_yield(NULL), explorer_saw((*(object) -= (amount)) + (amount)))

/* Reports what the lock guards, since that is read with plain loads. */
static void saw_under(const Lock *lock);

static inline void lock_acquire(Lock *lock)
{
    explorer_yield(lock);
    *lock = true;
    saw_under(lock);
}

static inline void lock_release(Lock *lock)
{
    *lock = false;
    explorer_yield(NULL);
}

#endif
