/* The library that is preloaded. It reaches shells and whatever else the program starts, so it
 * needs nothing but libc, and loads the module only when ggml is first called. */
#include "gen/tools/preload/plugin/interceptor.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef void Function(void);

static Interceptor module;
static SharedState *state; /* once the module has been looked for */

/* ---- Finding ggml ---- */

typedef struct {
    size_t skip;
    char path[PATH_MAX];
} ObjectSearch;

static int pick_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    ObjectSearch *search = context;
    if (search->skip-- > 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", info->dlpi_name);
    return 1;
}

static bool is_ours(const void *symbol)
{
    Dl_info ours, other;
    return dladdr(&module, &ours) && dladdr(symbol, &other) && ours.dli_fbase == other.dli_fbase;
}

/* As the loaded object of that name sees it. */
static void *find_in_object(const char *path, const char *name)
{
    void *object = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = object ? dlsym(object, name) : NULL;
    if (object)
        dlclose(object);
    return symbol;
}

/* Python loads llama.cpp, and llama.cpp may load its CPU backend, outside the global scope. Starts
 * with object number `*next`, and leaves that at the one after. */
static void *find_in_any_object(const char *name, size_t *next)
{
    for (;;) {
        ObjectSearch search = {.skip = (*next)++};
        if (!dl_iterate_phdr(pick_object, &search))
            return NULL;
        void *symbol = find_in_object(search.path, name);
        if (symbol && !is_ours(symbol))
            return symbol;
    }
}

/* Its library stays loaded from here on, and in the global scope, where the module will look. */
static Function *find_in_ggml(const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    symbol = symbol ? symbol : find_in_any_object(name, &(size_t){0});
    Dl_info home;
    if (symbol && dladdr(symbol, &home))
        dlopen(home.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    Function *function;
    memcpy(&function, &symbol, sizeof function);
    return function;
}

/* ---- A second ggml ---- */

static int count_loads(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = info->dlpi_adds;
    return 1;
}

/* Of the library that holds this function. */
static const char *version_beside(const void *function, Dl_info *home)
{
    void *symbol = dladdr(function, home) ? find_in_object(home->dli_fname, "ggml_version") : NULL;
    __typeof__(ggml_version) *version;
    memcpy(&version, &symbol, sizeof version);
    return version ? version() : "from before 0.9";
}

/* Each hook passes all calls on to one ggml, and a later one binds to that too, since it is global.
 */
static void look_for_second_release(void)
{
    static _Atomic unsigned long long loads_seen;
    static atomic_bool found;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (!state || found || atomic_exchange(&loads_seen, loads) == loads)
        return;
    Dl_info homes[2] = {0};
    const char *first = NULL;
    size_t next = 0;
    for (void *function; (function = find_in_any_object("ggml_init", &next));) {
        const char *version = version_beside(function, &homes[first != NULL]);
        first = first ? first : version;
        if (strcmp(first, version) != 0 && !atomic_exchange(&found, true))
            print_fault(state,
                        "the program has loaded ggml %.32s (%s) and ggml %.32s (%s), which Solder "
                        "cannot keep apart; run it without Solder",
                        first, homes[0].dli_fname, version, homes[1].dli_fname);
    }
}

/* ---- Loading the module ---- */

/* There is none for a process that has outlived the command. */
static SharedState *map_shared_state(void)
{
    const char *path = getenv(SHARED_STATE_VARIABLE);
    const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    struct stat status;
    char mark[sizeof SHARED_STATE_MARK];
    void *shared = MAP_FAILED;
    if (pread(file, mark, sizeof mark, 0) == sizeof mark &&
        memcmp(mark, SHARED_STATE_MARK, sizeof mark) == 0 && fstat(file, &status) == 0)
        shared = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return shared == MAP_FAILED ? NULL : shared;
}

/* The oldest releases cannot even say which they are. */
static void report_misfit(SharedState *shared, const char *cause)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", cause);
    __typeof__(ggml_version) *version = (__typeof__(ggml_version) *)find_in_ggml("ggml_version");
    if (!atomic_exchange(&shared->stood_down, true))
        print_fault(shared, "cannot work with ggml %.32s, so the program runs without Solder: %s",
                    version ? version() : "from before 0.9", copy);
}

static void load_module(void)
{
    SharedState *shared = map_shared_state();
    if (!shared)
        return;
    shared->reached = true;
    state = shared;
    find_in_ggml("ggml_backend_sched_new");
    find_in_ggml("ggml_graph_compute");
    void *handle = dlopen(shared->module, RTLD_NOW | RTLD_LOCAL);
    const Interceptor *loaded = handle ? dlsym(handle, "solder_interceptor") : NULL;
    if (!loaded) {
        report_misfit(shared, dlerror());
        return;
    }
    module = *loaded;
    if (!module.start(shared))
        module = (Interceptor){0};
}

static Function *enter(Function *_Atomic *known, const char *name)
{
    static pthread_once_t loading = PTHREAD_ONCE_INIT;
    static _Thread_local bool has_entered; /* the module calls ggml while it starts */
    if (!has_entered) {
        has_entered = true;
        pthread_once(&loading, load_module);
    }
    if (!*known)
        *known = find_in_ggml(name);
    return *known;
}

