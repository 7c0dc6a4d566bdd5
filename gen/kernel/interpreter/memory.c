#include "gen/kernel/interpreter/memory.h"

#include <inttypes.h>
#include <stdlib.h>

enum { GRANULE = 2 }; /* the bytes of the smallest element */

typedef struct {
    MemoryRegion region; /* its axes are sorted by stride */
    uintptr_t start, end;
    bool is_nested;   /* each stride clears the axes below, so an offset tells its element */
    History *history; /* by granule, if it is written and is the first to cover them */
} Span;

struct GlobalMemory {
    Arena *arena;
    Span *spans;
    size_t count;
};

const char *history_add(History *h, Accessor a, bool writes)
{
    if (h->written_at && h->written_at < a.group_start)
        return "a write by another workgroup";
    if (h->written_at == a.now && h->writer != a.thread)
        return "a write by another thread";
    h->read_by_other_group |= h->read_at && h->read_at < a.group_start;
    const bool read_by_others = h->read_at == a.now && (h->many_readers || h->reader != a.thread);
    if (!writes) {
        h->many_readers = read_by_others;
        h->read_at = a.now;
        h->reader = (uint16_t)a.thread;
        return NULL;
    }
    h->written_at = a.now;
    h->writer = (uint16_t)a.thread;
    if (h->read_by_other_group)
        return "a read by another workgroup";
    return read_by_others ? "a read by another thread" : NULL;
}

/* ---- Regions ---- */

static void sort_axes(MemoryRegion *r)
{
    for (int i = 1; i < 4; i++)
        for (int k = i; k > 0 && r->nb[k] < r->nb[k - 1]; k--) {
            const int64_t ne = r->ne[k], nb = r->nb[k];
            r->ne[k] = r->ne[k - 1];
            r->nb[k] = r->nb[k - 1];
            r->ne[k - 1] = ne;
            r->nb[k - 1] = nb;
        }
}

static Span span_of(MemoryRegion region)
{
    sort_axes(&region);
    Span span = {region, (uintptr_t)region.data, (uintptr_t)region.data, true, NULL};
    int64_t bytes = region.element_bytes;
    for (int axis = 0; axis < 4; axis++) {
        if (region.ne[axis] == 0)
            return span;
        span.is_nested &= region.ne[axis] == 1 || region.nb[axis] >= bytes;
        bytes += (region.ne[axis] - 1) * region.nb[axis];
    }
    span.end += (uintptr_t)bytes;
    return span;
}

GlobalMemory *memory_open(Arena *arena, const MemoryRegion *regions, size_t count)
{
    GlobalMemory *memory = NEW(arena, GlobalMemory);
    *memory = (GlobalMemory){arena, arena_alloc(arena, count, sizeof(Span)), count};
    for (size_t i = 0; i < count; i++) {
        Span *span = &memory->spans[i];
        *span = span_of(regions[i]);
        if (!regions[i].is_written || regions[i].allows_races)
            continue;
        span->history = calloc((span->end - span->start) / GRANULE + 1, sizeof(History));
        if (!span->history) {
            memory_close(memory);
            return NULL;
        }
    }
    return memory;
}

void memory_close(GlobalMemory *memory)
{
    for (size_t i = 0; i < memory->count; i++)
        free(memory->spans[i].history);
}

static bool covers(const Span *span, uintptr_t address)
{
    return address >= span->start && address < span->end;
}

static bool holds_element(const Span *span, uintptr_t address)
{
    if (!covers(span, address))
        return false;
    const MemoryRegion *r = &span->region;
    int64_t rest = (int64_t)(address - span->start);
    for (int axis = 3; axis >= 0 && span->is_nested; axis--) {
        if (r->ne[axis] == 1)
            continue;
        if (rest / r->nb[axis] >= r->ne[axis])
            return false;
        rest %= r->nb[axis];
    }
    return !span->is_nested || rest < r->element_bytes;
}

static bool permits(const Span *span, uintptr_t first, int64_t bytes, bool writes)
{
    for (int64_t done = 0; done < bytes; done += GRANULE)
        if (!holds_element(span, first + (uintptr_t)done))
            return false;
    return covers(span, first + (uintptr_t)bytes - 1) && (span->region.is_written || !writes);
}

/* ---- Accesses ---- */

static const char *record(GlobalMemory *memory, uintptr_t address, Accessor accessor, bool writes)
{
    for (const Span *span = memory->spans; span < memory->spans + memory->count; span++) {
        if (!span->history || !covers(span, address))
            continue;
        History *history = &span->history[(address - span->start) / GRANULE];
        const uintptr_t byte = address - span->start;
        if (span->region.starts_blank && !writes && !history->written_at && !history->is_filled)
            return arena_format(memory->arena, "an uninitialized read of %s, at byte %" PRIuPTR,
                                span->region.name, byte);
        const char *rival = history_add(history, accessor, writes);
        return rival ? arena_format(memory->arena, "a race on %s, at byte %" PRIuPTR ", with %s",
                                    span->region.name, byte, rival)
                     : NULL;
    }
    return NULL;
}

void memory_end_launch(GlobalMemory *memory)
{
    for (const Span *span = memory->spans; span < memory->spans + memory->count; span++)
        for (size_t i = 0; span->history && i <= (span->end - span->start) / GRANULE; i++) {
            History *history = &span->history[i];
            if (history->written_at || history->read_at)
                *history = (History){.is_filled = history->is_filled || history->written_at};
        }
}

void memory_reset(GlobalMemory *memory, const char *start, int64_t bytes, uint32_t at)
{
    for (const Span *span = memory->spans; span < memory->spans + memory->count; span++)
        for (int64_t done = 0; span->history && covers(span, (uintptr_t)start) && done < bytes;
             done += GRANULE)
            span->history[((uintptr_t)(start + done) - span->start) / GRANULE] =
                (History){.written_at = at};
}

const char *memory_touch(GlobalMemory *memory, const char *buffer, int64_t offset, int64_t bytes,
                         Accessor accessor, bool writes)
{
    const uintptr_t first = (uintptr_t)buffer + (uintptr_t)offset;
    const char *name = "no tensor", *fault = NULL;
    bool permitted = false, needs_wait = false;
    for (size_t i = 0; i < memory->count && !permitted; i++)
        if (covers(&memory->spans[i], (uintptr_t)buffer) ||
            (uintptr_t)buffer == memory->spans[i].end) {
            name = memory->spans[i].region.name;
            permitted = permits(&memory->spans[i], first, bytes, writes);
            const MemoryRegion *region = &memory->spans[i].region;
            needs_wait = !region->is_constant && !region->is_shared && !region->allows_races;
        }
    if (permitted && needs_wait && !accessor.has_waited)
        return arena_format(memory->arena,
                            "an access to %s before it has waited for the kernels that produce it",
                            name);
    if (!permitted || first % (uintptr_t)(bytes < 16 ? bytes : 16) != 0)
        return arena_format(
            memory->arena, "a %s %s of %" PRId64 " bytes, %" PRId64 " bytes into %s",
            permitted ? "misaligned" : "stray", writes ? "write" : "read", bytes, offset, name);
    for (int64_t done = 0; done < bytes && !fault; done += GRANULE)
        fault = record(memory, first + (uintptr_t)done, accessor, writes);
    return fault;
}
