/* Finding rows in a binding, and sharing work out among blocks. */
#ifndef RULES_KERNELS_WINDOW_H
#define RULES_KERNELS_WINDOW_H

#include <solder/port.h>

typedef struct {
    int64_t first, end;
} Span;

/* A block's share of `total` things. Shares start at multiples of `granule`, and may be empty. */
static inline Span share_of(int64_t total, int64_t granule, size_t block, size_t blocks)
{
    const int64_t granules = (total + granule - 1) / granule;
    return (Span){solder_least(total, granules * (int64_t)block / (int64_t)blocks * granule),
                  solder_least(total, granules * (int64_t)(block + 1) / (int64_t)blocks * granule)};
}

static inline int64_t window_rows(const solder_window *window)
{
    return window->ne[1] * window->ne[2] * window->ne[3];
}

static inline int64_t window_count(const solder_window *window)
{
    return window->ne[0] * window_rows(window);
}

static inline void *window_at(const solder_window *window, int64_t i1, int64_t i2, int64_t i3)
{
    return (char *)window->data + i1 * window->nb[1] + i2 * window->nb[2] + i3 * window->nb[3];
}

/* Rows are counted across all the outer axes. */
static inline void *window_row(const solder_window *window, int64_t row)
{
    const int64_t plane = row / window->ne[1];
    return window_at(window, row % window->ne[1], plane % window->ne[2], plane / window->ne[2]);
}

#endif
