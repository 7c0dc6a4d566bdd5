#include "gen/tools/run/plugin/cpu_backend.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* The field `use_ref` came after 0.9.6, at the end, together with the function that sets it. */
typedef void SetUseRef(ggml_backend_t backend, bool use_ref);
enum { USE_REF_OFFSET = offsetof(struct ggml_cplan, abort_callback_data) + sizeof(void *) };

/* Written only while the module starts, when no other thread is in it. */
static SetUseRef *set_use_ref;
static struct {
    bool waiting;
    int threads;
    bool use_ref;
} probe;

bool solder_cpu_backend_wants_reference(const struct ggml_cplan *cplan)
{
    return set_use_ref && ((const unsigned char *)cplan)[USE_REF_OFFSET] != 0;
}

bool solder_cpu_backend_take_probe(const struct ggml_cplan *cplan)
{
    if (!probe.waiting)
        return false;
    probe.waiting = false;
    probe.threads = cplan->n_threads;
    probe.use_ref = solder_cpu_backend_wants_reference(cplan);
    return true;
}

static bool reaches_hook(ggml_backend_t cpu, struct ggml_cgraph *graph, int threads, bool use_ref)
{
    ggml_backend_cpu_set_n_threads(cpu, threads);
    if (set_use_ref)
        set_use_ref(cpu, use_ref);
    probe.waiting = true;
    ggml_backend_graph_compute(cpu, graph);
    const bool reached = !probe.waiting;
    probe.waiting = false;
    return reached;
}

/* The first graph is empty, since ggml computes it if the hook is not reached. */
static const char *check_calls(ggml_backend_t cpu, struct ggml_context *context)
{
    enum { THREADS = 3 };
    struct ggml_cgraph *graph = ggml_new_graph_custom(context, 4, false);
    if (!reaches_hook(cpu, graph, 1, false))
        return "ggml's calls to its own functions cannot be intercepted, as happens when it is "
               "linked with -Bsymbolic-functions";
    const bool was_off = !probe.use_ref;
    struct ggml_tensor *x = ggml_new_tensor_2d(context, GGML_TYPE_F32, 8, 8);
    ggml_build_forward_expand(graph, ggml_add(context, x, x));
    reaches_hook(cpu, graph, THREADS, true);
    if (probe.threads != THREADS || !was_off || probe.use_ref != (set_use_ref != NULL))
        return "this ggml lays out struct ggml_cplan in a way that Solder does not know";
    return NULL;
}

/* The library's kernels call ggml's dot products through these. */
static bool has_our_type_traits(const GgmlAbi *abi)
{
    enum ggml_type weights, input;
    if (!solder_abi_find_type(abi, "q4_0", &weights) || !solder_abi_find_type(abi, "q8_0", &input))
        return false;
    const struct ggml_type_traits_cpu *traits = ggml_get_type_traits_cpu(weights);
    return traits->from_float && traits->vec_dot && traits->vec_dot_type == input &&
           (traits->nrows == 1 || traits->nrows == 2);
}

const char *solder_cpu_backend_check(const GgmlAbi *abi)
{
    void *symbol = dlsym(RTLD_DEFAULT, "ggml_backend_cpu_set_use_ref");
    memcpy(&set_use_ref, &symbol, sizeof set_use_ref);
    ggml_backend_t cpu = ggml_backend_cpu_init();
    if (!cpu)
        return "ggml has no CPU backend";
    struct ggml_context *context = ggml_init((struct ggml_init_params){.mem_size = 1 << 13});
    const char *fault = check_calls(cpu, context);
    ggml_free(context);
    ggml_backend_free(cpu);
    if (!fault && !has_our_type_traits(abi))
        return "this ggml lays out struct ggml_type_traits_cpu in a way that Solder does not know";
    return fault;
}
