/* Writes what a rule says of itself, for deriving cases and measuring coverage. */
#ifndef GEN_TESTS_CLAIMS_H
#define GEN_TESTS_CLAIMS_H

#include "gen/emit/writer.h"
#include "gen/generate.h"

/* Defines `claims_of_NAME`, a solder_rule_claims, for one of the program's rules. */
void emit_claims(Writer *writer, const Generated *generated, size_t rule);

#endif
