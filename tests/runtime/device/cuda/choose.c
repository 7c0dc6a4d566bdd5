#include "runtime/device/cuda/choose.h"

#include "runtime/device/cuda/product.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <solder/json.h>

extern const solder_rules fusion_rules;

static solder_status launch(const solder_cuda_launch *unused)
{
    (void)unused;
    return SOLDER_OK;
}

static bool has_no_params(const solder_command *command)
{
    return solder_cuda_node_fits(command, 0, 0);
}

static bool has_floats(const solder_command *command)
{
    return solder_cuda_node_fits(command, UINT32_MAX, 0);
}

/* In place of those that need cuBLAS. */
const solder_cuda_kernel solder_cuda_products[] = {{"mul_mat", launch, has_floats}, {0}};

typedef struct {
    solder_cuda_host host;
    solder_graph *graph;
    solder_plan *plan;
    solder_error error;
} Fixture;

static solder_status plan_and_check(Fixture *f, const char *path)
{
    FILE *file = fopen(path, "r");
    solder_planner *planner;
    ck_assert(
        !solder_json_read_graph(file, solder_rules_dialect(&fusion_rules), NULL, &f->graph, NULL));
    fclose(file);
    f->host.size = sizeof f->host;
    ck_assert(!solder_planner_create(&fusion_rules, NULL, &planner, NULL));
    ck_assert(!solder_cuda_plan(planner, f->graph, NULL, &f->host, &f->plan, NULL));
    solder_planner_destroy(planner);
    return solder_cuda_check(f->plan, &f->host, &f->error);
}

static void release(Fixture *f)
{
    solder_plan_destroy(f->plan);
    solder_graph_destroy(f->graph);
}

static const solder_cuda_kernel *row_for(const Fixture *f, const solder_command *command)
{
    const solder_call call = {sizeof call, command, .workers = 1};
    HostKernels kernels;
    ReadyKernel kernel;
    solder_cuda_open_kernels(&kernels, &f->host);
    ck_assert(
        !solder_kernel_prepare(&kernel, solder_cuda_choose(&kernels, &call, NULL), &call, NULL));
    return kernel.prepared.state;
}

#define PLAIN "tests/cases/plain.json" /* rms_norm, then mul */
#define TABLES(...)                                          \
    (const solder_cuda_kernel *const[])                      \
    {                                                        \
        (const solder_cuda_kernel[]){__VA_ARGS__, {0}}, NULL \
    }

TEST(a_rule_with_no_kernel_stands_aside)
{
    Fixture with = {.host.tables = TABLES({"norm_scale", launch, NULL})};
    ck_assert(!plan_and_check(&with, PLAIN));
    ck_assert_uint_eq(solder_plan_count(with.plan), 1);

    Fixture without = {.host.fallback = &(solder_cuda_kernel){"any", launch, NULL}};
    ck_assert(!plan_and_check(&without, PLAIN));
    ck_assert_uint_eq(solder_plan_count(without.plan), 2);
    release(&with);
    release(&without);
}
END_TEST

static bool takes_norm_scale(const solder_provider *self, const solder_call *call, const char **why)
{
    (void)why;
    return strcmp(solder_command_kernel_name(call->command), "norm_scale") == 0 &&
           call->windows[0].ne[1] <= *(const int64_t *)self->context;
}

TEST(a_provider_comes_before_the_tables_and_may_decline_by_size)
{
    for (int64_t most_rows = 0; most_rows <= 1000; most_rows += 1000) {
        const solder_provider own = {sizeof own, &most_rows, .accepts = takes_norm_scale};
        Fixture f = {.host.provider = &own,
                     .host.fallback = &(solder_cuda_kernel){"any", launch, NULL}};
        ck_assert(!plan_and_check(&f, PLAIN));
        ck_assert_uint_eq(solder_plan_count(f.plan), most_rows > 0 ? 1 : 2);
        release(&f);
    }
}
END_TEST

