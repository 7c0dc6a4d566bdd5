/* A generated kernel, in terms of no target. README.md explains the model. */
#ifndef GEN_KERNEL_IR_H
#define GEN_KERNEL_IR_H

#include "gen/check/rule.h"

enum { MAX_KERNEL_NODES = 4000, MAX_KERNEL_PORTS = 256 };

typedef struct Node Node;
typedef LIST(Node *) NodeList;

/* ---- Where elements are ---- */

/* A binding's tensor, or else only a shape, which the command passes as RANK scalars. */
typedef struct {
    const Value *value;
    const Binding *binding; /* or NULL */
    size_t number;          /* of the binding, or of the first scalar */
    const char *name;
    size_t index; /* in KernelIr.arrays */
} Array;

/* The turns of a chain: one for each term. */
typedef struct {
    Node *turns;
    int most;
} Loop;

/* What a position counts: the kernel's elements, or its rows. */
typedef enum { DOMAIN_ELEMENTS, DOMAIN_ROWS } Domain;

typedef enum {
    ADDRESS_IN_ORDER, /* the array's own elements, in order */
    ADDRESS_AXES,  /* its axis axes[k] follows the frame's axis k, and `ids` picks along `axis` */
    ADDRESS_HALF,  /* one half of each row: the last if `last` holds */
    ADDRESS_SLICE, /* the slice along `axis` that the loop's turn selects */
    ADDRESS_COORDINATE /* no array: the element is the frame's coordinate along `axis` */
} AddressKind;

/* Maps positions to an array's elements. All of its strides are loaded at the kernel's entry. */
typedef struct Port {
    AddressKind kind;
    Domain domain;
    const struct Port *outer; /* a map that positions pass through first, or NULL */
    const Array *array;
    bool is_map;         /* gives positions in the array's shape, in place of data */
    const Array *frame;  /* the shape in which a position has coordinates */
    char axes[RANK + 1]; /* digits, and '-' for none */
    int axis;
    const struct Port *ids;
    Node *last;
    const Loop *loop; /* there is one such port for each turn; or NULL */
    const char *name;
    size_t index; /* in KernelIr.ports */
} Port;
typedef LIST(const Port *) PortList;

/* ---- What is computed: a graph without side effects, in which equal nodes are one ---- */

typedef enum { RATE_CALL, RATE_ROW, RATE_ELEMENT } Rate; /* how often a value changes */
typedef enum { HOLDS_REAL, HOLDS_TRUTH, HOLDS_INTEGER, HOLDS_TYPE } Holds;

typedef enum {
    NODE_CONSTANT,   /* real */
    NODE_OP,         /* the number of `op` */
    NODE_SCALAR,     /* the command's scalar `number` */
    NODE_SIZE,       /* of `array`, along axis `number` */
    NODE_LOAD,       /* through `port` */
    NODE_OPERATOR,   /* `text`, as C spells it, of one or two operands */
    NODE_FUNCTION,   /* `text`, a FUNCTION_SCALAR of gen/table/formula.h */
    NODE_SELECT,     /* operands[0] ? operands[1] : operands[2] */
    NODE_ROUND,      /* operands[0], as a tensor of type operands[1] would hold it */
    NODE_SUM,        /* of operands[0] along a row */
    NODE_PEAK,       /* likewise the greatest */
    NODE_FIRST_TURN, /* whether this turn of `loop` is its first */
    NODE_CARRIED,    /* the value of `loop` so far */
    NODE_FOLD        /* starts as operands[0]; each of operands[2] turns makes it operands[1] */
} NodeKind;

enum { MAX_NODE_OPERANDS = 3 };

struct Node {
    NodeKind kind;
    Holds holds;
    Node *operands[MAX_NODE_OPERANDS]; /* the rest are NULL */
    const char *text;
    float real;
    size_t number;
    const Op *op;
    const Array *array;
    const Port *port;
    const Loop *loop;

    Rate rate;
    const Loop *varies_in; /* the loop with whose turns it changes, or NULL */
    size_t pass;           /* the first in which all reductions that it needs are complete */
    Node *guard;           /* it matters only if this truth of RATE_CALL holds; NULL for always */
    const char *name;      /* a wish, from the author's names */
    bool is_step;          /* the value of a step that the author named */
    size_t index;          /* in KernelIr.nodes, where operands come first */
};

typedef struct {
    const Port *port;
    Node *value;
    Node *guard;
    bool reloaded; /* in a Pass: a later one reads it back */
} Store;

bool binds_only_f32(const Binding *binding);

/* Whether the store's binding may be the very bytes that a port reads. */
bool store_may_reuse(const Store *store, const Port *source);

/* A shape with as many elements as the kernel computes. At least one is there in every call. */
typedef struct {
    const Array *shape;
    const Node *present; /* a NODE_SCALAR, or NULL for always */
    bool gives_rows;     /* its rows are those that are reduced */
} Extent;

/* ---- In which order: schedule.h fills this in ---- */

typedef struct Body Body;

/* Gives a node its value. Nodes without one are written out where they are used. */
typedef struct {
    const Node *node;
    const Port *reloaded;  /* an earlier pass stored the value there */
    bool recalled;         /* an earlier pass kept the value */
    const Body *bodies[2]; /* the two sides of a NODE_SELECT that branches; a NODE_FOLD's turn */
} Definition;

struct Body {
    LIST(Definition) definitions;
};

/* One sweep along a row. Every definition comes before every effect, so a kernel may run in place.
 */
typedef struct {
    Body before; /* of RATE_ROW */
    Node *guard; /* the sweep may be left out unless this holds; or NULL */
    Body body;   /* of RATE_ELEMENT */
    PortList reads;
    NodeList recalled;
    LIST(Store) stores;
    NodeList reductions;
    NodeList kept; /* for later passes, in a row of temporary memory each */
} Pass;

typedef struct {
    const Kernel *kernel;
    const Command *command;
    LIST(Array *) arrays;
    LIST(Port *) ports; /* those that another names come first */
    NodeList nodes;
    LIST(Store) stores;
    LIST(Extent) extents;

    Body entry;                 /* of RATE_CALL */
    LIST(const Array *) loaded; /* the arrays that something needs */
    PortList opened;            /* likewise */
    LIST(Pass) passes;
    Body after; /* of RATE_ROW, for the stores of DOMAIN_ROWS, which end a row */
} KernelIr;
typedef LIST(const KernelIr *) KernelList;

#endif
