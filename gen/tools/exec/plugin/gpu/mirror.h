/* A copy on the GPU of the memory in which the CPU would run a plan. Each block is an allocation of
 * its own, so that a sanitizer knows its bounds. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_GPU_MIRROR_H
#define GEN_TOOLS_EXEC_PLUGIN_GPU_MIRROR_H

#include "gen/tools/exec/plugin/cpu_memory.h"

typedef struct {
    char *host, *device;
    int64_t bytes;
    bool changes; /* a run may write it */
} MirroredBlock;

/* Zero it. */
typedef struct {
    VECTOR(MirroredBlock) blocks;
} Mirror;

/* Allocates and fills a twin for every block of `memory`. Close it whatever the result. */
solder_status mirror_open(Mirror *mirror, const CpuMemory *memory, Pool *pool, solder_error *error);
void mirror_close(Mirror *mirror);

/* Copies the blocks that a run may write, in one direction or the other. */
solder_status mirror_copy(const Mirror *mirror, bool to_device, solder_error *error);

/* The same byte on the other side; NULL for a stranger. */
char *mirror_on_device(const Mirror *mirror, const char *host);
char *mirror_on_host(const Mirror *mirror, const char *device);

/* Copies some bytes of a block, which `host` names, and waits for them. */
solder_status mirror_copy_part(const Mirror *mirror, char *host, int64_t bytes, bool to_device,
                               solder_error *error);

#endif
