/* Computes a model's graph again, in storages of its own, to tell what one group's results should
 * be and how far rounding alone can move them. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_REFERENCE_H
#define GEN_TOOLS_EXEC_PLUGIN_REFERENCE_H

#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/model.h"

typedef enum {
    AS_GGML,
    AS_PRECISE, /* in double precision, where precise.h has the op, and stored in the node's type */
    /* The same, but whatever a right kernel might round is moved at random by about that much.
     * What overflows, or what rounding may lose, comes out of another kind than the precise value:
     * NaN for a number, or a number for NaN. */
    AS_PERTURBED
} Arithmetic;

typedef struct {
    const Model *model;
    Engine *engine;
    Pool *pool;
    char **storages;        /* by tensor; a leaf that nothing writes is the model's */
    bool has_infinities;    /* in a leaf, or as the value of a fill */
    bool has_open_products; /* a NaN has met quantized weights */
    uint64_t random;
    int runs; /* so far */
} Reference;

/* Those with a result return false if memory runs out. */
bool reference_create(Reference *reference, const Model *model, Engine *engine, Pool *pool);
void reference_reset(Reference *reference);
bool reference_compute(Reference *reference, solder_id node, Arithmetic arithmetic);
char *reference_data(const Reference *reference, solder_id tensor);

#endif
