/* The memory that an interpreted kernel may touch, and the history that shows a race in it. */
#ifndef GEN_KERNEL_INTERPRETER_MEMORY_H
#define GEN_KERNEL_INTERPRETER_MEMORY_H

#include "grammar/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* Time goes on by one at each barrier and each new workgroup, and starts at 1. */
typedef struct {
    uint32_t now, group_start;
    uint32_t thread; /* in the workgroup */
    bool has_waited;
} Accessor;

/* The last accesses to one location. A time of 0 means never. */
typedef struct {
    uint32_t written_at, read_at;
    uint16_t writer, reader;
    bool many_readers; /* at `read_at` */
    bool read_by_other_group;
    bool is_filled; /* by an earlier launch */
} History;

/* Adds an access. Returns NULL, or with what it races. Two accesses by different threads race if
 * one is a write and no barrier lies between them, so the answer does not depend on their order. */
const char *history_add(History *history, Accessor accessor, bool writes);

/* Elements of a tensor, or scratch memory. */
typedef struct {
    const char *name;
    char *data;
    int64_t element_bytes, ne[4], nb[4];
    bool is_written;
    bool starts_blank; /* it must be written before it is read */
    bool allows_races;
    bool is_constant; /* no kernel writes it, so it may be read before the wait */
    bool is_shared;   /* each workgroup has its own */
} MemoryRegion;

typedef struct GlobalMemory GlobalMemory;

/* Regions may overlap. Returns NULL if memory runs out. */
GlobalMemory *memory_open(Arena *arena, const MemoryRegion *regions, size_t count);
void memory_close(GlobalMemory *memory);

/* After it, no access races with any before. */
void memory_end_launch(GlobalMemory *memory);

/* Forgets what so many bytes hold; or with `at` above 0, takes them to be written at that time. */
void memory_reset(GlobalMemory *memory, const char *start, int64_t bytes, uint32_t at);

/* Checks and records an access to so many bytes, `offset` from the start of a buffer, which must be
 * aligned to its size, or to 16 if that is less. Returns NULL, or what is wrong with it. */
const char *memory_touch(GlobalMemory *memory, const char *buffer, int64_t offset, int64_t bytes,
                         Accessor accessor, bool writes);

#endif
