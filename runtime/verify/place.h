/* Where a binding's bytes lie when the plan runs.
 *
 * Storages are numbered: each tensor that owns one by its id, and then each scratch. A storage is
 * a space of its own unless it has an address; then its space is the arena or a host's buffer. */
#ifndef SOLDER_VERIFY_PLACE_H
#define SOLDER_VERIFY_PLACE_H

#include "runtime/verify/verifier.h"

typedef struct {
    uint32_t space;
    int64_t address; /* of the storage's first byte */
} Place;

static inline uint32_t storage_count(const Verifier *v)
{
    return v->graph->tensors.count + v->plan->scratch.count;
}

static inline uint32_t arena_space(const Verifier *v)
{
    return storage_count(v);
}

static inline bool is_shared_space(const Verifier *v, uint32_t space)
{
    return space >= arena_space(v);
}

static inline bool has_bytes(const Verifier *v, int32_t binding)
{
    return binding_at(v, binding)->scratch != SOLDER_NONE || bound_tensor(v, binding);
}

static inline uint32_t storage_of(const Verifier *v, int32_t binding)
{
    const solder_binding *bound = binding_at(v, binding);
    return bound->scratch == SOLDER_NONE ? (uint32_t)v->tensors[bound->tensor].base
                                         : v->graph->tensors.count + (uint32_t)bound->scratch;
}

Place solder_place_of(const Verifier *v, uint32_t storage);

/* A binding's bytes in its storage. Empty for scratch whose size is not known. */
static inline Span solder_place_span(const Verifier *v, int32_t binding)
{
    const solder_binding *bound = binding_at(v, binding);
    return bound->scratch == SOLDER_NONE ? span_of(&v->tensors[bound->tensor])
                                         : (Span){0, v->plan->scratch.at[bound->scratch].bytes};
}

/* A binding that has bytes, as a touch of its space. Its time puts a command's reads first. */
Touch solder_place_touch(const Verifier *v, int32_t binding);

/* Starts a fault of one such touch against another, on the bytes that they share. */
solder_fault solder_place_fault(const Verifier *v, solder_fault_kind kind, const Touch *touch,
                                const Touch *other);

/* For a message: "tensor 7" or "scratch 2". */
typedef struct {
    char text[24];
} Label;

Label solder_place_label(const Verifier *v, int32_t binding);

#endif
