/* The planner's own command, which writes a value again in another type. */
#include "rules/kernels/list.h"
#include "rules/kernels/types.h"
#include "rules/kernels/window.h"

#include <errno.h>

/* This kernel serves any rules, and their op table may number its types differently. */
static solder_window with_library_type(const solder_call *call, solder_window window)
{
    const solder_graph *graph = solder_plan_graph(solder_command_plan(call->command));
    const char *name = solder_dialect_type_name(solder_graph_dialect(graph), window.type);
    window.type = solder_dialect_find_type(&fusion_dialect, name);
    return window;
}

static bool can_encode(const solder_call *call)
{
    const solder_window value = with_library_type(call, call->windows[0]);
    const solder_window encoded = with_library_type(call, call->windows[1]);
    const bool has_rows = value.nb[0] == sizeof(float) || value.ne[0] == 1;
    return value.type == FUSION_TYPE_F32 && has_rows && encoded.type != SOLDER_TYPE_UNKNOWN &&
           ggml_get_type_traits_cpu(type_in_ggml(encoded.type))->from_float;
}

size_t encode_split(const solder_call *call, size_t workers)
{
    const solder_window *value = &call->windows[0];
    return can_encode(call) ? blocks_for(window_rows(value), 2 * window_count(value), workers) : 0;
}

int encode_run(const solder_call *call, size_t block, size_t blocks)
{
    if (!can_encode(call))
        return ENOTSUP;
    const solder_window value = call->windows[0];
    const solder_window encoded = with_library_type(call, call->windows[1]);
    const Span rows = share_of(window_rows(&value), 1, block, blocks);
    for (int64_t row = rows.first; row < rows.end; row++)
        store_floats(&encoded, window_row(&encoded, row), 0, window_row(&value, row), value.ne[0]);
    return 0;
}
