/* A set of nodes as a rule would say it: its steps, their inputs, and how they are wired. */
#ifndef GEN_TOOLS_SUGGEST_PLACE_H
#define GEN_TOOLS_SUGGEST_PLACE_H

#include "gen/tools/suggest/sample.h"

enum { MOTIF_STEPS = 24, MOTIF_OPERANDS = 8, MOTIF_INPUTS = 24 };
enum { MOST_VIEWS = 4 }; /* between two steps, as `reshape*` allows */

enum { LINK_ABSENT, LINK_INPUT, LINK_DESTINATION, LINK_STEP };

typedef struct {
    uint8_t kind;
    uint8_t index;               /* of the input or the step */
    solder_type type;            /* of the step */
    uint16_t view_count;         /* 0 if any views between the steps are only reshapes */
    solder_op views[MOST_VIEWS]; /* from the user down */
} Link;

/* Operands come before their users. It has no padding, and is compared by its bytes. */
typedef struct {
    uint16_t step_count, input_count;
    uint16_t has_windows; /* some link has views */
    uint16_t many_tokens; /* more than a generated product takes */
    solder_op ops[MOTIF_STEPS];
    Link links[MOTIF_STEPS][MOTIF_OPERANDS];
} Wiring;

/* One occurrence. */
typedef struct {
    Wiring wiring;
    const Sample *sample;
    solder_id nodes[MOTIF_STEPS];
    solder_id inputs[MOTIF_INPUTS];
    uint32_t commuted; /* a mask of steps */
} Place;

/* `nodes` are in the graph's order. Returns NULL, or why no drafted rule can say this. */
const char *describe_place(const Sample *sample, NodeSet nodes, Place *place);

NodeSet place_nodes(const Place *place);

/* The tensor that a step has for an operand, in the wiring's order. */
solder_id place_operand(const Place *place, size_t step, size_t operand);

/* Whether it is reasonable to ask the user for one kernel of these steps. */
bool suits_one_kernel(const Place *place);

/* Whether one element of the result takes in much of an operand, as in a matrix product. */
bool op_is_heavy(const Op *op);

/* Whether a view op may show its operand in any shape. */
bool op_reshapes(const Op *op);

#endif
