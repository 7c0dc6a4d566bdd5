/* Preloaded, it makes ggml look like another: IMPOSTOR is a version to give, or the struct that is
 * to seem changed. Each function here answers as ggml's own does otherwise. */
#include <dlfcn.h>
#include <ggml-cpu.h>
#include <stdlib.h>
#include <string.h>

static const char *guise(void)
{
    const char *text = getenv("IMPOSTOR");
    return text ? text : "ggml_nothing";
}

static bool changes(const char *name)
{
    return strcmp(guise(), name) == 0;
}

#define DECLARE_REAL(name)                  \
    void *symbol = dlsym(RTLD_NEXT, #name); \
    __typeof__(name) *real;                 \
    memcpy(&real, &symbol, sizeof real)

const char *ggml_version(void)
{
    DECLARE_REAL(ggml_version);
    return strncmp(guise(), "ggml_", 5) == 0 ? real() : guise();
}

size_t ggml_tensor_overhead(void)
{
    DECLARE_REAL(ggml_tensor_overhead);
    return real() + (changes("ggml_tensor") ? 16 : 0);
}

struct ggml_tensor **ggml_graph_nodes(struct ggml_cgraph *cgraph)
{
    DECLARE_REAL(ggml_graph_nodes);
    return real(cgraph) + changes("ggml_cgraph");
}

void ggml_backend_cpu_set_n_threads(ggml_backend_t backend_cpu, int n_threads)
{
    DECLARE_REAL(ggml_backend_cpu_set_n_threads);
    real(backend_cpu, changes("ggml_cplan") ? 1 : n_threads);
}

const struct ggml_type_traits_cpu *ggml_get_type_traits_cpu(enum ggml_type type)
{
    DECLARE_REAL(ggml_get_type_traits_cpu);
    return real(changes("ggml_type_traits_cpu") ? GGML_TYPE_F32 : type);
}
