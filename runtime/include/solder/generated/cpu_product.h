/* The products of one block of a generated CPU kernel. A row of weights is multiplied when a stage
 * first asks for its result, so a block does its own share whatever the stages read. */
#ifndef SOLDER_GENERATED_CPU_PRODUCT_H
#define SOLDER_GENERATED_CPU_PRODUCT_H

#include <solder/dot.h>
#include <solder/generated/product.h>

enum {
    SOLDER_DOT_RUN = 32, /* rows of weights that stay in the cache while they meet each token */
    SOLDER_FETCHED_ROW = 2560, /* bytes. In longer rows, requests ahead crowd each other. */
    SOLDER_FETCH_DISTANCE = 4096
};

typedef struct solder_cpu_product {
    solder_product shape;
    solder_dot dot;
    int64_t runs;       /* in a matrix */
    char *inputs;       /* converted; siblings that convert alike share them */
    bool *is_converted; /* by row of the input */
    bool *is_done;      /* by row of the result, and run */
} solder_cpu_product;

typedef struct solder_cpu_products {
    solder_cpu_product each[SOLDER_MOST_PRODUCTS];
    char *temporaries[1 + SOLDER_MOST_PRODUCTS];
    int64_t work; /* multiplications */
    int64_t laps; /* rows of the result that share their weights */
    size_t bytes;
    int status;
} solder_cpu_products;

static inline bool solder_has_dot(const solder_command *command, solder_cpu_product *product)
{
#ifdef SOLDER_FIND_DOT
    const solder_graph *graph = solder_plan_graph(solder_command_plan(command));
    return SOLDER_FIND_DOT(solder_graph_dialect(graph), (solder_type)product->shape.type,
                           product->shape.columns, &product->dot);
#else
    (void)command, (void)product;
    return false;
#endif
}

static inline bool solder_has_one_matrix(const solder_product *p)
{
    return p->matrices == 0 && p->repeats[0] == p->size[1] && p->repeats[1] == p->size[2];
}

/* `memory` is NULL while the bytes are only counted. */
static inline char *solder_reserve(solder_cpu_products *all, char *memory, size_t bytes)
{
    char *start = memory ? memory + all->bytes : NULL;
    all->bytes += (bytes + 63) & ~(size_t)63;
    return start;
}

static inline bool *solder_reserve_flags(solder_cpu_products *all, char *memory, int64_t count)
{
    char *flags = solder_reserve(all, memory, (size_t)count * sizeof(bool));
    if (flags)
        memset(flags, 0, (size_t)count * sizeof(bool));
    return (bool *)flags;
}

static inline void solder_reserve_inputs(solder_cpu_products *all, char *memory,
                                         solder_cpu_product *product)
{
    const solder_product *p = &product->shape;
    const int64_t rows = (int64_t)p->input_rows * p->size[1] * p->size[2];
    product->dot.input_bytes = (product->dot.input_bytes + 63) & ~(size_t)63;
    for (const solder_cpu_product *sibling = all->each; sibling < product; sibling++)
        if (sibling->shape.rows > 0 && sibling->dot.convert == product->dot.convert) {
            product->inputs = sibling->inputs;
            product->is_converted = sibling->is_converted;
            return;
        }
    product->inputs = solder_reserve(all, memory, (size_t)rows * product->dot.input_bytes);
    product->is_converted = solder_reserve_flags(all, memory, rows);
}

/* Returns false if the kernel cannot serve the call. */
SOLDER_SHARED bool solder_open_products(solder_cpu_products *all, const solder_staged_info *info,
                                        const solder_call *call, char *memory)
{
    memset(all, 0, sizeof *all);
    all->laps = 1;
    for (int slot = 0; slot < solder_temporary_count(info); slot++)
        all->temporaries[slot] =
            solder_reserve(all, memory, solder_temporary_bytes(info, call->command, slot));
    for (int i = 0; i < info->product_count; i++) {
        solder_cpu_product *product = &all->each[i];
        solder_product *p = &product->shape;
        if (solder_bind_product(info, call->command, i, p))
            return false;
        if (p->rows == 0)
            continue;
        if (!solder_has_dot(call->command, product))
            return false;
        const int64_t results = solder_product_result_rows(p);
        solder_locate_product(info, call, i, all->temporaries, p);
        solder_reserve_inputs(all, memory, product);
        product->runs = (p->rows + SOLDER_DOT_RUN - 1) / SOLDER_DOT_RUN;
        product->is_done = solder_reserve_flags(all, memory, results * product->runs);
        all->work += results * p->rows * p->columns;
        all->laps = solder_has_one_matrix(p) ? results : 1;
    }
    return true;
}

