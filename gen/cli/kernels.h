/* From the command line to a device and its kernels. */
#ifndef GEN_CLI_KERNELS_H
#define GEN_CLI_KERNELS_H

#include "gen/cli/planning.h"
#include "gen/tools/exec/device.h"
#include "gen/tools/exec/ggml.h"

/* Zero it, and let the options below fill in the first three. */
typedef struct {
    const char *device_name, *ggml_prefix;
    bool specialized;

    /* Set by kernels_open(). */
    const Ggml *ggml;
    const ExecModule *module;
    KernelSet set;
} Kernels;

/* clang-format off */
#define KERNELS_OPTION(into) \
    {"kernels", "FILE.c", "use these kernels before any other", .text = (into)}

#define DEVICE_OPTION(cli, into) {"device", "NAME", describe_devices(cli), .text = (into)}

#define SPECIALIZE_OPTION(into) \
    {"specialize", NULL, "on a GPU or in the interpreter, specialize each generated kernel", .flag = (into)}

#define GGML_OPTION(into) \
    {"ggml", "PREFIX", "compare with the ggml that is installed there", .text = (into)}
/* clang-format on */

/* The help for --device. */
const char *describe_devices(Cli *cli);

/* The device of that name, or the CPU for NULL. Any other name is wrong usage. */
const Device *find_device(Cli *cli, const char *name);

/* Loads a ggml that suits the graph at `path`, then the device's plug-in and kernels, and has the
 * planner ask them. Returns false after reporting a fault. */
bool kernels_open(Cli *cli, Kernels *kernels, Planning *planning, const solder_graph *graph,
                  const char *path);

#endif
