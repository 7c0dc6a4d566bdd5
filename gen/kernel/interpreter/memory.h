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
} Accessor;

/* The last accesses to one location. A time of 0 means never. */
typedef struct {
    uint32_t written_at, read_at;
    uint16_t writer, reader;
    bool many_readers; /* at `read_at` */
    bool read_by_other_group;
} History;

/* Adds an access. Returns NULL, or with what it races. Two accesses by different threads race if one
 * is a write and no barrier lies between them, so the answer does not depend on their order. */
const char *history_add(History *history, Accessor accessor, bool writes);

/* Elements of a tensor, or scratch memory. */
typedef struct {
    const char *name;
    char *data;
    int64_t element_bytes, ne[4], nb[4];
    bool is_written;
    bool starts_blank; /* it must be written before it is read */
    bool allows_races;
} MemoryRegion;

typedef struct GlobalMemory GlobalMemory;

/* Regions may overlap. Returns NULL if memory runs out. */
GlobalMemory *memory_open(Arena *arena, const MemoryRegion *regions, size_t count);
void memory_close(GlobalMemory *memory);

/* Checks and records an access to so many bytes, `offset` from the start of a buffer. Returns NULL,
 * or what is wrong with it. */
const char *memory_touch(GlobalMemory *memory, const char *buffer, int64_t offset, int64_t bytes,
                         Accessor accessor, bool writes);

#endif
