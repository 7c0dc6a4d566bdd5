/* Kernels for a CPU, as C with the vector extensions of gcc and clang. */
#ifndef GEN_TARGET_C_FILES_H
#define GEN_TARGET_C_FILES_H

#include "gen/generate.h"

/* Writes PREFIX_kernels.c. Returns where each kernel's computation lies in it. */
const Stretch *write_c_kernels(Diagnostics *diagnostics, Writer *writer, const OpTable *table,
                               const KernelList *kernels, const char *prefix);

bool write_c_files(Diagnostics *diagnostics, const Generated *generated, GeneratedFileList *files);

#endif
