#ifndef GEN_TARGET_C_CODECS_H
#define GEN_TARGET_C_CODECS_H

#include "gen/kernel/staged.h"
#include "gen/text/writer.h"

/* Defines `loops_for_packing` at the current width: a solder_vectors that can read and write the
 * quantized types of these kernels' ports. */
void write_codecs(Diagnostics *diagnostics, Writer *writer, const KernelList *kernels,
                  const char *prefix);

#endif
