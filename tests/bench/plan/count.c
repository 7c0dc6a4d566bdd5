#include "tests/bench/plan/count.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

_Noreturn void give_up(const char *message)
{
    fprintf(stderr, "bench: %s\n", message);
    exit(1);
}

void start_counting(void)
{
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_ZERO_STATS;
}

/* A line of costs is "LINE COUNT". The one after "calls=" is the callee's, and is counted there. */
static double sum_costs(FILE *dump, const char *file)
{
    char line[4096];
    double total = 0;
    bool wanted = !file;
    bool after_call = false;
    while (fgets(line, sizeof line, dump)) {
        if (file && strncmp(line, "fl=", 3) == 0)
            wanted = strstr(line, file) != NULL;
        if (wanted && !after_call && isdigit((unsigned char)line[0]) && strchr(line, ' '))
            total += strtod(strchr(line, ' '), NULL);
        after_call = strncmp(line, "calls=", 6) == 0;
    }
    return total;
}

double stop_counting(const char *file)
{
    CALLGRIND_DUMP_STATS;
    CALLGRIND_STOP_INSTRUMENTATION;
    static int dumps;
    char path[256];
    snprintf(path, sizeof path, BUILD_DIR "/callgrind.%d.%d", (int)getpid(), ++dumps);
    FILE *dump = fopen(path, "r");
    if (!dump)
        give_up("callgrind wrote no counts: run this through make");
    const double total = sum_costs(dump, file);
    fclose(dump);
    remove(path);
    if (total == 0)
        give_up("callgrind counted nothing: build with -g");
    return total;
}

static solder_planner *create_planner(const solder_rules *rules)
{
    solder_planner *planner;
    solder_error error;
    if (solder_planner_create(rules, NULL, &planner, &error) != SOLDER_OK)
        give_up(error.message);
    return planner;
}

static solder_plan *plan_with(const solder_planner *planner, const solder_graph *graph)
{
    solder_plan *plan;
    solder_error error;
    if (solder_planner_plan(planner, graph, NULL, &plan, &error) != SOLDER_OK)
        give_up(error.message);
    return plan;
}

double count_planning(const solder_rules *rules, const solder_graph *graph, const char *file)
{
    solder_planner *planner = create_planner(rules);
    start_counting();
    solder_plan_destroy(plan_with(planner, graph));
    const double count = stop_counting(file);
    solder_planner_destroy(planner);
    return count;
}

solder_plan *plan_or_give_up(const solder_rules *rules, const solder_graph *graph)
{
    solder_planner *planner = create_planner(rules);
    solder_plan *plan = plan_with(planner, graph);
    solder_planner_destroy(planner);
    return plan;
}
