/* The seeded data, and the ties that it may still hold. */
#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/fill.h"
#include "gen/tools/exec/plugin/tolerance.h"
#include "rules/fusion.h"
#include "tests/support/test.h"

#include <ggml-cpu.h>
#include <math.h>
#include <solder/json.h>
#include <stdlib.h>

typedef struct {
    Pool pool;
    Memory memory;
    solder_graph *graph;
    Model model;
} Filled;

static void fill(Filled *filled, const char *tensors)
{
    char text[2000];
    const int length =
        snprintf(text, sizeof text,
                 "{\"format\": \"solder-graph\", \"version\": 1, \"dialect\": \"ggml\","
                 " \"tensors\": [%s]}",
                 tensors);
    ExecReport report = {0};
    *filled = (Filled){.pool = solder_pool(NULL), .memory.pool = &filled->pool};
    ck_assert(engine_initialize(NULL) == SOLDER_OK);
    ck_assert_msg(solder_json_parse_graph(text, (size_t)length, solder_rules_dialect(&fusion_rules),
                                          NULL, &filled->graph, &report.error) == SOLDER_OK,
                  "%s", report.error.message);
    ck_assert(model_create(&filled->model, filled->graph, &filled->memory, NULL) == SOLDER_OK);
    ck_assert(memory_allocate(&filled->memory, NULL) == SOLDER_OK);
    model_attach(&filled->model);
    ck_assert(fill_model(&filled->model, 1, &(ExecData){0}, &filled->pool, &report) == SOLDER_OK);
}

static void release(Filled *filled)
{
    memory_release(&filled->memory);
    solder_pool_release(&filled->pool);
    solder_graph_destroy(filled->graph);
}

#define TENSOR(op, type, ne, nb, rest) \
    "{\"op\": \"" op "\", \"type\": \"" type "\", \"ne\": [" ne "], \"nb\": [" nb "]" rest "}"

TEST(the_rows_of_a_store_are_in_range_and_distinct_even_through_a_copy)
{
    enum { ROWS = 12 };
    Filled filled;
    /* clang-format off */
    fill(&filled, TENSOR("NONE", "i32", "12,1,1,1", "4,48,48,48", "") ","
                  TENSOR("CONT", "i32", "12,1,1,1", "4,48,48,48", ", \"src\": [0]") ","
                  TENSOR("NONE", "f32", "1,12,1,1", "4,4,48,48", "") ","
                  TENSOR("NONE", "f32", "1,12,1,1", "4,4,48,48", "") ","
                  TENSOR("SET_ROWS", "f32", "1,12,1,1", "4,4,48,48", ", \"src\": [2,1,3], \"view\": [3,0]"));
    /* clang-format on */
    unsigned seen = 0;
    for (int i = 0; i < ROWS; i++)
        seen |= 1U << ((const int32_t *)filled.model.storages[0])[i];
    ck_assert_uint_eq(seen, (1U << ROWS) - 1);
    release(&filled);
}

/* The rows are 2 * cell + head, for 2 heads and 12 rows. */
TEST(an_index_that_is_computed_in_floats_is_in_range)
{
    Filled filled;
    /* clang-format off */
    fill(&filled, TENSOR("NONE", "f32", "6,1,1,1", "4,24,24,24", "") ","
                  TENSOR("SCALE", "f32", "6,1,1,1", "4,24,24,24", ", \"src\": [0], \"params\": [1073741824]") ","
                  TENSOR("ARANGE", "f32", "2,1,1,1", "4,8,8,8", ", \"params\": [0,1073741824,1065353216]") ","
                  TENSOR("RESHAPE", "f32", "2,1,1,1", "4,8,8,8", ", \"src\": [2], \"view\": [2,0]") ","
                  TENSOR("ADD", "f32", "6,1,1,1", "4,24,24,24", ", \"src\": [1,3]") ","
                  TENSOR("CPY", "i32", "6,1,1,1", "4,24,24,24", ", \"src\": [4,5]") ","
                  TENSOR("NONE", "f32", "1,12,1,1", "4,4,48,48", "") ","
                  TENSOR("GET_ROWS", "f32", "1,6,1,1", "4,4,24,24", ", \"src\": [6,5]"));
    /* clang-format on */
    float seen = 0;
    for (int i = 0; i < 6; i++)
        seen += exp2f(((const float *)filled.model.storages[0])[i]);
    ck_assert_float_eq(seen, (1 << 6) - 1);
    release(&filled);
}

