/* Goes through reads and writes of byte ranges in a given order, and finds those that conflict with
 * an earlier one which they do not properly follow. What "follow" means is the caller's. */
#ifndef SOLDER_VERIFY_SWEEP_H
#define SOLDER_VERIFY_SWEEP_H

#include "runtime/verify/bytes.h"

typedef struct {
    Span span;
    uint32_t space; /* bytes of different spaces never meet */
    uint32_t time;
    int32_t binding;
    uint32_t command;
    uint32_t storage; /* these three are the caller's */
    bool writes;
} Touch;

typedef VECTOR(Touch) Touches;

typedef struct {
    /* Must be transitive. It may wrongly say no after `effort` steps; SIZE_MAX asks for the truth.
     */
    bool (*follows)(void *context, const Touch *earlier, const Touch *later, size_t effort);
    /* Called at most once for each later touch. Returns whether to go on. */
    bool (*conflict)(void *context, const Touch *earlier, const Touch *later);
    bool reads_only; /* a write replaces what was there, and answers to nothing */
} SweepRule;

/* Takes the touches of each space by time, and ties as they are listed. No span may be empty.
 * False if memory runs out. */
bool solder_sweep(const solder_allocator *allocator, const Touches *touches, const SweepRule *rule,
                  void *context);

#endif
