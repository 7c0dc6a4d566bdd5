/* The planner's own command, which writes a value again in another type. */
#include "rules/kernels/list.h"
#include "rules/kernels/types.h"
#include "rules/kernels/window.h"

#include <errno.h>

size_t encode_split(const solder_call *call, size_t workers)
{
    const solder_window *value = &call->windows[0];
    return blocks_for(window_rows(value), 2 * window_count(value), workers);
}

int encode_run(const solder_call *call, size_t block, size_t blocks)
{
    const solder_window *value = &call->windows[0], *encoded = &call->windows[1];
    const enum ggml_type type = type_in_ggml(encoded->type);
    const bool has_rows = value->nb[0] == sizeof(float) || value->ne[0] == 1;
    if (value->type != FUSION_TYPE_F32 || !has_rows || type == GGML_TYPE_COUNT ||
        !ggml_get_type_traits_cpu(type)->from_float)
        return ENOTSUP;

    const Span rows = share_of(window_rows(value), 1, block, blocks);
    for (int64_t row = rows.first; row < rows.end; row++)
        store_floats(encoded, window_row(encoded, row), 0, window_row(value, row), value->ne[0]);
    return 0;
}
