/* Lays a rule file out in the one standard way. */
#ifndef GRAMMAR_FORMAT_H
#define GRAMMAR_FORMAT_H

#include "grammar/diagnostics.h"

/* The result has the same tokens and comments in the same order, and is its own formatted form.
 * Returns NULL after reporting a syntax error. */
const char *format_source(Diagnostics *diagnostics, const Source *source);

#endif
