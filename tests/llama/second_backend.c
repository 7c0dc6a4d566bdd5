/* Linked into a program, this gives each scheduler one more backend. With a single one ggml
 * reserves again in silence, and GGML_SCHED_DEBUG_REALLOC sees nothing. */
#include <dlfcn.h>
#include <ggml-cpu.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BACKENDS = 16 };

ggml_backend_sched_t ggml_backend_sched_new(ggml_backend_t *backends,
                                            ggml_backend_buffer_type_t *bufts, int n_backends,
                                            size_t graph_size, bool parallel, bool op_offload)
{
    static ggml_backend_t second;
    __typeof__(ggml_backend_sched_new) *real;
    void *symbol = dlsym(RTLD_NEXT, "ggml_backend_sched_new");
    memcpy(&real, &symbol, sizeof real);
    second = second ? second : ggml_backend_cpu_init();
    ggml_backend_t all[MOST_BACKENDS];
    ggml_backend_buffer_type_t types[MOST_BACKENDS];
    if (n_backends >= MOST_BACKENDS)
        abort();
    for (int i = 0; i <= n_backends; i++) {
        all[i] = i < n_backends ? backends[i] : second;
        types[i] = bufts[i < n_backends ? i : i - 1];
    }
    return real(all, types, n_backends + 1, graph_size, parallel, op_offload);
}
