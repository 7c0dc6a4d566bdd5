/* In which order a kernel's nodes are computed, on any target: passes along a row, and in each
 * pass the branch or loop that holds each node. */
#ifndef GEN_KERNEL_PLACEMENT_H
#define GEN_KERNEL_PLACEMENT_H

#include "gen/kernel/positional.h"

typedef struct Body Body;

/* Gives a node its value. Nodes without one are written out where they are used. */
typedef struct {
    const Node *node;
    const Port *reloaded;  /* an earlier pass stored the value there */
    bool recalled;         /* an earlier pass kept the value */
    const Body *bodies[2]; /* the two sides of a NODE_SELECT that branches; a NODE_FOLD's term */
} Definition;

struct Body {
    LIST(Definition) definitions;
};

/* One sweep along a row. Every definition comes before every effect, so a kernel may run in place.
 */
typedef struct {
    Body before; /* of the row's own values */
    Node *guard; /* the sweep may be left out unless this holds; or NULL */
    Body body;   /* of an element's */
    PortList reads;
    LIST(Store) stores;
    NodeList reductions;
    NodeList shuffles; /* it computes the rows in which they look */
    NodeList kept;     /* for later passes */
} Pass;
typedef LIST(Pass) PassList;

typedef struct {
    const KernelIr *ir;
    PassList passes;
    Body after;       /* for the stores of DOMAIN_ROWS, which end a row */
    PortList sampled; /* those of which one element is read for each row */
    PortList looked_up;
    Positional positional;
} PlacedKernel;

/* It adds the passes' guards to the kernel's nodes. */
const PlacedKernel *place_kernel(Arena *arena, KernelIr *ir);

#endif
