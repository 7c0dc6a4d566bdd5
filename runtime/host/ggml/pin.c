#include "runtime/host/ggml/pin.h"

struct ggml_tensor *solder_new_pin(struct ggml_context *context, struct ggml_tensor **operands,
                                   int count)
{
    struct ggml_tensor *pin =
        ggml_custom_4d(context, GGML_TYPE_F32, 0, 1, 1, 1, operands, count, NULL, 1, NULL);
    return ggml_set_name(pin, PIN_NAME);
}

/* Takes keeps that end at one node from the back of the list. */
static struct ggml_tensor *pin_last_keeps(struct ggml_context *context,
                                          const solder_ggml_keep *keeps, size_t *count)
{
    struct ggml_tensor *operands[MOST_IN_A_PIN];
    const struct ggml_tensor *until = keeps[*count - 1].until;
    int taken = 0;
    while (*count > 0 && keeps[*count - 1].until == until && taken < MOST_IN_A_PIN)
        operands[taken++] = keeps[--*count].tensor;
    return solder_new_pin(context, operands, taken);
}

int solder_count_pins(const solder_ggml_keep *keeps, size_t count)
{
    int pins = 0;
    for (size_t i = 0, run = 0; i < count; i++) {
        run = i > 0 && keeps[i].until == keeps[i - 1].until ? run + 1 : 0;
        pins += run % MOST_IN_A_PIN == 0;
    }
    return pins;
}

struct ggml_cgraph *solder_copy_with_pins(struct ggml_cgraph *graph, const solder_ggml_keep *keeps,
                                          size_t count, struct ggml_context **context)
{
    const int pins = solder_count_pins(keeps, count), node_count = ggml_graph_n_nodes(graph);
    const size_t size = (size_t)ggml_graph_size(graph) + (size_t)pins + 1;
    const size_t bytes =
        ggml_graph_overhead_custom(size, true) + ((size_t)pins + 1) * ggml_tensor_overhead();
    *context = ggml_init((struct ggml_init_params){.mem_size = bytes, .no_alloc = true});

    /* ggml_graph_cpy() needs room for gradients if there are any, and nothing public tells. */
    struct ggml_cgraph *copy = ggml_new_graph_custom(*context, size, true);
    ggml_graph_cpy(graph, copy);
    for (int i = 0; i < pins; i++)
        ggml_graph_add_node(copy, NULL);
    struct ggml_tensor **nodes = ggml_graph_nodes(copy);
    for (int from = node_count, to = node_count + pins; from-- > 0;) {
        while (count > 0 && keeps[count - 1].until == nodes[from])
            nodes[--to] = pin_last_keeps(*context, keeps, &count);
        nodes[--to] = nodes[from];
    }
    return copy;
}

struct ggml_cgraph *solder_ggml_pin(const solder_ggml *fusion, struct ggml_cgraph *graph,
                                    struct ggml_context **context)
{
    size_t count;
    const solder_ggml_keep *keeps = solder_ggml_keep_alive(fusion, &count);
    return solder_copy_with_pins(graph, keeps, count, context);
}
