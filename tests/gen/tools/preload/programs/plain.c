/* An ordinary ggml program. It computes mul(rms_norm(x), w) twice at each of two sizes, and prints
 * the first element each time:
 *
 *     plain context    in a context's own memory
 *     plain backend    through the CPU backend
 *     plain scheduler  through a scheduler, which it leaves to allocate
 *     plain repacked   as `context`, but w is marked as ggml marks a repacked weight */
#include <ggml-alloc.h>
#include <ggml-cpu.h>
#include <stdio.h>
#include <string.h>

static void fill(struct ggml_tensor *tensor, float value)
{
    for (int64_t i = 0; i < ggml_nelements(tensor); i++)
        ((float *)tensor->data)[i] = value;
}

static enum ggml_status compute(const char *way, ggml_backend_t cpu, struct ggml_context *context,
                                struct ggml_cgraph *graph, ggml_backend_sched_t scheduler)
{
    if (strcmp(way, "scheduler") == 0)
        return ggml_backend_sched_graph_compute(scheduler, graph);
    if (strcmp(way, "backend") == 0)
        return ggml_backend_graph_compute(cpu, graph);
    return ggml_graph_compute_with_ctx(context, graph, 1);
}

static bool play(const char *way, ggml_backend_t cpu, ggml_backend_sched_t scheduler, int64_t width)
{
    const bool scheduled = strcmp(way, "scheduler") == 0;
    const bool buffered = scheduled || strcmp(way, "backend") == 0;
    struct ggml_context *context = ggml_init((struct ggml_init_params){1 << 20, NULL, buffered});
    struct ggml_tensor *x = ggml_new_tensor_2d(context, GGML_TYPE_F32, width, 3);
    struct ggml_tensor *w = ggml_new_tensor_1d(context, GGML_TYPE_F32, width);
    ggml_backend_buffer_t leaves = buffered ? ggml_backend_alloc_ctx_tensors(context, cpu) : NULL;
    struct ggml_tensor *y = ggml_mul(context, ggml_rms_norm(context, x, 0), w);
    ggml_backend_buffer_t nodes =
        buffered && !scheduled ? ggml_backend_alloc_ctx_tensors(context, cpu) : NULL;
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, y);
    w->extra = strcmp(way, "repacked") == 0 ? w : NULL;

    bool fine = true;
    for (int turn = 1; turn <= 2 && fine; turn++) {
        fill(x, 4);
        fill(w, (float)(turn * width));
        fine = compute(way, cpu, context, graph, scheduler) == GGML_STATUS_SUCCESS;
        printf("%g ", fine ? *(float *)y->data : 0);
    }
    ggml_backend_sched_reset(scheduler);
    ggml_backend_buffer_free(nodes);
    ggml_backend_buffer_free(leaves);
    ggml_free(context);
    return fine;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    ggml_backend_t cpu = ggml_backend_cpu_init();
    ggml_backend_cpu_set_n_threads(cpu, 1);
    ggml_backend_sched_t scheduler = ggml_backend_sched_new(&cpu, NULL, 1, 16, false, false);
    const bool fine = play(argv[1], cpu, scheduler, 8) && play(argv[1], cpu, scheduler, 10);
    ggml_backend_sched_free(scheduler);
    ggml_backend_free(cpu);
    return fine ? 0 : 3;
}
