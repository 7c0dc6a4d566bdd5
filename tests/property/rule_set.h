/* Random rules that the real compiler has accepted, compiled and loaded. */
#ifndef TESTS_PROPERTY_RULE_SET_H
#define TESTS_PROPERTY_RULE_SET_H

#include "tests/property/rule.h"

#include <solder/planner.h>

enum { RULES_IN_A_SET = 40 };

typedef struct {
    Rule rules[RULES_IN_A_SET];
    int rejected; /* on the way to these */
    const solder_rules *compiled;
    solder_planner *planner;
    void *module;
} RuleSet;

/* Fails the test if the C compiler rejects what the rule compiler wrote. */
RuleSet *rule_set_create(uint64_t seed);
void rule_set_destroy(RuleSet *set);

/* Switches these on, and the rest off. */
void rule_set_enable(RuleSet *set, const Rules *active);

#endif
