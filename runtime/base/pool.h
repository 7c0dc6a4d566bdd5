/* Memory with one owner: whatever a pool handed out is released together, so a function that runs
 * out of memory can simply return. */
#ifndef SOLDER_BASE_POOL_H
#define SOLDER_BASE_POOL_H

#include <solder/base.h>

typedef struct PoolBlock PoolBlock;

/* A plain value: it may be copied into an object that it allocated. */
typedef struct {
    solder_allocator allocator;
    PoolBlock *blocks;
    char *spare; /* what is left of the block that small copies share */
    size_t spare_size;
} Pool;

/* `allocator` may be NULL for the C library's. */
Pool solder_pool(const solder_allocator *allocator);

/* Frees every block. The pool itself may lie in one of them. */
void solder_pool_release(Pool *pool);

/* Return count * size bytes, aligned for any type, or NULL if the product overflows or memory
 * runs out. */
void *solder_pool_alloc(Pool *pool, size_t count, size_t size);
void *solder_pool_zeroed(Pool *pool, size_t count, size_t size);

/* Frees early a block from the two calls above, or a vector's. Accepts NULL. */
void solder_pool_free(Pool *pool, void *block);

bool solder_pool_refill(Pool *pool, size_t size);

/* Return a small block or copy, aligned to 8 bytes, that never moves; or NULL if memory runs out.
 */
static inline void *solder_pool_small(Pool *pool, size_t size)
{
    const size_t padded = (size + 7) & ~(size_t)7;
    if (padded >= pool->spare_size && !solder_pool_refill(pool, padded))
        return NULL;
    pool->spare += padded;
    pool->spare_size -= padded;
    return pool->spare - padded;
}
void *solder_pool_copy(Pool *pool, const void *data, size_t size);
char *solder_pool_text(Pool *pool, const char *text);

/* A growing array. All zeros is an empty one. */
#define VECTOR(Type)                                               \
    struct {                                                       \
        Type *at; /* NOLINT(bugprone-macro-parentheses): a type */ \
        uint32_t count, capacity;                                  \
    }

/* Makes room for `extra` more elements; false if memory runs out. */
#define RESERVE(pool, vector, extra)                                                               \
    ((vector)->capacity - (vector)->count >= (extra) ||                                            \
     solder_pool_grow(pool, &(vector)->at, &(vector)->capacity, (size_t)(vector)->count + (extra), \
                      sizeof *(vector)->at))

/* Appends one element; false if memory runs out. */
#define PUSH(pool, vector, ...) \
    (RESERVE(pool, vector, 1U) && ((vector)->at[(vector)->count++] = (__VA_ARGS__), true))

bool solder_pool_grow(Pool *pool, void *at, uint32_t *capacity, size_t needed, size_t size);

typedef VECTOR(int32_t) IdVector;

/* A stretch of a vector. */
typedef struct {
    uint32_t first, count;
} Range;

#endif
