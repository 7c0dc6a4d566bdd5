/* A motif as a rule and a test, before they are formatted. */
#ifndef GEN_TOOLS_SUGGEST_DRAFT_H
#define GEN_TOOLS_SUGGEST_DRAFT_H

#include "gen/text/names.h"
#include "gen/tools/suggest/place.h"

/* What a suggested rule is made from. */
typedef struct {
    const Place *places; /* with one wiring */
    size_t count;
    int64_t priority;
    bool generates; /* or else it emits a kernel of the user's */
} Motif;

typedef struct {
    Arena *arena;
    const OpTable *table;
    Motif motif;
    const Wiring *wiring;
    const char *name;
    const char *steps[MOTIF_STEPS], *inputs[MOTIF_INPUTS], *destinations[MOTIF_STEPS];
    Names names; /* all of those */
} Draft;

/* Takes the rule's name from `rule_names`. */
Draft draft_new(Arena *arena, Motif motif, Names *rule_names);

const Op *draft_op(const Draft *draft, size_t step);

/* "mul(t1, w", with no closing bracket. `viewed` spells each operand that is more than its name. */
const char *draft_call(const Draft *draft, size_t step, const char *const *viewed, bool swapped);

/* The rule, general enough for all the motif's places. */
const char *draft_rule(const Draft *draft);

/* A test after the smallest of the places, with large sizes cut down or not. */
const char *draft_test(const Draft *draft, bool shrinks);

#endif
