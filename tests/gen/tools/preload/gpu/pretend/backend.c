/* Preloaded before Solder, it makes ggml's CPU backend pass for a CUDA one. */
#include "tests/gen/tools/preload/gpu/pretend/pretend.h"

#include <dlfcn.h>
#include <ggml-backend.h>
#include <ggml-cpu.h>
#include <stdio.h>

#define DECLARE(name, function, handle)  \
    void *symbol = dlsym(handle, #name); \
    __typeof__(name) *(function);        \
    memcpy(&(function), &symbol, sizeof(function))

const char *ggml_backend_name(ggml_backend_t backend)
{
    DECLARE(ggml_backend_name, real, RTLD_NEXT);
    return strcmp(real(backend), "CPU") == 0 ? "CUDA0" : real(backend);
}

/* Weights that are mapped from their file lie in its memory too. */
ggml_backend_buffer_type_t ggml_backend_buffer_get_type(ggml_backend_buffer_t buffer)
{
    DECLARE(ggml_backend_buffer_get_type, real, RTLD_NEXT);
    const bool is_mapped = strcmp(ggml_backend_buft_name(real(buffer)), "CPU_Mapped") == 0;
    return is_mapped && !pretends("foreign") ? ggml_backend_cpu_buffer_type() : real(buffer);
}

ggml_backend_buffer_t ggml_backend_alloc_buffer(ggml_backend_t backend, size_t size)
{
    DECLARE(ggml_backend_alloc_buffer, real, RTLD_NEXT);
    return pretends("memory") ? NULL : real(backend, size);
}

/* Before allocation Solder sees one more backend, which has memory of its own and takes every
 * node. This address stands for that backend and for its buffer type. */
static void *const device = &(long double){0};

int ggml_backend_sched_get_n_backends(ggml_backend_sched_t sched)
{
    DECLARE(ggml_backend_sched_get_n_backends, real, RTLD_NEXT);
    return real(sched) + 1;
}

ggml_backend_t ggml_backend_sched_get_backend(ggml_backend_sched_t sched, int i)
{
    DECLARE(ggml_backend_sched_get_backend, real, RTLD_NEXT);
    return i == 0 ? device : real(sched, i - 1);
}

ggml_backend_buffer_type_t ggml_backend_get_default_buffer_type(ggml_backend_t backend)
{
    DECLARE(ggml_backend_get_default_buffer_type, real, RTLD_NEXT);
    return backend == device ? device : real(backend);
}

bool ggml_backend_buft_is_host(ggml_backend_buffer_type_t buft)
{
    DECLARE(ggml_backend_buft_is_host, real, RTLD_NEXT);
    return buft != device && real(buft);
}

bool ggml_backend_supports_op(ggml_backend_t backend, const struct ggml_tensor *op)
{
    DECLARE(ggml_backend_supports_op, real, RTLD_NEXT);
    return backend == device ? !pretends("no-ops") : real(backend, op);
}

void ggml_backend_sched_free(ggml_backend_sched_t sched)
{
    DECLARE(ggml_backend_sched_free, real, RTLD_NEXT);
    if (sched && getenv("PRINT_BUFFER"))
        printf("%zu\n",
               ggml_backend_sched_get_buffer_size(sched, ggml_backend_sched_get_backend(sched, 1)));
    real(sched);
}

/* A scheduler's slices go straight to ggml, since a GPU's never reach Solder's hook for the CPU. */
enum ggml_status ggml_graph_compute(struct ggml_cgraph *cgraph, struct ggml_cplan *cplan)
{
    Dl_info cpu;
    dladdr(dlsym(RTLD_NEXT, "ggml_backend_cpu_init"), &cpu);
    DECLARE(ggml_graph_compute, next,
            ggml_graph_size(cgraph) == 0 ? dlopen(cpu.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                                         : RTLD_NEXT);
    return next(cgraph, cplan);
}
