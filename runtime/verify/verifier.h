/* What the verifier's passes share. README.md, beside this file, says why they suffice. */
#ifndef SOLDER_VERIFY_VERIFIER_H
#define SOLDER_VERIFY_VERIFIER_H

#include "runtime/base/error.h"
#include "runtime/graph/plan.h"
#include "runtime/verify/sweep.h"

#include <solder/verify.h>

/* One read or write as the graph makes it, with no regard to the plan. Their order is the graph's,
 * so an index is a time. */
typedef struct {
    solder_id node;   /* SOLDER_NONE for the world, which reads after the run */
    solder_id tensor; /* the window */
    enum { READS, WRITES, WRITES_SOME } kind;
    int32_t next;           /* on the same storage, or SOLDER_NONE */
    int32_t previous_write; /* likewise */
    int32_t binding;        /* of a read: one that serves it, or SOLDER_NONE */
} Access;

typedef struct {
    int32_t group;       /* the first that covers it, or SOLDER_NONE */
    int32_t next_member; /* in that group, ascending */
    Range accesses;      /* its reads, then its writes, ending with its result */
    int32_t ready;       /* the command by which its group has read all that goes into it */
} NodeFacts;

typedef struct {
    solder_id first_member;
    int32_t first_binding;
    int32_t last_command;
} GroupFacts;

typedef struct {
    int32_t command;
    int32_t next;     /* in the same group, in the order of the commands */
    solder_id stores; /* the node whose value it writes, or SOLDER_NONE */
    bool serves;      /* a read that stands for one of the graph's */
    bool dirties;     /* a read of an operand that its op may write */
    bool blamed;      /* has a fault of order already, from which others would follow */
} BindingFacts;

/* The bindings that made a second encoding. */
typedef struct {
    int32_t writer;
    int32_t
        source; /* the read that it was converted from; SOLDER_NONE if written beside the value */
} Encoding;

typedef struct {
    Pool pool;
    const solder_plan *plan;
    const solder_graph *graph;
    const solder_tensor *tensors;

    solder_fault_handler *handler;
    void *context;
    solder_error *error;
    solder_status status;
    unsigned fault_count;
    bool halted; /* no later pass can or need run */

    NodeFacts *nodes;
    GroupFacts *groups;
    BindingFacts *bindings;
    int32_t *first_writer; /* by storage: a command, or SOLDER_NONE */
    Encoding *encodings;   /* by scratch */
    VECTOR(Access) accesses;
    Touches
        values; /* the graph's accesses that the plan makes through memory, with who makes them */
} Verifier;

/* ---- The passes, in order ---- */

void solder_verify_indices(Verifier *v);
void solder_verify_coverage(Verifier *v);     /* fills in nodes, groups and bindings */
void solder_verify_first_writes(Verifier *v); /* fills in first_writer */
void solder_verify_scratch(Verifier *v);      /* fills in encodings */
void solder_verify_history(Verifier *v);      /* fills in accesses */
void solder_verify_writes(Verifier *v);       /* these two fill in values */
void solder_verify_reads(Verifier *v);
void solder_verify_hidden(Verifier *v);
void solder_verify_order(Verifier *v); /* frees accesses and values */
void solder_verify_races(Verifier *v);
void solder_verify_addresses(Verifier *v);
void solder_verify_overlaps(Verifier *v);

/* Notes that a binding makes the access at `time`, on those bytes of its storage. */
void solder_verify_add_value(Verifier *v, int32_t binding, uint32_t time, Span span);

/* ---- Reporting ---- */

/* These start a fault, and the caller adds what else it knows. */
solder_fault solder_fault_on_tensor(solder_fault_kind kind, int32_t command, solder_id tensor);
solder_fault solder_fault_on_binding(const Verifier *v, solder_fault_kind kind, int32_t binding);

/* Puts the fault's place before the text, and tells the handler. */
void solder_report(Verifier *v, solder_fault fault, const char *format, ...) SOLDER_PRINTF(3, 4);

/* Reports that a binding reads `span` too early. `writer` is a command, and `stores` says whether
 * it stores the value or keeps it to itself. */
void solder_report_early_read(Verifier *v, int32_t binding, Span span, int32_t writer, bool stores);

/* Returns `allocated`. If that is false, the verifier halts with SOLDER_NO_MEMORY. */
bool solder_verify_has_memory(Verifier *v, bool allocated);

#define APPEND(v, vector, ...) solder_verify_has_memory(v, PUSH(&(v)->pool, vector, __VA_ARGS__))

/* ---- Small facts ---- */

static inline solder_fault with_span(solder_fault fault, Span span)
{
    fault.first_byte = span.first;
    fault.end_byte = span.end;
    return fault;
}

static inline solder_fault with_other(solder_fault fault, int32_t command, solder_id tensor)
{
    fault.other_command = command;
    fault.other_tensor = tensor;
    return fault;
}

/* True the first time that it is asked about a binding. */
static inline bool blame(Verifier *v, int32_t binding)
{
    const bool first = !v->bindings[binding].blamed;
    v->bindings[binding].blamed = true;
    return first;
}

static inline const solder_binding *binding_at(const Verifier *v, int32_t binding)
{
    return &v->plan->bindings.at[binding];
}

static inline bool binding_writes(const Verifier *v, int32_t binding)
{
    return binding_at(v, binding)->parameter->access == SOLDER_WRITE;
}

/* NULL for scratch and for a tensor with no bytes. */
static inline const solder_tensor *bound_tensor(const Verifier *v, int32_t binding)
{
    const solder_id id = binding_at(v, binding)->tensor;
    return id != SOLDER_NONE && v->tensors[id].bytes > 0 ? &v->tensors[id] : NULL;
}

static inline int32_t group_of_binding(const Verifier *v, int32_t binding)
{
    return (int32_t)v->plan->commands.at[v->bindings[binding].command].group;
}

/* A command's bindings are those from its first up to its end. */
static inline int32_t first_binding(const Verifier *v, uint32_t command)
{
    return (int32_t)v->plan->commands.at[command].bindings.first;
}

static inline int32_t end_binding(const Verifier *v, uint32_t command)
{
    return first_binding(v, command) + (int32_t)v->plan->commands.at[command].bindings.count;
}

/* The last command of the group that covers a node, or SOLDER_NONE. */
static inline int32_t command_of_node(const Verifier *v, solder_id node)
{
    const int32_t group = v->nodes[node].group;
    return group == SOLDER_NONE ? SOLDER_NONE : v->groups[group].last_command;
}

static inline uint32_t time_of_result(const Verifier *v, solder_id node)
{
    return v->nodes[node].accesses.first + v->nodes[node].accesses.count - 1;
}

static inline bool is_leaf_storage(const Verifier *v, solder_id tensor)
{
    return v->tensors[v->tensors[tensor].base].op == SOLDER_OP_LEAF;
}

static inline bool writes_only_some(const Verifier *v, solder_id node)
{
    return solder_dialect_op(v->graph->dialect, v->tensors[node].op)->flags & SOLDER_OP_IS_PARTIAL;
}

#endif
