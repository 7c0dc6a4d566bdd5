#include "runtime/host/ggml/spaces.h"

#include <stdlib.h>

/* Tensors without a buffer share a space if they lie this near, as those of one context do. Their
 * space starts where their addresses in it keep their alignment. */
enum { NEARBY_BYTES = 4096, KEPT_ALIGNMENT = 64 };

static Space space_of_buffer(ggml_backend_buffer_t buffer)
{
    const uintptr_t start = (uintptr_t)ggml_backend_buffer_get_base(buffer);
    return (Space){ggml_backend_buffer_is_host(buffer) ? NULL : buffer, start,
                   start + ggml_backend_buffer_get_size(buffer), SOLDER_NONE};
}

/* Where a buffer's own space is among those that have been listed. */
typedef struct {
    ggml_backend_buffer_t buffer;
    uint32_t space;
} Home;
typedef VECTOR(Home) Homes;

static bool list_spaces_of(Spaces *spaces, Pool *pool, Homes *homes,
                           const struct ggml_tensor *tensor)
{
    const uintptr_t start = (uintptr_t)tensor->data;
    ggml_backend_buffer_t device = NULL;
    if (tensor->buffer) {
        uint32_t i = 0;
        while (i < homes->count && homes->at[i].buffer != tensor->buffer)
            i++;
        if (i == homes->count &&
            (!PUSH(pool, homes, (Home){tensor->buffer, spaces->sorted.count}) ||
             !PUSH(pool, &spaces->sorted, space_of_buffer(tensor->buffer))))
            return false;
        const Space *home = &spaces->sorted.at[homes->at[i].space];
        if (start >= home->start && start < home->end)
            return true;
        device = home->device;
    }
    const Space stray = {device, start - start % KEPT_ALIGNMENT,
                         start + ggml_nbytes(tensor) + NEARBY_BYTES, SOLDER_NONE};
    return PUSH(pool, &spaces->sorted, stray);
}

static int compare_spaces(const void *left, const void *right)
{
    const Space *a = left, *b = right;
    if (a->device != b->device)
        return (uintptr_t)a->device < (uintptr_t)b->device ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static void join_overlapping(Spaces *spaces)
{
    Space *all = spaces->sorted.at, *last = all;
    qsort(all, spaces->sorted.count, sizeof *all, compare_spaces);
    for (const Space *next = all + 1; next < all + spaces->sorted.count; next++) {
        if (next->device != last->device || next->start >= last->end)
            *++last = *next;
        else if (next->end > last->end)
            last->end = next->end;
    }
    spaces->sorted.count = (uint32_t)(last - all) + 1;
}

bool solder_spaces_find(Spaces *spaces, Pool *pool, const TensorIndex *index)
{
    Homes homes = {0};
    *spaces = (Spaces){0};
    for (uint32_t id = 0; id < index->entries.count; id++) {
        const struct ggml_tensor *tensor = index->entries.at[id].tensor;
        if (tensor->data && !tensor->view_src && !list_spaces_of(spaces, pool, &homes, tensor))
            return false;
    }
    if (spaces->sorted.count > 0)
        join_overlapping(spaces);
    return true;
}

const Space *solder_space_of(Spaces *spaces, const struct ggml_tensor *tensor)
{
    const uintptr_t address = (uintptr_t)tensor->data;
    for (const RecentSpace *recent = spaces->recent; recent < spaces->recent + 2; recent++)
        if (recent->buffer == tensor->buffer && recent->space && address >= recent->space->start &&
            address < recent->space->end)
            return recent->space;

    Space *all = spaces->sorted.at;
    const bool has_devices = all[spaces->sorted.count - 1].device != NULL;
    const bool on_device =
        has_devices && tensor->buffer && !ggml_backend_buffer_is_host(tensor->buffer);
    const Space sought = {.device = on_device ? tensor->buffer : NULL, .start = address};
    uint32_t low = 0;
    for (uint32_t high = spaces->sorted.count; high - low > 1;) {
        const uint32_t middle = (low + high) / 2;
        *(compare_spaces(&all[middle], &sought) <= 0 ? &low : &high) = middle;
    }
    if (all[low].number == SOLDER_NONE)
        all[low].number = spaces->numbered++;
    spaces->recent[1] = spaces->recent[0];
    spaces->recent[0] = (RecentSpace){tensor->buffer, &all[low]};
    return &all[low];
}
