/* The languages in which Solder writes kernels. Each is a row here and a folder beside this file.
 */
#ifndef GEN_TARGET_TARGET_H
#define GEN_TARGET_TARGET_H

#include "gen/generate.h"

typedef struct {
    const char *name;
    bool stands_alone; /* `gen --standalone` can merge its kernels with the matchers */

    /* Adds the files that hold the kernels. Returns false after reporting a fault. */
    bool (*write_files)(Diagnostics *diagnostics, const Generated *generated,
                        GeneratedFileList *files);

    /* The same for the kernels of unfused nodes, if it writes them only for `gen --ops`. */
    bool (*write_op_files)(Diagnostics *diagnostics, const Generated *generated,
                           GeneratedFileList *files);
} Target;

/* The first is the default, and the last has no name. */
extern const Target TARGETS[];

#endif
