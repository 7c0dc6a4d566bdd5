#include "tests/fuzz/round_trip.h"

#include <solder/verify.h>
#include <stdlib.h>
#include <string.h>

void demand(bool condition, const char *what, const char *detail)
{
    if (condition)
        return;
    fprintf(stderr, "expected that %s:\n%s\n", what, detail);
    abort();
}

void demand_clear_refusal(solder_status status, const solder_error *error)
{
    demand((status == SOLDER_INVALID || status == SOLDER_TOO_LARGE) && error->status == status &&
               error->message[0] && !strchr(error->message, '\n'),
           "a refusal is clear", error->message);
}

/* Writes the plan, or else the graph. The caller frees the text. */
static char *text_of(const solder_graph *graph, const solder_plan *plan)
{
    char *text = NULL;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    const solder_status status = plan ? solder_json_write_plan(file, plan, NULL)
                                      : solder_json_write_graph(file, graph, NULL);
    demand(fclose(file) == 0 && status == SOLDER_OK, "writing succeeds", "");
    return text;
}

/* Frees both texts. */
static void demand_same_text(char *first, char *second)
{
    demand(strcmp(first, second) == 0, "it is written the same again", first);
    free(first);
    free(second);
}

void demand_graph_round_trip(const solder_graph *graph)
{
    char *text = text_of(graph, NULL);
    solder_graph *copy;
    solder_error error = {0};
    solder_json_parse_graph(text, strlen(text), solder_graph_dialect(graph), NULL, &copy, &error);
    demand(copy, "a written graph reads back", error.message);
    demand_same_text(text, text_of(copy, NULL));
    solder_graph_destroy(copy);
}

void demand_plan_round_trip(const solder_plan *plan)
{
    char *text = text_of(NULL, plan);
    solder_plan *copy;
    solder_error error = {0};
    solder_json_parse_plan(text, strlen(text), solder_plan_graph(plan), &copy, &error);
    demand(copy, "a written plan reads back", error.message);
    demand(solder_verify(copy, NULL, NULL, NULL) == solder_verify(plan, NULL, NULL, NULL),
           "it keeps its verdict", text);
    demand_same_text(text, text_of(NULL, copy));
    solder_plan_destroy(copy);
}
