/* Runs random graphs through a scheduler, which has BLAS too if ggml does. They have in-place ops,
 * a state that is read and written through views, and results that are not flagged.
 *
 *     random_graphs COUNT FILE */
#include "tests/gen/tools/preload/programs/workbench.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

enum { ROWS = 32, STEPS = 14, STATE_SLOTS = 3, MOST_VALUES = STEPS + 2 };

typedef struct {
    Workbench *bench;
    Tensor *values[MOST_VALUES];
    bool is_read[MOST_VALUES];
    uint32_t count;
    Tensor *state;
} Builder;

static Tensor *pick(Builder *b)
{
    const uint32_t back = draw(b->bench, draw(b->bench, 2) ? b->count : 2);
    b->is_read[b->count - 1 - back] = true;
    return b->values[b->count - 1 - back];
}

static Tensor *state_slot(Builder *b)
{
    const size_t row_bytes = b->state->nb[1];
    return ggml_view_2d(b->bench->context, b->state, WIDTH, ROWS, row_bytes,
                        row_bytes * ROWS * draw(b->bench, STATE_SLOTS));
}

static Tensor *next_value(Builder *b)
{
    struct ggml_context *c = b->bench->context;
    Tensor *x = pick(b);
    switch (draw(b->bench, 13)) {
    case 0:
    case 1:
        return ggml_add(c, x, pick(b));
    case 2:
        return ggml_mul(c, ggml_tanh(c, x), pick(b));
    case 3:
        return ggml_rms_norm(c, x, 1e-2F);
    case 4:
    case 5:
        return ggml_mul(c, x, new_leaf(b->bench, 1));
    case 6:
        return ggml_silu(c, x);
    case 7:
        return ggml_scale_inplace(c, x, 0.5F);
    case 8:
        return ggml_mul_mat(c, new_leaf(b->bench, WIDTH), ggml_scale(c, x, 0.2F));
    case 9:
        return ggml_cpy(c, x, state_slot(b));
    case 10:
        return ggml_add(c, x, state_slot(b));
    case 11:
        return ggml_cpy(c, x, ggml_dup_tensor(c, x));
    default:
        return ggml_mul(c, ggml_rms_norm(c, x, 1e-2F), new_leaf(b->bench, 1));
    }
}

static Builder build(Workbench *w, uint64_t seed)
{
    start_over(w);
    w->random = seed;
    Builder b = {w, .count = 2, .state = new_leaf(w, (int64_t)STATE_SLOTS * ROWS)};
    b.values[0] = new_leaf(w, ROWS);
    b.values[1] = new_leaf(w, ROWS);
    while (b.count < MOST_VALUES) {
        Tensor *value = next_value(&b);
        if (!value->view_src && draw(w, 8) == 0)
            ggml_set_output(value);
        ggml_build_forward_expand(w->graph, value);
        b.values[b.count++] = value;
    }
    return b;
}

static void write_results(Workbench *w, const Builder *b)
{
    write_result(w, b->state);
    for (uint32_t i = 2; i < b->count; i++)
        if (!b->values[i]->view_src &&
            (!b->is_read[i] || b->values[i]->flags & GGML_TENSOR_FLAG_OUTPUT))
            write_result(w, b->values[i]);
}

typedef enum { RESERVED_FIRST, ALLOCATED_FIRST, AGAIN_AFTER_RESET, WITHOUT_IT_AFTER, WAYS } Way;

static void run(Workbench *w, ggml_backend_sched_t scheduler, uint64_t seed, Way way)
{
    Builder b = build(w, seed);
    if (way == RESERVED_FIRST) {
        ggml_backend_sched_reserve(scheduler, w->graph);
        b = build(w, seed);
    } else {
        ggml_backend_sched_alloc_graph(scheduler, w->graph);
    }
    if (way == AGAIN_AFTER_RESET)
        ggml_backend_sched_reset(scheduler);
    expect_success(way == WITHOUT_IT_AFTER ? ggml_backend_graph_compute(w->cpu, w->graph)
                                           : ggml_backend_sched_graph_compute(scheduler, w->graph));
    write_results(w, &b);
}

/* A sanitizer's dlopen() ignores this program's search path, so it also looks beside ggml. */
static void *load_blas(void)
{
    void *library = dlopen("libggml-blas.so", RTLD_NOW);
    Dl_info ggml;
    char path[PATH_MAX];
    if (library || !dladdr(dlsym(RTLD_DEFAULT, "ggml_init"), &ggml))
        return library;
    snprintf(path, sizeof path, "%.*s/libggml-blas.so",
             (int)(strrchr(ggml.dli_fname, '/') - ggml.dli_fname), ggml.dli_fname);
    return dlopen(path, RTLD_NOW);
}

static ggml_backend_t open_blas(void)
{
    void *library = load_blas();
    void *symbol = library ? dlsym(library, "ggml_backend_blas_init") : NULL;
    ggml_backend_t (*init)(void);
    memcpy(&init, &symbol, sizeof init);
    return init ? init() : NULL;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    Workbench w = open_workbench(argv[2]);
    ggml_backend_t backends[] = {open_blas(), w.cpu};
    for (uint64_t seed = 0; seed < strtoul(argv[1], NULL, 10); seed++) {
        const int count = backends[0] && seed / WAYS % 2 ? 2 : 1;
        ggml_backend_sched_t scheduler =
            ggml_backend_sched_new(backends + 2 - count, NULL, count, MOST_NODES, false, true);
        run(&w, scheduler, seed, (Way)(seed % WAYS));
        ggml_backend_sched_free(scheduler);
    }
    ggml_backend_free(backends[0]);
    return close_workbench(&w);
}
