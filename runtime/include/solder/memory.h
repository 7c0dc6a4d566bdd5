/* One arena for a plan's intermediates and scratch. */
#ifndef SOLDER_MEMORY_H
#define SOLDER_MEMORY_H

#include <solder/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SOLDER_ARENA_ALIGNMENT = 64 };

/* Gives an offset to each scratch and to each storage that a command binds, leaves aside, and adds
 * the deps that reusing bytes needs. Outputs last to the end of the run. In a placed plan the
 * tensors have their addresses already, so only scratch is assigned.
 *
 * The plan must be the planner's, or one that the verifier has accepted. A second call does
 * nothing, and one that fails leaves the plan as it was. */
solder_status solder_plan_assign_memory(solder_plan *plan, solder_error *error);

/* 0 until memory is assigned. */
int64_t solder_plan_arena_bytes(const solder_plan *plan);

/* Where the first byte of a tensor, which may be a view, or of a scratch lies in the arena; or
 * SOLDER_NONE if it does not. */
int64_t solder_plan_tensor_offset(const solder_plan *plan, solder_id tensor);
int64_t solder_plan_scratch_offset(const solder_plan *plan, int32_t scratch);

#ifdef __cplusplus
}
#endif

#endif
