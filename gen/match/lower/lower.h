/* From a checked rule to the IR of its two functions. */
#ifndef GEN_MATCH_LOWER_LOWER_H
#define GEN_MATCH_LOWER_LOWER_H

#include "gen/match/ir/ir.h"
#include "gen/match/lower/site.h"

/* A field of a form: one tensor, or a list of them. */
typedef struct {
    const Value *value;
    const char *name; /* in C */
    bool links;       /* the nodes of the chain `value`, and not its result */
    int length;       /* of a list; 0 for one tensor */
} Slot;

typedef struct {
    const Rule *rule;
    const char *form, *anchors, *slot_names, *descriptor; /* names in the generated file */
    LIST(Slot) slots;                                     /* covered nodes first */
    size_t covered_slots;
    OpList anchor_ops;
    IrFunction *match, *plan;
    SiteList sites;
} LoweredRule;

typedef struct {
    Diagnostics *diagnostics;
    const Program *program;
    const char *prefix;
    Names file_names; /* all that the generated source defines or calls by a user's name */
    bool traced;      /* see GenerateOptions */
    bool silent;      /* not even a test is told of an early exit */
} Lowering;

/* Returns NULL after reporting that no search can find the pattern. */
LoweredRule *lower_rule(Lowering *lowering, const Rule *rule);

/* MY_KERNEL_RMS_MUL */
const char *kernel_constant(Arena *arena, const char *prefix, const Kernel *kernel);

#endif
