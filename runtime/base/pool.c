#include "runtime/base/pool.h"

#include <stdlib.h>
#include <string.h>

enum { SHARED_BLOCK_SIZE = 4096, SMALLEST_VECTOR = 16 };

/* Not max_align_t, which MSVC lacks. */
typedef union {
    long double real;
    long long integer;
    void *pointer;
} Aligned;

struct PoolBlock {
    PoolBlock *previous, *next;
    size_t size;
    Aligned data[];
};

static void *resize_with_libc(void *context, void *block, size_t old_size, size_t new_size)
{
    (void)context;
    (void)old_size;
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

Pool solder_pool(const solder_allocator *allocator)
{
    Pool pool = {.allocator = {.size = sizeof pool.allocator, .resize = resize_with_libc}};
    if (allocator) {
        pool.allocator.resize = allocator->resize;
        pool.allocator.context = allocator->context;
    }
    return pool;
}

static PoolBlock *block_of(void *data)
{
    return data ? (PoolBlock *)((char *)data - offsetof(PoolBlock, data)) : NULL;
}

static void *resize_block(Pool *pool, PoolBlock *old, size_t count, size_t size)
{
    if (size > 0 && count > (SIZE_MAX - sizeof(PoolBlock)) / size)
        return NULL;
    const size_t total = sizeof(PoolBlock) + count * size;
    const bool is_new = !old;
    PoolBlock *block =
        pool->allocator.resize(pool->allocator.context, old, is_new ? 0 : old->size, total);
    if (!block)
        return NULL;
    if (is_new) {
        block->previous = NULL;
        block->next = pool->blocks;
    }
    block->size = total;
    *(block->previous ? &block->previous->next : &pool->blocks) = block;
    if (block->next)
        block->next->previous = block;
    return block->data;
}

void *solder_pool_alloc(Pool *pool, size_t count, size_t size)
{
    return resize_block(pool, NULL, count, size);
}

void *solder_pool_zeroed(Pool *pool, size_t count, size_t size)
{
    void *data = solder_pool_alloc(pool, count, size);
    return data ? memset(data, 0, count * size) : NULL;
}

void solder_pool_free(Pool *pool, void *block)
{
    PoolBlock *freed = block_of(block);
    if (!freed)
        return;
    *(freed->previous ? &freed->previous->next : &pool->blocks) = freed->next;
    if (freed->next)
        freed->next->previous = freed->previous;
    pool->allocator.resize(pool->allocator.context, freed, freed->size, 0);
}

void solder_pool_release(Pool *pool)
{
    const solder_allocator allocator = pool->allocator;
    PoolBlock *block = pool->blocks;
    *pool = solder_pool(&allocator);
    while (block) {
        PoolBlock *next = block->next;
        allocator.resize(allocator.context, block, block->size, 0);
        block = next;
    }
}

bool solder_pool_refill(Pool *pool, size_t size)
{
    const size_t fresh_size = size > SHARED_BLOCK_SIZE ? size : SHARED_BLOCK_SIZE;
    char *fresh = solder_pool_alloc(pool, 1, fresh_size);
    if (fresh) {
        pool->spare = fresh;
        pool->spare_size = fresh_size;
    }
    return fresh != NULL;
}

void *solder_pool_copy(Pool *pool, const void *data, size_t size)
{
    void *copy = solder_pool_small(pool, size);
    return copy && size > 0 ? memcpy(copy, data, size) : copy;
}

char *solder_pool_text(Pool *pool, const char *text)
{
    return solder_pool_copy(pool, text, strlen(text) + 1);
}

bool solder_pool_grow(Pool *pool, void *at, uint32_t *capacity, size_t needed, size_t size)
{
    size_t grown = (size_t)*capacity + *capacity / 2 + SMALLEST_VECTOR;
    if (grown < needed)
        grown = needed;
    if (grown > INT32_MAX)
        return false;

    void *data;
    memcpy(&data, at, sizeof data);
    data = resize_block(pool, block_of(data), grown, size);
    if (!data)
        return false;
    memcpy(at, &data, sizeof data);
    *capacity = (uint32_t)grown;
    return true;
}
