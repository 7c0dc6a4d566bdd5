/* Tensor data, asked for first and allocated later, so that too much is refused as a whole. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_MEMORY_H
#define GEN_TOOLS_EXEC_PLUGIN_MEMORY_H

#include "gen/tools/exec/plugin/exec.h"
#include "runtime/base/pool.h"

typedef struct {
    char **place;
    int64_t bytes;
    char *fence; /* the page after it, if that is protected */
} Reservation;

/* Zero it and set `pool`. */
typedef struct {
    Pool *pool;
    VECTOR(Reservation) reservations;
    bool exhausted;
} Memory;

/* `*place` is set by memory_allocate(), aligned for any kernel. Going more than that
 * alignment past the end is a crash, so it cannot spoil another tensor unseen. The slack around
 * it is poisoned. */
void memory_reserve(Memory *memory, char **place, int64_t bytes);

/* Returns SOLDER_TOO_LARGE, with both sizes, if the system has less to spare than was reserved. */
solder_status memory_allocate(Memory *memory, solder_error *error);

/* Call it before releasing the pool. */
void memory_release(Memory *memory);

/* A reservation, with the bytes around it that no fence protects. */
ExecBytes memory_with_slack(char *data, int64_t bytes);

/* Marks bytes as not written yet: as any float they are NaN. */
void memory_poison(char *data, int64_t bytes);

#endif
