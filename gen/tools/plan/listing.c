#include "gen/tools/plan/listing.h"

#include "gen/tools/plan/phrases.h"
#include "grammar/text.h"

#include <inttypes.h>

static void print_bytes(FILE *stream, int64_t first, int64_t count)
{
    fprintf(stream, "bytes [%" PRId64 ", %" PRId64 ")", first, first + count);
}

/* Bytes count from the start of the storage; in a placed plan, of the host's buffer. */
static void print_tensor(FILE *stream, const solder_plan *plan, solder_id tensor)
{
    const solder_graph *graph = solder_plan_graph(plan);
    const solder_tensor_info info = tensor_info(graph, tensor);
    const bool is_view = info.flags & SOLDER_VIEW;
    const solder_tensor_info owner = is_view ? tensor_info(graph, info.base) : info;
    const bool has_address = solder_plan_is_placed(plan) && (owner.flags & SOLDER_PLACED);

    fprintf(stream, "tensor %-5d ", tensor);
    print_bytes(stream, (has_address ? owner.address : 0) + (is_view ? info.offset : 0),
                solder_graph_bytes(graph, tensor));
    if (has_address)
        fprintf(stream, " of buffer %d", owner.buffer);
    else if (is_view)
        fprintf(stream, " of tensor %d", info.base);
    fputs(*info.name ? "  " : "", stream);
    print_text(stream, info.name);
}

static void print_binding(FILE *stream, const solder_plan *plan, const solder_binding *binding)
{
    fprintf(stream, "    %-5s %-8s ",
            solder_binding_access(binding) == SOLDER_READ ? "read" : "write",
            solder_binding_name(binding));
    const int32_t scratch = solder_binding_scratch(binding);
    if (scratch == SOLDER_NONE) {
        print_tensor(stream, plan, solder_binding_tensor(binding));
    } else {
        fprintf(stream, "scratch %-4d ", scratch);
        print_bytes(stream, 0, solder_plan_scratch_bytes(plan, scratch));
    }
    fputc('\n', stream);
}

static void print_heading(FILE *stream, const solder_plan *plan, size_t index)
{
    const solder_command *command = solder_plan_at(plan, index);
    const size_t group = solder_command_group(command);
    const char *rule = solder_plan_group_rule(plan, group);
    fprintf(stream, "command %zu: ", index);
    print_text(stream, solder_command_kernel_name(command)); /* the graph names an unknown op */
    fprintf(stream, " (%s%s)", rule ? "rule " : "unfused", rule ? rule : "");

    size_t count;
    const solder_id *covers = solder_plan_group_covers(plan, group, &count);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s %d", i == 0 ? ", covers" : "", covers[i]);
    const uint32_t *deps = solder_command_deps(command, &count);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s %u", i == 0 ? ", after" : "", deps[i]);
    fputc('\n', stream);
}

void print_commands(FILE *stream, const solder_plan *plan)
{
    for (size_t i = 0; i < solder_plan_count(plan); i++) {
        const solder_command *command = solder_plan_at(plan, i);
        print_heading(stream, plan, i);
        for (size_t j = 0; j < solder_command_binding_count(command); j++)
            print_binding(stream, plan, solder_command_binding(command, j));
    }
    fputc('\n', stream);
}
