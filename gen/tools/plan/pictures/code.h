/* Rules and generated C, as HTML. */
#ifndef GEN_TOOLS_PLAN_PICTURES_CODE_H
#define GEN_TOOLS_PLAN_PICTURES_CODE_H

#include "gen/generate.h"

/* A rule's source, with the patterns that it uses, beside its matcher and its generated kernels. */
void write_rule_code(Writer *writer, const Library *library, const Generated *generated,
                     size_t rule);

/* The line on which a span starts, with the span marked. */
void write_marked_line(Writer *writer, Span span);

#endif
