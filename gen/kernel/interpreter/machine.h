/* The state of one workgroup, which evaluate.c reads and execute.c changes. */
#ifndef GEN_KERNEL_INTERPRETER_MACHINE_H
#define GEN_KERNEL_INTERPRETER_MACHINE_H

#include "gen/kernel/interpreter/memory.h"
#include "gen/kernel/loop/ir.h"

enum { MOST_LANES = 4 };

/* A truth has a bit for each lane. */
typedef union {
    int64_t integer;
    float real[MOST_LANES];
    int32_t words[MOST_LANES];
    char *buffer;
} Register;

typedef struct {
    Register value;
    bool is_set;
} Slot;

typedef struct {
    Slot *slots;      /* for each thread in turn, or once if it is shared */
    History *history; /* if it is shared */
} Storage;

/* A slot's latest copy, whose bytes arrive only when it is awaited. */
typedef struct {
    int64_t started, awaited; /* how many */
    uint32_t opened_at;
    char *to;
    const char *from;
    int64_t bytes;
} Copy;

typedef struct {
    Arena *arena;
    const LoopFunction *function;
    const char *arguments;
    GlobalMemory *memory;
    Storage *variables;
    uint32_t threads[3], thread_count, group[3];
    Accessor accessor; /* its thread is the one that is being run */
    char *shared;
    Copy copies[COPY_SLOTS];
    const char *fault; /* the first; after one, nothing touches memory */
} Machine;

void machine_fail(Machine *m, const char *format, ...) PRINTF_LIKE(2, 3);

Register machine_value(Machine *m, LoopExpr e);
float combine_reals(Operator op, float a, float b);

/* `target` is a LOOP_VARIABLE or a LOOP_LOAD. */
void machine_put(Machine *m, LoopExpr target, Register value);

/* Runs the function's body on each workgroup. */
void execute_groups(Machine *m, const uint32_t *groups);

#endif
