/* What the targets share while they build one function. All spell a node in the same words, which
 * <solder/vector.h> and <solder/cuda_lanes.cuh> both define. */
#ifndef GEN_KERNEL_FRAME_H
#define GEN_KERNEL_FRAME_H

#include "gen/kernel/ir.h"
#include "gen/match/ir/ir.h"
#include "gen/text/writer.h"

typedef struct KernelFrame KernelFrame;

/* Where they differ. A function that meets no such node may leave out its entry. */
typedef struct {
    const Code *(*scalar)(KernelFrame *frame, const Node *node); /* as a double or an integer */
    const Code *(*load)(KernelFrame *frame, const Node *node);
    const Code *(*fetch)(KernelFrame *frame, const Definition *kept); /* from an earlier pass */
    void (*opened)(KernelFrame *frame, const Port *port);             /* optional */
    const char *splat;  /* makes a vector of the float $ */
    const char *unroll; /* the pragma */
} Target;

struct KernelFrame {
    Arena *arena;
    const Target *target;
    const char *prefix;
    const KernelIr *ir;
    IrFunction *f;
    size_t tiles, rows;
    const Code *call, *walk;
    const Code *lane, *turn, *carried;           /* of the loops that are open */
    const Code **arrays;                         /* by array */
    const Code **ports, **port_tiles, **streams; /* by port */
    const Code **nodes;                          /* by node: its latest definition, or NULL */
    const Code **kept_rows, **kept_tiles;
};

#define TEXT(frame, ...) ir_code((frame)->f, __VA_ARGS__)

/* ---- expression.c ---- */

/* `f` has no variables yet. */
KernelFrame kernel_frame(const Target *target, const KernelIr *ir, const char *prefix,
                         IrFunction *f);

/* A variable named `name` and `suffix`, or nearly. With `count` above 0 it is an array. */
const Code *kernel_define(KernelFrame *frame, const char *type, const char *name,
                          const char *suffix, int count, const Code *value);

/* Opens `for` over a loop's turns. */
Instruction *kernel_open_turns(KernelFrame *frame, const Loop *loop);

/* The variable itself, or the current turn's element if the port is a loop's. */
const Code *kernel_in_turn(KernelFrame *frame, const Port *port, const Code *variable);

/* The address of the port in hand. */
const Code *kernel_port(KernelFrame *frame, const Port *port);

/* The C type of a value that is not of RATE_ELEMENT. */
const char *kernel_uniform_type(Holds holds);

/* Reads one of the scalars of a rule's command. */
const Code *kernel_command_scalar(KernelFrame *frame, const Node *node);

const Code *kernel_value(KernelFrame *frame, const Node *node);
const Code *kernel_vector(KernelFrame *frame, const Node *node);
void kernel_define_all(KernelFrame *frame, const Body *body);

/* Call it at the start of a pass, where no element of an earlier one is in scope. */
void kernel_forget_elements(KernelFrame *frame);

/* ---- entry.c ---- */

/* Whether some pass reads or writes all of a row through the port. */
bool port_is_swept(const KernelIr *ir, const Port *port);

/* Loads the scalars and arrays, and opens the ports. */
void kernel_lower_entry(KernelFrame *frame);

/* What that needs above it: the table `formats`, and the function extent_of_NAME(call). */
void emit_formats(Writer *writer, const OpTable *table, const char *prefix);
void emit_extent(Writer *writer, const KernelIr *ir);

#endif
