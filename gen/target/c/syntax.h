#ifndef GEN_TARGET_C_SYNTAX_H
#define GEN_TARGET_C_SYNTAX_H

#include "gen/kernel/loop/print.h"

/* In terms of <solder/generated/cpu_lanes.h>. The arguments are `*in`. */
extern const Syntax C_SYNTAX;

/* For the functions of a solder_codec. */
extern const Syntax C_BLOCK_SYNTAX;

#endif
