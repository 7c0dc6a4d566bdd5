/* Second encodings of values, shared out as the commands are put in order. */
#ifndef SOLDER_PLAN_ENCODINGS_H
#define SOLDER_PLAN_ENCODINGS_H

#include "runtime/plan/trial.h"

/* A binding that can write an encoding. It gets scratch when somebody first reads that. */
typedef struct {
    solder_id tensor;
    solder_type type;
    uint32_t command, binding;
    uint32_t next; /* an older offer on the same storage, or 0 */
} Offer;

/* Zero it and set `pool` and `plan`. Each call returns false if memory runs out. */
typedef struct {
    Pool *pool;
    solder_plan *plan;
    uint32_t *newest; /* by storage */
    VECTOR(Offer) offers;
} Encodings;

/* Notes that a binding of a command can write the encoding that it names. */
bool solder_encodings_offer(Encodings *encodings, uint32_t command, uint32_t binding);

/* Points a read binding at an encoding that is on offer, and sets `*writer` to the command that
 * writes it; or to SOLDER_NONE, leaving the binding, if there is none. */
bool solder_encodings_take(Encodings *encodings, uint32_t binding, int32_t *writer);

/* Makes the command that will come next in the plan, to encode what a read binding names. */
bool solder_encodings_make(Encodings *encodings, uint32_t binding, solder_command *command);

/* Drops the offers that nobody took. */
void solder_encodings_close(Encodings *encodings);

/* Describes the command that would write what `reader` reads, and adds its bindings to the plan. */
bool solder_list_encode(solder_plan *plan, solder_binding reader, solder_command *command);

#endif
