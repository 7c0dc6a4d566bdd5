#include "gen/tools/exec/plugin/engine.h"

#include "runtime/base/error.h"

static GgmlAbi abi;

/* The tables of a type's functions are structs, so one whose entries are known is checked. */
static bool has_our_type_traits(void)
{
    enum ggml_type half;
    return solder_abi_find_type(&abi, "f16", &half) &&
           ggml_get_type_traits(half)->to_float == (ggml_to_float_t)ggml_fp16_to_fp32_row &&
           ggml_get_type_traits_cpu(half)->from_float == (ggml_from_float_t)ggml_cpu_fp32_to_fp16 &&
           ggml_get_type_traits_cpu(GGML_TYPE_F32)->vec_dot_type == GGML_TYPE_F32;
}

solder_status engine_initialize(solder_error *error)
{
    const solder_status status = solder_abi_probe(&abi, error);
    if (status != SOLDER_OK)
        return status;
    ggml_cpu_init();
    if (!has_our_type_traits())
        return solder_fail(error, SOLDER_MISMATCH,
                           "ggml %.32s lays out the traits of a type otherwise than the ggml that "
                           "Solder was compiled against",
                           ggml_version());
    return SOLDER_OK;
}

const GgmlAbi *engine_abi(void)
{
    return &abi;
}

uint32_t engine_release(void)
{
    return abi.release;
}

bool engine_has_type(const char *name)
{
    enum ggml_type type;
    return solder_abi_find_type(&abi, name, &type);
}

bool engine_open(Engine *engine, size_t most_nodes)
{
    const size_t size = most_nodes > 0 ? most_nodes : 1;
    *engine = (Engine){.context = ggml_init((struct ggml_init_params){
                           .mem_size = ggml_graph_overhead_custom(size, false), .no_alloc = true}),
                       .backend = ggml_backend_cpu_init()};
    if (engine->context)
        engine->graph = ggml_new_graph_custom(engine->context, size, false);
    return engine->graph && engine->backend;
}

void engine_close(Engine *engine)
{
    ggml_backend_free(engine->backend);
    ggml_free(engine->context);
    *engine = (Engine){0};
}

bool engine_run(Engine *engine, int threads)
{
    ggml_backend_cpu_set_n_threads(engine->backend, threads);
    return ggml_backend_graph_compute(engine->backend, engine->graph) == GGML_STATUS_SUCCESS;
}

bool engine_run_node(Engine *engine, struct ggml_tensor *node, int threads)
{
    ggml_graph_clear(engine->graph);
    ggml_graph_add_node(engine->graph, node);
    return engine_run(engine, threads);
}
