/* A graph rebuilt as ggml tensors. Each storage has memory of its own, so that nothing here shares
 * a mistake with a plan's arena. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_MODEL_H
#define GEN_TOOLS_EXEC_PLUGIN_MODEL_H

#include "gen/tools/exec/plugin/memory.h"
#include "runtime/graph/graph.h"

#include <ggml.h>

/* Each array is indexed by tensor id. */
typedef struct {
    const solder_graph *graph;
    solder_id count;
    const solder_tensor *facts;
    struct ggml_tensor *tensors;
    char **storages; /* what ggml works in; NULL for a view */
    char **initial;  /* what a leaf that the graph writes held before; NULL for any other */
} Model;

/* Refuses, by name, a tensor that this ggml cannot compute. */
solder_status model_create(Model *model, const solder_graph *graph, Memory *memory,
                           solder_error *error);

/* Points the tensors at their storages, once the memory is allocated. */
void model_attach(Model *model);

bool model_is_leaf(const Model *model, solder_id id);
bool model_computes(const Model *model, solder_id id);

/* By the name that ggml_op_desc() gives, since the numbers of ops change with the release. `names`
 * has a space between any two. */
bool node_is(const struct ggml_tensor *node, const char *names);
bool node_is_matmul(const struct ggml_tensor *node);

/* A param that holds a float. */
double node_param(const struct ggml_tensor *node, int slot);

/* The id of one of the model's tensors. */
solder_id model_id(const Model *model, const struct ggml_tensor *tensor);

/* A leaf's bytes before any run. */
const char *model_leaf_data(const Model *model, solder_id leaf);

/* Fills in `error` with the tensor's number, name and op, and then `fault`. */
solder_status model_refuse(const Model *model, solder_id id, const char *fault,
                           solder_error *error);

#endif
