/* Computes with what one release of ggml has and another lacks. Each graph ends in a scaled norm,
 * so some rule fires whatever becomes of the rest.
 *
 *     features FEATURE FILE
 *
 *     types    a product with a bias, for each type of weights that this ggml can encode
 *     experts  gated experts, of which one is skipped if this ggml allows it
 *     yarn     a stretched rope
 *     leaf     a graph with a leaf among its nodes, as ggml's test-backend-ops makes them
 *     growing  a hundred small graphs, each of a size of its own
 *     twice    a scheduler's graph whose input is set once, and which is computed twice
 *     placed   a scheduler's graph with an intermediate in the program's own buffer
 *     nested   a custom op that computes more graphs than Solder keeps plans for
 *     aborted  a graph that is aborted, and then computed
 *     second   a graph after the library that $SECOND names was loaded */
#include "tests/gen/tools/preload/programs/workbench.h"

#include <dlfcn.h>
#include <string.h>

static void compute_scaled_norm(Workbench *w, Tensor *x, Tensor *extra_node)
{
    Tensor *norm = ggml_rms_norm(w->context, ggml_dup(w->context, x), 1e-6F);
    Tensor *y = add_output(w, ggml_mul(w->context, norm, new_leaf(w, 1)));
    if (extra_node)
        ggml_graph_add_node(w->graph, extra_node);
    ggml_gallocr_t allocator = ggml_gallocr_new(ggml_backend_cpu_buffer_type());
    ggml_gallocr_alloc_graph(allocator, w->graph);
    expect_success(ggml_backend_graph_compute(w->cpu, w->graph));
    write_result(w, y);
    ggml_gallocr_free(allocator);
    start_over(w);
}

static Tensor *new_integers(Workbench *w, int32_t first, int32_t second)
{
    Tensor *pair = ggml_new_tensor_1d(w->context, GGML_TYPE_I32, 2);
    ggml_tallocr_alloc(&w->leaf_allocator, pair);
    memcpy(pair->data, (int32_t[]){first, second}, ggml_nbytes(pair));
    return pair;
}

/* Prints the name of each. */
static void multiply_by_each_type(Workbench *w)
{
    enum { BLOCK = 256, PARTS = BLOCK / WIDTH };
    for (enum ggml_type type = 0; type < GGML_TYPE_COUNT; type++) {
        const struct ggml_type_traits_cpu *traits = ggml_get_type_traits_cpu(type);
        if (!traits->from_float || !traits->vec_dot)
            continue;
        Tensor *weights = ggml_new_tensor_2d(w->context, type, BLOCK, WIDTH);
        ggml_tallocr_alloc(&w->leaf_allocator, weights);
        traits->from_float(new_leaf(w, BLOCK)->data, weights->data, ggml_nelements(weights));
        Tensor *x = ggml_reshape_1d(w->context, new_leaf(w, PARTS), BLOCK);
        Tensor *product = ggml_mul_mat(w->context, weights, x);
        compute_scaled_norm(w, ggml_add(w->context, product, new_leaf(w, 1)), NULL);
        puts(ggml_type_name(type));
    }
}

static Tensor *gated_experts(Workbench *w)
{
    enum { EXPERTS = 4, ROWS = EXPERTS * WIDTH };
    const bool can_skip = strtol(ggml_version(), NULL, 10) >= 1;
    Tensor *x = new_leaf(w, 1), *ids = new_integers(w, 1, can_skip ? -1 : 3), *products[2];
    for (int i = 0; i < 2; i++) {
        Tensor *weights = ggml_reshape_3d(w->context, new_leaf(w, ROWS), WIDTH, WIDTH, EXPERTS);
        products[i] = ggml_mul_mat_id(w->context, weights, x, ids);
    }
    return ggml_swiglu_split(w->context, products[0], products[1]);
}

static Tensor *stretched_rope(Workbench *w)
{
    Tensor *x = ggml_reshape_3d(w->context, new_leaf(w, 4), WIDTH, 2, 2);
    Tensor *turned = ggml_rope_ext(w->context, x, new_integers(w, 1, 201), NULL, WIDTH,
                                   GGML_ROPE_TYPE_NEOX, 4096, 10000, 0.25F, 1, 1, 32, 1);
    return ggml_scale(w->context, turned, 0.5F);
}

static void grow(Workbench *w)
{
    for (int64_t rows = 1; rows <= 100; rows++)
        compute_scaled_norm(w, new_leaf(w, rows), NULL);
}

