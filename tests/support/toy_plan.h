/* Plans written by hand, right or wrong. Each call adds to the latest group or command. */
#ifndef TESTS_SUPPORT_TOY_PLAN_H
#define TESTS_SUPPORT_TOY_PLAN_H

#include "runtime/graph/plan.h"
#include "tests/support/toy_graph.h"

/* Starts a group. Names are not copied. */
#define toy_group(plan, rule, ...) toy_group_of(plan, rule, TOY_IDS(__VA_ARGS__))
void toy_group_of(solder_plan *plan, const char *rule, const solder_id *covers, size_t count);

/* Starts a command and returns its index. */
int32_t toy_command(solder_plan *plan, const char *kernel);

#define toy_after(plan, ...) toy_after_of(plan, TOY_IDS(__VA_ARGS__))
void toy_after_of(solder_plan *plan, const int32_t *commands, size_t count);

void toy_read(solder_plan *plan, const char *name, solder_id tensor);
void toy_write(solder_plan *plan, const char *name, solder_id tensor);

/* Qualify the latest binding. */
void toy_reuses(solder_plan *plan, const char *name);
void toy_overlaps(solder_plan *plan, const char *name);

/* Declares `count` f32 elements of scratch. `encodes` may be SOLDER_NONE. */
int32_t toy_scratch(solder_plan *plan, int64_t count, solder_id encodes);
void toy_bind_scratch(solder_plan *plan, const char *name, solder_access access, int32_t scratch);

/* Adds a node's group and its command, with no deps. Returns the command. */
int32_t toy_unfused(solder_plan *plan, solder_id node);

/* Every node unfused, each waiting for the one before: always a right plan. */
solder_plan *toy_serial_plan(const solder_graph *graph, bool placed);

#endif
