/* Any bytes as a plan for one of the graphs in tests/cases: it is refused or judged, clearly. */
#include "tests/fuzz/round_trip.h"
#include "tests/support/toy_dialect.h"

#include <glob.h>
#include <solder/verify.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_GRAPHS = 256, HEAD_LENGTH = 128 };

static solder_graph *graphs[MAX_GRAPHS];

static void load_graphs(void)
{
    glob_t paths;
    demand(glob("tests/cases/*.json", 0, NULL, &paths) == 0 && paths.gl_pathc < MAX_GRAPHS,
           "it runs from the top of the tree", "");
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        FILE *file = fopen(paths.gl_pathv[i], "rb");
        demand(file &&
                   solder_json_read_graph(file, &toy_dialect, NULL, &graphs[i], NULL) == SOLDER_OK,
               "a case loads", paths.gl_pathv[i]);
        fclose(file);
    }
    globfree(&paths);
}

/* The graph that the plan names near its start, or else the first. */
static const solder_graph *graph_for(const uint8_t *data, size_t size)
{
    char head[HEAD_LENGTH + 1] = {0};
    memcpy(head, data, size < HEAD_LENGTH ? size : HEAD_LENGTH);
    for (size_t i = 0; graphs[i]; i++)
        if (strstr(head, solder_graph_name(graphs[i])))
            return graphs[i];
    return graphs[0];
}

static void inspect_fault(void *context, const solder_fault *fault)
{
    const solder_plan *plan = context;
    const int32_t commands = (int32_t)solder_plan_count(plan);
    const solder_id tensors = (solder_id)solder_graph_count(solder_plan_graph(plan));
    demand(fault->command >= SOLDER_NONE && fault->command < commands &&
               fault->other_command >= SOLDER_NONE && fault->other_command < commands &&
               fault->tensor >= SOLDER_NONE && fault->tensor < tensors && fault->first_byte >= 0 &&
               fault->first_byte <= fault->end_byte && !strchr(fault->message, '\n'),
           "a fault points at things that exist", fault->message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!graphs[0])
        load_graphs();
    solder_plan *plan;
    solder_error error = {0};
    solder_status status =
        solder_json_parse_plan((const char *)data, size, graph_for(data, size), &plan, &error);
    if (status == SOLDER_OK) {
        demand_plan_round_trip(plan);
        status = solder_verify(plan, inspect_fault, plan, &error);
    }
    if (status != SOLDER_OK)
        demand_clear_refusal(status, &error);
    solder_plan_destroy(plan);
    return 0;
}
