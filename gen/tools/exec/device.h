/* Where `solder exec` and `solder test` run a plan. To add a device, give it a row in device.c and
 * a folder for its `add_kernels`. One that computes in the host's memory needs no more: it names
 * CPU_PLUGIN, which runs any provider's kernels and leaves the unfused nodes to ggml. */
#ifndef GEN_TOOLS_EXEC_DEVICE_H
#define GEN_TOOLS_EXEC_DEVICE_H

#include "gen/tools/exec/kernels.h"

#define CPU_PLUGIN "solder-exec.so"

typedef struct {
    const char *name;      /* for --device */
    const char *plugin;    /* in HOME_MODULES; it defines `solder_exec_module` */
    const char *unbuilt;   /* what to say if only that plug-in is missing */
    const char *processor; /* "the GPU"; NULL if Solder's scheduler runs the plan on threads */
    AddKernels *add_kernels;
    bool is_slow; /* so its large trials wait for --thorough */
} Device;

/* Ends in a NULL name. The first is the CPU, which is the default. */
extern const Device DEVICES[];

#define CPU_DEVICE (&DEVICES[0])

#endif