/* Opens a hook: declares `real`, which is ggml's own function of that name. */
#define ENTER(name)                 \
    static Function *_Atomic known; \
    __typeof__(name) *real = (__typeof__(name) *)enter(&known, #name)

/* ---- The hooks ---- */

ggml_backend_sched_t ggml_backend_sched_new(ggml_backend_t *backends,
                                            ggml_backend_buffer_type_t *bufts, int n_backends,
                                            size_t graph_size, bool parallel, bool op_offload)
{
    ENTER(ggml_backend_sched_new);
    look_for_second_release();
    const size_t size = module.size_scheduler ? module.size_scheduler(graph_size) : graph_size;
    ggml_backend_sched_t sched = real(backends, bufts, n_backends, size, parallel, op_offload);
    if (module.scheduler_made)
        module.scheduler_made(sched, graph_size);
    return sched;
}

void ggml_backend_sched_free(ggml_backend_sched_t sched)
{
    ENTER(ggml_backend_sched_free);
    if (module.scheduler_freed && sched)
        module.scheduler_freed(sched);
    real(sched);
}

void ggml_backend_sched_set_eval_callback(ggml_backend_sched_t sched,
                                          ggml_backend_sched_eval_callback callback,
                                          void *user_data)
{
    ENTER(ggml_backend_sched_set_eval_callback);
    if (module.scheduler_watched)
        module.scheduler_watched(sched, callback != NULL);
    real(sched, callback, user_data);
}

static struct ggml_cgraph *to_reserve(ggml_backend_sched_t sched, struct ggml_cgraph *graph)
{
    if (module.scheduler_reserves)
        module.scheduler_reserves(sched);
    return module.arrange ? module.arrange(sched, graph) : graph;
}

bool ggml_backend_sched_reserve(ggml_backend_sched_t sched, struct ggml_cgraph *measure_graph)
{
    ENTER(ggml_backend_sched_reserve);
    return real(sched, to_reserve(sched, measure_graph));
}

/* ggml has it from 0.9.5 on. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
void ggml_backend_sched_reserve_size(ggml_backend_sched_t sched, struct ggml_cgraph *measure_graph,
                                     size_t *sizes);

void ggml_backend_sched_reserve_size(ggml_backend_sched_t sched, struct ggml_cgraph *measure_graph,
                                     size_t *sizes)
{
    ENTER(ggml_backend_sched_reserve_size);
    real(sched, to_reserve(sched, measure_graph), sizes);
}

bool ggml_backend_sched_alloc_graph(ggml_backend_sched_t sched, struct ggml_cgraph *graph)
{
    ENTER(ggml_backend_sched_alloc_graph);
    return real(sched, module.arrange ? module.arrange(sched, graph) : graph);
}

static enum ggml_status tell(struct ggml_cgraph *graph, enum ggml_status status)
{
    if (module.computed && status == GGML_STATUS_SUCCESS)
        module.computed(graph);
    return status;
}

/* ggml's first call ends in its second, unless its calls to itself pass the hooks by. */
static _Thread_local ggml_backend_sched_t announced;

enum ggml_status ggml_backend_sched_graph_compute(ggml_backend_sched_t sched,
                                                  struct ggml_cgraph *graph)
{
    ENTER(ggml_backend_sched_graph_compute);
    if (module.scheduler_starts)
        module.scheduler_starts(sched, graph);
    announced = sched;
    const enum ggml_status status = real(sched, graph);
    announced = NULL;
    return tell(graph, status);
}

enum ggml_status ggml_backend_sched_graph_compute_async(ggml_backend_sched_t sched,
                                                        struct ggml_cgraph *graph)
{
    ENTER(ggml_backend_sched_graph_compute_async);
    if (module.scheduler_starts && announced != sched)
        module.scheduler_starts(sched, graph);
    return tell(graph, real(sched, graph));
}

enum ggml_status ggml_backend_graph_compute(ggml_backend_t backend, struct ggml_cgraph *cgraph)
{
    ENTER(ggml_backend_graph_compute);
    return tell(cgraph, real(backend, cgraph));
}

enum ggml_status ggml_backend_graph_compute_async(ggml_backend_t backend,
                                                  struct ggml_cgraph *cgraph)
{
    ENTER(ggml_backend_graph_compute_async);
    return tell(cgraph, module.compute_on_backend ? module.compute_on_backend(backend, cgraph, real)
                                                  : real(backend, cgraph));
}

void ggml_backend_free(ggml_backend_t backend)
{
    ENTER(ggml_backend_free);
    if (module.free_backend && backend)
        module.free_backend(backend, real);
    else
        real(backend);
}

/* It ends in the next hook, unless ggml's calls to itself pass the hooks by. */
enum ggml_status ggml_graph_compute_with_ctx(struct ggml_context *ctx, struct ggml_cgraph *cgraph,
                                             int n_threads)
{
    ENTER(ggml_graph_compute_with_ctx);
    return tell(cgraph, real(ctx, cgraph, n_threads));
}

enum ggml_status ggml_graph_compute(struct ggml_cgraph *cgraph, struct ggml_cplan *cplan)
{
    ENTER(ggml_graph_compute);
    look_for_second_release();
    return tell(cgraph, module.compute_on_cpu ? module.compute_on_cpu(cgraph, cplan, real)
                                              : real(cgraph, cplan));
}
