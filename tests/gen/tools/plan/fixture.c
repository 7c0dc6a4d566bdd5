#include "tests/gen/tools/plan/fixture.h"

#include "gen/tools/plan/pictures/markup.h"

const char *norms_graph(size_t count, size_t (*width_of)(size_t norm))
{
    Writer json = {.arena = test_arena()};
    write_raw(&json, "{\"format\": \"solder-graph\", \"version\": 1, \"dialect\": \"ggml\", "
                     "\"name\": \"norms\", \"tensors\": [");
    for (size_t i = 0; i < count; i++) {
        const size_t row = 4 * width_of(i);
        const char *shape = TEXT("\"type\": \"f32\", \"ne\": [%zu, 1, 1, 1], "
                                 "\"nb\": [4, %zu, %zu, %zu]",
                                 width_of(i), row, row, row);
        write_markup(&json,
                     "%s{\"op\": \"NONE\", %s}, {\"op\": \"RMS_NORM\", %s, \"src\": [%zu]},\n"
                     "{\"op\": \"MUL\", %s, \"src\": [%zu, %zu], \"output\": true}\n",
                     i > 0 ? ", " : "", shape, shape, 3 * i, shape, 3 * i + 1, 3 * i);
    }
    write_raw(&json, "]}\n");
    return scratch_file("norms.json", writer_text(&json));
}

void assert_query(const char *file, const char *xpath, const char *expected)
{
    const char *found =
        output_of(SOLDER_WITH((Setup){.program = "xmllint"}, "--nonet", "--xpath", xpath, file));
    ck_assert_msg(strcmp(found, TEXT("%s\n", expected)) == 0, "%s gives\n%.1000snot\n%s", xpath,
                  found, expected);
}