static inline const void *solder_converted_input(const solder_cpu_product *product, int64_t row)
{
    const solder_product *p = &product->shape;
    char *input = product->inputs + (size_t)row * product->dot.input_bytes;
    if (!product->is_converted[row])
        product->dot.convert((const float *)(void *)p->input + row * p->columns, input, p->columns);
    product->is_converted[row] = true;
    return input;
}

/* NULL if its index picks none. */
static inline const char *solder_find_matrix(solder_cpu_products *all, const solder_product *p,
                                             const int32_t *at)
{
    if (p->matrices == 0)
        return p->weights + at[1] / p->repeats[0] * p->stride[1] +
               at[2] / p->repeats[1] * p->stride[2];
    const int64_t place = (int64_t)at[0] * p->id_stride[0] + (int64_t)at[1] * p->id_stride[1];
    const int32_t id = ((const int32_t *)(void *)p->ids)[place];
    if (id >= 0 && id < p->matrices)
        return p->weights + id * p->stride[1];
    if (id != -1 || !p->skips)
        all->status = SOLDER_INVALID;
    return NULL;
}

/* One run of weights, for one row of the result. */
static inline void solder_multiply_run(solder_cpu_products *all, const solder_cpu_product *product,
                                       int32_t row, int64_t run, bool is_cold)
{
    const solder_product *p = &product->shape;
    const int32_t plane = row / p->size[0];
    const int32_t at[3] = {row % p->size[0], plane % p->size[1], plane / p->size[1]};
    const int64_t first = run * SOLDER_DOT_RUN, end = solder_least(first + SOLDER_DOT_RUN, p->rows);
    const int64_t fetched = is_cold && p->stride[0] <= SOLDER_FETCHED_ROW ? p->stride[0] : 0;
    const char *matrix = solder_find_matrix(all, p, at);
    const void *input =
        solder_converted_input(product, plane * p->input_rows + at[0] % p->input_rows);
    float *sums = (float *)(void *)p->result + (int64_t)row * p->rows;
    product->is_done[row * product->runs + run] = true;
    if (!matrix)
        memset(sums + first, 0, (size_t)(end - first) * sizeof *sums);
    for (int64_t i = first; matrix && i < end; i++) {
        const char *weights = matrix + i * p->stride[0];
        for (int64_t byte = 0; byte < fetched; byte += 64)
            __builtin_prefetch(weights + SOLDER_FETCH_DISTANCE + byte);
        product->dot.multiply(p->columns, &sums[i], 0, weights, 0, input, 0, 1);
    }
}

/* Makes sure of some elements of a product's result. */
static inline void solder_supply_elements(solder_cpu_products *all,
                                          const solder_cpu_product *product, int64_t first,
                                          int64_t end)
{
    const solder_product *p = &product->shape;
    while (first < end) {
        const int32_t row = (int32_t)first / p->rows,
                      run = (int32_t)first % p->rows / SOLDER_DOT_RUN;
        const int32_t from = solder_has_one_matrix(p) ? 0 : row;
        const int32_t to = solder_has_one_matrix(p) ? solder_product_result_rows(p) : row + 1;
        if (!product->is_done[row * product->runs + run])
            for (int32_t each = from; each < to; each++)
                solder_multiply_run(all, product, each, run, each == from);
        first = (int64_t)row * p->rows + solder_least(((int64_t)run + 1) * SOLDER_DOT_RUN, p->rows);
    }
}

/* The same for those that a port on the temporary in `slot` has at some positions. */
SOLDER_SHARED void solder_supply(solder_cpu_products *all, int slot, const solder_port *port,
                                 int64_t position, int64_t count)
{
    for (int64_t done = 0, run = 0; done < count; done += run) {
        const solder_place place = solder_seek(port, position + done);
        const int64_t first = place.offset / (int64_t)sizeof(float);
        run = place.step == sizeof(float) || place.step == 0 ? solder_least(place.run, count - done)
                                                             : 1;
        if (place.offset >= 0)
            solder_supply_elements(all, &all->each[slot - 1], first,
                                   first + (place.step ? run : 1));
    }
}

#endif
