#include "rules/kernels/types.h"

#include "rules/fusion.h"
#include "rules/kernels/window.h"

#include <solder/tables.h>
#include <stdatomic.h>
#include <strings.h>

enum { MOST_TYPES = 4096 }; /* of an op table */

/* ggml does not say how many types it has, and it must not be asked about one past them. This
 * search stays within them only because it ends at a type that ggml has. */
static int find_in_ggml(solder_type type)
{
    for (int number = 0;; number++) {
        const char *name = ggml_type_name((enum ggml_type)number);
        if (name && strcasecmp(name, fusion_dialect.types[type].name) == 0)
            return number;
    }
}

enum ggml_type type_in_ggml(solder_type type)
{
    /* Each number plus one. Workers that race to fill an entry find the same number. */
    static atomic_int found[MOST_TYPES];
    int entry = atomic_load_explicit(&found[type], memory_order_relaxed);
    if (entry == 0) {
        entry = find_in_ggml(type) + 1;
        atomic_store_explicit(&found[type], entry, memory_order_relaxed);
    }
    return (enum ggml_type)(entry - 1);
}

void store_floats(const solder_window *window, void *row, int64_t first, const float *values,
                  int64_t count)
{
    const enum ggml_type type = type_in_ggml(window->type);
    char *to = (char *)row + (first > 0 ? ggml_row_size(type, first) : 0);
    ggml_get_type_traits_cpu(type)->from_float(values, to, count);
}

int64_t index_at(const solder_window *indices, int64_t i0, int64_t i1, int64_t i2)
{
    const char *row = window_at(indices, i1 < indices->ne[1] ? i1 : i1 % indices->ne[1],
                                i2 < indices->ne[2] ? i2 : i2 % indices->ne[2], 0);
    const void *element = row + i0 * indices->nb[0];
    return indices->type == FUSION_TYPE_I64 ? *(const int64_t *)element : *(const int32_t *)element;
}