static ggml_backend_sched_t new_scheduler(Workbench *w)
{
    return ggml_backend_sched_new(&w->cpu, NULL, 1, MOST_NODES, false, false);
}

static void compute_twice(Workbench *w)
{
    struct ggml_context *c = w->context;
    Tensor *x = ggml_new_tensor_1d(c, GGML_TYPE_F32, WIDTH), *bias = new_leaf(w, 1);
    ggml_set_input(x);
    Tensor *norm = ggml_rms_norm(c, ggml_mul_mat(c, new_leaf(w, WIDTH), x), 1e-5F);
    Tensor *y = add_output(w, ggml_add(c, ggml_add(c, norm, bias), bias));
    ggml_backend_sched_t scheduler = new_scheduler(w);
    ggml_backend_sched_alloc_graph(scheduler, w->graph);
    memcpy(x->data, bias->data, ggml_nbytes(x));
    for (int turn = 0; turn < 2; turn++) {
        expect_success(ggml_backend_sched_graph_compute(scheduler, w->graph));
        write_result(w, y);
    }
    ggml_backend_sched_free(scheduler);
}

static void place_by_hand(Workbench *w)
{
    Tensor *own = new_leaf(w, 2), *sum = ggml_add(w->context, new_leaf(w, 2), new_leaf(w, 1));
    ggml_backend_tensor_alloc(own->buffer, sum, own->data);
    add_output(w, ggml_tanh(w->context, sum));
    ggml_backend_sched_t scheduler = new_scheduler(w);
    expect_success(ggml_backend_sched_graph_compute(scheduler, w->graph));
    write_result(w, own);
    ggml_backend_sched_free(scheduler);
}

static void compute_many(Tensor *result, const Tensor *x, int thread, int threads, void *unused)
{
    (void)thread, (void)threads, (void)unused;
    for (int64_t size = 1; size <= 600; size++) {
        struct ggml_context *c = ggml_init((struct ggml_init_params){1 << 16, NULL, false});
        struct ggml_cgraph *graph = ggml_new_graph_custom(c, 4, false);
        Tensor *ones = ggml_set_f32(ggml_new_tensor_1d(c, GGML_TYPE_F32, size), 1);
        ggml_build_forward_expand(graph, ggml_sqr(c, ggml_relu(c, ones)));
        expect_success(ggml_graph_compute_with_ctx(c, graph, 1));
        ggml_free(c);
    }
    memcpy(result->data, x->data, ggml_nbytes(x));
}

static bool abort_once(void *calls)
{
    return (*(int *)calls)++ == 0;
}

static void abort_and_compute(Workbench *w)
{
    int calls = 0;
    Tensor *y =
        add_output(w, ggml_tanh(w->context, ggml_add(w->context, new_leaf(w, 1), new_leaf(w, 1))));
    ggml_backend_sched_t scheduler = new_scheduler(w);
    ggml_backend_cpu_set_abort_callback(w->cpu, abort_once, &calls);
    if (ggml_backend_sched_graph_compute(scheduler, w->graph) != GGML_STATUS_ABORTED)
        exit(4);
    expect_success(ggml_backend_sched_graph_compute(scheduler, w->graph));
    write_result(w, y);
    ggml_backend_sched_free(scheduler);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    Workbench w = open_workbench(argv[2]);
    if (strcmp(argv[1], "types") == 0)
        multiply_by_each_type(&w);
    else if (strcmp(argv[1], "experts") == 0)
        compute_scaled_norm(&w, gated_experts(&w), NULL);
    else if (strcmp(argv[1], "yarn") == 0)
        compute_scaled_norm(&w, stretched_rope(&w), NULL);
    else if (strcmp(argv[1], "growing") == 0)
        grow(&w);
    else if (strcmp(argv[1], "twice") == 0)
        compute_twice(&w);
    else if (strcmp(argv[1], "placed") == 0)
        place_by_hand(&w);
    else if (strcmp(argv[1], "nested") == 0)
        compute_scaled_norm(&w, ggml_map_custom1(w.context, new_leaf(&w, 2), compute_many, 1, NULL),
                            NULL);
    else if (strcmp(argv[1], "aborted") == 0)
        abort_and_compute(&w);
    else if (strcmp(argv[1], "second") == 0 && !dlopen(getenv("SECOND"), RTLD_NOW))
        return 2;
    else
        compute_scaled_norm(&w, new_leaf(&w, 2), new_leaf(&w, 1));
    return close_workbench(&w);
}
