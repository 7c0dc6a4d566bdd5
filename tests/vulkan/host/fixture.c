#include "tests/vulkan/host/fixture.h"

#include "tests/vulkan/generated/fork.h"
#include "tests/vulkan/generated/fork_vulkan.h"

#include <math.h>
#include <solder/json.h>
#include <solder/memory.h>
#include <stdlib.h>

enum { TABLE_OFFSET = 20, IDS_OFFSET = 2052 };

#define ROW "\"type\":\"f32\",\"ne\":[64,1,1,1],\"nb\":[4,256,256,256]"

static const char GRAPH[] =
    "{\"format\":\"solder-graph\",\"version\":1,\"dialect\":\"ggml\",\"name\":\"fork\",\"tensors\":"
    "["
    "{\"op\":\"NONE\",\"type\":\"f32\",\"ne\":[64,4,1,1],\"nb\":[4,256,1024,1024]},"
    "{\"op\":\"NONE\",\"type\":\"i32\",\"ne\":[1,1,1,1],\"nb\":[4,4,4,4],\"input\":true},"
    "{\"op\":\"GET_ROWS\"," ROW ",\"src\":[0,1]},"
    "{\"op\":\"NEG\"," ROW ",\"src\":[2],\"params\":[2]},"
    "{\"op\":\"SQR\"," ROW ",\"src\":[2]},"
    "{\"op\":\"ADD\"," ROW ",\"src\":[3,4]},"
    "{\"op\":\"RMS_NORM\"," ROW ",\"src\":[5],\"output\":true}]}";

/* Mesa and the layer keep memory to the end of the process, in code that is unloaded by then. */
const char *__asan_default_options(void); /* NOLINT: its name is the sanitizer's */
const char *__asan_default_options(void)  /* NOLINT */
{
    return "detect_leaks=0";
}

void use_lavapipe(void)
{
    setenv("VK_ICD_FILENAMES", LAVAPIPE, true);
}

static void *locate(void *context, solder_id tensor)
{
    return ((Fixture *)context)->leaves + (tensor == TABLE ? TABLE_OFFSET : IDS_OFFSET);
}

solder_plan *plan_of(Fixture *f, const char *json, const solder_provider *provider)
{
    const solder_plan_options options = {sizeof options, .provider = provider};
    solder_graph *graph;
    solder_planner *planner;
    solder_plan *plan;
    assert_ok(f, solder_json_parse_graph(json, strlen(json), solder_rules_dialect(&fork_rules),
                                         NULL, &graph, &f->error));
    assert_ok(f, solder_planner_create(&fork_rules, NULL, &planner, &f->error));
    assert_ok(f, solder_planner_plan(planner, graph, &options, &plan, &f->error));
    assert_ok(f, solder_plan_assign_memory(plan, &f->error));
    solder_planner_destroy(planner);
    return plan;
}

void open_fixture(Fixture *f, uint32_t without)
{
    use_lavapipe();
    const solder_vulkan_options options = {sizeof options, without, .validate = true};
    if (!f->device)
        assert_ok(f, solder_vulkan_open(&options, &f->device, &f->error));
    f->library = (solder_vulkan_library){
        sizeof f->library, &fork_vulkan, solder_vulkan_limits_of(f->device),
        .loader = {solder_vulkan_load_file, BUILD_DIR "/tests/vulkan/generated"}};
    f->provider.size = sizeof f->provider;
    solder_provide_vulkan_library(&f->provider, &f->library);
    f->plan = plan_of(f, GRAPH, &f->provider);

    float table[WIDTH * ROWS];
    for (size_t i = 0; i < COUNT_OF(table); i++)
        table[i] = (float)i;
    f->leaves = f->leaves ? f->leaves : solder_vulkan_allocate(f->device, LEAF_BYTES, &f->error);
    assert_ok(f, solder_vulkan_write(f->device, locate(f, TABLE), table, sizeof table, &f->error));
    pick(f, 0);
}

solder_status prepare(Fixture *f)
{
    const solder_vulkan_host host = {sizeof host, &f->provider, locate, .context = f};
    return solder_vulkan_prepare(f->device, f->plan, &host, &f->program, &f->error);
}

void close_fixture(Fixture *f)
{
    solder_graph *graph = (solder_graph *)solder_plan_graph(f->plan);
    solder_vulkan_destroy(f->program);
    solder_vulkan_close(f->device);
    solder_plan_destroy(f->plan);
    solder_graph_destroy(graph);
}

void pick(Fixture *f, int32_t row)
{
    assert_ok(f, solder_vulkan_write(f->device, locate(f, IDS), &row, sizeof row, &f->error));
}

solder_status run(Fixture *f)
{
    const solder_status status = solder_vulkan_submit(f->program, &f->error);
    return status == SOLDER_OK ? solder_vulkan_wait(f->program, &f->error) : status;
}

void expect_row(Fixture *f, int32_t row)
{
    float got[WIDTH];
    double sums[WIDTH], squares = 0;
    assert_ok(f, solder_vulkan_read(f->device, solder_vulkan_data(f->program, NORMED), got,
                                    sizeof got, &f->error));
    for (int i = 0; i < WIDTH; i++) {
        const double x = row * WIDTH + i;
        sums[i] = x * x - x;
        squares += sums[i] * sums[i];
    }
    for (int i = 0; i < WIDTH; i++)
        ck_assert_double_eq_tol(got[i], sums[i] / sqrt(squares / WIDTH), 1e-5);
}
