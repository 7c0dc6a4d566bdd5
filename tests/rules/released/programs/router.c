/* An ordinary ggml program, which prints the shares of the best two of four experts. */
#include <ggml-alloc.h>
#include <ggml-cpu.h>
#include <stdio.h>

int main(void)
{
    struct ggml_context *context = ggml_init((struct ggml_init_params){1 << 20, NULL, true});
    struct ggml_tensor *logits = ggml_new_tensor_1d(context, GGML_TYPE_F32, 4);
    struct ggml_tensor *p = ggml_soft_max(context, logits);
    struct ggml_tensor *shares = ggml_get_rows(context, ggml_reshape_2d(context, p, 1, 4),
                                               ggml_argsort_top_k(context, p, 2));
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, shares);

    ggml_backend_t cpu = ggml_backend_cpu_init();
    ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(context, cpu);
    ggml_backend_tensor_set(logits, (const float[]){0, 3, 1, 2}, 0, ggml_nbytes(logits));
    const bool computed = ggml_backend_graph_compute(cpu, graph) == GGML_STATUS_SUCCESS;
    printf("%.3f %.3f\n", ((float *)shares->data)[0], ((float *)shares->data)[1]);

    ggml_backend_buffer_free(buffer);
    ggml_backend_free(cpu);
    ggml_free(context);
    return !computed;
}