TEST(an_op_with_no_kernel_is_refused_by_name)
{
    Fixture f = {.host.tables = TABLES({"rms_norm", launch, NULL})};
    ck_assert_int_eq(plan_and_check(&f, PLAIN), SOLDER_INVALID);
    assert_contains(f.error.message, "command 1, for tensor 3");
    assert_contains(f.error.message, "there is no CUDA kernel for mul(a: f32, b: f32, out: f32)");
    release(&f);
}
END_TEST

TEST(a_row_that_does_not_know_a_param_leaves_the_node_to_the_next)
{
    Fixture f = {.host.tables =
                     TABLES({"rms_norm", launch, has_no_params}, {"rms_norm", launch, has_floats},
                            {"mul", launch, has_no_params})};
    ck_assert(!plan_and_check(&f, PLAIN));
    const solder_command *norm = solder_plan_at(f.plan, 0);
    ck_assert_ptr_eq(row_for(&f, norm), &f.host.tables[0][1]);
    ck_assert_double_eq_tol(solder_cuda_node_param(norm, 0, true, 0, 7), 0, 1e-4);
    ck_assert_double_gt(solder_cuda_node_param(norm, 0, true, 0, 7), 0);
    ck_assert_double_eq(solder_cuda_node_param(norm, 0, true, SOLDER_RELEASE(9, 0, 0), 7), 7);
    release(&f);
}
END_TEST

#define SQUARE "\"type\":\"f32\",\"ne\":[4,4,1,1],\"nb\":[4,16,64,64]"

static const struct {
    const char *release;
    int of_sum, of_x;
    solder_format weights, wanted;
} PRECISIONS[] = {
    {"1.0.0", 0, 0, SOLDER_F16, SOLDER_F16},   {"1.0.0", 10, 0, SOLDER_F16, SOLDER_F32},
    {"0.12.0", 10, 0, SOLDER_F16, SOLDER_F16}, {"1.0.0", 0, 10, SOLDER_BF16, SOLDER_F32},
    {"1.0.0", 0, 15, SOLDER_F16, SOLDER_F32},  {"1.0.0", 0, 15, SOLDER_BF16, SOLDER_BF16},
    {"1.0.0", 0, 20, SOLDER_F16, SOLDER_F16},  {"1.0.0", 0, 30, SOLDER_F32, SOLDER_F32},
};

TEST_EACH(a_product_rounds_no_further_than_its_node_allows, COUNT_OF(PRECISIONS))
{
    const char *graph = TEXT(
        "{\"format\":\"solder-graph\",\"version\":1,\"dialect\":\"ggml\",\"name\":\"g\","
        "\"dialect_version\":\"%s\",\"tensors\":[{\"name\":\"x\",\"op\":\"NONE\"," SQUARE "},"
        "{\"name\":\"y\",\"op\":\"MUL_MAT\",\"src\":[0,0],\"params\":[%d,0,0,%d]," SQUARE "}]}",
        PRECISIONS[_i].release, PRECISIONS[_i].of_sum, PRECISIONS[_i].of_x);
    Fixture f = {0};
    ck_assert(!plan_and_check(&f, scratch_file("product.json", graph)));
    ck_assert_int_eq(solder_cuda_product_format(solder_plan_at(f.plan, 0), PRECISIONS[_i].weights),
                     PRECISIONS[_i].wanted);
    release(&f);
}
END_TEST

TEST(a_quantized_product_is_left_to_the_host)
{
    static const char *const graphs[] = {"tests/graphs/gpt2-f16.decode-nofa.json",
                                         "tests/graphs/gpt2.decode.json"};
    for (size_t i = 0; i < COUNT_OF(graphs); i++) {
        Fixture f = {.host.fallback = &(solder_cuda_kernel){"any", launch, NULL}};
        ck_assert(!plan_and_check(&f, graphs[i]));
        size_t first = 0;
        while (strcmp(solder_command_kernel_name(solder_plan_at(f.plan, first)), "mul_mat") != 0)
            first++;
        ck_assert_ptr_eq(row_for(&f, solder_plan_at(f.plan, first)),
                         i == 0 ? solder_cuda_products : f.host.fallback);
        release(&f);
    }
}
END_TEST
