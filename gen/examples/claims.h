/* Writes what a rule says of itself, for deriving cases and measuring coverage. */
#ifndef GEN_EXAMPLES_CLAIMS_H
#define GEN_EXAMPLES_CLAIMS_H

#include "gen/generate.h"
#include "gen/text/writer.h"

/* Defines `claims_of_NAME`, a solder_rule_claims, for one of the program's rules. */
void emit_claims(Writer *writer, const Generated *generated, size_t rule);

#endif
