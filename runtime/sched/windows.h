/* Where each binding of a plan lies, for whatever runs the plan. */
#ifndef SOLDER_SCHED_WINDOWS_H
#define SOLDER_SCHED_WINDOWS_H

#include "runtime/graph/plan.h"

#include <solder/kernel.h>

/* As solder_host describes them. */
typedef struct {
    char *arena;
    void *(*locate)(void *context, solder_id tensor);
    void *context;
} Storages;

typedef struct {
    solder_window *at; /* one for each of the plan's bindings */
    char **storages;   /* for each tensor: the storage that it owns, if a command binds that */
} Windows;

/* Refuses, by name, a binding that has no address. */
solder_status solder_windows_find(Windows *windows, const solder_plan *plan,
                                  const Storages *storages, Pool *pool, solder_error *error);

/* A tensor's first byte, or NULL if no command binds its storage. */
void *solder_windows_data(const Windows *windows, const solder_plan *plan, solder_id tensor);

#endif
