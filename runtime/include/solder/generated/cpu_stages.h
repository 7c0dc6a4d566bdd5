/* Runs the stages and the products of a generated CPU kernel. */
#ifndef SOLDER_GENERATED_CPU_STAGES_H
#define SOLDER_GENERATED_CPU_STAGES_H

#include <solder/generated/cpu_driver.h>

/* Every block computes the whole input of the products, so more blocks than workers do not pay. */
static inline size_t solder_cpu_split_products(const solder_staged_info *info,
                                               const solder_call *call, size_t workers)
{
    enum { WORTH_A_BLOCK = 1 << 16 };
    solder_cpu_products products;
    if (!solder_open_products(&products, info, call, NULL))
        return 0;
    const int64_t blocks = solder_least(products.work / WORTH_A_BLOCK, (int64_t)workers);
    return blocks > 1 ? (size_t)blocks : 1;
}

SOLDER_SHARED size_t solder_cpu_split_staged(const solder_staged_info *info,
                                             const solder_call *call, size_t workers)
{
    size_t most = 0;
    if (info->product_count > 0)
        return solder_cpu_split_products(info, call, workers);
    for (int i = 0; i < info->stage_count; i++) {
        const size_t blocks = solder_cpu_split(info->stages[i], call, workers);
        most = blocks > most ? blocks : most;
    }
    return most;
}

/* The products' memory follows this. */
SOLDER_SHARED size_t solder_cpu_largest_stage(const solder_staged_info *info,
                                              const solder_call *call)
{
    size_t most = 0;
    for (int i = 0; i < info->stage_count; i++) {
        const size_t bytes = solder_cpu_temporary_bytes(info->stages[i], call);
        most = bytes > most ? bytes : most;
    }
    return most;
}

SOLDER_SHARED size_t solder_cpu_staged_bytes(const solder_staged_info *info,
                                             const solder_call *call)
{
    solder_cpu_products products;
    solder_open_products(&products, info, call, NULL);
    return solder_cpu_largest_stage(info, call) + products.bytes;
}

SOLDER_SHARED int solder_cpu_run_products(const solder_staged_info *info,
                                          const solder_cpu_compute *stages,
                                          const solder_vectors *vectors, const solder_call *call,
                                          size_t block, size_t blocks)
{
    solder_cpu_products products;
    if (!solder_open_products(&products, info, call,
                              (char *)call->temporary + solder_cpu_largest_stage(info, call)))
        return SOLDER_FAILED;
    const solder_cpu_share whole = {0, 1, &products, block > 0},
                           part = {block, blocks, &products, false};
    int status = SOLDER_OK;
    for (int i = 0; i < info->stage_count && status == SOLDER_OK; i++)
        status = solder_cpu_run(info->stages[i], stages[i], vectors, call, i == 0 ? whole : part);
    return status == SOLDER_OK ? products.status : status;
}

/* `stages` holds the computation of each, at the width of `vectors`. */
static inline int solder_cpu_run_staged(const solder_staged_info *info,
                                        const solder_cpu_compute *stages,
                                        const solder_vectors *vectors, const solder_call *call,
                                        size_t block, size_t blocks)
{
    const solder_cpu_share part = {block, blocks, NULL, false};
    int status = SOLDER_OK;
    if (info->product_count > 0)
        return solder_cpu_run_products(info, stages, vectors, call, block, blocks);
    for (int i = 0; i < info->stage_count && status == SOLDER_OK; i++)
        status = solder_cpu_run(info->stages[i], stages[i], vectors, call, part);
    return status;
}

/* A row that is reduced gains nothing from vectors that it leaves half empty. */
SOLDER_SHARED int solder_cpu_choose_lanes(const solder_staged_info *info, const solder_call *call)
{
    const int64_t row = info->stage_count == 1 ? solder_extent_of(info->stages[0], call).row : 0;
    int lanes = solder_widest_lanes();
    while (lanes > 4 && row > 0 && 2 * row <= lanes)
        lanes /= 2;
    return lanes;
}

/* Defines the functions of a solder_cpu_kernel, from staged_NAME, and stages_of_NAME at each width.
 */
#define SOLDER_CPU_CALLBACKS(name)                                                             \
    static size_t split_##name(const solder_call *call, size_t workers)                        \
    {                                                                                          \
        return solder_cpu_split_staged(&staged_##name, call, workers);                         \
    }                                                                                          \
    static int run_##name(const solder_call *call, size_t block, size_t blocks)                \
    {                                                                                          \
        const int lanes = solder_cpu_choose_lanes(&staged_##name, call);                       \
        return solder_cpu_run_staged(&staged_##name, SOLDER_AT_WIDTH(stages_of_##name, lanes), \
                                     SOLDER_AT_WIDTH(&loops_for_packing, lanes), call, block,  \
                                     blocks);                                                  \
    }                                                                                          \
    static size_t temporary_of_##name(const solder_call *call, size_t blocks)                  \
    {                                                                                          \
        (void)blocks;                                                                          \
        return solder_cpu_staged_bytes(&staged_##name, call);                                  \
    }

#endif
