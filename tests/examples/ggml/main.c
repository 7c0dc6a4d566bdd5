/* A ggml program with one fused kernel of its own:
 *
 *     solder gen my.solder --standalone --with-ggml --prefix my -o .
 *     cc main.c my.c -lggml-cpu -lggml-base -lm */
#include "my.h"

#include <ggml-alloc.h>
#include <ggml-cpu.h>
#include <math.h>
#include <stdio.h>

enum { WIDTH = 4 };

static void rms_mul(my_rms_mul_tensors args)
{
    const int64_t width = args.x->ne[0];
    const float *w = args.w->data;
    for (int64_t row = 0; row < ggml_nrows(args.x); row++) {
        const float *x = (const float *)args.x->data + row * width;
        float *y = (float *)args.y->data + row * width, squares = 0;
        for (int64_t i = 0; i < width; i++)
            squares += x[i] * x[i];
        for (int64_t i = 0; i < width; i++)
            y[i] = x[i] / sqrtf(squares / (float)width + args.eps) * w[i];
    }
}

/* Stands for the dispatcher that a backend already has. */
static void compute_node(struct ggml_context *context, struct ggml_tensor *node)
{
    struct ggml_cgraph *alone = ggml_new_graph_custom(context, 1, false);
    ggml_graph_add_node(alone, node);
    struct ggml_cplan plan = ggml_graph_plan(alone, 1, NULL);
    ggml_graph_compute(alone, &plan);
}

static void compute(solder_ggml *fusion, struct ggml_context *context, struct ggml_cgraph *graph)
{
    const solder_plan *plan = solder_ggml_plan(fusion, graph);
    for (size_t i = 0; plan && i < solder_plan_count(plan); i++) {
        const solder_command *command = solder_plan_at(plan, i);
        puts(solder_command_kernel_name(command));
        if (solder_command_kernel(command) == MY_KERNEL_RMS_MUL)
            rms_mul(my_rms_mul_args(command));
        else
            compute_node(context, solder_command_node(command));
    }
}

static void allocate(solder_ggml *fusion, ggml_gallocr_t allocator, struct ggml_cgraph *graph)
{
    struct ggml_context *pins;
    solder_ggml_reorder(fusion, graph);
    struct ggml_cgraph *pinned = solder_ggml_pin(fusion, graph, &pins);
    ggml_gallocr_reserve(allocator, pinned);
    ggml_gallocr_alloc_graph(allocator, pinned);
    ggml_free(pins);
}

int main(void)
{
    solder_ggml *fusion;
    if (solder_ggml_create(&my_rules, NULL, &fusion, NULL) != SOLDER_OK)
        return 1;
    struct ggml_context *context = ggml_init((struct ggml_init_params){1 << 20, NULL, true});
    struct ggml_tensor *x = ggml_new_tensor_1d(context, GGML_TYPE_F32, WIDTH);
    struct ggml_tensor *w = ggml_new_tensor_1d(context, GGML_TYPE_F32, WIDTH);
    struct ggml_tensor *y = ggml_mul(context, ggml_rms_norm(context, ggml_neg(context, x), 0), w);
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_set_input(x);
    ggml_set_input(w);
    ggml_set_output(y);
    ggml_build_forward_expand(graph, y);

    ggml_gallocr_t allocator = ggml_gallocr_new(ggml_backend_cpu_buffer_type());
    allocate(fusion, allocator, graph);
    ggml_backend_tensor_set(x, (float[WIDTH]){2, -2, 2, -2}, 0, ggml_nbytes(x));
    ggml_backend_tensor_set(w, (float[WIDTH]){1, 2, 3, 4}, 0, ggml_nbytes(w));
    compute(fusion, context, graph);
    const float *result = y->data;
    printf("%g %g %g %g\n", result[0], result[1], result[2], result[3]);

    ggml_gallocr_free(allocator);
    ggml_free(context);
    solder_ggml_destroy(fusion);
    return 0;
}
