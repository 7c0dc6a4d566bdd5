/* A plan: the commands that compute a graph. Any order that respects their deps is correct. */
#ifndef SOLDER_PLAN_H
#define SOLDER_PLAN_H

#include <solder/graph.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct solder_plan solder_plan; /* valid while its graph and rules are */
typedef struct solder_command solder_command;
typedef struct solder_binding solder_binding;

void solder_plan_destroy(solder_plan *plan);

const solder_graph *solder_plan_graph(const solder_plan *plan);
bool solder_plan_is_placed(const solder_plan *plan);

/* Commands, in an order in which they can run one at a time. */
size_t solder_plan_count(const solder_plan *plan);
const solder_command *solder_plan_at(const solder_plan *plan, size_t index);

/* A group is the nodes that one match covers, or one unfused node, whose rule is NULL. */
size_t solder_plan_group_count(const solder_plan *plan);
const char *solder_plan_group_rule(const solder_plan *plan, size_t group);
const solder_id *solder_plan_group_covers(const solder_plan *plan, size_t group, size_t *count);

enum {
    SOLDER_KERNEL_NODE = 0,   /* an unfused node, for the host's own dispatcher */
    SOLDER_KERNEL_ENCODE = 1, /* writes binding 0 again, in the type of binding 1 */
    SOLDER_KERNEL_FIRST = 2   /* the generated header numbers its kernels from here */
};

const solder_plan *solder_command_plan(const solder_command *command);
uint32_t solder_command_kernel(const solder_command *command);
const char *solder_command_kernel_name(const solder_command *command);
size_t solder_command_group(const solder_command *command);
const char *solder_command_rule(const solder_command *command); /* its group's */

/* The last node that the command's group covers: for an unfused command, the node to compute. */
solder_id solder_command_node_id(const solder_command *command);
void *solder_command_node(const solder_command *command); /* the host's own tensor for it */

/* The earlier commands that this one waits for. */
const uint32_t *solder_command_deps(const solder_command *command, size_t *count);

/* For a device that overlaps commands until it meets a barrier: whether one must come before this
 * command. Ask for each in turn, with `*since` at first the index of the first of them; it is kept
 * at the command that follows the last barrier. */
bool solder_command_needs_barrier(const solder_command *command, size_t *since);

size_t solder_command_binding_count(const solder_command *command);
const solder_binding *solder_command_binding(const solder_command *command, size_t index);

/* Returns the index of the first binding of a kernel's parameter, and how many it has: none if
 * the parameter is optional and absent, several if it is a list. */
size_t solder_command_find(const solder_command *command, size_t parameter, size_t *count);

/* The host's own tensor for one element of a parameter, or NULL if there is none. */
void *solder_command_host(const solder_command *command, size_t parameter, size_t element);

/* Whether a binding is of a leaf that no node of the graph writes, so that a kernel may read it
 * before the commands that it waits for have finished. */
bool solder_command_reads_constant(const solder_command *command, size_t index);

typedef enum solder_access { SOLDER_READ, SOLDER_WRITE } solder_access;

const char *solder_binding_name(const solder_binding *binding);
solder_access solder_binding_access(const solder_binding *binding);

/* A binding names a tensor or a scratch; the other is SOLDER_NONE. */
solder_id solder_binding_tensor(const solder_binding *binding);
int32_t solder_binding_scratch(const solder_binding *binding);

/* Scratch is contiguous memory that passes between commands, numbered from 0. */
size_t solder_plan_scratch_count(const solder_plan *plan);
int64_t solder_plan_scratch_bytes(const solder_plan *plan, int32_t scratch);

/* A kernel's scalars, in the order of its `emit`. The wrong kind, or one past them, is 0. */
size_t solder_command_scalar_count(const solder_command *command);
int64_t solder_command_int(const solder_command *command, size_t index);
double solder_command_float(const solder_command *command, size_t index);

/* The host's own tensor for a scalar that is `n.node`, whose integer is its id; NULL if it is
 * absent. Its op, params, shape and operands may be read, but its data only if it is also bound. */
void *solder_command_passed_node(const solder_command *command, size_t index);

#ifdef __cplusplus
}
#endif

#endif
