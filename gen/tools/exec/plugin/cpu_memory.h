/* Where the storages of a plan lie on the CPU: its arena, the host's buffers if it is placed, the
 * model's own leaves where nothing writes them, and copies where something does. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_CPU_MEMORY_H
#define GEN_TOOLS_EXEC_PLUGIN_CPU_MEMORY_H

#include "gen/tools/exec/plugin/model.h"

typedef struct {
    char *data;
    int64_t bytes; /* 0 unless a node's result lies in it */
} Buffer;

typedef struct {
    const Model *model;
    const solder_plan *plan;
    char *arena;
    Buffer *buffers; /* NULL unless the plan is placed */
    char **copies;   /* by tensor */
} CpuMemory;

/* Returns false if memory runs out. */
bool cpu_memory_reserve(CpuMemory *cpu, const Model *model, const solder_plan *plan,
                        Memory *memory);

/* Puts back the leaves, and poisons the rest. */
void cpu_memory_load(const CpuMemory *cpu);

/* The address of a storage that is not in the arena. */
char *cpu_memory_locate(const CpuMemory *cpu, solder_id storage);

/* Whether the host has other tensors use the storage's addresses once it is dead. */
bool cpu_memory_is_shared(const CpuMemory *cpu, solder_id storage);

#endif
