#include "gen/tools/run/plugin/gpu/backend.h"

#include "gen/tools/run/plugin/gpu/policy.h"
#include "runtime/host/ggml/fusion.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#define BACKEND_PREFIX "CUDA"
#define OLDEST_GGML_ON_GPU SOLDER_RELEASE(0, 12, 0)
enum { SMALLEST_ARENA = 1 << 20 };

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static GpuBackend *backends;

/* Freeing a backend waits for the whole device, which would spoil another thread's recording. */
static pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER;

/* One for the process, under `device_lock`. */
static struct {
    bool was_tried;
    const GpuDriver *driver;
    const solder_provider *providers;
    solder_provider recorder;
    solder_error failure;
} module;

void solder_backend_warn(const GpuBackend *backend, const char *what, const solder_error *why)
{
    if (!atomic_exchange(&backend->loaded->shared->warned_of_gpu, true))
        fprintf(stderr, "solder: warning: %s on %s is left to ggml: %s\n", what,
                backend->loaded->shared->gpus[backend->number].name, why->message);
}

/* ---- The driver ---- */

static bool record_refusal(const solder_provider *self, const solder_call *call, const char **why)
{
    SharedRule *rule = solder_shared_rule(self->context, solder_command_rule(call->command));
    if (!*why)
        rule->lacks_gpu_kernel = true;
    else if (!atomic_exchange(&rule->declined_on_gpu, true))
        snprintf(rule->gpu_reason, sizeof rule->gpu_reason, "%s", *why);
    return false;
}

static const GpuDriver *find_driver(const SharedState *shared, solder_error *error)
{
    const GpuDriver *driver = dlsym(RTLD_DEFAULT, "solder_gpu_driver");
    if (driver)
        return driver;
    if (!shared->gpu_module[0]) {
        solder_fail(error, SOLDER_FAILED, "this Solder was built without a CUDA toolkit");
        return NULL;
    }
    void *handle = dlopen(shared->gpu_module, RTLD_NOW | RTLD_LOCAL);
    driver = handle ? dlsym(handle, "solder_gpu_driver") : NULL;
    if (!driver)
        solder_fail(error, SOLDER_FAILED, "%s", dlerror());
    return driver;
}

static solder_status load_driver(GpuBackend *backend, solder_error *error)
{
    const LoadedRules *loaded = backend->loaded;
    pthread_mutex_lock(&device_lock);
    if (!module.was_tried) {
        module.was_tried = true;
        module.recorder =
            (solder_provider){sizeof module.recorder, (void *)loaded, .accepts = record_refusal};
        module.driver = find_driver(loaded->shared, &module.failure);
        if (module.driver)
            module.providers =
                module.driver->open_kernels(loaded, &module.recorder, &module.failure);
    }
    backend->driver = module.driver;
    backend->providers = module.providers;
    *error = module.failure;
    pthread_mutex_unlock(&device_lock);
    return backend->providers ? SOLDER_OK : SOLDER_FAILED;
}

/* ---- What the planner asks ---- */

static int32_t use_count(void *host, const struct ggml_cgraph *graph, int node)
{
    const GpuBackend *backend = host;
    return solder_abi_use_count(&backend->loaded->abi, graph,
                                ggml_graph_node((struct ggml_cgraph *)graph, node));
}

/* ggml's CUDA backend trusts it too, so no program can count on an edit that leaves it as it is. */
static uint64_t uid(void *host, const struct ggml_cgraph *graph)
{
    (void)host;
    return solder_abi_uid(graph);
}

static bool is_left_to_ggml(void *host, const struct ggml_tensor *node)
{
    const GpuBackend *backend = host;
    return !backend->loaded->shared->force && solder_grows_with_cache(node);
}

static void detach(void *host, void *attachment)
{
    GpuBackend *backend = host;
    Split *split = attachment, **link = &backend->splits;
    while (*link != split)
        link = &(*link)->next;
    *link = split->next;
    if (split->recording)
        backend->driver->discard(split->recording);
    solder_split_destroy(split);
}

static solder_status create_planner(GpuBackend *backend, solder_error *error)
{
    const LoadedRules *loaded = backend->loaded;
    const solder_ggml_options options = {.size = sizeof options,
                                         .host = backend,
                                         .use_count = use_count,
                                         .uid = uid,
                                         .reserved = is_left_to_ggml,
                                         .detach = detach,
                                         .limited = loaded->shared->limited,
                                         .limit = loaded->shared->limit,
                                         .provider = backend->providers};
    const solder_status status =
        solder_ggml_create(loaded->rules, &options, &backend->fusion, error);
    if (status == SOLDER_OK) {
        backend->fusion->moves_tensors = true;
        solder_disable_rules(loaded, backend->fusion);
    }
    return status;
}

/* ---- Starting ---- */

static solder_status check_ggml(const GgmlAbi *abi, solder_error *error)
{
    const char *streams = getenv("GGML_CUDA_GRAPH_OPT");
    if (abi->release < OLDEST_GGML_ON_GPU)
        return solder_fail(error, SOLDER_MISMATCH, "ggml %.32s is older than 0.12", ggml_version());
    if (!abi->has_slices)
        return solder_fail(
            error, SOLDER_MISMATCH,
            "ggml %.32s lays out struct ggml_cgraph in a way that Solder does not know",
            ggml_version());
    if (streams && strtol(streams, NULL, 10) == 1)
        return solder_fail(error, SOLDER_MISMATCH,
                           "GGML_CUDA_GRAPH_OPT makes it spread a graph over several streams");
    return SOLDER_OK;
}

