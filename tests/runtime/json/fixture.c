#include "tests/runtime/json/fixture.h"

solder_error last_error;

const char *requote(const char *text)
{
    static char copy[4096];
    ck_assert_int_lt(snprintf(copy, sizeof copy, "%s", text), sizeof copy);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

solder_graph *parse_graph(const char *text)
{
    solder_graph *graph;
    const solder_status status = solder_json_parse_graph(requote(text), strlen(text), &toy_dialect,
                                                         NULL, &graph, &last_error);
    ck_assert_int_eq(status, graph ? SOLDER_OK : last_error.status);
    return graph;
}

solder_plan *parse_plan(const char *text, const solder_graph *graph)
{
    solder_plan *plan;
    const solder_status status =
        solder_json_parse_plan(requote(text), strlen(text), graph, &plan, &last_error);
    ck_assert_int_eq(status, plan ? SOLDER_OK : last_error.status);
    return plan;
}

char *written(const solder_graph *graph, const solder_plan *plan)
{
    char *text = NULL;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    ck_assert_int_eq(plan ? solder_json_write_plan(file, plan, NULL)
                          : solder_json_write_graph(file, graph, NULL),
                     SOLDER_OK);
    fclose(file);
    return text;
}
