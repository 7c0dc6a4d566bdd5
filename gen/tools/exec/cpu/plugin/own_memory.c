/* Compiled with a user's kernels, to show the audit the memory that all their blocks share: the
 * module's variables, and the allocations that those lead to. What only a thread's own variable
 * leads to is not shared. The linker's --wrap sends the module's allocations here. */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) __asm__("__real_" #name)
#define WRAP(name) __asm__("__wrap_" #name)

void *real_malloc(size_t bytes) REAL(malloc);
void *real_calloc(size_t count, size_t size) REAL(calloc);
void *real_realloc(void *old, size_t bytes) REAL(realloc);
void *real_aligned_alloc(size_t alignment, size_t bytes) REAL(aligned_alloc);
int real_posix_memalign(void **data, size_t alignment, size_t bytes) REAL(posix_memalign);
void real_free(void *data) REAL(free);

void *watched_malloc(size_t bytes) WRAP(malloc);
void *watched_calloc(size_t count, size_t size) WRAP(calloc);
void *watched_realloc(void *old, size_t bytes) WRAP(realloc);
void *watched_aligned_alloc(size_t alignment, size_t bytes) WRAP(aligned_alloc);
int watched_posix_memalign(void **data, size_t alignment, size_t bytes) WRAP(posix_memalign);
void watched_free(void *data) WRAP(free);

size_t solder_copy_own_memory(char *copy, size_t room);

/* The start-up file's variables come first, and the linker marks where they all end. */
extern char first_variable[] __asm__("__dso_handle") __attribute__((visibility("hidden")));
extern char end_of_variables[] __asm__("_end") __attribute__((visibility("hidden")));

typedef struct Region {
    const char *data;
    size_t bytes;
    bool is_reached;
    struct Region *next; /* of those that are reached */
} Region;

typedef struct {
    pthread_mutex_t lock;
    Region *at;
    size_t count, capacity;
} Allocations;

/* They lie on the heap, since the variables must not change. */
static Allocations *live;

__attribute__((constructor(101))) static void start_watching(void)
{
    live = real_calloc(1, sizeof *live);
    if (!live || pthread_mutex_init(&live->lock, NULL) != 0)
        abort();
}

/* ---- Allocations ---- */

static void *watch(void *data, size_t bytes)
{
    pthread_mutex_lock(&live->lock);
    if (live->count == live->capacity) {
        live->capacity = 2 * live->capacity + 1;
        live->at = real_realloc(live->at, live->capacity * sizeof *live->at);
        if (!live->at)
            abort();
    }
    if (data)
        live->at[live->count++] = (Region){data, .bytes = bytes};
    pthread_mutex_unlock(&live->lock);
    return data;
}

static void forget(const void *data)
{
    pthread_mutex_lock(&live->lock);
    size_t end = data ? live->count : 0;
    while (end > 0 && live->at[end - 1].data != data)
        end--;
    if (end > 0)
        live->at[end - 1] = live->at[--live->count];
    pthread_mutex_unlock(&live->lock);
}

void *watched_malloc(size_t bytes)
{
    return watch(real_malloc(bytes), bytes);
}

void *watched_calloc(size_t count, size_t size)
{
    return watch(real_calloc(count, size), count * size);
}

void *watched_realloc(void *old, size_t bytes)
{
    forget(old);
    return watch(real_realloc(old, bytes), bytes);
}

void *watched_aligned_alloc(size_t alignment, size_t bytes)
{
    return watch(real_aligned_alloc(alignment, bytes), bytes);
}

int watched_posix_memalign(void **data, size_t alignment, size_t bytes)
{
    const int failure = real_posix_memalign(data, alignment, bytes);
    if (!failure)
        watch(*data, bytes);
    return failure;
}

void watched_free(void *data)
{
    forget(data);
    real_free(data);
}

/* ---- What the variables lead to ---- */

static int by_address(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)((const Region *)left)->data,
                    b = (uintptr_t)((const Region *)right)->data;
    return (a > b) - (a < b);
}

static int compare_with_region(const void *key, const void *element)
{
    const Region *region = element;
    const uintptr_t address = *(const uintptr_t *)key, start = (uintptr_t)region->data;
    return address < start ? -1 : address - start >= region->bytes;
}

/* Any word that points into an allocation counts as a pointer. */
static void follow_pointers(Region *from)
{
    for (size_t at = 0; live->count > 0 && at + sizeof(uintptr_t) <= from->bytes;
         at += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, from->data + at, sizeof word);
        Region *to = bsearch(&word, live->at, live->count, sizeof *to, compare_with_region);
        if (to && !to->is_reached) {
            *to = (Region){to->data, to->bytes, true, from->next};
            from->next = to;
        }
    }
}

/* The contract is that of ExecOwnMemory. */
size_t solder_copy_own_memory(char *copy, size_t room)
{
    Region variables = {first_variable,
                        .bytes = (uintptr_t)end_of_variables - (uintptr_t)first_variable};
    if (live->count > 0)
        qsort(live->at, live->count, sizeof *live->at, by_address);
    for (size_t i = 0; i < live->count; i++)
        live->at[i].is_reached = false;
    size_t bytes = 0;
    for (Region *region = &variables; region; region = region->next) {
        follow_pointers(region);
        if (bytes + region->bytes <= room)
            memcpy(copy + bytes, region->data, region->bytes);
        bytes += region->bytes;
    }
    return bytes;
}
