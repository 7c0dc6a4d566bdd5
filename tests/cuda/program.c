/* <solder/cuda.h> on a real GPU. */
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <cuda_runtime_api.h>
#include <solder/cuda.h>
#include <solder/json.h>
#include <solder/memory.h>

extern const solder_rules fusion_rules;
extern const solder_cuda_kernel fusion_cuda_kernels[], fusion_cuda_ops[];

enum { TABLE, IDS, PICKED, LEFT, RIGHT, SUM, WIDTH = 8, ROWS = 4, BYTES = WIDTH * sizeof(float) };

/* One row is picked, and then two branches join. */
static const char GRAPH[] =
    "{\"format\":\"solder-graph\",\"version\":1,\"dialect\":\"ggml\",\"name\":\"fork\",\"tensors\":"
    "["
    "{\"op\":\"NONE\",\"type\":\"f32\",\"ne\":[8,4,1,1],\"nb\":[4,32,128,128]},"
    "{\"op\":\"NONE\",\"type\":\"i32\",\"ne\":[1,1,1,1],\"nb\":[4,4,4,4],\"input\":true},"
    "{\"op\":\"GET_ROWS\",\"type\":\"f32\",\"ne\":[8,1,1,1],\"nb\":[4,32,32,32],\"src\":[0,1]},"
    "{\"op\":\"CUMSUM\",\"type\":\"f32\",\"ne\":[8,1,1,1],\"nb\":[4,32,32,32],\"src\":[2]},"
    "{\"op\":\"DUP\",\"type\":\"f32\",\"ne\":[8,1,1,1],\"nb\":[4,32,32,32],\"src\":[2]},"
    "{\"op\":\"ADD\",\"type\":\"f32\",\"ne\":[8,1,1,1],\"nb\":[4,32,32,32],\"src\":[3,4],"
    "\"output\":true}]}";

typedef struct {
    void *leaves[2];
    solder_plan *plan;
    solder_cuda_program *program;
    solder_error error;
    size_t edges, early_edges; /* of the graph, when the last command had been launched */
} Fixture;

static void *locate(void *context, solder_id tensor)
{
    return ((Fixture *)context)->leaves[tensor];
}

/* It stands for a host's kernel, and is no kernel node. */
static solder_status launch_copy(const solder_cuda_launch *launch)
{
    const solder_window *windows = launch->call->windows;
    cudaMemcpyAsync(windows[1].data, windows[0].data, BYTES, cudaMemcpyDefault, launch->stream);
    return SOLDER_OK;
}

static solder_status launch_wrongly(const solder_cuda_launch *launch)
{
    (void)launch;
    cudaSetDevice(-1);
    return SOLDER_OK;
}

static solder_status launch_add_and_count(const solder_cuda_launch *launch)
{
    const solder_cuda_kernel *add = fusion_cuda_ops;
    while (strcmp(add->name, "add") != 0)
        add++;
    ck_assert_int_eq(add->launch(launch), SOLDER_OK);

    Fixture *f = launch->call->context;
    enum cudaStreamCaptureStatus capture;
    cudaGraph_t graph;
    cudaGraphNode_t from[ROWS * ROWS], to[ROWS * ROWS];
    cudaGraphEdgeData edges[ROWS * ROWS];
    ck_assert(!cudaStreamGetCaptureInfo(launch->stream, &capture, NULL, &graph, NULL, NULL, NULL));
    f->edges = capture == cudaStreamCaptureStatusActive ? COUNT_OF(edges) : 0;
    ck_assert(f->edges == 0 || !cudaGraphGetEdges(graph, from, to, edges, &f->edges));
    for (size_t i = 0; i < f->edges; i++)
        f->early_edges += edges[i].type == cudaGraphDependencyTypeProgrammatic;
    return SOLDER_OK;
}

static void pick(const Fixture *f, int32_t row)
{
    ck_assert(!cudaMemcpy(f->leaves[IDS], &row, sizeof row, cudaMemcpyDefault));
}

static void fill_leaves(Fixture *f)
{
    float table[WIDTH * ROWS];
    for (size_t i = 0; i < COUNT_OF(table); i++)
        table[i] = (float)i;
    ck_assert(!cudaMalloc(&f->leaves[TABLE], sizeof table));
    ck_assert(!cudaMalloc(&f->leaves[IDS], sizeof(int32_t)));
    ck_assert(!cudaMemcpy(f->leaves[TABLE], table, sizeof table, cudaMemcpyDefault));
    pick(f, 0);
}

