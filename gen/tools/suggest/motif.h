/* Unfused sub-graphs that one kernel could run, gathered by their shape. */
#ifndef GEN_TOOLS_SUGGEST_MOTIF_H
#define GEN_TOOLS_SUGGEST_MOTIF_H

#include "gen/tools/suggest/sample.h"

enum { MOTIF_STEPS = 5, MOTIF_OPERANDS = 8, MOTIF_INPUTS = 12 };

enum { LINK_ABSENT, LINK_INPUT, LINK_DESTINATION, LINK_STEP };

typedef struct {
    uint8_t kind;
    uint8_t index; /* of the input or the step */
} Link;

/* Operands come before their users, so the last step is the result. It has no padding, and is
 * compared by its bytes. */
typedef struct {
    uint16_t step_count, input_count;
    uint16_t quantized; /* a mask of the inputs that keep a formula from being generated */
    solder_op ops[MOTIF_STEPS];
    Link links[MOTIF_STEPS][MOTIF_OPERANDS];
} Wiring;

/* One occurrence. */
typedef struct {
    Wiring wiring;
    Sample *sample;
    size_t serial;
    solder_id nodes[MOTIF_STEPS];
    solder_id inputs[MOTIF_INPUTS];
    uint8_t commuted; /* a mask of steps */
} Place;

/* Two or more places with one wiring, in the order of the graphs. */
typedef struct {
    const Place *places;
    size_t count;
} Motif;
typedef LIST(Motif) MotifList;

MotifList find_motifs(Arena *arena, const SampleList *samples);

/* Up to `most` of them, each the one that saves most after those before it. */
MotifList choose_motifs(Arena *arena, const SampleList *samples, const MotifList *all, size_t most);

NodeSet place_nodes(const Place *place);

/* The tensor that a step has for an operand, in the wiring's order. */
solder_id place_operand(const Place *place, size_t step, size_t operand);

/* Whether that operand is another step, seen through views. */
bool place_reshapes(const Place *place, size_t step, size_t operand);

/* Whether one element of the result takes in much of an operand, as in a matrix product. */
bool op_is_heavy(const Op *op);

/* Whether a view op may show its operand in any shape. */
bool op_reshapes(const Op *op);

#endif
