/* The planner's own command, which writes a value again in another type. It serves any rules. */
#include "rules/kernels/task.h"
#include "rules/kernels/types.h"

#include <errno.h>

int encode_kernel(Task *task)
{
    const solder_window *value = &task->call->windows[0], *encoded = &task->call->windows[1];
    const solder_dialect *dialect =
        solder_graph_dialect(solder_plan_graph(solder_command_plan(task->call->command)));
    const int type = type_in_ggml(dialect, encoded->type);
    const ggml_from_float_t convert =
        type < 0 ? NULL : ggml_get_type_traits_cpu((enum ggml_type)type)->from_float;
    const bool has_rows = value->nb[0] == sizeof(float) || value->ne[0] == 1;
    if (!convert || !has_rows || value->type != solder_dialect_find_type(dialect, "f32"))
        return ENOTSUP;
    const Span rows = task_begin(task, window_rows(value), 1, 2 * window_count(value), 0);
    for (int64_t row = rows.first; row < rows.end; row++)
        convert(window_row(value, row), window_row(encoded, row), value->ne[0]);
    return 0;
}
