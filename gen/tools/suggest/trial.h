/* Tries suggested rules on top of those in force, with the real matchers and guards. */
#ifndef GEN_TOOLS_SUGGEST_TRIAL_H
#define GEN_TOOLS_SUGGEST_TRIAL_H

#include "gen/tools/compile/module.h"
#include "gen/tools/suggest/draft.h"
#include "gen/tools/suggest/suggest.h"

/* What a rule saves over the rules in force. */
typedef struct {
    size_t fires, graphs;
    int64_t commands;
    double bytes;
} Yield;

typedef struct {
    Motif motif;
    const solder_rule *rule;
    Yield yield;
} Suggestion;
typedef LIST(Suggestion) SuggestionList;

/* Zero it and set the first three. A function that fails has reported why. */
typedef struct {
    Diagnostics *diagnostics;
    const RulesInForce *in_force;
    const SampleList *samples;
    SuggestionList suggestions; /* those that plans are made with */
    LIST(RuleModule) modules;
} Trial;

void trial_close(Trial *trial);

/* The names that a new rule cannot have. */
Names taken_names(Arena *arena, const Trial *trial);

/* Compiles rules and tests as if their file used the op table in force. Returns NULL on a fault. */
const Generated *generate_items(Diagnostics *diagnostics, const Trial *trial, const char *items);

/* The draft's test, as small as it can be; or NULL if the rule or the test does not compile. */
const char *checked_test(const Trial *trial, const Draft *draft);

/* Their matchers, in order, until trial_close(); or NULL. */
const solder_rules *trial_compile(Trial *trial, const char *rules);

/* Plans each sample, and shows the plan to `visit`, if there is one. Returns how many commands
 * they have in all, or -1. */
typedef void VisitPlan(void *context, size_t sample, const solder_plan *plan);
int64_t trial_plan(const Trial *trial, VisitPlan *visit, void *context);

/* The same, and sets each suggestion's yield. */
int64_t trial_measure(Trial *trial);

#endif
