#include "tests/bench/sched/dag.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

void *need(void *pointer, const char *what)
{
    if (!pointer) {
        fprintf(stderr, "bench-sched: cannot get %s\n", what);
        exit(EXIT_FAILURE);
    }
    return pointer;
}

static Dag empty_dag(const char *name, size_t tasks, size_t deps)
{
    Dag dag = {.starts = need(calloc(tasks + 1, sizeof(uint32_t)), "memory"),
               .deps = need(calloc(deps + 1, sizeof(uint32_t)), "memory")};
    snprintf(dag.name, sizeof dag.name, "%s", name);
    return dag;
}

static void add_task(Dag *dag)
{
    dag->count++;
    dag->starts[dag->count] = dag->starts[dag->count - 1];
}

static void add_dep(Dag *dag, uint32_t producer)
{
    dag->deps[dag->starts[dag->count]++] = producer;
}

Dag dag_chain(uint32_t count)
{
    Dag dag = empty_dag("chain", count, count);
    for (uint32_t i = 0; i < count; i++) {
        add_task(&dag);
        if (i > 0)
            add_dep(&dag, i - 1);
    }
    return dag;
}

Dag dag_fan(uint32_t count)
{
    Dag dag = empty_dag("fan", count, 2 * (size_t)count);
    add_task(&dag);
    for (uint32_t i = 1; i + 1 < count; i++) {
        add_task(&dag);
        add_dep(&dag, 0);
    }
    add_task(&dag);
    for (uint32_t i = 1; i + 1 < count; i++)
        add_dep(&dag, i);
    return dag;
}

Dag dag_layered(uint32_t layers, uint32_t width)
{
    const size_t count = (size_t)layers * width;
    Dag dag = empty_dag("layered", count, 3 * count);
    for (uint32_t layer = 0; layer < layers; layer++)
        for (uint32_t column = 0; column < width; column++) {
            add_task(&dag);
            for (uint32_t k = 0; k < 3 && layer > 0; k++)
                add_dep(&dag, (layer - 1) * width + (column + k * k) % width);
        }
    return dag;
}

Dag dag_of_plan(const char *path)
{
    json_t *plan = need(json_load_file(path, 0, NULL), path);
    const json_t *commands = need(json_object_get(plan, "commands"), "a plan's commands");
    const json_t *command, *dep;
    size_t deps = 0;
    for (size_t i = 0; (command = json_array_get(commands, i)); i++)
        deps += json_array_size(json_object_get(command, "deps"));

    Dag dag = empty_dag(json_string_value(need(json_object_get(plan, "graph"), "a graph's name")),
                        json_array_size(commands), deps);
    for (size_t i = 0; (command = json_array_get(commands, i)); i++) {
        add_task(&dag);
        for (size_t k = 0; (dep = json_array_get(json_object_get(command, "deps"), k)); k++)
            add_dep(&dag, (uint32_t)json_integer_value(dep));
    }
    json_decref(plan);
    return dag;
}

void dag_free(Dag *dag)
{
    free(dag->starts);
    free(dag->deps);
}
