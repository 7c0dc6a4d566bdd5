/* The state of the search that lower_search() writes. A value is *located* once it has a variable,
 * which holds its tensor if it is there and SOLDER_NONE if not. Each choice is one loop, opened
 * when it is first needed and never closed, so code grows with the rule and not with its forms. */
#ifndef GEN_MATCH_LOWER_SEARCH_H
#define GEN_MATCH_LOWER_SEARCH_H

#include "gen/match/lower/frame.h"

typedef struct {
    bool located;
    uint32_t settled;    /* a mask of its operands that are known to be what the pattern says */
    const Code *choice;  /* the variable of its loop, once that is open */
    const Code *present; /* whether it is there, if that was needed before it was located */
} Progress;

typedef struct {
    Frame *frame;
    Progress *values;
} SearchLowering;

/* Each of these opens the loops that it needs. Those that return a condition return NULL for true.
 */

const Code *presence_code(SearchLowering *s, const Value *value);
const Code *region_code(SearchLowering *s, const Region *region);

/* Whether a user is there and takes this operand. */
const Code *use_code(SearchLowering *s, Use use);

/* What a located user has as that operand; to be computed only if use_code() holds. */
const Code *operand_of(SearchLowering *s, Use use);

/* 0 or 1: the alternative that a VALUE_EITHER takes. */
const Code *alternative_code(SearchLowering *s, const Value *either);

/* Each candidate for `use.user`, whose operand is located. */
const Code *user_of(SearchLowering *s, Use use);

/* Whether operand_of() would have to open a loop. */
bool opens_loop(const SearchLowering *s, Use use);

#endif
