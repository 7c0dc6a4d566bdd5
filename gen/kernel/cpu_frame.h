/* What the parts of the CPU target share while they build one function. */
#ifndef GEN_KERNEL_CPU_FRAME_H
#define GEN_KERNEL_CPU_FRAME_H

#include "gen/kernel/cpu.h"

typedef struct {
    Arena *arena;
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
} CpuFrame;

#define CPU(frame, ...) ir_code((frame)->f, __VA_ARGS__)

/* ---- cpu_expression.c ---- */

/* A variable named `name` and `suffix`, or nearly. With `count` above 0 it is an array. */
const Code *cpu_define(CpuFrame *frame, const char *type, const char *name, const char *suffix,
                       int count, const Code *value);

/* Opens `for` over a loop's turns. */
Instruction *cpu_open_turns(CpuFrame *frame, const Loop *loop);

/* The port in hand, which in a loop is that of the current turn. */
const Code *cpu_port(CpuFrame *frame, const Port *port);

const Code *cpu_value(CpuFrame *frame, const Node *node);
const Code *cpu_vector(CpuFrame *frame, const Node *node);
void cpu_define_all(CpuFrame *frame, const Body *body);

/* ---- cpu_entry.c ---- */

/* A call that gives the array; `element` matters for a list. */
const char *cpu_array_text(Arena *arena, const Array *array, const char *element);

/* Loads the scalars and arrays, opens the ports, and shares out the temporary memory. */
void cpu_lower_entry(CpuFrame *frame);

#endif
