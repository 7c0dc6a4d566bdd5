/* Does every order that a plan allows compute its graph? The plan may come from anywhere. */
#ifndef SOLDER_VERIFY_H
#define SOLDER_VERIFY_H

#include <solder/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum solder_fault_kind {
    SOLDER_FAULT_BAD_INDEX,    /* names a tensor, scratch, group or command that is not there */
    SOLDER_FAULT_FORWARD_DEP,  /* waits for itself or a later command */
    SOLDER_FAULT_COVERAGE,     /* a node is not covered exactly once, or a group is malformed */
    SOLDER_FAULT_UNBOUND_READ, /* a covered node reads bytes that its group does not bind */
    SOLDER_FAULT_STRAY_WRITE,  /* writes bytes that its group does not compute */
    SOLDER_FAULT_EARLY_READ,   /* the value is written later, or never */
    SOLDER_FAULT_LATE_READ,    /* the value has been overwritten */
    SOLDER_FAULT_WRITE_ORDER,  /* an older value lands on a newer one, or precedes its inputs */
    SOLDER_FAULT_LOST_WRITE,   /* an output, a cache write or an unfused result is not stored */
    SOLDER_FAULT_RACE,         /* two commands conflict, and no deps order them */
    SOLDER_FAULT_OVERLAP,      /* two bindings of one command share bytes without leave */
    SOLDER_FAULT_SCRATCH,      /* scratch or a second encoding does not hold what is read */
    SOLDER_FAULT_ADDRESS,      /* live values share an address, or one lies outside the arena */
    SOLDER_FAULT_KIND_COUNT
} solder_fault_kind;

/* As the manual spells it: "bad-index". */
const char *solder_fault_name(solder_fault_kind kind);

/* One fault. The library fills it in, and may add fields at the end. An index that does not apply
 * is SOLDER_NONE. */
typedef struct solder_fault {
    size_t size;
    solder_fault_kind kind;
    int32_t command;
    int32_t binding; /* its place among the command's */
    solder_id tensor;
    int32_t scratch;
    int32_t other_command; /* the other party */
    solder_id other_tensor;
    int64_t first_byte; /* in the storage of `tensor`, or in the scratch; both 0 if none applies */
    int64_t end_byte;
    const char *message; /* all of the above in one line, with no newline */
} solder_fault;

/* The fault lasts for the call. */
typedef void solder_fault_handler(void *context, const solder_fault *fault);

/* A plan with a group of more nodes, or more bindings, than SOLDER_MAX_GROUP is not judged. */
enum { SOLDER_MAX_FAULTS = 100, SOLDER_MAX_GROUP = 2048 };

/* Returns SOLDER_OK for a sound plan. Otherwise tells `handler`, which may be NULL, of each fault
 * up to SOLDER_MAX_FAULTS, and returns SOLDER_INVALID with the first one's message. Any other
 * status means that the plan was not judged. Memory comes from the graph's allocator. */
solder_status solder_verify(const solder_plan *plan, solder_fault_handler *handler, void *context,
                            solder_error *error);

#ifdef __cplusplus
}
#endif

#endif
