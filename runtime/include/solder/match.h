/* What generated matchers call. Like <solder/tables.h>, it is not for hosts. */
#ifndef SOLDER_MATCH_H
#define SOLDER_MATCH_H

#include <solder/tables.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A compute node or a view that has a tensor among its operands. Each is listed once. */
typedef struct solder_use {
    solder_id user;
    uint32_t next; /* an index into `uses`; 0 ends the list */
} solder_use;

/* The graph, as both functions of a rule see it. */
typedef struct solder_scene {
    const solder_tensor *tensors;
    const solder_graph *graph;
    uint32_t release;
    void *host; /* for extern conditions */
} solder_scene;

/* `op` and `inner_op` let a matcher leave early where a guard would refuse anyway. When refusals
 * are being explained, both are each tensor's `match_op`. */
struct solder_match {
    solder_scene scene;
    const solder_op *op;       /* by tensor: `match_op`, or SOLDER_OP_LEAF once a group covers it */
    const solder_op *inner_op; /* likewise, and SOLDER_OP_LEAF if its value has a second reader */
    const uint32_t *first_use; /* by tensor: an index into `uses`, which come in graph order */
    const solder_use *uses;
    int64_t budget;
    bool sized; /* if not, a condition that depends on more than ops, types and links must hold */
};

struct solder_group {
    solder_scene scene;
};

/* ---- Matching ---- */

/* Hands a form to the planner, which copies it. The matcher goes on to the next. */
void solder_offer(solder_match *match, const void *form);

/* Pays for one turn of a loop, so that no rule can make planning slower than linear. When this
 * returns false the matcher must return; the planner reports it. */
static inline bool solder_spend(solder_match *match)
{
    return --match->budget >= 0;
}

/* Notes an early exit with as much of a form as has been found, for `solder explain`. Only
 * `solder gen --trace` calls it. */
void solder_trace_form(solder_match *match, int32_t site, solder_id tensor, const void *form);

/* Notes an early exit, for the coverage of tests. Unless SOLDER_TRACE is defined it costs nothing.
 */
void solder_trace_miss(solder_match *match, int32_t site, solder_id tensor);
#ifdef SOLDER_TRACE
#define SOLDER_MISS(match, site, tensor) solder_trace_miss(match, site, tensor)
#else
#define SOLDER_MISS(match, site, tensor) ((void)0)
#endif

/* ---- Facts about tensors ---- */

static inline int32_t solder_param_int(const solder_tensor *tensor, unsigned slot)
{
    return tensor->param_mask >> slot & 1U ? tensor->params[slot] : 0;
}

static inline float solder_param_float(const solder_tensor *tensor, unsigned slot)
{
    const int32_t bits = solder_param_int(tensor, slot);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline bool solder_is_contiguous(const solder_tensor *tensor)
{
    return (tensor->flags & SOLDER_CONTIGUOUS) != 0;
}

static inline bool solder_has_contiguous_rows(const solder_tensor *tensor)
{
    return (tensor->flags & SOLDER_ROWS) != 0;
}

static inline bool solder_same_shape(const solder_tensor *a, const solder_tensor *b)
{
    return memcmp(a->ne, b->ne, sizeof a->ne) == 0;
}

/* The host's own tensor, for extern conditions; NULL for SOLDER_NONE. */
void *solder_graph_host(const solder_graph *graph, solder_id tensor);

/* ---- A form's commands. They run one after another, in the order of their listing. ---- */

/* Starts a command. Its bindings follow, in the order of the kernel's parameters. */
void solder_emit(solder_group *group, uint32_t kernel, const char *name);

/* Binds a tensor; SOLDER_NONE binds nothing. A list is one call for each element. */
void solder_bind(solder_group *group, const solder_parameter *parameter, solder_id tensor);

/* Binds a tensor's second encoding. Read, it is taken from whoever has written it already, or
 * else an encode command is put first in the group. Written, it is dropped if nobody reads it. */
void solder_bind_encoded(solder_group *group, const solder_parameter *parameter, solder_id tensor,
                         solder_type type);

/* Declares scratch and returns its number. A shape that is impossible fails the domain guard. */
int32_t solder_scratch(solder_group *group, solder_type type, const int64_t *ne, size_t rank);
void solder_bind_scratch(solder_group *group, const solder_parameter *parameter, int32_t scratch);

/* Gives the command so many more scalars, which the caller must set. NULL if memory is exhausted.
 */
solder_passed *solder_pass(solder_group *group, uint32_t count);

static inline void solder_set_int(solder_passed *scalar, const char *name, int64_t value)
{
    scalar->name = name;
    scalar->kind = SOLDER_PASSED_INT;
    scalar->value.integer = value;
}

static inline void solder_set_float(solder_passed *scalar, const char *name, double value)
{
    scalar->name = name;
    scalar->kind = SOLDER_PASSED_FLOAT;
    scalar->value.real = value;
}

static inline void solder_set_op(solder_passed *scalar, const char *name, solder_op op)
{
    solder_set_int(scalar, name, op);
    scalar->kind = SOLDER_PASSED_OP;
}

/* One at a time, as the matchers of version 0.1 do. */
void solder_pass_int(solder_group *group, const char *name, int64_t value);
void solder_pass_float(solder_group *group, const char *name, double value);
void solder_pass_op(solder_group *group, const char *name, solder_op op);

/* Whether a step's value must be stored: somebody outside the group reads bytes of it through
 * this window, or they belong to a leaf. False for SOLDER_NONE. */
bool solder_is_needed(solder_group *group, solder_id step);

/* ---- The guards. Each looks at the covered nodes and the commands listed above it. The planner
 * accepts no form on which one of them was not run. ---- */

bool solder_guard_outside_reader(solder_group *group);
bool solder_guard_lost_write(solder_group *group);
bool solder_guard_wiring(solder_group *group);
bool solder_guard_coverage(solder_group *group);
bool solder_guard_ordering(solder_group *group);
bool solder_guard_overlap(solder_group *group);

static inline bool solder_passes_guards(solder_group *group)
{
    return solder_guard_outside_reader(group) && solder_guard_lost_write(group) &&
           solder_guard_wiring(group) && solder_guard_coverage(group) &&
           solder_guard_ordering(group) && solder_guard_overlap(group);
}

/* The domain guard is the rule's own checks. This records that one failed, and returns false. */
bool solder_refuse_domain(solder_group *group, int32_t site, solder_id tensor);

/* One check of the domain guard. It returns from the rule's `plan`. */
#define SOLDER_REFUSE_IF(group, site, tensor, failed)         \
    do {                                                      \
        if (failed)                                           \
            return solder_refuse_domain(group, site, tensor); \
    } while (0)

/* Two: a binding must not have a wrong type, and at the next site it must have a layout. */
#define SOLDER_CHECK_BINDING(group, site, tensor, has_wrong_type, layout)           \
    do {                                                                            \
        SOLDER_REFUSE_IF(group, site, tensor, has_wrong_type);                      \
        SOLDER_REFUSE_IF(group, (site) + 1, tensor, !(t[tensor].flags & (layout))); \
    } while (0)

/* The same for one that may be absent. */
#define SOLDER_CHECK_OPTIONAL(group, site, tensor, has_wrong_type, layout)     \
    do {                                                                       \
        if ((tensor) != SOLDER_NONE)                                           \
            SOLDER_CHECK_BINDING(group, site, tensor, has_wrong_type, layout); \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif
