/* Turns a kernel's nodes into the loop IR, wherever a schedule asks for them. The schedule says
 * how elements are reached. */
#ifndef GEN_KERNEL_SCHEDULE_LOWER_H
#define GEN_KERNEL_SCHEDULE_LOWER_H

#include "gen/kernel/loop/build.h"
#include "gen/kernel/schedule/schedule.h"

#include <stddef.h>

typedef struct KernelLowering KernelLowering;

/* The first member of a schedule's own state. */
struct KernelLowering {
    LoopFunction *f;
    const KernelInterface *kernel;
    LoopExpr (*load)(KernelLowering *l, const Port *port);   /* the current elements */
    LoopExpr (*sample)(KernelLowering *l, const Port *port); /* the current row's one */
    LoopExpr (*recall)(KernelLowering *l, const Definition *kept);
    LoopExpr (*gather)(KernelLowering *l, const Node *node,
                       LoopExpr number); /* a lookup or shuffle */

    const LoopArgument **scalars;
    LoopExpr *values;      /* by node: those that have a definition in force */
    const LoopExpr *ready; /* by node: those that need not be computed again; or NULL */
    LoopExpr term, carried;
};

#define LOOP_RECORD(type)                   \
    {                                       \
#type, sizeof(type), _Alignof(type) \
    }
#define LOOP_FIELD(type, member, scalar)        \
    {                                           \
#member, offsetof(type, member), scalar \
    }

/* Declares the kernel's scalars as the next arguments. Nothing can be lowered before. */
void lower_start(KernelLowering *l);

/* Declares an argument for each port that has one of the first `instances`. */
const LoopArgument **declare_ports(KernelLowering *l, int instances, const TextList *names,
                                   LoopArgument wish);

unsigned port_flags(const KernelLowering *l, const Port *port);
const char *suffixed(const KernelLowering *l, const char *name, const char *suffix);

LoopExpr lower_value(KernelLowering *l, const Node *node);
LoopExpr lower_vector(KernelLowering *l, const Node *node); /* in every lane */
LoopExpr lower_guard(KernelLowering *l, const Node *guard); /* true for NULL */

/* In a short row, the root of an op that did not match would be much of the work. */
LoopExpr lower_if_needed(KernelLowering *l, const Node *node, LoopExpr value);

LoopExpr lower_term_count(KernelLowering *l, const Axis *terms);

void lower_definitions(KernelLowering *l, const Body *body);

void lower_definition(KernelLowering *l, const Definition *definition);
void lower_forget_elements(KernelLowering *l);

/* A pass's body, for the current elements. */
void lower_elements(KernelLowering *l, const Pass *pass);

/* What a reduction starts from, and `value` with that in the lanes where `counts` is false. */
LoopExpr lower_neutral(KernelLowering *l, const Node *reduction);
LoopExpr lower_contribution(KernelLowering *l, const Node *reduction, LoopExpr counts);

/* The values that a pass leaves to later ones: in scratch memory, and in its own results. */
NodeList values_for_later(Arena *arena, const Pass *pass);

/* The number of a kept value, or of a shuffle's row, among those in scratch memory; and the pass
 * that puts it there. */
int find_kept(const PlacedKernel *placed, const Node *node, bool as_shuffle, const Pass **keeper);

void start_pass_paragraph(KernelLowering *l, size_t number);

#endif
