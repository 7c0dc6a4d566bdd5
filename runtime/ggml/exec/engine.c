#include "runtime/ggml/exec/engine.h"

#include <stdlib.h>

bool engine_open(Engine *engine, size_t most_nodes, int most_threads)
{
    const size_t size = most_nodes > 0 ? most_nodes : 1;
    struct ggml_threadpool_params threads = ggml_threadpool_params_default(most_threads);
    *engine = (Engine){.context = ggml_init((struct ggml_init_params){
                           .mem_size = ggml_graph_overhead_custom(size, false), .no_alloc = true}),
                       .threadpool = ggml_threadpool_new(&threads)};
    if (engine->context)
        engine->graph = ggml_new_graph_custom(engine->context, size, false);
    return engine->graph && engine->threadpool;
}

void engine_close(Engine *engine)
{
    ggml_threadpool_free(engine->threadpool);
    ggml_free(engine->context);
    free(engine->work);
    *engine = (Engine){0};
}

bool engine_run(Engine *engine, int threads)
{
    struct ggml_cplan plan = ggml_graph_plan(engine->graph, threads, engine->threadpool);
    if (plan.work_size > engine->work_size) {
        free(engine->work);
        engine->work = malloc(plan.work_size);
        engine->work_size = engine->work ? plan.work_size : 0;
        if (!engine->work)
            return false;
    }
    plan.work_data = engine->work;
    return ggml_graph_compute(engine->graph, &plan) == GGML_STATUS_SUCCESS;
}

bool engine_run_node(Engine *engine, struct ggml_tensor *node, int threads)
{
    ggml_graph_clear(engine->graph);
    ggml_graph_add_node(engine->graph, node);
    return engine_run(engine, threads);
}
