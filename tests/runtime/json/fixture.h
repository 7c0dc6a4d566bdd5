/* JSON in tests is written with ' for ", which these calls put right. */
#ifndef TESTS_RUNTIME_JSON_FIXTURE_H
#define TESTS_RUNTIME_JSON_FIXTURE_H

#include "tests/support/test.h"
#include "tests/support/toy_plan.h"

#include <solder/json.h>

#define GRAPH_HEAD "{'format':'solder-graph','version':1,"
#define PLAN_HEAD "{'format':'solder-plan','version':1,"
#define ROW "'type':'f32','ne':[4,1,1,1],'nb':[4,16,16,16]"
#define LEAF "{'op':'NONE'," ROW "}"

/* The result lasts until the next call. */
const char *requote(const char *text);

/* Return NULL and fill in `last_error` if the text is refused. */
extern solder_error last_error;
solder_graph *parse_graph(const char *text);
solder_plan *parse_plan(const char *text, const solder_graph *graph);

/* Writes the plan, or if that is NULL the graph. The caller frees the text. */
char *written(const solder_graph *graph, const solder_plan *plan);

#endif
