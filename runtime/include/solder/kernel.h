/* What a CPU kernel sees when a plan runs. */
#ifndef SOLDER_KERNEL_H
#define SOLDER_KERNEL_H

#include <solder/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One binding in memory. `ne` and `nb` have `rank` entries, and `rank` is at least 4. */
typedef struct solder_window {
    void *data;
    const int64_t *ne;
    const int64_t *nb;
    uint32_t rank;
    solder_type type;
} solder_window;

/* One command, ready to run. The caller fills it in, and may add fields at the end. */
typedef struct solder_call {
    size_t size;
    const solder_command *command;
    const solder_window *windows; /* one for each of the command's bindings */
    void *context;                /* the host's */
    size_t worker; /* who runs the block: below `workers`, and no other block's now */
    size_t workers;
    void *temporary; /* the worker's own, as large as the kernel asked; nothing in it lasts */
} solder_call;

/* A row of a host's kernel table. */
typedef struct solder_cpu_kernel {
    const char *name; /* a kernel's or an op's */
    /* Into how many blocks to split a call. NULL means one. It may look at shapes and scalars, not
     * at data. 0 declines the call: a planner that asks the table then refuses the match (see
     * <solder/provider.h>), while a solder_host's table runs it as one block. */
    size_t (*split)(const solder_call *call, size_t workers);
    /* Computes one block; blocks may run at once and in any order. Returns 0, or an error code. */
    int (*run)(const solder_call *call, size_t block, size_t blocks);
    /* How many bytes of `temporary`, aligned to 64, a block needs. NULL means none. It is asked
     * once, before any run. */
    size_t (*temporary_bytes)(const solder_call *call, size_t blocks);
} solder_cpu_kernel;

#ifdef __cplusplus
}
#endif

#endif