/* The second time, the same ids also pick rows, which none may skip. */
TEST_EACH(an_expert_is_skipped_only_where_ggml_allows_it, 2)
{
    Filled filled;
    /* clang-format off */
#define EXPERTS \
    TENSOR("NONE", "f32", "1,8,1,1", "4,4,32,32", "") "," \
    TENSOR("NONE", "f32", "1,8,1,1", "4,4,32,32", "") "," \
    TENSOR("NONE", "i32", "8,1,1,1", "4,32,32,32", "") "," \
    TENSOR("ADD_ID", "f32", "1,8,1,1", "4,4,32,32", ", \"src\": [0,1,2]")
    fill(&filled, _i == 0 ? EXPERTS
                  : EXPERTS "," TENSOR("GET_ROWS", "f32", "1,8,1,1", "4,4,32,32", ", \"src\": [0,2]"));
    /* clang-format on */
    const int32_t *ids = (const int32_t *)filled.model.storages[2];
    int skipped = 0;
    for (int i = 0; i < 8; i++) {
        ck_assert(ids[i] >= -1 && ids[i] < 8);
        skipped += ids[i] == -1;
    }
    ck_assert_int_lt(skipped, 8);
    ck_assert_int_eq(skipped > 0, _i == 0 && strtol(ggml_version(), NULL, 10) >= 1);
    release(&filled);
}

static const char *const WEIGHTS[] = {
    TENSOR("NONE", "q4_K", "1024,40,1,1", "144,576,23040,23040", ""),
    TENSOR("NONE", "iq2_xxs", "1024,40,1,1", "66,264,10560,10560", ""),
    TENSOR("NONE", "f16", "1024,40,1,1", "2,2048,81920,81920", ""),
};

TEST_EACH(a_row_of_weights_has_a_length_near_one, COUNT_OF(WEIGHTS))
{
    char tensors[500];
    snprintf(tensors, sizeof tensors, "%s, %s, %s", WEIGHTS[_i],
             TENSOR("NONE", "f32", "1024,1,1,1", "4,4096,4096,4096", ""),
             TENSOR("MUL_MAT", "f32", "40,1,1,1", "4,160,160,160", ", \"src\": [0,1]"));
    Filled filled;
    fill(&filled, tensors);
    const struct ggml_tensor *weights = &filled.model.tensors[0];
    float last_row[1024], squares = 0;
    ggml_get_type_traits(weights->type)
        ->to_float((const char *)weights->data + 39 * weights->nb[1], last_row, 1024);
    for (size_t i = 0; i < COUNT_OF(last_row); i++)
        squares += last_row[i] * last_row[i];
    ck_assert_msg(squares > 0.25F && squares < 2, "%g", (double)squares);
    release(&filled);
}

#define KEYS TENSOR("NONE", "f32", "3,1,1,1", "4,12,12,12", "")
#define SORT TENSOR("ARGSORT", "i32", "3,1,1,1", "4,12,12,12", ", \"src\": [0], \"params\": [1]")

TEST(drift_is_judged_only_where_no_rounding_decides_an_integer)
{
    Filled filled;
    fill(&filled, KEYS);
    ck_assert(tolerance_of_drift(&filled.model) < 1);
    release(&filled);
    fill(&filled, KEYS "," SORT);
    ck_assert(tolerance_of_drift(&filled.model) > 1e9 &&
              isfinite(tolerance_of_drift(&filled.model)));
    release(&filled);
}

TEST(a_sort_may_differ_only_where_its_keys_tie)
{
    Filled filled;
    fill(&filled, KEYS "," SORT);
    memcpy(filled.model.storages[0], (const float[]){0.5F, nextafterf(0.5F, 0), 0.49F}, 12);
    const char *expected = (const char *)(const int32_t[]){0, 1, 2};
    ck_assert(differ_by_ties(&filled.model, 1, (const char *)(const int32_t[]){1, 0, 2}, expected));
    ck_assert(
        !differ_by_ties(&filled.model, 1, (const char *)(const int32_t[]){0, 2, 1}, expected));
    ck_assert(
        !differ_by_ties(&filled.model, 1, (const char *)(const int32_t[]){0, 1, -1}, expected));
    release(&filled);
}