char *solder_backend_arena(GpuBackend *backend, int64_t bytes, solder_error *error)
{
    for (size_t i = 0; i < MOST_ARENAS; i++) {
        const size_t size = (size_t)SMALLEST_ARENA << i;
        if ((size_t)bytes > size)
            continue;
        if (!backend->arenas[i])
            backend->arenas[i] = ggml_backend_alloc_buffer(backend->ggml.backend, size);
        if (backend->arenas[i])
            return ggml_backend_buffer_get_base(backend->arenas[i]);
        solder_fail(error, SOLDER_NO_MEMORY, "the GPU has no %zu MiB to spare", size >> 20);
        return NULL;
    }
    solder_fail(error, SOLDER_TOO_LARGE, "its plan needs %zu MiB more, and the limit is %d",
                (size_t)bytes >> 20, 1 << (MOST_ARENAS - 1));
    return NULL;
}

bool solder_backend_start(GpuBackend *backend)
{
    if (backend->state != BACKEND_IS_NEW)
        return backend->state == BACKEND_WORKS;
    solder_error error;
    const char *memory = NULL;
    const bool works =
        check_ggml(&backend->loaded->abi, &error) == SOLDER_OK &&
        load_driver(backend, &error) == SOLDER_OK &&
        (memory = solder_backend_arena(backend, 0, &error)) != NULL &&
        backend->driver->open(backend->ggml.backend, memory, &backend->gpu, &error) == SOLDER_OK &&
        create_planner(backend, &error) == SOLDER_OK;
    if (!works)
        solder_backend_warn(backend, "all work", &error);
    backend->state = works ? BACKEND_WORKS : BACKEND_FAILED;
    return works;
}

solder_status solder_backend_record(GpuBackend *backend, Split *split, RecordingFacts *facts,
                                    solder_error *error)
{
    pthread_mutex_lock(&device_lock);
    const solder_status status =
        backend->driver->record(backend->gpu, &split->script, &split->recording, facts, error);
    pthread_mutex_unlock(&device_lock);
    return status;
}

void solder_backend_report_fault(GpuBackend *backend)
{
    const int32_t label = backend->driver->take_fault(backend->gpu);
    if (label == SOLDER_NONE)
        return;
    const char *kernel = "of an earlier graph", *node = "";
    for (const Split *split = backend->splits; split; split = split->next) {
        const solder_plan *plan = split->script.plan;
        const uint32_t command = (uint32_t)(label - split->script.first_label);
        if (split->outcome == GRAPH_TAKEN && command < plan->commands.count) {
            kernel = plan->commands.at[command].kernel_name;
            node =
                plan->graph->details.at[solder_command_node_id(&plan->commands.at[command])].name;
        }
    }
    print_fault(backend->loaded->shared, "kernel %s met an index out of range at node '%s'", kernel,
                node);
}

/* ---- The list ---- */

static bool is_cuda(ggml_backend_t backend)
{
    return strncmp(ggml_backend_name(backend), BACKEND_PREFIX, sizeof BACKEND_PREFIX - 1) == 0;
}

static GpuBackend *create(const LoadedRules *loaded, ggml_backend_t host)
{
    GpuBackend *backend = malloc(sizeof *backend);
    if (!backend)
        return NULL;
    const char *name = ggml_backend_name(host);
    *backend = (GpuBackend){
        backends,
        loaded,
        {&loaded->abi, host, .marker = {.ne = {1, 1, 1, 1}}},
        .number = strtoul(name + sizeof BACKEND_PREFIX - 1, NULL, 10) % MOST_GPUS,
        .checker = {loaded->shared, .backend = host},
    };
    SharedGpu *counts = &loaded->shared->gpus[backend->number];
    if (!counts->name[0])
        snprintf(counts->name, sizeof counts->name, "%s", name);
    return backends = backend;
}

static GpuBackend **link_of(ggml_backend_t backend)
{
    GpuBackend **link = &backends;
    while (*link && (*link)->ggml.backend != backend)
        link = &(*link)->next;
    return link;
}

GpuBackend *solder_backend_find(const LoadedRules *loaded, ggml_backend_t backend)
{
    if (!is_cuda(backend))
        return NULL;
    pthread_mutex_lock(&list_lock);
    GpuBackend *found = *link_of(backend);
    found = found ? found : create(loaded, backend);
    pthread_mutex_unlock(&list_lock);
    return found;
}

/* Recordings hold addresses from ggml's pool of temporary memory, which goes with its backend. */
static void destroy(GpuBackend *backend)
{
    if (backend->state == BACKEND_WORKS) {
        ggml_backend_synchronize(backend->ggml.backend);
        solder_backend_report_fault(backend);
    }
    solder_ggml_destroy(backend->fusion);
    if (backend->gpu)
        backend->driver->close(backend->gpu);
    for (size_t i = 0; i < MOST_ARENAS; i++)
        ggml_backend_buffer_free(backend->arenas[i]);
    solder_checker_release(&backend->checker);
    free(backend);
}

void solder_backend_free(ggml_backend_t backend, BackendFree *release)
{
    if (!is_cuda(backend)) {
        release(backend);
        return;
    }
    pthread_mutex_lock(&list_lock);
    GpuBackend **link = link_of(backend), *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&list_lock);

    pthread_mutex_lock(&device_lock);
    if (found)
        destroy(found);
    release(backend);
    pthread_mutex_unlock(&device_lock);
}
