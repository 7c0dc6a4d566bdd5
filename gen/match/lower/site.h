/* The early exits of a rule's generated code. */
#ifndef GEN_MATCH_LOWER_SITE_H
#define GEN_MATCH_LOWER_SITE_H

#include "gen/check/rule.h"

typedef enum {
    SITE_STRUCTURE, /* a miss: the graph has another op or operand */
    SITE_CONDITION, /* a miss: a condition is false */
    SITE_DOMAIN     /* a refusal: something is off its strict default */
} SiteKind;

typedef struct {
    SiteKind kind;
    Span span;
    const char *claim;  /* what must be so: "n is rms_norm" */
    const char *advice; /* how a rule would allow otherwise, or NULL */
    const Value *value; /* the one whose tensor the exit reports, or NULL */
    const char *field;  /* with SITE_DOMAIN: "type", "nb", "ne", "offset", "src", "params" or an
                           attribute; NULL for a scalar that cannot be computed */
    const Term *term;   /* with SITE_CONDITION */
} Site;

/* A site's number is its place here. Misses are in the order of their checks, so a higher number
 * is a nearer miss. */
typedef LIST(Site) SiteList;

#endif
