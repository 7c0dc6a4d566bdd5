#include "runtime/base/pool.h"
#include "tests/support/allocator.h"
#include "tests/support/test.h"

static Pool counted_pool(Ledger *ledger)
{
    const solder_allocator allocator = ledger_allocator(ledger);
    return solder_pool(&allocator);
}

TEST_EACH(any_block_may_be_freed_early_and_release_frees_the_rest, 3)
{
    Ledger ledger = {0};
    Pool pool = counted_pool(&ledger);
    void *blocks[3];
    for (int i = 0; i < 3; i++)
        blocks[i] = solder_pool_alloc(&pool, 100, 10);
    const size_t live = ledger.live_bytes;
    solder_pool_free(&pool, blocks[_i]);
    solder_pool_free(&pool, NULL);
    ck_assert_uint_eq(ledger.live_bytes, live / 3 * 2);
    solder_pool_release(&pool);
    ck_assert_uint_eq(ledger.live_bytes, 0);
}
END_TEST

TEST(pool_may_lie_in_its_own_block)
{
    Ledger ledger = {0};
    Pool pool = counted_pool(&ledger);
    Pool *inner = solder_pool_alloc(&pool, 1, sizeof pool);
    *inner = pool;
    ck_assert_str_eq(solder_pool_text(inner, "kept"), "kept");
    solder_pool_release(inner);
    ck_assert_uint_eq(ledger.live_bytes, 0);
}
END_TEST

TEST(overflowing_size_is_refused_without_asking_the_allocator)
{
    Ledger ledger = {0};
    Pool pool = counted_pool(&ledger);
    IdVector ids = {0};
    ck_assert_ptr_null(solder_pool_alloc(&pool, SIZE_MAX / 2, 2));
    ck_assert_ptr_null(solder_pool_zeroed(&pool, SIZE_MAX, SIZE_MAX));
    ck_assert(!RESERVE(&pool, &ids, (size_t)INT32_MAX + 1));
    ck_assert_uint_eq(ledger.calls, 0);
    ck_assert_ptr_nonnull(solder_pool_alloc(&pool, 0, 8));
    solder_pool_release(&pool);
}
END_TEST

TEST(copies_are_aligned_and_never_move)
{
    static const char large[10000] = "large";
    Pool pool = solder_pool(NULL);
    const char *first = solder_pool_text(&pool, "first");
    for (size_t size = 0; size < sizeof large; size += 331) {
        const char *copy = solder_pool_copy(&pool, large, size);
        ck_assert_uint_eq((uintptr_t)copy % 8, 0);
        ck_assert_mem_eq(copy, large, size);
    }
    ck_assert_str_eq(first, "first");
    solder_pool_release(&pool);
}
END_TEST

TEST(vector_that_cannot_grow_keeps_its_elements)
{
    Ledger ledger = {.fail_at = 9};
    Pool pool = counted_pool(&ledger);
    IdVector ids = {0}, others = {0};
    int32_t count = 0;
    while (PUSH(&pool, &ids, count) && PUSH(&pool, &others, -count))
        count++;
    ck_assert_int_gt(count, 100);
    ck_assert_int_eq(ids.count, count);
    ck_assert(PUSH(&pool, &ids, count));
    for (int32_t i = 0; i <= count; i++)
        ck_assert_int_eq(ids.at[i], i);
    solder_pool_release(&pool);
    ck_assert_uint_eq(ledger.live_bytes, 0);
}
END_TEST