static solder_status prepare(Fixture *f, solder_cuda_order order,
                             const solder_cuda_kernel *fallback)
{
    static const solder_cuda_kernel own[] = {{"add", launch_add_and_count, NULL}, {0}};
    static const solder_cuda_kernel *const tables[] = {own, fusion_cuda_kernels, fusion_cuda_ops,
                                                       NULL};
    const solder_cuda_host host = {sizeof host, tables, fallback, locate, f, .order = order};
    solder_graph *graph;
    solder_planner *planner;
    ck_assert_msg(!solder_json_parse_graph(GRAPH, strlen(GRAPH),
                                           solder_rules_dialect(&fusion_rules), NULL, &graph,
                                           &f->error),
                  "%s", f->error.message);
    ck_assert(!solder_planner_create(&fusion_rules, NULL, &planner, NULL));
    ck_assert(!solder_cuda_plan(planner, graph, NULL, &host, &f->plan, NULL));
    ck_assert(!solder_plan_assign_memory(f->plan, NULL));
    if (!f->leaves[TABLE])
        fill_leaves(f);
    return solder_cuda_prepare(f->plan, &host, &f->program, &f->error);
}

static solder_status run(Fixture *f)
{
    const solder_status status = solder_cuda_submit(f->program, NULL, &f->error);
    return status == SOLDER_OK ? solder_cuda_wait(f->program, NULL, &f->error) : status;
}

static float last_result(Fixture *f)
{
    float sums[WIDTH];
    ck_assert_msg(run(f) == SOLDER_OK, "%s", f->error.message);
    ck_assert(!cudaMemcpy(sums, solder_cuda_data(f->program, SUM), BYTES, cudaMemcpyDefault));
    return sums[WIDTH - 1];
}

static const solder_cuda_kernel COPY = {"any", launch_copy, NULL};

TEST_EACH(a_program_is_replayed_on_new_inputs_in_any_order, SOLDER_CUDA_STEPS + 1)
{
    Fixture f = {0};
    ck_assert_msg(!prepare(&f, (solder_cuda_order)_i, &COPY), "%s", f.error.message);
    ck_assert_float_eq(last_result(&f), 2 * 7);
    pick(&f, 2);
    ck_assert_float_eq(last_result(&f), 2 * 23);
    solder_cuda_destroy(f.program);
}
END_TEST

TEST(the_edges_are_the_deps_and_only_those_between_kernels_are_early)
{
    static const size_t expected[][2] = {
        [SOLDER_CUDA_EARLY] = {4, 1}, [SOLDER_CUDA_DEPS] = {4, 0}, [SOLDER_CUDA_CHAIN] = {3, 0}};
    int major = 0;
    ck_assert(!cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    for (size_t order = 0; order < COUNT_OF(expected); order++) {
        Fixture f = {0};
        ck_assert_msg(!prepare(&f, (solder_cuda_order)order, &COPY), "%s", f.error.message);
        ck_assert_uint_eq(f.edges, expected[order][0]);
        ck_assert_uint_eq(f.early_edges, major >= 9 ? expected[order][1] : 0);
    }
}
END_TEST

TEST_EACH(a_bad_index_names_its_command_and_spoils_no_later_run, SOLDER_CUDA_STEPS + 1)
{
    Fixture f = {0};
    ck_assert(!prepare(&f, (solder_cuda_order)_i, &COPY));
    pick(&f, ROWS);
    ck_assert_int_eq(run(&f), SOLDER_FAILED);
    ck_assert_str_eq(f.error.message, "command 0 (get_rows): an index is out of range");
    pick(&f, ROWS - 1);
    ck_assert_float_eq(last_result(&f), 2 * 31);
}
END_TEST

TEST(an_error_in_a_hosts_launcher_names_its_command)
{
    Fixture f = {0};
    ck_assert_int_eq(
        prepare(&f, SOLDER_CUDA_EARLY, &(solder_cuda_kernel){"any", launch_wrongly, NULL}),
        SOLDER_FAILED);
    assert_contains(f.error.message, "command 1 (cumsum): cannot launch it");
    ck_assert_ptr_null(f.program);
    ck_assert_msg(!prepare(&f, SOLDER_CUDA_EARLY, &COPY), "%s", f.error.message);
}
END_TEST
