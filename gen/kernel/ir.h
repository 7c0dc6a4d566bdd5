/* The tensor IR: a generated kernel as values over named axes, in terms of no target. README.md
 * explains the model. */
#ifndef GEN_KERNEL_IR_H
#define GEN_KERNEL_IR_H

#include "gen/check/rule.h"
#include "gen/expr/operator.h"

enum { MAX_KERNEL_NODES = 4000, MAX_KERNEL_PORTS = 256 };

typedef struct Node Node;
typedef LIST(Node *) NodeList;

/* ---- Axes ---- */

/* Axes nest: columns in rows, and a chain's terms in each column. */
typedef enum { AXIS_ROWS, AXIS_COLUMNS, AXIS_TERMS } AxisRole;

typedef struct Axis {
    const char *name;
    AxisRole role;
    const struct Axis *outer;
    bool is_reduced; /* otherwise it is parallel */

    /* The call sets the sizes of the rest. A chain has `more` terms than this scalar says. */
    size_t scalar;
    int more, most;
} Axis;

/* ---- Where elements are ---- */

/* A binding's tensor, or a temporary that passes between stages, or else only a shape, which the
 * command passes as RANK scalars. */
typedef struct {
    const Value *value;
    const Binding *binding; /* or NULL */
    size_t number;          /* of the binding, or of the first scalar */
    const char *name;
    size_t index;      /* in KernelIr.arrays */
    bool is_temporary; /* then `number` is that of its shape's first scalar, and it has a */
    int slot;
} Array;

/* What a position counts: the kernel's elements, or its rows. */
typedef enum { DOMAIN_ELEMENTS, DOMAIN_ROWS } Domain;

typedef enum {
    ADDRESS_IN_ORDER, /* the array's own elements, in order */
    ADDRESS_AXES,   /* its axis axes[k] follows the frame's axis k, and `ids` picks along `axis` */
    ADDRESS_HALF,   /* half `axis` of each row, or the other if the scalar `swapped` is set */
    ADDRESS_SLICE,  /* the slice along `axis` that the term selects */
    ADDRESS_WINDOW, /* a map that follows `strides`. Of a step in two parts, it is part `axis` */
    ADDRESS_ANYWHERE,  /* the element that a NODE_LOOKUP asks for, whatever the position */
    ADDRESS_COORDINATE /* no array: the element is the frame's coordinate along `axis` */
} AddressKind;

/* A view, or the part of a step that one stage computes. */
typedef struct {
    const Value *step;
    const Term *terms[RANK + 1]; /* in elements: a stride for each axis of the frame, and a start */
    size_t number;               /* of the first of the scalars that pass them */
    const Term *group;           /* the length of a row, if each is a group of planes; or NULL */
} Strides;

/* Maps positions to an array's elements. */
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
    bool skips; /* an index of -1 is no fault */
    bool crops; /* the array may be longer than the frame along an axis, as a padded mask is */
    size_t swapped;
    const Strides *strides;
    const Node *only_if; /* the port is absent unless this NODE_SCALAR holds; or NULL */
    bool is_inverted;    /* unless it does not hold */
    const Axis *terms;   /* there is one such port for each; or NULL */
    const char *name;
    size_t index; /* in KernelIr.ports */
} Port;
typedef LIST(const Port *) PortList;

static inline bool map_is_of_groups(const Port *map)
{
    return map && map->strides && map->strides->group;
}

/* ---- What is computed: a graph without side effects, in which equal nodes are one ---- */

typedef enum {
    NODE_CONSTANT,   /* real; for an op, its number, and `op`; for a type, its solder_format */
    NODE_SCALAR,     /* the command's scalar `number` */
    NODE_SIZE,       /* of `array`, along axis `number` */
    NODE_LOAD,       /* through `port` */
    NODE_LOOKUP,     /* the element of `port` whose number is operands[0], or 0 if there is none */
    NODE_SHUFFLE,    /* operands[0] in this row's column operands[1], or 0 if there is none */
    NODE_OPERATION,  /* `operation`, of one or two operands */
    NODE_SELECT,     /* operands[0] ? operands[1] : operands[2] */
    NODE_ROUND,      /* operands[0], as a tensor of type operands[1] would hold it */
    NODE_REDUCTION,  /* `operation`, which is ADD or MAX, of operands[0] along the axis `over` */
    NODE_FIRST_TERM, /* whether this is the first place along its axis */
    NODE_CARRIED,    /* the value so far of the fold along its axis */
    NODE_FOLD        /* starts as operands[0]; each place along `over` makes it operands[1] */
} NodeKind;

enum { MAX_NODE_OPERANDS = 3 };

struct Node {
    NodeKind kind;
    Sort sort;
    Node *operands[MAX_NODE_OPERANDS]; /* the rest are NULL */
    Operator operation;
    float real;
    size_t number;
    const Op *op;
    const Array *array;
    const Port *port;
    const Axis *over;

    const Axis *axis; /* the innermost along which it changes; NULL if the call fixes it */
    size_t pass;      /* the first in which all reductions that it needs are complete */
    Node *guard;      /* it matters only if this truth, which the call fixes, holds; or NULL */
    const char *name; /* a wish, from the author's names */
    bool is_step;     /* the value of a step that the author named */
    size_t index;     /* in KernelIr.nodes, where operands come first */
};

typedef struct {
    const Port *port;
    Node *value;
    Node *guard;
    bool reloaded; /* in a Pass: a later one reads it back */
} Store;

typedef struct {
    const TensorType *const *at;
    size_t count;
} TypeSpan;

/* The types that a binding's bytes may have: its encoding, if it has one. */
TypeSpan stored_types(const Binding *binding);
TypeSpan port_types(const Port *port); /* none for a map */
bool port_may_be_quantized(const Port *port);

bool binds_only_f32(const Binding *binding);
bool binding_is_optional(const Binding *binding); /* an `out` that nothing may need */

/* In place, an element must be read only by the position that overwrites it. */
bool may_overwrite(const Port *target, const Port *source);

/* Whether the store's binding may be the very bytes that a port reads. */
bool store_may_reuse(const Store *store, const Port *source);

/* A shape that tells the size of a stage. */
typedef struct {
    const Array *shape;
    const Node *present; /* a NODE_SCALAR, or NULL for always */
    bool gives_rows;     /* its rows are those that are reduced */
    bool counts;         /* it has as many elements as the stage computes */
} Extent;

/* One stage: a single trip over one set of elements. */
typedef struct {
    const Kernel *kernel;
    const Command *command;
    const OpTable *table;
    const Op *single; /* the op whose unfused nodes it computes, or NULL if it is a rule's */
    Axis *rows, *columns;
    LIST(Array *) arrays;
    LIST(Port *) ports; /* those that another names come first */
    NodeList nodes;
    LIST(Store) stores;
    LIST(Extent) extents;
} KernelIr;

/* ---- A whole kernel ---- */

enum { MAX_PRODUCTS = 4, INPUT_SLOT = 0 };

/* It reduces along the columns of its weights and of the temporary in INPUT_SLOT. Product n gives
 * the temporary in slot n + 1. */
typedef struct {
    const Value *step;
    const Binding *weights, *ids; /* `ids` may be NULL */
    bool skips;                   /* an index of -1 gives zeros */
} KernelProduct;

/* With products, the first stage gives their input and the others may read their results. Apart
 * from that, no stage depends on another. */
typedef struct {
    LIST(KernelIr *) stages;
    LIST(KernelProduct) products;
    LIST(size_t) shapes; /* by slot: the first scalar of the temporary's */
} ComposedKernel;

#endif
